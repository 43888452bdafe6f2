"""Counts the clients or rooms that are active, which tells whether a batch is worth a wait."""

from collections.abc import Hashable

_INTERVAL_SECONDS = 0.05


class ActivityCounter:
    """A count by short intervals. Add each source to `heard`; `size` is the last interval's."""

    def __init__(self) -> None:
        self.heard: set[Hashable] = set()
        self.size = 0
        self._interval_ends = 0.0

    def advance(self, now: float) -> None:
        if now >= self._interval_ends:
            fresh = now < self._interval_ends + _INTERVAL_SECONDS
            self.size = len(self.heard) if fresh else 0
            self.heard.clear()
            self._interval_ends = now + _INTERVAL_SECONDS
