"""Reads and writes on PostgreSQL. Each save is fenced by its lease, and the rest are retried."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Any, TypeVar

import psycopg
import trio
from psycopg import errors

from cardd.protocol.errors import Code, RefusalError
from cardd.server.store.database import Database, Sql, Write
from cardd.server.store.peers import LeaseLostError
from cardd.server.store.postgres.incarnation import Incarnation
from cardd.server.store.postgres.link import Link, reason
from cardd.server.store.postgres.peers import Claim, SharedPeers, settle
from cardd.server.store.postgres.presence import InterruptError
from cardd.server.store.postgres.reads import Reads

T = TypeVar("T")

PATIENCE_SECONDS = 15.0
_SECONDS_BETWEEN_TRIES = 0.05
_PASSING = (errors.DeadlockDetected, errors.LockNotAvailable, errors.QueryCanceled)

_NO_MOVE: Sequence[tuple[object, object]] = [(None, None)]
# Locks the leases that are still ours until the commit, and saves for those alone.
_APPEND = """
    WITH given AS (
        SELECT * FROM unnest(%b::text[], %b::bigint[], %b::integer[], %b::bytea[], %b::bytea[])
        AS given (code, epoch, number, record, snapshot)
    ), held AS MATERIALIZED (
        SELECT code, epoch FROM leases
        WHERE code = ANY(ARRAY(SELECT code FROM given)) AND server = ? FOR SHARE
    ), added AS (
        INSERT INTO moves SELECT code, number, record FROM given
        WHERE number IS NOT NULL AND (code, epoch) IN (SELECT code, epoch FROM held)
    ), replaced AS (
        INSERT INTO snapshots SELECT code, snapshot FROM given
        WHERE snapshot IS NOT NULL AND (code, epoch) IN (SELECT code, epoch FROM held)
        ON CONFLICT (code) DO UPDATE SET record = excluded.record
    )
    SELECT code, epoch FROM given EXCEPT SELECT code, epoch FROM held
"""


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.peers = peers = SharedPeers(url, self, self._patiently)
        self.presence = peers.presence
        self._reads = Reads(
            lambda queries: self._use(lambda it: it.reader.fetch_each(queries)), self._read_thread
        )

    async def write(self, work: Callable[[Sql], T]) -> T:
        return await self._patiently(partial(super().write, work))

    async def read(self, query: str, *values: object) -> list[Any]:
        try:
            return await self._patiently(partial(self._reads.ask, (query, values)))
        except psycopg.Error as error:
            raise self._refuse_read(reason(error)) from None

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Once the database has been away for that long, each request is refused at once."""
        presence = self.presence
        since = trio.current_time() if presence.current else presence.lost_at
        deadline = since + PATIENCE_SECONDS
        while trio.current_time() < deadline:
            try:
                return await attempt()
            except InterruptError as error:
                self._note(error)
            with trio.move_on_at(deadline):
                await trio.sleep(_SECONDS_BETWEEN_TRIES)
                await presence.wait()
        refusal = RefusalError(
            "The server cannot reach its database. Play waits until it can.", Code.STORAGE
        )
        self.on_write_failure(refusal)
        raise refusal

    def _use(self, action: Callable[[Incarnation], T]) -> T:
        incarnation = self.presence.current
        if incarnation is None:
            raise InterruptError("the database does not answer")
        try:
            return action(incarnation)
        except psycopg.Error as error:
            if any(link.connection.closed for link in incarnation.links):
                raise InterruptError(reason(error), incarnation) from None
            if isinstance(error, _PASSING):
                raise InterruptError(reason(error)) from None
            raise

    def _note(self, error: InterruptError) -> None:
        if error.broken:
            self.presence.end(error.broken, str(error))

    def _transact(self, batch: Sequence[Write]) -> None:
        self._use(lambda incarnation: _store(incarnation.writer, incarnation.id, batch))

    def _would_fail_any(self, error: Exception) -> bool:
        return isinstance(error, InterruptError | psycopg.OperationalError)

    def _explain(self, write: Write, error: Exception) -> Exception:
        if isinstance(error, InterruptError):
            self._note(error)
            return LeaseLostError(str(error)) if write.lease else error
        return self._refuse_write(reason(error)) if isinstance(error, psycopg.Error) else error


def _store(link: Link, server: str, batch: Sequence[Write]) -> None:
    # A statement may update a row only once, so each room's newest snapshot goes on one row.
    snapshots = {write.lease: write.snapshot for write in batch if write.snapshot is not None}
    rows: list[tuple[object, ...]] = [
        (write.lease.code, write.lease.epoch, *move, snapshots.pop(write.lease, None))
        for write in batch
        if write.lease
        for move in write.moves or _NO_MOVE
    ]
    # Moves and snapshots take one statement, and so one round trip.
    with link.transaction() if any(w.work or w.contested for w in batch) else nullcontext():
        if any(write.contested for write in batch):
            link.take_turn()
        columns = map(list, zip(*rows, strict=True))
        lost = set(link.execute(_APPEND, (*columns, server))) if rows else ()
        for write in batch:
            if lost and write.lease and write.lease[:2] in lost:
                write.error = LeaseLostError("the lease is no longer this server's")
            elif write.work:
                write.work(link)
        if claims := [write for write in batch if isinstance(write, Claim)]:
            settle(link, server, claims)


@asynccontextmanager
async def open_postgres(url: str) -> AsyncIterator[Database]:
    database = Postgres(url)
    async with database.presence.kept(), database.committing():
        yield database
