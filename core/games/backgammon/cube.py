"""The doubling cube by the match score, and the match equity table that follows from it.

Every value is a chance of winning the match. With a perfectly live cube, the chance of winning the
game drifts smoothly and each double comes just at the take point, so the value is a few straight
lines. With a dead cube it is one. Real games lie between, as in Janowski's model.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from cardd.core.kernels.backgammon.bgeval_kernel import Endings

LIVELINESS = 0.68
"""How much of a perfectly live cube's value a real one has."""

# Before the first roll, a little over a quarter of the wins are gammons.
_NEW_GAME = Endings(0.006, 0.132, 0.362, 0.362, 0.132, 0.006)
# How far the first rolls usually move a side's chance of winning, one way or the other.
_OPENING_SWING = 0.025

_Curve = list[tuple[float, float]]


class Stakes(NamedTuple):
    """The points that we and they still need, and the cube's value: None if there is no cube."""

    we_need: int
    they_need: int
    cube: int | None = 1

    def flipped(self) -> "Stakes":
        return Stakes(self.they_need, self.we_need, self.cube)

    def doubled(self) -> "Stakes":
        return Stakes(self.we_need, self.they_need, 2 * (self.cube or 1))

    def after(self, size: int) -> float:
        """The value once we win a game of that size, 1 to 3, or lose one if it is negative."""
        points = size * (self.cube or 1)
        return match_equity(
            self.we_need - max(points, 0),
            self.they_need + min(points, 0),
            with_cube=self.cube is not None,
            past_crawford=min(self.we_need, self.they_need) == 1,
        )

    @property
    def cube_is_dead(self) -> bool:
        """Whether we have no use for it: there is none, or any win already wins the match."""
        return self.cube is None or self.cube >= self.we_need


@cache
def match_equity(
    we_need: int, they_need: int, *, with_cube: bool = True, past_crawford: bool = False
) -> float:
    """Our chance of winning the match before a game, between equal players."""
    if we_need <= 0 or they_need <= 0:
        return float(we_need <= 0)
    stakes = Stakes(we_need, they_need, 1 if with_cube else None)
    if min(we_need, they_need) > 1:
        return _value(stakes, _NEW_GAME, LIVELINESS, ours=True, theirs=True)
    if not (with_cube and past_crawford) or we_need == they_need:
        return _value(stakes, _NEW_GAME, 0)
    if they_need == 1:
        return 1 - match_equity(they_need, we_need, past_crawford=True)
    # They double at once, and after a bad start we may drop.
    taken = _curve(stakes.doubled(), _NEW_GAME)
    starts = 0.5 - _OPENING_SWING, 0.5 + _OPENING_SWING
    return sum(max(_along(taken, winning), stakes.after(-1)) for winning in starts) / 2


@cache
def worth(stakes: Stakes) -> Endings:
    """What each ending is worth, on a scale where a single loss is -1 and a single win is 1."""
    loss, win = stakes.after(-1), stakes.after(1)
    return Endings(
        *(2 * (stakes.after(size) - loss) / (win - loss) - 1 for size in (-3, -2, -1, 1, 2, 3))
    )


def kept_and_taken(
    stakes: Stakes, chances: Endings, centred: bool, liveliness: float
) -> tuple[float, float]:
    """The value for the side on roll if it does not double, and if its double is taken."""
    return (
        _value(stakes, chances, liveliness, ours=True, theirs=centred),
        _value(stakes.doubled(), chances, liveliness, theirs=True),
    )


def should_double(
    stakes: Stakes, chances: Endings, *, centred: bool, liveliness: float = LIVELINESS
) -> bool:
    if stakes.cube_is_dead:
        return False
    if not any(chances.losses) and not any(chances.wins[1:]):
        return True  # A sure single win is as well taken now.
    kept, taken = kept_and_taken(stakes, chances, centred, liveliness)
    if stakes.flipped().cube_is_dead:
        # Any loss loses the match already, so only the hope of a gammon is a reason to wait.
        return not any(chances.wins[1:]) or kept <= stakes.after(1)
    return min(taken, stakes.after(1)) > kept


def should_take(stakes: Stakes, chances: Endings, *, liveliness: float = LIVELINESS) -> bool:
    """Whether to take a double. `stakes` has the cube's former value, and `chances` are ours."""
    doubler = stakes.flipped()
    return _value(doubler.doubled(), chances.flipped(), liveliness, theirs=True) <= doubler.after(1)


def _value(
    stakes: Stakes, chances: Endings, liveliness: float, *, ours: bool = False, theirs: bool = False
) -> float:
    """Our chance of winning the match. `ours` and `theirs` say who may double next."""
    if theirs and stakes.cube_is_dead and liveliness:
        liveliness = 1  # Their double risks nothing, so it never comes too late.
    winning = sum(chances.wins) / sum(chances)
    live = _along(_curve(stakes, chances, ours=ours, theirs=theirs), winning)
    dead = _along(_curve(stakes, chances), winning)
    return liveliness * live + (1 - liveliness) * dead


def _curve(stakes: Stakes, chances: Endings, *, ours: bool = False, theirs: bool = False) -> _Curve:
    """The corners of the value with a live cube, over our chance of winning the game."""
    corners = [(0.0, 1 - _mean_win(stakes.flipped(), chances.flipped()))]
    if theirs and not stakes.flipped().cube_is_dead:
        corners.append((1 - _cash_point(stakes.flipped(), chances.flipped()), stakes.after(-1)))
    if ours and not stakes.cube_is_dead:
        corners.append((_cash_point(stakes, chances), stakes.after(1)))
    return [*corners, (1.0, _mean_win(stakes, chances))]


def _cash_point(stakes: Stakes, chances: Endings) -> float:
    """The chance of winning from which they must drop our double."""
    taken = _curve(stakes.doubled(), chances, theirs=True)
    return _along([(value, winning) for winning, value in taken], stakes.after(1))


def _mean_win(stakes: Stakes, chances: Endings) -> float:
    if not any(chances.wins):
        return stakes.after(1)
    total = sum(chance * stakes.after(size) for size, chance in enumerate(chances.wins, 1))
    return total / sum(chances.wins)


def _along(curve: _Curve, x: float) -> float:
    for (left, low), (right, high) in pairwise(curve):
        if x <= left:
            return low
        if x < right:
            return low + (high - low) * (x - left) / (right - left)
    return curve[-1][1]
