"""The server's queries: tables, their moves, snapshots and chat."""

import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import msgspec
import trio

from cardd.protocol.errors import RefusalError
from cardd.server.store.database import Database, Done, Sql, Write, until_done
from cardd.server.store.peers import Lease
from cardd.server.store.players import Players
from cardd.server.store.results import Results, write_results
from cardd.server.store.sqlite import open_sqlite
from cardd.server.store.tournaments import Tournaments
from cardd.server.table import Table

log = logging.getLogger(__name__)

# One that holds decks takes a tenth of a millisecond to decode.
_TABLES_IN_ONE_STEP = 32

_encode = msgspec.msgpack.Encoder().encode
_decode_table = msgspec.msgpack.Decoder(Table).decode


class Store:
    """All that a server keeps, in either database. Moves, snapshots and chat are opaque bytes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.peers = database.peers
        self.on_write_failure: Callable[[RefusalError], None] = lambda _: None
        database.on_write_failure = lambda refusal: self.on_write_failure(refusal)
        self.players = Players(database)
        self.results = Results(database)
        self.tournaments = Tournaments(database)

    async def add_table(self, table: Table, create_key: str | None, material: bytes) -> bool:
        """Stores a new table. False if the code was ever used, or the host has used the key."""
        # As bytes, since PostgreSQL has no NUL in text.
        key = None if create_key is None else create_key.encode()
        row = (table.code, table.host, key, table.status, time.time(), _encode(table))

        def insert(db: Sql) -> bool:
            query = "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
            if not db.execute(query, row).rowcount:
                # Unless an earlier try of this very write has landed.
                query = "SELECT record FROM tables WHERE code = ? AND creator = ?"
                found = db.execute(query, row[:2]).fetchone()
                return bool(found) and table.secret in found[0]
            _write_members(db, table)
            if material:
                query = "INSERT INTO materials VALUES (?, ?) ON CONFLICT DO NOTHING"
                db.execute(query, (table.material, material))
            return True

        return await self._database.write(insert)

    async def save(
        self,
        lease: Lease,
        table: Table | None = None,
        moves: Sequence[tuple[int, bytes]] = (),
        snapshot: bytes | None = None,
        chat: bytes | None = None,
    ) -> None:
        await until_done(lambda done: self.save_soon(lease, table, moves, snapshot, chat, done))

    def save_soon(
        self,
        lease: Lease,
        table: Table | None,
        moves: Sequence[tuple[int, bytes]],
        snapshot: bytes | None,
        chat: bytes | None,
        done: Done,
    ) -> None:
        """Stores all that is given, or none of it, and then calls `done` on the event loop.

        `snapshot` and `chat` each replace the room's last. A save of nothing at all says that
        the room leaves memory. A room's next moves must wait for `done`: they would leave a gap
        if these failed.
        """
        if table is None and chat is None:
            write = Write(done, lease, moves, snapshot, files_room=not moves)
        else:
            # Starting and ending change the table, so a game's first and last moves are filed.
            work = partial(_write_room, lease.code, table, chat)
            finished = bool(table and table.result)
            write = Write(done, lease, moves, snapshot, work, bool(table), finished)
        self._database.write_soon(write)

    async def table(self, code: str) -> Table | None:
        rows = await self._database.read("SELECT record FROM tables WHERE code = ?", code)
        return _decode_table(rows[0][0]) if rows else None

    async def material(self, table: Table) -> bytes:
        rows = await self._database.read(
            "SELECT content FROM materials WHERE hash = ?", table.material
        )
        content: bytes = rows[0][0]
        return content

    async def code_for_key(self, creator: str, create_key: str) -> str | None:
        rows = await self._database.read(
            "SELECT code FROM tables WHERE creator = ? AND create_key = ?",
            creator,
            create_key.encode(),
        )
        return rows[0][0] if rows else None

    async def open_tables(self, limit: int) -> list[Table]:
        """The tables that are not over: those that wait for players first, and the newest first."""
        return await self._tables(
            "WHERE status != 'over' ORDER BY status DESC, changed DESC LIMIT ?", limit
        )

    async def waiting_codes(self) -> list[str]:
        query = "SELECT code FROM tables WHERE status != 'over' AND status = 'waiting'"
        return [code for (code,) in await self._database.read(query)]

    async def tables_of(self, player: str) -> list[Table]:
        """Their open tables, the newest first."""
        return await self._tables(
            "JOIN members USING (code) WHERE player = ? ORDER BY changed DESC", player
        )

    async def moves(self, code: str, start: int, stop: int = 1 << 62) -> list[bytes]:
        return await self._database.moves(code, start, stop)

    async def snapshot(self, code: str) -> bytes | None:
        """The newest that was saved."""
        return await self._database.snapshot(code)

    async def chat(self, code: str) -> bytes | None:
        rows = await self._database.read("SELECT record FROM chats WHERE code = ?", code)
        return rows[0][0] if rows else None

    async def _tables(self, clauses: str, value: object) -> list[Table]:
        tables = []
        rows = await self._database.read(f"SELECT code, record FROM tables {clauses}", value)
        for number, (code, record) in enumerate(rows, 1):
            if not number % _TABLES_IN_ONE_STEP:
                await trio.lowlevel.checkpoint()
            try:
                tables.append(_decode_table(record))
            except (msgspec.DecodeError, UnicodeError, TypeError) as error:
                log.error("Room %s is damaged in the store: %s", code, error)
        return tables


@asynccontextmanager
async def open_store(folder: Path) -> AsyncIterator[Store]:
    """The store of a server on its own. Raises `StoreError`."""
    async with open_sqlite(folder) as database:
        yield Store(database)


def _write_room(code: str, table: Table | None, chat: bytes | None, db: Sql) -> None:
    if table:
        db.execute(
            "UPDATE tables SET status = ?, changed = ?, record = ? WHERE code = ?",
            (table.status, time.time(), _encode(table), code),
        )
        _write_members(db, table)
        if table.result:
            write_results(db, table)
    if chat is not None:
        db.execute(
            "INSERT INTO chats VALUES (?, ?)"
            " ON CONFLICT (code) DO UPDATE SET record = excluded.record",
            (code, chat),
        )


def _write_members(db: Sql, table: Table) -> None:
    db.execute("DELETE FROM members WHERE code = ?", (table.code,))
    if table.status != "over" and table.members:
        rows = ", ".join(["(?, ?)"] * len(table.members))
        values = [value for player in table.members for value in (player, table.code)]
        db.execute(f"INSERT INTO members VALUES {rows}", values)
