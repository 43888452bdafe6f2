"""One connection from `hello` to `bye`: its player, timeouts and rate limit."""

import logging

import trio

from cardd.protocol.errors import ByeCode, RefusalError
from cardd.protocol.frames import FrameTooLargeError
from cardd.protocol.messages import PROTOCOL, Hello, Ping, Welcome
from cardd.server.net.access import Guard
from cardd.server.net.connection import Connection
from cardd.server.net.rate_limit import RateLimit
from cardd.server.rooms.client import RoomClient
from cardd.server.runtime import metrics
from cardd.server.sessions.fast_path import FAULT, FastActs, FastPicks
from cardd.server.sessions.online import Online
from cardd.server.sessions.players import answer_challenge, identify
from cardd.server.sessions.protocol import Responder
from cardd.server.sessions.router import Router
from cardd.server.tournaments.coordinator import Coordinators

log = logging.getLogger(__name__)

_PINGS_BEFORE_LOST = 3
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
        self._picks: FastPicks | None = None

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
            connection.say_bye(*FAULT)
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
        elif self._picks is None:
            return await connection.inbox.receive()
        else:
            since, silences = trio.current_time(), 0
            while silences < _PINGS_BEFORE_LOST:
                if silences:
                    connection.send(Ping())
                began = since if not silences else trio.current_time()
                with trio.move_on_at(began + settings.silence_timeout / _PINGS_BEFORE_LOST):
                    return await connection.inbox.receive()
                heard_at = self._picks.heard_at
                since, silences = (heard_at, 0) if heard_at > since else (since, silences + 1)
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
        if self._router.screen:
            self._picks = FastPicks(connection, self._router.screen, self._rate_limit)
        connection.inbox.fast_path = (self._picks or FastActs(connection, self._rooms, player)).take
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
