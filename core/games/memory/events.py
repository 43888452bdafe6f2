"""What happens in a game. Everyone is told all of it."""

from typing import ClassVar

from cardd.core.game import Event
from cardd.core.games.memory.state import Shown


class Dealt(Event, frozen=True):
    """So many cards lie face down, and `seat` starts."""

    opens_deal: ClassVar[bool] = True

    cards: int
    seat: int


class Flipped(Event, frozen=True):
    """A player turned up the card in the place `card`."""

    reveals: ClassVar[bool] = True

    seat: int
    card: int
    face: str


class Matched(Event, frozen=True):
    """The two cards are a pair. The player keeps them, and goes again."""

    seat: int
    cards: tuple[Shown, Shown]


class Missed(Event, frozen=True):
    """The two cards are no pair, and lie face down again."""

    reveals: ClassVar[bool] = True

    seat: int
    cards: tuple[Shown, Shown]


class Scored(Event, frozen=True):
    """The game ended after `turns` turns. If `stalled`, with cards still on the table."""

    turns: int
    stalled: bool


MemoryEvent = Dealt | Flipped | Matched | Missed | Scored
