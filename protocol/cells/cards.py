"""Playing cards, from one row high to full size with pips."""

from cardd.protocol.cells.box import Box, Room, key_label, keyed
from cardd.protocol.cells.canvas import Canvas, Ink, Rect, Style
from cardd.protocol.scene import Card, Mark
from cardd.protocol.text import clean

_SUITS: dict[str, tuple[str, Ink]] = {
    "c": ("♣", "c"),
    "d": ("♦", "d"),
    "h": ("♥", "h"),
    "s": ("♠", "s"),
}
_COURT = {"J": "♞", "Q": "♛", "K": "♚"}
# Five rows for each rank, from the top: a pip in the middle (1), at each side (2) or none.
_PIPS = {
    "2": "10001",
    "3": "10101",
    "4": "20002",
    "5": "20102",
    "6": "20202",
    "7": "21202",
    "8": "21212",
    "9": "22122",
    "T": "22222",
}
_OUTLINES: dict[Mark | None, str] = {"highlight": "┏┓┗┛━┃", "chosen": "╔╗╚╝═║", "target": "┏┓┗┛╍╏"}
_PLAIN_OUTLINE = "╭╮╰╯─│"


def measure_card(card: Card, room: Room) -> Box:
    columns, rows = room.scale.minor if card.minor else room.scale.card
    key = key_label(card)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        area = Rect(x, y, columns, rows)
        _FACES[card.face](canvas, area, card)
        if len(key) == 1 and rows > 1:
            canvas.put(x, area.bottom - 1, key, Style("key", "button", bold=True))

    box = Box(columns, rows, paint)
    return keyed(key, box) if len(key) == 1 and rows == 1 else box


def _paint_face(canvas: Canvas, area: Rect, card: Card) -> None:
    suit, ink = _SUITS.get(card.suit, ("?", "s"))
    index = ("10" if card.rank == "T" else clean(card.rank)[:2]) + suit
    style = Style(ink, "face", bold=True)
    canvas.fill(area, "face")
    outline(canvas, area, card.mark, Style("trace" if card.mark in _OUTLINES else "edge", "face"))
    if area.height < 3:
        canvas.put(area.x, area.y, index, style)
        return
    inset = area.width > 5
    canvas.put(area.x + inset, area.y, index, style)
    if area.width > 4:
        canvas.put(area.right - inset - len(index), area.bottom - 1, index, style)
    x, y = area.x + area.width // 2, area.y + area.height // 2
    if area.height >= 7 and card.rank in _PIPS:
        for down, pips in enumerate(_PIPS[card.rank], -2):
            for across in {"0": (), "1": (0,), "2": (-2, 2)}[pips]:
                canvas.put(x + across, y + down, suit, style)
    elif area.height >= 7 and card.rank in _COURT:
        for down, row in enumerate(("╭───╮", f"│{suit}  │", f"│ {_COURT[card.rank]} │"), -2):
            canvas.put(x - 2, y + down, row, Style(ink, "face"))
        for down, row in enumerate((f"│  {suit}│", "╰───╯"), 1):
            canvas.put(x - 2, y + down, row, Style(ink, "face"))
    else:
        canvas.put(x, y, suit, style)


def _paint_back(canvas: Canvas, area: Rect, card: Card) -> None:
    style = Style("pattern", "back")
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "▒" * area.width, style)
    outline(canvas, area, card.mark, style)


def _paint_place(canvas: Canvas, area: Rect, card: Card) -> None:
    if area.height < 3:
        canvas.put(area.x + area.width // 2, area.y, "·", Style("trace"))
    outline(canvas, area, card.mark, Style("trace"))


def outline(canvas: Canvas, area: Rect, mark: Mark | None, style: Style) -> None:
    if area.height < 3:
        return
    glyphs = list(_OUTLINES.get(mark, _PLAIN_OUTLINE))
    top_left, top_right, low_left, low_right, flat, side = glyphs
    canvas.put(area.x, area.y, top_left + flat * (area.width - 2) + top_right, style)
    canvas.put(area.x, area.bottom - 1, low_left + flat * (area.width - 2) + low_right, style)
    for y in range(area.y + 1, area.bottom - 1):
        canvas.put(area.x, y, side, style)
        canvas.put(area.right - 1, y, side, style)


_FACES = {"up": _paint_face, "down": _paint_back, "empty": _paint_place}
