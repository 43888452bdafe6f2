"""The requests of a client, and how they are read."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.protocol.messages.records import Clock, Format, Level
from cardd.protocol.text import clean, quote, shorten

MAX_PASSWORD = 128
MAX_PROOFS = 64
MAX_TITLE = 40

RequestId = int | str | None
_Password = Annotated[str, Meta(max_length=MAX_PASSWORD)] | None
_PageSize = Annotated[int, Meta(ge=1, le=100)]
_Title = Annotated[str, Meta(max_length=MAX_TITLE)]
Entropy = Annotated[str, Meta(max_length=128)] | int | None


class Request(Struct, tag_field="type", tag=str.lower, kw_only=True, omit_defaults=True):
    """From a client. Its one answer repeats `id`."""

    id: RequestId = None


class Hello(Request, kw_only=True):
    protocol: int
    name: str = ""
    token: str | None = None
    password: _Password = None
    claim: Annotated[str, Meta(max_length=64)] | None = None
    scenes: bool = False
    screen: bool = False
    deltas: bool = False


class Challenge(Struct):
    """Asks a server whether it knows one of the client's tokens for `name`, and gives none away."""

    name: Annotated[str, Meta(max_length=200)]
    nonce: Annotated[str, Meta(max_length=64)]
    endpoint: str
    proofs: Annotated[list[str], Meta(max_length=MAX_PROOFS)]


class Ping(Request, kw_only=True):
    challenge: Challenge | None = None


class Pong(Request, kw_only=True):
    """The answer to a ping, from either end.

    `direct` says that a challenge's endpoint is the server's own, and `proof` that a token is too.
    """

    direct: bool = False
    proof: str | None = None


class List(Request):
    pass


class Pair(Request):
    """Asks for a code with which another device can claim one's name."""


class History(Request, kw_only=True):
    """One's finished games, the newest first, from the one after the room `before`."""

    before: Annotated[str, Meta(max_length=64)] | None = None
    limit: _PageSize = 20


class Leaderboard(Request, kw_only=True):
    game: str
    limit: _PageSize = 20


class Export(Request, kw_only=True):
    room: str
    format: str = "jsonl"
    password: _Password = None


class SeatRequest(Request, kw_only=True):
    watch: bool = False
    password: _Password = None
    setup: dict[str, Any] | None = None
    entropy: Entropy = None


class Create(SeatRequest, kw_only=True):
    game: str
    options: dict[str, Any] | None = None
    seats: int | None = None
    bots: list[str] | None = None
    invite: list[str] | None = None
    clock: Clock | bool | None = None
    key: Annotated[str, Meta(max_length=128)] | None = None
    season: _Title = ""


class Join(SeatRequest, kw_only=True):
    room: str
    since: Annotated[int, Meta(ge=0)] | None = None


class Rematch(Request, kw_only=True):
    room: str
    setup: dict[str, Any] | None = None
    entropy: Entropy = None


class ToRoom(Request, kw_only=True):
    room: str


class Act(ToRoom, kw_only=True):
    turn: int
    action: dict[str, Any]


class Chat(ToRoom, kw_only=True):
    text: str


class Leave(ToRoom):
    pass


class Start(ToRoom):
    pass


class End(ToRoom, kw_only=True):
    """With `ask`, it only asks the others to end the game unrated, or agrees to that."""

    ask: bool = False


class ClaimWin(ToRoom, tag="claim_win"):
    """In a game for two, takes the win from an opponent who has left or is away."""


class PlayOn(ToRoom, tag="play_on"):
    """Turns down a request to end the game, or lets an absent opponent's stand-in play."""


class Resign(ToRoom):
    pass


class SitOut(ToRoom, tag="sit_out"):
    pass


class SitIn(ToRoom, tag="sit_in"):
    pass


class AddBot(ToRoom, tag="add_bot", kw_only=True):
    level: str | None = None


class TakeSeat(ToRoom, tag="take_seat", kw_only=True):
    seat: int


class Pause(ToRoom):
    pass


class Resume(ToRoom):
    pass


class Remove(ToRoom, kw_only=True):
    name: str


class Invite(ToRoom, kw_only=True):
    name: str


class Lock(ToRoom, kw_only=True):
    password: _Password = None


class PlanAhead(ToRoom, tag="plan", kw_only=True):
    plan: str | None = None


class CreateTournament(SeatRequest, tag="create_tournament", kw_only=True):
    """Makes a tournament, which its creator enters unless they only `watch`."""

    game: str
    format: Format
    options: dict[str, Any] | None = None
    bots: list[str] | None = None
    title: _Title = ""
    season: _Title = ""
    clock: Clock | None = None
    table_size: int | None = None
    buy_in: Annotated[int, Meta(ge=0, le=1_000_000_000)] = 0
    payouts: list[float] | None = None
    rounds: Annotated[int, Meta(ge=1, le=100)] | None = None
    levels: list[Level] | None = None
    minutes: Annotated[float, Meta(ge=1, le=1440)] = 120
    late_levels: Annotated[int, Meta(ge=0)] = 0
    reentries: Annotated[int, Meta(ge=0, le=100)] = 0


class ToTournament(Request, kw_only=True):
    tournament: str


class Register(ToTournament, kw_only=True):
    password: _Password = None
    setup: dict[str, Any] | None = None
    entropy: Entropy = None


class Standings(ToTournament):
    pass


class StartTournament(ToTournament, tag="start_tournament"):
    pass


class PauseTournament(ToTournament, tag="pause_tournament"):
    pass


class ResumeTournament(ToTournament, tag="resume_tournament"):
    pass


class EndTournament(ToTournament, tag="end_tournament"):
    pass


class RegisterBot(ToTournament, tag="register_bot", kw_only=True):
    level: str | None = None


class Withdraw(ToTournament, kw_only=True):
    """Withdraws oneself, or for the host the entrant with that `name`."""

    name: str | None = None


class Correct(ToTournament, kw_only=True):
    """Sets the result of the game with that `number`. With no `winner` it is a draw."""

    number: int
    winner: str | None = None


class AgreeToDeal(ToTournament, tag="deal", kw_only=True):
    """Offers to share a freezeout's prizes, agrees to that, or turns it down."""

    agree: bool = True


class Input(Request, kw_only=True):
    """From a screen. `entropy` counts if the input takes a seat."""

    entropy: Entropy = None


class Open(Input, kw_only=True):
    """Go to a page: `lobby`, `table/CODE`, `join/CODE`, `history`, `replay/CODE`,
    `leaderboard/GAME`, `new/GAME` or `play/GAME`.

    The other fields fill in the form of the last two. An option may be given as a person types it.
    `play/GAME` keeps seats from the bots for so many `people`.
    """

    page: str
    options: dict[str, Any] | None = None
    setup: dict[str, Any] | None = None
    seats: int | None = None
    bots: list[str] | None = None
    people: Annotated[int, Meta(ge=1, le=MAX_ITEMS)] = 1


class Bring(Request, kw_only=True):
    """What a player's files hold. It goes into each form of that game on this connection."""

    game: str
    options: dict[str, Any] | None = None
    setup: dict[str, Any] | None = None


class Pick(Input, kw_only=True):
    """A widget of the scene with this `stamp` was picked. A field's new value is `text`."""

    widget: str
    stamp: int
    text: str | None = None


class Typed(Input, kw_only=True):
    """A line that a person typed: a move, a widget's key or label, or a command."""

    text: str


REQUESTS: dict[str, type[Request]] = {
    str(request.__struct_config__.tag): request
    for request in (
        *(Hello, Ping, Pong, List, Create, Join, Act, Chat, Leave, Start, End),
        *(Pair, Rematch, Pause, Resume, Remove, Invite, Lock, PlanAhead),
        *(History, Leaderboard, Export, ClaimWin, PlayOn),
        *(CreateTournament, Register, RegisterBot, Standings, Withdraw, Correct, AgreeToDeal),
        *(StartTournament, PauseTournament, ResumeTournament, EndTournament),
        *(Resign, SitOut, SitIn, TakeSeat, AddBot, Open, Bring, Pick, Typed),
    )
}


def request_id(message: dict[str, Any]) -> RequestId:
    """The id to repeat, even for a request that is otherwise unreadable."""
    given = message.get("id")
    return given if type(given) in (int, str) else None


def read_request(message: dict[str, Any]) -> Request:
    """A field that is nil counts as left out."""
    request_type = REQUESTS.get(message["type"])
    if request_type is None:
        raise RefusalError(
            f"There is no request of type {quote(message['type'])}.", Code.BAD_REQUEST
        )
    if None in message.values():
        message = {name: value for name, value in message.items() if value is not None}
    try:
        return msgspec.convert(message, request_type)
    except msgspec.ValidationError as error:
        raise RefusalError(f"Bad `{message['type']}`: {explain(error)}", Code.BAD_REQUEST) from None


def explain(error: msgspec.ValidationError) -> str:
    """A validation error, which may quote the sender's text, as a short and safe sentence."""
    return shorten(clean(str(error)[:1000]), 200).replace("`$.", "`") + "."
