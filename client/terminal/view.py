"""What the person is looking at: the scene, and all that the client keeps beside it."""

from collections.abc import Sequence

from msgspec.structs import replace

from cardd.client.terminal.cursor import Cursor
from cardd.client.terminal.editor import Editor
from cardd.client.terminal.motions import MotionQueue
from cardd.protocol.cells.canvas import Canvas, Rect
from cardd.protocol.cells.layout import Layout, lay_out
from cardd.protocol.cells.screen import chosen_detail, most_log_scroll
from cardd.protocol.scene import AnyWidget, Field, Line, Scene, Seat, Timer, pickables, walk

_ROWS_AROUND_THE_CURSOR = 2


class View:
    """`layout` is None before the first scene, and while the window is too small.

    `picks` holds what can be picked, by id, and `within_reach` that and what can be looked at.
    `places` is where the last drawing put each widget, and `timers` the clocks as they stand now.
    """

    def __init__(self, columns: int, rows: int, motion: bool = True) -> None:
        self.columns, self.rows = columns, rows
        self.scene: Scene | None = None
        self.layout: Layout | None = None
        self.picks: dict[str, AnyWidget] = {}
        self.within_reach: dict[str, AnyWidget] = {}
        self.places: dict[str, Rect] = {}
        self.cursor = Cursor()
        self.editor: Editor | None = None
        self.motions = MotionQueue()
        self.notice = ""
        self.timers: Sequence[Timer] = ()
        self.alert_seen = False
        self.slipped = False  # Whether the last input was dropped, as meant for earlier choices.
        self.scroll = 0
        self.log_scroll = 0
        self._plays_motions = motion
        self._rung_for: tuple[str, int | None] = ("", None)

    def show(self, scene: Scene) -> None:
        last, self.scene, self.notice = self.scene, scene, ""
        self.alert_seen = self.slipped = False
        new_page = last is None or (last.page, last.scrolls) != (scene.page, scene.scrolls)
        if new_page:
            self.cursor, self.scroll, self.log_scroll = Cursor(), 0, 0
        if last is None or last.page != scene.page:
            self.motions.clear()
        if self._plays_motions:
            self.motions.add(scene)
        elif essential := [motion for motion in scene.motions if motion.essential]:
            self.motions.add(replace(scene, motions=essential))
        self.picks = {widget.id: widget for widget in pickables(scene)}
        widgets = (*walk(scene.body), *scene.menu)
        self.within_reach = {w.id: w for w in widgets if w.pick or (w.id and w.detail)}
        self.cursor.settle(scene)
        self._keep_editor(same_page=last is not None and last.page == scene.page)
        same_shape = last is not None and not new_page and _seats(last) == _seats(scene)
        self.layout = lay_out(scene, self.columns, self.rows, self.layout if same_shape else None)
        if self.log_scroll and scene.log:
            self.log_scroll += scene.log.fresh
        self._stay_in_range()
        under_cursor = self.picks.get(self.cursor.on)
        if new_page and under_cursor and under_cursor.pick and under_cursor.pick.key == "enter":
            self.follow_cursor()

    def tell(self, text: str) -> None:
        """Takes the prompt's place until the next scene."""
        if self.scene:
            self.scene, self.cursor.moved = replace(self.scene, prompt=text), False

    def resize(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        self.layout = lay_out(self.scene, columns, rows) if self.scene else None
        self._stay_in_range()
        if self.cursor.moved:
            self.follow_cursor()

    def bell_is_due(self) -> bool:
        """True once for each decision that is this person's, when the motions have played."""
        scene = self.scene
        if scene is None or self.motions or not scene.your_turn:
            return False
        page, stamp = self._rung_for
        self._rung_for = scene.page, scene.stamp
        # A table's rules and menu are pages within its address, and wait for the same decision.
        same_table = page.startswith(scene.page) or scene.page.startswith(page)
        return not (same_table and stamp == scene.stamp)

    def detail(self) -> Sequence[Line]:
        """That of the widget which is looked at, or else of the one that is chosen."""
        widget = self.within_reach.get(self.cursor.reading)
        if widget and widget.detail:
            return widget.detail
        return chosen_detail(self.scene) if self.scene and not self.log_scroll else ()

    def scroll_page(self, rows: int) -> bool:
        """Scrolls as far as it can, and tells whether that was any way at all."""
        before = self.scroll
        self.scroll += rows
        self._stay_in_range()
        return self.scroll != before

    def scroll_log(self, rows: int) -> None:
        self.cursor.reading = ""
        self.log_scroll -= rows
        self._stay_in_range()

    def body_places(self) -> dict[str, Rect]:
        """Where the body's widgets within reach lie, those scrolled out of sight too."""
        if self.layout is None:
            return {}
        canvas = Canvas(0, 0)
        self.layout.body.paint(canvas, self.layout.x, self.layout.y - self.scroll)
        return {key: place for key, place in canvas.places.items() if key in self.within_reach}

    def follow_cursor(self) -> None:
        place = self.body_places().get(self.cursor.on)
        if place and self.layout:
            window = self.layout.window
            margin = min(_ROWS_AROUND_THE_CURSOR, window.height // 4)
            below = max(0, place.bottom + margin - window.bottom)
            self.scroll_page(min(below, place.y - margin - window.y))

    def _keep_editor(self, same_page: bool) -> None:
        if self.editor:
            field = self.picks.get(self.editor.field.id)
            if same_page and isinstance(field, Field):
                self.editor.field = field
            else:
                self.editor = None

    def _stay_in_range(self) -> None:
        if self.scene and self.layout:
            log = self.scene.log
            most = most_log_scroll(log, self.layout) if log and self.log_scroll else 0
            self.log_scroll = max(0, min(self.log_scroll, most))
            self.scroll = max(0, min(self.scroll, self.layout.most_scroll))


def _seats(scene: Scene) -> int:
    return sum(isinstance(widget, Seat) for widget in walk(scene.body))
