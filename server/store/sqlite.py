"""The store of a server on its own: one SQLite file."""

import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

import trio

from cardd.server.files import DATABASE_FILE
from cardd.server.store.database import Database, StoreError, Write, check_version
from cardd.server.store.recent import READ_RECENT, RecentMoves
from cardd.server.store.schema import APPLICATION_ID, MIGRATIONS


class Sqlite(Database):
    def __init__(
        self, writer: sqlite3.Connection, reader: sqlite3.Connection, recent: RecentMoves
    ) -> None:
        super().__init__()
        self._writer, self._reader, self._recent = writer, reader, recent

    async def read(self, query: str, *values: object) -> list[Any]:
        try:
            return await trio.to_thread.run_sync(
                lambda: self._reader.execute(query, values).fetchall(), limiter=self._read_thread
            )
        except sqlite3.Error as error:
            raise self._refuse_read(error) from None

    async def moves(self, code: str, start: int, stop: int) -> list[bytes]:
        run = self._recent.runs.get(code)
        if run is None or stop <= run.start:
            return await super().moves(code, start, stop)
        newest = run.records[max(0, start - run.start) : stop - run.start]
        return await super().moves(code, start, run.start) + newest

    async def snapshot(self, code: str) -> bytes | None:
        run = self._recent.runs.get(code)
        return run.snapshot if run and run.snapshot is not None else await super().snapshot(code)

    def file_all(self) -> None:
        """At a clean stop. If it fails, the moves stay where they are."""
        with suppress(sqlite3.Error), self._writer as db:
            db.execute("BEGIN IMMEDIATE")
            self._recent.file(db, 1 << 62, (), set(self._recent.runs))

    def _transact(self, batch: Sequence[Write]) -> None:
        db, recent = self._writer, self._recent
        works = [write.work for write in batch if write.work]
        row, entries, due = recent.plan(batch)
        saves = any(write.lease for write in batch)
        try:
            with db:
                # Moves alone take one statement, which matters: each hands over the GIL.
                if works or due:
                    db.execute("BEGIN IMMEDIATE")
                for work in works:
                    work(db)
                if saves:
                    recent.append(db, row, entries)
                if due:
                    recent.file(db, row, entries, due)
        except sqlite3.Error:
            # A commit that reports a failure may have landed, and the rooms must then know it.
            if not self._has_landed(row):
                raise
        if saves:
            recent.take_in(row, entries, due)

    def _has_landed(self, row: int) -> bool:
        query = "SELECT 1 FROM recent_moves WHERE id = ?"
        return not self._writer.in_transaction and bool(
            self._writer.execute(query, (row,)).fetchall()
        )

    def _would_fail_any(self, error: Exception) -> bool:
        return isinstance(error, sqlite3.OperationalError)

    def _explain(self, write: Write, error: Exception) -> Exception:
        return self._refuse_write(error) if isinstance(error, sqlite3.Error) else error


@asynccontextmanager
async def open_sqlite(folder: Path) -> AsyncIterator[Database]:
    path = folder / DATABASE_FILE
    writer, recent = _prepare(path)
    with closing(writer), closing(_connect(path)) as reader:
        database = Sqlite(writer, reader, recent)
        try:
            async with database.committing():
                yield database
        finally:
            database.file_all()


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path, isolation_level=None, check_same_thread=False, cached_statements=256
    )


def _prepare(path: Path) -> tuple[sqlite3.Connection, RecentMoves]:
    """A connection to the database, which is made or migrated first."""
    connection = None
    try:
        if not path.exists():
            path.touch(mode=0o600)
        connection = _connect(path)
        _migrate(connection)
        recent = RecentMoves(connection.execute(READ_RECENT))
        # A restored copy may have come with wider rights. Some file systems have none to set.
        for ending in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{path}{ending}").chmod(0o600)
    except (OSError, sqlite3.Error, StoreError) as error:
        if connection:
            connection.close()
        raise StoreError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from None
    return connection, recent


def schema_version(connection: sqlite3.Connection) -> int:
    """Raises `StoreError` if the database is not one that this version can use."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    if owner != APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreError("it is another program's database")
    check_version(version, len(MIGRATIONS))
    return version


def _migrate(connection: sqlite3.Connection) -> None:
    version = schema_version(connection)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    # Some builds would write zeros over each page of recent moves that has been filed.
    connection.execute("PRAGMA secure_delete = FAST")
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        marks = f"PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID};"
        connection.executescript(f"BEGIN; {migration} {marks} COMMIT;")
