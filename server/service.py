"""The running server: a store, a lobby, and a task for each connection."""

import logging
import math
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from pathlib import Path

import trio

from cardd.protocol.errors import ByeCode, RefusalError
from cardd.protocol.frames import pack
from cardd.protocol.messages import Error
from cardd.server.catalog import Catalog
from cardd.server.cluster.node import Node
from cardd.server.net.access import Access, Guard
from cardd.server.net.connection import Connection
from cardd.server.net.detect_protocol import FrameStream, Handshake
from cardd.server.net.poller import Poller
from cardd.server.net.site import Site
from cardd.server.rooms.bots import BotPool
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.task import Registry
from cardd.server.runtime import metrics
from cardd.server.sessions.online import Online
from cardd.server.sessions.session import Session
from cardd.server.settings import Settings
from cardd.server.store import Store, open_store
from cardd.server.store.database import require_psycopg
from cardd.server.tournaments import report
from cardd.server.tournaments.coordinator import Coordinators

log = logging.getLogger(__name__)

_SECONDS_TO_BE_TURNED_AWAY = 1.0
_SECONDS_BETWEEN_ALARMS = 5.0
_STOPPING = ByeCode.SHUTDOWN, "The server is stopping. Your games are saved."
_WANTS_TLS = ByeCode.TLS, "This server speaks only TLS. Connect again with it, on the same port."


class Service:
    def __init__(
        self,
        tournaments: Coordinators,
        online: Online,
        poller: Poller,
        clients: trio.Nursery,
        access: Access,
    ) -> None:
        self.tournaments, self.lobby, self.rooms = tournaments, tournaments.lobby, tournaments.rooms
        self._poller, self._clients, self._access = poller, clients, access
        self._guard = Guard(access.password)
        self._handshakes: set[trio.CancelScope] = set()
        self._connections: set[Connection] = set()
        self._admitted = 0
        self._by_address: Counter[str] = Counter()
        self._online = online
        self._stopping = False
        self._next_alarm = -math.inf
        self._write_failure: tuple[float, str] | None = None
        if self.lobby.site and not access.password:
            self.lobby.site.standings = self._standings
        metrics.CONNECTIONS.set_function(self.count_connections)
        metrics.PLAYERS.set_function(self._online.__len__)

    def count_connections(self) -> int:
        return len(self._connections)

    def accept(self, stream: trio.abc.Stream, address: str) -> None:
        """Takes over the stream of a client at that IP address."""
        excess = self._excess(address)
        if not excess:
            self._admitted += 1
            self._by_address[address] += 1
        self._clients.start_soon(self._serve, stream, address, excess)

    def say_bye_to_all(self) -> None:
        self._stopping = True
        for handshake in self._handshakes:
            handshake.cancel()
        for connection in self._connections:
            connection.say_bye(*_STOPPING)

    def raise_alarm(self, failure: RefusalError) -> None:
        """A store that fails stops every table, also those where a bot or a clock is to move."""
        self._write_failure = trio.current_time(), failure.message
        if trio.current_time() >= self._next_alarm:
            self._next_alarm = trio.current_time() + _SECONDS_BETWEEN_ALARMS
            self._online.tell_all(pack(Error(code=failure.code, message=failure.message)))

    async def _ailment(self) -> str | None:
        if self._write_failure:
            when, message = self._write_failure
            if trio.current_time() < when + _SECONDS_BETWEEN_ALARMS:
                return message
        try:
            await self.lobby.store.table("")
        except RefusalError as refusal:
            return refusal.message
        return None

    async def _standings(self, code: str, format: str) -> tuple[str, bytes] | None:
        """A tournament's standings, for anyone who asks."""
        try:
            info = await self.tournaments[code].info()
        except RefusalError:
            return None
        return report.MEDIA_TYPES[format], report.export(info, format, live=True).encode()

    def _excess(self, address: str) -> str | None:
        settings = self.lobby.settings
        if self._admitted >= settings.max_connections:
            return f"The server is at its limit of {settings.max_connections:,} connections."
        crowded = self._by_address[address] >= settings.max_per_address
        if crowded and not self._access.is_shared(address):
            return f"Your address is at its limit of {settings.max_per_address:,} connections."
        return None

    async def _serve(self, stream: trio.abc.Stream, address: str, excess: str | None) -> None:
        patience = _SECONDS_TO_BE_TURNED_AWAY if excess else self.lobby.settings.hello_timeout
        deadline = trio.current_time() + patience
        try:
            if opened := await self._open(stream, deadline):
                await self._converse(opened, address, excess, deadline)
        except Exception:
            log.exception("A connection failed")
        finally:
            if not excess:
                self._admitted -= 1
                self._by_address[address] -= 1
                if not self._by_address[address]:
                    del self._by_address[address]
            await trio.aclose_forcefully(stream)

    async def _open(self, stream: trio.abc.Stream, deadline: float) -> FrameStream | None:
        """None if there is no more to do: a page was served, or a handshake came to nothing."""
        handshaker = Handshake(stream)
        if not self._stopping:
            with trio.move_on_at(deadline) as handshake:
                self._handshakes.add(handshake)
                try:
                    await handshaker.run(self._access.certificate, self.lobby.site, self._ailment)
                except trio.BrokenResourceError:
                    return None
                finally:
                    self._handshakes.remove(handshake)
        return handshaker.opened

    async def _converse(
        self, opened: FrameStream, address: str, excess: str | None, hello_deadline: float
    ) -> None:
        connection = Connection(
            opened.stream, opened.first, self._poller, self.lobby.settings.max_unsent, opened.route
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(connection.write_until_closed)
            nursery.start_soon(connection.inbox.read_until_closed)
            if self._stopping:
                connection.say_bye(*_STOPPING)
            elif excess:
                connection.say_bye(ByeCode.LIMIT, excess)
            elif self._access.certificate and not opened.secure:
                connection.say_bye(*_WANTS_TLS)
            else:
                session = Session(
                    connection,
                    address,
                    hello_deadline,
                    self.tournaments,
                    self._guard,
                    self._online,
                )
                self._connections.add(connection)
                try:
                    await session.run()
                finally:
                    self._connections.remove(connection)


def open_any_store(where: Path | str) -> AbstractAsyncContextManager[Store]:
    """The store in a folder, or the shared one at a postgresql:// URL. Raises `StoreError`."""
    if isinstance(where, Path):
        return open_store(where)
    require_psycopg()
    from cardd.server.cluster.leases import open_shared_store

    return open_shared_store(where)


@asynccontextmanager
async def open_service(
    where: Path | str,
    catalog: Catalog,
    settings: Settings,
    access: Access | None = None,
    site: Site | None = None,
    bot_pool: BotPool | None = None,
    private: bool = False,
) -> AsyncIterator[Service]:
    """On the way out the clients are told, then the rooms are put away, then the store closes."""
    with closing(Poller()) as poller:
        async with open_any_store(where) as store, trio.open_nursery() as background:
            lobby = Lobby(store, catalog, settings, site, private)
            registry = Node if store.peers.shared else Registry
            rooms = registry(background, lobby, bot_pool or BotPool())
            tournaments, online = Coordinators(background, lobby, rooms), Online()
            if isinstance(rooms, Node):
                online = rooms.online
                rooms.share(tournaments)
            background.start_soon(poller.run)
            background.start_soon(lobby.tell_of_changes)
            async with trio.open_nursery() as clients:
                service = Service(tournaments, online, poller, clients, access or Access())
                store.on_write_failure = service.raise_alarm
                try:
                    await rooms.open()
                    await tournaments.open()
                    yield service
                finally:
                    rooms.closed = True
                    service.say_bye_to_all()
            background.cancel_scope.cancel()
