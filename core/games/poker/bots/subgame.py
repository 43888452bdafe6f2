"""The turn and the river between two players, solved during play from both their ranges."""

from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from cardd.core.games.poker.bots.analysis import (
    ALL_IN,
    HOLDINGS,
    History,
    Option,
    PastAction,
    effective_bet,
    pot_of,
    sized,
)
from cardd.core.games.poker.rules.betting import Hand
from cardd.core.games.poker.rules.moves import FOLD
from cardd.core.kernels.poker import holdem_kernel, solver_kernel

TURN, SHOWDOWN = 2, 2
# How much of a range survives a move that the strategy would not make with it.
OWN_DOUBT, RIVAL_DOUBT = 0.002, 0.08


class Effort(NamedTuple):
    """A round's iterations, and its sizes as shares of the pot: of bets, raises and re-raises."""

    iterations: int
    sizes: tuple[tuple[float, ...], ...]


# By the cards on the board.
EFFORTS = {
    4: Effort(64, ((0.45, 1.0), (0.8,))),
    5: Effort(100, ((0.33, 0.75, 1.5), (0.8,))),
}
# All in is a move if it is at most so many pots. It replaces a raise of so much of the stack.
_LARGEST_ALL_IN, _COMMITTED = 3.0, 0.65
# A real raise is taken for one in the tree if the pots that they make differ by no more.
_SAME_POT = 1.08


class Spot(NamedTuple):
    """A point in a round of betting. Player 0 is the one who opens a round.

    `pot` leaves out the two `bets`, of which `most` is the highest possible. Raises are in whole
    `unit`s. If the round `closes`, a check ends it.
    """

    pot: int
    bets: tuple[int, int]
    most: int
    least_raise: int
    unit: int
    actor: int
    closes: bool

    @classmethod
    def of(cls, hand: Hand, position: int, unit: int) -> Self:
        actor, most = hand.live.index(position), effective_bet(hand, position)
        first, second = (hand.bets[player] for player in hand.live)
        pot, bets = pot_of(hand) - first - second, (min(first, most), min(second, most))
        return cls(
            pot, bets, most, hand.least_raise, unit, actor, hand.has_acted(hand.live[1 - actor])
        )

    @property
    def price(self) -> int:
        return max(self.bets)

    def size_of(self, to: int) -> float:
        return (to - self.price) / (self.pot + 2 * self.price)

    def raises(self, sizes: Sequence[float], real: float) -> list[int]:
        """The bets that a raise may be to. A `real` size takes the place of the nearest."""
        price = self.price
        limits = price + self.least_raise, self.most
        pot = self.pot + 2 * price
        bets = {sized(price, pot, size, self.unit, *limits) for size in sizes}
        bets = {to if to <= _COMMITTED * self.most else self.most for to in bets}
        if not sizes or self.size_of(self.most) <= _LARGEST_ALL_IN:
            bets.add(self.most)
        if real and not any(self.matches(to, real) for to in bets):
            actual = sized(price, pot, real, 1, *limits)
            if actual < self.most:
                bets.discard(min(bets - {self.most}, key=lambda to: abs(to - actual), default=0))
            bets.add(actual)
        return sorted(to for to in bets if to > price)

    def matches(self, to: int, size: float) -> bool:
        """Whether a raise to so much may stand for a real one of that size."""
        if ALL_IN in (size, own := ALL_IN if to == self.most else self.size_of(to)):
            return size == own
        return 1 / _SAME_POT <= (1 + 2 * own) / (1 + 2 * size) <= _SAME_POT

    def after(self, to: int) -> Self:
        bets = (self.bets[0], to) if self.actor else (to, self.bets[1])
        least_raise = max(self.least_raise, to - self.price)
        return self._replace(bets=bets, least_raise=least_raise, actor=1 - self.actor, closes=True)


class Node(NamedTuple):
    """A node of the tree, as the kernel takes it."""

    first_child: int
    moves: int
    seat: int
    stake: float


class Tree(NamedTuple):
    """A round's betting, level by level. Each node's moves are any fold, a check or call, then
    raises. `spots` are what the nodes stand for, and a fold leaves the bets unequal."""

    nodes: tuple[Node, ...]
    spots: tuple[Spot, ...]

    def children(self, number: int) -> range:
        node = self.nodes[number]
        return range(node.first_child, node.first_child + node.moves)

    def folds(self, child: int) -> bool:
        return not self.nodes[child].moves and self.nodes[child].seat != SHOWDOWN


@lru_cache(maxsize=256)
def betting_tree(root: Spot, sizes: Sequence[Sequence[float]], real: float = 0) -> Tree:
    """The rest of a round. The first to act may also make a raise of the `real` size."""
    # Each with its count of raises, and at an end who folded.
    points: list[tuple[Spot, int, int | None]] = [(root, int(root.price > 0), None)]
    nodes: list[Node] = []

    def moves(spot: Spot, raises: int) -> Iterator[tuple[Spot, int, int | None]]:
        faces_bet = spot.bets[spot.actor] < spot.price
        if faces_bet:
            yield spot, raises, spot.actor
        yield spot.after(spot.price), raises, SHOWDOWN if faces_bet or spot.closes else None
        for to in spot.raises(sizes[raises] if raises < len(sizes) else (), 0 if nodes else real):
            yield spot.after(to), raises + 1, None

    for spot, raises, end in points:
        if end is None:
            children = list(moves(spot, raises))
            nodes.append(Node(len(points), len(children), spot.actor, 0))
            points += children
        else:
            nodes.append(Node(0, 0, end, spot.pot / 2 + min(spot.bets)))
    return Tree(tuple(nodes), tuple(spot for spot, _, _ in points))


class Solution(NamedTuple):
    """A tree with its equilibrium. `odds` and `values` are as `solver_kernel.solve` gives them."""

    board: bytes
    tree: Tree
    odds: "array[float]"
    values: "array[float]"

    def child_for(self, number: int, action: PastAction) -> int | None:
        """The node that a real action leads to, if the tree has it."""
        tree, spot = self.tree, self.tree.spots[number]
        for child in tree.children(number):
            to = tree.spots[child].price
            if to > spot.price:
                if action.size and spot.matches(to, _size(action)):
                    return child
            elif not action.size and not tree.folds(child):
                return child
        return None


def _size(action: PastAction) -> float:
    return ALL_IN if action.size and action.all_in else action.size


def _row(table: "array[float]", node: int) -> "array[float]":
    return table[node * HOLDINGS : (node + 1) * HOLDINGS]


# A bot keeps nothing between moves, so each one follows the hand again from the turn.
@lru_cache(maxsize=32)
def _solve(board: bytes, tree: Tree, first: bytes, second: bytes) -> Solution:
    root, ranges = tree.spots[0], (array("f", first), array("f", second))
    all_in, iterations = root.pot / 2 + root.most, EFFORTS[len(board)].iterations
    odds, values, _ = solver_kernel.solve(board, tree.nodes, all_in, *ranges, iterations)
    return Solution(board, tree, odds, values)


class Subgame:
    """Follows two players' betting for one of them, and keeps their `ranges` by seat.

    It solves at the start of each round, and again before each bet that its tree lacks.
    """

    def __init__(self, history: History, seat: int, ranges: "dict[int, array[float]]") -> None:
        self.ranges = ranges
        self._history, self._seat = history, seat
        self._solution: Solution | None = None
        self._node = 0

    def play(self, action: PastAction) -> None:
        solution = self._solution_with(action)
        if (child := solution.child_for(self._node, action)) is None:
            # Someone left, and so took back a bet that the others had yet to answer.
            self._solution = None
            return
        self._node, odds = child, _row(solution.odds, child)
        doubt = OWN_DOUBT if action.seat == self._seat else RIVAL_DOUBT
        self.ranges[action.seat] = holdem_kernel.weigh(self.ranges[action.seat], odds, doubt)

    def options(self, bet: PastAction | None) -> list[Option]:
        """The seat's moves, with one like `bet`, once all the actions so far are played."""
        history, seat = self._history, self._seat
        if history.hand.price > max(history.hand.bets[player] for player in history.hand.live):
            return []
        solution = self._solution_with(bet) if bet else self._current(history.board)
        solution = solution or self._solve(history.board, history.hand, seat, 0)
        tree, found = solution.tree, []
        spot = tree.spots[self._node]
        for child in tree.children(self._node):
            if (to := tree.spots[child].price) > spot.price:
                action = history.raise_by(seat, ALL_IN if to == spot.most else spot.size_of(to))
            else:
                action = FOLD if tree.folds(child) else history.call(seat)
            found.append(Option(action, _row(solution.odds, child), _row(solution.values, child)))
        return found

    def _solution_with(self, action: PastAction) -> Solution:
        solution = self._current(action.board)
        if solution and solution.child_for(self._node, action) is not None:
            return solution
        return self._solve(action.board, action.before, action.seat, _size(action))

    def _current(self, board: bytes) -> Solution | None:
        solution = self._solution
        goes_on = solution and solution.board == board and solution.tree.nodes[self._node].moves
        return solution if goes_on else None

    def _solve(self, board: bytes, hand: Hand, seat: int, real: float) -> Solution:
        start = self._history.start
        root = Spot.of(hand, start.seats.index(seat), start.blinds[0])
        tree = betting_tree(root, EFFORTS[len(board)].sizes, real)
        ranges = [self.ranges[start.seats[position]].tobytes() for position in hand.live]
        self._solution, self._node = _solve(board, tree, *ranges), 0
        return self._solution
