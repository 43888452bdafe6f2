"""Short stacks before the flop: push-or-fold, solved for the table's stacks, blinds and antes."""

import struct
from array import array
from functools import cache, lru_cache
from importlib.resources import files

from cardd.core.games.poker.bots.analysis import (
    ALL_IN,
    STARTS,
    History,
    Option,
    effective_bet,
    pot_of,
)
from cardd.core.games.poker.rules.betting import Hand
from cardd.core.games.poker.rules.moves import CALL, FOLD, PokerAction
from cardd.core.kernels.poker import solver_kernel
from cardd.core.kernels.poker.holdem_kernel import STARTING_BUCKETS, spread

# Each start's share of the pot against each other, in so many parts.
EQUITIES, EQUITIES_FILE, PARTS = struct.Struct(f"<{STARTS * STARTS}H"), "equities.bin", 65534

# The most big blinds that are short. Two players with more do better by the trained strategy.
_SHORT, _SHORT_HEADS_UP = 13, 10
_ITERATIONS = 100
# Odds that are nearer than this to 0 or 1 are what is left of the first iterations.
_NOISE = 0.02

# For the pusher and then each caller, by start: the odds of playing, and what that gains.
_Solution = list[tuple[list[float], list[float]]]


@cache
def equities() -> "array[float]":
    packed = files(__package__).joinpath(EQUITIES_FILE).read_bytes()
    return array("f", [share / PARTS for share in EQUITIES.unpack(packed)])


def options(history: History, seat: int) -> list[Option]:
    """The moves of a short stack who is first in, or of the first to call such a push."""
    position = history.position(seat)
    if not history.actions:
        solution = _solution(history, history.hand, position)
        return _options(history.raise_by(seat, ALL_IN), *solution[0]) if solution else []
    if not (solution := _pushed(history)):
        return []
    (push,) = history.actions
    callers = _callers(push.before, history.position(push.seat))
    return _options(CALL, *solution[1 + callers.index(position)])


def pushed_range(history: History) -> "array[float] | None":
    """The range of a short stack's push, if that is the only bet so far."""
    solution = _pushed(history)
    return spread(STARTING_BUCKETS, solution[0][0]) if solution else None


def _pushed(history: History) -> _Solution:
    match history.actions:
        case [push] if push.size and push.all_in:
            return _solution(history, push.before, history.position(push.seat))
    return []


def _callers(hand: Hand, pusher: int) -> list[int]:
    return sorted(hand.live, key=lambda player: (player - pusher) % len(hand.stacks))[1:]


def _solution(history: History, hand: Hand, pusher: int) -> _Solution:
    short = _SHORT_HEADS_UP if len(hand.stacks) == 2 else _SHORT
    push, bets, pot = effective_bet(hand, pusher), hand.bets, pot_of(hand)
    if history.board or not bets[pusher] < hand.price < push <= short * history.start.blinds[1]:
        return []
    # A player who is all in by a blind cannot be made to fold.
    if not all(hand.stacks[player] for player in hand.live):
        return []
    callers = []
    for caller in _callers(hand, pusher):
        level = min(push, bets[caller] + hand.stacks[caller])
        risk, price = level - bets[pusher], level - bets[caller]
        callers.append((pot + risk + price, risk, price))
    return _solve(pot, tuple(callers))


@lru_cache(maxsize=128)
def _solve(pot: int, callers: tuple[tuple[int, int, int], ...]) -> _Solution:
    return solver_kernel.push_or_fold(equities(), pot, callers, _ITERATIONS)


def _options(action: PokerAction, odds: list[float], gains: list[float]) -> list[Option]:
    plays = [each if _NOISE < each < 1 - _NOISE else round(each) for each in odds]
    rows = [1 - each for each in plays], [0.0] * STARTS, plays, gains
    folds, nothing, played, won = (spread(STARTING_BUCKETS, row) for row in rows)
    return [Option(FOLD, folds, nothing), Option(action, played, won)]
