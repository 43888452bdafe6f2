"""The betting abstraction: every way that a heads-up hand can go with a few sizes of bet."""

from collections.abc import Iterator
from typing import NamedTuple

from cardd.core.games.poker.bots.heads_up import Node
from cardd.core.games.poker.rules.betting import Hand
from train.holdem.cards import BUCKETS

BIG_BLIND = 100
SHOWDOWN, RIVER = 2, 3

# By street, then by the raises so far: a raise as a share of the pot once the bet is called.
# All in is always open as well. The turn and the river are solved in play, and here only give
# values to the earlier rounds, for which one size is enough.
_SIZES = (
    ((0.5, 1.0), (0.5, 1.2), (0.65,)),
    ((0.33, 0.75), (0.8,), (0.7,)),
    ((0.7,), (0.8,)),
    ((0.8,),),
)
# A raise that takes more of the stack than this is left to the all in.
_COMMITTED = 0.6


class _Spot(NamedTuple):
    hand: Hand
    street: int
    raises: int


def betting_tree(depth: int) -> list[Node]:
    """The nodes for stacks of `depth` big blinds, level by level, by the game's own rules."""
    blinds = [BIG_BLIND, BIG_BLIND // 2]
    spots = [_Spot(Hand.begin([depth * BIG_BLIND] * 2, [0, 0], blinds, BIG_BLIND, False), 0, 0)]
    nodes, row = [], 0
    for hand, street, raises in spots:
        if hand.actor is None:
            loser = SHOWDOWN if len(hand.live) == 2 else 1 - hand.live[0]
            nodes.append(Node(0, row, min(hand.paid) / BIG_BLIND, 0, loser, street, 0))
            continue
        children = list(_children(hand, hand.actor, street, raises))
        stake, call = max(hand.paid) / BIG_BLIND, int(hand.to_call(hand.actor) > 0)
        nodes.append(Node(len(spots), row, stake, len(children), hand.actor, street, call))
        spots += children
        row += len(children) * BUCKETS[street]
    return nodes


def _children(hand: Hand, seat: int, street: int, raises: int) -> Iterator[_Spot]:
    called = hand.copy()
    if hand.to_call(seat):
        folded = hand.copy()
        folded.fold(seat)
        yield _Spot(folded, street, raises)
        called.call(seat)
    else:
        called.check(seat)
    if called.actor is None and street < RIVER and called.can_bet_on():
        called.close_round()
        called.open_round()
        yield _Spot(called, street + 1, 0)
    else:
        yield _Spot(called, street, raises)
    if limits := hand.raise_limits(seat):
        least, most = limits
        sizes = _SIZES[street][raises] if raises < len(_SIZES[street]) else ()
        bets = {max(least, hand.price + round(size * sum(called.paid))) for size in sizes}
        for to in [*sorted(bet for bet in bets if bet <= _COMMITTED * most), most]:
            raised = hand.copy()
            raised.raise_to(seat, to)
            yield _Spot(raised, street, raises + 1)
