"""Hands the event loop's writes to the committing thread, in batches that are worth a commit."""

import time
from collections.abc import Hashable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from cardd.server.runtime.crowd import Crowd

T = TypeVar("T")

_LARGEST = 256
_SECONDS_TO_GATHER = 0.005
# With this many rooms writing within one spell, more writes are sure to come soon.
_CROWD = 16


class Batches(Generic[T]):
    """A commit costs as much as many moves. So under load it waits a moment for more of them.

    `add` and `close` are for the event loop, and the rest for one thread.
    """

    def __init__(self) -> None:
        self._waiting: list[T] = []
        self._bell = SimpleQueue[None]()
        self._goal = 1
        self._closed = False
        self._crowd = Crowd()

    def add(self, item: T) -> None:
        waiting = self._waiting
        waiting.append(item)
        if len(waiting) == self._goal:
            self._bell.put(None)

    def close(self) -> None:
        self._closed = True
        self._bell.put(None)

    def take(self) -> list[T]:
        """Waits for the next batch, which is empty only at the end."""
        if self._crowd.size >= _CROWD:
            # Not for all of them, so that the loop has work while the disk does.
            self._wait_for(min(self._crowd.size // 2, _LARGEST), _SECONDS_TO_GATHER)
        while not (self._waiting or self._closed):
            self._wait_for(1, None)
        batch = self._waiting[:_LARGEST]
        del self._waiting[: len(batch)]
        return batch

    def note_sources(self, sources: Iterable[Hashable]) -> None:
        self._crowd.advance(time.monotonic())
        self._crowd.heard.update(sources)

    def _wait_for(self, goal: int, seconds: float | None) -> None:
        while not self._bell.empty():
            self._bell.get()
        self._goal = goal
        if len(self._waiting) < goal and not self._closed:
            with suppress(Empty):
                self._bell.get(timeout=seconds)
