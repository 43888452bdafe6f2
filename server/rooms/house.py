"""House bots: they think beside the room, and hand their moves in as anyone does."""

import logging
from collections.abc import Callable
from typing import Any

import trio

from cardd.core.game import Action, Sight
from cardd.core.match import Match
from cardd.protocol.errors import Code, RefusalError
from cardd.server.rooms.room import Room, Work
from cardd.server.rooms.thinkers import Thinkers

log = logging.getLogger(__name__)

PAUSE_AFTER_STORE_FAILURE = 2.0
_MOVES_UNATTENDED = 20_000


class House:
    def __init__(
        self,
        nursery: trio.Nursery,
        queue: Callable[[Work], object],
        thinkers: Thinkers,
        pause: float,
    ) -> None:
        self._nursery, self._queue, self._pause = nursery, queue, pause
        self._thinkers = thinkers
        self._thinking: set[int] = set()

    def prompt(self, room: Room) -> None:
        """Sets every bot that has a decision thinking."""
        if room.match is None or room.table.status == "paused":
            return
        for seat in room.match.deciding:
            sitter = room.table.seats[seat]
            if sitter and sitter.level and seat not in self._thinking:
                self._thinking.add(seat)
                self._nursery.start_soon(self._move, room, room.match, seat, sitter.level)

    async def _move(self, room: Room, match: Match, seat: int, level: str) -> None:
        sight = match.sight(seat)
        # A table of bots alone, which may never end, must not spin.
        paced = room.audience.paced
        paced |= match.tally.moves - room.moves_at_last_act > _MOVES_UNATTENDED
        earliest = trio.current_time() + (self._pause if paced else 0)
        action = await self._think(room, match, sight, level)
        await trio.sleep_until(earliest)

        async def hand_in(room: Room) -> None:
            try:
                await self._play(room, match, sight, action)
            finally:
                self._thinking.discard(seat)

        self._queue(hand_in)

    async def _think(
        self, room: Room, match: Match, sight: Sight[Any, Any], level: str
    ) -> Action | None:
        """None if the bot failed."""
        assert sight.seat is not None
        if len(sight.legal) == 1:
            only_move: Action = sight.legal[0]
            return only_move
        try:
            chance = match.bot_chance(sight.seat)
            return await self._thinkers.think(room.hosted, level, sight, chance)
        except Exception:
            log.exception("Room %s: the %s bot failed", room.table.code, level)
            return None

    async def _play(
        self, room: Room, match: Match, sight: Sight[Any, Any], action: Action | None
    ) -> None:
        seat, now = sight.seat, room.match
        assert seat is not None
        if not now or now.turn(seat) != match.turn(seat) or not room.table.sitters[seat].level:
            return
        if room.table.status != "playing":
            return
        try:
            after, move = now.play(seat, action or now.default_action(seat))
            await room.commit(room.table, after, (move,))
        except RefusalError as refusal:
            if refusal.code == Code.STORAGE:
                await trio.sleep(PAUSE_AFTER_STORE_FAILURE)
            elif now is match and action is None:
                raise RuntimeError(f"the default action was refused: {refusal}") from None
            elif now is match:
                log.error("Room %s: a bot's %r was refused: %s", room.table.code, action, refusal)
                await self._play(room, match, sight, None)
            # Otherwise the table changed while the bot thought, and it will be prompted again.
