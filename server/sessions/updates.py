"""A room as a bot follows it: by `update` messages."""

from collections.abc import Sequence

from cardd.core.game import Action, Event
from cardd.protocol.errors import Code
from cardd.protocol.frames import MAX_SERVER_FRAME, pack
from cardd.protocol.messages import Error, Range, Said, Update
from cardd.server.net.connection import Connection
from cardd.server.rooms.audience import ChatLine, SeatUpdate
from cardd.server.rooms.room import Room

MAX_CATCH_UP = 10_000


class UpdateFeed:
    has_screen = False

    def __init__(self, connection: Connection, player: str, code: str) -> None:
        self.player = player
        self.over = False
        self._connection, self._code = connection, code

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
        self.over = news.table.status == "over"
        frame = news.shared.get("update")
        if frame is None:
            frame = news.shared["update"] = _frame(news)
        self._connection.send_frame(frame)

    def on_chat(self, line: ChatLine) -> None:
        if line.speaker is not None:
            self._connection.send(Said(room=self._code, name=line.speaker, text=line.text))

    def on_dismissal(self, code: Code, message: str) -> None:
        self.over = True
        self._connection.send(Error(code=code, message=message, room=self._code))


def _frame(news: SeatUpdate) -> bytes:
    """This runs for every seat at every move, so it asks the game and not a `Sight`."""
    table, match, seat = news.table, news.match, news.seat
    view, seq, turn = None, 0, 0
    legal: Sequence[Action] = ()
    ranges: Sequence[Range] = ()
    plans: Sequence[str] = ()
    if match:
        game, state, tally = match.game, match.state, match.tally
        view = game.view(state, seat)
        if seat is None:
            seq = tally.seqs[-1]
        else:
            seq, turn = tally.seqs[seat], tally.turns[seat]
            if seat in match.deciding:
                legal, ranges = match.legal(seat), game.ranges(state, seat)
            elif table.status == "playing" and (offered := game.plans(view)):
                plans = [plan.name for plan in offered]
    update = Update(
        table.code, table.game, seq, table.status, seat, table.host, news.seats, news.clock,
        view, news.events, table.result, turn, legal, ranges, plans, news.plan,
        table.awaited, table.rematch or None, table.fairness, news.attendance.adjourned,
    )  # fmt: skip
    frame = pack(update)
    while len(frame) > MAX_SERVER_FRAME and update.events:
        update.events = update.events[(len(update.events) + 1) // 2 :]
        frame = pack(update)
    return frame
