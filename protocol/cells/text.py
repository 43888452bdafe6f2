"""Draws the widgets that are text: paragraphs, counts, logs, buttons and fields."""

from collections.abc import Mapping, Sequence

from cardd.protocol.cells.canvas import (
    Box,
    Canvas,
    Ground,
    Rect,
    Space,
    Span,
    Style,
    key_label,
    line,
)
from cardd.protocol.scene import AnyWidget, Button, Field, Log, Pile, Text, Tone
from cardd.protocol.text import clean, shorten, width

_READABLE_WIDTH = 76
_LEAST_PARAGRAPH = 16
_LEAST_LABEL = 6
_LOG_ROWS_IN_A_BODY = 5


def toned(tone: Tone) -> Style:
    return Style(tone, bold=tone in ("strong", "bad", "notice"))


def wrap(text: str, cells: int, hang: int = 0) -> list[str]:
    """Clean text broken at spaces, or within a word too long for a line. Later lines hang."""
    lines = []
    cells = max(cells, hang + 2)
    while width(text[: 4 * cells + 4]) > cells:
        most = len(shorten(text[: 4 * cells + 4] + "  ", cells + 1)) - 1
        space = text.rfind(" ", hang + 1, most + 1)
        end = space if space > 0 else most
        lines.append(text[:end].rstrip())
        text = " " * hang + text[end:].lstrip()
    return [*lines, text] if text.strip() or not lines else lines


def measure_text(text: Text, space: Space) -> Box:
    style = toned(text.tone)
    if not text.wrap:
        return line([(shorten(clean(text.text), max(space.width, _LEAST_LABEL)), style)])
    cells = max(_LEAST_PARAGRAPH, min(space.width, _READABLE_WIDTH))
    rows = [
        (row, style)
        for paragraph in text.text.split("\n")
        for row in wrap(clean(paragraph), cells, hang=2 * paragraph.startswith("• "))
    ]
    return _rows_box(rows, len(rows))


def measure_pile(pile: Pile, space: Space) -> Box:
    if pile.bet and not pile.count:
        return line([])
    caption = "".join(clean(part) + " " for part in (pile.icon, pile.label) if part)
    return line([(caption, Style()), (f"{pile.count:,}", toned("notice"))])


def measure_log(log: Log, space: Space) -> Box:
    rows = log_rows(log, max(space.width, _LEAST_PARAGRAPH))
    return _rows_box(rows[-_LOG_ROWS_IN_A_BODY:], _LOG_ROWS_IN_A_BODY)


def log_rows(log: Log, cells: int, untold: int = 0) -> list[Span]:
    told = log.lines[: max(0, len(log.lines) - untold)]
    return [(row, toned(said.tone)) for said in told for row in wrap(clean(said.text), cells, 2)]


def _rows_box(rows: list[Span], height: int) -> Box:
    def paint(canvas: Canvas, x: int, y: int) -> None:
        for down, (row, style) in enumerate(rows):
            canvas.put(x, y + down, row, style)

    return Box(max((width(row) for row, _ in rows), default=0), height, paint)


_LEAST_CAPTION = 16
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


def measure_button(button: Button, space: Space) -> Box:
    cells = min(max(_caption_width(button), space.caption), max(space.width - 2, _LEAST_CAPTION))
    edge = Style("edge", "button")

    def paint(canvas: Canvas, x: int, y: int) -> None:
        here = _has_cursor(button, canvas)
        caption = _caption(button, cells, here, "button")
        ends = Style("strong", "button") if here else edge
        canvas.put_spans(
            x, y, [("▸" if here else "[", ends), *caption, ("◂" if here else "]", ends)]
        )

    return Box(cells + 2, 1, paint)


def measure_field(field: Field, space: Space) -> Box:
    """A caption, the value in a box, and as much of the note as there is room for."""
    frame = 6
    entry = max(_entry_width(field), space.entry)
    caption = max(_caption_width(field), space.caption)
    entry = min(entry, max(_LEAST_ENTRY, space.width - frame - caption))
    caption = min(caption, max(_LEAST_CAPTION, space.width - frame - entry))
    cells = caption + entry + frame
    note = shorten(" " + clean(field.note), space.width - cells) if field.note else ""
    # Alone it looks like the buttons beside it; in a form the boxes are enough.
    ground: Ground | None = None if space.caption else "button"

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


def _key_before(widget: Button | Field) -> str:
    """Its key, unless the label is just that, as a bid's is."""
    return "" if (key := key_label(widget)) == widget.label else key


def _caption_width(widget: Button | Field) -> int:
    key = _key_before(widget)
    return width(clean(widget.label)) + (width(key) + 1 if key else 0)


def _entry_width(field: Field) -> int:
    widest = max(width(clean(value)) for value in (field.value, *field.choices))
    return min(_MOST_ENTRY, max(_LEAST_ENTRY, widest))


def _caption(widget: Button | Field, cells: int, here: bool, ground: Ground | None) -> list[Span]:
    key = _key_before(widget)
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
