"""Round counters, alone or stacked on a board's point, bar or tray."""

from collections.abc import Mapping
from math import ceil

from cardd.protocol.cells.box import Box, Room, key_label
from cardd.protocol.cells.canvas import Canvas, Ground, Rect, Style
from cardd.protocol.scene import Mark, Shade, Stack
from cardd.protocol.text import clean, shorten

MOST_SHOWN = 5
LABEL_ROWS = 2
SMALL = 3

_SIGNS: dict[Shade, str] = {"dark": "o", "light": "●"}
# By height: each row in colour, and without it, where `@` is the side's sign. The top
# falls short of its row, which parts it from the counter above.
_DISCS = {
    2: (("▗▇▇▇▖", "╭@@@╮"), ("▝███▘", "╰@@@╯")),
    3: ((" ▄▇▇▇▄ ", " ╭───╮ "), ("▐█████▌", " │   │ "), (" ▀███▀ ", " ╰───╯ ")),
}
_BRACKETS: dict[Mark | None, str] = {"highlight": "[{}]", "target": "[{}]", "chosen": "<{}>"}
_MARKED: dict[Mark | None, Ground] = {"highlight": "active", "target": "open", "chosen": "back"}
_TOP = "/top"


def measure_stack(stack: Stack, room: Room) -> Box:
    """Off a board, a stack is seen from above."""
    rows = room.scale.counter[1]
    cells = len(_DISCS[rows][0][0]) if rows in _DISCS else SMALL

    def paint(canvas: Canvas, x: int, y: int) -> None:
        if stack.count > 0:
            _paint_counter(canvas, Rect(x, y, cells, rows), stack, counted=stack.count > 1)

    return Box(cells, rows, paint)


def landing(places: Mapping[str, Rect], widget_id: str) -> Rect | None:
    """Where a flying piece meets a widget: for a stack, the place of its next counter."""
    return places.get(widget_id + _TOP) or places.get(widget_id)


def paint_stack(canvas: Canvas, area: Rect, stack: Stack, rows: int, ground: Ground) -> None:
    """`area` takes in the labels. `rows` is a counter's height, and `ground` a point's colour."""
    depth = area.height - LABEL_ROWS

    def band(start: int, height: int = 1) -> Rect:
        """Rows counted from the board's edge inwards."""
        y = area.y + start if stack.grows == "down" else area.bottom - start - height
        return Rect(area.x, y, area.width, height)

    if stack.mark in ("target", "chosen"):
        ground = _MARKED[stack.mark]
    if stack.place == "point":
        for row in range(depth):
            _paint_point(canvas, band(LABEL_ROWS + row), stack, 1 - row / depth, ground)
    elif stack.place == "tray" or stack.mark == "chosen":
        canvas.fill(band(LABEL_ROWS, depth), ground)
    _paint_labels(canvas, band(0), band(1), stack)
    shown = min(stack.count, MOST_SHOWN)
    for index in range(shown):
        counted = stack.count > MOST_SHOWN == index + 1
        _paint_counter(canvas, band(LABEL_ROWS + index * rows, rows), stack, counted)
    if stack.id:
        canvas.places[stack.id] = area
        top = max(0, min(shown, MOST_SHOWN - 1))
        canvas.places[stack.id + _TOP] = band(LABEL_ROWS + top * rows, rows)


def _paint_point(canvas: Canvas, row: Rect, stack: Stack, share: float, ground: Ground) -> None:
    """One row of a triangle, `share` as wide as its base, to the nearest half cell a side."""
    cells = ceil(row.width * share)
    if row.width * share < 0.75:
        shape = "▼" if stack.grows == "down" else "▲"
    else:
        shape = "█" * cells if cells % 2 else f"▐{'█' * (cells - 1)}▌"
    dot = "+" if stack.mark == "target" else "·"
    canvas.shape(row.x, row.y, shape.center(row.width), ground, dot.center(row.width))


def _paint_labels(canvas: Canvas, outer: Rect, inner: Rect, stack: Stack) -> None:
    label, key = shorten(clean(stack.label), SMALL), key_label(stack)
    note = str(stack.number) if stack.number else key if key != label else ""
    here = bool(stack.id) and stack.id == canvas.cursor
    brackets = "▸{}◂" if here else _BRACKETS.get(stack.mark, "{}")
    style = Style("strong", _MARKED.get(stack.mark), bold=True, mark="cursor" if here else None)
    note_style = Style("quiet")
    if len(label) == 1:
        label = brackets.format(label)
    elif len(note) == 1:
        note, note_style = brackets.format(note), style
    x = inner.x + (inner.width - SMALL) // 2
    canvas.put(x, outer.y, f"{note[:SMALL]:^3}", note_style)
    canvas.put(x, inner.y, f"{label:^3}", style)


def _paint_counter(canvas: Canvas, area: Rect, stack: Stack, counted: bool) -> None:
    sign, ground = _SIGNS[stack.shade], stack.shade
    middle = area.x + (area.width - SMALL) // 2
    if area.height in _DISCS:
        for y, (shape, plain) in enumerate(_DISCS[area.height], area.y):
            canvas.shape(area.x, y, shape, ground, plain.replace("@", sign))
    if area.height % 2:
        canvas.put(middle, area.y + area.height // 2, f"({sign})", Style("trace", ground))
    if counted:
        count = f"{stack.count:^3}"[:SMALL]
        canvas.put(middle, area.y + area.height // 2, count, Style("strong", ground, bold=True))
