"""Options and setups: read from the wire or from typed text, and described for forms and docs."""

import difflib
import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import inspect

from cardd.core.match import AnyGame
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import explain
from cardd.protocol.text import quote

T = TypeVar("T")

_SWITCH = {"off": False, "on": True, "no": False, "yes": True, "false": False, "true": True}
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_RANGE = re.compile(r"(?<=\d)(?:[-–]| to )(?=\d)")
_WORD = re.compile(r"[^\s,/\[\]]+")
_SCALARS = (inspect.BoolType, inspect.IntType, inspect.StrType, inspect.LiteralType)
_LISTS = (inspect.ListType, inspect.VarTupleType)


class Option(NamedTuple):
    """A field that a person can fill in on one line."""

    name: str
    help: str
    default: Any
    kind: inspect.Type
    title: str = ""

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    @property
    def choices(self) -> list[str]:
        if isinstance(self.kind, inspect.BoolType):
            return ["off", "on"]
        if isinstance(self.kind, inspect.LiteralType):
            return [str(value) for value in self.kind.values]
        return []

    @property
    def allowed(self) -> str:
        """Its values, in words."""
        return _allowed(self.kind)

    def read(self, text: str) -> Any:
        """The value that a person means by `text`."""
        try:
            return _read(self.kind, text.strip())
        except (ValueError, KeyError):
            raise RefusalError(
                f"{self.label} must be {self.allowed}, not {quote(text)}.", Code.BAD_OPTIONS
            ) from None


def show_value(value: Any) -> str:
    """As `Option.read` takes it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return ", ".join(map(show_value, value))
    return "" if value is None else str(value)


@functools.cache
def form_options(record_type: type) -> dict[str, Option]:
    """The fields of a record that fit on one line of a form, by name."""
    record = inspect.type_info(record_type)
    assert isinstance(record, inspect.StructType)
    options, hints = {}, get_type_hints(record_type)
    for field in record.fields:
        schema = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
        kind = _bare(field.type)
        if all(isinstance(part, _SCALARS) for part in _parts(kind)):
            default = field.default
            if field.default_factory is not msgspec.NODEFAULT:
                default = field.default_factory()
            help_line, title = ((schema or {}).get(key, "") for key in ("description", "title"))
            if isinstance(kind, inspect.LiteralType):
                kind = inspect.LiteralType(_literal_values(hints[field.name]))
            options[field.name] = Option(field.name, help_line, default, kind, title)
    return options


def read_record(record_type: type[T], given: Mapping[str, Any] | None, what: str) -> T:
    """Options or a setup. A misspelt name is refused, since a default would silently stand in."""
    given = given or {}
    known = record_type.__struct_fields__  # type: ignore[attr-defined]
    for name in given:
        if name not in known:
            raise RefusalError(unknown(what, str(name), known), Code.BAD_OPTIONS)
    try:
        return msgspec.convert(given, record_type)
    except msgspec.ValidationError as error:
        raise RefusalError(f"Bad {what}: {explain(error)}", Code.BAD_OPTIONS) from None


def read_typed(record_type: type, given: Mapping[str, Any] | None) -> dict[str, Any]:
    """`given`, with the names and values that came as a person types them put in proper form."""
    options = form_options(record_type)
    values = {}
    for typed_name, value in (given or {}).items():
        name = typed_name.strip().lower().replace("-", "_")
        values[name] = (
            options[name].read(value) if name in options and type(value) is str else value
        )
    return values


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The sentence for a name that is none of `known`."""
    names = list(known)
    nearest = difflib.get_close_matches(name[:100].lower(), names, 1)
    advice = f'Did you mean "{nearest[0]}"?' if nearest else f"Known: {', '.join(names) or 'none'}."
    return f"There is no {what} {quote(name)}. {advice}"


def _literal_values(hint: Any) -> tuple[Any, ...]:
    """In the order that their author wrote them, which msgspec does not keep."""
    if get_origin(hint) is Literal:
        return get_args(hint)
    return tuple(value for part in get_args(hint) for value in _literal_values(part))


def _bare(kind: inspect.Type) -> inspect.Type:
    """Without its metadata, and without None as an alternative."""
    if isinstance(kind, inspect.Metadata):
        return _bare(kind.type)
    if isinstance(kind, inspect.UnionType):
        others = [part for part in kind.types if not isinstance(part, inspect.NoneType)]
        return _bare(others[0]) if len(others) == 1 else kind
    return kind


def _parts(kind: inspect.Type) -> list[inspect.Type]:
    if isinstance(kind, inspect.TupleType):
        return [_bare(part) for part in kind.item_types]
    return [_bare(kind.item_type)] if isinstance(kind, _LISTS) else [kind]


def _read(kind: inspect.Type, text: str) -> Any:
    if isinstance(kind, inspect.BoolType):
        return _SWITCH[text.lower()]
    if isinstance(kind, inspect.LiteralType):
        return {str(value).lower(): value for value in kind.values}[text.lower()]
    if isinstance(kind, inspect.IntType):
        number = int(_THOUSANDS.sub("", text))
        if (kind.ge is not None and number < kind.ge) or (kind.le is not None and number > kind.le):
            raise ValueError(text)
        return number
    if isinstance(kind, inspect.StrType):
        return text
    if isinstance(kind, inspect.TupleType):
        text = _RANGE.sub("/", text)
    words = _WORD.findall(text)
    # "100,200" is two numbers, and so is "1,000/2,000".
    if isinstance(kind, inspect.TupleType) and len(words) > len(kind.item_types):
        words = _WORD.findall(_THOUSANDS.sub("", text))
    parts = _parts(kind) * (len(words) if isinstance(kind, _LISTS) else 1)
    return [_read(part, word) for part, word in zip(parts, words, strict=True)]


def _allowed(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.BoolType):
        return "on or off"
    if isinstance(kind, inspect.LiteralType):
        return "one of " + ", ".join(map(str, kind.values))
    if isinstance(kind, inspect.IntType):
        bounded = kind.ge is not None and kind.le is not None
        return f"{kind.ge:,} to {kind.le:,}" if bounded else "a whole number"
    if isinstance(kind, inspect.StrType):
        return "text"
    parts = _parts(kind)
    count = "a list" if isinstance(kind, _LISTS) else f"{len(parts)} values"
    return f"{count}, each {' and '.join(dict.fromkeys(map(_allowed, parts)))}"


def read_options(game: AnyGame, given: Mapping[str, Any] | None, seats: int) -> Any:
    if not game.min_seats <= seats <= game.max_seats:
        counts = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
        raise RefusalError(f"{game.title} takes {counts} players, not {seats}.", Code.BAD_OPTIONS)
    options = read_record(game.options_type, given, "option")
    with _as_bad_options():
        game.check_options(options, seats)
    return options


def read_setup(game: AnyGame, options: Any, given: Mapping[str, Any] | None) -> Any:
    setup = read_record(game.setup_type, given, "setup field")
    with _as_bad_options():
        game.check_setup(options, setup)
    return setup


@contextmanager
def _as_bad_options() -> Iterator[None]:
    """A game that names no code would be saying that a move was illegal."""
    try:
        yield
    except RefusalError as refusal:
        if refusal.code != Code.ILLEGAL:
            raise
        raise RefusalError(refusal.message, Code.BAD_OPTIONS) from None
