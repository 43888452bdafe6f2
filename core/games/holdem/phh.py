"""Reads hand histories in the PHH format, which is TOML, one hand at a time."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from cardd.core.games.holdem.hand import Hand
from cardd.protocol.text import quote

_MOST_PLAYERS = 23  # as many as one deck can serve
_MOST_CHARACTERS = 1 << 20
_MOST_KEY_PARTS = 8  # `tomllib` takes time and memory as the square of a key's parts.
_MOST_CHIPS = 10**15

_STRING_OR_COMMENT = (
    r'''"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"{3,5})?|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)|'[^'\n]*+'?|\#.*"""
)
# Strings and comments are matched only so that nothing inside them is taken for a heading.
_HEADING = re.compile(
    r"""^[ \t]*\[[ \t]*(?P<name>[^\W_][\w-]*|"[^"\n]*"|'[^'\n]*')[ \t]*\][ \t]*(?=\#|$)|"""
    + _STRING_OR_COMMENT,
    re.MULTILINE,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MOST_KEY_PARTS}}}")

_Chips = Annotated[int, Meta(ge=0, le=_MOST_CHIPS)]
_Blind = Annotated[int, Meta(ge=-_MOST_CHIPS, le=_MOST_CHIPS)]
_Stack = Annotated[int, Meta(ge=1, le=_MOST_CHIPS)]
_Fraction = Annotated[float, Meta(ge=0, le=_MOST_CHIPS)]


class HistoryError(Exception):
    """A history that cannot be read, or that breaks the rules."""


class HandRecord(Struct, frozen=True):
    """The fields of a hand that matter to the rules. Lists are by position, as in `Hand`.

    A negative blind is a post, such as that for a missed blind.
    """

    antes: list[_Chips]
    blinds_or_straddles: list[_Blind]
    min_bet: _Stack
    starting_stacks: Annotated[list[_Stack], Meta(min_length=2, max_length=_MOST_PLAYERS)]
    actions: list[str]
    ante_trimming_status: bool = False
    players: list[str] | None = None
    finishing_stacks: list[_Chips | _Fraction] | None = None


def begin_recorded(
    stacks: Sequence[int], antes: Sequence[int], blinds: Sequence[int], min_bet: int, dead: bool
) -> Hand:
    """`Hand.begin` for blinds as PHH has them, where a negative one is a post."""
    posts = [(position, -blind) for position, blind in enumerate(blinds) if blind < 0]
    return Hand.begin(stacks, antes, [max(0, blind) for blind in blinds], min_bet, dead, posts)


class Section(NamedTuple):
    """The text of one hand, its heading's name if it has one, and the line on which it starts."""

    name: str | None
    line: int
    text: str


def sections(text: str) -> Iterator[Section]:
    """Cuts a file at its headings, so that a long one is never parsed whole."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as in text pasted from a web page
    name, line, start = None, 1, 0
    for match in _HEADING.finditer(text):
        if match.end() - start > 2 * _MOST_CHARACTERS:
            break  # `read_hand` refuses what is left.
        if match["name"]:
            yield Section(name, line, text[start : match.start()])
            line += text.count("\n", start, match.start())
            name, start = match["name"].strip("\"'"), match.end()
    yield Section(name, line, text[start:])


def read_hand(section: Section) -> HandRecord | None:
    """None for the comments and blank lines that stand before the first heading."""
    fields = {key.lower(): _whole(value) for key, value in _parse_toml(section).items()}
    if not fields and section.name is None:
        return None
    variant = fields.get("variant")
    if not isinstance(variant, str):
        raise HistoryError("it has no variant, so it is not a PHH hand")
    if variant.strip().upper() != "NT":
        raise HistoryError(
            f"its variant is {quote(variant)}, and only no-limit Texas hold'em "
            '("NT") can be replayed'
        )
    try:
        record = msgspec.convert(fields, HandRecord)
    except msgspec.ValidationError as error:
        raise HistoryError(_plainly(error)) from None
    size = len(record.starting_stacks)
    for field in ("antes", "blinds_or_straddles", "players", "finishing_stacks"):
        values = getattr(record, field)
        if values is not None and len(values) != size:
            raise HistoryError(f"{field} has {len(values)} entries, but there are {size} players")
    if -min(record.blinds_or_straddles) > max(record.blinds_or_straddles):
        raise HistoryError("blinds_or_straddles has a post that is larger than every blind")
    return record


def _parse_toml(section: Section) -> dict[str, Any]:
    if len(section.text) > _MOST_CHARACTERS:
        raise HistoryError(
            f"it is longer than {_MOST_CHARACTERS:,} characters, the limit of a hand"
        )
    if _LONG_KEY.search(re.sub(_STRING_OR_COMMENT, "_", section.text)):
        raise HistoryError(f"it has a key of more than {_MOST_KEY_PARTS} dotted parts")
    try:
        return tomllib.loads(section.text)
    except RecursionError:
        raise HistoryError("its lists are nested too deeply") from None
    except ValueError as error:
        reason = re.sub(
            r"(?<=at line )\d+", lambda n: str(int(n[0]) + section.line - 1), str(error)
        )
        raise HistoryError(f"it is not valid TOML: {reason}") from None


def _whole(value: Any) -> Any:
    """Some programs write 100 chips as 100.0."""
    if isinstance(value, list):
        return [int(v) if isinstance(v, float) and v.is_integer() else v for v in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _plainly(error: msgspec.ValidationError) -> str:
    reason, _, where = str(error).replace("`", "").partition(" - at $.")
    if not where:
        return reason.replace("Object missing required field", "it lacks the field")
    if reason == "Expected int, got float":
        return f"{where} is not a whole number of chips"
    return f"{where}: {reason[0].lower()}{reason[1:]}"
