"""A position in plain text: drawn, and said."""

from functools import cache

from cardd.core.games.backgammon.board import (
    BAR,
    BLACK,
    CHECKERS,
    LETTERS,
    SIDE_NAMES,
    WHITE,
    by_seat,
    letter,
    point_at,
)
from cardd.core.movegen import Position

Checkers = tuple[tuple[int, ...], tuple[int, ...]]

SIGNS = ("o", "●")
# The points along the top and the bottom, as the left half and the right.
EDGES = ((LETTERS[11:5:-1], LETTERS[5::-1]), (LETTERS[12:18], LETTERS[18:]))
_ROWS = 5


def board_text(position: Position, on_roll: int) -> str:
    return draw(by_seat(position, on_roll))


def holder(checkers: Checkers, name: str) -> tuple[int, int]:
    """The seat that holds a lettered point, and its count there."""
    if white := checkers[WHITE][point_at(WHITE, name) - 1]:
        return WHITE, white
    return BLACK, checkers[BLACK][point_at(BLACK, name) - 1]


def draw(checkers: Checkers) -> str:
    top, bottom = (_half(checkers, seat) for seat in (BLACK, WHITE))
    return "\n".join([*top, f"    |{' ' * 13}| |{' ' * 13}|", *reversed(bottom)])


def _half(checkers: Checkers, seat: int) -> list[str]:
    """From the letters inwards, along the edge where that seat bears off."""
    left, right = (" ".join(names) for names in EDGES[seat])
    off = f"{SIDE_NAMES[seat].lower()} bear-off: {CHECKERS - sum(checkers[seat])}"
    lines = [f"      {left}     {right}   {off}", "     " + "=" * 29]
    halves = [
        zip(*[_column(*holder(checkers, n)) for n in names], strict=True) for names in EDGES[seat]
    ]
    for row, cells in enumerate(zip(*halves, strict=True)):
        left, right = map("".join, cells)
        bar = str(checkers[seat][BAR - 1]) if row == _ROWS - 1 else " "
        lines.append(f"    |{left}{f'|{bar}|':>4}{right} |")
    return lines


@cache
def _column(seat: int, count: int) -> tuple[str, ...]:
    cells = [f" {SIGNS[seat] if row < count else '.'}" for row in range(_ROWS)]
    return (*cells[:-1], f"{count:2}" if count > _ROWS else cells[-1])


def say(checkers: Checkers, seat: int) -> str:
    """Where a side's checkers stand, from the rearmost on."""
    side = checkers[seat]
    places = [
        f"{side[point - 1]} on {'the bar' if point == BAR else letter(seat, point)}"
        for point in range(BAR, 0, -1)
        if side[point - 1]
    ]
    if sum(side) < CHECKERS:
        places.append(f"{CHECKERS - sum(side)} off")
    return f"{SIDE_NAMES[seat]} has {', '.join(places)}."
