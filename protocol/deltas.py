"""The client's side of deltas: each is turned back into the update or scene that it stands for."""

from typing import Any

from cardd.protocol.frames import MAX_SERVER_FRAME, BadFrameError, unpack_from_server

_BAD_DELTA = "A delta does not fit the message before it."


class DeltaReader:
    """Reads one connection's frames, all of them and in order."""

    def __init__(self) -> None:
        self._base = b""

    def read(self, body: bytes) -> dict[str, Any]:
        """The whole message, which shares nothing with earlier ones. Raises `BadFrameError`."""
        message = unpack_from_server(body)
        if message["type"] == "delta":
            body = apply_delta(self._base, message.get("parts"))
            message = unpack_from_server(body)
        if message["type"] in ("update", "scene"):
            self._base = body
        return message


def apply_delta(base: bytes, parts: object) -> bytes:
    """The body that a delta's parts make. Raises `BadFrameError`."""
    if not isinstance(parts, list):
        raise BadFrameError(_BAD_DELTA)
    text, limit = bytearray(base), len(base) + MAX_SERVER_FRAME
    for part in parts:
        if type(part) is bytes:
            text += part
        else:
            try:
                start, length = part
                copy = text[start : start + length]
            except (TypeError, ValueError):
                raise BadFrameError(_BAD_DELTA) from None
            if start < 0 or len(copy) != length:
                raise BadFrameError(_BAD_DELTA)
            text += copy
        if len(text) > limit:
            raise BadFrameError(_BAD_DELTA)
    return bytes(text[len(base) :])
