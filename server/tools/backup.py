"""`cardd backup`: copies the database as it is at one moment."""

import sqlite3
from contextlib import closing
from pathlib import Path

import click

from cardd.protocol.text import clean
from cardd.server.files import failure, new_file
from cardd.server.flags import chosen_db, data_option, db_option
from cardd.server.store import StoreError
from cardd.server.store.tool_access import connect_sqlite


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_option
@db_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, data: Path, db: str | None, force: bool) -> None:
    """Copy all players and games to FILE. The server may be running.

    To restore, copy FILE into an empty folder as cardd.sqlite3, and give that folder as --data.
    """
    if chosen_db(db):
        raise click.UsageError("Back up a PostgreSQL database with its own pg_dump.")
    try:
        with connect_sqlite(data) as source, new_file(file, force, [data]) as draft:
            _write(source, draft, file)
    except StoreError as error:
        raise click.ClickException(clean(str(error))) from None
    click.echo(clean(f"Backed up {data} to {file}."))


def _write(source: sqlite3.Connection, draft: Path, file: Path) -> None:
    try:
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            # One file, with no write-ahead log to keep beside it.
            copy.execute("PRAGMA journal_mode = DELETE")
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        raise failure(file, f"cannot be written: {error}.") from None
    if verdict != "ok":
        raise failure(file, f"was not written: the database is damaged ({verdict}).")
