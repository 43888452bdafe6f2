"""What SQLite and PostgreSQL share: all the writes that are waiting go into one commit."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol, TypeVar

import trio
from msgspec import Struct

from cardd.protocol.errors import Code, RefusalError
from cardd.server.runtime import metrics
from cardd.server.store.batches import Batches
from cardd.server.store.peers import Lease, Peers

log = logging.getLogger(__name__)
T = TypeVar("T")
Done = Callable[[Exception | None], None]

_SECONDS_BETWEEN_COMPLAINTS = 60.0


class StoreError(Exception):
    """The database cannot be opened."""


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...


class Sql(Protocol):
    """A connection to either database. Each `?` in a query stands for a value."""

    def execute(self, query: str, values: Sequence[Any] = ..., /) -> Rows: ...


class Write(Struct):
    """`moves` are numbered without a gap. A `contested` write may touch rows that other servers
    write too, and so waits for theirs to end."""

    done: Done
    lease: Lease | None
    moves: Sequence[tuple[int, bytes]] = ()
    snapshot: bytes | None = None
    work: Callable[[Sql], object] | None = None
    files_room: bool = False
    contested: bool = False
    error: Exception | None = None


class Database(ABC):
    """A failure of the disk is a `RefusalError`: nothing was stored, and the next try may work."""

    def __init__(self) -> None:
        self.peers = Peers()
        self.on_write_failure: Callable[[RefusalError], None] = lambda _: None
        self._batches = Batches[Write]()
        self.write_soon = self._batches.add
        # A thread of its own, so that thinking bots never hold up a read.
        self._read_thread = trio.CapacityLimiter(1)
        self._next_complaint = -math.inf
        self._owes_good_news = False

    async def write(self, work: Callable[[Sql], T]) -> T:
        """Runs `work` in a transaction, and returns once that is on disk.

        If a connection breaks, `work` is run again, though it may have taken effect.
        """
        values: list[T] = []
        await until_done(
            lambda done: self.write_soon(
                Write(done, None, work=lambda db: values.append(work(db)), contested=True)
            )
        )
        return values[-1]

    @abstractmethod
    async def read(self, query: str, *values: object) -> list[Any]: ...

    async def moves(self, code: str, start: int, stop: int) -> list[bytes]:
        rows = await self.read(
            "SELECT record FROM moves WHERE code = ? AND number BETWEEN ? AND ? ORDER BY number",
            *(code, start, stop - 1),
        )
        return [record for (record,) in rows]

    async def snapshot(self, code: str) -> bytes | None:
        rows = await self.read("SELECT record FROM snapshots WHERE code = ?", code)
        return rows[0][0] if rows else None

    @asynccontextmanager
    async def committing(self) -> AsyncIterator[None]:
        """On the way out, the writes that still wait are served."""
        token, ended = trio.lowlevel.current_trio_token(), trio.Event()

        def commit_all() -> None:
            while batch := self._batches.take():
                began = time.perf_counter()
                self._commit(batch)
                metrics.COMMITS.observe(time.perf_counter() - began)
                token.run_sync_soon(self._report, batch)
                self._batches.note_sources(write.lease for write in batch)

        trio.lowlevel.start_thread_soon(commit_all, lambda _: token.run_sync_soon(ended.set))
        try:
            yield
        finally:
            self._batches.close()
            with trio.CancelScope(shield=True):
                await ended.wait()

    @abstractmethod
    def _transact(self, batch: Sequence[Write]) -> None:
        """In the writing thread: stores all of the batch, or raises."""

    @abstractmethod
    def _would_fail_any(self, error: Exception) -> bool:
        """Whether the fault lies with the database, and not with one of the writes."""

    @abstractmethod
    def _explain(self, write: Write, error: Exception) -> Exception:
        """What the writer is told."""

    def _commit(self, batch: Sequence[Write]) -> None:
        try:
            self._transact(batch)
        except Exception as error:
            if len(batch) == 1 or self._would_fail_any(error):
                for write in batch:
                    write.error = error
            else:
                # One bad write must not fail those that shared its commit.
                for write in batch:
                    self._commit([write])

    def _report(self, batch: Sequence[Write]) -> None:
        # A write that changes nothing succeeds on a full disk too, but a save always changes.
        if self._owes_good_news and any(write.lease and not write.error for write in batch):
            self._owes_good_news = False
            log.info("The store works again")
        for write in batch:
            try:
                write.done(write.error and self._explain(write, write.error))
            except Exception:
                log.exception("A stored change could not be followed up")

    def _refuse_write(self, reason: object) -> RefusalError:
        self._complain("write to", reason)
        refusal = RefusalError(
            f"The server cannot save anything ({reason}). "
            "Play waits until its host has seen to the disk.",
            Code.STORAGE,
        )
        self.on_write_failure(refusal)
        return refusal

    def _refuse_read(self, reason: object) -> RefusalError:
        self._complain("read from", reason)
        return RefusalError(
            f"The server cannot read from its store ({reason}). Try again.", Code.STORAGE
        )

    def _complain(self, verb: str, reason: object) -> None:
        """Seldom: every table keeps trying, and the log may be on the same disk."""
        if trio.current_time() >= self._next_complaint:
            self._next_complaint = trio.current_time() + _SECONDS_BETWEEN_COMPLAINTS
            self._owes_good_news = True
            log.error("Cannot %s the store: %s. See to the disk; play then goes on", verb, reason)


async def until_done(start: Callable[[Done], None]) -> None:
    finished, errors = trio.Event(), list[Exception | None]()

    def done(error: Exception | None) -> None:
        errors.append(error)
        finished.set()

    start(done)
    # The write happens whether or not its caller is cancelled, so the caller must learn of it.
    with trio.CancelScope(shield=True):
        await finished.wait()
    if errors[0]:
        raise errors[0]


def check_version(version: int, known: int) -> None:
    if version > known:
        raise StoreError(f"a newer cardd wrote it (schema {version}; this one knows {known})")
