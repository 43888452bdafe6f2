"""Which server holds which room, and the messages between servers."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Lease(NamedTuple):
    """The right to save a room. `owner` is None if we have it, or else the server that does."""

    code: str
    epoch: int = 0
    owner: str | None = None


class LeaseLostError(Exception):
    """A save was fenced out, or its fate is unknown. Claim the room again, and read it anew."""


class Peers:
    """The other servers of a store. This base is for a server alone, which holds every room.

    The callbacks are called on the event loop, and must not raise.
    """

    shared = False

    def __init__(self) -> None:
        self.id = ""
        """What the others know this server by. It changes after each reset."""
        self.on_message: Callable[[str, bytes], None] = lambda sender, body: None
        self.on_departure: Callable[[str, Sequence[str]], None] = lambda server, codes: None
        """Another server has expired or left. `codes` are the rooms that it held."""
        self.on_reset: Callable[[], None] = lambda: None
        """All our leases are void, messages may have been lost, and the others see us depart."""
        self.on_return: Callable[[], None] = lambda: None
        """After a reset, messages reach this server again."""
        self._numbers = itertools.count(1)

    async def claim(self, code: str) -> Lease:
        """Asks for a room. A lease of ours has a new epoch, which voids all earlier ones."""
        return Lease(code)

    async def release(self, lease: Lease) -> None:
        """Gives a room up, after the saves that were asked for before. Never fails."""

    def holds(self, lease: Lease) -> bool:
        """Whether no other server can have the room yet. Asks the database nothing."""
        return True

    def send(self, server: str, body: bytes) -> None:
        """Sends a message, which arrives once and in order unless one of the two departs."""

    def broadcast(self, body: bytes) -> None:
        """Sends to every other live server."""

    async def next_number(self) -> int:
        """A number higher than any that a running server has been given."""
        return next(self._numbers)
