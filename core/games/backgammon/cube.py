"""What a game is played for, by the score and the cube, and the match equity table behind that.

The table is worked out with the evaluator's own model of the cube, one score from the next.
"""

from functools import cache
from typing import NamedTuple

from cardd.core.kernels.backgammon.bgeval_kernel import (
    MAX_DOUBLINGS,
    Endings,
    Payoffs,
    weigh,
)

LONGEST_MATCH = 25
HIGHEST_CUBE = 4096
"""The most that other programs' files and IDs can hold."""

_SIZES = (-3, -2, -1, 1, 2, 3)
_LIVELINESS = 0.68
# How far the first rolls usually move a side's chance of winning, one way or the other.
_OPENING_SWING = 0.025


class Stakes(NamedTuple):
    """A game as one side sees it: the points that it and the other `need`, or None for money.

    The cube's `owner` is 0 for this side, 1 for the other, or None. It can be turned as far as
    `limit`, which is 1 if there is no cube, and in the `crawford` game.
    """

    need: tuple[int, int] | None = None
    cube: int = 1
    owner: int | None = None
    limit: int = HIGHEST_CUBE
    crawford: bool = False
    jacoby: bool = False

    def flipped(self) -> "Stakes":
        owner = None if self.owner is None else 1 - self.owner
        return self._replace(need=self.need and (self.need[1], self.need[0]), owner=owner)

    def after(self, points: int) -> float:
        """Our chance of winning the match once we win so many points, or lose them if negative."""
        if self.need is None:
            return points
        ours, theirs = self.need
        return match_equity(
            ours - max(points, 0),
            theirs + min(points, 0),
            with_cube=self.limit > 1 or self.crawford,
            past_crawford=min(self.need) == 1,
        )

    def outcome(self, equity: float) -> float:
        """An equity as a chance of winning the match, or for money as points."""
        loss, win = self.after(-self.cube), self.after(self.cube)
        return loss + (equity + 1) / 2 * (win - loss)


@cache
def payoffs(stakes: Stakes) -> Payoffs:
    """What the evaluator is to play for."""
    values = [stakes.cube << doublings for doublings in range(MAX_DOUBLINGS + 1)]
    ours, theirs = (
        sum(2 * value <= stakes.limit and value < need for value in values[:-1])
        for need in stakes.need or (HIGHEST_CUBE, HIGHEST_CUBE)
    )
    loss, win = stakes.after(-stakes.cube), stakes.after(stakes.cube)
    worth = [
        Endings(*(2 * (stakes.after(size * value) - loss) / (win - loss) - 1 for size in _SIZES))
        for value in values[: max(ours, theirs) + 1]
    ]
    if stakes.jacoby and stakes.owner is None:
        worth[0] = Endings(-1, -1, -1, 1, 1, 1)
    return Payoffs(tuple(worth), (ours, theirs), stakes.owner)


@cache
def match_equity(
    we_need: int, they_need: int, *, with_cube: bool = True, past_crawford: bool = False
) -> float:
    """Our chance of winning the match before a game, between equal players."""
    if we_need <= 0 or they_need <= 0:
        return float(we_need <= 0)
    need = we_need, they_need
    crawford = with_cube and min(need) == 1 and not past_crawford
    stakes = Stakes(
        need, limit=HIGHEST_CUBE if with_cube and not crawford else 1, crawford=crawford
    )
    if stakes.limit == 1 or min(need) > 1 or we_need == they_need:
        return stakes.outcome(weigh(_new_game(0.5), payoffs(stakes), _LIVELINESS).no_double)
    if we_need == 1:
        return 1 - match_equity(they_need, we_need, past_crawford=True)
    # We double at once, and after a bad start they may drop.
    starts = 0.5 - _OPENING_SWING, 0.5 + _OPENING_SWING
    taken = [weigh(_new_game(start), payoffs(stakes), 0).double_take for start in starts]
    return stakes.outcome(sum(min(equity, 1) for equity in taken) / 2)


def _new_game(winning: float) -> Endings:
    """Before the first roll, a little over a quarter of the wins are gammons."""
    shares = 0.724, 0.264, 0.012
    losses = [share * (1 - winning) for share in reversed(shares)]
    return Endings(*losses, *(share * winning for share in shares))
