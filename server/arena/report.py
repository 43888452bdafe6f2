"""The result of a contest as JSON and as tables in a terminal, and the wording of all reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, get_args

from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from cardd.protocol.text import counted
from cardd.server.arena.results import FaultKind
from cardd.server.arena.standings import BotStats, Estimate, Standings

TOO_CLOSE = "too close to call"
_VERDICTS = {1: "better", 0: TOO_CLOSE, -1: "worse"}
_STYLES = {1: "green", 0: "", -1: "red"}
_FAULT_WORDS: dict[FaultKind, tuple[str, str]] = {
    "crash": ("crash", "crashes"),
    "illegal": ("illegal move", "illegal moves"),
    "timeout": ("timeout", "timeouts"),
    "no_start": ("failure to start", "failures to start"),
}


def summary(standings: Standings) -> dict[str, Any]:
    """What `--json` prints. Nothing in it depends on time or place, so runs can be compared."""
    contest = standings.contest
    return {
        "game": contest.game,
        "options": contest.options,
        "seed": contest.seed,
        "seats": contest.seats,
        "deals": contest.deals,
        "games": standings.games,
        "cut_short": standings.cut_short,
        "unit": standings.unit or "wins",
        "bots": [_bot(standings, entrant) for entrant in standings.entrants],
        "verdicts": verdicts(standings),
    }


def _bot(standings: Standings, entrant: int) -> dict[str, Any]:
    entrants, stats = standings.contest.entrants, standings.stats[entrant]
    return {
        "name": entrants[entrant].name,
        **standings.score(entrant)._asdict(),
        "rank": standings.rank(entrant),
        "games": stats.games,
        "against": [
            {
                "name": entrants[other].name,
                **standings.against(entrant, other)._asdict(),
                "verdict": _VERDICTS[standings.beats(entrant, other)],
            }
            for other in standings.entrants
            if other != entrant
        ],
        "forfeits": stats.forfeits,
        "faults": {kind: stats.faults[kind] for kind in get_args(FaultKind)},
        "first_faults": [
            {"game": number, "kind": fault.kind, "reason": fault.reason}
            for number, fault in stats.first_faults
        ],
        "retired": entrant in standings.retired,
    }


def verdicts(standings: Standings) -> list[str]:
    """A sentence on each bot and the next in the ranking, and one on each retired bot."""
    names = [entrant.name for entrant in standings.contest.entrants]
    ranked = [each for each in standings.ranking() if each not in standings.retired]
    return [
        f"{names[one]} is ahead of {names[other]}."
        if standings.leads(one, other) > 0
        else f"{names[one]} and {names[other]} are {TOO_CLOSE}."
        for one, other in pairwise(ranked)
    ] + [f"{names[each]} was retired, and has no rank." for each in sorted(standings.retired)]


def scope(standings: Standings) -> str:
    contest = standings.contest
    tables = f" at each of {len(contest.lineups):,} tables" if len(contest.lineups) > 1 else ""
    return (
        f"{counted(standings.games, 'game')}: {counted(contest.deals, 'deal')} from "
        f"{contest.seats} seats{tables}, seed {contest.seed}"
    )


def score_heading(standings: Standings) -> str:
    return f"{standings.unit or 'wins'} a game"


def cut_short_note(standings: Standings) -> str:
    games, most = counted(standings.cut_short, "game"), standings.contest.limits.moves
    return f"{games} reached {most:,} moves, and counted as things then stood."


def faults_note(standings: Standings, entrant: int) -> str:
    """A sentence on the faults of a bot that had some."""
    stats = standings.stats[entrant]
    faults = ", ".join(counted(n, *_FAULT_WORDS[kind]) for kind, n in stats.faults.items())
    retired = ", and then retired" * (entrant in standings.retired)
    return f"{faults}{retired}; {stats.forfeits:,} of {stats.games:,} games forfeited."


def figure(standings: Standings, number: float) -> str:
    return f"{number:+.3f}" if standings.unit else f"{number:.3f}"


def interval(standings: Standings, estimate: Estimate) -> str:
    if estimate.ci95 is None:
        return "too few deals"
    return " to ".join(figure(standings, end) for end in estimate.ci95)


def move_times(stats: BotStats) -> tuple[str, str]:
    """A bot's mean and slowest time for a move, as text."""
    if not stats.moves:
        return "", ""
    return _duration(stats.seconds / stats.moves), _duration(stats.slowest)


def _duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.{2 * (seconds < 0.1)}f} ms"


# In a terminal. Names and reasons are `Text`, so that they are never read as markup.


@contextmanager
def progress_bar(console: Console, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Shows the games played, on a terminal. It gives the function that is told their count."""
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


def print_result(console: Console, title: str, standings: Standings) -> None:
    console.print(Text.assemble((title, "bold"), f", {scope(standings)}"), soft_wrap=True)
    console.print("", _ranking_table(standings), "", sep="\n")
    ranking = standings.ranking()
    if len(ranking) > 2:
        _print_cross_table(console, standings, ranking)
    for line in (*verdicts(standings), *_notes(standings)):
        console.print(Text(line), soft_wrap=True)


def _ranking_table(standings: Standings) -> Table:
    figures = [score_heading(standings), "95% interval", "mean move"]
    figures += ["forfeits"] * any(stats.forfeits for stats in standings.stats)
    table = plain_table(
        "", "bot", *(Column(text, justify="right", overflow="fold") for text in figures)
    )
    for entrant in standings.ranking():
        score, stats = standings.score(entrant), standings.stats[entrant]
        cells = (
            str(standings.rank(entrant) or ""),
            _name(standings, entrant),
            Text(figure(standings, score.mean), "bold"),
            interval(standings, score),
            move_times(stats)[0],
            f"{stats.forfeits:,}",
        )
        table.add_row(*cells[: len(table.columns)])
    return table


def _print_cross_table(console: Console, standings: Standings, ranking: list[int]) -> None:
    """Prints as much of the cross table as fits: with intervals, the means alone, or nothing."""
    unbounded = console.options.update_width(10_000)
    for whole, note in (True, ""), (False, " The report has the intervals."):
        table = _cross_table(standings, ranking, whole)
        if console.measure(table, options=unbounded).maximum <= console.width:
            legend = f"Each row's score against each column; ~ is {TOO_CLOSE}.{note}"
            console.print(legend, table, "", sep="\n")
            return
    console.print("The cross table is too wide for this window. It is in the report.\n")


def _cross_table(standings: Standings, ranking: list[int], whole: bool) -> Table:
    """The cross table. Unless it is `whole`, it has no intervals, and its columns are letters."""
    labels = [f"{chr(ord('a') + row % 26)}{row // 26 or ''}" for row in range(len(ranking))]
    headings = [_name(standings, each) for each in ranking] if whole else labels
    table = plain_table("", *(Column(heading, justify="right") for heading in headings))
    for label, entrant in zip(labels, ranking, strict=True):
        name = Text("" if whole else f"{label} ") + _name(standings, entrant)
        table.add_row(name, *(_cell(standings, entrant, other, whole) for other in ranking))
    return table


def _cell(standings: Standings, entrant: int, other: int, whole: bool) -> Text:
    if entrant == other:
        return Text()
    score, verdict = standings.against(entrant, other), standings.beats(entrant, other)
    mean = Text(("" if verdict else "~") + figure(standings, score.mean), _STYLES[verdict])
    return Text.assemble(mean, ("\n" + interval(standings, score), "dim")) if whole else mean


def _notes(standings: Standings) -> list[str]:
    notes = [cut_short_note(standings)] if standings.cut_short else []
    for entrant, stats in enumerate(standings.stats):
        if stats.faults:
            name = standings.contest.entrants[entrant].name
            notes += ["", f"{name}: {faults_note(standings, entrant)}"]
            for kind in stats.faults:
                number, fault = next(each for each in stats.first_faults if each[1].kind == kind)
                notes.append(f"  Game {number}: {fault.reason}")
    return notes


def plain_table(*columns: Column | str) -> Table:
    return Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )


def _name(standings: Standings, entrant: int) -> Text:
    return Text(standings.contest.entrants[entrant].name)
