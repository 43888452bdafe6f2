"""The state of a card game: its zones, the ways to move cards, and the events that tell of them."""

from collections.abc import Iterable
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self, cast

import msgspec

from cardd.core.cards import HIDDEN, RANKS, card_label
from cardd.core.game import EVERYONE, Action, Chance, Event, Record, Told, only

Cards = list[str]
Choice = int | str | tuple[str, ...]
"""A move: a card, several cards, a number or a word."""
Visible = Literal["all", "owner", "nobody"]
Look = Literal["fan", "pile", "none"]


class Declared(NamedTuple):
    """What `zone` or `per_seat` said of a field. It is kept as the field's default factory."""

    per_seat: bool
    visible: Visible | None = None
    look: Look = "none"
    start: object = None

    def __call__(self) -> Any:
        return []


def zone(visible: Visible, *, per_seat: bool = False, look: Look = "fan") -> Any:
    """A field of cards, or of each seat's cards. The last is the top one."""
    if visible not in ("all", "nobody", "owner" if per_seat else "all"):
        raise ValueError('A zone is visible to "all", to "nobody" or, if per_seat, to its "owner".')
    return msgspec.field(default_factory=cast(Any, Declared(per_seat, visible, look, [])))


def per_seat(start: object = None) -> Any:
    """A field that holds a public value for each seat."""
    return msgspec.field(default_factory=cast(Any, Declared(True, start=start)))


@cache
def declared(kind: type["CardTable"]) -> dict[str, Declared]:
    """Each field of a table, by name."""
    makers = {field.name: field.default_factory for field in msgspec.structs.fields(kind)}
    return {name: m if isinstance(m, Declared) else Declared(False) for name, m in makers.items()}


def cards_in(choice: Choice) -> tuple[str, ...]:
    """The cards of a choice, or its number or word."""
    return choice if isinstance(choice, tuple) else (str(choice),)


class Place(NamedTuple):
    """A shared zone, or one seat's part of a zone. Its `id` is like `stock` or `hand-2`."""

    id: str
    name: str
    owner: int | None
    visible: Visible
    look: Look
    cards: Cards

    def shows(self, seat: int | None) -> bool:
        return self.visible == "all" or (self.visible == "owner" and seat == self.owner)


class Choose(Action, frozen=True):
    """A card, a list of cards, a number or a word, as the phase asks."""

    choice: Choice


class Chose(Event, frozen=True):
    """A seat's move. Cards that stay hidden from the reader are `??`."""

    reveals: ClassVar[bool] = True
    seat: int
    phase: str
    choice: Choice


class Moved(Event, frozen=True):
    """Cards went from one place, such as `stock` or `hand-2`, to another."""

    reveals: ClassVar[bool] = True
    cards: tuple[str, ...]
    source: str
    target: str


class Said(Event, frozen=True):
    """A line of the log, after the name of `seat`. A screen then rests for `pause` seconds."""

    text: str
    seat: int | None = None
    pause: float = 0


class Changed(Event, frozen=True):
    """These fields of the view have new values."""

    values: dict[str, Any]


class DealStarted(Changed, frozen=True):
    """All the cards are back in the stock. `values` is the whole view."""

    opens_deal: ClassVar[bool] = True


class Scored(Event, frozen=True):
    """A deal has ended with these totals."""

    pause: ClassVar[float] = 2
    scores: tuple[int, ...]


class CardTable(msgspec.Struct, dict=True):
    """The table, with what its game adds. Only cards can be hidden, and they read `??`."""

    options: Record = Record()
    seats: int = 0
    deals: int = 0
    dealer: int = 0
    scores: list[int] = per_seat(0)
    phase: str = "deal"
    turn: int = 0
    waiting: list[int] = msgspec.field(default_factory=list)
    stock: Cards = zone("nobody", look="none")
    hand: list[Cards] = zone("owner", per_seat=True)

    kept: ClassVar[tuple[str, ...]] = ()
    """The game's own fields that a new deal does not reset."""
    ranks: ClassVar[str] = RANKS
    """From the lowest to the highest."""

    # These last for one move, and are not stored. A bot's playouts have no `told`.
    if TYPE_CHECKING:
        chance: Chance = Chance(b"")
        told: list[Told] | None = None

    # For a game's rules

    def move(self, cards: str | Iterable[str], source: Cards, target: Cards) -> None:
        """Moves a card, or several, to the top of another zone."""
        cards = (cards,) if isinstance(cards, str) else tuple(cards)
        for card in cards:
            source.remove(card)
        target += cards
        if self.told is not None and cards:
            start, end = (next(p for p in self.places() if p.cards is c) for c in (source, target))
            seeing = [seat for seat in range(self.seats) if start.shows(seat) or end.shows(seat)]
            to = EVERYONE if start.shows(None) or end.shows(None) else sum(map(only, seeing))
            for seen, audience in (cards, to), ((HIDDEN,) * len(cards), ~to):
                self.told += [Told(Moved(seen, start.id, end.id), audience)] if audience else []

    def deal(self, count: int, target: Cards | None = None) -> None:
        """Moves so many cards from the stock, while it lasts, to a zone or else to each hand."""
        for cards in self.hand if target is None else [target]:
            self.move(self.stock[::-1][:count], self.stock, cards)

    def ask_all(self) -> None:
        """Lets every seat choose once, in any order. `waiting` lists those who have yet to."""
        self.waiting = list(range(self.seats))

    def say(self, text: str, seat: int | None = None, pause: float = 0) -> None:
        """Adds a line to everyone's log, after the name of `seat`."""
        if self.told is not None:
            self.told.append(Told(Said(text, seat, float(pause)), EVERYONE))

    # For the kit

    def to_act(self) -> list[int]:
        return [] if self.phase == "over" else self.waiting or [self.turn]

    def arranged(self, cards: Iterable[str]) -> tuple[str, ...]:
        """The cards as a hand is held, with the suits' colours in turn."""
        return tuple(sorted(cards, key=lambda c: ("cdsh".find(c[1:2]), self.ranks.find(c[:1]), c)))

    def places(self) -> list[Place]:
        return [
            Place(name if seat is None else f"{name}-{seat}", name, seat, visible, look, cards)
            for name, (by_seat, visible, look, _) in declared(type(self)).items()
            if visible
            for seat, cards in (
                enumerate(getattr(self, name)) if by_seat else [(None, getattr(self, name))]
            )
        ]

    def copy(self, **changes: Any) -> Self:
        return msgspec.convert(msgspec.to_builtins(self) | changes, type(self))

    def seen_by(self, seat: int | None) -> Self:
        view = self.copy()
        for place in view.places():
            if not place.shows(seat):
                place.cards[:] = [HIDDEN] * len(place.cards)
        return view

    def after(self, event: Event, seat: int | None) -> Self:
        """That seat's view, one event later."""
        view = self.copy(**event.values) if isinstance(event, Changed) else self.copy()
        if isinstance(event, Moved):
            places = {place.id: place for place in view.places()}
            source, target = places[event.source], places[event.target]
            for card in event.cards:
                source.cards.remove(card if source.shows(seat) else HIDDEN)
                target.cards.append(card if target.shows(seat) else HIDDEN)
        return view

    def reset(self) -> None:
        """Gives each field that is not kept between deals its first value."""
        kept = ("options", "seats", "deals", "dealer", *("scores", *self.kept) * bool(self.deals))
        for name, field in declared(type(self)).items():
            each = [copy(field.start) for _ in range(self.seats)]
            if name not in kept:
                setattr(self, name, each if field.per_seat else getattr(type(self)(), name))


class TrickTable(CardTable):
    """The table of a trick-taking game. `best` is the card that wins so far, `taker` its seat.

    `led` and `trump` are suits, and `led` is empty until a trick's first card is played.
    """

    trick: list[Cards] = zone("all", per_seat=True, look="pile")
    won: list[Cards] = zone("all", per_seat=True, look="none")
    tricks: list[int] = per_seat(0)
    trump: str = ""
    led: str = ""
    best: str = ""
    taker: int = 0

    def following(self, seat: int) -> Cards:
        """The seat's cards of the suit that was led, or else all of them."""
        hand, led = self.hand[seat], self.led
        return [card for card in hand if card[1] == led] or hand

    def beats(self, card: str) -> bool:
        """Whether the card would be the best in the trick so far."""
        if not self.led or card[1] != self.best[1]:
            return not self.led or card[1] == self.trump
        return self.ranks.index(card[0]) > self.ranks.index(self.best[0])

    def play(self, seat: int, card: str) -> Cards:
        """Plays to the trick. If that completes it, gives its cards: `taker` has won, and leads."""
        if self.beats(card):
            self.best, self.taker, self.led = card, seat, self.led or card[1]
        self.move(card, self.hand[seat], self.trick[seat])
        if not all(self.trick):
            return []
        taker, cards = self.taker, [pile[0] for pile in self.trick]
        if self.told is not None:
            self.say(f"takes {' '.join(map(card_label, cards))}.", taker, pause=1)
        for pile in self.trick:
            self.move(pile[0], pile, self.won[taker])
        self.tricks[taker] += 1
        self.turn, self.led, self.best = taker, "", ""
        return cards
