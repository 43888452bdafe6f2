"""A game, opened from the store for one person to replay or export."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple, Self

import trio

from cardd.core.game import Event
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_SERVER_FRAME
from cardd.protocol.messages import File, RequestId, SeatRequest
from cardd.protocol.scene import AnyWidget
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
    """A game and its reader, whose `seat` is None unless they played.

    `hosted` has the table's own material and rules.
    """

    store: Store
    hosted: HostedGame
    table: Table
    seat: int | None

    @classmethod
    async def open(
        cls, client: RoomClient, code: str, password: str | None, extension: str = ""
    ) -> Self:
        """Reads the store, and not a room, which today's rules might fail to load.

        The game must be over, unless it is opened for an `extension` that it offers during play.
        """
        store, player = client.lobby.store, client.player
        table = await store.table(room_code(code))
        if table is None:
            raise RefusalError(f"There is no table {quote(code)}.", Code.NO_ROOM)
        if not table.seats_at_start:
            table.check_not_closed()
        seat = table.seat_of(player)
        if seat is None and player in table.barred:
            raise RefusalError(f"The host removed you from table {table.code}.", Code.KICKED)
        hosted = await client.lobby.game_at(table)
        if table.status != "over" and _bare(extension) not in hosted.game.formats_in_play:
            raise RefusalError(f"The game at table {table.code} is not over.", Code.NOT_ALLOWED)
        if table.is_locked_to(player):
            await client.enter(table.code, SeatRequest(watch=True, password=password), None)
        return cls(store, hosted, table, seat)

    def _moves(self) -> Iterator[bytes]:
        """For a thread. They are read in parts, so that others' reads are served in between."""
        code, read = self.table.code, self.store.moves
        for start in count(0, _MOVES_IN_ONE_READ):
            part = trio.from_thread.run(read, code, start, start + _MOVES_IN_ONE_READ)
            yield from part
            if len(part) < _MOVES_IN_ONE_READ:
                return

    async def draw(self, sheet: Callable[[Sequence[Event]], AnyWidget], moves: int) -> AnyWidget:
        """A sheet, drawn in a thread from what the reader was told in the first `moves`."""
        stored = map(self.hosted.codec.decode_move, islice(self._moves(), moves))
        events = (told.event for move in stored for told in move.told if told.reaches(self.seat))
        return await trio.to_thread.run_sync(lambda: sheet(list(events)), limiter=THREADS)

    async def export(self, extension: str, request_id: RequestId = None) -> File:
        extension = _bare(extension)
        text = await trio.to_thread.run_sync(self._write, extension, limiter=THREADS)
        name = f"{self.table.game}-{self.table.code}.{extension}"
        return File(id=request_id, name=name, text=text)

    def _write(self, extension: str) -> str:
        """It stops as soon as the text is too long for a frame."""
        text = bytearray()
        for part in exports.export(self.hosted, self.table, self._moves(), self.seat, extension):
            text += part.encode()
            if len(text) > MAX_SERVER_FRAME - _ENVELOPE:
                raise RefusalError(
                    f"That file is past the limit of {MAX_SERVER_FRAME >> 20} MiB."
                    f" The server's host can write it with `cardd export {self.table.code}`.",
                    Code.LIMIT,
                )
        return text.decode()


def _bare(extension: str) -> str:
    return extension.strip().lower().lstrip(".")
