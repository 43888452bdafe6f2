"""The bytes on the wire: a 4-byte big-endian length, then one msgpack map."""

from typing import Any

import msgpack
import msgspec

HEADER_BYTES = 4
MAX_CLIENT_FRAME = 64 * 1024
MAX_SERVER_FRAME = 4 * 1024 * 1024
MAX_NESTING = 16
MAX_ITEMS = 1024

encode = msgspec.msgpack.Encoder().encode
"""The body of a message's frame."""


class BadFrameError(Exception):
    """The peer sent a frame that is no message. The frames after it can still be read."""


class FrameTooLargeError(Exception):
    """The peer announced a frame past the limit. Nothing after it can be read."""


def pack(message: object) -> bytes:
    """One whole frame for a message record or a plain map."""
    body = encode(message)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


class FrameReader:
    """Cuts a stream of bytes, split anywhere, into the bodies of its frames."""

    __slots__ = ("_buffer", "_limit")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()

    def __len__(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes | bytearray) -> None:
        self._buffer += data

    def sole_body(self, data: bytes) -> bytes | None:
        """The body, if `data` is just one frame and no bytes wait. Otherwise feed it."""
        size = len(data) - HEADER_BYTES
        whole = size <= self._limit and size == int.from_bytes(data[:HEADER_BYTES], "big")
        return data[HEADER_BYTES:] if whole and not self._buffer else None

    def next_body(self) -> bytes | None:
        """The next whole body, or None until more bytes are fed."""
        buffer = self._buffer
        if len(buffer) < HEADER_BYTES:
            return None
        size = int.from_bytes(buffer[:HEADER_BYTES], "big")
        if size > self._limit:
            raise FrameTooLargeError(
                f"A frame of {size:,} bytes was announced; the limit is {self._limit:,}."
            )
        end = HEADER_BYTES + size
        if len(buffer) < end:
            return None
        body = bytes(buffer[HEADER_BYTES:end])
        del buffer[:end]
        return body


def unpack_from_server(body: bytes) -> dict[str, Any]:
    return _unpack(body)


def unpack_from_client(body: bytes) -> dict[str, Any]:
    """A client's message, held to the limits on nesting and on items."""
    message = _unpack(body, max_array_len=MAX_ITEMS, max_map_len=MAX_ITEMS)
    _check_shape(message, 1)
    return message


class _RequestId(msgspec.Struct):
    id: int | str | None = None


def id_in_bad_frame(body: bytes) -> int | str | None:
    """The `id` of a refused frame, if it can be read, since its sender waits for an answer."""
    try:
        return msgspec.msgpack.decode(body, type=_RequestId).id
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


_NOT_MSGPACK = "The frame is not one msgpack value with text keys."
_TOO_DEEP = f"The frame nests deeper than the limit of {MAX_NESTING}."


def _unpack(body: bytes, **limits: int) -> dict[str, Any]:
    try:
        # A timestamp is read as a number, since msgpack's own type for it cannot be stored.
        message = msgpack.unpackb(body, timestamp=1, **limits)
    except msgpack.StackError:
        raise BadFrameError(_TOO_DEEP) from None
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        if limits and ("max_array_len" in str(error) or "max_map_len" in str(error)):
            raise BadFrameError(
                f"A list or map in the frame is past the limit of {MAX_ITEMS:,} items."
            ) from None
        raise BadFrameError(_NOT_MSGPACK) from None
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise BadFrameError("A frame must hold a map with a `type`, which is text.")
    return message


def _check_shape(container: dict[Any, Any] | list[Any], depth: int) -> None:
    if depth > MAX_NESTING:
        raise BadFrameError(_TOO_DEEP)
    if isinstance(container, dict) and bytes in map(type, container):
        raise BadFrameError(_NOT_MSGPACK)
    for value in container.values() if isinstance(container, dict) else container:
        if type(value) is dict or type(value) is list:
            _check_shape(value, depth + 1)
