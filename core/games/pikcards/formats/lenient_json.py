"""Reads a JSON value as typed records, however it is spelt, and lists every fault with its path."""

import difflib
import functools
import heapq
import re
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Any, NamedTuple, Self, TypeVar

from msgspec import Struct, inspect

from cardd.core.game import Code, RefusalError
from cardd.core.games.pikcards.cards.language import MAX_PROSE
from cardd.protocol.text import clean, name_key, quote

_IN_A_REFUSAL = 3
_SHORTLIST = 12
_MOST_LISTED = 25


class Place(NamedTuple):
    """A path such as `cards[3].health`, and the card or deck that it lies in."""

    path: str = ""
    within: str = ""

    def key(self, key: str) -> "Place":
        return Place(f"{self.path}.{key}" if self.path else key, self.within)

    def item(self, index: int) -> "Place":
        return Place(f"{self.path}[{index}]", self.within)

    def inside(self, noun: str, name: str) -> "Place":
        return Place(self.path, f"{noun} {quote(name)}") if name else self


class Fault(NamedTuple):
    """One thing that is wrong in a file."""

    place: Place
    reason: str

    def __str__(self) -> str:
        path, within = self.place
        where = f"{path} ({within})" if path and within else path or within
        return f"{where}: {self.reason}" if where else self.reason


class FaultsError(RefusalError):
    """A faulty file. Its message tells the first few `faults`; if `cut_short`, more may exist."""

    def __init__(self, what: str, faults: Sequence[Fault], cut_short: bool) -> None:
        # A misspelt card is usually in its deck four times.
        distinct: dict[tuple[str, str], Fault] = {}
        for fault in faults:
            distinct.setdefault((fault.place.within or fault.place.path, fault.reason), fault)
        told = [str(fault) for fault in distinct.values()][:_IN_A_REFUSAL]
        if cut_short or len(distinct) > len(told):
            told.append("`cardd check` lists every fault")
        sentences = " ".join(text if text.endswith("?") else f"{text}." for text in told)
        super().__init__(f"Bad {what}: {sentences}", Code.BAD_OPTIONS)
        self.faults = faults
        self.cut_short = cut_short


class Faults:
    """Gathers faults in a `with` block, and raises them at its end or once there are `most`."""

    def __init__(self, what: str, most: int) -> None:
        self._what, self._most = what, most
        self._found: list[Fault] = []

    def add(self, place: Place, reason: str) -> None:
        self._found.append(Fault(place, reason))
        if len(self._found) >= self._most:
            raise FaultsError(self._what, self._found, cut_short=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        if kind is None and self._found:
            raise FaultsError(self._what, self._found, cut_short=False)


def unknown(what: str, written: str, key: str, known: Mapping[str, str]) -> str:
    """The reason for a word whose `key` is not among `known`, which gives each key's spelling."""
    key = key[:60]
    # difflib is too slow for a thousand names, so it sees only those most alike by letter pairs.
    pairs = _letter_pairs(key)
    shortlist = heapq.nsmallest(_SHORTLIST, known, lambda one: len(pairs ^ _letter_pairs(one)))
    reason = f"unknown {what} {quote(written)}"
    if nearest := difflib.get_close_matches(key, shortlist, 1):
        return f'{reason}: did you mean "{known[nearest[0]]}"?'
    if 0 < len(known) <= _MOST_LISTED:
        return f"{reason}: the choices are {', '.join(known.values())}"
    return reason


@functools.lru_cache(maxsize=4096)
def _letter_pairs(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset(padded[index : index + 2] for index in range(len(word) + 1))


R = TypeVar("R", bound=Struct)

_LONGEST_TEXT = 1000
_BREAKS = re.compile(r"[\s_-]+")
_WHOLE_NUMBER = re.compile(r"[-+−]?[0-9]{1,18}")
_COMMANDS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@functools.lru_cache(maxsize=4096)
def _word_key(word: str) -> str:
    return _BREAKS.sub("", name_key(word)).replace("flavor", "flavour")


def word_key(word: object) -> str:
    """What all spellings of a key or a fixed value share: `Multi-Attack`, `multi_attack`."""
    return _word_key(str(word)[:_LONGEST_TEXT])


def tidy(name: str) -> str:
    """A name as it is shown."""
    return " ".join(clean(name[:_LONGEST_TEXT]).split())


def title_key(name: str) -> str:
    """What all spellings of a card's or a deck's name share."""
    return " ".join(name_key(tidy(name)).replace("_", " ").replace("’", "'").split())


def peek(value: object, key: str) -> Any:
    """What an object that is not yet checked holds under a key, or None."""
    if not isinstance(value, dict):
        return None
    wanted = word_key(key)
    return next((part for given, part in value.items() if word_key(given) == wanted), None)


def name_of(value: object) -> str:
    """The name of a card or a deck that is not yet checked, or nothing."""
    name = peek(value, "name")
    return tidy(name) if isinstance(name, str) else ""


class _Shape(NamedTuple):
    """A record type's fields and their spellings, by `word_key`."""

    fields: dict[str, inspect.Field]
    spellings: dict[str, str]


@functools.cache
def _type_of(record_type: type) -> Any:
    return inspect.type_info(record_type)


@functools.cache
def _shape_of(record_type: type) -> _Shape:
    fields = {word_key(field.encode_name): field for field in _type_of(record_type).fields}
    return _Shape(fields, {key: field.encode_name for key, field in fields.items()})


@functools.cache
def _spellings(words: tuple[Any, ...]) -> dict[str, str]:
    return {word_key(word): word for word in words}


class LenientReader:
    """Reads one file. A method gives None for a value that it could not read, having noted why.

    The record types in `named` have a `name` of their own, and faults within them are labelled
    with that noun. Any other text but prose names a card, and comes back as `cards` spells it by
    `title_key`. `records` gathers all that were read, even within a faulty one, for checks across
    records.
    """

    def __init__(self, faults: Faults, cards: Mapping[str, str], named: Mapping[type, str]) -> None:
        self._faults, self._cards, self._named = faults, cards, named
        self._known_as: dict[str, str] = {}
        self.records: list[tuple[Place, Struct]] = []

    def read(self, record_type: type[R], value: object, place: Place) -> R | None:
        record: R | None = self._value(_type_of(record_type), value, place)
        return record

    def _value(self, kind: inspect.Type, value: object, place: Place) -> Any:
        kinds = _alternatives(kind)
        if isinstance(value, dict):
            if records := [one for one in kinds if isinstance(one, inspect.StructType)]:
                return self._record(records, value, place)
        else:
            match kinds[0], value:
                case inspect.StrType(max_length=most), str(text) if most == MAX_PROSE:
                    return self._prose(text, place)
                case inspect.StrType(), str(text):
                    return self._card_name(text, place)
                case inspect.LiteralType(values), str(text):
                    return self._word(values, text, place)
                case inspect.VarTupleType() as listed, list(items) | tuple(items):
                    return self._list(listed, items, place)
                case inspect.BoolType(), bool() | str() if word_key(value) in _TRUTHS:
                    return _TRUTHS[word_key(value)]
                case inspect.IntType() as bounds, _ if (
                    number := _whole(value, bounds)
                ) is not None:
                    return number
        wanted = " or ".join(dict.fromkeys(map(_wanted, kinds)))
        self._faults.add(place, f"must be {wanted}, not {describe(value)}")
        return None

    def _record(
        self, kinds: Sequence[inspect.StructType], given: dict[Any, Any], place: Place
    ) -> Struct | None:
        kind = self._tagged(kinds, given, place) if kinds[0].tag_field else kinds[0]
        if kind is None:
            return None
        if noun := self._named.get(kind.cls):
            place = place.inside(noun, name_of(given))
        values = self._fields(kind, given, place)
        missing = [field for field in kind.fields if field.required and field.name not in values]
        for field in missing:
            self._faults.add(place, f"the key `{field.encode_name}` is missing")
        if missing or None in values.values():
            return None
        try:
            record: Struct = kind.cls(**values)
        except ValueError as error:
            for reason in str(error).splitlines():
                self._faults.add(place, reason)
            return None
        self.records.append((place, record))
        return record

    def _fields(
        self, kind: inspect.StructType, given: dict[Any, Any], place: Place
    ) -> dict[str, Any]:
        fields, spellings = _shape_of(kind.cls)
        values: dict[str, Any] = {}
        seen = set()
        for written, value in given.items():
            key = word_key(written)
            field = fields.get(key)
            if key in seen:
                self._faults.add(place, f"the key {quote(str(written))} is given twice")
            elif field is None:
                if key not in ("$schema", kind.tag_field):
                    self._faults.add(place, unknown("key", str(written), key, spellings))
            elif value is not None or field.required:
                inner = place.key(field.encode_name)
                if field.name == "name" and kind.cls in self._named and isinstance(value, str):
                    values["name"] = self._own_name(field.type, value, inner)
                else:
                    values[field.name] = self._value(field.type, value, inner)
            seen.add(key)
        return values

    def _tagged(
        self, kinds: Sequence[inspect.StructType], given: dict[Any, Any], place: Place
    ) -> inspect.StructType | None:
        key, by_tag = str(kinds[0].tag_field), {kind.tag: kind for kind in kinds}
        written = peek(given, key)
        if isinstance(written, str):
            return by_tag.get(self._word(tuple(by_tag), written, place.key(key)) or "")
        self._faults.add(place, f"needs the key `{key}`, with one of {', '.join(map(str, by_tag))}")
        return None

    def _list(
        self, kind: inspect.VarTupleType, items: Sequence[object], place: Place
    ) -> tuple[Any, ...] | None:
        if kind.max_length is not None and len(items) > kind.max_length:
            self._faults.add(place, too_many(len(items), kind.max_length))
            return None
        if len(items) < (kind.min_length or 0):
            self._faults.add(place, "cannot be empty")
            return None
        read = [self._value(kind.item_type, item, place.item(at)) for at, item in enumerate(items)]
        return None if any(item is None for item in read) else tuple(read)

    def _word(self, words: tuple[Any, ...], written: str, place: Place) -> str | None:
        key, spellings = word_key(written), _spellings(words)
        if key not in spellings:
            self._faults.add(place, unknown("value", written, key, spellings))
        return spellings.get(key)

    def _own_name(self, kind: inspect.Type, written: str, place: Place) -> str | None:
        name, text = tidy(written), _alternatives(kind)[0]
        longest = text.max_length if isinstance(text, inspect.StrType) else None
        if longest is None:
            return name
        if _COMMANDS.search(written.strip()):
            self._faults.add(place, "a name cannot hold control characters")
        elif not title_key(name) or len(name) > longest:
            self._faults.add(place, f"a name has 1 to {longest} characters")
        else:
            return name
        return None

    def _prose(self, written: str, place: Place) -> str | None:
        if len(text := tidy(" ".join(written.split()))) > MAX_PROSE:
            self._faults.add(place, f"has more than {MAX_PROSE} characters")
            return None
        return text

    def _card_name(self, written: str, place: Place) -> str:
        """The card's printed name. An unknown one comes back too, so its deck can be counted."""
        if written not in self._known_as:
            key = title_key(written)
            if key not in self._cards:
                self._faults.add(place, unknown("card", written, key, self._cards))
                return tidy(written)
            self._known_as[written] = self._cards[key]
        return self._known_as[written]


def _alternatives(kind: inspect.Type) -> list[inspect.Type]:
    """What a value may be, other than null, with any records last."""
    if isinstance(kind, inspect.Metadata):
        return _alternatives(kind.type)
    if not isinstance(kind, inspect.UnionType):
        return [kind]
    parts = [one for part in kind.types for one in _alternatives(part)]
    parts = [one for one in parts if not isinstance(one, inspect.NoneType)]
    return sorted(parts, key=lambda one: isinstance(one, inspect.StructType))


def _whole(value: object, bounds: inspect.IntType) -> int | None:
    if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value.strip()):
        value = int(value.strip().replace("−", "-"))
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is not int or (bounds.ge is not None and value < bounds.ge):
        return None
    return value if bounds.le is None or value <= bounds.le else None


def _wanted(kind: inspect.Type) -> str:
    match kind:
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"a whole number from {least:,} to {most:,}"
        case inspect.IntType():
            return "a whole number"
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.StrType(max_length=most) if most == MAX_PROSE:
            return "text in quotes"
        case inspect.VarTupleType():
            return "a list in [ ]"
        case inspect.StructType():
            return f'an object such as {{"{kind.tag_field or kind.fields[0].encode_name}": …}}'
    return "a name in quotes"


def too_many(count: int, most: int) -> str:
    return f"has {count:,} entries, past the limit of {most:,}"


def describe(value: object) -> str:
    """A value of the wrong kind, for a message."""
    match value:
        case None:
            return "null"
        case bool() | int() | float():
            return str(value).lower()
        case str():
            return quote(value)
        case list() | tuple():
            return "a list"
        case dict():
            return "an object"
    return "binary data"
