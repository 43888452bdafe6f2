"""The hard bot against one rival: the trained strategy, and how a hand is found in its tree."""

import lzma
import struct
from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from operator import truediv
from typing import NamedTuple, Self

from msgspec import Struct, msgpack

from cardd.core.games.poker.bots.analysis import (
    ALL_IN,
    STARTS,
    History,
    Option,
    PastAction,
    street_of,
)
from cardd.core.games.poker.rules.moves import CHECK, FOLD, PokerAction
from cardd.core.kernels.poker import holdem_kernel

NODE = struct.Struct("<iifBBBB")
# The stacks, in big blinds, for which there is a strategy.
DEPTHS = (10, 22, 48, 100)

# It has room for all 1,755 kinds of flop.
_buckets = lru_cache(maxsize=2048)(holdem_kernel.buckets)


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
    splits: list[tuple[tuple[int, float], ...]]

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return msgpack.decode(lzma.decompress(packed), type=cls)

    def pack(self) -> bytes:
        return lzma.compress(msgpack.encode(self))

    def node(self, number: int) -> Node:
        return Node(*NODE.unpack_from(self.nodes, number * NODE.size))

    def children(self, node: Node) -> list[Node]:
        return [self.node(node.first_child + move) for move in range(node.moves)]

    def buckets(self, board: bytes) -> bytes:
        """Each holding's bucket. Boards that differ only in their suits share the work."""
        if not board:
            return holdem_kernel.STARTING_BUCKETS
        order = sorted(range(4), key=lambda suit: sorted(c // 4 for c in board if c % 4 == suit))
        suits = bytes(map(order.index, range(4)))
        plain = bytes(sorted(card - card % 4 + suits[card % 4] for card in board))
        return holdem_kernel.with_suits(_buckets(plain, self.splits[len(board) - 3]), suits)

    def bucket_count(self, street: int) -> int:
        return len(self.splits[street - 1]) + 1 if street else STARTS

    def columns(self, node: Node) -> list[list[float]]:
        """How often each bucket makes each move. All are 0 where training hardly ever came."""
        end = node.row + self.bucket_count(node.street) * node.moves
        return _columns(self.odds[node.row : end], node.moves)


@lru_cache(maxsize=256)
def _columns(rows: bytes, moves: int) -> list[list[float]]:
    columns = [rows[move::moves] for move in range(moves)]
    totals = [sum(row) or 1 for row in zip(*columns, strict=True)]
    return [list(map(truediv, column, totals)) for column in columns]


def file_name(depth: int) -> str:
    return f"heads_up_{depth}.bin"


@cache
def trained(depth: int) -> Strategy:
    return Strategy.unpack(files(__package__).joinpath(file_name(depth)).read_bytes())


# The factors by which the real hand may differ from the tree's: in its stacks, in the pot that
# one bet makes, and in the pot after all of them.
_DEPTH_SLACK, _BET_SLACK, _POT_SLACK = 1.5, 1.5, 2.0

Readings = dict[Node, float]
"""The nodes that may stand for the betting so far, each with its chance."""


def depth_for(history: History) -> int | None:
    """The depth of the strategy that fits this hand, if any does."""
    start = history.start
    if len(start.seats) > 2 or not 0.3 <= start.blinds[0] / start.blinds[1] <= 0.7:
        return None
    stack = min(start.stacks) / _big_blind(history)
    depth = min(DEPTHS, key=lambda depth: _factor(depth, stack))
    return depth if _factor(depth, stack) <= _DEPTH_SLACK else None


def _big_blind(history: History) -> float:
    """The big blind that would make the same pot with no ante."""
    start = history.start
    return start.blinds[1] + start.ante / (2 if start.big_blind_ante else 1)


def options(strategy: Strategy, history: History, seat: int) -> list[Option]:
    """The strategy's moves, which have no odds for a holding that training hardly brought here."""
    hand, position = history.hand, history.position(seat)
    stake = (min(max(hand.paid), *history.start.stacks) + hand.dead / 2) / _big_blind(history)
    buckets, street = strategy.buckets(history.board), street_of(history.board)
    count = strategy.bucket_count(street)
    by_action: dict[PokerAction, list[float]] = defaultdict(lambda: [0] * count)
    for node, chance in locate(strategy, history.actions).items():
        if node.street > street or not node.moves:
            # The bet was so small that it was read as a check or a call.
            moves = [(history.call(seat), [1.0] * count)]
        elif (node.street, node.seat) == (street, position):
            sizes = [*_sizes(strategy, node)[1:-1], ALL_IN]
            actions = [FOLD if hand.to_call(position) else CHECK] * node.call + [history.call(seat)]
            actions += [history.raise_by(seat, size) for size in sizes]
            moves = list(zip(actions, strategy.columns(node), strict=False))
        else:
            continue
        for action, column in moves if _factor(node.stake, stake) <= _POT_SLACK else ():
            sums = zip(by_action[action], column, strict=True)
            by_action[action] = [odds + chance * more for odds, more in sums]
    totals = [sum(odds) or 1 for odds in zip(*by_action.values(), strict=True)]
    return [
        Option(action, holdem_kernel.spread(buckets, list(map(truediv, odds, totals))))
        for action, odds in by_action.items()
    ]


def likelihoods(strategy: Strategy, actions: Sequence[PastAction]) -> "list[array[float]] | None":
    """For each action, how often each holding makes it. None if the betting has left the tree."""
    readings, found = {strategy.node(0): 1.0}, []
    for action in actions:
        steps = list(_steps(strategy, readings, action))
        if not (readings := _after(strategy, steps)):
            return None
        odds = [0.0] * strategy.bucket_count(action.street)
        for node, move, chance in steps:
            column = [1.0] * len(odds) if move is None else strategy.columns(node)[move]
            odds = [sofar + chance * more for sofar, more in zip(odds, column, strict=True)]
        found.append(holdem_kernel.spread(strategy.buckets(action.board), odds))
    return found


def locate(strategy: Strategy, actions: Sequence[PastAction]) -> Readings:
    readings = {strategy.node(0): 1.0}
    for action in actions:
        readings = _after(strategy, list(_steps(strategy, readings, action)))
    return readings


_Step = tuple[Node, int | None, float]


def _steps(strategy: Strategy, readings: Readings, action: PastAction) -> Iterator[_Step]:
    """The tree's moves that a real one may be, each with its node and its chance."""
    for node, chance in readings.items():
        if node.street > action.street and not action.size:
            # It calls a raise so small that it was itself read as a call.
            yield node, None, chance
        elif node.moves and node.street == action.street:
            for move, share in _read(action, _sizes(strategy, node)).items():
                yield node, node.call + move, chance * share


def _after(strategy: Strategy, steps: Sequence[_Step]) -> Readings:
    readings: Readings = defaultdict(float)
    total = sum(chance for _, _, chance in steps)
    for node, move, chance in steps:
        if chance:
            child = node if move is None else strategy.node(node.first_child + move)
            readings[child] += chance / total
    return readings


def _read(action: PastAction, sizes: Sequence[float]) -> dict[int, float]:
    """The chances of the sizes for a real move. The first is a call, and the last is all in."""
    if not action.size:
        return {0: 1}
    if action.all_in:
        near = len(sizes) > 1 and _factor(1 + sizes[-1], 1 + action.size) <= _POT_SLACK
        return {len(sizes) - 1: 1} if near else {}
    above = bisect(sizes, action.size)
    moves = [
        move
        for move in (above - 1, above)
        if move < len(sizes) and _factor(1 + sizes[move], 1 + action.size) <= _BET_SLACK
    ]
    if len(moves) < 2:
        return dict.fromkeys(moves, 1)
    smaller = chance_of_smaller(sizes[above - 1], action.size, sizes[above])
    return {above - 1: smaller, above: 1 - smaller}


def chance_of_smaller(smaller: float, size: float, larger: float) -> float:
    """The pseudo-harmonic mapping of Ganzfried and Sandholm, for sizes as shares of the pot."""
    return (larger - size) * (1 + smaller) / ((larger - smaller) * (1 + size))


def _sizes(strategy: Strategy, node: Node) -> list[float]:
    """The call and then each raise, as shares of the pot."""
    raises = strategy.children(node)[node.call + 1 :]
    return [0, *[(raised.stake - node.stake) / (2 * node.stake) for raised in raises]]


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one)
