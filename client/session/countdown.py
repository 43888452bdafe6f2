"""A scene's clocks, counted down here between the server's words on them."""

import math
from collections.abc import Sequence

import trio
from msgspec.structs import replace

from cardd.protocol.cells.screen import WARNING_SECONDS
from cardd.protocol.scene import Scene, Timer

_A_MOMENT = 0.01


class Countdown:
    """The clocks of the latest scene, as they stand now."""

    def __init__(self) -> None:
        self._timers: Sequence[Timer] = ()
        self._since = 0.0
        self._stamp = 0
        self._warned = False

    def follow(self, scene: Scene) -> None:
        # A scene that the client itself shows again says nothing new of the time.
        if scene.timers is not self._timers:
            self._timers, self._since = scene.timers, trio.current_time()
        if scene.stamp != self._stamp or self._own_seconds() > WARNING_SECONDS + 1:
            self._stamp, self._warned = scene.stamp, False

    def read(self) -> list[Timer]:
        return [_after(timer, trio.current_time() - self._since) for timer in self._timers]

    def until_next_tick(self) -> float:
        """The seconds until a clock shows another number."""
        shown = [left for timer in self.read() if (left := timer.move or timer.bank)]
        return min((left % 1 + _A_MOMENT for left in shown), default=math.inf)

    def warning_is_due(self) -> bool:
        """True once in a decision, when one's own time is nearly all gone."""
        due = not self._warned and self._own_seconds() <= WARNING_SECONDS
        self._warned |= due
        return due

    def _own_seconds(self) -> float:
        return min((t.move + t.bank for t in self.read() if t.own), default=math.inf)


def _after(timer: Timer, seconds: float) -> Timer:
    from_bank = max(0, seconds - timer.move)
    return replace(timer, move=max(0, timer.move - seconds), bank=max(0, timer.bank - from_bank))
