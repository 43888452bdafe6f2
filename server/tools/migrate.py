"""`cardd migrate`: moves house from SQLite to PostgreSQL."""

from contextlib import ExitStack, suppress
from pathlib import Path

import click

from cardd.protocol.text import clean
from cardd.server.files import try_lock
from cardd.server.flags import data_option, db_option
from cardd.server.store import StoreError
from cardd.server.store.beside import open_beside
from cardd.server.store.postgres import require_psycopg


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
    from cardd.server.store.postgres.transfer import transfer

    with ExitStack() as stack:
        source = stack.enter_context(open_beside(data))
        # No server can be running in a folder that cannot be written.
        with suppress(OSError):
            lock = try_lock(data)
            if not lock.is_locked:
                raise StoreError("a server is using it. Stop that first")
            stack.callback(lock.release)
        try:
            return transfer(source, db)
        except StoreError as error:
            # Past `open_beside`, which would lay it at the source's door.
            raise click.ClickException(clean(str(error))) from None
