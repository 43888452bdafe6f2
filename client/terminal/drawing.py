"""Draws a view: its scene or the motion under way, the cursor's hint and the line editor."""

from typing import NamedTuple

from msgspec.structs import replace

from cardd.client.terminal.motions import Moment
from cardd.client.terminal.view import View
from cardd.protocol.cells.board import landing
from cardd.protocol.cells.canvas import Canvas, Rect
from cardd.protocol.cells.layout import Layout, lay_out
from cardd.protocol.cells.screen import (
    Viewing,
    alert_line,
    paint,
    paint_message,
    paint_status,
    too_small,
)
from cardd.protocol.scene import Button, Field, Line, Motion, Pickable, Scene
from cardd.protocol.text import clean

SEND = Button(id="editor/send", label="Send", pick=Pickable("enter"))
CANCEL = Button(id="editor/cancel", label="Cancel", pick=Pickable("esc"))


class Drawing(NamedTuple):
    """A drawn screen. `caret` is the column and row at which text is being typed."""

    canvas: Canvas
    caret: tuple[int, int] | None = None


def draw(view: View) -> Drawing:
    canvas = Canvas(view.columns, view.rows)
    scene, layout, editor = view.scene, view.layout, view.editor
    if scene is None or layout is None:
        waiting = view.notice or "Connecting…"
        paint_message(canvas, too_small(view.columns, view.rows) if scene else waiting)
        return Drawing(canvas)

    viewing = Viewing(view.scroll, view.log_scroll, 0, _status(view, scene), _advice(view, scene))
    moment = view.motions.moment() if view.motions else None
    if moment:
        scene = _scene_during(moment, canvas)
        layout = lay_out(scene, view.columns, view.rows, layout) or layout
        viewing = viewing._replace(untold=moment.motion.untold)
    elif not editor:
        canvas.cursor = view.cursor.on
        viewing = viewing._replace(detail=view.detail())
    scene = replace(scene, timers=view.timers)
    paint(canvas, replace(scene, menu=(SEND, CANCEL)) if editor else scene, layout, viewing)
    view.places = canvas.places
    if moment and moment.motion.kind == "move":
        _paint_flight(canvas, moment.motion, moment.progress, layout)
    if not editor:
        return Drawing(canvas)
    row = view.rows - 2
    if trouble := _trouble(view, scene):
        paint_status(canvas, trouble, row - 1)
    return Drawing(canvas, (editor.paint(canvas, row), row))


def _trouble(view: View, scene: Scene) -> Line | None:
    if notice := view.notice or (view.editor and view.editor.warning):
        return Line(notice, "notice")
    return None if view.alert_seen else alert_line(scene)


def _status(view: View, scene: Scene) -> Line | None:
    """What takes the place of the prompt."""
    if view.editor:
        return Line("")
    if trouble := _trouble(view, scene):
        return trouble
    if view.motions:
        # A prompt could tell the end too soon, or ask for a key that would only skip.
        return Line("") if scene.your_turn or view.motions.moment().motion.untold else None
    widget = view.picks.get(view.cursor.on)
    if widget and widget.pick and widget.pick.hint and (view.cursor.moved or not scene.prompt):
        return Line(widget.pick.hint)
    return None


def _advice(view: View, scene: Scene) -> str:
    """The keys that are the client's own."""
    if view.editor:
        return clean(view.editor.field.note)
    if view.motions:
        return "Any key skips"
    if view.slipped:
        return "New choices: pick again"
    widget = view.picks.get(view.cursor.on)
    if isinstance(widget, Field):
        return "←→ change" if widget.choices else "Enter edits"
    if widget and widget.pick and not widget.pick.futile:
        return "↑↓ move, Enter picks" if scene.scrolls else "Enter picks"
    if any(each.detail for each in view.within_reach.values()):
        return "Arrows show details"
    return "↑↓ scroll" if view.layout and view.layout.most_scroll else ""


def _scene_during(moment: Moment, canvas: Canvas) -> Scene:
    scene = moment.before
    if moment.motion.kind == "flip":
        canvas.turning = moment.motion.target, abs(1 - 2 * moment.progress)
        if moment.progress >= 0.5:
            scene = moment.after
    # A rematch on offer would tell the end too soon.
    return replace(scene, your_turn=False, menu=() if scene.over else scene.menu)


def _paint_flight(canvas: Canvas, motion: Motion, progress: float, layout: Layout) -> None:
    if motion.piece is None:
        return
    piece = layout.space.measure(replace(motion.piece, id=""))
    middle = Rect(layout.x, layout.y, layout.body.width, layout.body.height)
    source, target = (
        landing(canvas.places, end) or middle for end in (motion.source, motion.target)
    )
    share = progress * progress * (3 - 2 * progress)

    def between(start: float, end: float, size: int) -> int:
        return round(start + (end - start) * share - size / 2)

    x = between(source.x + source.width / 2, target.x + target.width / 2, piece.width)
    y = between(source.y + source.height / 2, target.y + target.height / 2, piece.height)
    with canvas.clipped(layout.window):
        piece.paint(canvas, x, y)
