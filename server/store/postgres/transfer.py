"""Copies a SQLite store into an empty PostgreSQL database: all of it, checked, or nothing."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import msgspec

from cardd.server.store.database import StoreError
from cardd.server.store.postgres.link import Link, visit
from cardd.server.store.postgres.schema import migrate
from cardd.server.store.recent import READ_RECENT, RecentMoves

Row = tuple[Any, ...]

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"


def transfer(source: sqlite3.Connection, url: str) -> dict[str, int]:
    """The rows of each table. Raises `StoreError`, or the source's own error."""
    source.execute("BEGIN")
    names = [name for (name,) in source.execute(_TABLES) if name != "recent_moves"]
    recent = RecentMoves(source.execute(READ_RECENT))
    counts = {}
    with visit(url) as link:
        migrate(link)
        if link.execute("SELECT 1 FROM servers WHERE live AND expires > now()").fetchone():
            raise StoreError("a server is using it. Stop that first")
        if any(link.execute(f'SELECT 1 FROM "{name}" LIMIT 1').fetchone() for name in names):
            raise StoreError("it is not empty")
        for name in names:
            rows = source.execute(f'SELECT * FROM "{name}"')
            merge = {"moves": _all_moves, "snapshots": _all_snapshots}.get(name)
            sent = _digest(_copied(link, name, merge(recent, rows) if merge else rows))
            with closing(link.connection.cursor("copied", binary=True)) as stored:
                stored.itersize = 2000
                if _digest(stored.execute(f'SELECT * FROM "{name}"')) != sent:
                    raise StoreError(f"its {name} differ from the source's, so nothing was kept")
            link.execute(f'ANALYZE "{name}"')
            counts[name] = sent[0]
    return counts


def _all_moves(recent: RecentMoves, filed: Iterable[Row]) -> Iterator[Row]:
    for code, number, record in filed:
        if code not in recent.runs or number < recent.runs[code].start:
            yield code, number, record
    for code, run in recent.runs.items():
        for number, record in enumerate(run.records, run.start):
            yield code, number, record


def _all_snapshots(recent: RecentMoves, filed: Iterable[Row]) -> Iterator[Row]:
    newest = {code: run.snapshot for code, run in recent.runs.items() if run.snapshot is not None}
    yield from (row for row in filed if row[0] not in newest)
    yield from newest.items()


def _copied(link: Link, name: str, rows: Iterable[Row]) -> Iterator[Row]:
    with link.connection.cursor() as cursor, cursor.copy(f'COPY "{name}" FROM STDIN') as copy:
        for row in rows:
            copy.write_row(row)
            yield row


def _digest(rows: Iterable[Row]) -> tuple[int, int]:
    """How many there are, and a sum of their hashes, in which their order plays no part."""
    count = total = 0
    for row in rows:
        count += 1
        total += int.from_bytes(hashlib.blake2b(msgspec.msgpack.encode(row)).digest())
    return count, total
