"""A game that is over, opened from the store for one person to replay or export."""

import itertools
from typing import NamedTuple, Self

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_SERVER_FRAME
from cardd.protocol.messages import File, RequestId, SeatRequest
from cardd.protocol.text import quote, room_code
from cardd.server.catalog import HostedGame
from cardd.server.history import exports
from cardd.server.rooms.client import RoomClient
from cardd.server.store import Store
from cardd.server.table import Table

# The rest of a `file` message: its name, and an id as long as a client's frame.
_ENVELOPE = 65 * 1024
_MOVES_IN_ONE_READ = 2000

THREADS = trio.CapacityLimiter(2)
"""For replays and exports, which must never take all the threads that bots think in."""


class StoredGame(NamedTuple):
    """A finished or closed game and its reader, whose `seat` is None unless they played.

    `hosted` has the table's own material and rules.
    """

    store: Store
    hosted: HostedGame
    table: Table
    seat: int | None

    @classmethod
    async def open(cls, client: RoomClient, code: str, password: str | None) -> Self:
        """Reads the store, and not a room, which today's rules might fail to load."""
        store, player = client.lobby.store, client.player
        table = await store.table(room_code(code))
        if table is None:
            raise RefusalError(f"There is no table {quote(code)}.", Code.NO_ROOM)
        if not table.seats_at_start:
            table.check_not_closed()
        seat = table.seat_of(player)
        if seat is None and player in table.barred:
            raise RefusalError(f"The host removed you from table {table.code}.", Code.KICKED)
        if table.status != "over":
            raise RefusalError(f"The game at table {table.code} is not over.", Code.NOT_ALLOWED)
        if table.is_locked_to(player):
            await client.enter(table.code, SeatRequest(watch=True, password=password), None)
        hosted = await client.lobby.game_at(table)
        return cls(store, hosted, table, seat)

    async def export(self, extension: str, request_id: RequestId = None) -> File:
        table, moves = self.table, list[bytes]()
        # In parts, so that others' reads are served in between.
        for start in itertools.count(0, _MOVES_IN_ONE_READ):
            if not (part := await self.store.moves(table.code, start, start + _MOVES_IN_ONE_READ)):
                break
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
