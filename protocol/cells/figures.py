"""Figures, banners and spreads: named cards and players, whose words shrink to fit."""

from collections.abc import Iterator, Sequence

from cardd.protocol.cells.box import Box, Room, arranged, centred, key_label, line
from cardd.protocol.cells.canvas import Canvas, Ground, Ink, Rect, Span, Style, spans_width
from cardd.protocol.cells.cards import outline
from cardd.protocol.cells.words import wrap
from cardd.protocol.scene import Banner, Figure, Spread, Stat
from cardd.protocol.text import clean, shorten, width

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


def measure_spread(spread: Spread, room: Room) -> Box:
    share = (room.width + 1) // max(1, len(spread.children)) - 1
    boxes = [room.sized(share).measure(child) for child in spread.children]
    step = max((box.width for box in boxes), default=0) + 1
    height = max((box.height for box in boxes), default=1)
    parts = [(step * index, 0, box) for index, box in enumerate(boxes)]
    if room.scale.figure[1] < _OUTLINED_ROWS:
        rule = line([("│", Style("edge"))])
        parts += [(x - 1, y, rule) for x, _, _ in parts[1:] for y in range(height)]
    return arranged(max(0, step * len(boxes) - 1), height, parts)


def measure_banner(banner: Banner, room: Room) -> Box:
    most = max(min(room.width, _WIDEST_BANNER), 2 * _LEAST_NAME)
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


def measure_figure(figure: Figure, room: Room) -> Box:
    widest, on_field, in_hand = room.scale.figure
    rows = {"field": on_field, "hand": in_hand, "ground": 1 + 2 * room.scale.air}[figure.place]
    columns = max(_LEAST_WIDTH, min(room.width, widest))

    def paint(canvas: Canvas, x: int, y: int) -> None:
        area = Rect(x, y, columns, rows)
        if figure.face == "empty" and figure.place == "hand":
            return
        canvas.fill(area, _ground(figure))
        if figure.place == "ground":
            _paint_ground(canvas, area, figure)
            return
        if on_field >= _OUTLINED_ROWS:
            outline(canvas, area, figure.mark, Style("trace"))
            area = Rect(x + 1, y + 1, columns - 2, rows - 2)
        with canvas.clipped(area):
            _FACES[figure.face](canvas, area, figure)

    return Box(columns, rows, paint)


def _ground(figure: Figure) -> Ground:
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
    _centre(canvas, area, area.height // 2, [*label, *((row, Style("strong")) for row in name)])


def _paint_place(canvas: Canvas, area: Rect, figure: Figure) -> None:
    key = _key(figure)
    spans = [("▸ ", Style("strong")), *key, ("◂", Style("strong"))] if key else []
    _centre(canvas, area, (area.height - 1) // 2, spans or [("·", Style("trace"))])


def _paint_back(canvas: Canvas, area: Rect, figure: Figure) -> None:
    for y in range(area.y, area.bottom):
        canvas.put(area.x, y, "░" * area.width, Style("trace"))
    name = shorten(clean(figure.name), area.width)
    _centre(canvas, area, (area.height - 1) // 2, [(name, Style("strong"))])
    _centre(canvas, area, area.height - 1, _stats(figure.costs, area.width))


def _paint_face(canvas: Canvas, area: Rect, figure: Figure) -> None:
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
    """On so many rows. Earlier words are cut first, since the last one says what a thing is."""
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


def _centre(canvas: Canvas, area: Rect, down: int, spans: list[Span]) -> None:
    canvas.put_spans(area.x + max(0, centred(spans_width(spans), area.width)), area.y + down, spans)


_FACES = {"up": _paint_face, "down": _paint_back, "empty": _paint_place}
