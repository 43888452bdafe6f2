"""A deed that was under way when its room changed hands. It may have been stored, or not."""

from typing import NamedTuple

from cardd.protocol import messages
from cardd.protocol.text import same_name, tidy_name
from cardd.server.rooms.deeds import Deed
from cardd.server.rooms.journal import Journal
from cardd.server.table import Table

_WISHES: dict[type, str] = {
    messages.Resign: "resign",
    messages.SitOut: "sit_out",
    messages.SitIn: "sit_in",
}


class Doubt(NamedTuple):
    """`table` and `moves` are as they were before it."""

    deed: Deed
    seat: int | None
    table: Table
    moves: int

    async def was_done(self, journal: Journal, table: Table, moves: int) -> bool:
        """False too for the deeds that do no harm twice: a move, for one, has its turn."""
        deed, before = self.deed, self.table
        if wish := _WISHES.get(type(deed)):
            since = await journal.moves(self.moves, moves)
            return any((move.seat, move.action) == (self.seat, wish) for move in since)
        match deed:
            case messages.Start():
                return before.status == "waiting" != table.status
            case messages.Pause():
                return (before.status, table.status) == ("playing", "paused")
            case messages.Resume():
                return before.status == "paused" != table.status
            case messages.End():
                return before.status != "over" == table.status
            case messages.Remove():
                name = tidy_name(deed.name)
                return _standing(name, before) != _standing(name, table) and not _has(name, table)
        return False


def _has(name: str, table: Table) -> bool:
    seated = (sitter.name for sitter in table.sitters if not sitter.left)
    return any(same_name(name, other) for other in (*seated, *table.invited))


def _standing(name: str, table: Table) -> tuple[bool, bool]:
    return _has(name, table), any(same_name(name, other) for other in table.barred)
