"""What servers that share a store tell each other. Unknown fields are ignored."""

from collections import deque
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from cardd.server.rooms.attendance import Attendance
from cardd.server.rooms.audience import ChatLine, Connected
from cardd.server.rooms.commands import Command
from cardd.server.table import Table


class PeerMessage(Struct, tag=True, omit_defaults=True):
    """A message from one server to another."""


class PlayerConnected(PeerMessage):
    """A player has connected. Of their connections, the one with the highest number stays."""

    player: str
    number: int


class TablesChanged(PeerMessage):
    """The lobby is out of date, and so are the lists of these players' own tables."""

    players: set[str]


class TournamentNews(PeerMessage):
    """A tournament's latest version, and whether each of its people at the sender has a screen."""

    code: str
    version: int
    online: Mapping[str, bool] | None


class RoomMessage(PeerMessage):
    """A message about one room. `subscription` tells it from those of an earlier `Follow`."""

    code: str
    subscription: int


class Follow(RoomMessage):
    """To the owner: send me this room, and its changes."""

    connected: Connected


class WatchersChanged(RoomMessage):
    """To the owner: these now watch through me."""

    connected: Connected


class Unfollow(RoomMessage):
    """To the owner: send me no more."""


class RunCommand(RoomMessage):
    """To the owner: run this for a player of mine."""

    player: str
    command: Command


class Reply(Struct, omit_defaults=True):
    """The outcome of a `RunCommand`. A refusal is its message and code."""

    moved: bool = False
    refusal: tuple[str, str] | None = None


class Snapshot(Struct):
    """What a new follower needs: the match, if any, and the seconds that seats have thought."""

    match: bytes | None
    thought: dict[int, float]


class Unstored(Struct, frozen=True):
    """The part of a room that is only in its owner's memory."""

    connected: frozenset[str]
    plans: dict[int, str]
    attendance: Attendance


class RoomUpdate(RoomMessage):
    """To a follower: what has changed, all of it on disk."""

    unstored: Unstored
    table: Table | None = None
    moves: list[bytes] = []
    chat: list[ChatLine] = []
    snapshot: Snapshot | None = None
    reply: Reply | None = None


class NotOwner(RoomMessage):
    """To a follower: look for the owner anew."""


class ServerLeft(RoomMessage):
    """A note in a room's inbox that its sender is gone, or with no sender, that we were."""


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(
    PlayerConnected
    | TablesChanged
    | TournamentNews
    | Follow
    | WatchersChanged
    | Unfollow
    | RunCommand
    | RoomUpdate
    | NotOwner
).decode

Inbox = deque[tuple[str, RoomMessage]]
"""A room's unread messages, each after its sender."""
