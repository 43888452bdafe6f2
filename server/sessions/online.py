"""Who is connected. A player's newest connection wins."""

from cardd.protocol.errors import ByeCode
from cardd.server.net.connection import Connection


class Online:
    """Each connected player's connection."""

    def __init__(self) -> None:
        self._connections: dict[str, Connection] = {}

    def __len__(self) -> int:
        return len(self._connections)

    async def add(self, player: str, connection: Connection) -> None:
        # A client that tired of waiting may have connected again, and that one is the newest.
        if connection.inbox.ended:
            return
        if player in self._connections:
            self._replace(player)
        self._connections[player] = connection

    def remove(self, player: str, connection: Connection) -> None:
        if self._connections.get(player) is connection:
            del self._connections[player]

    def tell_all(self, frame: bytes) -> None:
        for connection in self._connections.values():
            connection.send_frame(frame)

    def _replace(self, player: str) -> None:
        self._connections[player].say_bye(
            ByeCode.REPLACED,
            f"{player} has connected from somewhere else. A second player needs another name.",
        )
