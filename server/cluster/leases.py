"""The database that several servers share: which one holds each room, and saves fenced by that.

A save under a lease that has been lost stores nothing. All other reads and writes are retried.
"""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import psycopg
import trio
from psycopg import errors

from cardd.protocol.errors import Code, RefusalError
from cardd.server.cluster.membership import Member, Membership, TransientError
from cardd.server.store import Store
from cardd.server.store.database import Database, Done, Sql, Write, until_done
from cardd.server.store.peers import Lease, LeaseLostError, Peers
from cardd.server.store.postgres import Connection, Query, reason

T = TypeVar("T")

# Longer than any room's code, and short enough for an index.
_LONGEST_KEY = 64
_NONE_YET = Lease("")

# Claims take turns, so nobody else can take a room between the look and the taking. That waits for
# a save of the last owner's that holds the row, and fences out all that come later.
_CLAIM = """
    WITH wanted AS (
        SELECT unnest(%b::text[]) AS code
    ), owned AS MATERIALIZED (
        SELECT code, server FROM leases JOIN servers ON id = server
        WHERE code = ANY(ARRAY(SELECT code FROM wanted)) AND live AND id != ?
    ), taken AS (
        INSERT INTO leases SELECT code, ?, nextval('numbers') FROM wanted
        WHERE code NOT IN (SELECT code FROM owned)
        ON CONFLICT (code) DO UPDATE SET server = excluded.server, epoch = excluded.epoch
        RETURNING code, epoch
    )
    SELECT code, 0, server FROM owned UNION ALL SELECT code, epoch, NULL FROM taken
"""

_MOST_READS = 256


PATIENCE_SECONDS = 15.0
_SECONDS_BETWEEN_TRIES = 0.05
_TRANSIENT = (errors.DeadlockDetected, errors.LockNotAvailable, errors.QueryCanceled)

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


class Claim(Write, kw_only=True):
    """A request for a room's lease. `claimant` and `granted` are the answer."""

    code: str
    claimant: str = ""
    granted: Lease = _NONE_YET


def _grant(db: Sql, server: str, claims: Sequence[Claim]) -> None:
    keys = list({_key(claim.code) for claim in claims})
    found = {key: rest for key, *rest in db.execute(_CLAIM, (keys, server, server)).fetchall()}
    for claim in claims:
        claim.claimant, claim.granted = server, Lease(claim.code, *found[_key(claim.code)])


def _key(code: str) -> str:
    return code[:_LONGEST_KEY].replace("\0", "\ufffd")


class SharedPeers(Peers):
    """The other servers, and this one's leases among them."""

    shared = True

    def __init__(
        self,
        url: str,
        database: Database,
        retry: Callable[[Callable[[], Awaitable[Lease]]], Awaitable[Lease]],
    ) -> None:
        super().__init__()
        self.membership = Membership(url, self, self._reset)
        self._database, self._retry = database, retry
        self._epochs: dict[str, int] = {}

    async def claim(self, code: str) -> Lease:
        async def attempt() -> Lease:
            def start(done: Done) -> None:
                claim.done = done
                self._database.write_soon(claim)

            claim = Claim(lambda _: None, None, contested=True, code=code)
            await until_done(start)
            if not self.membership.current or claim.claimant != self.id:
                raise TransientError("this server has begun afresh")
            return claim.granted

        lease = await self._retry(attempt)
        if lease.owner:
            self.membership.known.add(lease.owner)
        else:
            self._epochs[code] = max(lease.epoch, self._epochs.get(code, 0))
        return lease

    async def release(self, lease: Lease) -> None:
        def drop(db: Sql) -> None:
            query = "DELETE FROM leases WHERE code = ? AND epoch = ?"
            db.execute(query, (_key(lease.code), lease.epoch))

        if self._epochs.get(lease.code) != lease.epoch:
            return
        del self._epochs[lease.code]
        # If it fails, the others are sent here, and this server then claims the room anew.
        with suppress(TransientError, RefusalError):
            await until_done(lambda done: self._database.write_soon(Write(done, None, work=drop)))

    def holds(self, lease: Lease) -> bool:
        member = self.membership.current
        return (
            member is not None
            and self._epochs.get(lease.code) == lease.epoch
            and time.monotonic() < member.trusted_until
        )

    def send(self, server: str, body: bytes) -> None:
        self.membership.known.add(server)
        self.membership.send((server, body))

    def broadcast(self, body: bytes) -> None:
        self.membership.send((None, body))

    async def next_number(self) -> int:
        number: int = (await self._database.read("SELECT nextval('numbers')"))[0][0]
        return number

    def _reset(self) -> None:
        self._epochs.clear()
        self.on_reset()


@dataclass(slots=True)
class _Read:
    query: Query
    outcome: list[Any] | Exception | None = None


class ReadQueue:
    """Sends all waiting reads in one round trip, since a dead server's rooms load in thousands.

    `fetch` blocks, and gives the rows of each query.
    """

    def __init__(
        self, fetch: Callable[[Sequence[Query]], list[list[Any]]], thread: trio.CapacityLimiter
    ) -> None:
        self._fetch, self._thread = fetch, thread
        self._waiting: list[_Read] = []
        self._trip: trio.Event | None = None

    async def ask(self, query: Query) -> list[Any]:
        self._waiting.append(read := _Read(query))
        while read.outcome is None:
            await (self._make_trip() if self._trip is None else self._trip.wait())
        if isinstance(read.outcome, Exception):
            raise read.outcome
        return read.outcome

    async def _make_trip(self) -> None:
        self._trip = trip = trio.Event()
        try:
            await trio.to_thread.run_sync(self._serve_next, limiter=self._thread)
        finally:
            self._trip = None
            trip.set()

    def _serve_next(self) -> None:
        reads = self._waiting[:_MOST_READS]
        del self._waiting[: len(reads)]
        self._serve(reads)

    def _serve(self, reads: Sequence[_Read]) -> None:
        try:
            for read, rows in zip(reads, self._fetch([r.query for r in reads]), strict=True):
                read.outcome = rows
        except TransientError as error:
            for read in reads:
                read.outcome = TransientError(str(error), error.broken)
        except Exception as error:
            if len(reads) == 1:
                reads[0].outcome = error
            else:
                # One bad read must not fail the others.
                for read in reads:
                    self._serve([read])


class Postgres(Database):
    """ReadQueue and writes on the connections of the current member."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.peers = peers = SharedPeers(url, self, self._retry)
        self.membership = peers.membership
        self._reads = ReadQueue(
            lambda queries: self._use(lambda it: it.reader.fetch_each(queries)), self._read_thread
        )

    async def write(self, work: Callable[[Sql], T]) -> T:
        return await self._retry(partial(super().write, work))

    async def read(self, query: str, *values: object) -> list[Any]:
        try:
            return await self._retry(partial(self._reads.ask, (query, values)))
        except psycopg.Error as error:
            raise self._refuse_read(reason(error)) from None

    async def _retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Retries until the database has been away for too long. Then it refuses at once."""
        membership = self.membership
        since = trio.current_time() if membership.current else membership.lost_at
        deadline = since + PATIENCE_SECONDS
        while trio.current_time() < deadline:
            try:
                return await attempt()
            except TransientError as error:
                self._note(error)
            with trio.move_on_at(deadline):
                await trio.sleep(_SECONDS_BETWEEN_TRIES)
                await membership.wait()
        refusal = RefusalError(
            "The server cannot reach its database. Play waits until it can.", Code.STORAGE
        )
        self.on_write_failure(refusal)
        raise refusal

    def _use(self, action: Callable[[Member], T]) -> T:
        member = self.membership.current
        if member is None:
            raise TransientError("the database does not answer")
        try:
            return action(member)
        except psycopg.Error as error:
            if any(link.connection.closed for link in member.links):
                raise TransientError(reason(error), member) from None
            if isinstance(error, _TRANSIENT):
                raise TransientError(reason(error)) from None
            raise

    def _note(self, error: TransientError) -> None:
        if error.broken:
            self.membership.end(error.broken, str(error))

    def _transact(self, batch: Sequence[Write]) -> None:
        self._use(lambda member: _store(member.writer, member.id, batch))

    def _would_fail_any(self, error: Exception) -> bool:
        return isinstance(error, TransientError | psycopg.OperationalError)

    def _explain(self, write: Write, error: Exception) -> Exception:
        if isinstance(error, TransientError):
            self._note(error)
            return LeaseLostError(str(error)) if write.lease else error
        return self._refuse_write(reason(error)) if isinstance(error, psycopg.Error) else error


def _store(link: Connection, server: str, batch: Sequence[Write]) -> None:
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
            link.lock_shared_rows()
        columns = map(list, zip(*rows, strict=True))
        lost = set(link.execute(_APPEND, (*columns, server))) if rows else ()
        for write in batch:
            if lost and write.lease and write.lease[:2] in lost:
                write.error = LeaseLostError("the lease is no longer this server's")
            elif write.work:
                write.work(link)
        if claims := [write for write in batch if isinstance(write, Claim)]:
            _grant(link, server, claims)


@asynccontextmanager
async def open_shared_store(url: str) -> AsyncIterator[Store]:
    """The store at a postgresql:// URL. Raises `StoreError`."""
    database = Postgres(url)
    async with database.membership.joined(), database.committing():
        yield Store(database)
