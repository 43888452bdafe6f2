"""The running server: a store, a lobby, and a task for each connection."""

import ipaddress
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import trio

from cardd.protocol.errors import ByeCode
from cardd.server.catalog import Catalog
from cardd.server.connection import Connection
from cardd.server.lobby import Lobby
from cardd.server.session import Session
from cardd.server.settings import Settings
from cardd.server.store import open_store


class Service:
    def __init__(self, lobby: Lobby, clients: trio.Nursery) -> None:
        self.lobby = lobby
        self._clients = clients
        self._connections: set[Connection] = set()
        self._by_address: Counter[str] = Counter()
        self._online: dict[str, Connection] = {}

    def accept(self, stream: trio.abc.Stream, address: str) -> None:
        """Takes over the stream of a client at that IP address."""
        connection = Connection(stream, self.lobby.settings.max_unsent)
        if excess := self._excess(address):
            connection.say_bye(ByeCode.LIMIT, excess)
        else:
            self._connections.add(connection)
            self._by_address[address] += 1
        self._clients.start_soon(self._serve, connection, stream, address)

    def say_bye_to_all(self) -> None:
        for connection in self._connections:
            connection.say_bye(ByeCode.SHUTDOWN, "The server is stopping. Your games are saved.")

    def _excess(self, address: str) -> str | None:
        settings = self.lobby.settings
        if len(self._connections) >= settings.max_connections:
            return f"The server is at its limit of {settings.max_connections:,} connections."
        if self._by_address[address] >= settings.max_per_address and not is_loopback(address):
            return f"Your address is at its limit of {settings.max_per_address:,} connections."
        return None

    async def _serve(self, connection: Connection, stream: trio.abc.Stream, address: str) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(connection.write_until_closed)
                if connection in self._connections:
                    await Session(connection, self.lobby, self._online).run()
        finally:
            if connection in self._connections:
                self._connections.remove(connection)
                self._by_address[address] -= 1
                if not self._by_address[address]:
                    del self._by_address[address]
            await trio.aclose_forcefully(stream)


def is_loopback(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


@asynccontextmanager
async def open_service(
    folder: Path, catalog: Catalog, settings: Settings
) -> AsyncIterator[Service]:
    """On the way out the clients are told, then the rooms are put away, then the store closes."""
    async with open_store(folder) as store, trio.open_nursery() as rooms:
        lobby = Lobby(rooms, store, catalog, settings)
        await lobby.open()
        async with trio.open_nursery() as clients:
            service = Service(lobby, clients)
            try:
                yield service
            finally:
                service.say_bye_to_all()
        rooms.cancel_scope.cancel()
