"""The hard bot against one rival: the trained strategy, and how a hand is found in its tree."""

import lzma
import struct
from bisect import bisect
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple, Self

from msgspec import Struct, msgpack

from cardd.core.chance import derive_key
from cardd.core.game import Chance
from cardd.core.games.poker.bots.analysis import (
    History,
    PastAction,
    PokerSight,
    all_in,
    call_if,
    raise_by,
    street_of,
)
from cardd.core.games.poker.bots.ranges import tokens_look_careless
from cardd.core.games.poker.rules.moves import CHECK, FOLD, PokerAction
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.kernels.poker import holdem_kernel

NODE = struct.Struct("<iifBBBB")
# The stacks, in big blinds, for which there is a strategy.
DEPTHS = (10, 22, 48, 100)

_traits = lru_cache(maxsize=256)(holdem_kernel.traits)


class Node(NamedTuple):
    """A point in the betting. Its moves are a fold if `call` is 1, a check or call, then raises.

    `stake` is the most that a player has put in, in big blinds, or at the end of a hand (where
    there are no `moves`) what the loser pays. `seat` is 0 for the big blind and 1 for the button.
    """

    first_child: int
    row: int
    stake: float
    moves: int
    seat: int
    street: int
    call: int


class Strategy(Struct, frozen=True):
    """A trained strategy, as its file holds it.

    `odds` has a byte for each node, bucket and move. `splits` give the buckets from the flop.
    """

    nodes: bytes
    odds: bytes
    splits: list[list[tuple[int, float]]]

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return msgpack.decode(lzma.decompress(packed), type=cls)

    def pack(self) -> bytes:
        return lzma.compress(msgpack.encode(self))

    def node(self, number: int) -> Node:
        return Node(*NODE.unpack_from(self.nodes, number * NODE.size))

    def children(self, node: Node) -> list[Node]:
        return [self.node(node.first_child + move) for move in range(node.moves)]

    def bucket(self, hole: bytes, board: bytes) -> int:
        if not board:
            return holdem_kernel.starting_bucket(hole)
        traits, splits, fork = _traits(hole, board), self.splits[len(board) - 3], 0
        while fork < len(splits):
            trait, at = splits[fork]
            fork = 2 * fork + 1 + (traits[trait] > at)
        return fork - len(splits)

    def weights(self, node: Node, bucket: int) -> bytes:
        """How often to make each move. All are 0 where training hardly ever came."""
        start = node.row + bucket * node.moves
        return self.odds[start : start + node.moves]


def file_name(depth: int) -> str:
    return f"heads_up_{depth}.bin"


@cache
def trained(depth: int) -> Strategy:
    return Strategy.unpack(files(__package__).joinpath(file_name(depth)).read_bytes())


# The factors by which the real hand may differ from the tree's: in its stacks, in the pot that
# one bet makes, and in the pot after all of them.
_DEPTH_SLACK, _BET_SLACK, _POT_SLACK = 1.5, 1.5, 2.0


def decide(sight: PokerSight, history: History, chance: Chance) -> PokerAction | None:
    """The trained strategy's move, or None where it has nothing to say."""
    view, start = sight.view, history.start
    small, big = start.blinds
    stack = min(start.stacks)
    depth = min(DEPTHS, key=lambda depth: _factor(depth * big, stack))
    if len(start.seats) > 2 or start.ante or not 0.3 <= small / big <= 0.7:
        return None
    if _factor(depth * big, stack) > _DEPTH_SLACK:
        return None
    # The tree reads a token bet as a check or a real bet, so it cannot learn from one.
    if tokens_look_careless(history, sight.seat):
        return None
    strategy, hole = trained(depth), card_numbers(view.cards)
    # Each decision of a hand must read the earlier bets alike, in a way that the rival cannot know.
    node = locate(strategy, history, sight.seat, Chance(derive_key(hole, start.number)))
    stake = min(stack, max(player.paid for player in view.players))
    if not node or not node.moves or node.street != street_of(view.board):
        return None
    if start.seats[node.seat] != sight.seat or _factor(node.stake * big, stake) > _POT_SLACK:
        return None
    sums = list(accumulate(strategy.weights(node, strategy.bucket(hole, card_numbers(view.board)))))
    if not sums[-1]:
        return None
    move = bisect(sums, chance.below(sums[-1]))
    if move < node.call:
        return FOLD if view.to_call else CHECK
    if move == node.call:
        # A bet that was read as a check still has a price, which the tree knows nothing of.
        return None if view.to_call and not node.call else call_if(sight, True)
    if move == node.moves - 1:
        return all_in(sight)
    return raise_by(sight, _size(node, strategy.children(node)[move]))


def locate(strategy: Strategy, history: History, seat: int | None, coin: Chance) -> Node | None:
    """The node that stands for the betting so far, as `seat` reads it."""
    node = strategy.node(0)
    for action in history.actions:
        if node.street > action.street and not action.size:
            continue  # It calls a raise so small that it was itself read as a call.
        if not node.moves or node.street != action.street:
            return None
        children = strategy.children(node)[node.call :]
        sizes = [0, *[_size(node, child) for child in children[1:]]]
        move = _read(action, sizes, coin.fraction() if action.seat != seat else 0.5)
        if move is None:
            return None
        node = children[move]
    return node


def _read(action: PastAction, sizes: Sequence[float], lot: float) -> int | None:
    """The tree's move for a real one. The first size is a call, and the last is all in."""
    if not action.size:
        return 0
    if action.all_in:
        near = len(sizes) > 1 and _factor(1 + sizes[-1], 1 + action.size) <= _POT_SLACK
        return len(sizes) - 1 if near else None
    above = bisect(sizes, action.size)
    moves = [
        move
        for move in (above - 1, above)
        if move < len(sizes) and _factor(1 + sizes[move], 1 + action.size) <= _BET_SLACK
    ]
    if len(moves) == 2:
        return moves[lot >= chance_of_smaller(sizes[above - 1], action.size, sizes[above])]
    return moves[0] if moves else None


def chance_of_smaller(smaller: float, size: float, larger: float) -> float:
    """The pseudo-harmonic mapping of Ganzfried and Sandholm, for sizes as shares of the pot."""
    return (larger - size) * (1 + smaller) / ((larger - smaller) * (1 + size))


def _size(node: Node, raised: Node) -> float:
    return (raised.stake - node.stake) / (2 * node.stake)


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one)
