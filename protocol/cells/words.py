"""The widgets that are words: Text, Pile and Log."""

from cardd.protocol.cells.box import Box, Room, line
from cardd.protocol.cells.canvas import Canvas, Span, Style
from cardd.protocol.scene import Log, Pile, Text, Tone
from cardd.protocol.text import clean, shorten, width

_READABLE_WIDTH = 76
_LEAST_PARAGRAPH = 16
_LEAST_LABEL = 6
_LOG_ROWS_IN_A_BODY = 5


def toned(tone: Tone) -> Style:
    return Style(tone, bold=tone in ("strong", "bad", "notice"))


def wrap(text: str, cells: int, hang: int = 0) -> list[str]:
    """Clean text broken at spaces, or within a word too long for a line. Later lines hang."""
    lines = []
    cells = max(cells, hang + 2)
    while width(text[: 4 * cells + 4]) > cells:
        most = len(shorten(text[: 4 * cells + 4] + "  ", cells + 1)) - 1
        space = text.rfind(" ", hang + 1, most + 1)
        end = space if space > 0 else most
        lines.append(text[:end].rstrip())
        text = " " * hang + text[end:].lstrip()
    return [*lines, text] if text.strip() or not lines else lines


def measure_text(text: Text, room: Room) -> Box:
    style = toned(text.tone)
    if not text.wrap:
        return line([(shorten(clean(text.text), max(room.width, _LEAST_LABEL)), style)])
    cells = max(_LEAST_PARAGRAPH, min(room.width, _READABLE_WIDTH))
    rows = [
        (row, style)
        for paragraph in text.text.split("\n")
        for row in wrap(clean(paragraph), cells, hang=2 * paragraph.startswith("• "))
    ]
    return _rows_box(rows, len(rows))


def measure_pile(pile: Pile, room: Room) -> Box:
    caption = "".join(clean(part) + " " for part in (pile.icon, pile.label) if part)
    return line([(caption, Style()), (f"{pile.count:,}", toned("notice"))])


def measure_log(log: Log, room: Room) -> Box:
    rows = log_rows(log, max(room.width, _LEAST_PARAGRAPH))
    return _rows_box(rows[-_LOG_ROWS_IN_A_BODY:], _LOG_ROWS_IN_A_BODY)


def log_rows(log: Log, cells: int, untold: int = 0) -> list[Span]:
    told = log.lines[: max(0, len(log.lines) - untold)]
    return [(row, toned(said.tone)) for said in told for row in wrap(clean(said.text), cells, 2)]


def _rows_box(rows: list[Span], height: int) -> Box:
    def paint(canvas: Canvas, x: int, y: int) -> None:
        for down, (row, style) in enumerate(rows):
            canvas.put(x, y + down, row, style)

    return Box(max((width(row) for row, _ in rows), default=0), height, paint)
