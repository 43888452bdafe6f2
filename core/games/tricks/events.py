"""What players are told."""

from collections.abc import Sequence
from typing import ClassVar, Self

from cardd.core.game import Event


class HandStarted(Event, frozen=True):
    """Hand `number` of `hands` is dealt. `deck` counts the cards left, the shown `trump` too."""

    opens_deal: ClassVar[bool] = True

    number: int
    hands: int
    leader: int
    deck: int
    trump: str | None


class Dealt(Event, frozen=True):
    """A seat's cards, told to that seat alone."""

    seat: int
    cards: tuple[str, ...]


class Passed(Event, frozen=True):
    """A seat keeps its hand in the exchange."""

    seat: int


class Exchanged(Event, frozen=True):
    """A seat puts a card under the deck, above any shown trump. Only that seat is told `card`."""

    seat: int
    card: str | None


class Drew(Event, frozen=True):
    """A seat draws the top card. Only that seat is told `card`, unless it is the shown trump."""

    seat: int
    card: str | None


class Played(Event, frozen=True):
    """A seat plays a card: the `lead` of a trick, or the answer."""

    seat: int
    card: str
    lead: bool


class TrickWon(Event, frozen=True):
    """A seat takes these `cards`, given by seat, and now has so many `tricks`."""

    seat: int
    cards: tuple[str, str]
    tricks: int


class HandScored(Event, frozen=True):
    """A hand is over, with these `tricks` by seat. A draw has no `winner`."""

    winner: int | None
    tricks: tuple[int, int]

    @classmethod
    def of(cls, tricks: Sequence[int]) -> Self:
        first, second = tricks
        return cls(None if first == second else int(second > first), (first, second))


TricksEvent = HandStarted | Dealt | Passed | Exchanged | Drew | Played | TrickWon | HandScored
