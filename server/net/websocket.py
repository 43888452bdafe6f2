"""Adapts a WebSocket to the raw protocol's stream of frames."""

import os
from contextlib import suppress

import trio
import wsproto
from wsproto import events
from wsproto.connection import ConnectionState
from wsproto.frame_protocol import CloseReason

from cardd.protocol.frames import HEADER_BYTES, MAX_CLIENT_FRAME, MAX_SERVER_FRAME, FrameReader

# No msgpack value begins with this byte, so a text message is refused as any bad frame is.
_NOT_MSGPACK = b"\xc1"


class WebSocketStream(trio.abc.HalfCloseableStream):
    """A stream of frames on a WebSocket, where each binary message is one frame's body."""

    def __init__(self, transport: trio.abc.Stream, socket: wsproto.WSConnection) -> None:
        self.transport, self._socket = transport, socket
        self._outgoing = FrameReader(2 * MAX_SERVER_FRAME)
        self._message = bytearray()
        self._sending = trio.StrictFIFOLock()
        self._unwritten = b""
        self._peer_closed = False
        self._close_code: int = CloseReason.NORMAL_CLOSURE

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        await trio.lowlevel.checkpoint()
        while not self._peer_closed:
            for event in self._socket.events():
                if frame := await self._take(event):
                    return frame
                # One read can hold ten thousand pongs or empty fragments.
                await trio.lowlevel.checkpoint()
            if not self._peer_closed:
                data = await self.transport.receive_some()
                self._socket.receive_data(bytes(data) or None)
        return b""

    async def _take(self, event: events.Event) -> bytes:
        """Deals with one event, and gives a whole frame once there is one."""
        if isinstance(event, events.CloseConnection):
            # The peer's own code, or the one that wsproto gives to its fault.
            self._peer_closed, self._close_code = True, event.code
        elif isinstance(event, events.Ping):
            await self._send(event.response())
        elif isinstance(event, events.Message):
            binary = isinstance(event, events.BytesMessage)
            self._message += event.data if binary else _NOT_MSGPACK * len(event.data)
            # One that has outgrown the limit is not waited for: its header gets it refused.
            if event.message_finished or len(self._message) > MAX_CLIENT_FRAME:
                body, self._message = self._message, bytearray()
                return len(body).to_bytes(HEADER_BYTES, "big") + body
        return b""

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self._outgoing.feed(bytes(data))
        await self._send(*map(events.BytesMessage, iter(self._outgoing.next_body, None)))

    def write_now(self, descriptor: int, frames: list[bytes]) -> bytes | None:
        """Writes whole frames to the transport's socket without waiting.

        Gives None if all went, or else what `send_all` must be called with next.
        """
        if self._sending.locked() or self._socket.state is not ConnectionState.OPEN:
            return b"".join(frames)
        send, data = self._socket.send, self._unwritten
        for frame in frames:
            data += send(events.BytesMessage(frame[HEADER_BYTES:]))
        with suppress(OSError):
            data = data[os.write(descriptor, data) :]
        self._unwritten = data
        return b"" if data else None

    async def _send(self, *messages: events.Event) -> None:
        async with self._sending:
            is_open = self._socket.state is ConnectionState.OPEN
            await self._write(b"".join(map(self._socket.send, messages)) if is_open else b"")

    async def _write(self, data: bytes) -> None:
        data, self._unwritten = self._unwritten + data, b""
        if data:
            await self.transport.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self.transport.wait_send_all_might_not_block()

    async def send_eof(self) -> None:
        async with self._sending:
            if self._socket.state in (ConnectionState.OPEN, ConnectionState.REMOTE_CLOSING):
                goodbye = self._socket.send(events.CloseConnection(self._close_code))
                await self._write(goodbye)

    async def aclose(self) -> None:
        await self.transport.aclose()
