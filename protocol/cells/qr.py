"""A QR code, two modules to a cell."""

from collections.abc import Sequence

from cardd.protocol.cells.canvas import Box, Canvas, Space, Style
from cardd.protocol.scene import Qr

_QUIET_ZONE = 2
_MOST_MODULES = 177
_HALVES = {(False, False): "█", (False, True): "▀", (True, False): "▄", (True, True): " "}


def qr_lines(rows: Sequence[str]) -> list[str]:
    """A QR code as lines of block characters.

    The light modules are the ones drawn, which is right on a dark ground.
    """
    size = min(len(rows), _MOST_MODULES)
    dark = {
        (x, y)
        for y, row in enumerate(rows[:size])
        for x, bit in enumerate(row[:size])
        if bit == "1"
    }
    span = range(-_QUIET_ZONE, size + _QUIET_ZONE)
    return ["".join(_HALVES[(x, y) in dark, (x, y + 1) in dark] for x in span) for y in span[::2]]


def measure_qr(qr: Qr, space: Space) -> Box:
    lines = qr_lines(qr.rows)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        for down, line in enumerate(lines):
            canvas.put(x, y + down, line, Style("strong", "dark"))

    return Box(len(lines[0]), len(lines), paint)
