"""Dice: pips in a box, or a number on a cube."""

from cardd.protocol.cells.box import Box, Room
from cardd.protocol.cells.canvas import Canvas, Ground, Style
from cardd.protocol.scene import Die

_PIPS = {
    0: ("     ", "     ", "     "),
    1: ("     ", "  ●  ", "     "),
    2: ("    ●", "     ", "●    "),
    3: ("    ●", "  ●  ", "●    "),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}


def measure_die(die: Die, room: Room) -> Box:
    rows = (f"{die.value:^3}",) if die.numeral or die.value not in _PIPS else _PIPS[die.value]
    inner = len(rows[0]) + 2
    spent = die.used or not die.value
    ground: Ground = "plate" if spent else "ebony" if die.shade == "dark" else "ivory"
    face = Style("quiet" if die.used else "strong", ground, bold=die.numeral)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        canvas.shape(x, y, f"▗{'▄' * inner}▖", ground, f"╭{'─' * inner}╮")
        for down, row in enumerate(rows, y + 1):
            canvas.shape(x, down, f"▐{' ' * inner}▌", ground, f"│{' ' * inner}│")
            canvas.put(x + 1, down, f" {row.replace('●', '·') if die.used else row} ", face)
        canvas.shape(x, y + len(rows) + 1, f"▝{'▀' * inner}▘", ground, f"╰{'─' * inner}╯")

    return Box(inner + 2, len(rows) + 2, paint)
