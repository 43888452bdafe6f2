"""A game's typed records, to and from plain maps and stored bytes."""

import functools
import operator
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from cardd.core.game import Action, Chance, Lineup, RoomRequest, Told
from cardd.core.kernels.match_kernel import Deal
from cardd.core.match import AnyGame, Match, Move, Tally
from cardd.core.options import unknown
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import explain

StateT = TypeVar("StateT")
ActionT = TypeVar("ActionT")
ToldT = TypeVar("ToldT")

_encode = msgspec.msgpack.Encoder().encode

# A longer move is stored compressed. A zlib stream begins with a byte that no list does.
_LONGEST_PLAIN_MOVE = 16 * 1024
_ZLIB = b"\x78"


def union(types: Iterable[type]) -> Any:
    return functools.reduce(operator.or_, types)


class _Snapshot(Struct, Generic[StateT, ActionT, ToldT], omit_defaults=True, gc=False):
    state: StateT
    tally: Tally
    last_acts: dict[int, tuple[int, ActionT]]
    deal: list[ToldT] = []


class Codec:
    """The `decode_` methods raise `msgspec.DecodeError` on bytes that do not fit the game."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._actions = {str(kind.__struct_config__.tag): kind for kind in game.action_types}
        action: Any = union(game.action_types)
        event: Any = union(game.event_types)
        played: Any = action | Lineup | RoomRequest | None
        decoder = msgspec.msgpack.Decoder
        self.decode_action: Callable[[Any], Action] = decoder(action).decode
        self._move = decoder(tuple[int | None, played, list[tuple[event, int]]])
        snapshot: Any = _Snapshot
        self._snapshot = decoder(snapshot[game.state_type, action, tuple[event, int]])

    def read_action(self, given: Action | Mapping[str, Any]) -> Action:
        """The action in a client's map, or a `RefusalError`."""
        if isinstance(given, Action):
            return given
        name = given.get("do")
        if not isinstance(name, str):
            raise RefusalError("An action needs a `do`, which is text.")
        if name not in self._actions:
            raise RefusalError(unknown("action", name, self._actions))
        try:
            return msgspec.convert(given, self._actions[name])
        except msgspec.ValidationError as error:
            raise RefusalError(f"Bad `{name}`: {explain(error)}") from None

    def encode_move(self, move: Move) -> bytes:
        data = _encode(move)
        return data if len(data) <= _LONGEST_PLAIN_MOVE else zlib.compress(data, 1)

    def decode_move(self, data: bytes) -> Move:
        if data[:1] == _ZLIB:
            try:
                data = zlib.decompress(data)
            except zlib.error as error:
                raise msgspec.DecodeError(str(error)) from None
        seat, action, told = self._move.decode(data)
        return Move(seat, action, [Told(event, to) for event, to in told])

    def encode_snapshot(self, match: Match) -> bytes:
        """The match without the events of its deal, which its moves hold."""
        return _encode(_Snapshot(match.state, match.tally, match.last_acts))

    def encode_match(self, match: Match) -> bytes:
        return _encode(_Snapshot(match.state, match.tally, match.last_acts, list(match.deal)))

    def decode_match(self, data: bytes, key: bytes) -> Match:
        game, snapshot = self._game, self._snapshot.decode(data)
        state, tally = snapshot.state, snapshot.tally
        deciding = () if tally.ended_early or game.is_over(state) else game.deciding(state)
        deal = Deal([Told(event, to) for event, to in snapshot.deal])
        chance = Chance(key, tally.chance_used)
        return Match(game, key, state, tally, deciding, deal, snapshot.last_acts, chance)
