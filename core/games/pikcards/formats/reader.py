"""Card sets, deck lists and scenarios: read from JSON values, checked, and described as schemas.

The files in `schemas/` are what `cardd check --schema KIND` prints.
"""

import inspect
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from cardd.core.game import Chance
from cardd.core.games.pikcards.cards.language import MAX_NUMBER, Data, Filter, Kind, Number, Summon
from cardd.core.games.pikcards.cards.library import (
    DECK_SIZE,
    LAST_ROUND,
    MAX_COPIES,
    MAX_HAND,
    MAX_LANES,
    Arrangement,
    Card,
    CardSet,
    Deck,
    Health,
    Library,
    Opening,
    PlacedArea,
    PlacedMinion,
    SeatOpening,
)
from cardd.core.games.pikcards.formats.lenient_json import (
    Faults,
    LenientReader,
    Place,
    describe,
    name_of,
    peek,
    title_key,
    too_many,
    word_key,
)
from cardd.core.games.pikcards.rules.options import RANDOM_DECK
from cardd.protocol.text import quote

MAX_LISTED_DECKS = 10_000


class Side(Data, frozen=True):
    """One seat of a scenario, shown as `name`.

    It starts with `hand`, then draws until it holds `starting_hand_num` cards; -1 draws none.
    `deck_index` counts in decks.json from 0. If it is -1, the deck is `deck_override`, top card
    first, or a random one if that is empty. `health`, `energy`, `minions` and `areas` are set once
    the first Morning that is played has begun, and set nothing off.
    """

    name: str = ""
    hand: Annotated[tuple[str, ...], Meta(max_length=MAX_HAND)] = ()
    starting_hand_num: Annotated[int, Meta(ge=-1, le=MAX_HAND)] | None = None
    deck_index: Annotated[int, Meta(ge=-1, le=MAX_LISTED_DECKS - 1)] | None = None
    deck_override: Annotated[tuple[str, ...], Meta(max_length=MAX_NUMBER)] = ()
    health: Health | None = None
    energy: Number | None = None
    minions: Annotated[tuple[PlacedMinion, ...], Meta(max_length=MAX_LANES)] = ()
    areas: Annotated[tuple[PlacedArea, ...], Meta(max_length=MAX_LANES)] = ()

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(self.health, self.energy, self.minions, self.areas)

    def indexes(self, deck_count: int) -> range:
        """The listed decks that it may be dealt: none if it has its own, or keeps its player's."""
        if self.deck_index is not None and self.deck_index >= 0:
            return range(self.deck_index, self.deck_index + 1)
        return range(deck_count if self.deck_index == -1 and not self.deck_override else 0)

    def draw(self, listed: Sequence[Deck], usual: Sequence[Deck], chance: Chance) -> Deck | None:
        """Its deck, or None if it plays `deck_override`.

        `listed` are the decks at its `indexes`, and `usual` those that its player may have.
        """
        return None if self.deck_override and not listed else chance.choice(listed or usual)

    def opening(self, deck: Deck | None) -> SeatOpening:
        draw_to = None if self.starting_hand_num is None else max(self.starting_hand_num, 0)
        if deck is None:
            return SeatOpening(self.deck_override, False, self.hand, draw_to)
        return SeatOpening(deck.cards, True, self.hand, draw_to, deck.name)


class Scenario(Data, frozen=True):
    """A game that is set up for trying cards. Keys that are left out keep the normal rule.

    `player` is the first seat and `cpu` the second. `starting_player`, 0 or 1, has the first
    Morning that is played or simulated. Play starts in round `current_day`, and with
    `simulate_days` bots play the rounds before it. `time` is the pool in its Morning.
    """

    player: Side = Side()
    cpu: Side = Side()
    starting_player: Annotated[int, Meta(ge=0, le=1)] | None = None
    num_lanes: Annotated[int, Meta(ge=1, le=MAX_LANES)] | None = None
    current_day: Annotated[int, Meta(ge=1, le=LAST_ROUND)] = 1
    simulate_days: bool = False
    time: Number | None = None

    @property
    def sides(self) -> dict[str, Side]:
        return {"player": self.player, "cpu": self.cpu}

    def opening(self, seats: tuple[SeatOpening, SeatOpening], usual_lanes: int) -> Opening:
        return Opening(
            seats,
            lanes=self.num_lanes or usual_lanes,
            first=self.starting_player,
            round=self.current_day,
            simulate=self.simulate_days,
            scenario=True,
            time=self.time,
            arrangements=(self.player.arrangement, self.cpu.arrangement),
        )


FileKind = Literal["cards", "decks", "scenario"]
NOUNS: dict[FileKind, str] = {"cards": "card set", "decks": "deck list", "scenario": "scenario"}

MAX_SET_CARDS, MAX_SET_DECKS, MAX_CARD_VALUES = 1000, 200, 250

_NAMED: dict[type, str] = {Card: "card", Deck: "deck", Side: ""}
_CARD_KEYS = frozenset(map(word_key, Card.__struct_fields__)) - {"name"}
_SCENARIO_KEYS = frozenset(map(word_key, Scenario.__struct_fields__ + Side.__struct_fields__))
_SCENARIO_KEYS -= {"name", *_CARD_KEYS}
# The `_checksum`s of the decks that 0.1.0 shipped and that have changed since. A user's set that
# began as a copy of that file may repeat them.
_FORMER_DECKS = frozenset({0xE874AF7B, 0xFC1E7C41, 0x38614D19, 0xB1C541B8, 0x64743397, 0xFB1E093F})

Entry = tuple[Place, object]
"""A card or a deck that is not yet checked, and where it is."""


class SetFile(Data, frozen=True):
    """Cards, and decks that are made of them or of cards from earlier sets."""

    cards: Annotated[tuple[Card, ...], Meta(max_length=MAX_SET_CARDS)] = ()
    decks: Annotated[tuple[Deck, ...], Meta(max_length=MAX_SET_DECKS)] = ()


def kind_of(value: object) -> FileKind | None:
    """What a file was meant to be, even if it is faulty."""
    if isinstance(value, list):
        return "cards" if value and _keys(value[0]) & _CARD_KEYS else "decks"
    if not isinstance(value, dict):
        return None
    keys = _keys(value) - {"$schema"}
    if _is_one_deck(value) or keys == {"decks"}:
        return "decks"
    if keys <= {"time"} or (keys & _SCENARIO_KEYS and not keys & {"cards", "decks"}):
        return "scenario"
    return "cards" if keys & {"cards", "decks", *_CARD_KEYS} else None


class FileReader:
    """Reads files against a library. Each method raises `FaultsError`, with up to `most_faults`."""

    def __init__(self, library: Library, most_faults: int = 20) -> None:
        self.library = library
        self._most_faults = most_faults
        self._names = {title_key(name): name for name in library.cards}

    def with_set(self, value: object) -> Library:
        """The library and this set. What the library already has, unchanged, may be repeated."""
        with self._faults("cards") as faults:
            entries = _listed(peek(value, "cards"), Place("cards"), MAX_SET_CARDS)
            for place, entry in entries:
                if _is_larger(entry, MAX_CARD_VALUES):
                    reason = f"a card holds at most {MAX_CARD_VALUES} values"
                    faults.add(place.inside("card", name_of(entry)), reason)
            new_names = {title_key(name): name for _, one in entries if (name := name_of(one))}
            lenient = LenientReader(faults, self._names | new_names, _NAMED)
            read = lenient.read(SetFile, value, Place()) or SetFile()
            decks = _listed(peek(value, "decks"), Place("decks"), MAX_SET_DECKS)
            _check_unique(faults, "card", entries)
            _check_unique(faults, "deck", decks)
            self._check_new(faults, lenient.records)
            self._check_records(faults, lenient.records)
        known = {title_key(deck.name) for deck in self.library.decks}
        new_decks = tuple(deck for deck in read.decks if title_key(deck.name) not in known)
        return Library(self.library.as_set(), CardSet(read.cards, new_decks))

    def revisions(self, value: object) -> list[Card]:
        """A list of cards that are new, or that take the place of their namesakes."""
        entries = _listed(value, Place("cards"), MAX_SET_CARDS)
        names = {name_of(entry) for _, entry in entries}
        others = tuple(card for name, card in self.library.cards.items() if name not in names)
        library = FileReader(Library(CardSet(others))).with_set({"cards": value})
        cards = [library[name_of(entry)] for _, entry in entries]
        with self._faults("cards") as faults:
            for (place, _), card in zip(entries, cards, strict=True):
                if self.library.cards.get(card.name, card).kind != card.kind:
                    reason = "a card keeps its `kind` until the game is started again"
                    faults.add(place.inside("card", card.name), reason)
        return cards

    def deck_entries(self, value: object) -> list[Entry]:
        """The decks of a list, unread, so that a fault in one does not bar the others."""
        place = Place()
        with self._faults("decks") as faults:
            if _is_one_deck(value):
                return [(place, value)]
            if isinstance(value, dict) and _keys(value) - {"$schema"} == {"decks"}:
                place, value = Place("decks"), peek(value, "decks")
            if not isinstance(value, list | tuple | None):
                wanted = 'a list such as [{"name": …, "cards": […]}]'
                faults.add(place, f"must be {wanted}, not {describe(value)}")
            elif value and len(value) > MAX_LISTED_DECKS:
                faults.add(place, too_many(len(value), MAX_LISTED_DECKS))
        return _listed(value, place, MAX_LISTED_DECKS)

    def decks(self, entries: Sequence[Entry]) -> list[Deck]:
        with self._faults("decks") as faults:
            lenient = LenientReader(faults, self._names, _NAMED)
            decks = []
            for place, entry in entries:
                if deck := lenient.read(Deck, entry, place):
                    decks.append(deck)
                    self._check_records(faults, lenient.records[-1:])
            _check_unique(faults, "deck", entries)
        return decks

    def scenario(self, value: object, deck_count: int = 0, lanes: int = MAX_LANES) -> Scenario:
        """`deck_count` is that of the deck list which comes with it, and `lanes` the table's."""
        with self._faults("scenario") as faults:
            lenient = LenientReader(faults, self._names, _NAMED)
            scenario = lenient.read(Scenario, value, Place()) or Scenario()
            count = deck_count or len(self.library.decks)
            for place, side in lenient.records:
                if isinstance(side, Side) and (side.deck_index or 0) >= max(count, 1):
                    source = "the deck list has" if deck_count else "with no deck list there are"
                    reason = f"there is no deck {side.deck_index}: {source} {count}, counted from 0"
                    faults.add(place.key("deck_index"), reason)
            self._check_records(faults, lenient.records)
            _check_lanes(faults, lenient.records, scenario.num_lanes or lanes)
        return scenario

    def _faults(self, kind: FileKind) -> Faults:
        return Faults(NOUNS[kind], self._most_faults)

    def _check_new(self, faults: Faults, records: Sequence[tuple[Place, Struct]]) -> None:
        earlier: dict[type, Mapping[str, Card | Deck]] = {
            Card: {key: self.library[name] for key, name in self._names.items()},
            Deck: {title_key(deck.name): deck for deck in self.library.decks},
        }
        for place, record in records:
            if isinstance(record, Card | Deck):
                other = earlier[type(record)].get(title_key(record.name), record)
                if not _repeats(record, other):
                    reason = f"an earlier set has another {_NAMED[type(record)]} of this name"
                    faults.add(place.key("name"), reason)

    def _check_records(self, faults: Faults, records: Sequence[tuple[Place, Struct]]) -> None:
        new = {record.name: record for _, record in records if isinstance(record, Card)}
        cards = self.library.cards | new if new else self.library.cards
        for place, record in records:
            for key, reason in _record_faults(record, cards):
                faults.add(place.key(key), reason)


def _repeats(record: Card | Deck, earlier: Card | Deck) -> bool:
    if isinstance(record, Deck) and isinstance(earlier, Deck):
        described = replace(record, description=earlier.description)
        return described == earlier or _checksum(record) in _FORMER_DECKS
    return record == earlier


def _checksum(deck: Deck) -> int:
    return zlib.crc32(msgspec.json.encode((deck.name, deck.cards)))


def _check_lanes(faults: Faults, records: Sequence[tuple[Place, Struct]], lanes: int) -> None:
    """A scenario's cards lie on the board, with one minion a side and one Area in a lane."""
    first_at: dict[tuple[str, int], Place] = {}
    for place, record in records:
        if isinstance(record, PlacedMinion | PlacedArea):
            row = place.path.partition(".")[0] if isinstance(record, PlacedMinion) else "areas"
            if record.lane > lanes:
                faults.add(place.key("lane"), f"the last lane is {lanes}")
            elif (first := first_at.setdefault((row, record.lane), place)) != place:
                faults.add(place.key("lane"), f"{first.path} is in this lane already")


def _record_faults(record: Struct, cards: Mapping[str, Card]) -> Iterator[tuple[str, str]]:
    """Each with its key. A card that is not in `cards` has been reported already."""
    match record:
        case Deck():
            if title_key(record.name) == RANDOM_DECK:
                yield "name", f'"{RANDOM_DECK}" means any deck, so no deck can have that name'
            if len(record.cards) != DECK_SIZE:
                yield "cards", f"a deck has {DECK_SIZE} cards, not {len(record.cards)}"
            for name, copies in Counter(record.cards).items():
                if copies > MAX_COPIES:
                    yield "cards", f"a deck has at most {MAX_COPIES} of {quote(name)}, not {copies}"
        case Summon(card=name) if name in cards and cards[name].kind != "minion":
            yield "card", f"only a minion can be summoned, and {_is_a(cards[name])}"
        case PlacedMinion(card=name, items=items):
            yield from _misplaced("card", [name], "minion", cards)
            yield from _misplaced("items", items, "item", cards)
            if (card := cards.get(name)) and len(items) > (
                room := card.carry * ("wall" not in card.tags)
            ):
                yield "items", f"{quote(name)} has room for {room}, not {len(items)}"
        case PlacedArea(card=name):
            yield from _misplaced("card", [name], "area", cards)
        case Card(onion=str(name)) if name in cards and "pikmin" not in cards[name].traits:
            yield "onion", f"{quote(name)} does not have the trait `pikmin`"
        case Filter(name=str(name)) if name in cards and record.kind not in (
            "any",
            cards[name].kind,
        ):
            yield "name", f"this never matches: `kind` is `{record.kind}`, and {_is_a(cards[name])}"


def _misplaced(
    key: str, names: Iterable[str], kind: Kind, cards: Mapping[str, Card]
) -> Iterator[tuple[str, str]]:
    for name in names:
        if name in cards and cards[name].kind != kind:
            yield key, f"the kind must be `{kind}`, and {_is_a(cards[name])}"


def _is_a(card: Card) -> str:
    return f"{quote(card.name)} is of the kind `{card.kind}`"


def _check_unique(faults: Faults, noun: str, entries: Iterable[Entry]) -> None:
    first_at: dict[str, Place] = {}
    for place, entry in entries:
        name = name_of(entry)
        if name and (first := first_at.setdefault(title_key(name), place)) != place:
            faults.add(place.inside(noun, name).key("name"), f"{first.path} has this name already")


def _listed(value: object, place: Place, most: int) -> list[Entry]:
    if not isinstance(value, list | tuple) or len(value) > most:
        return []
    return [(place.item(index), entry) for index, entry in enumerate(value)]


def _keys(value: object) -> set[str]:
    return set(map(word_key, value)) if isinstance(value, dict) else set()


def _is_one_deck(value: object) -> bool:
    cards = peek(value, "cards")
    return isinstance(cards, list) and bool(cards) and isinstance(cards[0], str)


def _is_larger(value: object, most: int) -> bool:
    """Whether it holds more than `most` values, at any depth."""
    values = [value]
    for part in values:
        if isinstance(part, dict | list):
            values.extend(part.values() if isinstance(part, dict) else part)
            if len(values) > most + 1:
                return True
    return False


_OWN_KEY = {"$schema": {"type": "string"}}


def schema_text(kind: FileKind) -> str:
    """A file's JSON Schema. It has only the usual spelling of keys and values."""
    top = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Pikcards {NOUNS[kind]}",
    }
    body = _deck_list() if kind == "decks" else _record(SetFile if kind == "cards" else Scenario)
    return json.dumps(top | body, indent=1) + "\n"


def _record(record_type: type) -> dict[str, Any]:
    parts = msgspec.json.schema(record_type)["$defs"]
    for part in parts.values():
        del part["title"]
        if "description" in part:  # Python versions differ in how they indent a docstring.
            part["description"] = inspect.cleandoc(part["description"])
    if "Deck" in parts:
        parts["Deck"]["properties"]["cards"] |= {"minItems": DECK_SIZE, "maxItems": DECK_SIZE}
    top: dict[str, Any] = parts.pop(record_type.__name__)
    top["properties"] |= _OWN_KEY
    return top | {"$defs": parts}


def _deck_list() -> dict[str, Any]:
    decks = {"type": "array", "items": {"$ref": "#/$defs/Deck"}, "maxItems": MAX_LISTED_DECKS}
    wrapped = {
        "type": "object",
        "properties": {"decks": decks, **_OWN_KEY},
        "required": ["decks"],
        "additionalProperties": False,
    }
    return {"anyOf": [decks, wrapped], "$defs": {"Deck": _record(SetFile)["$defs"]["Deck"]}}
