"""Cards, decks, the library that holds them, and what a game is started from."""

import functools
from collections.abc import Iterator
from functools import cached_property
from importlib import resources
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import astuple

from cardd.core.games.pikcards.cards.language import (
    MAX_NUMBER,
    Ability,
    Aura,
    Data,
    Element,
    Filter,
    Kind,
    Modifier,
    Name,
    Number,
    Prose,
    Tag,
    Tags,
    Target,
    Trait,
    fold,
)

DECK_SIZE, MAX_COPIES, MAX_HAND, MAX_LANES, LAST_ROUND = 40, 4, 10, 9, 60

_MINIONS_ONLY = (
    "attack",
    "health",
    "max_health",
    "defense",
    "weaknesses",
    "immunities",
    "mystery",
    "onion",
)


class Weakness(Data, frozen=True):
    """A hit with this element or trait deals `amount` more, or kills if it is `lethal`."""

    to: Tag
    amount: Number = 2
    lethal: bool = False


class Card(Data, frozen=True, dict=True):
    """A printed card.

    `max_health` is `health` if left out. `carry` is how many Items a minion can hold. A `mystery`
    minion is played face down. A `fifth` card is taken from the deck as the fifth of the opening
    hand. `onion` names the Pikmin that this Passive minion is the Onion of.

    `choose` has the player pick a card on the field, which effects know as `chosen`. An Exploration
    needs one, and a minion or an Area does without if there is none. For an Item it says who may
    carry it, which is otherwise any friendly minion. `choose_lane` has the player pick the lane
    that is an Exploration's `this_lane`, which is otherwise that of the chosen card.

    `flavour` is shown under the card's text, and has no effect.
    """

    name: Name
    kind: Kind = "minion"
    energy: Number = 0
    time: Number = 0
    attack: Number = 0
    health: Number = 0
    max_health: Number | None = None
    defense: Number = 0
    carry: Annotated[int, Meta(ge=0, le=9)] = 1
    elements: Annotated[tuple[Element, ...], Meta(max_length=10)] = ()
    traits: Annotated[tuple[Trait, ...], Meta(max_length=13)] = ()
    weaknesses: Annotated[tuple[Weakness, ...], Meta(max_length=23)] = ()
    immunities: Tags = ()
    mystery: bool = False
    fifth: bool = False
    onion: Name | None = None
    choose: Filter | None = None
    choose_lane: bool = False
    abilities: Annotated[tuple[Ability, ...], Meta(max_length=8)] = ()
    auras: Annotated[tuple[Aura, ...], Meta(max_length=8)] = ()
    modifiers: Annotated[tuple[Modifier, ...], Meta(max_length=8)] = ()
    flavour: Prose = ""

    def __post_init__(self) -> None:
        fault = next(self._faults(), None)
        if fault:
            raise ValueError(fault)

    def _faults(self) -> Iterator[str]:
        if self.kind != "minion":
            yield from (f"only a minion has `{key}`" for key in _MINIONS_ONLY if getattr(self, key))
        elif self.health < 1:
            yield "a minion needs a `health` of at least 1"
        if self.max_health is not None and self.max_health < self.health:
            yield "`max_health` cannot be below `health`"
        if self.onion and "passive" not in self.traits:
            yield "an Onion needs the trait `passive`"
        if self.mystery and self.choose:
            yield "a Mystery minion cannot `choose`: the choice would give it away"
        if self.kind == "item" and self.choose and self.choose.kind != "minion":
            yield "an Item is carried by a minion, so `choose` must be of that kind"
        if self.kind != "exploration":
            if self.choose_lane:
                yield "only an Exploration has `choose_lane`"
        elif self.auras or self.modifiers or any(a.trigger.on != "played" for a in self.abilities):
            yield "an Exploration does not stay, so it has only abilities on `played`"
        for ability in self.abilities:
            if any(isinstance(part, Target) and part.who == "chosen" for part in _parts(ability)):
                if not self.choose and self.kind != "item":
                    yield "the target `chosen` needs `choose` on the card"
                if ability.trigger.on != "played":
                    yield "the target `chosen` is only for abilities on `played`"

    @cached_property
    def tags(self) -> frozenset[Tag]:
        return frozenset((*self.elements, *self.traits))

    @cached_property
    def triggers(self) -> frozenset[str]:
        return frozenset(ability.trigger.on for ability in self.abilities)


def _parts(record: object) -> Iterator[object]:
    yield record
    if isinstance(record, Struct | tuple):
        for part in astuple(record) if isinstance(record, Struct) else record:
            yield from _parts(part)


class Deck(Data, frozen=True):
    """A deck: the name of each card, as often as it is in it. `description` is for choosing it."""

    name: Name
    cards: Annotated[tuple[str, ...], Meta(max_length=MAX_NUMBER)]
    description: Prose = ""


class CardSet(Data, frozen=True):
    """Cards, and decks that are made of them or of cards from earlier sets."""

    cards: tuple[Card, ...] = ()
    decks: tuple[Deck, ...] = ()


class Library:
    """The cards of some sets by their printed names, and the decks."""

    def __init__(self, *sets: CardSet) -> None:
        self.cards = {card.name: card for one in sets for card in one.cards}
        self.decks = tuple(deck for one in sets for deck in one.decks)
        self._folded = {fold(name): card for name, card in self.cards.items()}

    def __getitem__(self, name: str) -> Card:
        """The card, however its name is written, or a `KeyError`."""
        return self.cards.get(name) or self._folded[fold(name)]

    def find(self, name: str) -> Card | None:
        return self._folded.get(fold(name))

    def as_set(self) -> CardSet:
        return CardSet(tuple(self.cards.values()), self.decks)

    def with_cards(self, cards: str) -> "Library":
        """With a JSON list of checked cards, if any, added or in place of their namesakes."""
        return _with_cards(self, cards) if cards else self


@functools.lru_cache(maxsize=16)
def _with_cards(library: Library, cards: str) -> Library:
    return Library(library.as_set(), CardSet(msgspec.json.decode(cards, type=tuple[Card, ...])))


Lane = Annotated[int, Meta(ge=1, le=MAX_LANES)]
Health = Annotated[int, Meta(ge=1, le=MAX_NUMBER)]


class PlacedMinion(Data, frozen=True):
    """A minion that a scenario puts face up in a `lane`, from 1. Stats left out are as printed."""

    card: Name
    lane: Lane
    attack: Number | None = None
    health: Health | None = None
    items: Annotated[tuple[Name, ...], Meta(max_length=9)] = ()
    buried: bool = False


class PlacedArea(Data, frozen=True):
    """An Area that a scenario puts in a `lane`, from 1."""

    card: Name
    lane: Lane


class Arrangement(Struct, frozen=True):
    """What a scenario sets for one seat, once the first Morning that is played has begun."""

    health: int | None = None
    energy: int | None = None
    minions: tuple[PlacedMinion, ...] = ()
    areas: tuple[PlacedArea, ...] = ()


class SeatOpening(Struct, frozen=True):
    """One seat's cards at the start. `deck` is listed from the top.

    The seat starts with `hand` and draws until it holds `draw_to` cards or the deck is empty.
    None is the normal rule: up to 4, and then the fifth card.
    """

    deck: tuple[str, ...]
    shuffle: bool = True
    hand: tuple[str, ...] = ()
    draw_to: int | None = None
    deck_name: str = ""


class Opening(Struct, frozen=True):
    """What a game starts from.

    `first` has the first Morning that is played or simulated; None tosses a coin. With `simulate`,
    the easy bot plays both seats up to `round`. A `scenario` has no swap. It may set the `time`
    in that round's pool, and have `arrangements` for the seats.
    """

    seats: tuple[SeatOpening, SeatOpening]
    lanes: int = 5
    first: int | None = None
    round: int = 1
    simulate: bool = False
    scenario: bool = False
    time: int | None = None
    arrangements: tuple[Arrangement, Arrangement] = (Arrangement(), Arrangement())


@functools.cache
def shipped_library() -> Library:
    """The cards and decks that come with the game."""
    return decode_library((resources.files(__package__) / "shipped.json").read_bytes())


def decode_library(checked_set: bytes) -> Library:
    return Library(msgspec.json.decode(checked_set, type=CardSet))
