"""A position in plain text: drawn, and said."""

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
    black, white = (checkers[seat][point_at(seat, name) - 1] for seat in (BLACK, WHITE))
    return (WHITE, white) if white else (BLACK, black)


def draw(checkers: Checkers) -> str:
    top, bottom = (_half(checkers, seat) for seat in (BLACK, WHITE))
    return "\n".join([*top, f"    |{' ' * 13}| |{' ' * 13}|", *reversed(bottom)])


def _half(checkers: Checkers, seat: int) -> list[str]:
    """From the letters inwards, along the edge where that seat bears off."""
    left, right = (" ".join(names) for names in EDGES[seat])
    off = f"{SIDE_NAMES[seat].lower()} bear-off: {CHECKERS - sum(checkers[seat])}"
    lines = [f"      {left}     {right}   {off}", "     " + "=" * 29]
    for row in range(_ROWS):
        left, right = ("".join(_cell(checkers, n, row) for n in names) for names in EDGES[seat])
        bar = str(checkers[seat][BAR - 1]) if row == _ROWS - 1 else " "
        lines.append(f"    |{left}{f'|{bar}|':>4}{right} |")
    return lines


def _cell(checkers: Checkers, name: str, row: int) -> str:
    seat, count = holder(checkers, name)
    if count > _ROWS and row == _ROWS - 1:
        return f"{count:2}"
    return f" {SIGNS[seat] if row < count else '.'}"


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
