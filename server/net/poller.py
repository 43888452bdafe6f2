"""Reads and writes all the plain sockets from two tasks, so that no move wakes a task."""

import os
import selectors
from collections.abc import Callable

import trio

from cardd.server.runtime.activity import ActivityCounter

_READ_SIZE = 16 * 1024
# A round of the loop costs as much as a move. So while many clients talk, reads are batched.
_MANY_CLIENTS, _SECONDS_BETWEEN_READS = 32, 0.002


class Poller:
    """Calls back when a socket has data, or is to be flushed. No callback may wait or raise."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._flushes: list[Callable[[], None]] = []
        self._wake = trio.Event()
        self._active = ActivityCounter()

    def descriptor(self, stream: trio.abc.Stream) -> int | None:
        """The descriptor to poll. None for TLS, a WebSocket, and systems that cannot poll it."""
        plain = isinstance(stream, trio.SocketStream) and hasattr(self._selector, "fileno")
        return stream.socket.fileno() if plain else None  # type: ignore[attr-defined]

    def listen(self, descriptor: int, on_data: Callable[[bytes], None]) -> None:
        """Calls `on_data` with whatever arrives, and with no bytes at the end."""
        self._selector.register(descriptor, selectors.EVENT_READ, on_data)

    def stop_listening(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def flush_soon(self, flush: Callable[[], None]) -> None:
        """Calls `flush` after the work in hand, so an answer and its update share a packet."""
        if not self._flushes:
            self._wake.set()
        self._flushes.append(flush)

    async def run(self) -> None:
        selector = self._selector
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._flush_forever)
            while hasattr(selector, "fileno"):
                await trio.lowlevel.wait_readable(selector.fileno())
                self._read_all()
                self._active.advance(trio.current_time())
                if self._active.size >= _MANY_CLIENTS:
                    await trio.sleep(_SECONDS_BETWEEN_READS)

    def close(self) -> None:
        self._selector.close()

    async def _flush_forever(self) -> None:
        while True:
            await self._wake.wait()
            self._flush_all()

    def _read_all(self) -> None:
        """Reads all ready sockets before any callback, as system calls empty the CPU's caches."""
        arrivals = []
        for key, _ in self._selector.select(0):
            self._active.heard.add(key.fd)
            try:
                arrivals.append((key.data, os.read(key.fd, _READ_SIZE)))
            except BlockingIOError:
                pass
            except OSError:
                arrivals.append((key.data, b""))
        for on_data, data in arrivals:
            on_data(data)

    def _flush_all(self) -> None:
        self._wake, flushes, self._flushes = trio.Event(), self._flushes, []
        for flush in flushes:
            flush()
