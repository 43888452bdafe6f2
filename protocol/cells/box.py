"""What the kinds of widget share: each is measured in a `Room` and gives a `Box` to paint."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from cardd.protocol.cells.canvas import Canvas, Rect, Span, Style, spans_width
from cardd.protocol.scene import AnyWidget, Banner, Button, Card, Field, Figure, Tile, Widget
from cardd.protocol.text import clean, shorten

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
    """A measured widget. It is wider than its room only when it cannot be made narrower.

    The last `aside` columns are a remark, which does not count when the box is centred.
    """

    width: int
    height: int
    paint: Callable[[Canvas, int, int], None]
    aside: int = 0


class Room(NamedTuple):
    """Where a widget is measured. `caption` and `entry` are widths shared with its neighbours."""

    kinds: Mapping[type, Callable[[Any, "Room"], Box]]
    scale: Scale
    width: int
    caption: int = 0
    entry: int = 0

    def sized(self, width: int, caption: int = 0, entry: int = 0) -> "Room":
        return Room(self.kinds, self.scale, width, caption, entry)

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
