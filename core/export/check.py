"""Plays a whole record through the rules, with the chance that its secret gives."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec.structs import replace

from cardd.core.chance import game_key
from cardd.core.codec import Codec
from cardd.core.export.jsonl import Entry, Reader, RecordError, to_json
from cardd.core.game import Lineup, RefusalError, Standing, Told
from cardd.core.match import AnyGame, Match, Move
from cardd.protocol.text import shorten

_LONGEST_QUOTE = 300
_MOST_RESEEDS = 1000


def read_hex(text: str) -> str | None:
    """The 64 digits of a secret or a hash, however they were spaced when pasted."""
    digits = "".join(text.split()).lower()
    return digits if re.fullmatch("[0-9a-f]{64}", digits) else None


class RecordCheck:
    """Compares a record with what the rules give, move by move. It raises `RecordError`.

    `options` and `setups` are the header's, already checked.
    """

    def __init__(
        self, game: AnyGame, reader: Reader, secret: bytes, options: Any, setups: Sequence[Any]
    ) -> None:
        self._game, self._reader, self._codec = game, reader, Codec(game)
        entropies = [entropy for entropy in reader.header.entropies if entropy is not None]
        if len(entropies) != len(setups):
            raise RecordError("it has the secret, but not every player's entropy")
        reseeds = reader.header.reseeds
        if len(reseeds) > _MOST_RESEEDS:
            raise RecordError(f"its reseeds are past the limit of {_MOST_RESEEDS:,}")
        if any(move < 0 or read_hex(fresh) != fresh for move, fresh in reseeds):
            raise RecordError("each reseed needs a move's number and 64 hexadecimal digits")
        self._keys = {
            move: game_key(secret, entropies, reseeds, move) for move in {0, *dict(reseeds)}
        }
        self._options, self._entries = options, reader.entries(game)
        first = next(self._entries, None)
        if first is None or first.seat is not None or isinstance(first.action, str):
            raise RecordError("the start of the game, which has only events, is missing")
        lineup = self._lineup(first) if first.action else None
        self.match, start = Match.start(game, options, setups, self._keys[0], lineup)
        self._at_start = list(_compare(first, start.told))

    def standing(self) -> Standing | None:
        """The result of the moves so far, if they end the game."""
        header = self._reader.header
        return self.match.standing(header.stand_ins, header.forfeits) if self.match.over else None

    def differences(self) -> Iterator[str]:
        """Plays to the end, and says on the way where the record is not what the rules give."""
        reader = self._reader
        yield from self._at_start
        for entry in self._entries:
            yield from _compare(entry, self._play(entry).told)
        if self.match.seats != len(reader.header.names):
            yield f"the header names {len(reader.header.names)}, but {self.match.seats} played"
        recorded = Standing(reader.result.ranks, reader.result.scores) if reader.result else None
        computed = self.standing()
        if to_json(recorded) != to_json(computed):
            yield f"the file records {_tell(recorded)}, but the moves give {_tell(computed)}"

    def _play(self, entry: Entry) -> Move:
        seat, action, names = entry.seat, entry.action, self._reader.header.names
        if key := self._keys.get(self.match.tally.moves):
            self.match = replace(self.match, key=key)
        if seat is None and isinstance(action, dict) and self.match.tally.lineups:
            self.match, move = self.match.deal_next(self._options, self._lineup(entry))
            return move
        if seat is None or action is None:
            raise RecordError(f"line {entry.line} needs a seat, and an action or a request")
        if not 0 <= seat < min(len(names), self.match.seats + (action == "join")):
            raise RecordError(f"line {entry.line}: nobody has seat {seat}")
        try:
            self.match, move = self.match.play(
                seat, action if isinstance(action, str) else self._codec.read_action(action)
            )
        except RefusalError as refusal:
            raise RecordError(
                f"line {entry.line}, {_quote(action)} by {shorten(names[seat], 40)}, is illegal. "
                + refusal.message
            ) from None
        return move

    def _lineup(self, entry: Entry) -> Lineup:
        """A freezeout's hand, which is the one move that has no seat."""
        try:
            lineup = msgspec.convert(entry.action, Lineup)
        except msgspec.ValidationError:
            raise RecordError(f"line {entry.line} needs a seat") from None
        if not self._game.freezeout_options or max(lineup.seats) >= len(self._reader.header.names):
            raise RecordError(f"line {entry.line} has a lineup that this game cannot have")
        return lineup


def _compare(entry: Entry, computed: Sequence[Told]) -> Iterator[str]:
    for theirs, ours in zip_longest(entry.told, computed):
        recorded, given = (told and told.event for told in (theirs, ours))
        if to_json(recorded) != to_json(given):
            yield (
                f"line {entry.line} records {_quote(recorded)}, "
                f"but the secret and the rules give {_quote(given)}"
            )
        elif theirs.to != ours.to:
            yield f"line {entry.line} tells {_quote(recorded)} to other seats than the rules do"


def _quote(value: Any) -> str:
    return "nothing more" if value is None else shorten(to_json(value), _LONGEST_QUOTE)


def _tell(standing: Standing | None) -> str:
    return f"ranks {standing.ranks} and scores {standing.scores}" if standing else "no result"
