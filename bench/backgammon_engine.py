"""The equity that our plays lose by GNU Backgammon's lights, and our 2-ply time beside its own."""

import time
from collections.abc import Callable
from itertools import islice
from math import sqrt
from statistics import fmean, stdev

import rich
from rich.table import Table

from bench import _gnubg
from bench._compare import compare, duration
from bench._gnubg import Decision
from cardd.core.bgeval import rank_plays
from cardd.core.movegen import START, Position

DECISIONS = 3000
TARGETS = {0: 0.002, 2: 0.003}
ROUNDS = 15
MOVES_PER_ROUND = 20


def run() -> None:
    rank_plays(START, 3, 1)  # The first call works out the bear-off table.
    race()  # First, while the peer's cache is empty.
    judge()


def race() -> None:
    # Each side meets a position once, and the two meet the same ones in each round.
    fresh = dict.fromkeys(islice(_gnubg.decisions(seed=1), 2 * (ROUNDS + 1) * MOVES_PER_ROUND))

    def work(move: Callable[[Decision], object]) -> Callable[[], object]:
        coming = iter(fresh)
        return lambda: [move(next(coming)) for _ in range(MOVES_PER_ROUND)]

    compare(
        "A move at 2 plies",
        work(lambda decision: rank_plays(*decision, 2)),
        work(_gnubg.move),
        peer="gnubg",
        count=MOVES_PER_ROUND,
        target=3,
        rounds=ROUNDS,
    )


def judge() -> None:
    lost: list[list[float]] = [[], [], [], []]
    times: list[list[float]] = [[], [], []]
    for decision in islice(_gnubg.decisions(seed=0), DECISIONS):
        chosen: list[Position] = []
        for plies, spent in enumerate(times):
            start = time.thread_time()
            chosen.append(rank_plays(*decision, plies)[0][0].result)
            spent.append(time.thread_time() - start)
        chosen.append(_gnubg.results_in_order(decision)[0])
        losses = _gnubg.losses(decision, chosen)
        for result, its in zip(chosen, lost, strict=True):
            its.append(losses[result])

    columns = "player", "equity lost", "mean move", "worst move", "target"
    table = Table(*columns, title=f"{DECISIONS:,} decisions, judged by gnubg at 2 plies")
    for plies, spent in enumerate(times):
        met = verdict(lost[plies], TARGETS.get(plies))
        speed = duration(fmean(spent)), duration(max(spent))
        table.add_row(f"cardd, {plies}-ply", interval(lost[plies]), *speed, met)
    table.add_row("gnubg, 0-ply", interval(lost[-1]))
    rich.print(table)


def verdict(losses: list[float], target: float | None) -> str:
    if target is None:
        return ""
    return f"{target} " + ("[green]met" if fmean(losses) < target else "[red]missed")


def interval(losses: list[float]) -> str:
    return f"[bold]{fmean(losses):.4f}[/] ± {1.96 * stdev(losses) / sqrt(len(losses)):.4f}"
