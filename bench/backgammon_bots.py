"""Each backgammon bot against the one below, and the equity that it loses by gnubg-nn's lights."""

import random
import time
from collections.abc import Iterator
from itertools import islice
from math import sqrt
from statistics import fmean, stdev

import gnubg_nn  # type: ignore[import-untyped]
import rich
from rich.table import Table

from bench._compare import duration
from bench._duel import duel
from cardd.core.bgeval import rank_plays
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.backgammon.board import loss_size
from cardd.core.games.backgammon.options import Options
from cardd.core.movegen import START, Position, legal_plays

DECISIONS = 1000
# The judge looks 2 plies ahead for so many of its own favourites, and for our choices.
FAVOURITES = 3

Decision = tuple[Position, int, int]


def run() -> None:
    game = Backgammon()
    duel(game, Options(), "easy", "random", pairs=100, title="Single games")
    duel(game, Options(), "medium", "easy", pairs=250, title="Single games")
    duel(game, Options(), "hard", "medium", pairs=200, title="Single games")
    judge()


def judge() -> None:
    losses: list[list[float]] = [[], [], []]
    times: list[list[float]] = [[], [], []]
    for decision in islice(_decisions(), DECISIONS):
        chosen = []
        for plies, spent in enumerate(times):
            start = time.thread_time()
            chosen.append(rank_plays(*decision, plies)[0][0].result)
            spent.append(time.thread_time() - start)
        rivals = {*chosen, *_judges_order(decision)[:FAVOURITES]}
        equities = {result: _equity(result, 2) if len(rivals) > 1 else 0 for result in rivals}
        for result, lost in zip(chosen, losses, strict=True):
            lost.append(max(equities.values()) - equities[result])

    columns = "plies", "equity lost", "95% interval", "mean move", "worst move"
    table = Table(*columns, title=f"rank_plays on {DECISIONS:,} decisions, by gnubg-nn at 2 plies")
    for plies, (lost, spent) in enumerate(zip(losses, times, strict=True)):
        table.add_row(
            str(plies),
            f"[bold]{fmean(lost):.4f}",
            f"± {1.96 * stdev(lost) / sqrt(DECISIONS):.4f}",
            duration(fmean(spent)),
            duration(max(spent)),
        )
    rich.print(table)


def _decisions() -> Iterator[Decision]:
    """A fifth of the real choices in the judge's games against itself."""
    rng, position = random.Random(0), START
    while True:
        decision = position, rng.randint(1, 6), rng.randint(1, 6)
        results = _judges_order(decision) or [position]
        if len(results) > 1 and rng.random() < 0.2:
            yield decision
        position = results[0].flipped() if any(results[0].mover) else START


def _judges_order(decision: Decision) -> list[Position]:
    results = [play.result for play in legal_plays(*decision)]
    return sorted(results, key=lambda result: -_equity(result, 0))


def _equity(result: Position, plies: int) -> float:
    """The judge's cubeless equity for the side that has just moved."""
    if not any(result.mover):
        return loss_size(result.opponent)
    board = [list(result.mover), list(result.opponent)]
    win, gammon, backgammon, gammoned, backgammoned = gnubg_nn.probabilities(board, plies)
    return float(1 - 2 * win - gammon - backgammon + gammoned + backgammoned)
