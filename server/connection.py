"""One client's stream: frames in, and a capped queue of frames out."""

import logging
from contextlib import suppress

import trio

from cardd.protocol.frames import MAX_CLIENT_FRAME, FrameReader, pack
from cardd.protocol.messages import Bye

log = logging.getLogger(__name__)

_SECONDS_TO_SAY_BYE = 1.0
_LINK_LOST = (trio.BrokenResourceError, trio.ClosedResourceError)


class Connection:
    """Sending never waits, so a slow client cannot hold up a room.

    Whoever reads does so within `reading`, which is cancelled when the connection is to end.
    """

    def __init__(self, stream: trio.abc.Stream, max_unsent: int, first: bytes = b"") -> None:
        self.reading = trio.CancelScope()
        self._stream, self._max_unsent = stream, max_unsent
        self._frames = FrameReader(MAX_CLIENT_FRAME)
        self._frames.feed(first)
        self._outbox: list[bytes] = []
        self._unsent = 0
        self._wake = trio.Event()
        self._writing = trio.CancelScope(shield=True)
        self._closing = self._mute = False

    async def receive(self) -> bytes | None:
        """The next frame's body, or None at the end. Raises `FrameTooLargeError`."""
        body = self._frames.next_body()
        if body is not None:
            # A client that sends many frames at once must still take turns with the others.
            await trio.lowlevel.cancel_shielded_checkpoint()
            return None if self._closing else body
        while body is None:
            try:
                data = await self._stream.receive_some()
            except _LINK_LOST:
                return None
            if not data:
                return None
            self._frames.feed(data)
            body = self._frames.next_body()
        return body

    def send(self, message: object) -> None:
        self.send_frame(pack(message))

    def send_frame(self, frame: bytes) -> None:
        if self._closing or self._mute:
            return
        self._unsent += len(frame)
        if self._unsent > self._max_unsent:
            log.warning("A client was dropped: over %d bytes were unsent", self._max_unsent)
            self._outbox.clear()
            self._writing.cancel()
            self.close()
            return
        self._outbox.append(frame)
        self._wake.set()

    def say_bye(self, code: str, message: str) -> None:
        self.send(Bye(code=code, message=message))
        self.close()

    def close(self) -> None:
        """Stops the reader. What is queued gets a moment to leave."""
        if not self._closing:
            self._closing = True
            self._writing.deadline = trio.current_time() + _SECONDS_TO_SAY_BYE
            self.reading.cancel()
            self._wake.set()

    async def write_until_closed(self) -> None:
        with self._writing, suppress(*_LINK_LOST):
            while self._outbox or not self._closing:
                if not self._outbox:
                    self._wake = trio.Event()
                    await self._wake.wait()
                    continue
                data, self._outbox = b"".join(self._outbox), []
                await self._stream.send_all(data)
                self._unsent -= len(data)
            await self._linger()
        # Requests that came before the link broke are still read, and done.
        self._mute = True

    async def _linger(self) -> None:
        """Closing with input unread resets the link, which can destroy the last words."""
        stream = self._stream
        if isinstance(stream, trio.SSLStream):
            stream = stream.transport_stream
        if isinstance(stream, trio.abc.HalfCloseableStream):
            with suppress(trio.BusyResourceError):
                await stream.send_eof()
                while await stream.receive_some():
                    pass
