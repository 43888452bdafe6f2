"""A connection's first byte, which tells what the client speaks."""

import ssl

import trio

_TLS_HANDSHAKE = b"\x16"


class _Reread(trio.abc.ReceiveStream):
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


async def peek(stream: trio.abc.Stream) -> tuple[bytes, trio.abc.Stream]:
    """The first byte, if there is one, and a stream that still begins with it."""
    first = bytes(await stream.receive_some(1))
    return first, trio.StapledStream(stream, _Reread(first, stream))


async def start_tls(stream: trio.abc.Stream, context: ssl.SSLContext) -> trio.abc.Stream:
    """An `SSLStream` if the client began a handshake. Raises `BrokenResourceError` if it fails."""
    first, stream = await peek(stream)
    if first != _TLS_HANDSHAKE:
        return stream
    # Frames have lengths, so a cut link shows without TLS's own goodbye.
    secure = trio.SSLStream(stream, context, server_side=True, https_compatible=True)
    await secure.do_handshake()
    return secure
