"""A game's typed records, to and from plain maps and stored bytes."""

import functools
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Raw, Struct

from cardd.core.game import Action, Chance, RoomRequest, Told
from cardd.core.kernels.match_kernel import Deal
from cardd.core.match import AnyGame, Match, Move, Tally
from cardd.core.options import unknown
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import explain

_encode = msgspec.msgpack.Encoder().encode


def union(types: Iterable[type]) -> Any:
    return functools.reduce(operator.or_, types)


class _Snapshot(Struct):
    state: Raw
    tally: Tally
    deal: Raw
    last_acts: Raw


class Codec:
    """The `decode_` methods raise `msgspec.DecodeError` on bytes that do not fit the game."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._actions = {str(kind.__struct_config__.tag): kind for kind in game.action_types}
        action: Any = union(game.action_types)
        event: Any = union(game.event_types)
        played: Any = action | RoomRequest | None
        decoder = msgspec.msgpack.Decoder
        self._state = decoder(game.state_type)
        self._told = decoder(list[tuple[event, int]])
        self._move = decoder(tuple[int | None, played, Raw])
        self._last_acts = decoder(dict[int, tuple[int, action]])

    def read_action(self, given: Mapping[str, Any]) -> Action:
        """The action in a client's map, or a `RefusalError`."""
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
        return _encode(move)

    def decode_move(self, data: bytes) -> Move:
        seat, action, told = self._move.decode(data)
        return Move(seat, action, self._decode_told(told))

    def encode_match(self, match: Match) -> bytes:
        state, deal, last_acts = (
            Raw(_encode(part)) for part in (match.state, list(match.deal), match.last_acts)
        )
        return _encode(_Snapshot(state, match.tally, deal, last_acts))

    def decode_match(self, data: bytes, key: bytes) -> Match:
        game, snapshot = self._game, msgspec.msgpack.decode(data, type=_Snapshot)
        state, tally = self._state.decode(snapshot.state), snapshot.tally
        deciding = () if tally.ended_early or game.is_over(state) else game.deciding(state)
        deal = Deal(self._decode_told(snapshot.deal))
        last_acts = self._last_acts.decode(snapshot.last_acts)
        return Match(
            game, key, state, tally, deciding, deal, last_acts, Chance(key, tally.chance_used)
        )

    def _decode_told(self, data: Raw) -> list[Told]:
        return [Told(event, to) for event, to in self._told.decode(data)]
