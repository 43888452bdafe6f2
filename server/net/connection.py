"""A client's stream: frames in, dealt with one at a time, and a capped queue of frames out."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import trio

from cardd.core.kernels.delta_kernel import delta_frame
from cardd.protocol.frames import (
    HEADER_BYTES,
    MAX_CLIENT_FRAME,
    FrameReader,
    FrameTooLargeError,
    pack,
)
from cardd.protocol.messages import Bye
from cardd.server.net.poller import Poller
from cardd.server.net.websocket import WebSocketStream
from cardd.server.runtime import metrics


def _no_fast_path(body: bytes) -> bool:
    return False


class Inbox:
    """Each frame is first offered to `fast_path`, and goes to `receive` if that will not have it.

    An `fast_path` that takes a frame later calls `carry_on`, or `hand_over` to give it back.
    """

    def __init__(self, stream: trio.abc.Stream, first: bytes, poller: Poller) -> None:
        self.fast_path: Callable[[bytes], bool] = _no_fast_path
        self._stream, self._poller = stream, poller
        self._descriptor = poller.descriptor(stream)
        self._frames = FrameReader(MAX_CLIENT_FRAME)
        self._frames.feed(first)
        self._free = self.ended = self._listening = False
        self._arrived: trio.Event | None = None
        self._next: bytes | FrameTooLargeError | None = None
        self._wanted = trio.Event()
        self._reading = trio.CancelScope()

    async def receive(self) -> bytes | None:
        """The next frame's body, or None at the end. Raises `FrameTooLargeError`."""
        if self._arrived is None:
            self._arrived = trio.Event()
            self.carry_on()
        # Always a checkpoint: a client that sends many frames at once must still take turns.
        await self._arrived.wait()
        self._arrived = None
        if isinstance(self._next, FrameTooLargeError):
            raise self._next
        return self._next

    @property
    def has_more(self) -> bool:
        """Whether bytes wait behind the frame in hand."""
        return bool(self._frames)

    def carry_on(self) -> None:
        try:
            body = self._frames.next_body()
        except FrameTooLargeError as error:
            return self.hand_over(error)
        if body is not None:
            self._free = False
            if not self.fast_path(body):
                self.hand_over(body)
        elif self.ended:
            self.hand_over(None)
        else:
            self._free = True
            if not self._listening:
                self._listen()
        return None

    def hand_over(self, body: bytes | FrameTooLargeError | None) -> None:
        assert self._arrived is not None
        self._next, self._free = body, False
        self._arrived.set()

    def close(self) -> None:
        """Drops what has not been dealt with, and leaves the stream to others."""
        self._frames = FrameReader(MAX_CLIENT_FRAME)
        self.ended = True
        # It refers back to the connection, whose buffers must not wait for a sweep of cycles.
        self.fast_path = _no_fast_path
        self._reading.cancel()
        self._stop_listening()

    async def read_until_closed(self) -> None:
        """For a stream that the poller cannot read."""
        with self._reading:
            while self._descriptor is None and not self.ended:
                await self._wanted.wait()
                data: bytes | bytearray = b""
                with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                    data = await self._stream.receive_some()
                self._feed(data)

    def _take(self, data: bytes) -> None:
        if self._free and not self.ended and (body := self._frames.sole_body(data)) is not None:
            self._free = False
            if not self.fast_path(body):
                self.hand_over(body)
        else:
            self._feed(data)

    def _feed(self, data: bytes | bytearray) -> None:
        if not data:
            self.ended = True
            self._stop_listening()
        elif not self.ended:
            self._frames.feed(data)
        if self._free:
            self.carry_on()
        elif len(self._frames) > MAX_CLIENT_FRAME:
            self._stop_listening()

    def _listen(self) -> None:
        self._listening = True
        if self._descriptor is None:
            self._wanted.set()
        else:
            self._poller.listen(self._descriptor, self._take)

    def _stop_listening(self) -> None:
        if self._listening and self._descriptor is not None:
            self._poller.stop_listening(self._descriptor)
        self._listening, self._wanted = False, trio.Event()


log = logging.getLogger(__name__)

_SECONDS_TO_SAY_BYE = 1.0
_LONGEST_BASE = 128 * 1024


class Route(NamedTuple):
    """How a client reached the server."""

    endpoint: str = ""
    """Our end of the connection, as `protocol.recognition` names it."""
    origin: str = ""
    """The scheme and host of a browser's page, unless only this computer could open that."""


_UNKNOWN_ROUTE = Route()


class Connection:
    """Sending never waits, so a slow client cannot hold up a room.

    Whoever reads does so within `reading`, which is cancelled when the connection is to end.
    """

    def __init__(
        self,
        stream: trio.abc.Stream,
        first: bytes,
        poller: Poller,
        max_unsent: int,
        route: Route = _UNKNOWN_ROUTE,
    ) -> None:
        self.route = route
        self.takes_deltas = False
        self._base = b""
        self.inbox = Inbox(stream, first, poller)
        self.reading = trio.CancelScope()
        self._stream, self._poller, self._max_unsent = stream, poller, max_unsent
        self._websocket = stream if isinstance(stream, WebSocketStream) else None
        self._descriptor = poller.descriptor(
            self._websocket.transport if self._websocket else stream
        )
        self._outbox: list[bytes] = []
        self._unsent = 0
        self._wake = trio.Event()
        self._writing = trio.CancelScope(shield=True)
        self._closing = self._mute = False
        # While the socket takes all that it is given, the writing task sleeps.
        self._direct = False

    def send(self, message: object) -> None:
        self.send_frame(pack(message))

    def send_state(self, body: bytes) -> None:
        """Sends the body of an update or a scene, as a delta if the client takes those."""
        if self.takes_deltas:
            base, self._base = self._base, body if len(body) <= _LONGEST_BASE else b""
            if base and len(delta := delta_frame(body, base)) < len(body):
                return self.send_frame(delta)
        return self.send_frame(len(body).to_bytes(HEADER_BYTES, "big") + body)

    def send_next_whole(self) -> None:
        self._base = b""

    def send_frame(self, frame: bytes) -> None:
        if self._mute:
            return
        self._unsent += len(frame)
        if self._unsent > self._max_unsent:
            log.warning("A client was dropped: over %d bytes were unsent", self._max_unsent)
            self._outbox.clear()
            self._writing.cancel()
            self.close()
            return
        if not self._direct:
            self._wake.set()
        elif not self._outbox:
            self._poller.flush_soon(self._flush)
        self._outbox.append(frame)

    def say_bye(self, code: str, message: str) -> None:
        metrics.BYES.labels(code).inc()
        self.send(Bye(code=code, message=message))
        self.close()

    def close(self) -> None:
        """Stops the reader. What is queued gets a moment to leave."""
        if not self._closing:
            self._closing = self._mute = True
            self._writing.deadline = trio.current_time() + _SECONDS_TO_SAY_BYE
            self.reading.cancel()
            self.inbox.close()
            self._wake_writer()

    async def write_until_closed(self) -> None:
        with self._writing, suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            while self._outbox or not self._closing:
                if not self._outbox:
                    self._wake, self._direct = trio.Event(), self._descriptor is not None
                    await self._wake.wait()
                    continue
                data, self._outbox = b"".join(self._outbox), []
                await self._stream.send_all(data)
                self._unsent -= len(data)
            await linger(self._stream)
        # Requests that came before the link broke are still read, and done.
        self._mute = True

    def _flush(self) -> None:
        if not self._direct or self._descriptor is None:
            return
        frames, self._outbox = self._outbox, []
        if self._websocket:
            rest = self._websocket.write_now(self._descriptor, frames)
        else:
            data = b"".join(frames)
            try:
                rest = data[os.write(self._descriptor, data) :] or None
            except OSError:
                rest = data
        self._unsent = 0
        if rest is not None:
            self._outbox, self._unsent = [rest], len(rest)
            self._wake_writer()

    def _wake_writer(self) -> None:
        self._direct = False
        self._wake.set()


async def linger(stream: trio.abc.Stream) -> None:
    """Closing with input unread resets the link, which can destroy the last words."""
    if isinstance(stream, trio.SSLStream):
        stream = stream.transport_stream
    if isinstance(stream, trio.abc.HalfCloseableStream):
        with trio.move_on_after(_SECONDS_TO_SAY_BYE), suppress(trio.BusyResourceError):
            await stream.send_eof()
            while await stream.receive_some():
                pass
