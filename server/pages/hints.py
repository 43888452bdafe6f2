"""A game's hints, for one person at a table."""

from collections.abc import Sequence

import trio

from cardd.core.game import Game
from cardd.core.match import AnyGame
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import Line
from cardd.server.rooms.audience import SeatUpdate
from cardd.server.table import Table

GAME_THREADS = trio.CapacityLimiter(2)
"""For hints and a table page's other slow calls, which must never take all the bots' threads."""


class Hints:
    """One person's hints at a table, which only an unrated game outside a tournament gives."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self.exist = type(game).hint is not Game.hint
        self._turn = 0
        self._lines: Sequence[Line] = ()

    def are_allowed(self, table: Table) -> bool:
        is_casual = not (table.rated or table.tournament)
        return self.exist and table.status in ("playing", "paused") and is_casual

    async def give(self, update: SeatUpdate) -> Sequence[Line]:
        """The hint for a seat that has a decision. It is worked out only once."""
        if not self.are_allowed(update.table):
            raise RefusalError(
                "A rated game or a tournament has no hints. Turn Hints on when you make a table.",
                Code.NOT_ALLOWED,
            )
        assert update.match
        sight = update.match.sight(update.seat)
        if len(sight.legal) == 1:
            return [Line("Hint: you have only one legal move.", "good")]
        if update.turn != self._turn:
            self._lines = await trio.to_thread.run_sync(
                self._game.hint, sight, limiter=GAME_THREADS
            )
            self._turn = update.turn
        return self._lines
