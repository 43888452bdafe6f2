"""The records that messages are made of."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Status = Literal["waiting", "playing", "paused", "over"]
TournamentStatus = Literal["registering", "playing", "over"]
Format = Literal["freezeout", "knockout", "round_robin", "swiss", "ladder"]
MAX_ENTRANTS = 2000
_Seconds = Annotated[float, Meta(ge=0, le=86_400)]


class Clock(Struct, frozen=True):
    """Seconds for each move, and in each player's bank. With `move` 0 there is no clock."""

    move: _Seconds = 60
    bank: _Seconds = 120


class Range(Struct, frozen=True):
    """An amount in a legal action: `field` of the action `do` may be any whole number in range."""

    do: str
    field: str
    min: int
    max: int


class SeatInfo(Struct, frozen=True):
    """A seat. An empty one has no name, `level` is a house bot's, and `left` marks who has gone."""

    name: str | None
    bot: bool
    connected: bool
    level: str | None = None
    left: bool = False
    away: bool = False


class SeatClock(Struct, frozen=True):
    """The seconds left for this move, and then in the bank."""

    running: bool
    move: float
    bank: float


class ClockInfo(Struct, frozen=True):
    """The table's times, and each seat's as they stand. A bot's seat has none."""

    move: float
    bank: float
    seats: Sequence[SeatClock | None]


class Fairness(Struct, frozen=True):
    """In hex: the hash of a game's secret, and at the end the secret, if it is `verifiable`."""

    commitment: str
    verifiable: bool
    secret: str | None


class Result(Struct, frozen=True, omit_defaults=True):
    """How a game ended: lists over everyone who played, by seat. Rank 1 is best.

    `stand_ins` are the seats that a bot finished for a person, and `forfeits` those that rank last
    for spoiling the game or because the other claimed the win. `teams` are the seats of each
    partnership.
    """

    players: list[str]
    ranks: list[int]
    scores: list[int]
    stand_ins: list[int] = []
    forfeits: list[int] = []
    teams: list[list[int]] = []


class LocalFile(Struct, frozen=True):
    """A JSON file of the player's, whose value goes into `field` of the setup or the options.

    `--FLAG [FILE]` names it, and FILE is `file_name` if left out. One that is `automatic` is read
    without its flag, if it is there. With `only_with`, it is sent only along with that flag's file.
    Giving `player_name` as one's name counts as the flag.

    A list is not sent whole. With `chosen_by`, only the entry whose `name` is that setup field's
    value is sent, or one at random for its default. With `indexed_by`, only those whose indexes
    stand under that key in the objects of the `only_with` file, renumbered. There -1 is one at
    random, or none if the object has something under the key `overridden_by`.
    """

    flag: str
    file_name: str
    into: Literal["setup", "options"]
    field: str
    help: str
    automatic: bool = False
    only_with: str = ""
    player_name: str = ""
    chosen_by: str = ""
    indexed_by: str = ""
    overridden_by: str = ""


class GameInfo(Struct, frozen=True):
    """A game on offer. `options` and `setup` are JSON Schemas."""

    name: str
    title: str
    summary: str
    min_seats: int
    max_seats: int
    default_seats: int
    bots: list[str]
    options: dict[str, Any]
    setup: dict[str, Any]
    files: Sequence[LocalFile] = ()


class RoomInfo(Struct, frozen=True):
    room: str
    game: str
    status: Status
    host: str
    players: list[str]
    free_seats: int
    locked: bool
    commitment: str


class PastGame(Struct, frozen=True):
    """`finished` is in seconds since the epoch. `rank` and the rating after it are the asker's."""

    room: str
    game: str
    finished: float
    result: Result
    seat: int
    rank: int
    rating: int | None
    rating_change: int | None


class Leader(Struct, frozen=True):
    place: int
    name: str
    bot: bool
    rating: int
    games: int
    wins: int


class Level(Struct, frozen=True):
    """A stretch of a freezeout with the same stakes. One without `blinds` is a break."""

    seconds: float
    blinds: tuple[int, int] | None = None
    ante: int = 0


class Placing(Struct, frozen=True):
    """An entrant's row in a tournament's standings.

    `score` is chips in a freezeout, a rating on a ladder, rounds won in a knockout, and otherwise
    points. `out` marks one who has lost or withdrawn, and `room` is where they are playing.
    """

    name: str
    place: int | None
    score: int | float
    prize: int
    bot: bool
    out: bool
    room: str | None


class TournamentGame(Struct, frozen=True):
    """A game of a tournament. `points` are nil while it is played, and a bye has one player."""

    number: int
    round: int
    room: str | None
    players: list[str]
    points: list[float] | None
    corrected: bool


class LevelInfo(Struct, frozen=True):
    """A freezeout's level as it stands, with the seconds that are `left` of it."""

    number: int
    level: Level
    left: float
    next: Level
