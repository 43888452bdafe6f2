"""Buttons and fields."""

from collections.abc import Mapping, Sequence

from cardd.protocol.cells.box import Box, Room, key_label
from cardd.protocol.cells.canvas import Canvas, Ground, Rect, Span, Style
from cardd.protocol.scene import AnyWidget, Button, Field
from cardd.protocol.text import clean, shorten, width

_LEAST_LABEL = 16
_LEAST_ENTRY = 6
_MOST_ENTRY = 28
_BACK_ARROW = "/‹"


def shared_widths(widgets: Sequence[AnyWidget]) -> dict[type, tuple[int, int]]:
    """For each kind, the caption and entry widths that line up widgets set one below the other."""
    widths: dict[type, tuple[int, int]] = {}
    for widget in widgets:
        if isinstance(widget, Button | Field):
            caption, entry = widths.get(type(widget), (0, 0))
            own_entry = _entry_width(widget) if isinstance(widget, Field) else 0
            widths[type(widget)] = max(caption, _caption_width(widget)), max(entry, own_entry)
    return widths


def measure_button(button: Button, room: Room) -> Box:
    cells = min(max(_caption_width(button), room.caption), max(room.width - 2, _LEAST_LABEL))
    edge = Style("edge", "button")

    def paint(canvas: Canvas, x: int, y: int) -> None:
        here = _has_cursor(button, canvas)
        caption = _caption(button, cells, here, "button")
        ends = Style("strong", "button") if here else edge
        canvas.put_spans(
            x, y, [("▸" if here else "[", ends), *caption, ("◂" if here else "]", ends)]
        )

    return Box(cells + 2, 1, paint)


def measure_field(field: Field, room: Room) -> Box:
    """A caption, the value in a box, and as much of the note as there is room for."""
    frame = 6
    entry = max(_entry_width(field), room.entry)
    caption = max(_caption_width(field), room.caption)
    entry = min(entry, max(_LEAST_ENTRY, room.width - frame - caption))
    caption = min(caption, max(_LEAST_LABEL, room.width - frame - entry))
    cells = caption + entry + frame
    note = shorten(" " + clean(field.note), room.width - cells) if field.note else ""
    # Alone it looks like the buttons beside it; in a form the boxes are enough.
    ground: Ground | None = None if room.caption else "button"

    def paint(canvas: Canvas, x: int, y: int) -> None:
        here = _has_cursor(field, canvas)
        ends = Style("key" if field.choices else "edge", "entry")
        canvas.put_spans(
            x,
            y,
            [
                ("▸" if here else " ", Style("strong", ground)),
                *_caption(field, caption, here, ground),
                (" ", Style(ground=ground)),
                ("‹ " if field.choices else "[ ", ends),
                (_padded(masked(field, clean(field.value)), entry), Style("strong", "entry")),
                (" ›" if field.choices else " ]", ends),
                (note, Style("quiet")),
            ],
        )
        canvas.places[field.id + _BACK_ARROW] = Rect(x + caption + 1, y, 3, 1)
        if here:
            canvas.mark(Rect(x, y, caption + 2, 1), "cursor")

    return Box(cells + width(note), 1, paint)


def masked(field: Field, text: str) -> str:
    return "•" * len(text) if field.secret else text


def steps_back(places: Mapping[str, Rect], field_id: str, x: int, y: int) -> bool:
    """Whether a cell is on the arrow that leads to a field's previous choice."""
    arrow = places.get(field_id + _BACK_ARROW)
    return arrow is not None and arrow.holds(x, y)


def _has_cursor(widget: Button | Field, canvas: Canvas) -> bool:
    return bool(widget.id) and widget.id == canvas.cursor


def _caption_width(widget: Button | Field) -> int:
    key = key_label(widget)
    return width(clean(widget.label)) + (width(key) + 1 if key else 0)


def _entry_width(field: Field) -> int:
    widest = max(width(clean(value)) for value in (field.value, *field.choices))
    return min(_MOST_ENTRY, max(_LEAST_ENTRY, widest))


def _caption(widget: Button | Field, cells: int, here: bool, ground: Ground | None) -> list[Span]:
    key = key_label(widget)
    # Enter picks what is under the cursor, so it is this widget's key only then.
    if key == "Enter" and not here:
        key = "  "
    key += " " if key else ""
    tone = widget.tone if isinstance(widget, Button) else "normal"
    style = Style(tone if widget.pick else "quiet", ground, bold=tone == "strong")
    label = _padded(clean(widget.label), cells - width(key))
    return [(key, Style("key", ground, bold=True)), (label, style)]


def _padded(text: str, cells: int) -> str:
    text = shorten(text, cells)
    return text + " " * (cells - width(text))
