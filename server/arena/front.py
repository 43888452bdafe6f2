"""The server as one bot process sees it: the ordinary protocol, with one table on offer."""

from typing import Any

from cardd.protocol import messages
from cardd.protocol.errors import ByeCode, Code, RefusalError
from cardd.protocol.frames import BadFrameError, FrameTooLargeError
from cardd.protocol.messages import PROTOCOL, Act, Error, Ok, Request, RequestId
from cardd.server.arena.port import Port
from cardd.server.arena.results import FaultError
from cardd.server.arena.table import HOST_NAME, Table
from cardd.server.catalog import HostedGame

_TOKEN = "arena".ljust(32, "-")

Reply = Act | messages.Resign


class Front:
    """`seated` says whether the present connection has been told of the present table.

    `asked` is whether it asked for that seat, and `games` counts those that it was told the end of.
    """

    def __init__(self, hosted: HostedGame, table: Table, seat: int) -> None:
        self.port = Port()
        self.greeted = False
        self.games = 0
        self._hosted = hosted
        self.move_to(table, seat)

    def move_to(self, table: Table, seat: int) -> None:
        self._table, self._seat = table, seat
        self.seated = self.asked = False
        self.last_refusal = ""
        self._moves_told = 0
        self._decision: tuple[int, bool] | None = None

    def seat(self, id: RequestId = None, since: int | None = None) -> None:
        table = self._table
        joined = messages.Joined(
            id=id,
            room=table.code,
            game=table.contest.game,
            seat=self._seat,
            next_commitment="",
            seed=table.contest.bot_seed(table.deal, self._seat),
        )
        self.port.send(joined)
        self.seated = True
        self._tell(table.events(self._seat)[since:])

    def publish(self) -> None:
        """As on a server, a move that tells the seat nothing and leaves its decision is no news."""
        if self.seated:
            events, over = self._table.events(self._seat, self._moves_told), self._table.match.over
            if events or over or self._decision != self._present_decision():
                self._tell(events)
            self._moves_told = len(self._table.moves)
            self.games += over

    def listen(self, patience: float) -> Reply | None:
        """Answers at most one request, unless it is a move for the present decision."""
        try:
            message = self.port.receive(patience)
        except (BadFrameError, FrameTooLargeError) as error:
            raise FaultError("illegal", f"It sent a bad frame. {error}") from None
        if not self.port.connected:
            self.greeted = self.seated = False
        if message is None:
            return None
        try:
            return self._handle(messages.read_request(message))
        except RefusalError as refusal:
            self.refuse(messages.request_id(message), refusal)
            if message["type"] == "act" and refusal.code == Code.BAD_REQUEST:
                raise FaultError("illegal", refusal.message) from None
            return None

    def refuse(self, id: RequestId, refusal: RefusalError) -> None:
        self.last_refusal = refusal.message
        self.port.send(Error(id=id, code=refusal.code, message=refusal.message))

    def close(self) -> None:
        self.port.send(messages.Bye(code=ByeCode.SHUTDOWN, message="There are no more games."))
        self.port.close()

    def _present_decision(self) -> tuple[int, bool]:
        match = self._table.match
        return match.turn(self._seat), self._seat in match.deciding

    def _tell(self, events: list[Any]) -> None:
        self._moves_told, self._decision = len(self._table.moves), self._present_decision()
        self.port.send(self._table.update(self._seat, events))
        self.port.flush()

    def _handle(self, request: Request) -> Reply | None:
        send, id, table = self.port.send, request.id, self._table
        match request:
            case messages.Hello():
                self._greet(request)
            case messages.Ping():
                send(messages.Pong(id=id))
            case messages.Pong():
                pass
            case _ if not self.greeted:
                raise RefusalError("Say hello first.", Code.NOT_ALLOWED)
            case Act():
                return self._take(request)
            case messages.Resign() | messages.Leave() if request.room == table.code:
                return messages.Resign(id=id, room=request.room)
            case messages.Create() | messages.Join() | messages.Rematch():
                self.asked = True
                rejoins = isinstance(request, messages.Join) and request.room == table.code
                self.seat(id, getattr(request, "since", None) if rejoins else None)
            case messages.List():
                send(messages.Rooms(id=id, rooms=[self._room_info()]))
            case messages.Chat() | messages.Leave() | messages.Start() | messages.AddBot():
                send(Ok(id=id))
            case _:
                raise RefusalError("That cannot be done in the arena.", Code.NOT_ALLOWED)
        return None

    def _greet(self, hello: messages.Hello) -> None:
        if hello.protocol != PROTOCOL or hello.scenes:
            raise RefusalError(
                f"The arena speaks protocol {PROTOCOL}, without scenes.", Code.UNSUPPORTED
            )
        self.greeted, self.seated = True, False
        welcome = messages.Welcome(
            id=hello.id,
            protocol=PROTOCOL,
            name=self._table.names[self._seat],
            token=hello.token or _TOKEN,
            games=[self._hosted.info],
            rooms=[self._table.code],
            next_commitment="",
        )
        self.port.send(welcome)

    def _take(self, act: Act) -> Act | None:
        table = self._table
        if act.room == table.code:
            if self._present_decision() == (act.turn, True):
                return act
            last = table.match.last_acts.get(self._seat)
            if last and last == (act.turn, self._hosted.codec.read_action(act.action)):
                self.port.send(Ok(id=act.id))
                return None
        raise RefusalError(f"Turn {act.turn} is not the present decision.", Code.STALE)

    def _room_info(self) -> messages.RoomInfo:
        table = self._table
        return messages.RoomInfo(
            room=table.code,
            game=table.contest.game,
            status="playing" if self.seated else "waiting",
            host=HOST_NAME,
            players=[n for seat, n in enumerate(table.names) if self.seated or seat != self._seat],
            free_seats=int(not self.seated),
            locked=False,
            commitment=table.fairness.commitment,
        )
