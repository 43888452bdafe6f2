"""`cardd migrate`: copies a SQLite store into an empty PostgreSQL database, whole or not at all."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from cardd.protocol.text import clean
from cardd.server.files import try_lock
from cardd.server.flags import data_option, db_option
from cardd.server.store.database import StoreError, require_psycopg
from cardd.server.store.restore_detection import COPIED, write_origin
from cardd.server.store.sqlite import READ_RECENT, RecentMoves
from cardd.server.store.tool_access import connect_sqlite

if TYPE_CHECKING:
    from cardd.server.store.postgres import Connection

Row = tuple[Any, ...]

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"


@click.command("migrate")
@data_option
@db_option
def command(data: Path, db: str | None) -> None:
    """Copy all players and games into an empty PostgreSQL database.

    Stop the server first. Its folder is left as it is.
    """
    if db is None:
        raise click.UsageError("Name the database to copy into with --db URL.")
    try:
        counts = _copy(data, db)
    except StoreError as error:
        raise click.ClickException(clean(str(error))) from None
    copied = ", ".join(f"{name}: {counts[name]:,}" for name in ("players", "tables", "moves"))
    click.echo(clean(f"Copied {data} and checked the copy ({copied})."))


def _copy(data: Path, db: str) -> dict[str, int]:
    require_psycopg()
    with ExitStack() as stack:
        source = stack.enter_context(connect_sqlite(data))
        # No server can be running in a folder that cannot be written.
        with suppress(OSError):
            lock = try_lock(data)
            if not lock.is_locked:
                raise StoreError("a server is using it. Stop that first")
            stack.callback(lock.release)
        try:
            return _transfer(source, db)
        except StoreError as error:
            # As a `StoreError`, `connect_sqlite` would blame the source for it.
            raise click.ClickException(clean(str(error))) from None


def _transfer(source: sqlite3.Connection, url: str) -> dict[str, int]:
    """Copies and counts each table's rows. Raises `StoreError`, or the source's own error."""
    from cardd.server.store.postgres import migrate, tool_transaction

    source.execute("BEGIN")
    names = [name for (name,) in source.execute(_TABLES) if name not in ("recent_moves", "origin")]
    recent = RecentMoves(source.execute(READ_RECENT))
    counts = {}
    with tool_transaction(url) as link:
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
        # The folder could be served again, and must not give away the copy's deals.
        write_origin(link, COPIED)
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


def _copied(link: "Connection", name: str, rows: Iterable[Row]) -> Iterator[Row]:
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
