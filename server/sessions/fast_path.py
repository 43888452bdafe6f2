"""Takes an everyday move from its frame to its `ok` without waking a task.

It refuses nothing: whatever it cannot do goes to the session, which does it or explains. Its
callbacks run in the tasks that serve everyone, so none may raise.
"""

import logging
import math
from typing import Literal

import trio
from msgspec import Raw, Struct, msgpack

from cardd.core.game import Action, Draft, Picked
from cardd.protocol.errors import ByeCode
from cardd.protocol.frames import encode, pack, unpack_from_client
from cardd.protocol.messages import Entropy, Ok, RequestId
from cardd.server.net.connection import Connection
from cardd.server.net.rate_limit import RateLimit
from cardd.server.pages.screen import Screen
from cardd.server.rooms.task import Registry

log = logging.getLogger(__name__)

FAULT = ByeCode.FAULT, "The server met a fault. Its log has the cause."

_LONGEST_FRAME = 1024
_OK = pack(Ok())


class _Act(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["act"]
    room: str
    turn: int
    action: Raw
    id: RequestId = None


class _Pick(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["pick"]
    widget: str
    stamp: int
    text: str | None = None
    entropy: Entropy = None
    id: RequestId = None


_decode_act = msgpack.Decoder(_Act).decode
_decode_pick = msgpack.Decoder(_Pick).decode


class FastActs:
    """The fast path of a client without scenes. Its `ok` comes before its update."""

    __slots__ = ("_body", "_connection", "_id", "_player", "_rooms")

    def __init__(self, connection: Connection, rooms: Registry, player: str) -> None:
        self._connection, self._rooms, self._player = connection, rooms, player

    def take(self, body: bytes) -> bool:
        if len(body) > _LONGEST_FRAME:
            return False
        try:
            act = _decode_act(body)
            runner = self._rooms.tasks[act.room].local
            if runner is None:
                return False
            action = runner.room.hosted.codec.decode_action(act.action)
            if Raw(encode(action)) != act.action:
                unpack_from_client(body)  # What was skipped must keep to the limits too.
        except Exception:
            return False
        self._body, self._id = body, act.id
        return runner.move_fast(self._player, act.turn, action, self)

    def on_stored(self) -> None:
        self._connection.send_frame(_OK if self._id is None else pack(Ok(id=self._id)))

    def on_done(self, made: bool) -> None:
        if made:
            self._connection.inbox.carry_on()
        else:
            self._connection.inbox.hand_over(self._body)


class FastPicks:
    """The fast path of a screen, for a move or a step towards one. Its `ok` follows its scene."""

    __slots__ = ("_body", "_connection", "_id", "_rate_limit", "_screen", "heard_at")

    def __init__(self, connection: Connection, screen: Screen, rate_limit: RateLimit) -> None:
        self._connection, self._screen, self._rate_limit = connection, screen, rate_limit
        self.heard_at = -math.inf
        """When the last frame came, which the session may not have seen."""

    def take(self, body: bytes) -> bool:
        self.heard_at, screen = trio.current_time(), self._screen
        # A step is answered at once, so a client with more frames waiting would not take turns.
        if len(body) > _LONGEST_FRAME or self._connection.inbox.has_more:
            return False
        try:
            pick = _decode_pick(body)
            runner = screen.client.rooms.tasks[screen.table_code].local
            if runner is None or self._rate_limit.refusal():
                return False
            meaning = screen.read_move(Picked(pick.widget, pick.text or ""), pick.stamp)
        except Exception:
            return False
        self._body, self._id = body, pick.id
        if isinstance(meaning, Draft):
            self._rate_limit.spend()
            self.on_done(True)
            return True
        if isinstance(meaning, Action):
            screen.in_request = runner.move_fast(screen.client.player, pick.stamp, meaning, self)
        return screen.in_request

    def on_stored(self) -> None:
        pass

    def on_done(self, made: bool) -> None:
        connection, self._screen.in_request = self._connection, False
        if not made:
            return connection.inbox.hand_over(self._body)
        try:
            self._screen.show()
        except Exception:
            log.exception("A connection failed")
            connection.say_bye(*FAULT)
        connection.send_frame(_OK if self._id is None else pack(Ok(id=self._id)))
        return connection.inbox.carry_on()
