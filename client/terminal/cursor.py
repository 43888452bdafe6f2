"""Which widget Enter would pick, and which one is looked at."""

from collections.abc import Mapping

from cardd.protocol.cells.canvas import Rect
from cardd.protocol.scene import AnyWidget, Line, Scene, pickables, readables

# How much farther a step sideways counts than one straight ahead.
_DETOUR = 0.2


class Cursor:
    """`on` is a widget's id, or empty while hidden. `moved` tells that the person put it there.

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
