"""How a check fails."""

import msgspec

as_bytes = msgspec.msgpack.Encoder().encode


class ConformanceError(AssertionError):
    """A game broke the interface. The message says where and how."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ConformanceError(complaint)
