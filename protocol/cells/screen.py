"""Paints a whole screen: the title, the body, the log, the status line and the keys."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cardd.protocol.cells.canvas import (
    KEY,
    Canvas,
    Rect,
    Span,
    Style,
    centred,
    key_label,
    line,
    tracked,
)
from cardd.protocol.cells.layout import Layout, lay_out
from cardd.protocol.cells.text import log_rows, toned, wrap
from cardd.protocol.scene import Button, Field, Line, Log, Scene, Timer, readables
from cardd.protocol.text import clean, shorten, width

_MOST_STATUS_ROWS = 3
_MENU_GAP = 2


class Viewing(NamedTuple):
    """What the client adds to a scene. `status` takes the place of the prompt.

    `detail` is that of the widget which is looked at.
    """

    scroll: int = 0
    log_scroll: int = 0
    untold: int = 0
    status: Line | None = None
    advice: str = ""
    detail: Sequence[Line] = ()


def to_text(scene: Scene, columns: int, rows: int) -> str:
    """The screen as a terminal without colour shows it."""
    canvas = Canvas(columns, rows)
    if layout := lay_out(scene, columns, rows):
        paint(canvas, scene, layout, Viewing(status=alert_line(scene), detail=chosen_detail(scene)))
    else:
        paint_message(canvas, too_small(columns, rows))
    return canvas.text()


def chosen_detail(scene: Scene) -> Sequence[Line]:
    return next((each.detail for each in readables(scene) if each.mark == "chosen"), ())


def too_small(columns: int, rows: int) -> str:
    return f"Too small: {columns}×{rows}. Please make the window larger: 80×24 will do."


def paint_message(canvas: Canvas, message: str) -> None:
    _, _, columns, rows = canvas.area
    lines = wrap(clean(message), columns)
    for y, text in enumerate(lines, max(0, centred(len(lines), rows))):
        canvas.put(max(0, centred(width(text), columns)), y, text, toned("notice"))


def paint(canvas: Canvas, scene: Scene, layout: Layout, viewing: Viewing) -> None:
    _paint_title(canvas, scene)
    with canvas.clipped(layout.window):
        layout.body.paint(canvas, layout.x, layout.y - viewing.scroll)
    if scene.scrolls and layout.most_scroll:
        _paint_scroll_bar(canvas, layout.window, viewing.scroll, layout.most_scroll)
    if viewing.detail:
        layout = layout._replace(log=_paint_detail(canvas, viewing.detail, layout))
    if scene.log is not None and layout.log.height:
        _paint_log(canvas, scene.log, layout, viewing)
    paint_status(canvas, viewing.status or prompt_line(scene), canvas.area.height - 2)
    _paint_menu(canvas, scene.menu, viewing.advice)


def most_log_scroll(log: Log, layout: Layout) -> int:
    area = _log_text_area(layout)
    return max(0, len(log_rows(log, area.width)) - area.height)


def _paint_title(canvas: Canvas, scene: Scene) -> None:
    columns = canvas.area.width
    turn = " Your turn " if scene.your_turn else ""
    canvas.fill(Rect(0, 0, columns, 1), "bar")
    title, spare = clean(scene.title), columns - len(turn) - 2
    clocks = clock_spans(scene.timers[:1], spare)
    clocks = clock_spans(scene.timers, spare - width(title) - 1) or clocks
    cells = sum(width(text) for text, _ in clocks)
    canvas.put(1, 0, shorten(title, spare - cells), toned("strong"))
    canvas.put_spans(columns - len(turn) - cells, 0, clocks)
    canvas.put(columns - len(turn), 0, turn, Style("strong", "active", bold=True))


def _paint_scroll_bar(canvas: Canvas, window: Rect, scroll: int, most: int) -> None:
    x, track = window.right - 1, window.height - 2
    thumb = max(1, track * window.height // (window.height + most))
    start = (track - thumb) * scroll // most
    for down in range(track):
        held = start <= down < start + thumb
        style = Style("quiet" if held else "trace")
        canvas.put(x, window.y + 1 + down, "█" if held else "│", style)
    canvas.put(x, window.y, "▲", KEY if scroll else Style("trace"))
    canvas.put(x, window.bottom - 1, "▼", KEY if scroll < most else Style("trace"))


def _paint_detail(canvas: Canvas, detail: Sequence[Line], layout: Layout) -> Rect:
    """Takes the top of the log's place, and gives what is left. A long one rises over the body."""
    x, y, columns, rows = layout.log
    beside = layout.plan.log_beside
    lines = log_rows(Log(detail), columns - 2 - beside)
    if beside:
        lines.append(("", Style()))
    top = max(1, y - max(0, len(lines) - rows))
    canvas.fill(Rect(x, top, columns, len(lines)), "bar")
    for down, (text, style) in enumerate(lines, top):
        canvas.put(x, down, "┃", Style("key"))
        canvas.put(x + 1 + beside, down, text, style)
    return Rect(x, y + len(lines), columns, max(0, rows - len(lines)))


def _log_text_area(layout: Layout) -> Rect:
    x, y, columns, rows = layout.log
    if layout.plan.log_beside:
        return Rect(x + 2, y, columns - 3, rows)
    ruled = rows > 3
    return Rect(x + 1, y + ruled, columns - 2, rows - ruled)


def _paint_log(canvas: Canvas, log: Log, layout: Layout, viewing: Viewing) -> None:
    area = _log_text_area(layout)
    if layout.plan.log_beside:
        for y in range(area.y, area.bottom):
            canvas.put(layout.log.x, y, "│", Style("trace"))
    elif area.y > layout.log.y:
        canvas.put(0, layout.log.y, "─" * layout.log.width, Style("trace"))
    rows = log_rows(log, area.width, viewing.untold)
    end = max(min(area.height, len(rows)), len(rows) - viewing.log_scroll)
    for y, (text, style) in enumerate(rows[max(0, end - area.height) : end], area.y):
        canvas.put(area.x, y, text, style)
    if end < len(rows):
        newer = " ▼ PgDn "
        canvas.put(area.right - len(newer), area.bottom - 1, newer, Style("key", "button"))


def alert_line(scene: Scene) -> Line | None:
    return Line("! " + scene.alert, "bad") if scene.alert else None


def prompt_line(scene: Scene) -> Line:
    return Line(scene.prompt, "notice" if scene.your_turn else "strong")


def paint_status(canvas: Canvas, status: Line, row: int) -> None:
    """One line, which grows upwards rather than cut a reason short."""
    columns = canvas.area.width
    lines = wrap(clean(status.text), columns - 2)[:_MOST_STATUS_ROWS]
    for y, text in enumerate(lines, row + 1 - len(lines)):
        canvas.fill(Rect(0, y, columns, 1), "plate")
        canvas.put(1, y, text, toned(status.tone))


def _paint_menu(canvas: Canvas, menu: Sequence[Button | Field], advice: str) -> None:
    _, _, columns, rows = canvas.area
    keys = [f"{key} " if (key := key_label(item)) else "" for item in menu]
    labels = [_menu_label(item) for item in menu]
    spare = columns - sum(width(key) + _MENU_GAP for key in keys)
    cells = max(map(width, labels), default=0)
    while cells > 0 and sum(min(cells, width(label)) for label in labels) > spare:
        cells -= 1
    canvas.fill(Rect(0, rows - 1, columns, 1), "bar")
    x = 1
    for item, key, label in zip(menu, keys, labels, strict=True):
        box = tracked(item, line([(key, KEY), (shorten(label, cells), Style())]))
        box.paint(canvas, x, rows - 1)
        if item.id and item.id == canvas.cursor:
            canvas.mark(canvas.places[item.id], "cursor")
        x += box.width + _MENU_GAP
    if x + width(advice) < columns:
        canvas.put(columns - 1 - width(advice), rows - 1, advice, Style("quiet"))


def _menu_label(item: Button | Field) -> str:
    chosen = f": {item.value}" if isinstance(item, Field) and item.choices else ""
    return clean(item.label + chosen)


WARNING_SECONDS = 10
"""With no more than this left, move time and bank together, a clock is urgent."""

_NAME_CELLS = 12
_LONGEST = 359_999


def clock_spans(timers: Sequence[Timer], cells: int) -> list[Span]:
    """The running clocks for the title line: as many as fit, from the first on."""
    spans: list[Span] = []
    for timer in timers:
        who = "You" if timer.own else shorten(clean(timer.name), _NAME_CELLS)
        left = _minutes(timer.move) if timer.move else f"bank {_minutes(timer.bank)}"
        reserve = f" +{_minutes(timer.bank)}" if timer.move and timer.bank else ""
        urgent = timer.move + timer.bank <= WARNING_SECONDS
        style = Style("bad" if urgent else "strong" if timer.move else "notice", bold=True)
        more = [(f"{who} {left}{'!' * urgent}", style), (reserve + "  ", Style("quiet"))]
        cells -= sum(width(text) for text, _ in more)
        if cells < 0:
            break
        spans += more
    return spans


def _minutes(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(min(_LONGEST, seconds)), 60)
    return f"{minutes}:{rest:02}"
