"""Which strategy `hard` plays at a decision, and the ranges that it starts from.

All of it is worked out from public events, for every holding at once.
"""

from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from cardd.core.game import Chance
from cardd.core.games.poker.bots import heads_up, push_fold, subgame
from cardd.core.games.poker.bots.analysis import History, Option, PastAction, street_of
from cardd.core.games.poker.bots.ranges import ANY_CARDS, read_players, tokens_look_careless
from cardd.core.games.poker.rules.moves import PokerAction
from cardd.core.kernels.poker import holdem_kernel


def options(history: History, seat: int, bet: PastAction | None = None) -> list[Option]:
    """The moves of the seat that is to act, or none where nothing is solved or trained.

    On the turn and the river they include one like `bet`, a raise that is to be judged.
    """
    if solved := push_fold.options(history, seat):
        return solved
    # No equilibrium learns from a rival's token bets.
    if len(history.hand.live) != 2 or tokens_look_careless(history, seat):
        return []
    if street_of(history.board) >= subgame.TURN:
        return _follow(history, seat).options(bet)
    depth = heads_up.depth_for(history)
    return heads_up.options(heads_up.trained(depth), history, seat) if depth else []


def rival_ranges(history: History, seat: int) -> "dict[int, array[float]]":
    """By seat, what the betting says of the cards of the others in the hand."""
    rivals = [each for each in _live_seats(history) if each != seat]
    if len(rivals) > 1 or tokens_look_careless(history, seat):
        found = {each: read.blended() for each, read in read_players(history, rivals).items()}
    elif street_of(history.board) >= subgame.TURN:
        found = _follow(history, seat).ranges
    else:
        found = _ranges_after(history, len(history.actions), seat)
    if pushes := push_fold.pushed_range(history):
        found[history.actions[0].seat] = pushes
    return {rival: found[rival] for rival in rivals}


def mix(moves: Sequence[Option], hole: bytes) -> dict[PokerAction, float]:
    """The moves that these cards make, each with its odds."""
    holding = holdem_kernel.holding(hole)
    found: dict[PokerAction, float] = defaultdict(float)
    for move in moves:
        if move.odds[holding] > 0:
            found[move.action] += move.odds[holding]
    return found


def draw(odds: Mapping[PokerAction, float], chance: Chance) -> PokerAction:
    *sums, total = accumulate(odds.values())
    return list(odds)[bisect(sums, chance.fraction() * total)]


def _follow(history: History, seat: int) -> subgame.Subgame:
    """The subgame from where two players were first alone on the turn or the river."""
    first = sum(action.street < subgame.TURN or action.rivals > 1 for action in history.actions)
    game = subgame.Subgame(history, seat, _ranges_after(history, first, seat))
    for action in history.actions[first:]:
        game.play(action)
    return game


def _ranges_after(history: History, count: int, seat: int) -> "dict[int, array[float]]":
    """Each live seat's range after so many actions, as this seat sees it."""
    actions, depth = history.actions[:count], heads_up.depth_for(history)
    likelihoods = heads_up.likelihoods(heads_up.trained(depth), actions) if depth else None
    if likelihoods is None:
        reads = read_players(history._replace(actions=actions), _live_seats(history))
        return {each: read.blended() for each, read in reads.items()}
    ranges = dict.fromkeys(_live_seats(history), ANY_CARDS)
    for action, odds in zip(actions, likelihoods, strict=True):
        doubt = subgame.OWN_DOUBT if action.seat == seat else subgame.RIVAL_DOUBT
        ranges[action.seat] = holdem_kernel.weigh(ranges[action.seat], odds, doubt)
    return ranges


def _live_seats(history: History) -> list[int]:
    return [history.start.seats[position] for position in history.hand.live]
