"""One room's record in the store: written move by move, and read back after a restart."""

import logging
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import msgspec
from msgspec.structs import replace

from cardd.core.game import Event, Lineup, Told
from cardd.core.match import Match, Move
from cardd.server.catalog import HostedGame
from cardd.server.rooms.audience import ChatLine
from cardd.server.store import Done, Lease, Store
from cardd.server.table import Table

log = logging.getLogger(__name__)

_MOVES_IN_ONE_READ = 200


class ReplayError(Exception):
    """Today's rules do not give a stored game's events."""


def start_match(
    hosted: HostedGame, table: Table, lineup: Lineup | None = None
) -> tuple[Match, Move]:
    game, sitters = hosted.game, table.sitters[: table.seats_at_start]
    setups = [msgspec.convert(sitter.setup, game.setup_type) for sitter in sitters]
    return Match.start(game, table.typed_options(game), setups, table.chance_key(), lineup)


def replay_move(
    hosted: HostedGame, table: Table, match: Match | None, stored: bytes
) -> tuple[Match, Move]:
    """The match after a stored move, which must give the events that it gave then."""
    original = hosted.codec.decode_move(stored)
    match, move = _play_again(hosted, table, match, original)
    if not _is_same(hosted, move, original):
        raise ReplayError(
            f"move {match.tally.moves - 1}, played under rules version {table.version}, "
            f"gives other events under version {hosted.game.version}"
        )
    return match, move


def _play_again(
    hosted: HostedGame, table: Table, match: Match | None, original: Move
) -> tuple[Match, Move]:
    lineup = original.action if isinstance(original.action, Lineup) else None
    if match is None:
        return start_match(hosted, table, lineup)
    if lineup:
        return _with_current_key(match, table).deal_next(table.typed_options(hosted.game), lineup)
    if original.seat is None or original.action is None:
        raise ReplayError(f"move {match.tally.moves} is a second start")
    return _with_current_key(match, table).play(original.seat, original.action)


def _is_same(hosted: HostedGame, move: Move, original: Move) -> bool:
    """Compares them as they are read back, where a list and a tuple are alike."""
    codec = hosted.codec
    return move == original or codec.decode_move(codec.encode_move(move)) == original


def _with_current_key(match: Match, table: Table) -> Match:
    return replace(match, key=table.chance_key(match.tally.moves)) if table.reseeds else match


class Journal:
    """Each move is stored with the state that it led to, so that loading needs no rules."""

    def __init__(self, store: Store, hosted: HostedGame, code: str) -> None:
        self.lease = Lease(code)
        self._store, self._hosted, self._code = store, hosted, code

    def write(
        self,
        table: Table | None,
        match: Match | None,
        moves: Sequence[Move],
        chat: Sequence[ChatLine] | None,
        done: Done,
    ) -> None:
        """Stores what has changed, all of it or none, and then calls `done`."""
        codec, snapshot = self._hosted.codec, None
        rows: list[tuple[int, bytes]] = []
        if match is not None:
            first, snapshot = match.tally.moves - len(moves), codec.encode_snapshot(match)
            for move in moves:
                rows.append((first + len(rows), codec.encode_move(move)))
        lines = None if chat is None else msgspec.msgpack.encode(chat)
        self._store.save_soon(self.lease, table, rows, snapshot, lines, done)

    async def close(self) -> None:
        """Tells the store that the room leaves memory."""
        await self._store.save(self.lease)

    async def load(self, table: Table) -> tuple[Match, bool]:
        """The match, and whether it is exactly the one that was played.

        Moves past the snapshot, or all if it does not fit the game's types, are played again. If
        the rules have changed since, they may lead elsewhere.
        """
        match, exact = None, True
        if snapshot := await self._store.snapshot(self._code):
            try:
                match = await self.restore(table, snapshot)
            except msgspec.DecodeError as error:
                log.warning("Room %s is replayed from its start: %s", self._code, error)
        for stored in await self._store.moves(self._code, match.tally.moves if match else 0):
            try:
                match, _ = replay_move(self._hosted, table, match, stored)
            except ReplayError:
                if table.version == self._hosted.game.version:
                    raise
                original = self._hosted.codec.decode_move(stored)
                after, _ = _play_again(self._hosted, table, match, original)
                match, exact = after.as_if_told(match, original.told), False
        if match is None:
            raise ReplayError("it has no moves")
        return _with_current_key(match, table), exact

    async def restore(self, table: Table, snapshot: bytes) -> Match:
        """The match in a snapshot, with the events of its deal read from the stored moves."""
        match = self._hosted.codec.decode_match(snapshot, table.chance_key())
        deal: list[Told] = []
        async with aclosing(self._told_backwards(match)) as events:
            async for _, told in events:
                deal.append(told)
                if told.event.opens_deal:
                    break
        return _with_current_key(match.with_deal(deal[::-1]), table)

    async def chat(self) -> list[ChatLine]:
        stored = await self._store.chat(self._code)
        try:
            return msgspec.msgpack.decode(stored, type=list[ChatLine]) if stored else []
        except (msgspec.DecodeError, UnicodeError) as error:
            log.error("The chat of room %s is damaged in the store: %s", self._code, error)
            return []

    async def moves(self, start: int, stop: int) -> list[Move]:
        stored = await self._store.moves(self._code, start, stop) if stop > start else ()
        return [self._hosted.codec.decode_move(record) for record in stored]

    async def last_events(
        self, match: Match, seat: int | None, count: int
    ) -> list[tuple[int, Event]]:
        """The last `count` events that a seat was told, each after the number of its move."""
        found: list[tuple[int, Event]] = []
        async with aclosing(self._told_backwards(match)) as events:
            while len(found) < count and (entry := await anext(events, None)):
                if entry[1].reaches(seat):
                    found.append((entry[0], entry[1].event))
        return found[::-1]

    async def _told_backwards(self, match: Match) -> AsyncGenerator[tuple[int, Told], None]:
        for stop in range(match.tally.moves, 0, -_MOVES_IN_ONE_READ):
            start = max(0, stop - _MOVES_IN_ONE_READ)
            for number, move in reversed(list(enumerate(await self.moves(start, stop), start))):
                for told in reversed(move.told):
                    yield number, told
