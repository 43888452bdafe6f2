"""The record of any game as JSON Lines: a header, a line for each move, and the result."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from cardd.core.codec import union
from cardd.core.game import EVERYONE, Action, RoomRequest, Told
from cardd.core.match import AnyGame, Move
from cardd.protocol.file_decoding import MIB, BadFileError, decode_json
from cardd.protocol.messages import Result, explain

T = TypeVar("T")

FORMAT = 2
_NEW_IN_FORMAT_2 = ("forfeits", "reseeds")
_LONGEST_LINE = 16 * MIB


class RecordError(Exception):
    """A record that cannot be read, or that breaks the rules."""


class Header(Struct, frozen=True, kw_only=True):
    """The first line of a record: what was played, by whom, and with what chance.

    With a `secret` a record is whole. Without, it holds what `seat` or a spectator may know.
    `names` and `bots` cover all who ever sat; `setups` and `entropies` those who began the game.
    `stand_ins` are the seats in which a bot plays for a person, and `forfeits` those that rank
    last. `reseeds` are the secrets added after restores, each after the move that it counts from.
    """

    cardd_record: int = FORMAT
    game: str
    rules_version: int
    room: str
    finished: bool
    seat: int | None = None
    names: list[str]
    bots: list[bool]
    stand_ins: list[int] = []
    forfeits: list[int] = []
    options: dict[str, Any]
    setups: list[dict[str, Any] | None]
    commitment: str
    entropies: list[str | None]
    secret: str | None = None
    reseeds: list[tuple[int, str]] = []
    material: bytes = b""


class _Line(Struct, frozen=True, omit_defaults=True):
    seat: int | None = None
    action: dict[str, Any] | None = None
    request: RoomRequest | None = None
    events: list[dict[str, Any]] | None = None
    audiences: list[int] | None = None
    result: Result | None = None


class Entry(NamedTuple):
    """A move as it stands on line `line`. Its action is unread, since it may be no action."""

    line: int
    seat: int | None
    action: dict[str, Any] | RoomRequest | None
    told: list[Told]


def to_json(value: Any) -> str:
    """JSON in ASCII, so that nobody's text can break a line or command a terminal."""
    return json.dumps(_plain(value))


def write_record(header: Header, moves: Iterable[Move], result: Result | None) -> Iterator[str]:
    """The file's lines, in the oldest format that can hold it."""
    first = _plain(header)
    if not any(first[field] for field in _NEW_IN_FORMAT_2):
        first = {k: v for k, v in first.items() if k not in _NEW_IN_FORMAT_2} | {"cardd_record": 1}
    for line in chain([first], map(_line, moves), [_Line(result=result)] if result else []):
        yield to_json(line) + "\n"


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value, str_keys=True)


def _line(move: Move) -> _Line:
    audiences = [told.to for told in move.told]
    return _Line(
        seat=move.seat,
        action=_plain(move.action) if isinstance(move.action, Action) else None,
        request=move.action if isinstance(move.action, str) else None,
        events=[_plain(told.event) for told in move.told],
        audiences=audiences if set(audiences) - {EVERYONE} else None,
    )


class Reader:
    """Reads a file's parts, which hold whole lines, and raises `RecordError`.

    `result` is set once `entries` ends.
    """

    def __init__(self, parts: Iterable[str]) -> None:
        self._values = _values(parts)
        number, first = next(self._values, (1, None))
        version = first.get("cardd_record") if isinstance(first, dict) else None
        if version is None:
            raise RecordError("it does not begin with the header of a game that cardd exported")
        if isinstance(version, int) and version > FORMAT:
            raise RecordError(f"a newer cardd wrote it, in format {version}")
        self.header = header = _convert(first, Header, number)
        self.result: Result | None = None
        if not len(header.setups) == len(header.entropies) <= len(header.names) == len(header.bots):
            raise RecordError("its names, bots, setups and entropies do not match in number")
        for seat in (header.seat, *header.stand_ins, *header.forfeits):
            if seat is not None and not 0 <= seat < len(header.names):
                raise RecordError(f"its header has no name for seat {seat}")

    def entries(self, game: AnyGame) -> Iterator[Entry]:
        events_type: Any = list[union(game.event_types)]  # type: ignore[misc]
        for number, value in self._values:
            line = _convert(value, _Line, number)
            if self.result:
                raise RecordError(f"line {number} comes after the result; a file holds one game")
            if line.result:
                self._check_result(line.result, number)
                self.result = line.result
            elif line.events is None:
                raise RecordError(f"line {number} has neither events nor a result")
            else:
                events = _convert(line.events, events_type, number)
                yield Entry(
                    number, line.seat, _action_of(line, number), _told(events, line, number)
                )
        if self.header.finished and not self.result:
            raise RecordError("it is cut short: the game was finished, but the result is missing")

    def _check_result(self, result: Result, number: int) -> None:
        header = self.header
        if result.players != header.names:
            raise RecordError(f"line {number}: the result's players are not the header's names")
        if {*result.forfeits} - {*header.forfeits}:
            raise RecordError(f"line {number}: a forfeit of the result is not in the header")
        if not len(result.players) == len(result.ranks) == len(result.scores):
            raise RecordError(f"line {number}: the result needs a rank and a score for each player")


def _action_of(line: _Line, number: int) -> dict[str, Any] | RoomRequest | None:
    if line.action is not None and line.request:
        raise RecordError(f"line {number} has both an action and a request")
    return line.request or line.action


def _told(events: Sequence[Any], line: _Line, number: int) -> list[Told]:
    audiences = line.audiences or [EVERYONE] * len(events)
    if len(audiences) != len(events):
        raise RecordError(f"line {number} needs one audience for each event")
    return list(map(Told, events, audiences))


def _values(parts: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(chain.from_iterable(map(io.StringIO, parts)), 1):
        if len(line) > _LONGEST_LINE:
            raise RecordError(f"line {number} is past the limit of {_LONGEST_LINE // MIB} MiB")
        if line := line.strip():
            try:
                yield number, _with_integers(decode_json(line))
            except BadFileError as error:
                reason = str(error).removeprefix("line 1, ")
                raise RecordError(
                    f"line {number}, {reason}. Each line must be one whole JSON object."
                ) from None


def _with_integers(value: Any) -> Any:
    """Some programs that pass JSON along write 100 as 100.0."""
    if isinstance(value, dict):
        return {key: _with_integers(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_with_integers, value))
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def _convert(value: Any, kind: type[T], number: int) -> T:
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise RecordError(f"line {number}: {explain(error)}") from None
