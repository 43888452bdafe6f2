"""A client's end of a WebSocket, as far as a load needs it.

A mask of zeros costs neither end anything, where a library would cost this one more than Colyseus
spends on a move.
"""

from bench._load.loop import Address

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10


def upgrade_request(address: Address, path: str) -> bytes:
    return (
        f"GET {path} HTTP/1.1\r\nHost: {address[0]}\r\nConnection: Upgrade\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
    ).encode()


def frame(opcode: int, body: bytes) -> bytes:
    size = len(body)
    length = bytes((0x80 | size,)) if size < 126 else b"\xfe" + size.to_bytes(2)
    return b"%c%b\0\0\0\0%b" % (0x80 | opcode, length, body)


def next_frame(data: bytes, start: int) -> tuple[int, int] | None:
    """Where the body of the frame at `start` begins and ends, if all of it is there."""
    if (body := start + 2) > len(data):
        return None
    if (length := data[start + 1]) >= 126:
        body += 2 if length == 126 else 8
        length = int.from_bytes(data[start + 2 : body])
    return (body, body + length) if body + length <= len(data) else None
