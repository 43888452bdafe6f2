"""Keeps input that was meant for one set of choices from landing on the next."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from cardd.client.session.session import at_table
from cardd.protocol.scene import AnyWidget, Button, Field, Scene

SLIP_SECONDS = 0.5
"""Too short a time to have read new choices and picked one."""

_Input = TypeVar("_Input")


class Choice(NamedTuple):
    """What an input would pick. `decision` is the scene's stamp for a move, and otherwise None."""

    page: str
    widget: str
    label: str
    decision: int | None


def choice_of(scene: Scene, widget: AnyWidget | None) -> Choice:
    """The choice that a widget offers. None stands for a move in words."""
    label = widget.label if isinstance(widget, Button | Field) else ""
    in_menu = widget in scene.menu and not (widget and widget.pick and widget.pick.spare_keys)
    decision = scene.stamp if at_table(scene) and not in_menu else None
    return Choice(scene.page, widget.id if widget else "", label, decision)


class SlipGuard(Generic[_Input]):
    """Spots an input that meant something else a moment ago.

    A screen tells it what its last pick meant, which catches a double press, and what all inputs
    meant when the choices changed by themselves, which catches a press that came just too late.
    """

    def __init__(self) -> None:
        self._earlier: list[tuple[float, Callable[[_Input], Choice | None]]] = []

    def remember(self, meaning: Callable[[_Input], Choice | None], now: float) -> None:
        self._earlier = [one for one in self._earlier if now < one[0]]
        self._earlier.append((now + SLIP_SECONDS, meaning))

    def allows(self, given: _Input, choice: Choice | None, now: float) -> bool:
        """Whether the input may pick `choice`. If so it was deliberate, and all is forgotten."""
        earlier = {meaning(given) for until, meaning in self._earlier if now < until}
        if choice and earlier - {choice, None}:
            return False
        self._earlier.clear()
        return True
