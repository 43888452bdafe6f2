"""Plays a contest to its end, from wherever its folder left off."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rich import progress
from rich.console import Console

from cardd.server.arena.contest import Contest
from cardd.server.arena.folder import Folder
from cardd.server.arena.pool import Pool
from cardd.server.arena.report import report
from cardd.server.arena.standings import Standings
from cardd.server.arena.summary import summary
from cardd.server.catalog import HostedGame


def run(
    contest: Contest, hosted: HostedGame, folder: Folder, jobs: int, notes: Console
) -> Standings:
    standings = Standings(contest, hosted)
    for result in folder.stints(contest, mend=True):
        standings.add(result)
    if standings.games == contest.games:
        notes.print("This contest was finished before, so nothing is played.")
    elif standings.games:
        notes.print(f"Resuming after {standings.games:,} of {contest.games:,} games.")
    with (
        closing(Pool(contest, standings.strikes, jobs)) as pool,
        _progress_bar(notes, contest.games, standings.games) as show,
    ):
        for result in pool.results(standings.stints, lambda ahead: show(standings.games + ahead)):
            folder.add(contest, result)
            retired = standings.strikes.retired
            standings.add(result)
            for entrant in sorted(standings.strikes.retired - retired):
                notes.print(f"{contest.entrants[entrant].name} keeps failing, and is retired.")
    for entrant_now in contest.entrants:
        if entrant_now.present_digest() != entrant_now.digest:
            notes.print(f"{entrant_now.name} was edited meanwhile, so its result may mix versions.")
    folder.write(folder.report, report(hosted.game.title, standings).encode())
    # Last, since it marks the contest as finished.
    folder.write(folder.summary, json.dumps(summary(standings), indent=2).encode() + b"\n")
    return standings


@contextmanager
def _progress_bar(console: Console, total: int, done: int) -> Iterator[Callable[[int], None]]:
    with progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,} of {task.total:,} games"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda games: bar.update(task, completed=games)
