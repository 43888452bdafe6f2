"""What keys and clicks mean. Most only change the view; the rest become intents."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from cardd.client.session.session import Unsent, at_table
from cardd.client.session.slips import Choice, SlipGuard, choice_of
from cardd.client.terminal.drawing import CANCEL, SEND
from cardd.client.terminal.keys import Click, Event, Paste, Wheel
from cardd.client.terminal.view import Editor, View, is_a_stop, neighbour
from cardd.protocol.cells.canvas import Rect
from cardd.protocol.cells.layout import Layout
from cardd.protocol.cells.text import steps_back
from cardd.protocol.scene import AnyWidget, Field, Scene


class Send(NamedTuple):
    """A pick to send to the server."""

    widget: str
    stamp: int
    text: str | None = None


Intent = Send | Literal["quit", "redraw", "suspend"]

_ALWAYS: dict[Event, Intent] = {
    "ctrl-c": "quit",
    "ctrl-l": "redraw",
    "ctrl-r": "redraw",
    "ctrl-z": "suspend",
}
_LEAVE_A_FIELD = ("tab", "backtab", "up", "down")
_ROWS_PER_NOTCH = 3


class Inputs:
    """Applies scenes and events to a view. `clock` gives the time in seconds."""

    def __init__(self, view: View, clock: Callable[[], float]) -> None:
        self._view = view
        self._clock = clock
        self._guard = SlipGuard[Event]()
        self._asked = False  # Whether the next scene is the answer to a pick.
        self._repeat: Callable[[Event], Choice | None] | None = None  # Of the last input.
        self._stamp = 0
        self._typed: Send | None = None  # Offered again if it is refused.
        self._cycled: Send | None = None  # A choice that the scene does not show yet.
        self._skipper: Event | None = None  # The key that was last spent on skipping motions.

    def show(self, scene: Scene) -> None:
        view = self._view
        if view.scene and not self._asked:
            self._guard.remember(_meanings(view, view.scene), self._clock())
        elif self._repeat:
            # On a slow link the second press comes late too.
            self._guard.remember(self._repeat, self._clock())
        self._asked = False
        view.show(scene)
        self._stamp, self._cycled = scene.stamp, None
        if scene.alert and self._typed and not view.editor:
            field = view.picks.get(self._typed.widget)
            if isinstance(field, Field):
                view.editor = Editor(field, self._typed.text or "", self._stamp)
            self._typed = None

    def give_back(self, unsent: Unsent) -> None:
        """Tells of lost input, and puts what was typed into its field again, to send or drop."""
        view, field = self._view, self._view.picks.get(unsent.widget)
        view.notice = unsent.text
        if unsent.typed and isinstance(field, Field) and not field.choices:
            view.editor = view.editor or Editor(field, "", self._stamp)
            if view.editor.field.id == field.id:
                view.editor.put_back(unsent.typed, unsent.text)

    def handle(self, event: Event) -> Intent | None:
        view = self._view
        if event in _ALWAYS:
            return _ALWAYS[event]
        if view.scene is None or view.layout is None:
            return None
        self._typed = None
        if view.motions and not view.editor:
            view.motions.clear()
            # At a table that never rests, every key would be spent on skipping.
            again, self._skipper = event == self._skipper, event
            if not again or all(event != w.pick.key for w in view.scene.menu if w.pick):
                return None
        self._skipper = None
        meaning, now = _meanings(view, view.scene), self._clock()
        choice = meaning(event)
        view.slipped = not self._guard.allows(event, None if view.editor else choice, now)
        if view.slipped:
            return None

        def if_repeated(again: Event) -> Choice | None:
            both_clicks = isinstance(event, Click) and isinstance(again, Click)
            return choice if again == event or (both_clicks and meaning(again) == choice) else None

        self._repeat = None
        intent = self._apply(event, view.scene, view.layout)
        if isinstance(intent, Send):
            self._asked, self._repeat = True, if_repeated
            self._guard.remember(if_repeated, now)
        return intent

    def _apply(self, event: Event, scene: Scene, layout: Layout) -> Intent | None:
        view = self._view
        if view.editor:
            return self._edit(view.editor, event)
        view.alert_seen = True
        match event:
            case Click():
                return self._click(event, layout)
            case Wheel(x, y, down):
                self._scroll(down * _ROWS_PER_NOTCH, layout, layout.log.holds(x, y))
            case Paste(text):
                self._type_into_field(text.strip())
            case _:
                return self._press(event, scene, layout)
        return None

    def _press(self, key: str, scene: Scene, layout: Layout) -> Intent | None:
        view = self._view
        current = view.picks.get(view.cursor.on)
        if key != "enter" and (owner := self._owner_of(key)):
            return self._pick(owner)
        match key:
            case "enter" | " " if current:
                return self._pick(current)
            case "left" | "right" if isinstance(current, Field) and current.choices:
                return self._cycle(current, 1 if key == "right" else -1)
            case "up" | "down" | "left" | "right":
                self._step(key, scene, layout)
            case "backspace" if view.detail():
                view.cursor.put_away()
            case "tab" | "backtab":
                self._tab(1 if key == "tab" else -1)
            case "pageup" | "pagedown":
                area = layout.window if layout.most_scroll else layout.log
                self._scroll(max(1, area.height - 2) * (1 if key == "pagedown" else -1), layout)
            case "home" | "end":
                self._scroll(1_000_000 * (1 if key == "end" else -1), layout)
            # At a table a stray letter is meant as a move, but in a form it begins a value.
            case _ if isinstance(current, Field) and (
                key.isdigit() or (len(key) == 1 and self._in_a_form(current))
            ):
                self._type_into_field(key)
            case _ if len(key) == 1 and not key.isspace():
                takers = (w for w in view.picks.values() if w.pick and w.pick.spare_keys)
                return next((Send(taker.id, self._stamp, key) for taker in takers), None)
        return None

    def _owner_of(self, key: str) -> AnyWidget | None:
        """The widget with this key, or the one that Caps Lock hides."""
        owners = {w.pick.key: w for w in reversed(self._view.picks.values()) if w.pick}
        return owners.get(key) or owners.get(key.lower())

    def _pick(self, widget: AnyWidget, step: int = 1) -> Intent | None:
        view = self._view
        if widget.id == "quit":
            return "quit"
        if self._in_a_form(widget):
            view.cursor.move_to(widget.id)
        view.cursor.reading = widget.id
        if not isinstance(widget, Field):
            return Send(widget.id, self._stamp)
        if widget.choices:
            return self._cycle(widget, step)
        view.editor = Editor(widget, widget.value, self._stamp)
        return None

    def _in_a_form(self, widget: AnyWidget) -> bool:
        scene = self._view.scene
        return scene is not None and scene.scrolls and widget not in scene.menu

    def _cycle(self, field: Field, step: int) -> Send:
        ahead = self._cycled
        value = ahead.text if ahead and ahead.widget == field.id else field.value
        index = field.choices.index(value) + step if value in field.choices else 0
        self._cycled = Send(field.id, self._stamp, field.choices[index % len(field.choices)])
        return self._cycled

    def _type_into_field(self, text: str) -> None:
        field = self._view.picks.get(self._view.cursor.on)
        if isinstance(field, Field) and not field.choices:
            self._view.editor = Editor(field, "", self._stamp)
            self._view.editor.insert(text)

    def _click(self, click: Click, layout: Layout) -> Intent | None:
        view = self._view
        if (
            layout.most_scroll
            and layout.window.holds(*click)
            and click.x == layout.window.right - 1
        ):
            upper = click.y < layout.window.y + layout.window.height // 2
            view.scroll_page(layout.window.height // 2 * (-1 if upper else 1))
            return None
        places = view.body_places() if layout.window.holds(*click) else self._menu_places()
        # The innermost widget is the last to be placed.
        for widget_id, place in reversed(places.items()):
            if place.holds(*click):
                if widget_id not in view.picks:
                    view.cursor.move_to(widget_id)
                    return None
                back = steps_back(view.places, widget_id, *click)
                return self._pick(view.picks[widget_id], -1 if back else 1)
        view.cursor.reading = ""
        return None

    def _menu_places(self) -> dict[str, Rect]:
        view = self._view
        ids = [item.id for item in view.scene.menu if item.pick] if view.scene else []
        return {key: view.places[key] for key in ids if key in view.places}

    def _step(self, direction: str, scene: Scene, layout: Layout) -> None:
        """Moves the cursor to the nearest widget in sight, or else scrolls, or goes to the menu."""
        view, window = self._view, layout.window
        reach = view.within_reach
        body = {k: place for k, place in view.body_places().items() if is_a_stop(reach[k])}
        menu = self._menu_places()
        down = {"up": -1, "down": 1}.get(direction, 0)
        near = {k: p for k, p in body.items() if p.bottom >= window.y and p.y <= window.bottom}
        start = (near | menu).get(view.cursor.on)
        if start is None:
            order = list(reversed(near) if down < 0 and scene.scrolls else near)
            marked = [key for key in order if reach[key].mark in ("highlight", "target")]
            target = next(iter(marked + order), None)
        else:
            along_the_menu = view.cursor.on in menu and not down
            target = neighbour(start, direction, menu if along_the_menu else near)
        if target is None and not view.scroll_page(down) and start and down > 0:
            target = neighbour(start, direction, menu)
        if target:
            view.cursor.move_to(target)
            view.follow_cursor()
        elif not body and not layout.most_scroll:
            view.scroll_log(down)

    def _tab(self, step: int) -> None:
        view = self._view
        ids = [key for key, widget in view.within_reach.items() if is_a_stop(widget)]
        if ids:
            index = ids.index(view.cursor.on) + step if view.cursor.on in ids else min(0, step)
            view.cursor.move_to(ids[index % len(ids)])
            view.follow_cursor()

    def _scroll(self, rows: int, layout: Layout, over_log: bool = False) -> None:
        if layout.most_scroll and not over_log:
            self._view.scroll_page(rows)
        else:
            self._view.scroll_log(rows)

    def _edit(self, editor: Editor, event: Event) -> Intent | None:
        view = self._view
        if isinstance(event, Click):
            for button, key in ((SEND, "enter"), (CANCEL, "esc")):
                if button.id in view.places and view.places[button.id].holds(*event):
                    return self._edit(editor, key)
            # With nothing typed there is nothing to lose, so the click goes to what it is on.
            if editor.untouched and event.y < view.rows - 2:
                view.editor = None
                return self.handle(event)
        elif isinstance(event, Paste):
            editor.insert(event.text.strip())
        elif event in ("enter", "esc"):
            view.editor, view.alert_seen = None, True
            if view.notice == editor.warning:
                view.notice = ""
            if event == "enter" and (editor.text or editor.field.value or editor.field.secret):
                # A move is for the decision in which its typing began.
                stamp = editor.stamp if view.scene and at_table(view.scene) else self._stamp
                self._typed = Send(editor.field.id, stamp, editor.text)
                return self._typed
        elif event in _LEAVE_A_FIELD and self._in_a_form(editor.field):
            # As in any form, moving on keeps what was typed.
            view.editor = None
            self.handle(event)
            return None if editor.untouched else self._edit(editor, "enter")
        elif isinstance(event, str):
            editor.press(event)
        return None


def _meanings(view: View, scene: Scene) -> Callable[[Event], Choice | None]:
    """What each event would pick in the view as it stands now."""
    picks, under_cursor, editor = view.picks, view.picks.get(view.cursor.on), view.editor
    if editor:
        picks, under_cursor = {SEND.id: editor.field}, editor.field
    places = [(place, picks[key]) for key, place in reversed(view.places.items()) if key in picks]
    owners = {w.pick.key: w for w in reversed(picks.values()) if w.pick}
    takers = (w for w in picks.values() if editor or (w.pick and w.pick.spare_keys))
    taker = next(takers, None)

    def meaning(event: Event) -> Choice | None:
        match event:
            case Click():
                widget = next((widget for place, widget in places if place.holds(*event)), None)
            case "enter" | " ":
                widget = under_cursor if event == "enter" else owners.get(" ", under_cursor)
            # Esc and Backspace only go back, which costs nothing.
            case str() if len(event) == 1:
                widget = owners.get(event) or owners.get(event.lower()) or taker
            case _:
                widget = None
        return choice_of(scene, widget) if widget else None

    return meaning
