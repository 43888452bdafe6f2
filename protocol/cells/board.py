"""Draws a board of points, with its stacks of counters and its dice."""

from collections.abc import Mapping, Sequence
from math import ceil

from cardd.protocol.cells.canvas import (
    Box,
    Canvas,
    Ground,
    Rect,
    Space,
    Style,
    arranged,
    centred,
    key_label,
)
from cardd.protocol.scene import AnyWidget, Board, Die, Mark, Shade, Stack
from cardd.protocol.text import clean, shorten

_BESIDE = 19
_POINTS: tuple[Ground, Ground] = ("point", "other_point")
_ROWS_FOR_A_WIDE_BAR = 3


def measure_board(board: Board, space: Space) -> Box:
    stacks = [child for child in board.children if isinstance(child, Stack)]
    far, near = ([stack for stack in stacks if stack.grows == way] for way in ("down", "up"))
    pitch, rows = space.scale.counter
    depth = LABEL_ROWS + MOST_SHOWN * rows
    height = 2 * depth + rows
    edges = [
        (far, _columns(far, pitch, rows), 0),
        (near, _columns(near, pitch, rows), depth + rows),
    ]
    cells = max((x + across for _, columns, _ in edges for x, across in columns), default=1) + 1

    def paint(canvas: Canvas, x: int, y: int) -> None:
        _paint_frame(canvas, Rect(x, y, cells, height), far, edges[0][1])
        for edge, (members, columns, down) in enumerate(edges):
            points = edge
            for stack, (left, across) in zip(members, columns, strict=True):
                points += stack.place == "point"
                ground = "well" if stack.place == "tray" else _POINTS[points % 2]
                area = Rect(x + left, y + down, across, depth)
                tall = rows if across > SMALL else 1
                paint_stack(canvas, area, stack, tall, ground)

    others = [child for child in board.children if not isinstance(child, Stack)]
    if not others:
        return Box(cells, height, paint)
    beside = _spread(others, space.sized(_BESIDE, caption=_BESIDE), height)
    parts = [(0, 0, Box(cells, height, paint)), (cells + 1, 0, beside)]
    return arranged(cells + 1 + beside.width, beside.height, parts)


def _columns(stacks: Sequence[Stack], pitch: int, rows: int) -> list[tuple[int, int]]:
    """Each stack's offset and width. Widths are odd, so an even pitch leaves felt between them."""
    gap = 1 - pitch % 2
    columns, x = [], 1 + gap
    for stack in stacks:
        wide = stack.place == "point" or (stack.place == "bar" and rows >= _ROWS_FOR_A_WIDE_BAR)
        x += stack.place == "tray"
        columns.append((x, pitch - gap if wide else SMALL))
        x += columns[-1][1] + gap
    return columns


def _paint_frame(
    canvas: Canvas, area: Rect, stacks: Sequence[Stack], columns: list[tuple[int, int]]
) -> None:
    canvas.fill(area, "wood")
    top, rows = area.y + LABEL_ROWS, area.height - 2 * LABEL_ROWS
    canvas.fill(Rect(area.x + 1, top, area.width - 2, rows), "felt")
    rails = [(0, "│"), (area.width - 1, "│")]
    for stack, (x, across) in zip(stacks, columns, strict=True):
        if stack.place == "bar":
            rails.append((x, "│" + " " * (across - 2) + "│"))
        elif stack.place == "tray":
            rails.append((x - 1, "│" + " " * across))
    for x, plain in rails:
        for y in range(top, top + rows):
            canvas.shape(area.x + x, y, "█" * len(plain), "wood", plain)
    for y, (left, right) in ((top - 1, "╭╮"), (top + rows, "╰╯")):
        canvas.shape(area.x, y, "█" * area.width, "wood", left + "─" * (area.width - 2) + right)


def _spread(widgets: Sequence[AnyWidget], space: Space, height: int) -> Box:
    """The first at the top, the last at the bottom, and the others together between them."""
    boxes = [space.measure(widget) for widget in widgets]
    cells = max(space.width, *(box.width for box in boxes))
    spare = max(0, height - sum(box.height for box in boxes))
    parts, y = [], 0
    for index, box in enumerate(boxes):
        y += (index == 1) * (spare // 2) + (0 < index == len(boxes) - 1) * (spare - spare // 2)
        parts.append((centred(box.width, cells), y, box))
        y += box.height
    return arranged(cells, max(y, height), parts)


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


def measure_stack(stack: Stack, space: Space) -> Box:
    """Measures a stack that is off a board, and so is seen from above."""
    rows = space.scale.counter[1]
    cells = len(_DISCS[rows][0][0]) if rows in _DISCS else SMALL

    def paint(canvas: Canvas, x: int, y: int) -> None:
        if stack.count > 0:
            _paint_counter(canvas, Rect(x, y, cells, rows), stack, counted=stack.count > 1)

    return Box(cells, rows, paint)


def landing(places: Mapping[str, Rect], widget_id: str) -> Rect | None:
    """Where a flying piece meets a widget: for a stack, the place of its next counter."""
    return places.get(widget_id + _TOP) or places.get(widget_id)


def paint_stack(canvas: Canvas, area: Rect, stack: Stack, rows: int, ground: Ground) -> None:
    """Paints a stack on a board.

    `area` takes in the labels. `rows` is a counter's height, and `ground` a point's colour.
    """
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


_PIPS = {
    0: ("     ", "     ", "     "),
    1: ("     ", "  ●  ", "     "),
    2: ("    ●", "     ", "●    "),
    3: ("    ●", "  ●  ", "●    "),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}


def measure_die(die: Die, space: Space) -> Box:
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
