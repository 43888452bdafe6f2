"""Sends a room's changes to a client without scenes, such as a bot, as `update` messages."""

from collections.abc import Sequence

from msgspec import Raw

from cardd.core.game import Event
from cardd.protocol.errors import Code
from cardd.protocol.frames import MAX_SERVER_FRAME, encode
from cardd.protocol.messages import Error, Said, Update
from cardd.server.net.connection import Connection
from cardd.server.rooms.audience import ChatLine, SeatUpdate
from cardd.server.rooms.room import Room
from cardd.server.sessions.protocol import build_update

MAX_CATCH_UP = 10_000


class UpdateFeed:
    """One connection's subscription to one room."""

    has_screen = False

    def __init__(self, connection: Connection, player: str, code: str) -> None:
        self.player = player
        self.over = False
        self._connection, self._code = connection, code
        # What changes only with these two is encoded once.
        self._table: object = None
        self._seats: object = None
        self._packed_seats = self._packed_fairness = Raw()

    async def follow(self, room: Room, since: int | None) -> None:
        """Joins the audience, to be told first the events after `since`, or the current deal's."""
        room.check_not_damaged()
        match, seat = room.match, room.table.seated.get(self.player)
        backlog: Sequence[Event] = ()
        if match and since is None:
            backlog = match.events(seat)
        elif match and since is not None:
            count = min(match.seq(seat) - since, MAX_CATCH_UP)
            backlog = [event for _, event in await room.journal.last_events(match, seat, count)]
        room.audience.add(self, backlog)

    def on_update(self, news: SeatUpdate) -> None:
        if news.table is not self._table or news.seats is not self._seats:
            self._table, self._seats = news.table, news.seats
            self.over = news.table.status == "over"
            self._packed_seats = Raw(encode(news.seats))
            self._packed_fairness = Raw(encode(news.table.fairness))
        body = news.shared.get("update")
        if body is None:
            update = build_update(
                news.table, news.match, news.seat, self._packed_seats,
                news.clock.packed if news.clock else None, news.events, news.plan,
                news.attendance.adjourned, True, self._packed_fairness,
            )  # fmt: skip
            if len(body := encode(update)) > MAX_SERVER_FRAME:
                body = _shortened(update)
            if news.seat is None:
                news.shared["update"] = body
        self._connection.send_state(body)

    def on_chat(self, line: ChatLine) -> None:
        if line.speaker is not None:
            self._connection.send(Said(room=self._code, name=line.speaker, text=line.text))

    def on_dismissal(self, code: Code, message: str) -> None:
        self.over = True
        self._connection.send(Error(code=code, message=message, room=self._code))


def _shortened(update: Update) -> bytes:
    """The update's body, without as many of its oldest events as keep it from fitting."""
    body = encode(update)
    while len(body) > MAX_SERVER_FRAME and update.events:
        update.events = update.events[(len(update.events) + 1) // 2 :]
        body = encode(update)
    return body
