"""The database for a tool that works beside the server, whether or not that is running."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cardd.server.files import DATABASE_FILE
from cardd.server.store.database import Sql, StoreError
from cardd.server.store.postgres import require_psycopg
from cardd.server.store.sqlite import schema_version


@contextmanager
def open_beside(folder: Path) -> Iterator[sqlite3.Connection]:
    """Makes no database and migrates none. Raises `StoreError`."""
    path = folder.absolute() / DATABASE_FILE
    try:
        if not path.is_file():
            raise StoreError("there is no such file. Name the server's folder with --data")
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
def write_beside(where: Path | str) -> Iterator[Sql]:
    """One transaction, in a folder or at a postgresql:// URL. Raises `StoreError`."""
    if isinstance(where, Path):
        with open_beside(where) as connection, connection:
            yield connection
    else:
        with visit_postgres(where) as link:
            yield link


@contextmanager
def visit_postgres(url: str) -> Iterator[Sql]:
    require_psycopg()
    from cardd.server.store.postgres import link, schema

    with link.visit(url) as connection:
        if not schema.schema_version(connection):
            raise StoreError("it is empty")
        yield connection
