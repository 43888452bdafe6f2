"""A framed board of stacks, with players and dice beside it."""

from collections.abc import Sequence

from cardd.protocol.cells.box import Box, Room, arranged, centred
from cardd.protocol.cells.canvas import Canvas, Ground, Rect
from cardd.protocol.cells.counters import LABEL_ROWS, MOST_SHOWN, SMALL, paint_stack
from cardd.protocol.scene import AnyWidget, Board, Stack

_BESIDE = 19
_POINTS: tuple[Ground, Ground] = ("point", "other_point")
_ROWS_FOR_A_WIDE_BAR = 3


def measure_board(board: Board, room: Room) -> Box:
    stacks = [child for child in board.children if isinstance(child, Stack)]
    far, near = ([stack for stack in stacks if stack.grows == way] for way in ("down", "up"))
    pitch, rows = room.scale.counter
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
    beside = _spread(others, room.sized(_BESIDE, caption=_BESIDE), height)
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


def _spread(widgets: Sequence[AnyWidget], room: Room, height: int) -> Box:
    """The first at the top, the last at the bottom, and the others together between them."""
    boxes = [room.measure(widget) for widget in widgets]
    cells = max(room.width, *(box.width for box in boxes))
    spare = max(0, height - sum(box.height for box in boxes))
    parts, y = [], 0
    for index, box in enumerate(boxes):
        y += (index == 1) * (spare // 2) + (0 < index == len(boxes) - 1) * (spare - spare // 2)
        parts.append((centred(box.width, cells), y, box))
        y += box.height
    return arranged(cells, max(y, height), parts)
