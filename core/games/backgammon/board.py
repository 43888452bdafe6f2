"""Points, their letters, and what can be read off a position."""

from collections.abc import Sequence
from operator import mul

from cardd.core.movegen import Position

BLACK, WHITE = 0, 1
SIDE_NAMES = ("Black", "White")
BAR, OFF = 25, 0
CHECKERS = 15
HOME = 6
LETTERS = "abcdefghijklmnopqrstuvwx"


def letter(seat: int, point: int) -> str:
    """A point in that seat's numbering, as the board names it: `a`…`x`, `bar` or `off`."""
    if point in (BAR, OFF):
        return "bar" if point == BAR else "off"
    return LETTERS[point - 1 if seat == BLACK else 24 - point]


_POINTS = [{letter(seat, point): point for point in range(BAR + 1)} for seat in (BLACK, WHITE)]


def point_at(seat: int, name: str) -> int:
    """The reverse of `letter`. Raises `ValueError` for any other name."""
    try:
        return _POINTS[seat][name]
    except KeyError:
        raise ValueError(f"{name!r} is no point") from None


def by_seat(position: Position, on_roll: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Black's checkers and White's."""
    sides = position.mover, position.opponent
    return sides[on_roll], sides[1 - on_roll]


def pips(side: Sequence[int]) -> int:
    return sum(map(mul, side, range(1, BAR + 1)))


def rearmost(side: Sequence[int]) -> int:
    """The highest point that the side holds, or 0 once all are off."""
    return max((point for point, count in enumerate(side, 1) if count), default=OFF)


def loss_size(loser: Sequence[int]) -> int:
    """1, 2 for a gammon or 3 for a backgammon, were the other side to finish now."""
    if sum(loser) < CHECKERS:
        return 1
    return 3 if rearmost(loser) >= BAR - HOME else 2


def in_contact(side: Sequence[int], other: Sequence[int]) -> bool:
    """Whether a checker has yet to pass an opposing one. Otherwise the game is a race."""
    return rearmost(side) + rearmost(other) > BAR
