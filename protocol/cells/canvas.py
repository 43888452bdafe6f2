"""A grid of styled cells, and the boxes in which widgets are measured and painted on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, Literal, NamedTuple

from cardd.protocol.scene import (
    AnyWidget,
    Banner,
    Button,
    Card,
    Element,
    Field,
    Figure,
    Mark,
    Tile,
    Tone,
    Widget,
)
from cardd.protocol.text import clean, shorten, width

# `edge` is an outline that stands in for a ground, and so shows only where there is no colour.
Ink = Tone | Element | Literal["key", "edge", "trace", "rail", "pattern", "c", "d", "h", "s"]
Ground = Literal[
    "page", "bar", "felt", "plate", "active", "face", "back", "button", "entry",
    "wood", "well", "point", "other_point", "open", "dark", "light", "ebony", "ivory",
    "place", "first", "second", "third", "fourth", "ally", "foe",
]  # fmt: skip
OWNER_GROUNDS: tuple[Ground, ...] = ("first", "second", "third", "fourth")


class Style(NamedTuple):
    """What a cell means; a palette gives the colours. With no `ground` the one beneath shows.

    A part of a shape is inked in the ground `tint`, and is `plain` without colour or in ASCII.
    """

    ink: Ink = "normal"
    ground: Ground | None = None
    bold: bool = False
    mark: Mark | Literal["cursor"] | None = None
    tint: Ground | None = None
    plain: str = ""


Span = tuple[str, Style]


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def within(self, other: "Rect") -> "Rect":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(x, y, max(0, right - x), max(0, bottom - y))


def spans_width(spans: list[Span]) -> int:
    return sum(width(text) for text, _ in spans)


class Canvas:
    """A grid of styled cells, which remembers where each widget was drawn.

    A wide character takes its cell, and leaves an empty string in the next. `cursor` is the id of
    the widget under the cursor. `turning` is the id of one that is being turned over, and the share
    of its width that shows.
    """

    def __init__(
        self, columns: int, rows: int, cursor: str = "", turning: tuple[str, float] | None = None
    ) -> None:
        self.cursor = cursor
        self.turning = turning
        self.places: dict[str, Rect] = {}
        self.area = self._clip = Rect(0, 0, columns, rows)
        self._chars = [[" "] * columns for _ in range(rows)]
        self._styles = [[Style(ground="page")] * columns for _ in range(rows)]

    @contextmanager
    def clipped(self, area: Rect) -> Iterator[None]:
        outer = self._clip
        self._clip = area.within(outer)
        try:
            yield
        finally:
            self._clip = outer

    def put(self, x: int, y: int, text: str, style: Style) -> None:
        """Writes clean text, as far as it lies within the clip."""
        left, top, columns, rows = self._clip
        if not top <= y < top + rows:
            return
        chars, styles = self._chars[y], self._styles[y]
        last = None
        for char in text:
            cells = 1 if char < "\x7f" else width(char)
            if cells == 0:
                if last is not None:
                    chars[last] += char
                continue
            last = x if left <= x <= left + columns - cells else None
            if last is not None:
                _mend_halves(chars, x, x + cells)
                chars[x : x + cells] = (char, "")[:cells]
                grounded = style if style.ground else style._replace(ground=styles[x].ground)
                styles[x : x + cells] = [grounded] * cells
            x += cells

    def put_spans(self, x: int, y: int, spans: list[Span]) -> None:
        for text, style in spans:
            self.put(x, y, text, style)
            x += width(text)

    def shape(self, x: int, y: int, blocks: str, ground: Ground, plain: str) -> None:
        """A row of block characters in a ground's colour. Its spaces leave what lies beneath."""
        for at, (block, char) in enumerate(zip(blocks, plain, strict=True), x):
            if block == "█":
                self.put(at, y, " ", Style("trace", ground, plain=char))
            elif block != " ":
                self.put(at, y, block, Style(tint=ground, plain=char))

    def fill(self, area: Rect, ground: Ground) -> None:
        area = area.within(self._clip)
        for y in range(area.y, area.bottom if area.width else 0):
            _mend_halves(self._chars[y], area.x, area.right)
            self._chars[y][area.x : area.right] = " " * area.width
            self._styles[y][area.x : area.right] = [Style(ground=ground)] * area.width

    def mark(self, area: Rect, mark: Mark | Literal["cursor"]) -> None:
        area = area.within(self._clip)
        for styles in self._styles[area.y : area.bottom]:
            for x in range(area.x, area.right):
                styles[x] = styles[x]._replace(mark=mark)

    def runs(self, y: int, plain: bool = False) -> list[Span]:
        """A row, as stretches of one style. With `plain`, shapes give way to their outlines."""
        chars, runs, x = self._chars[y], [], 0
        for style, cells in groupby(self._styles[y]):
            end = x + len(list(cells))
            outline = style.plain * (end - x) if plain else ""
            runs.append((outline or "".join(chars[x:end]), style))
            x = end
        return runs

    def text(self) -> str:
        rows = (self.runs(y, plain=True) for y in range(self.area.height))
        return "\n".join("".join(text for text, _ in row).rstrip() for row in rows)


def _mend_halves(chars: list[str], start: int, end: int) -> None:
    """Blanks what would be left of a wide character once `start:end` is written over."""
    if not chars[start]:
        chars[start - 1] = " "
    if end < len(chars) and not chars[end]:
        chars[end] = " "


KEY = Style("key", bold=True)
_KEY_NAMES = {"enter": "Enter", "esc": "Esc", "backspace": "Bksp", " ": "Space"}
_SHOW_THEIR_KEY = (Button, Field, Card, Tile, Figure, Banner)


class Scale(NamedTuple):
    """How large things are drawn, in columns and rows. `air` is spare rows.

    `tiles` are the sizes of one on a board, of one off it, and of a minor one. `figure` is one's
    greatest width, and its rows on the field and in a hand.
    """

    card: tuple[int, int]
    minor: tuple[int, int]
    air: int
    counter: tuple[int, int]
    tiles: tuple[tuple[int, int], ...]
    figure: tuple[int, int, int]


class Box(NamedTuple):
    """A measured widget. It is wider than its space only when it cannot be made narrower.

    The last `aside` columns are a remark, which does not count when the box is centred.
    """

    width: int
    height: int
    paint: Callable[[Canvas, int, int], None]
    aside: int = 0


class Space(NamedTuple):
    """Where a widget is measured. `caption` and `entry` are widths shared with its neighbours."""

    kinds: Mapping[type, Callable[[Any, "Space"], Box]]
    scale: Scale
    width: int
    caption: int = 0
    entry: int = 0

    def sized(self, width: int, caption: int = 0, entry: int = 0) -> "Space":
        return Space(self.kinds, self.scale, width, caption, entry)

    def measure(self, widget: AnyWidget) -> Box:
        measure = self.kinds[type(widget)]
        if widget.pick and widget.pick.key and not isinstance(widget, _SHOW_THEIR_KEY):
            key = key_label(widget)
            box = keyed(key, measure(widget, self.sized(self.width - len(key) - 1)))
        else:
            box = measure(widget, self)
        return tracked(widget, box) if widget.id or widget.mark else box


def key_label(widget: Widget) -> str:
    key = clean(widget.pick.key) if widget.pick else ""
    return _KEY_NAMES.get(key) or shorten(key, 5)


def tracked(widget: Widget, box: Box) -> Box:
    """The box with what any widget may have: a place, a mark, the cursor and a turning over."""

    def paint(canvas: Canvas, x: int, y: int) -> None:
        area = shown = Rect(x, y, box.width, box.height)
        if widget.id:
            canvas.places[widget.id] = area
        if canvas.turning and canvas.turning[0] == widget.id:
            hidden = round((box.width - 1) // 2 * (1 - canvas.turning[1]))
            shown = Rect(x + hidden, y, box.width - 2 * hidden, box.height)
        with canvas.clipped(shown):
            box.paint(canvas, x, y)
            if widget.mark:
                canvas.mark(area, widget.mark)
            if widget.id and widget.id == canvas.cursor and not isinstance(widget, Field):
                canvas.mark(area, "cursor")

    return box._replace(paint=paint)


def line(spans: list[Span]) -> Box:
    return Box(spans_width(spans), 1, lambda canvas, x, y: canvas.put_spans(x, y, spans))


def keyed(key: str, box: Box) -> Box:
    label = line([(key + " ", KEY)])
    return arranged(label.width + box.width, box.height, [(0, 0, label), (label.width, 0, box)])


def arranged(width: int, height: int, parts: Sequence[tuple[int, int, Box]]) -> Box:
    """Boxes at their offsets, as one."""

    def paint(canvas: Canvas, x: int, y: int) -> None:
        for across, down, box in parts:
            box.paint(canvas, x + across, y + down)

    return Box(width, height, paint)


def centred(inner: int, outer: int) -> int:
    """An offset, rounded so that what is centred stays put when a box between them grows."""
    return outer // 2 - inner // 2
