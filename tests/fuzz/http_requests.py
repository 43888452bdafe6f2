"""What a browser may send: an HTTP request, and a WebSocket's frames."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import h11
import trio
from wsproto import events
from wsproto.connection import Connection, ConnectionState, ConnectionType

from cardd.protocol import frames
from cardd.server.net.detect_protocol import Handshake
from cardd.server.net.site import Site
from fuzz.targets import Target

_HANDSHAKE = (
    b"GET /ws HTTP/1.1\r\nHost: games.test:7000\r\nOrigin: http://games.test:7000\r\n"
    b"Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: a, b\r\n"
    b"Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits\r\n\r\n"
)


class _ScriptedStream(trio.abc.Stream):
    """A stream that gives its pieces and then ends, and keeps what it is sent."""

    def __init__(self, *pieces: bytes) -> None:
        self._pieces = [piece for piece in pieces if piece]
        self.sent = b""

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        piece = self._pieces.pop(0) if self._pieces else b""
        if max_bytes and piece[max_bytes:]:
            self._pieces.insert(0, piece[max_bytes:])
        return piece[:max_bytes]

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self.sent += data

    async def wait_send_all_might_not_block(self) -> None:
        pass

    async def aclose(self) -> None:
        pass


def _server() -> Callable[[bytes, bytes], Awaitable[bytes]]:
    """Echoes each frame, and gives all that was sent for a head and a rest that is cut in two."""
    site = Site("https://proxy.test")

    async def healthy() -> None:
        return None

    async def serve(head: bytes, rest: bytes) -> bytes:
        cut = len(rest) // 2
        script = _ScriptedStream(head + rest[:cut], rest[cut:])
        handshaker = Handshake(script)
        await handshaker.run(None, site, healthy)
        if handshaker.opened and isinstance(
            socket := handshaker.opened.stream, trio.abc.HalfCloseableStream
        ):
            reader = frames.FrameReader(frames.MAX_CLIENT_FRAME)
            with suppress(frames.FrameTooLargeError):
                async for data in socket:
                    reader.feed(data)
                    body = reader.next_body()
                    assert body is not None and not len(reader), "a message is not one frame"
                    await socket.send_all(data)
            await socket.send_eof()
        return script.sent

    return serve


def http() -> Target:
    serve = _server()

    def run(data: bytes) -> None:
        if sent := trio.run(serve, b"", data):
            client = h11.Connection(h11.CLIENT)
            headers = [("Host", "a"), ("Upgrade", "websocket")]
            client.send(h11.Request(method="GET", target="/", headers=headers))
            client.receive_data(sent)
            answer = client.next_event()
            assert isinstance(answer, h11.Response | h11.InformationalResponse), "that is no answer"
            assert answer.status_code != 101 or data.startswith(b"GET "), "only GET may upgrade"

    seeds = [
        _HANDSHAKE,
        _HANDSHAKE.replace(b"1.1", b"1.0").replace(b"Origin", b"Content-Length: 0\r\nReferer"),
        _HANDSHAKE.replace(b"Origin", b"Transfer-Encoding: chunked\r\nExpect: 100-continue\r\nX"),
        b"GET /t/KQ7F?from=qr HTTP/1.1\r\nHost: [::1]:7000\r\nCookie: a=b\r\n\r\n",
        b"GET http://xn--bcher-kva.test:80/ HTTP/1.1\r\nHost: xn--bcher-kva.test\r\n\r\n",
        b"HEAD /healthz HTTP/1.0\r\n\r\n",
        b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi",
        b"CONNECT games.test:443 HTTP/1.1\r\nHost: a\r\n\r\n",
    ]
    return Target(run, seeds, most_bytes=2000)


def websocket() -> Target:
    serve = _server()

    def run(data: bytes) -> None:
        head, _, sent = trio.run(serve, _HANDSHAKE, data).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 101"), "the handshake failed"
        client = Connection(ConnectionType.CLIENT)
        client.receive_data(sent)
        closed = any(isinstance(event, events.CloseConnection) for event in client.events())
        # wsproto tells a fault as a close that leaves the state as it was.
        assert not closed or client.state is not ConnectionState.OPEN, "a bad frame was sent"

    ping = frames.pack({"type": "ping", "id": 7})[frames.HEADER_BYTES :]
    scripts: list[list[events.Event]] = [
        [events.BytesMessage(ping), events.BytesMessage(bytes(300)), events.CloseConnection(1001)],
        [
            events.BytesMessage(ping, message_finished=False),
            events.Ping(b"a"),
            events.BytesMessage(b""),
        ],
        [events.TextMessage("界"), events.Pong(b""), events.CloseConnection(4000, "bye")],
    ]
    seeds = [b"".join(map(Connection(ConnectionType.CLIENT).send, script)) for script in scripts]
    return Target(run, seeds, most_bytes=1000)
