"""The store as tools see it: read-only, whether or not a server is using it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cardd.server.files import DATABASE_FILE
from cardd.server.store.beside import visit_postgres
from cardd.server.store.database import StoreError
from cardd.server.store.recent import READ_RECENT, RecentMoves, Run
from cardd.server.store.schema import APPLICATION_ID, MIGRATIONS
from cardd.server.table import Table


class Listed(NamedTuple):
    """`changed` is in seconds since the epoch. `table` is None if its record is damaged."""

    code: str
    changed: float
    table: Table | None


class Archive:
    """Its methods raise `StoreError` if the database cannot be read."""

    def __init__(self, where: Path | str) -> None:
        """A folder, or a postgresql:// URL."""
        self._source = where / DATABASE_FILE if isinstance(where, Path) else where
        self._name = self._source if isinstance(where, Path) else "the database"

    def exists(self) -> bool:
        try:
            return isinstance(self._source, str) or self._source.is_file()
        except OSError as error:
            raise StoreError(f"Cannot read {self._name}: {error.strerror}.") from None

    def games(self) -> list[Listed]:
        """The tables at which play began, the newest last."""
        rows = self._read(
            "SELECT code, changed, record FROM tables"
            " WHERE EXISTS (SELECT 1 FROM moves WHERE moves.code = tables.code) ORDER BY changed"
        )
        return [Listed(code, changed, _decode(record)) for code, changed, record in rows]

    def table(self, code: str) -> Table | None:
        for (record,) in self._read("SELECT record FROM tables WHERE code = ?", code):
            if table := _decode(record):
                return table
            raise StoreError(f"Table {code} is damaged in {self._name}.")
        return None

    def moves(self, code: str) -> list[bytes]:
        recent = self._read(READ_RECENT) if isinstance(self._source, Path) else ()
        try:
            run = RecentMoves(recent).runs.get(code) or Run(0, 1 << 62, [])
        except StoreError as error:
            raise StoreError(f"Cannot read {self._name}: {error}.") from None
        query = "SELECT record FROM moves WHERE code = ? AND number < ? ORDER BY number"
        return [record for (record,) in self._read(query, code, run.start)] + run.records

    def material(self, table: Table) -> bytes:
        for (content,) in self._read(
            "SELECT content FROM materials WHERE hash = ?", table.material
        ):
            return bytes(content)
        raise StoreError(f"The definitions of table {table.code} are missing from {self._name}.")

    def _read(self, query: str, *values: object) -> list[Any]:
        if isinstance(self._source, str):
            with visit_postgres(self._source) as link:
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
