"""The base of both databases: all the writes that are waiting go into one commit, in a thread."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Hashable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

import trio
from msgspec import Struct

from cardd.protocol.errors import Code, RefusalError
from cardd.server.runtime import metrics
from cardd.server.runtime.activity import ActivityCounter
from cardd.server.store.peers import Lease, Peers

log = logging.getLogger(__name__)
T = TypeVar("T")
Done = Callable[[Exception | None], None]

_SECONDS_BETWEEN_LOGS = 60.0


_LARGEST_BATCH = 256
_SECONDS_TO_GATHER = 0.005
# With this many rooms writing within one spell, more writes are sure to come soon.
_CROWD = 16
_lease_of = attrgetter("lease")


class StoreError(Exception):
    """The database cannot be opened, or a tool cannot use it."""


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...


class Sql(Protocol):
    """A connection to either database. Each `?` in a query stands for a value."""

    def execute(self, query: str, values: Sequence[Any] = ..., /) -> Rows: ...


class Write(Struct):
    """One change that waits for a commit: a room's save, under its `lease`, or any other `work`.

    `moves` are numbered without a gap. `files_room` moves the room out of SQLite's recent moves.
    A `contested` write may touch rows that other servers write too, and so waits for theirs to end.
    """

    done: Done
    lease: Lease | None
    moves: Sequence[tuple[int, bytes]] = ()
    snapshot: bytes | None = None
    work: Callable[[Sql], object] | None = None
    files_room: bool = False
    contested: bool = False
    error: Exception | None = None


class Database(ABC):
    """A server's connections to its database, with reads and writes that do not block the loop.

    A failure of the disk is a `RefusalError`: nothing was stored, and the next try may work.
    """

    def __init__(self) -> None:
        self.peers = Peers()
        self.on_write_failure: Callable[[RefusalError], None] = lambda _: None
        self._queue = WriteQueue()
        self.write_soon = self._queue.add
        # A thread of its own, so that thinking bots never hold up a read.
        self._read_thread = trio.CapacityLimiter(1)
        self._next_log = -math.inf
        self._failure_logged = False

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
        """Runs the committing thread. On the way out, the writes that still wait are served."""
        token, ended = trio.lowlevel.current_trio_token(), trio.Event()

        def commit_all() -> None:
            while batch := self._queue.take():
                began = time.perf_counter()
                self._commit(batch)
                metrics.COMMITS.observe(time.perf_counter() - began)
                token.run_sync_soon(self._report, batch)
                self._queue.note_sources(map(_lease_of, batch))

        trio.lowlevel.start_thread_soon(commit_all, lambda _: token.run_sync_soon(ended.set))
        try:
            yield
        finally:
            self._queue.close()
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
        if self._failure_logged and any(write.lease and not write.error for write in batch):
            self._failure_logged = False
            log.info("The store works again")
        for write in batch:
            try:
                write.done(write.error and self._explain(write, write.error))
            except Exception:
                log.exception("A stored change could not be followed up")

    def _refuse_write(self, reason: object) -> RefusalError:
        self._log_failure("write to", reason)
        refusal = RefusalError(
            f"The server cannot save anything ({reason}). "
            "Play waits until its host has seen to the disk.",
            Code.STORAGE,
        )
        self.on_write_failure(refusal)
        return refusal

    def _refuse_read(self, reason: object) -> RefusalError:
        self._log_failure("read from", reason)
        return RefusalError(
            f"The server cannot read from its store ({reason}). Try again.", Code.STORAGE
        )

    def _log_failure(self, verb: str, reason: object) -> None:
        """Logs a failure, but seldom: every table retries, and the log may share the disk."""
        if trio.current_time() >= self._next_log:
            self._next_log = trio.current_time() + _SECONDS_BETWEEN_LOGS
            self._failure_logged = True
            log.error("Cannot %s the store: %s. See to the disk; play then goes on", verb, reason)


async def until_done(start: Callable[[Done], None]) -> None:
    """Starts a write that reports to a callback, waits for it, and raises its error."""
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


class WriteQueue:
    """Hands the event loop's writes to the committing thread, in batches.

    A commit costs as much as many moves, so under load it waits a moment for more of them.
    `add` and `close` are for the event loop, and the rest for one thread.
    """

    def __init__(self) -> None:
        self._waiting: list[Write] = []
        self._wakeups = SimpleQueue[None]()
        self._goal = 1
        self._closed = False
        self._active = ActivityCounter()

    def add(self, write: Write) -> None:
        waiting = self._waiting
        waiting.append(write)
        if len(waiting) == self._goal:
            self._wakeups.put(None)

    def close(self) -> None:
        self._closed = True
        self._wakeups.put(None)

    def take(self) -> list[Write]:
        """Waits for the next batch, which is empty only at the end."""
        if self._active.size >= _CROWD:
            # Not for all of them, so that the loop has work while the disk does.
            self._wait_for(min(self._active.size // 2, _LARGEST_BATCH), _SECONDS_TO_GATHER)
        while not (self._waiting or self._closed):
            self._wait_for(1, None)
        batch = self._waiting[:_LARGEST_BATCH]
        del self._waiting[: len(batch)]
        return batch

    def note_sources(self, sources: Iterable[Hashable]) -> None:
        self._active.advance(time.monotonic())
        self._active.heard.update(sources)

    def _wait_for(self, goal: int, seconds: float | None) -> None:
        while not self._wakeups.empty():
            self._wakeups.get()
        self._goal = goal
        if len(self._waiting) < goal and not self._closed:
            with suppress(Empty):
                self._wakeups.get(timeout=seconds)


def require_psycopg() -> None:
    """Call it before importing a module that needs psycopg, which is an optional extra."""
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise StoreError("--db needs psycopg: pip install 'cardd[postgres]'") from None
