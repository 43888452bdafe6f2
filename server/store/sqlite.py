"""The database of a server on its own: one SQLite file.

A commit appends all of its moves and snapshots as one row of `recent_moves`, and they are filed by
room later. Filed at once, each move would cost a page of the `moves` table, written twice.
"""

import itertools
import os
import secrets
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import trio
from msgspec import Struct

from cardd.server.files import DATABASE_FILE
from cardd.server.store.database import Database, Sql, StoreError, Write, check_version
from cardd.server.store.players import add_missing_skeletons
from cardd.server.store.restore_detection import read_origin, reseed_open_tables, write_origin
from cardd.server.store.schema import APPLICATION_ID, MIGRATIONS

NO_MOVES = 1 << 62

# A room's moves are filed once this many saves have come since the first of them.
_SAVES_KEPT, _SAVES_KEPT_PER_ROOM = 32_000, 200
_SAVES_FOR_ONE_FILING = 8
_ROWS_IN_A_STATEMENT = 64
_STAMP_PREFIX = "cardd.stamp-"

_encode = msgspec.msgpack.Encoder().encode

READ_RECENT = "SELECT id, entries FROM recent_moves ORDER BY id"


class Entry(Struct, array_like=True, gc=False):
    """One save in a row of `recent_moves`. Those of schema 1 have no snapshot."""

    code: str
    moves: Sequence[tuple[int, bytes]]
    snapshot: bytes | None = None


class Run(Struct):
    """A room's moves from number `start` on. They override what `moves` has from there,
    and `snapshot`, if there is one, overrides what `snapshots` has."""

    first_row: int
    start: int
    records: list[bytes]
    snapshot: bytes | None = None


class RecentMoves:
    """Mirrors the table `recent_moves`, whose ids count saves.

    A reader looks at `runs` first and at `moves` second, and so misses nothing.
    """

    def __init__(self, rows: Iterable[tuple[int, bytes]]) -> None:
        self.runs: dict[str, Run] = {}
        """The oldest first."""
        self._last_row = 0
        try:
            for row, entries in rows:
                self.add_row(row, msgspec.msgpack.decode(entries, type=list[Entry]), ())
        except (msgspec.DecodeError, UnicodeError, TypeError):
            raise StoreError("its newest moves are damaged") from None

    def move_counts(self) -> dict[str, int]:
        return {
            code: run.start + len(run.records) for code, run in self.runs.items() if run.records
        }

    def plan(self, batch: Sequence[Write]) -> tuple[int, list[Entry], set[str]]:
        """The id and the entries of the batch's row, and the rooms to file along with it."""
        entries, due = [], set()
        for write in batch:
            if lease := write.lease:
                if write.moves or write.snapshot is not None:
                    entries.append(Entry(lease[0], write.moves, write.snapshot))
                if write.files_room:
                    due.add(lease[0])
        if entries:
            old = self._last_row - min(_SAVES_KEPT, _SAVES_KEPT_PER_ROOM * len(self.runs))
            few = 1 + len(entries) // _SAVES_FOR_ONE_FILING
            for code, run in itertools.islice(self.runs.items(), few):
                if run.first_row > old:
                    break
                due.add(code)
        return self._last_row + max(1, len(entries)), entries, due

    def append(self, db: Sql, row: int, entries: Sequence[Entry]) -> None:
        db.execute("INSERT OR REPLACE INTO recent_moves VALUES (?, ?)", (row, _encode(entries)))

    def file(self, db: Sql, row: int, entries: Sequence[Entry], codes: set[str]) -> None:
        """Files those rooms, with what `entries` adds to them, and drops the spent rows."""
        filed = {
            code: Run(row, run.start, run.records[:], run.snapshot)
            for code in codes
            if (run := self.runs.get(code))
        }
        _extend(filed, row, [entry for entry in entries if entry.code in codes])
        for code, run in filed.items():
            db.execute("DELETE FROM moves WHERE code = ? AND number >= ?", (code, run.start))
            for at in range(0, len(run.records), _ROWS_IN_A_STATEMENT):
                part = run.records[at : at + _ROWS_IN_A_STATEMENT]
                db.execute(_insert_of(len(part)), (code, run.start + at, *part))
            if run.snapshot is not None:
                db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?)", (code, run.snapshot))
        needed = next((run.first_row for code, run in self.runs.items() if code not in codes), row)
        db.execute("DELETE FROM recent_moves WHERE id < ?", (needed,))

    def add_row(self, row: int, entries: Sequence[Entry], filed: Iterable[str]) -> None:
        """Adds a row that has been committed, and forgets the rooms that were filed with it."""
        self._last_row = row
        _extend(self.runs, row, entries)
        for code in filed:
            self.runs.pop(code, None)


def _extend(runs: dict[str, Run], row: int, entries: Sequence[Entry]) -> None:
    for entry in entries:
        code = entry.code
        run = runs.get(code)
        if run is None:
            run = runs[code] = Run(row, NO_MOVES, [])
        for number, record in entry.moves:
            if run.start == NO_MOVES:
                run = runs[code] = Run(run.first_row, number, [], run.snapshot)
            elif number != run.start + len(run.records):
                # A move that is saved anew voids the later ones, and their snapshot.
                kept = run.records[: max(0, number - run.start)]
                run = runs[code] = Run(run.first_row, number - len(kept), kept)
            run.records.append(record)
        if entry.snapshot is not None:
            run.snapshot = entry.snapshot


@cache
def _insert_of(count: int) -> str:
    rows = ", ".join(f"({offset}, ?)" for offset in range(count))
    return f"INSERT OR FAIL INTO moves SELECT ?, ? + column1, column2 FROM (VALUES {rows})"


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
        """Files every room, at a clean stop. If that fails, the moves stay where they are."""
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
            recent.add_row(row, entries, due)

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
            # A new stamp, so that a copy made while this server ran is known for one.
            with suppress(OSError, sqlite3.Error), _stamping(writer, path):
                pass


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
        set_aside_foreign_log(path)
        connection = _connect(path)
        _migrate(connection)
        recent = RecentMoves(connection.execute(READ_RECENT))
        with _stamping(connection, path):
            add_missing_skeletons(connection)
            if _is_copy(connection, path):
                reseed_open_tables(connection, recent.move_counts())
        # Only now, since a backup is known by not being in this mode.
        connection.execute("PRAGMA journal_mode = WAL")
        # A restored copy may have come with wider rights. Some file systems have none to set.
        for ending in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{path}{ending}").chmod(0o600)
    except (OSError, sqlite3.Error, StoreError) as error:
        if connection:
            connection.close()
        raise StoreError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from None
    return connection, recent


def set_aside_foreign_log(path: Path) -> None:
    """Renames the write-ahead log of a database that a backup was copied over.

    SQLite would apply it to the backup. Call this first: closing a file drops its locks.
    """
    with path.open("rb") as file:
        uses_no_log = file.read(20)[18:] == b"\1\1"
    if uses_no_log:
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").replace(f"{path}-wal.old")


def _is_copy(connection: sqlite3.Connection, path: Path) -> bool:
    if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        return True
    origin = read_origin(connection)
    return origin is not None and all(origin != _identity(path, stamp) for stamp in _stamps(path))


def _stamps(path: Path) -> list[Path]:
    return list(path.parent.glob(f"{_STAMP_PREFIX}*"))


def _identity(path: Path, stamp: Path) -> str:
    """What no copy keeps. An inode alone may be used again, but no program can set a ctime."""
    return f"{path.stat().st_ino} {stamp.name} {stamp.stat().st_ctime_ns}"


@contextmanager
def _stamping(connection: sqlite3.Connection, path: Path) -> Iterator[None]:
    """A transaction that ends by tying the database to a new stamp, an empty file beside it."""
    old, stamp = _stamps(path), path.with_name(_STAMP_PREFIX + secrets.token_hex(8))
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
        stamp.touch(mode=0o600)
        with stamp.open("r+b") as file:
            os.fsync(file.fileno())
        write_origin(connection, _identity(path, stamp))
    for spent in old:
        spent.unlink()


def schema_version(connection: sqlite3.Connection) -> int:
    """How many migrations it has had. Raises `StoreError` if this version cannot use it."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    if owner != APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreError("it is another program's database")
    check_version(version, len(MIGRATIONS))
    return version


def _migrate(connection: sqlite3.Connection) -> None:
    version = schema_version(connection)
    if not version:
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    # Some builds would write zeros over each page of recent moves that has been filed.
    connection.execute("PRAGMA secure_delete = FAST")
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        marks = f"PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID};"
        connection.executescript(f"BEGIN; {migration} {marks} COMMIT;")
