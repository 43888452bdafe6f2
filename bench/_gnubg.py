"""GNU Backgammon as a judge and a peer. Its equities here are cubeless, for money."""

import random
from collections.abc import Iterable, Iterator
from operator import itemgetter

import gnubg  # type: ignore[import-untyped]

from cardd.core.games.backgammon.board import loss_size
from cardd.core.movegen import START, Position, legal_plays

Decision = tuple[Position, int, int]

# With the Jacoby rule, which is its default, gammons would count for nothing.
_MONEY = {**gnubg.cubeinfo(1, -1, 0, 0, (0, 0), 0), "jacoby": 0}
# Beside the plays that it is asked about, the judge searches its own favourites.
_FAVOURITES = 5
_FAVOURITES_BEHIND = 0.08


def equity(result: Position, plies: int, *, prune: bool = False) -> float:
    """For the side that has just moved."""
    if not any(result.mover):
        return loss_size(result.opponent)
    context = gnubg.evalcontext(0, plies, 1, int(prune), 0.0)
    odds = gnubg.evaluate((result.mover, result.opponent), _MONEY, context)
    win, gammon, backgammon, gammoned, backgammoned, _ = odds
    return float(1 - 2 * win - gammon - backgammon + gammoned + backgammoned)


def results_in_order(decision: Decision) -> list[Position]:
    """Best first, with no search."""
    results = [play.result for play in legal_plays(*decision)]
    return sorted(results, key=lambda result: -equity(result, 0))


def losses(decision: Decision, chosen: Iterable[Position]) -> dict[Position, float]:
    """How far each result falls short of the best, at 2 plies."""
    favourites = results_in_order(decision)[:_FAVOURITES]
    least = equity(favourites[0], 0) - _FAVOURITES_BEHIND
    rivals = {*chosen, *(result for result in favourites if equity(result, 0) >= least)}
    equities = {result: equity(result, 2) if len(rivals) > 1 else 0 for result in rivals}
    return {result: max(equities.values()) - its for result, its in equities.items()}


def move(decision: Decision) -> object:
    """Its own 2-ply search, with its pruning nets and its default move filter."""
    position, *dice = decision
    context = gnubg.evalcontext(0, 2, 1, 1, 0.0)
    return gnubg.findbestmove((position.opponent, position.mover), _MONEY, context, tuple(dice))


def choose(decision: Decision, plies: int) -> tuple[Position, float]:
    """The best result and its equity, found as `move` does, whose answer omits bear-offs."""
    favourites = results_in_order(decision)[: 8 if plies else 1]
    least = equity(favourites[0], 0) - 0.16
    rivals = [result for result in favourites if equity(result, 0) >= least]
    return max(((one, equity(one, plies, prune=True)) for one in rivals), key=itemgetter(1))


def decisions(seed: int, slips: float = 0) -> Iterator[Decision]:
    """A fifth of the real choices in its games against itself. A share of its plays, the `slips`,
    are made at random."""
    rng, position = random.Random(seed), START
    while True:
        decision = position, rng.randint(1, 6), rng.randint(1, 6)
        results = results_in_order(decision) or [position]
        if len(results) > 1 and rng.random() < 0.2:
            yield decision
        played = rng.choice(results) if slips and rng.random() < slips else results[0]
        position = played.flipped() if any(played.mover) else START
