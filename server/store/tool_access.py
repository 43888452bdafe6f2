"""The database as command-line tools use it: blocking, and whether or not a server is running."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cardd.core.tournament.state import Tournament
from cardd.server.files import DATABASE_FILE
from cardd.server.store.database import Sql, StoreError, require_psycopg
from cardd.server.store.schema import APPLICATION_ID, MIGRATIONS
from cardd.server.store.sqlite import (
    NO_MOVES,
    READ_RECENT,
    RecentMoves,
    Run,
    schema_version,
    set_aside_foreign_log,
)
from cardd.server.store.tournaments import READ_PARTS, READ_PROGRESS, decode_parts, decode_progress
from cardd.server.table import Table

_MOVES_IN_ONE_READ = 2000


class ListedGame(NamedTuple):
    """A game, and when it last changed. `table` is None if its record is damaged."""

    code: str
    changed: float
    table: Table | None


class StoreReader:
    """Reads games of any released schema, and writes nothing. Raises `StoreError`."""

    def __init__(self, where: Path | str) -> None:
        """A folder, or a postgresql:// URL."""
        self._source = where / DATABASE_FILE if isinstance(where, Path) else where
        self._name = self._source if isinstance(where, Path) else "the database"

    def exists(self) -> bool:
        try:
            return isinstance(self._source, str) or self._source.is_file()
        except OSError as error:
            raise StoreError(f"Cannot read {self._name}: {error.strerror}.") from None

    def games(self) -> list[ListedGame]:
        """The tables at which play began, the newest last."""
        rows = self._read(
            "SELECT code, changed, record FROM tables"
            " WHERE EXISTS (SELECT 1 FROM moves WHERE moves.code = tables.code) ORDER BY changed"
        )
        return [ListedGame(code, changed, _decode(record)) for code, changed, record in rows]

    def table(self, code: str) -> Table | None:
        for (record,) in self._read("SELECT record FROM tables WHERE code = ?", code):
            if table := _decode(record):
                return table
            raise StoreError(f"Table {code} is damaged in {self._name}.")
        return None

    def moves(self, code: str) -> Iterator[bytes]:
        """The moves that there are now. They are read in parts, as they are taken."""
        recent = self._read(READ_RECENT) if isinstance(self._source, Path) else ()
        try:
            run = RecentMoves(recent).runs.get(code) or Run(0, NO_MOVES, [])
        except StoreError as error:
            raise StoreError(f"Cannot read {self._name}: {error}.") from None
        below = "FROM moves WHERE code = ? AND number < ?"
        [(filed,)] = self._read(f"SELECT COALESCE(MAX(number) + 1, 0) {below}", code, run.start)
        query = f"SELECT record {below} AND number >= ? ORDER BY number"
        parts = (
            self._read(query, code, min(start + _MOVES_IN_ONE_READ, filed), start)
            for start in range(0, filed, _MOVES_IN_ONE_READ)
        )
        return chain((record for part in parts for (record,) in part), run.records)

    def tournament(self, code: str) -> Tournament | None:
        for _, record in self._read(READ_PROGRESS, code):
            progress = decode_progress(record)
            parts = self._read(READ_PARTS, code, 0, progress.first_kept)
            return Tournament(progress, decode_parts(parts))
        return None

    def material(self, table: Table) -> bytes:
        for (content,) in self._read(
            "SELECT content FROM materials WHERE hash = ?", table.material
        ):
            return bytes(content)
        raise StoreError(f"The definitions of table {table.code} are missing from {self._name}.")

    def _read(self, query: str, *values: object) -> list[Any]:
        if isinstance(self._source, str):
            with _postgres_transaction(self._source) as link:
                return link.execute(query, values).fetchall()
        try:
            path = self._source.resolve()
            # Without a write-ahead log no server has the database open, and even a read-only
            # connection would make one. If a server starts meanwhile, the read is done again.
            before = path.stat().st_mtime_ns
            if not Path(f"{path}-wal").exists():
                rows = _query(f"{path.as_uri()}?immutable=1", query, values)
                if path.stat().st_mtime_ns == before:
                    return rows
            return _query(f"{path.as_uri()}?mode=ro", query, values)
        except (OSError, sqlite3.Error, StoreError) as error:
            reason = getattr(error, "strerror", error)
            raise StoreError(f"Cannot read {self._name}: {reason}.") from None


def _query(uri: str, query: str, values: tuple[object, ...]) -> list[Any]:
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise StoreError("it is not a database of cardd's")
        if connection.execute("PRAGMA user_version").fetchone()[0] > len(MIGRATIONS):
            raise StoreError("a newer cardd wrote it")
        return connection.execute(query, values).fetchall()


def _decode(record: bytes) -> Table | None:
    try:
        return msgspec.msgpack.decode(record, type=Table)
    except (msgspec.DecodeError, UnicodeError, TypeError):
        return None


@contextmanager
def connect_sqlite(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection to a folder's database. It makes none and migrates none. Raises `StoreError`."""
    path = folder.absolute() / DATABASE_FILE
    try:
        if not path.is_file():
            raise StoreError("there is no such file. Name the server's folder with --data")
        set_aside_foreign_log(path)
        # On a read-only disk SQLite could not make the write-ahead log that it looks for.
        frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        uri = f"{path.as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
        with closing(sqlite3.connect(uri, uri=True, isolation_level="IMMEDIATE")) as connection:
            if not schema_version(connection):
                raise StoreError("it is empty")
            yield connection
    except (OSError, sqlite3.Error, StoreError) as error:
        raise StoreError(f"Cannot use {path}: {getattr(error, 'strerror', error)}.") from None


@contextmanager
def write_transaction(where: Path | str) -> Iterator[Sql]:
    """One transaction, in a folder or at a postgresql:// URL. Raises `StoreError`."""
    if isinstance(where, Path):
        with connect_sqlite(where) as connection, connection:
            yield connection
    else:
        with _postgres_transaction(where) as link:
            yield link


@contextmanager
def _postgres_transaction(url: str) -> Iterator[Sql]:
    require_psycopg()
    from cardd.server.store import postgres

    with postgres.tool_transaction(url) as connection:
        if not postgres.schema_version(connection):
            raise StoreError("it is empty")
        yield connection
