"""One connection from `hello` to `bye`: its player, timeouts, rate limit and fast path."""

import logging

import trio

from cardd.protocol.errors import ByeCode, RefusalError
from cardd.protocol.frames import FrameTooLargeError, pack, unpack_from_client
from cardd.protocol.messages import PROTOCOL, Act, Hello, Ok, Ping, Welcome, read_request
from cardd.server.net.access import Guard
from cardd.server.net.connection import Connection
from cardd.server.net.rate_limit import RateLimit
from cardd.server.rooms.client import RoomClient
from cardd.server.rooms.task import Registry
from cardd.server.runtime import metrics
from cardd.server.sessions.online import Online
from cardd.server.sessions.players import answer_challenge, identify
from cardd.server.sessions.protocol import Responder
from cardd.server.sessions.router import Router
from cardd.server.tournaments.coordinator import Coordinators

log = logging.getLogger(__name__)

_PINGS_BEFORE_LOST = 3
_LONGEST_FAST_FRAME = 1024
_OK = pack(Ok())
_MOVE_TYPES = frozenset({"act", "pick", "typed"})


class Session:
    """Reads a connection's frames in turn, and hands each request to its router."""

    def __init__(
        self,
        connection: Connection,
        address: str,
        hello_deadline: float,
        coordinators: Coordinators,
        guard: Guard,
        online: Online,
    ) -> None:
        lobby = coordinators.lobby
        self._connection, self._lobby, self._online = connection, lobby, online
        self._settings = settings = lobby.settings
        self._rate_limit = RateLimit(settings.request_rate, settings.request_burst, "requests")
        self._address, self._hello_deadline, self._guard = address, hello_deadline, guard
        self._rooms, self._coordinators = coordinators.rooms, coordinators
        self._responder = Responder(connection.send, challenges=True)
        self._router: Router | None = None

    async def run(self) -> None:
        connection = self._connection
        try:
            with connection.reading:
                while (body := await self._next_frame()) is not None:
                    await self._answer(body)
        except FrameTooLargeError as error:
            connection.say_bye(ByeCode.TOO_LARGE, f"{error} This is a cardd game server.")
        except Exception:
            log.exception("A connection failed")
            connection.say_bye(ByeCode.FAULT, "The server met a fault. Its log has the cause.")
        finally:
            connection.close()
            if self._router:
                self._router.close()
                self._online.remove(self._router.player, connection)

    async def _next_frame(self) -> bytes | None:
        connection, settings = self._connection, self._settings
        if self._router is None:
            with trio.move_on_at(self._hello_deadline):
                return await connection.inbox.receive()
            message = f"No hello came within {settings.hello_timeout:g} seconds."
        elif self._router.screen is None:
            return await connection.inbox.receive()
        else:
            for silences in range(_PINGS_BEFORE_LOST):
                if silences:
                    connection.send(Ping())
                with trio.move_on_after(settings.silence_timeout / _PINGS_BEFORE_LOST):
                    return await connection.inbox.receive()
            message = f"Nothing came for {settings.silence_timeout:g} seconds."
        connection.say_bye(ByeCode.TIMEOUT, message)
        return None

    async def _answer(self, body: bytes) -> None:
        kind, too_fast = "", self._rate_limit.refusal()
        try:
            kind = self._responder.unpack(body)
            # A legal move is never limited, and only trying a move tells whether it is legal.
            if too_fast and kind not in _MOVE_TYPES:
                raise too_fast
            request = self._responder.request()
            if isinstance(request, Hello):
                await self._greet(request)
            elif isinstance(request, Ping):
                endpoint = self._connection.route.endpoint
                self._connection.send(await answer_challenge(self._lobby.store, request, endpoint))
            elif request and self._router and await self._router.handle(request):
                return
        except RefusalError as refusal:
            answer = too_fast or refusal
            metrics.REFUSALS.labels(answer.code).inc()
            self._responder.refuse(answer)
        if not too_fast:
            self._rate_limit.spend()
        elif kind in _MOVE_TYPES:
            # It was no move after all, yet the work is done: the next request pays in time.
            await trio.sleep(1 / self._settings.request_rate)

    async def _greet(self, hello: Hello) -> None:
        lobby, connection = self._lobby, self._connection
        player, token = await identify(lobby.store, hello, self._guard, self._address)
        rooms = [table.code for table in await lobby.tables_of(player)] if player else []
        if player:
            await self._online.add(player, connection)
        self._router = Router(
            connection, RoomClient(lobby, self._rooms, player), self._coordinators, hello.scenes
        )
        self._responder.greeted, connection.takes_deltas = True, hello.deltas
        if not self._router.screen:
            connection.inbox.fast_path = _FastPath(connection, self._rooms, player).take
        games = [hosted.info for hosted in lobby.catalog]
        connection.send(
            Welcome(
                id=hello.id,
                protocol=PROTOCOL,
                name=player,
                token=token,
                games=games,
                rooms=rooms,
                next_commitment=self._router.client.next_commitment,
            )
        )
        if self._router.screen:
            try:
                await self._router.screen.open("lobby")
            except RefusalError:
                # The hello has had its one answer. A client that is cut off comes back.
                connection.close()
            self._router.screen.show()
        self._router.open()


class _FastPath:
    """Takes a bot's everyday move from its frame to its `ok` without waking a task.

    It refuses nothing: whatever it cannot do goes to the session, which does it or explains.
    """

    __slots__ = ("_body", "_connection", "_id", "_player", "_rooms")

    def __init__(self, connection: Connection, rooms: Registry, player: str) -> None:
        self._connection, self._rooms, self._player = connection, rooms, player

    def take(self, body: bytes) -> bool:
        if len(body) > _LONGEST_FAST_FRAME:
            return False
        try:
            act = read_request(unpack_from_client(body))
        except Exception:  # Of any kind, since this runs in the task that reads for everyone.
            return False
        if not isinstance(act, Act):
            return False
        task = self._rooms.tasks.get(act.room)
        if task is None or task.local is None:
            return False
        self._body, self._id = body, act.id
        return task.local.move_fast(self._player, act.turn, act.action, self._answer)

    def _answer(self, made: bool) -> None:
        if made:
            self._connection.send_frame(_OK if self._id is None else pack(Ok(id=self._id)))
            self._connection.inbox.carry_on()
        else:
            self._connection.inbox.hand_over(self._body)
