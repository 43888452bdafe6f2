"""A connection's first byte, which tells what the client speaks: TLS, HTTP or the raw protocol."""

from contextlib import suppress
from typing import NamedTuple

import trio

from cardd.protocol.token_proof import plain_endpoint
from cardd.server.net.connection import Route, linger
from cardd.server.net.http import HealthCheck, answer_http
from cardd.server.net.site import Site
from cardd.server.net.tls import Certificate

_TLS_HANDSHAKE = b"\x16"
_TLS_HEADER_BYTES = 5
_LONGEST_TLS_RECORD = 1 << 14
# How a TLS hello offers HTTP, by ALPN. Browsers do, and no version of cardc does.
_OFFERS_HTTP = b"\x08http/1.1"


class FrameStream(NamedTuple):
    """A stream of frames, whose `first` bytes have already been read."""

    stream: trio.abc.Stream
    first: bytes = b""
    secure: bool = False
    route: Route = Route()


class _PrefixedStream(trio.abc.ReceiveStream):
    """A stream with bytes that were already read put back in front."""

    def __init__(self, first: bytes, rest: trio.abc.Stream) -> None:
        self._first, self._rest = first, rest

    async def receive_some(self, max_bytes: int | None = None) -> bytes | bytearray:
        if not self._first:
            return await self._rest.receive_some(max_bytes)
        await trio.lowlevel.checkpoint()
        first, self._first = self._first, b""
        return first

    async def aclose(self) -> None:
        await self._rest.aclose()


class Handshake:
    """The handshakes of a new connection, up to its first frame.

    If `run` is cut short, `opened` is still the stream on which a `bye` can be said, if any.
    """

    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self.opened: FrameStream | None = FrameStream(stream)

    async def run(
        self, certificate: Certificate | None, site: Site | None, health_check: HealthCheck
    ) -> None:
        """Does TLS and HTTP as the first byte asks. Raises `BrokenResourceError` on a failure."""
        stream, secure = self._stream, False
        address = _own_address(stream)
        endpoint = certificate.fingerprint if certificate else address
        first = bytes(await stream.receive_some(1))
        if certificate and first == _TLS_HANDSHAKE:
            self.opened = None
            context = certificate.context
            if certificate.for_browser:
                first = await _first_tls_record(stream, first)
                if _OFFERS_HTTP in first:
                    context = certificate.for_browser(address.rpartition(":")[0])
            # Frames have lengths, so a cut link shows without TLS's own goodbye.
            stream = trio.SSLStream(
                trio.StapledStream(stream, _PrefixedStream(first, stream)),
                context,
                server_side=True,
                https_compatible=True,
            )
            await stream.do_handshake()
            self.opened, secure = FrameStream(stream, secure=True), True
            first = bytes(await stream.receive_some(1))
        # A frame begins with a zero, and an HTTP method with a capital.
        if not first.isupper():
            self.opened = FrameStream(stream, first, secure, Route(endpoint))
            return
        self.opened = None
        to_tls = bool(certificate) and not secure
        if upgraded := await answer_http(stream, first, site, health_check, to_tls):
            socket, origin = upgraded
            self.opened = FrameStream(socket, b"", secure, Route(endpoint, origin))
        else:
            await linger(stream)


async def _first_tls_record(stream: trio.abc.Stream, data: bytes) -> bytes:
    """Reads on until `data` holds the client's hello. If that is malformed, TLS will say so."""

    def length() -> int:
        stated = int.from_bytes(data[3:_TLS_HEADER_BYTES], "big")
        return _TLS_HEADER_BYTES + (stated if stated <= _LONGEST_TLS_RECORD else 0)

    while len(data) < length() and (more := await stream.receive_some()):
        data += more
    return data


def _own_address(stream: trio.abc.Stream) -> str:
    with suppress(OSError):
        if isinstance(stream, trio.SocketStream) and isinstance(
            address := stream.socket.getsockname(), tuple
        ):
            return plain_endpoint(*address[:2])
    return ""
