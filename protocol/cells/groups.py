"""Draws the widgets that hold others: rows, columns, grids, seats and the ring around a table."""

from collections.abc import Callable, Sequence

from cardd.protocol.cells.canvas import Box, Canvas, Ground, Rect, Space, Style, arranged, centred
from cardd.protocol.cells.text import shared_widths
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Card,
    Column,
    Grid,
    Group,
    Ring,
    Row,
    Seat,
    Text,
    Tile,
)
from cardd.protocol.text import clean, shorten, width

_GAP = 2


def measure_row(row: Row, space: Space) -> Box:
    return side_by_side(row.children, space, 1 if row.tight else _GAP)


def side_by_side(widgets: Sequence[AnyWidget], space: Space, gap: int) -> Box:
    """Measures widgets in a row.

    Words give way where room is short. Then words and controls go on to further lines.
    """

    def measure(index: int, width: int) -> list[Box]:
        return [space.sized(width).measure(widgets[index])]

    boxes = [box for (box,) in _share(len(widgets), measure, space.width, gap)]
    row = _beside(boxes, gap)
    if row.width <= space.width and [type(widget) for widget in widgets[-2:]] == [Button, Text]:
        # A button must not slip from under the mouse as the words beside it change.
        return row._replace(aside=gap + boxes[-1].width)
    if row.width <= space.width or any(
        isinstance(widget, Card | Tile | Group) for widget in widgets
    ):
        return row
    lines: list[list[Box]] = [[]]
    for widget in widgets:
        box = space.sized(space.width).measure(widget)
        if lines[-1] and _beside([*lines[-1], box], gap).width > space.width:
            lines.append([])
        lines[-1].append(box)
    return _stacked([_beside(boxes, gap) for boxes in lines], center=True)


def measure_column(column: Column, space: Space) -> Box:
    return _stacked(_lined_up(column.children, space, space.width), column.align == "center")


def measure_grid(grid: Grid, space: Space) -> Box:
    count = max(1, min(grid.columns, len(grid.children)))
    pieces = any(isinstance(child, Card | Seat) for child in grid.children)
    tiles = [child for child in grid.children if isinstance(child, Tile)]
    gap = 1 + space.scale.air if pieces else 1 if tiles else _GAP

    def measure(index: int, width: int) -> list[Box]:
        return _lined_up(grid.children[index::count], space, width)

    columns = _share(count, measure, space.width, gap)
    row_gap = space.scale.air if pieces or any(tile.on_board for tile in tiles) else 0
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


def _lined_up(widgets: Sequence[AnyWidget], space: Space, width: int) -> list[Box]:
    shared = shared_widths(widgets)
    return [space.sized(width, *shared.get(type(each), (0, 0))).measure(each) for each in widgets]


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


_LEAST_PLATE = 14
_LEAST_NAME = 6
_LABEL_WIDTH = 17
_LEAST_LABEL_WIDTH = 10
_CARDS_IN_THE_CENTER = 5
_LINES_IN_THE_CENTER = 2


def measure_seat(seat: Seat, space: Space) -> Box:
    """A name plate, as wide as `space.caption` asks, over the player's things."""
    if fan := _fan_of(seat):
        cards = [space.measure(card) for card in fan]
        hand = _beside(cards, _corner(cards[0].width) - cards[0].width)
        label = side_by_side(seat.children[1:], space.sized(space.width - hand.width - 1), 1)
        things = _beside([hand, label], 1)
    else:
        things = side_by_side(seat.children, space, 1)
    cells = max(things.width, space.caption or _LEAST_PLATE)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        ground: Ground = "active" if seat.active else "plate"
        badges = shorten(" ".join(map(clean, seat.badges)), cells - _LEAST_NAME - 4)
        sign = "🟢" if seat.active else ""
        spare = cells - width(sign + badges) - 2 - bool(badges)
        name = clean(seat.name)
        name = name + " (you)" if seat.own and width(name) + 6 <= spare else shorten(name, spare)
        canvas.fill(Rect(x, y, cells, 1), ground)
        canvas.put(x, y, f"{sign} {name}", Style("strong", ground, bold=seat.own or seat.active))
        canvas.put(x + cells - 1 - width(badges), y, badges, Style("notice", ground, bold=True))
        things.paint(canvas, x, y + 1)

    return Box(cells, 1 + things.height, paint)


def _fan_of(seat: AnyWidget) -> Sequence[AnyWidget]:
    """The cards that a seat begins with, if they may overlap and none is to be picked."""
    match seat:
        case Seat(children=[Row(fan=True, children=cards), _]):
            return () if any(card.pick for card in cards) else cards
    return ()


def _corner(card_width: int) -> int:
    """The columns of a covered card that show its rank and suit."""
    return 4 if card_width > 5 else 3


def measure_ring(ring: Ring, space: Space) -> Box:
    """Measures seats around a table.

    Their places follow from the window, the scale and their number, and not from names or labels,
    so that they stay put as a game goes on.
    """
    (card_width, card_height), (minor_width, _), air, *_ = space.scale
    near, side, far = _seating(len(ring.children))
    rim = 1 + air
    board = _CARDS_IN_THE_CENTER * (card_width + 1) + 1
    covered = max((len(_fan_of(seat)) for seat in ring.children), default=0) - 1
    hand, minor_hand = (
        cells + 1 + (covered * _corner(cells) if covered > 0 else cells + 1)
        for cells in (card_width, minor_width)
    )
    roomy = hand + _LABEL_WIDTH
    across = max(near, far, 1)
    felt = min(space.width, max(3 * roomy, board + 2 * roomy) + 2 * rim + 8)
    inner = felt - 2 * rim
    end_width = min(roomy, (inner + 1) // across - 1)
    least_side = minor_hand + _LEAST_LABEL_WIDTH
    most_side = (inner - board) // 2
    # Where they can, the sides keep their cards apart from the center's.
    side_width = min(roomy, most_side, max(least_side, most_side - 2)) if side else 0

    def seats(start: int, count: int, cells: int) -> list[Box]:
        seat_room = space.sized(cells, caption=cells)
        return [seat_room.measure(seat) for seat in ring.children[start : start + count]]

    # Clockwise from the viewer, who sits in the middle of the near end.
    half = near // 2
    near_boxes = seats(0, near - half, end_width)[::-1]
    left = seats(near - half, side, side_width)[::-1]
    far_boxes = seats(near - half + side, far, end_width)
    right = seats(near - half + side + far, side, side_width)
    near_boxes += seats(len(ring.children) - half, half, end_width)[::-1]
    center_width = inner - 2 * (side_width + 1) if side else inner
    center = space.sized(center_width).measure(ring.center)

    side_height = _tallest(left + right) + air
    usual_center = card_height + _LINES_IN_THE_CENTER
    top = air + _tallest(far_boxes) + air
    band = max(side * side_height - air, center.height, usual_center + (not air))
    bottom = top + band + air
    height = bottom + _tallest(near_boxes) + air

    center_top = top + min((band - usual_center + 1) // 2, band - center.height)
    parts = [(centred(center.width, felt), center_top, center)]
    for y, boxes in ((air, far_boxes), (bottom, near_boxes)):
        steps = len(boxes) - 1
        reach = min(steps * (end_width + 4 + 4 * air), inner - end_width)
        x = centred(reach + end_width, felt)
        parts += [(x + reach * index // max(1, steps), y, box) for index, box in enumerate(boxes)]
    side_top = top + (band - side * side_height + air) // 2
    for x, boxes in ((rim, left), (felt - rim - side_width, right)):
        parts += [(x, side_top + index * side_height, box) for index, box in enumerate(boxes)]
    things = arranged(felt, height, parts)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        _paint_felt(canvas, Rect(x, y, felt, height), rounded=bool(air))
        things.paint(canvas, x, y)

    crowded = (
        center.width > center_width
        or end_width < hand + _LEAST_LABEL_WIDTH
        or (side and side_width < least_side)
        or any(box.width > side_width for box in left + right)
        or any(box.width > end_width for box in near_boxes + far_boxes)
    )
    return Box(space.width + 1 if crowded else felt, height, paint)


def _seating(count: int) -> tuple[int, int, int]:
    """How many sit at the near end, along each side, and at the far end."""
    near = min(count, 1 if count < 7 else 3)
    side = 0 if count < 4 else max(1, (count - near - 2) // 2)
    return near, side, count - near - 2 * side


def _tallest(boxes: list[Box]) -> int:
    return max((box.height for box in boxes), default=0)


def _paint_felt(canvas: Canvas, area: Rect, rounded: bool) -> None:
    canvas.fill(area, "felt")
    if rounded:
        rail = Style("rail", "felt")
        canvas.put(area.x, area.y, "╭" + "─" * (area.width - 2) + "╮", rail)
        canvas.put(area.x, area.bottom - 1, "╰" + "─" * (area.width - 2) + "╯", rail)
        for y in range(area.y + 1, area.bottom - 1):
            canvas.put(area.x, y, "│", rail)
            canvas.put(area.right - 1, y, "│", rail)
