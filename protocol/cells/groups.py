"""Rows, columns and grids. An empty one keeps its line, so that nothing jumps when it fills."""

from collections.abc import Callable, Sequence

from cardd.protocol.cells.box import Box, Room, arranged, centred
from cardd.protocol.cells.controls import shared_widths
from cardd.protocol.scene import AnyWidget, Button, Card, Column, Grid, Group, Row, Seat, Text, Tile

_GAP = 2


def measure_row(row: Row, room: Room) -> Box:
    return side_by_side(row.children, room, 1 if row.tight else _GAP)


def side_by_side(widgets: Sequence[AnyWidget], room: Room, gap: int) -> Box:
    """Words give way where room is short. Then words and controls go on to further lines."""

    def measure(index: int, width: int) -> list[Box]:
        return [room.sized(width).measure(widgets[index])]

    boxes = [box for (box,) in _share(len(widgets), measure, room.width, gap)]
    row = _beside(boxes, gap)
    if row.width <= room.width and [type(widget) for widget in widgets[-2:]] == [Button, Text]:
        # A button must not slip from under the mouse as the words beside it change.
        return row._replace(aside=gap + boxes[-1].width)
    if row.width <= room.width or any(
        isinstance(widget, Card | Tile | Group) for widget in widgets
    ):
        return row
    lines: list[list[Box]] = [[]]
    for widget in widgets:
        box = room.sized(room.width).measure(widget)
        if lines[-1] and _beside([*lines[-1], box], gap).width > room.width:
            lines.append([])
        lines[-1].append(box)
    return _stacked([_beside(boxes, gap) for boxes in lines], center=True)


def measure_column(column: Column, room: Room) -> Box:
    return _stacked(_lined_up(column.children, room, room.width), column.align == "center")


def measure_grid(grid: Grid, room: Room) -> Box:
    count = max(1, min(grid.columns, len(grid.children)))
    pieces = any(isinstance(child, Card | Seat) for child in grid.children)
    tiles = [child for child in grid.children if isinstance(child, Tile)]
    gap = 1 + room.scale.air if pieces else 1 if tiles else _GAP

    def measure(index: int, width: int) -> list[Box]:
        return _lined_up(grid.children[index::count], room, width)

    columns = _share(count, measure, room.width, gap)
    row_gap = room.scale.air if pieces or any(tile.on_board for tile in tiles) else 0
    parts, x, y = [], 0, 0
    lefts = []
    for column in columns:
        lefts.append(x)
        x += _widest(column) + gap
    for index in range(len(columns[0])):
        row = [
            (left, y, c[index]) for left, c in zip(lefts, columns, strict=True) if index < len(c)
        ]
        parts += row
        y += max(box.height for _, _, box in row) + row_gap
    return arranged(x - gap, max(1, y - row_gap), parts)


def _lined_up(widgets: Sequence[AnyWidget], room: Room, width: int) -> list[Box]:
    shared = shared_widths(widgets)
    return [room.sized(width, *shared.get(type(each), (0, 0))).measure(each) for each in widgets]


def _share(
    count: int, measure: Callable[[int, int], list[Box]], width: int, gap: int
) -> list[list[Box]]:
    """Measures `count` columns into `width`. The least needy are served first, and in full."""
    columns = [measure(index, width) for index in range(count)]
    spare = width - gap * (count - 1)
    wanted = [_widest(column) for column in columns]
    if sum(wanted) <= spare or count == 1:
        return columns
    least = [_widest(measure(index, 0)) for index in range(count)]
    spare = max(0, spare - sum(least))
    for served, index in enumerate(sorted(range(count), key=lambda i: wanted[i] - least[i])):
        allowed = least[index] + spare // (count - served)
        if wanted[index] > allowed:
            columns[index] = measure(index, allowed)
        spare -= _widest(columns[index]) - least[index]
    return columns


def _widest(boxes: Sequence[Box]) -> int:
    return max((box.width for box in boxes), default=0)


def _beside(boxes: Sequence[Box], gap: int) -> Box:
    parts, x = [], 0
    for box in boxes:
        parts.append((x, 0, box))
        x += box.width + gap
    return arranged(max(0, x - gap), max((box.height for box in boxes), default=1), parts)


def _stacked(boxes: Sequence[Box], center: bool) -> Box:
    parts, y, width = [], 0, _widest(boxes)
    for box in boxes:
        x = min(centred(box.width - box.aside, width), width - box.width) if center else 0
        parts.append((x, y, box))
        y += box.height
    return arranged(width, max(1, y), parts)
