"""The answers of the server, and what it says unasked."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from cardd.protocol.messages.from_client import RequestId
from cardd.protocol.messages.records import (
    ClockInfo,
    Fairness,
    Format,
    GameInfo,
    Leader,
    LevelInfo,
    PastGame,
    Placing,
    Range,
    Result,
    RoomInfo,
    SeatInfo,
    Status,
    TournamentGame,
    TournamentStatus,
)


class ServerMessage(Struct, tag_field="type", tag=str.lower, kw_only=True, omit_defaults=True):
    """From the server."""


class Answer(ServerMessage, kw_only=True):
    id: RequestId = None


class Welcome(Answer, kw_only=True):
    protocol: int
    name: str
    token: str
    games: Sequence[GameInfo]
    rooms: list[str]
    next_commitment: str


class Ok(Answer):
    pass


class Error(Answer, kw_only=True):
    """A refusal. With `room` and no `id`, you no longer hear of that room."""

    code: str
    message: str
    room: str | None = None


class Joined(Answer, kw_only=True):
    """Only the arena gives a `seed`, for the bot's own chance."""

    room: str
    game: str
    seat: int | None
    next_commitment: str
    seed: int | None = None
    tournament: str | None = None


class Claim(Answer, kw_only=True):
    code: str
    minutes: int


class Rooms(Answer, kw_only=True):
    rooms: list[RoomInfo]


class PastGames(Answer, tag="history", kw_only=True):
    """`next` is the `before` that gives the next page, if there is one."""

    games: list[PastGame]
    next: str | None


class Leaders(Answer, tag="leaderboard", kw_only=True):
    game: str
    leaders: list[Leader]
    you: Leader | None


class TournamentInfo(Answer, tag="tournament", kw_only=True):
    """A tournament as it stands. Its entrants are also sent it unasked when it is over.

    It is `open` while anyone may enter. `games` are the latest 200.
    At a freezeout's final table, `deal` has the shares that a deal would
    give, and `agreed` those who agree while one is on offer.
    """

    code: str
    status: TournamentStatus
    standings: list[Placing]
    game: str
    format: Format
    title: str
    host: str
    paused: bool
    open: bool
    pool: int
    games: list[TournamentGame]
    level: LevelInfo | None
    deal: dict[str, int]
    agreed: list[str] | None
    notes: list[str]


class File(Answer, kw_only=True):
    """Text to save under `name`. Without `id`, a page's export button was picked."""

    name: str
    text: str


class Update(ServerMessage):
    """All that one seat, or a spectator, may know of a room, and what it was just told."""

    room: str
    game: str
    seq: int
    status: Status
    seat: int | None
    host: str
    seats: Sequence[SeatInfo]
    clock: ClockInfo | None
    view: Any
    events: Sequence[Any]
    result: Result | None
    turn: int
    legal: Sequence[Any]
    ranges: Sequence[Range]
    plans: Sequence[str]
    plan: str | None
    invited: Sequence[str]
    rematch: str | None
    fairness: Fairness
    adjourned: bool = False


class Delta(ServerMessage):
    """An update or a scene, as the bytes in which it differs from the one before.

    Each part is added to the end of that one's body: bytes as they are, and `[start, length]` as a
    copy of what is there already. All that was added is the new body.
    """

    parts: Sequence[bytes | tuple[int, int]]


class Said(ServerMessage, tag="chat", kw_only=True):
    room: str
    name: str
    text: str


class Bye(ServerMessage, kw_only=True):
    code: str
    message: str
