"""The codes that say why a request was refused or a connection closed."""

from enum import StrEnum


class Code(StrEnum):
    BAD_FRAME = "bad_frame"
    BAD_REQUEST = "bad_request"
    UNSUPPORTED = "unsupported"
    BAD_NAME = "bad_name"
    NAME_TAKEN = "name_taken"
    BAD_TOKEN = "bad_token"
    PASSWORD = "password"
    KICKED = "kicked"
    NO_GAME = "no_game"
    BAD_OPTIONS = "bad_options"
    NO_ROOM = "no_room"
    ROOM_FULL = "room_full"
    NOT_ALLOWED = "not_allowed"
    NOT_YOUR_TURN = "not_your_turn"
    STALE = "stale"
    UNREADABLE = "unreadable"
    ILLEGAL = "illegal"
    LIMIT = "limit"
    RATE_LIMITED = "rate_limited"
    STORAGE = "storage"
    FAULT = "fault"


class ByeCode(StrEnum):
    REPLACED = "replaced"
    SHUTDOWN = "shutdown"
    TIMEOUT = "timeout"
    TLS = "tls"
    TOO_LARGE = "too_large"
    LIMIT = "limit"
    FAULT = "fault"


class RefusalError(Exception):
    """A request or move that is turned down, with a sentence for a person. It changes nothing."""

    def __init__(self, message: str, code: str = Code.ILLEGAL) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
