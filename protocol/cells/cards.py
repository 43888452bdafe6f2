"""Draws cards of all kinds: playing cards, tiles, and figures with their players' banners."""

from collections.abc import Iterator, Sequence

from cardd.protocol.cells.canvas import (
    KEY,
    OWNER_GROUNDS,
    Box,
    Canvas,
    Ground,
    Ink,
    Rect,
    Space,
    Span,
    Style,
    arranged,
    centred,
    key_label,
    keyed,
    line,
    spans_width,
)
from cardd.protocol.cells.text import wrap
from cardd.protocol.scene import OWNER_SYMBOLS, Banner, Card, Figure, Mark, Spread, Stat, Tile
from cardd.protocol.text import clean, shorten, width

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


def measure_card(card: Card, space: Space) -> Box:
    columns, rows = space.scale.minor if card.minor else space.scale.card
    key = key_label(card)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        area = Rect(x, y, columns, rows)
        _CARD_FACES[card.face](canvas, area, card)
        if len(key) == 1 and rows > 1:
            canvas.put(x, area.bottom - 1, key, Style("key", "button", bold=True))

    box = Box(columns, rows, paint)
    return keyed(key, box) if len(key) == 1 and rows == 1 else box


def _paint_card_face(canvas: Canvas, area: Rect, card: Card) -> None:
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


def _paint_card_back(canvas: Canvas, area: Rect, card: Card) -> None:
    style = Style("pattern", "back")
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "▒" * area.width, style)
    outline(canvas, area, card.mark, style)


def _paint_card_place(canvas: Canvas, area: Rect, card: Card) -> None:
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


_CARD_FACES = {"up": _paint_card_face, "down": _paint_card_back, "empty": _paint_card_place}


_ROOMY_WIDTH = 9
_ROOMY_HEIGHT = 5
_LONGEST_LABEL = 3


def measure_tile(tile: Tile, space: Space) -> Box:
    columns, rows = space.scale.tiles[0 if tile.on_board else 2 if tile.minor else 1]

    def paint(canvas: Canvas, x: int, y: int) -> None:
        _TILE_FACES[tile.face](canvas, Rect(x, y, columns, rows), tile)

    box = Box(columns, rows, paint)
    return keyed(_label(tile) or " ", box) if rows == 1 and not tile.minor else box


def _paint_tile_face(canvas: Canvas, area: Rect, tile: Tile) -> None:
    ground = _tile_ground(tile)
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
    _centre_text(canvas, area, 0, pad + top + pad, strong)
    _centre_text(canvas, area, area.height - 1, pad + bottom + pad, strong)
    canvas.put(area.x, area.y + middle, left, strong)
    canvas.put(area.right - 1, area.y + middle, right, strong)
    _centre_text(canvas, area, middle, _symbol(tile), strong)
    _paint_remarks(canvas, area, tile)


def _paint_remarks(canvas: Canvas, area: Rect, tile: Tile) -> None:
    """The element, the shift and the label: in full where there is room, or else in the corners."""
    ground, middle = _tile_ground(tile), area.height // 2
    roomy, shift = area.height >= _ROOMY_HEIGHT, Style("notice", ground, bold=True)
    if tile.element and roomy:
        _centre_text(canvas, area, middle - 1, tile.element, Style(tile.element, ground))
    elif tile.element:
        canvas.put(area.x, area.y, tile.element[0], Style(tile.element, ground, bold=True))
    if tile.shift and roomy:
        _centre_text(canvas, area, middle + 1, f"{tile.shift:+}", shift)
    elif tile.shift:
        canvas.put(area.right - 1, area.bottom - 1, "+" if tile.shift > 0 else "-", shift)
    if roomy or not tile.on_board:
        is_key = tile.pick and tile.pick.key
        style = KEY._replace(ground="plate") if is_key else Style("trace", ground)
        canvas.put(area.x, area.bottom - 1, _label(tile), style)


def _paint_tile_back(canvas: Canvas, area: Rect, tile: Tile) -> None:
    style = Style("trace", _tile_ground(tile))
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "░" * area.width, style)
    outline(canvas, area, tile.mark, style)
    _centre_text(canvas, area, area.height // 2, f" {_symbol(tile)} ", style._replace(ink="strong"))


def _paint_tile_place(canvas: Canvas, area: Rect, tile: Tile) -> None:
    middle = area.height // 2
    if not tile.on_board:
        _centre_text(canvas, area, middle, "·", Style("trace"))
        return
    canvas.fill(area, "place")
    outline(canvas, area, tile.mark, Style("rail" if tile.mark else "trace", "place"))
    _centre_text(canvas, area, middle, _label(tile), KEY if tile.mark else Style("quiet"))
    if tile.element:
        _centre_text(canvas, area, middle + 1, tile.element, Style(tile.element, bold=True))


def _paint_coin(canvas: Canvas, area: Rect, tile: Tile) -> None:
    ground = _tile_ground(tile)
    canvas.fill(area, "place" if tile.on_board else "page")
    for y in range(area.y, area.bottom):
        corner = "▄" if y == area.y else "▀" if y == area.bottom - 1 else ""
        inset = min(2, area.width // 4)
        if corner and area.height > 1:
            blocks = (corner * inset + "█" * area.width)[: area.width - 2 - inset] + corner * inset
            canvas.shape(area.x + 1, y, blocks, ground, "-" * len(blocks))
        else:
            canvas.shape(area.x, y, "█" * area.width, ground, f"({' ' * (area.width - 2)})")
    _centre_text(canvas, area, area.height // 2, _symbol(tile), Style("strong", ground, bold=True))


def _centre_text(canvas: Canvas, area: Rect, down: int, text: str, style: Style) -> None:
    canvas.put(area.x + centred(width(text), area.width), area.y + down, text, style)


def _tile_ground(tile: Tile) -> Ground:
    return OWNER_GROUNDS[tile.owner % len(OWNER_GROUNDS)]


def _symbol(tile: Tile) -> str:
    return OWNER_SYMBOLS[tile.owner % len(OWNER_SYMBOLS)]


def _label(tile: Tile) -> str:
    return shorten(clean(tile.label), _LONGEST_LABEL)


_TILE_FACES = {
    "up": _paint_tile_face,
    "down": _paint_tile_back,
    "empty": _paint_tile_place,
    "coin": _paint_coin,
}


_LEAST_WIDTH = 7
_OUTLINED_ROWS = 6
_LEAST_TEXT_WIDTH = 12
_WIDEST_BANNER = 120
_LEAST_NAME = 6
# By kind: its name in full, its name in short, and its colour.
_STATS: dict[str, tuple[str, str, Ink]] = {
    "attack": ("Attack", "Atk", "fire"),
    "health": ("Health", "HP", "good"),
    "defense": ("Defense", "Def", "water"),
    "energy": ("Energy", "En", "notice"),
    "time": ("Time", "T", "ice"),
    "hand": ("Hand", "Hand", "normal"),
    "deck": ("Deck", "Deck", "normal"),
}


def measure_spread(spread: Spread, space: Space) -> Box:
    share = (space.width + 1) // max(1, len(spread.children)) - 1
    boxes = [space.sized(share).measure(child) for child in spread.children]
    step = max((box.width for box in boxes), default=0) + 1
    height = max((box.height for box in boxes), default=1)
    parts = [(step * index, 0, box) for index, box in enumerate(boxes)]
    if space.scale.figure[1] < _OUTLINED_ROWS:
        rule = line([("│", Style("edge"))])
        parts += [(x - 1, y, rule) for x, _, _ in parts[1:] for y in range(height)]
    return arranged(max(0, step * len(boxes) - 1), height, parts)


def measure_banner(banner: Banner, space: Space) -> Box:
    most = max(min(space.width, _WIDEST_BANNER), 2 * _LEAST_NAME)
    ground: Ground = "active" if banner.active else "bar"
    stats = _stats(banner.stats, most - _LEAST_NAME - 6)
    key = _key(banner)
    spare = most - spans_width([*key, *stats]) - 3
    note = " " + clean(banner.note) if banner.note else ""
    name = shorten(clean(banner.name), max(_LEAST_NAME, spare - width(note) - 2))
    plate = shorten(f" {name}{note} ", spare)

    def paint(canvas: Canvas, x: int, y: int) -> None:
        canvas.fill(Rect(x, y, most, 1), "plate")
        canvas.put_spans(x, y, [*key, (plate, Style("strong", ground, bold=True))])
        canvas.put_spans(x + most - 1 - spans_width(stats), y, stats)

    return Box(most, 1, paint)


def measure_figure(figure: Figure, space: Space) -> Box:
    widest, on_field, in_hand = space.scale.figure
    rows = {"field": on_field, "hand": in_hand, "ground": 1 + 2 * space.scale.air}[figure.place]
    columns = max(_LEAST_WIDTH, min(space.width, widest))

    def paint(canvas: Canvas, x: int, y: int) -> None:
        area = Rect(x, y, columns, rows)
        if figure.face == "empty" and figure.place == "hand":
            return
        canvas.fill(area, _figure_ground(figure))
        if figure.place == "ground":
            _paint_ground(canvas, area, figure)
            return
        if on_field >= _OUTLINED_ROWS:
            outline(canvas, area, figure.mark, Style("trace"))
            area = Rect(x + 1, y + 1, columns - 2, rows - 2)
        with canvas.clipped(area):
            _FIGURE_FACES[figure.face](canvas, area, figure)

    return Box(columns, rows, paint)


def _figure_ground(figure: Figure) -> Ground:
    if figure.place == "ground":
        return "plate" if figure.face == "empty" else "well"
    if figure.face == "empty":
        return "place"
    return "foe" if figure.far else "ally"


def _paint_ground(canvas: Canvas, area: Rect, figure: Figure) -> None:
    label, whole = _key(figure), clean(figure.name)
    if not label and width(whole + clean(figure.label)) < area.width:
        label = [(clean(figure.label) + " " * bool(whole), Style("quiet"))]
    name = _name(whole, area.width - spans_width(label), 1)
    _centre_spans(
        canvas, area, area.height // 2, [*label, *((row, Style("strong")) for row in name)]
    )


def _paint_figure_place(canvas: Canvas, area: Rect, figure: Figure) -> None:
    key = _key(figure)
    spans = [("▸ ", Style("strong")), *key, ("◂", Style("strong"))] if key else []
    _centre_spans(canvas, area, (area.height - 1) // 2, spans or [("·", Style("trace"))])


def _paint_figure_back(canvas: Canvas, area: Rect, figure: Figure) -> None:
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "░" * area.width, Style("trace"))
    name = shorten(clean(figure.name), area.width)
    _centre_spans(canvas, area, (area.height - 1) // 2, [(name, Style("strong"))])
    _centre_spans(canvas, area, area.height - 1, _stats(figure.costs, area.width))


def _paint_figure_face(canvas: Canvas, area: Rect, figure: Figure) -> None:
    """The key, costs and notes, then the name, the text if there is room, and the stats."""
    key, notes = _key(figure), [clean(note) for note in figure.notes]
    head = key + _stats(figure.costs, area.width - spans_width(key))
    stats = _stats(figure.stats, area.width)
    if figure.place == "field":
        remark = shorten(", ".join(notes), area.width - spans_width(head))
        head, notes = [*head, (remark, Style("notice"))], []
    name = _name(clean(figure.name), area.width, min(3, max(2, area.height - 3)))
    rows: list[list[Span]] = [head, *([(row, Style("strong", bold=True))] for row in name)]
    if stats and len(rows) == area.height and len(name) > 1 and area.width >= _LEAST_TEXT_WIDTH:
        rows[1:] = [[(_name(clean(figure.name), area.width, 1)[0], Style("strong", bold=True))]]
    spare = area.height - len(rows) - bool(stats)
    text = [row for part in (*notes, *figure.text) for row in wrap(clean(part), area.width)]
    if spare > 1 and area.width >= _LEAST_TEXT_WIDTH:
        if len(text) > spare:
            text[spare - 1] = shorten(text[spare - 1] + "…", area.width)
        rows += [[(row, Style())] for row in text[:spare]]
    for y, spans in enumerate(rows, area.y):
        canvas.put_spans(area.x, y, spans)
    if len(rows) < area.height:
        canvas.put_spans(area.x, area.bottom - 1, stats)


def _name(name: str, cells: int, rows: int) -> list[str]:
    """A figure's name, cut to so many rows.

    Earlier words are cut first, since the last one says what a thing is.
    """
    words = name.split()
    for most in range(cells, 0, -1):
        cut = [word if width(word) <= most else word[: max(1, most - 1)] + "." for word in words]
        lines = wrap(" ".join([*cut[:-1], *(shorten(word, cells) for word in words[-1:])]), cells)
        if len(lines) <= rows:
            return lines
    return [shorten(word, cells) for word in words[-1:]]


def _key(widget: Figure | Banner) -> list[Span]:
    key = key_label(widget)
    if len(key) != 1 or widget.pick is None:
        return []
    return [(key + " ", Style("quiet") if widget.pick.futile else Style("key", bold=True))]


def _stats(stats: Sequence[Stat], cells: int) -> list[Span]:
    """The fullest form that fits, or else the shortest."""
    forms = list(_forms(stats))
    return next((form for form in forms if spans_width(form) <= cells), forms[-1])


def _forms(stats: Sequence[Stat]) -> Iterator[list[Span]]:
    names = [_STATS[stat.kind] for stat in stats]
    for labels, gap in (
        ([full + " " for full, _, _ in names], "  "),
        ([full + " " for full, _, _ in names], " "),
        ([short + " " for _, short, _ in names], " "),
        ([short for _, short, _ in names], " "),
        ([short[0] for _, short, _ in names], " "),
        ([short[0] for _, short, _ in names], ""),
        ([""] * len(stats), "/"),
    ):
        spans: list[Span] = []
        for stat, label, (_, _, ink) in zip(stats, labels, names, strict=True):
            value = Style(ink if stat.tone == "normal" else stat.tone, bold=True)
            spans += [(gap, Style()), (label, Style("quiet")), (str(stat.value), value)]
        yield spans[1:]


def _centre_spans(canvas: Canvas, area: Rect, down: int, spans: list[Span]) -> None:
    canvas.put_spans(area.x + max(0, centred(spans_width(spans), area.width)), area.y + down, spans)


_FIGURE_FACES = {"up": _paint_figure_face, "down": _paint_figure_back, "empty": _paint_figure_place}
