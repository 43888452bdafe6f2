"""The database for a tool that works beside the server, whether or not that is running."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cardd.server.store.database import StoreError, schema_version
from cardd.server.store.store import DATABASE_FILE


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
