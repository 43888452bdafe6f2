"""A finished game, as one person may look back on it."""

from typing import NamedTuple, Self

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_SERVER_FRAME
from cardd.protocol.messages import File, RequestId, SeatRequest
from cardd.protocol.text import quote, room_code
from cardd.server.catalog import HostedGame
from cardd.server.history import exports
from cardd.server.rooms.client import RoomClient
from cardd.server.rooms.room import Room
from cardd.server.store import Store
from cardd.server.table import Table

# The rest of a `file` message: its name, and an id as long as a client's frame.
_ENVELOPE = 65 * 1024
_MOVES_IN_ONE_READ = 2000

THREADS = trio.CapacityLimiter(2)
"""For replays and exports, which must never take all the threads that bots think in."""


class Past(NamedTuple):
    """`hosted` has the table's own material, and `seat` is None unless they played."""

    store: Store
    hosted: HostedGame
    table: Table
    seat: int | None

    @classmethod
    async def open(cls, client: RoomClient, code: str, password: str | None) -> Self:
        """Read from the store and not from a room, which today's rules might fail to load."""
        store, player = client.lobby.store, client.player
        table = await store.table(room_code(code))
        if table is None:
            raise RefusalError(f"There is no table {quote(code)}.", Code.NO_ROOM)
        table.check_open_to(player)
        if table.result is None:
            raise RefusalError(f"The game at table {table.code} is not over.", Code.NOT_ALLOWED)
        if table.is_locked_to(player):
            await client.enter(table.code, SeatRequest(watch=True, password=password), _nothing)
        hosted = await client.lobby.game_at(table)
        return cls(store, hosted, table, table.seat_of(player))

    async def export(self, extension: str, request_id: RequestId = None) -> File:
        table, moves = self.table, list[bytes]()
        # In parts, so that others' reads are served in between.
        while part := await self.store.moves(
            table.code, len(moves), len(moves) + _MOVES_IN_ONE_READ
        ):
            moves += part
        extension = extension.strip().lower().lstrip(".")
        text = await trio.to_thread.run_sync(
            exports.export, self.hosted, table, moves, self.seat, extension, limiter=THREADS
        )
        if len(text.encode()) > MAX_SERVER_FRAME - _ENVELOPE:
            raise RefusalError(
                f"That file is past the limit of {MAX_SERVER_FRAME >> 20} MiB."
                f" The server's host can write it with `cardd export {table.code}`.",
                Code.LIMIT,
            )
        return File(id=request_id, name=f"{table.game}-{table.code}.{extension}", text=text)


async def _nothing(room: Room) -> None:
    pass
