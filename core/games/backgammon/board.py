"""The board: its points and their letters, what can be read off a position, and its text form."""

from collections.abc import Sequence
from functools import cache, lru_cache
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
    """The point that a name from `letter` stands for. Raises `ValueError` for any other name."""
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


# The board in plain text

Checkers = tuple[tuple[int, ...], tuple[int, ...]]

SIGNS = ("o", "●")
# The points along the top and the bottom, as the left half and the right.
_QUARTERS = (slice(11, 5, -1), slice(5, None, -1)), (slice(12, 18), slice(18, 24))
EDGES = [(LETTERS[left], LETTERS[right]) for left, right in _QUARTERS]
_LETTER_ROWS = ["     ".join(map(" ".join, edge)) for edge in EDGES]
_ROWS = 5
_FROM_THE_REAR = ("the bar", *LETTERS[::-1]), ("the bar", *LETTERS)


def board_text(position: Position, on_roll: int) -> str:
    return draw(by_seat(position, on_roll))


def numbered_board_text(position: Position, on_roll: int) -> str:
    """The board, with the mover's numbers for the points at the ends of each quarter."""
    top, bottom = (
        "     "
        + "    ".join(f"{point_at(on_roll, q[0]):2}{point_at(on_roll, q[-1]):10}" for q in edge)
        for edge in EDGES
    )
    return "\n".join([top, board_text(position, on_roll), bottom])


def draw(checkers: Checkers) -> str:
    top, bottom = (_half(checkers, seat) for seat in (BLACK, WHITE))
    return "\n".join([*top, f"    |{' ' * 13}| |{' ' * 13}|", *reversed(bottom)])


def _half(checkers: Checkers, seat: int) -> list[str]:
    """The lines of the half where that seat bears off, from the letters inwards."""
    off = f"{SIDE_NAMES[seat].lower()} bear-off: {CHECKERS - sum(checkers[seat])}"
    black, white = checkers[BLACK], checkers[WHITE][23::-1]
    left, right = (_quarter(black[places], white[places]) for places in _QUARTERS[seat])
    bars = [*" " * (_ROWS - 1), checkers[seat][BAR - 1]]
    rows = [f"    |{left[row]}{f'|{bars[row]}|':>4}{right[row]} |" for row in range(_ROWS)]
    return [f"      {_LETTER_ROWS[seat]}   {off}", "     " + "=" * 29, *rows]


@lru_cache(4096)
def _quarter(black: tuple[int, ...], white: tuple[int, ...]) -> list[str]:
    """The rows of six points."""
    columns = [
        _column(WHITE, w) if w else _column(BLACK, b) for b, w in zip(black, white, strict=True)
    ]
    return list(map("".join, zip(*columns, strict=True)))


@cache
def _column(seat: int, count: int) -> tuple[str, ...]:
    cells = [f" {SIGNS[seat] if row < count else '.'}" for row in range(_ROWS)]
    return (*cells[:-1], f"{count:2}" if count > _ROWS else cells[-1])


def describe_side(checkers: Checkers, seat: int) -> str:
    """Where a side's checkers stand, from the rearmost on."""
    side = checkers[seat]
    named = zip(side[::-1], _FROM_THE_REAR[seat], strict=True)
    places = [f"{count} on {name}" for count, name in named if count]
    if sum(side) < CHECKERS:
        places.append(f"{CHECKERS - sum(side)} off")
    return f"{SIDE_NAMES[seat]} has {', '.join(places)}."
