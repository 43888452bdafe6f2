"""Seats, and the ring of them around a table.

A ring's places follow from the window, the scale and the number of seats, and not from names or
labels, so that they stay put as a game goes on.
"""

from cardd.protocol.cells.box import Box, Room, arranged, centred
from cardd.protocol.cells.canvas import Canvas, Ground, Rect, Style
from cardd.protocol.cells.groups import side_by_side
from cardd.protocol.scene import Ring, Seat
from cardd.protocol.text import clean, shorten, width

_LEAST_PLATE = 14
_LEAST_NAME = 6
_LABEL_WIDTH = 17
_LEAST_LABEL_WIDTH = 10
_CARDS_IN_THE_CENTER = 5
_LINES_IN_THE_CENTER = 2


def measure_seat(seat: Seat, room: Room) -> Box:
    """A name plate, as wide as `room.caption` asks, over the player's things."""
    things = side_by_side(seat.children, room, 1)
    cells = max(things.width, room.caption or _LEAST_PLATE)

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


def measure_ring(ring: Ring, room: Room) -> Box:
    (card_width, card_height), (minor_width, _), air, *_ = room.scale
    near, side, far = _seating(len(ring.children))
    rim = 1 + air
    board = _CARDS_IN_THE_CENTER * (card_width + 1) + 1
    roomy = 2 * (card_width + 1) + _LABEL_WIDTH
    across = max(near, far, 1)
    felt = min(room.width, max(3 * roomy, board + 2 * roomy) + 2 * rim + 8)
    inner = felt - 2 * rim
    end_width = min(roomy, (inner + 1) // across - 1)
    least_side = 2 * (minor_width + 1) + _LEAST_LABEL_WIDTH
    most_side = (inner - board) // 2
    # Where they can, the sides keep their cards apart from the center's.
    side_width = min(roomy, most_side, max(least_side, most_side - 2)) if side else 0

    def seats(start: int, count: int, cells: int) -> list[Box]:
        seat_room = room.sized(cells, caption=cells)
        return [seat_room.measure(seat) for seat in ring.children[start : start + count]]

    # Clockwise from the viewer, who sits in the middle of the near end.
    half = near // 2
    near_boxes = seats(0, near - half, end_width)[::-1]
    left = seats(near - half, side, side_width)[::-1]
    far_boxes = seats(near - half + side, far, end_width)
    right = seats(near - half + side + far, side, side_width)
    near_boxes += seats(len(ring.children) - half, half, end_width)[::-1]
    center_width = inner - 2 * (side_width + 1) if side else inner
    center = room.sized(center_width).measure(ring.center)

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
        or end_width < 2 * (card_width + 1) + _LEAST_LABEL_WIDTH
        or (side and side_width < least_side)
        or any(box.width > side_width for box in left + right)
        or any(box.width > end_width for box in near_boxes + far_boxes)
    )
    return Box(room.width + 1 if crowded else felt, height, paint)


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
