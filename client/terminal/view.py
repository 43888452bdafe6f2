"""The state of the terminal's screen: the scene, its scrolling, the cursor and the line editor."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from cardd.client.terminal.motions import MotionQueue
from cardd.protocol.cells.canvas import Canvas, Rect, Style
from cardd.protocol.cells.layout import Layout, lay_out
from cardd.protocol.cells.screen import chosen_detail, most_log_scroll
from cardd.protocol.cells.text import masked
from cardd.protocol.scene import (
    AnyWidget,
    Field,
    Line,
    Scene,
    Seat,
    Timer,
    pickables,
    readables,
    walk,
)
from cardd.protocol.text import clean, shorten, width

_ROWS_AROUND_THE_CURSOR = 2


class View:
    """What the person is looking at: the scene, and all that the client keeps beside it.

    `layout` is None before the first scene, and while the window is too small. `picks` holds what
    can be picked, by id, and `within_reach` that and what can be looked at. `places` is where the
    last drawing put each widget, and `timers` the clocks as they stand now.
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
        """Shows the text in the prompt's place until the next scene."""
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
        """The detail of the widget that is looked at, or else of the one that is chosen."""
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


# How much farther a step sideways counts than one straight ahead.
_DETOUR = 0.2


class Cursor:
    """Which widget Enter would pick, and which one is looked at.

    `on` is a widget's id, or empty while hidden. `moved` tells that the person put it there.
    `reading` is the id of the widget whose detail is shown: the last one pointed at or chosen.
    """

    def __init__(self) -> None:
        self.on = ""
        self.moved = False
        self.reading = ""
        self._chosen: list[tuple[str, Line]] = []

    def move_to(self, widget_id: str) -> None:
        self.on, self.moved, self.reading = widget_id, True, widget_id

    def put_away(self) -> None:
        self.on, self.moved, self.reading = "", False, ""

    def settle(self, scene: Scene) -> None:
        """Finds its place in a new scene. At a game it shows itself only where it is asked to."""
        readable = readables(scene)
        chosen = [(each.id, each.detail[0]) for each in readable if each.mark == "chosen"]
        choice_changed, self._chosen = chosen != self._chosen, chosen
        # What others do must not take a card from under the eyes of one who reads it.
        if choice_changed or not (self.moved and any(each.id == self.on for each in readable)):
            self._find_a_pick(scene)
        if choice_changed:
            self.reading = chosen[0][0] if chosen else self.on

    def _find_a_pick(self, scene: Scene) -> None:
        stops = [each for each in pickables(scene) if each.pick and not each.pick.futile]
        keys = {each.id: each.pick.key for each in stops if each.pick}
        if self.on in keys and self.moved:
            return
        starts = [widget_id for widget_id, key in keys.items() if key == "enter"]
        if scene.scrolls:
            in_menu = {item.id for item in scene.menu}
            in_body = [widget_id for widget_id in keys if widget_id not in in_menu]
            starts = [self.on] if self.on in in_body else starts + in_body
        marked = [each.id for each in stops if each.mark in ("highlight", "target")]
        if self.moved and marked and not starts:
            self.on = marked[0]  # Who steers by the arrows is taken on to the next choice.
        else:
            self.on, self.moved = next(iter(starts), ""), False


def is_a_stop(widget: AnyWidget) -> bool:
    """Whether the cursor can rest on it."""
    return bool(widget.detail) or (widget.pick is not None and not widget.pick.futile)


def neighbour(start: Rect, direction: str, places: Mapping[str, Rect]) -> str | None:
    """The nearest place `up`, `down`, `left` or `right` of `start`."""
    distances = {}
    for widget_id, place in places.items():
        across = max(place.x - start.right + 1, start.x - place.right + 1, 0)
        down = max(place.y - start.bottom + 1, start.y - place.bottom + 1, 0)
        ahead = {
            "up": start.y - place.bottom,
            "down": place.y - start.bottom,
            "left": start.x - place.right,
            "right": place.x - start.right,
        }[direction]
        if ahead >= 0 and direction in ("up", "down"):
            distances[widget_id] = (ahead + min(across * _DETOUR, 1.9), across, place.x)
        elif ahead >= 0:
            distances[widget_id] = (down, ahead, place.y)
    return min(distances, key=distances.__getitem__, default=None)


# Past any limit of the server's, which names its own; this only keeps a huge paste in one frame.
_MOST_CHARACTERS = 4000


class Editor:
    """A field's text as it is typed. `stamp` is that of the scene in which it was opened.

    While the text is `untouched` it is selected, and typing replaces it.
    """

    def __init__(self, field: Field, text: str, stamp: int) -> None:
        self.field, self.stamp = field, stamp
        self.text = "" if field.secret else clean(text)
        self.caret = len(self.text)
        self.untouched = True
        self.warning = ""

    def put_back(self, lost: str, warning: str) -> None:
        """Adds text that did not get through. The warning stands until the editor closes."""
        self._set(clean(lost if self.untouched else f"{self.text} {lost}"), "")
        self.warning = warning

    def insert(self, typed: str) -> None:
        before, after = ("", "") if self.untouched else self._halves()
        typed = typed[: _MOST_CHARACTERS - len(before + after)]
        self._set(clean(before + typed), after)

    def press(self, key: str) -> None:
        before, after = self._halves()
        match key:
            case "left":
                self._set(before[:-1], before[-1:] + after)
            case "right":
                self._set(before + after[:1], after[1:])
            case "home" | "ctrl-a":
                self._set("", self.text)
            case "end" | "ctrl-e":
                self._set(self.text, "")
            case "backspace":
                self._set(before[:-1], after)
            case "delete" | "ctrl-d":
                self._set("" if self.untouched else before, after[1:])
            case "ctrl-u":
                self._set("", after)
            case "ctrl-k":
                self._set(before, "")
            case "ctrl-w":
                self._set(before[: before.rstrip().rfind(" ") + 1], after)
            case _ if len(key) == 1:
                self.insert(key)

    def paint(self, canvas: Canvas, y: int) -> int:
        """Draws the line, scrolled so that the caret shows, and gives the caret's column."""
        columns = canvas.area.width
        label = f" {shorten(clean(self.field.label), columns // 3)}: "
        canvas.fill(Rect(0, y, columns, 1), "plate")
        canvas.put(0, y, label, Style("notice", bold=True))
        entry = Rect(width(label), y, columns - width(label) - 1, 1)
        canvas.fill(entry, "entry")
        shown = masked(self.field, self.text)
        caret = width(shown[: self.caret])
        hidden = max(0, caret - entry.width + 1)
        with canvas.clipped(entry):
            style = Style("strong", mark="cursor" if self.untouched else None)
            canvas.put(entry.x - hidden, y, shown, style)
        return entry.x + caret - hidden

    def _halves(self) -> tuple[str, str]:
        return self.text[: self.caret], self.text[self.caret :]

    def _set(self, before: str, after: str) -> None:
        self.text, self.caret, self.untouched = before + after, len(before), False
