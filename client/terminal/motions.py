"""The queue of motions that replay the way to a scene. No rule runs here."""

from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from cardd.protocol.scene import AnyWidget, Group, Motion, Ring, Scene


class Pace(NamedTuple):
    """All that sets the speed of motions, in seconds."""

    move: float = 0.2  # A piece's flight.
    flip: float = 0.24  # Turning a card over.
    longest: float = 5.0  # The most that one motion may ask for.
    frame: float = 1 / 40  # The wait between two drawings.
    longest_frame: float = 0.05  # After a stall, motions go on from where they were.
    backlog: float = 3.0  # With more than this still to play, all of it plays faster.


PACE = Pace()


class Moment(NamedTuple):
    """A motion part of the way through, with its scene as it is before and after it."""

    motion: Motion
    progress: float
    before: Scene
    after: Scene


class MotionQueue:
    """The motions still to play, each with the scene that it leads to."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Scene, Motion]] = deque()
        self._elapsed = 0.0

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, scene: Scene) -> None:
        self._waiting.extend((scene, motion) for motion in scene.motions)

    def clear(self) -> None:
        self._waiting.clear()
        self._elapsed = 0.0

    def advance(self, seconds: float) -> None:
        backlog = sum(_duration(motion) for _, motion in self._waiting) - self._elapsed
        self._elapsed += min(seconds, PACE.longest_frame) * max(1, backlog / PACE.backlog)
        while self._waiting and self._elapsed >= _duration(self._waiting[0][1]):
            self._elapsed -= _duration(self._waiting.popleft()[1])
        if not self._waiting:
            self.clear()

    def moment(self) -> Moment:
        scene, motion = self._waiting[0]
        motions = [waiting for owner, waiting in self._waiting if owner is scene]
        progress = self._elapsed / _duration(motion)
        return Moment(motion, progress, _awaiting(scene, motions), _awaiting(scene, motions[1:]))


def _duration(motion: Motion) -> float:
    if motion.seconds > 0:
        return min(motion.seconds, PACE.longest)
    return {"move": PACE.move, "flip": PACE.flip, "hold": PACE.frame}[motion.kind]


def _awaiting(scene: Scene, motions: list[Motion]) -> Scene:
    stand_ins = {each.id: each for motion in reversed(motions) for each in motion.stand_ins}
    stand_ins.pop("", None)
    return replace(scene, body=_swapped(scene.body, stand_ins))


def _swapped(widget: AnyWidget, stand_ins: dict[str, AnyWidget]) -> AnyWidget:
    if widget.id in stand_ins:
        widget = stand_ins.pop(widget.id)
    if isinstance(widget, Group):
        widget = replace(widget, children=[_swapped(each, stand_ins) for each in widget.children])
    if isinstance(widget, Ring):
        widget = replace(widget, center=_swapped(widget.center, stand_ins))
    return widget
