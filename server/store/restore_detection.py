"""Tells a restored database from the one that was last served, and gives its games fresh chance.

A copy would otherwise deal the cards that players have already seen. So the table `origin` holds
something that no copy shares with the original, and a server compares it when it starts.
"""

import logging
import secrets
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from cardd.server.store.database import Sql
from cardd.server.table import Table

log = logging.getLogger(__name__)

COPIED = "copied"
"""An origin that is no database's own."""

_OPEN_TABLES = """
    SELECT code, record, (SELECT coalesce(max(number) + 1, 0) FROM moves WHERE code = tables.code)
    FROM tables WHERE status != 'over'
"""


def read_origin(db: Sql) -> str | None:
    """None in a database that is new, or was of schema 1."""
    row = db.execute("SELECT identity FROM origin").fetchone()
    return row[0] if row else None


def write_origin(db: Sql, identity: str) -> None:
    db.execute("DELETE FROM origin")
    db.execute("INSERT INTO origin VALUES (?)", (identity,))


def reseed_open_tables(db: Sql, move_counts: Mapping[str, int]) -> None:
    """Adds a secret from each table's next move on. `move_counts` override those of `moves`."""
    rows = db.execute(_OPEN_TABLES).fetchall()
    for code, record, filed in rows:
        try:
            table = msgspec.msgpack.decode(record, type=Table)
        except (msgspec.DecodeError, UnicodeError, TypeError):
            continue  # Nobody can play at it.
        reseed = (move_counts.get(code, filed), secrets.token_hex(32))
        record = msgspec.msgpack.encode(replace(table, reseeds=(*table.reseeds, reseed)))
        db.execute("UPDATE tables SET record = ? WHERE code = ?", (record, code))
    if rows:
        log.info("The database is a copy, so its open tables (%d) get fresh chance", len(rows))
