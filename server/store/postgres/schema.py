"""The store's tables in PostgreSQL's words, and those by which the servers agree."""

import re

from cardd.server.store.database import StoreError, check_version
from cardd.server.store.postgres.link import Link
from cardd.server.store.schema import MIGRATIONS

# Text sorts by its bytes in both, whatever the database's locale.
_WORDS = {
    "BLOB": "BYTEA",
    "REAL": "DOUBLE PRECISION",
    "TEXT": 'TEXT COLLATE "C"',
    "WITHOUT ROWID": "",
}
# What PostgreSQL adds to the migration of that number.
_ADDITIONS = {
    1: """
    DROP TABLE recent_moves;
    CREATE TABLE cardd_schema (version INTEGER NOT NULL);
    INSERT INTO cardd_schema VALUES (0);
    CREATE TABLE servers (
        id TEXT PRIMARY KEY,
        expires TIMESTAMPTZ NOT NULL,
        live BOOLEAN NOT NULL
    );
    CREATE TABLE leases (
        code TEXT PRIMARY KEY,
        server TEXT NOT NULL,
        epoch BIGINT NOT NULL
    );
    CREATE UNLOGGED TABLE mail (
        recipient TEXT NOT NULL,
        sender TEXT NOT NULL,
        number BIGINT NOT NULL,
        bodies BLOB NOT NULL
    );
    CREATE INDEX mail_by_recipient ON mail (recipient);
    -- Cutting off its empty end would lock the table.
    ALTER TABLE mail SET (vacuum_truncate = false);
    CREATE SEQUENCE numbers;
    """,
    2: """
    -- Every move replaces a snapshot. With room on its page, that leaves the index alone.
    ALTER TABLE snapshots SET (fillfactor = 50);
    """,
}


def schema_version(link: Link) -> int:
    """Raises `StoreError` if the database is not one that this version can use."""
    if link.connection.info.parameter_status("server_encoding") != "UTF8":
        raise StoreError("its encoding is not UTF8")
    query = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    tables = link.execute(query).fetchall()
    if not tables:
        return 0
    if ("cardd_schema",) not in tables:
        raise StoreError("it is another program's database")
    version: int = link.execute("SELECT version FROM cardd_schema").fetchall()[0][0]
    check_version(version, len(MIGRATIONS))
    return version


def migrate(link: Link) -> None:
    """Within a transaction. Of servers that start together, the first does it."""
    link.take_turn()
    version = schema_version(link)
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        script = migration + _ADDITIONS.get(number, "")
        link.execute(re.sub(rf"\b({'|'.join(_WORDS)})\b", lambda word: _WORDS[word[0]], script))
        link.execute("UPDATE cardd_schema SET version = ?", (number,))
