"""What a player can do."""

from cardd.core.game import Action

Steps = tuple[tuple[int, int], ...]


class Roll(Action, frozen=True):
    """Roll the dice, or in the opening one die."""


class Play(Action, frozen=True):
    """A whole play: `[start, end]` for each die, in the mover's numbering. 25 is the bar, 0 off.

    `legal` lists one way to each result, and any other legal order or route is accepted too.
    """

    steps: Steps


class Skip(Action, frozen=True):
    """Pass, when the roll allows no step."""


class Double(Action, frozen=True):
    """Before rolling: offer to play for twice as much."""


class Take(Action, frozen=True):
    """Accept a double, and own the cube."""


class Drop(Action, frozen=True):
    """Refuse a double, and lose the cube's former value."""


BackgammonAction = Roll | Play | Skip | Double | Take | Drop
ROLL, SKIP, DOUBLE, TAKE, DROP = Roll(), Skip(), Double(), Take(), Drop()
