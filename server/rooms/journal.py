"""One room's record in the store: written move by move, and read back after a restart."""

import logging
from collections.abc import Callable, Sequence

import msgspec

from cardd.core.game import Event
from cardd.core.match import Match, Move
from cardd.server.catalog import HostedGame
from cardd.server.store import Lease, Store
from cardd.server.table import Table

log = logging.getLogger(__name__)

MOVES_BETWEEN_SNAPSHOTS = 200
_MOVES_IN_ONE_READ = 200


class ReplayError(Exception):
    """Today's rules do not give a stored game's events."""


def start_match(hosted: HostedGame, table: Table) -> tuple[Match, Move]:
    game, sitters = hosted.game, table.sitters[: table.seats_at_start]
    options = msgspec.convert(table.options, game.options_type)
    setups = [msgspec.convert(sitter.setup, game.setup_type) for sitter in sitters]
    return Match.start(game, options, setups, table.chance_key())


def replay_move(
    hosted: HostedGame, table: Table, match: Match | None, stored: bytes
) -> tuple[Match, Move]:
    """The match after a stored move, which must give the events that it gave then."""
    codec = hosted.codec
    original = codec.decode_move(stored)
    if match is None:
        match, move = start_match(hosted, table)
    elif original.seat is None or original.action is None:
        raise ReplayError(f"move {match.tally.moves} is a second start")
    else:
        match, move = match.play(original.seat, original.action)
    again = codec.encode_move(move)
    # Decoded, so that a field added to an event since then takes its default.
    if again != stored and codec.decode_move(again) != original:
        raise ReplayError(
            f"move {match.tally.moves - 1}, played under rules version {table.version}, "
            f"gives other events under version {hosted.game.version}"
        )
    return match, move


class Journal:
    def __init__(self, store: Store, hosted: HostedGame, code: str) -> None:
        self.lease = Lease(code)
        self._store, self._hosted, self._code = store, hosted, code
        self._moves_in_snapshot, self._snapshot_due = 0, MOVES_BETWEEN_SNAPSHOTS

    async def write(self, table: Table | None, match: Match | None, moves: Sequence[Move]) -> None:
        """Stores a changed table, and the `moves` that led to `match`."""
        await self._store.save(self.lease, table, *self._records(match, moves))

    def write_soon(
        self, match: Match, move: Move, done: Callable[[Exception | None], None]
    ) -> None:
        """For a move that neither changes the table nor ends the game."""
        codec, count = self._hosted.codec, match.tally.moves
        snapshot = self._snapshot(match) if count >= self._snapshot_due else None
        rows = ((count - 1, codec.encode_move(move)),)
        self._store.save_soon(self.lease, None, rows, snapshot, None, done)

    def _records(
        self, match: Match | None, moves: Sequence[Move]
    ) -> tuple[list[tuple[int, bytes]], bytes | None]:
        if match is None or not moves:
            return [], None
        codec, count = self._hosted.codec, match.tally.moves
        rows = list(enumerate(map(codec.encode_move, moves), count - len(moves)))
        return rows, self._snapshot(match) if count >= self._snapshot_due or match.over else None

    def _snapshot(self, match: Match) -> bytes:
        """One holds the whole deal, so a deal without end must have fewer and fewer of them."""
        self._snapshot_due = match.tally.moves + max(MOVES_BETWEEN_SNAPSHOTS, len(match.deal) // 2)
        return self._hosted.codec.encode_match(match)

    async def put_away(self, match: Match) -> None:
        """A last snapshot, so that the game goes on from here even if its rules are corrected."""
        if match.tally.moves > self._moves_in_snapshot and not match.over:
            await self._store.save(self.lease, snapshot=self._hosted.codec.encode_match(match))
            self._moves_in_snapshot = match.tally.moves

    async def load(self, table: Table) -> Match:
        match = await self._from_snapshot(table)
        self._moves_in_snapshot = match.tally.moves if match else 0
        self._snapshot_due = self._moves_in_snapshot + MOVES_BETWEEN_SNAPSHOTS
        for stored in await self._store.moves(self._code, self._moves_in_snapshot):
            match, _ = replay_move(self._hosted, table, match, stored)
        if match is None:
            raise ReplayError("it has no moves")
        return match

    async def moves(self, start: int, stop: int) -> list[Move]:
        stored = await self._store.moves(self._code, start, stop) if stop > start else ()
        return [self._hosted.codec.decode_move(record) for record in stored]

    async def _from_snapshot(self, table: Table) -> Match | None:
        snapshot = await self._store.snapshot(self._code)
        if snapshot is None:
            return None
        try:
            return self._hosted.codec.decode_match(snapshot, table.chance_key())
        except msgspec.DecodeError as error:
            log.warning("Room %s is replayed from its start: its snapshot: %s", self._code, error)
            return None

    async def last_events(
        self, match: Match, seat: int | None, count: int
    ) -> list[tuple[int, Event]]:
        """The last `count` events that a seat was told, each after the number of its move."""
        found: list[tuple[int, Event]] = []
        stop = match.tally.moves
        while stop > 0 and len(found) < count:
            start = max(0, stop - _MOVES_IN_ONE_READ)
            found[:0] = [
                (number, told.event)
                for number, move in enumerate(await self.moves(start, stop), start)
                for told in move.told
                if told.reaches(seat)
            ]
            stop = start
        return found[max(0, len(found) - count) :]
