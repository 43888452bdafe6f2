"""Chooses how large to draw a scene, and shares the window between its body and its log."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardd.protocol import scene as kinds
from cardd.protocol.cells import board, cards, chart, groups, qr, text
from cardd.protocol.cells.canvas import Box, Rect, Scale, Space, centred
from cardd.protocol.scene import Column, Scene, readables

# A new kind of widget needs one function, and a line here.
_KINDS: dict[type, Callable[[Any, Space], Box]] = {
    kinds.Text: text.measure_text,
    kinds.Pile: text.measure_pile,
    kinds.Log: text.measure_log,
    kinds.Card: cards.measure_card,
    kinds.Tile: cards.measure_tile,
    kinds.Figure: cards.measure_figure,
    kinds.Banner: cards.measure_banner,
    kinds.Spread: cards.measure_spread,
    kinds.Die: board.measure_die,
    kinds.Stack: board.measure_stack,
    kinds.Qr: qr.measure_qr,
    kinds.Chart: chart.measure_chart,
    kinds.Button: text.measure_button,
    kinds.Field: text.measure_field,
    kinds.Row: groups.measure_row,
    kinds.Column: groups.measure_column,
    kinds.Grid: groups.measure_grid,
    kinds.Seat: groups.measure_seat,
    kinds.Ring: groups.measure_ring,
    kinds.Board: board.measure_board,
}

_SCALES = (
    # card, minor, air, counter, tiles, figure
    Scale((9, 7), (9, 7), 1, (7, 3), ((15, 7), (11, 5), (11, 5)), (26, 13, 11)),
    Scale((9, 7), (7, 5), 1, (7, 3), ((15, 7), (9, 5), (9, 5)), (24, 10, 9)),
    Scale((7, 5), (7, 5), 1, (5, 2), ((11, 5), (9, 5), (9, 5)), (22, 8, 7)),
    Scale((7, 5), (5, 3), 1, (5, 2), ((11, 5), (9, 5), (5, 3)), (22, 7, 6)),
    Scale((7, 5), (5, 3), 0, (5, 1), ((11, 5), (5, 3), (5, 3)), (20, 6, 6)),
    Scale((5, 3), (5, 3), 1, (5, 1), ((9, 3), (5, 3), (5, 3)), (20, 5, 4)),
    Scale((5, 3), (4, 3), 0, (4, 1), ((7, 3), (5, 3), (5, 3)), (20, 4, 4)),
    Scale((4, 3), (4, 3), 0, (4, 1), ((7, 3), (5, 3), (5, 1)), (20, 4, 3)),
    Scale((4, 3), (3, 1), 0, (3, 1), ((5, 3), (5, 3), (5, 1)), (20, 4, 3)),
    Scale((3, 1), (3, 1), 0, (3, 1), ((5, 3), (5, 1), (5, 1)), (20, 4, 3)),
)
_PAGE_SCALES = _SCALES[5:]

_LEAST_COLUMNS, _LEAST_ROWS = 30, 8
_FRAME_ROWS = 3  # The title, the status line and the keys.
_COLUMNS_FOR_A_SIDE_LOG = 110
_WANTED_LOG_ROWS = 3
_WANTED_DETAIL_ROWS = 3
_PAGE_WIDTH = 100


class Plan(NamedTuple):
    """A scale, and whether the log stands beside the body."""

    scale: Scale
    log_beside: bool


class Layout(NamedTuple):
    """A scene placed in a window: `body` is drawn from `x` and `y`, and seen through `window`."""

    plan: Plan
    space: Space
    body: Box
    x: int
    y: int
    window: Rect
    log: Rect
    fits: bool

    @property
    def most_scroll(self) -> int:
        return max(0, self.y + self.body.height - self.window.bottom)


def fits(scene: Scene, columns: int, rows: int) -> bool:
    """Whether a window of this size can show the scene."""
    plans = reversed(_plans(scene, columns, rows))
    return any(_arrange(scene, columns, rows, plan).fits for plan in plans)


def lay_out(scene: Scene, columns: int, rows: int, last: Layout | None = None) -> Layout | None:
    """The largest drawing that fits, or None. The `last` one's plan stays for as long as it can."""
    plans = _plans(scene, columns, rows)
    if last and last.plan in plans:
        layout = _arrange(scene, columns, rows, last.plan, last.y - 1)
        if layout.fits:
            return layout
    cramped = None
    for plan in plans:
        layout = _arrange(scene, columns, rows, plan)
        if layout.fits and _can_grow(scene, layout):
            return layout
        if layout.fits:
            cramped = layout
    return cramped


def _can_grow(scene: Scene, layout: Layout) -> bool:
    """Whether a line more would still fit: the log's, where that lies below, or a spare one."""
    if scene.log is not None and not layout.plan.log_beside:
        wanted = _WANTED_LOG_ROWS + _WANTED_DETAIL_ROWS * bool(readables(scene))
        return scene.scrolls or layout.log.height >= wanted
    return scene.scrolls or layout.body.height < layout.window.height


def _plans(scene: Scene, columns: int, rows: int) -> list[Plan]:
    if columns < _LEAST_COLUMNS or rows < _LEAST_ROWS:
        return []
    beside = scene.log is not None and columns >= _COLUMNS_FOR_A_SIDE_LOG
    places = (True, False) if beside else (False,)
    scales = _PAGE_SCALES if scene.scrolls else _SCALES
    return [Plan(scale, place) for place in places for scale in scales]


def _arrange(
    scene: Scene, columns: int, rows: int, plan: Plan, margin: int | None = None
) -> Layout:
    """Lays the scene out by one plan.

    `margin` is the rows to keep free above the body, as far as they can be spared.
    """
    width, height = columns, rows - _FRAME_ROWS
    if plan.log_beside:
        width -= min(48, max(30, columns // 4))
    page_width = min(width - 4, _PAGE_WIDTH)
    space = Space(_KINDS, plan.scale, page_width if scene.scrolls else width)
    body = space.measure(scene.body)
    x, y = centred(body.width, width), 1
    spare, log_rows = height - body.height, 0
    if scene.scrolls:
        y = 2
        if isinstance(scene.body, Column) and scene.body.align == "start":
            x = centred(page_width, width)
        if scene.log is not None and not plan.log_beside:
            log_rows = max(height // 4, min(height // 2, spare - 2))
    elif scene.log is not None and not plan.log_beside:
        y += max(0, min(spare - 1, spare > 2 * _WANTED_LOG_ROWS if margin is None else margin))
        log_rows = max(1, spare - (y - 1))
    else:
        y += max(0, min(spare, spare // 2 if margin is None else margin))
    window = Rect(0, 1, width, height - log_rows)
    if plan.log_beside:
        log = Rect(width, 1, columns - width, height)
    else:
        log = Rect(0, window.bottom, columns, log_rows)
    fit = body.width <= space.width and (scene.scrolls or body.height <= window.height)
    return Layout(plan, space, body, x, y, window, log, fit)
