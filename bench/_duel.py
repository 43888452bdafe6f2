"""Plays two levels of any game's bots against each other, and prints who is stronger."""

import time
from math import sqrt
from statistics import fmean, stdev
from typing import Any

import rich
from rich.table import Table

from bench._compare import duration
from cardd.core.chance import derive_key
from cardd.core.match import AnyGame, Match


def duel(game: AnyGame, options: Any, first: str, second: str, *, pairs: int, title: str) -> None:
    """Each of `pairs` seeds is played twice, with the seats swapped. A win is 1 and a draw ½."""
    times: tuple[list[float], list[float]] = [], []
    # The two games of a seed share their luck, so the pair is one sample.
    scores = [
        fmean(_play(game, options, (first, second), seat, seed, times) for seat in (0, 1))
        for seed in range(pairs)
    ]
    mean, margin = fmean(scores), 1.96 * stdev(scores) / sqrt(pairs)
    columns = "level", "score", "95% interval", "mean move", "worst move"
    table = Table(*columns, title=f"{title}, {2 * pairs:,} played")
    for level, score, spent in zip((first, second), (mean, 1 - mean), times, strict=True):
        table.add_row(
            level,
            f"[bold]{score:.3f}",
            f"± {margin:.3f}",
            duration(fmean(spent)),
            duration(max(spent)),
        )
    rich.print(table)


def _play(
    game: AnyGame,
    options: Any,
    levels: tuple[str, str],
    first_seat: int,
    seed: int,
    times: tuple[list[float], list[float]],
) -> float:
    """The first level's score. Adds the CPU time of each real choice to its level's `times`."""
    bots = game.bot_levels()
    match, _ = Match.start(game, options, [game.setup_type()] * 2, derive_key("duel", seed))
    while not match.over:
        seat = match.deciding[0]
        side = int(seat != first_seat)
        sight, chance = match.sight(seat), match.bot_chance(seat)
        start = time.thread_time()
        action = bots[levels[side]](sight, chance)
        if len(sight.legal) > 1:
            times[side].append(time.thread_time() - start)
        match, _ = match.play(seat, action)
    ranks = game.result(match.state).ranks
    ours, theirs = ranks[first_seat], ranks[1 - first_seat]
    return 0.5 if ours == theirs else float(ours < theirs)
