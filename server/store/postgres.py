"""A blocking connection to PostgreSQL, and the schema there. It needs psycopg."""

import logging
import re
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from cardd.server.store.database import StoreError, check_version
from cardd.server.store.players import add_missing_skeletons
from cardd.server.store.restore_detection import read_origin, reseed_open_tables, write_origin
from cardd.server.store.schema import MIGRATIONS

Query = tuple[str, Sequence[Any]]

# It warns of its own tidying up after an error that we report ourselves.
logging.getLogger("psycopg").setLevel(logging.ERROR)

# Each may be overridden in the URL.
_DEFAULTS = {
    "application_name": "cardd",
    "connect_timeout": "3",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "keepalives_count": "3",
    "tcp_user_timeout": "5000",
}
# A frozen server loses its locks well within its lease, and before others tire of waiting.
_SETTINGS = """
    SET idle_in_transaction_session_timeout = '2s';
    SET lock_timeout = '4s';
    SET statement_timeout = '5s';
    SET tcp_user_timeout = '10s';
    SET tcp_keepalives_idle = '10s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') != 'remote_apply'
"""
# A dump makes new tables, a template a new database, and recovery or failover a new timeline.
_IDENTITY = """
    SELECT concat_ws(' ', system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
                     pg_database.oid, 'tables'::regclass::oid)
    FROM pg_control_system(), pg_database WHERE datname = current_database()
"""
# Schema 1 has no origin. It made each key with its table, and a dump makes all the tables first.
_CAME_FROM_A_DUMP = "SELECT 'players_pkey'::regclass::oid > 'tokens'::regclass::oid"
_BAD_URL = (
    "its URL is not like postgresql://USER:PASSWORD@HOST:PORT/NAME. "
    "In a password, write @ as %40, / as %2F and % as %25"
)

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
    ALTER TABLE mail RENAME TO peer_messages;
    """,
}


class Connection:
    """One connection, for use in threads. Nothing on it waits for ever."""

    def __init__(self, url: str) -> None:
        self.connection = psycopg.connect(autocommit=True, **_parameters(url))
        # A handle of our own, which stays valid when libpq closes its one.
        self.socket = socket.fromfd(self.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        self.busy_since: float | None = None
        self._in_use = threading.Lock()
        try:
            self.connection.execute(_SETTINGS)
        except BaseException:
            self.close()
            raise

    def execute(self, query: str, values: Sequence[Any] = (), /) -> psycopg.Cursor[Any]:
        with self._busy():
            return self._send(query, values)

    def fetch_each(self, queries: Sequence[Query]) -> list[list[Any]]:
        """The rows of each query, in one round trip."""
        with self._busy(), self.connection.pipeline() if len(queries) > 1 else nullcontext():
            cursors = [self._send(*query) for query in queries]
        return [cursor.fetchall() for cursor in cursors]

    def _send(self, query: str, values: Sequence[Any]) -> psycopg.Cursor[Any]:
        # PostgreSQL has no NUL in text. None is ever stored, so a search for one finds nothing.
        values = [v.replace("\0", "\ufffd") if isinstance(v, str) else v for v in values]
        return self.connection.execute(_translate(query), values or None)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        with self._in_use:
            self.busy_since = time.monotonic()
            try:
                yield
            finally:
                self.busy_since = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            with suppress(psycopg.Error):
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def lock_shared_rows(self) -> None:
        """Takes the one advisory lock until the transaction ends, as a writer does in SQLite."""
        self.execute(f"SELECT pg_advisory_xact_lock({int.from_bytes(b'cardd', 'big')})")

    def cut(self) -> None:
        """From any thread: fails the query that is running, and all later ones."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._in_use:
            self.connection.close()
            self.socket.close()


@contextmanager
def as_store_error() -> Iterator[None]:
    """Turns a failure of the database into a `StoreError` of one line."""
    try:
        yield
    except (psycopg.Error, StoreError) as error:
        raise StoreError(f"Cannot use the PostgreSQL database: {reason(error)}.") from None


@contextmanager
def tool_transaction(url: str) -> Iterator[Connection]:
    """One transaction of a tool, which may take its time. Raises `StoreError`."""
    with as_store_error(), closing(Connection(url)) as link, link.transaction():
        link.execute("SET statement_timeout = '1h'")
        link.execute("SET idle_in_transaction_session_timeout = '1min'")
        yield link


def reason(error: BaseException) -> str:
    """An error's first line: the others may quote what was to be stored."""
    return " ".join(str(error).partition("\n")[0].split()).rstrip(".")


def _parameters(url: str) -> dict[str, Any]:
    """The URL's parameters. libpq's own complaints about a URL quote it, password and all."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise StoreError(_BAD_URL) from None
    # That is where the rest of a password goes if it has a bare @ or /.
    if any("@" in str(given.get(part, "")) for part in ("host", "port", "dbname")):
        raise StoreError(_BAD_URL)
    return _DEFAULTS | given | {"client_encoding": "UTF8"}


@lru_cache(256)
def _translate(query: str) -> str:
    return query.replace("?", "%s")


def schema_version(link: Connection) -> int:
    """How many migrations it has had. Raises `StoreError` if this version cannot use it."""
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


def prepare(link: Connection) -> None:
    """Readies the database for a server. Of servers that start together, the first does it."""
    with link.transaction():
        link.execute("SET LOCAL lock_timeout = '10min'; SET LOCAL statement_timeout = '10min'")
        migrate(link)
        add_missing_skeletons(link)
        origin, [(identity,)] = read_origin(link), link.execute(_IDENTITY)
        if origin != identity:
            if origin or link.execute(_CAME_FROM_A_DUMP).fetchone() == (True,):
                reseed_open_tables(link, {})
            write_origin(link, identity)


def migrate(link: Connection) -> None:
    """Makes or updates the tables, within a transaction."""
    link.lock_shared_rows()
    version = schema_version(link)
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        script = migration + _ADDITIONS.get(number, "")
        link.execute(re.sub(rf"\b({'|'.join(_WORDS)})\b", lambda word: _WORDS[word[0]], script))
        link.execute("UPDATE cardd_schema SET version = ?", (number,))
