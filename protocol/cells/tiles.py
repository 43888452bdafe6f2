"""Tiles. Their values stand on the outline, so that those of two neighbours face each other."""

from cardd.protocol.cells.box import KEY, Box, Room, centred, keyed
from cardd.protocol.cells.canvas import OWNER_GROUNDS, Canvas, Ground, Rect, Style
from cardd.protocol.cells.cards import outline
from cardd.protocol.scene import OWNER_SYMBOLS, Tile
from cardd.protocol.text import clean, shorten, width

_ROOMY_WIDTH = 9
_ROOMY_HEIGHT = 5
_LONGEST_LABEL = 3


def measure_tile(tile: Tile, room: Room) -> Box:
    columns, rows = room.scale.tiles[0 if tile.on_board else 2 if tile.minor else 1]

    def paint(canvas: Canvas, x: int, y: int) -> None:
        _FACES[tile.face](canvas, Rect(x, y, columns, rows), tile)

    box = Box(columns, rows, paint)
    return keyed(_label(tile) or " ", box) if rows == 1 and not tile.minor else box


def _paint_face(canvas: Canvas, area: Rect, tile: Tile) -> None:
    ground = _ground(tile)
    strong = Style("strong", ground, bold=True)
    top, right, bottom, left = (clean(edge)[:1] for edge in [*tile.edges, *"????"][:4])
    canvas.fill(area, ground)
    if area.height == 1:
        canvas.put(area.x, area.y, top + right + bottom + left, strong)
        if tile.element:
            canvas.put(area.right - 1, area.y, tile.element[0], Style(tile.element, ground))
        return
    outline(canvas, area, tile.mark, Style("key" if tile.mark == "chosen" else "trace", ground))
    middle, pad = area.height // 2, " " * (area.width >= _ROOMY_WIDTH)
    _centre(canvas, area, 0, pad + top + pad, strong)
    _centre(canvas, area, area.height - 1, pad + bottom + pad, strong)
    canvas.put(area.x, area.y + middle, left, strong)
    canvas.put(area.right - 1, area.y + middle, right, strong)
    _centre(canvas, area, middle, _symbol(tile), strong)
    _paint_remarks(canvas, area, tile)


def _paint_remarks(canvas: Canvas, area: Rect, tile: Tile) -> None:
    """The element, the shift and the label: in full where there is room, or else in the corners."""
    ground, middle = _ground(tile), area.height // 2
    roomy, shift = area.height >= _ROOMY_HEIGHT, Style("notice", ground, bold=True)
    if tile.element and roomy:
        _centre(canvas, area, middle - 1, tile.element, Style(tile.element, ground))
    elif tile.element:
        canvas.put(area.x, area.y, tile.element[0], Style(tile.element, ground, bold=True))
    if tile.shift and roomy:
        _centre(canvas, area, middle + 1, f"{tile.shift:+}", shift)
    elif tile.shift:
        canvas.put(area.right - 1, area.bottom - 1, "+" if tile.shift > 0 else "-", shift)
    if roomy or not tile.on_board:
        is_key = tile.pick and tile.pick.key
        style = KEY._replace(ground="plate") if is_key else Style("trace", ground)
        canvas.put(area.x, area.bottom - 1, _label(tile), style)


def _paint_back(canvas: Canvas, area: Rect, tile: Tile) -> None:
    style = Style("trace", _ground(tile))
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "░" * area.width, style)
    outline(canvas, area, tile.mark, style)
    _centre(canvas, area, area.height // 2, f" {_symbol(tile)} ", style._replace(ink="strong"))


def _paint_place(canvas: Canvas, area: Rect, tile: Tile) -> None:
    middle = area.height // 2
    if not tile.on_board:
        _centre(canvas, area, middle, "·", Style("trace"))
        return
    canvas.fill(area, "place")
    outline(canvas, area, tile.mark, Style("rail" if tile.mark else "trace", "place"))
    _centre(canvas, area, middle, _label(tile), KEY if tile.mark else Style("quiet"))
    if tile.element:
        _centre(canvas, area, middle + 1, tile.element, Style(tile.element, bold=True))


def _paint_coin(canvas: Canvas, area: Rect, tile: Tile) -> None:
    ground = _ground(tile)
    canvas.fill(area, "place" if tile.on_board else "page")
    for y in range(area.y, area.bottom):
        corner = "▄" if y == area.y else "▀" if y == area.bottom - 1 else ""
        inset = min(2, area.width // 4)
        if corner and area.height > 1:
            blocks = (corner * inset + "█" * area.width)[: area.width - 2 - inset] + corner * inset
            canvas.shape(area.x + 1, y, blocks, ground, "-" * len(blocks))
        else:
            canvas.shape(area.x, y, "█" * area.width, ground, f"({' ' * (area.width - 2)})")
    _centre(canvas, area, area.height // 2, _symbol(tile), Style("strong", ground, bold=True))


def _centre(canvas: Canvas, area: Rect, down: int, text: str, style: Style) -> None:
    canvas.put(area.x + centred(width(text), area.width), area.y + down, text, style)


def _ground(tile: Tile) -> Ground:
    return OWNER_GROUNDS[tile.owner % len(OWNER_GROUNDS)]


def _symbol(tile: Tile) -> str:
    return OWNER_SYMBOLS[tile.owner % len(OWNER_SYMBOLS)]


def _label(tile: Tile) -> str:
    return shorten(clean(tile.label), _LONGEST_LABEL)


_FACES = {"up": _paint_face, "down": _paint_back, "empty": _paint_place, "coin": _paint_coin}
