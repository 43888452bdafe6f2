"""An everyday move, made while the room's task rests. Waking it would cost more than the move."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import trio

from cardd.core.match import Match, Move
from cardd.protocol.errors import RefusalError
from cardd.server.rooms import play
from cardd.server.rooms.jobs import Jobs
from cardd.server.rooms.room import Room


class Shortcut:
    def __init__(self, room: Room, jobs: Jobs, publish: Callable[[], None]) -> None:
        self._room, self._jobs, self._publish = room, jobs, publish
        self._wakes_at = math.inf
        self._out = False
        self._fault: Exception | None = None

    def take(
        self,
        player: str,
        turn: int,
        action: Mapping[str, Any],
        done: Callable[[bool], None],
    ) -> bool:
        """False for any but an everyday move: nothing has changed, and it must be asked as a job.

        So it must too if `done`, which is called before anyone hears of it, is given False.
        """
        room = self._room
        if self._out or not self._jobs.resting or room.plans:
            return False
        try:
            outcome = play.weigh(room, player, turn, room.hosted.codec.read_action(action))
            if outcome is None or outcome[0] is not room.table or not outcome[1].deciding:
                return False
            _, match, move = outcome
            room.journal.write_soon(match, move, partial(self._land, match, move, done))
        except Exception:
            return False
        self._out = True
        return True

    def _land(
        self, match: Match, move: Move, done: Callable[[bool], None], error: Exception | None
    ) -> None:
        room, jobs, self._out = self._room, self._jobs, False
        made = False
        try:
            if isinstance(error, RefusalError):
                room.restart_clocks()
            elif error:
                raise error
            else:
                room.take_stored(room.table, match, (move,))
                room.moves_at_last_act, made = match.tally.moves, True
                done(True)
                self._publish()
                if jobs.resting and room.clocks.due >= self._wakes_at and not room.table.has_bots:
                    return
        except Exception as fault:
            self._fault = fault
        jobs.wake()
        if not made:
            done(False)

    async def rest(self, deadline: float) -> None:
        """For the room's task, which must not go on while a move is on its way to the disk."""
        self._wakes_at = deadline
        try:
            await self._jobs.rest(deadline)
        finally:
            while self._out:
                with trio.CancelScope(shield=True):
                    await self._jobs.wait()
        if self._fault:
            raise self._fault
