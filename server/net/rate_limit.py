"""A rate limit: so many a second, in bursts."""

import trio

from cardd.protocol.errors import Code, RefusalError


class RateLimit:
    """A token bucket. `what` names the requests in the refusal."""

    def __init__(self, per_second: float, burst: int, what: str) -> None:
        self._per_second, self._burst, self._what = per_second, burst, what
        self._left, self._counted_at = float(burst), trio.current_time()

    def refusal(self) -> RefusalError | None:
        """The error for one request more, or None while there is one left to spend."""
        now = trio.current_time()
        self._left = min(self._burst, self._left + (now - self._counted_at) * self._per_second)
        self._counted_at = now
        if self._left >= 1:
            return None
        limit = f"{self._per_second:g} a second, in bursts of {self._burst}"
        return RefusalError(f"Too many {self._what}: the limit is {limit}.", Code.RATE_LIMITED)

    def take(self) -> None:
        """Spends one, or raises `RefusalError`."""
        if refusal := self.refusal():
            raise refusal
        self.spend()

    def spend(self) -> None:
        self._left -= 1
