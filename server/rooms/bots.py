"""House bots and stand-ins: when they move, and the pool of workers in which they think."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import trio
import trio_parallel
from trio.lowlevel import ParkingLot

from cardd.core.cores import usable_cores
from cardd.core.game import Action, Chance, Sight
from cardd.core.match import Match
from cardd.protocol.errors import RefusalError
from cardd.server.catalog import HostedGame
from cardd.server.rooms import bot_worker, moves
from cardd.server.rooms.room import Change, Room
from cardd.server.runtime import metrics

log = logging.getLogger(__name__)

_MOVES_UNATTENDED = 20_000
# A bot's effort is a count of steps. This only stops one that never returns.
_DEADLINE = 30.0
_SECONDS_A_SLOT = 2.0
_SECONDS_A_WORKER_IDLES = 120
_SECONDS_TO_STOP = 1


class Claim(NamedTuple):
    """Whose bot wants a worker. One for which a person at a screen is waiting goes first."""

    unwatched: bool
    host: str


class _Slots:
    """A number of cores, which go in turn to each host who has a bot waiting."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[Claim, ParkingLot] = {}

    async def acquire(self, claim: Claim) -> None:
        if self._free:
            self._free -= 1
        else:
            await self._waiting.setdefault(claim, ParkingLot()).park()

    def release(self) -> None:
        self._waiting = {claim: lot for claim, lot in self._waiting.items() if lot}
        if self._waiting:
            claim = min(self._waiting, key=lambda claim: claim.unwatched)
            self._waiting[claim] = lot = self._waiting.pop(claim)
            lot.unpark()
        else:
            self._free += 1


class BotPool:
    """Runs bots away from the event loop: in `workers`, or without them in threads.

    A thread of Python holds the interpreter for milliseconds each time that the loop makes a
    system call, which only a server for one person can afford.
    """

    def __init__(self, workers: trio_parallel.WorkerContext | None = None) -> None:
        self._workers = workers
        self._slots = _Slots(max(1, usable_cores() - 1))

    async def decide(
        self, hosted: HostedGame, level: str, sight: Sight[Any, Any], chance: Chance, claim: Claim
    ) -> Action:
        if level == "random" or level in hosted.game.quick_bots:
            return hosted.bots[level](sight, chance)
        with metrics.THINKING.labels(hosted.game.name).time():
            if self._workers is None or hosted.entry is None:
                with trio.fail_after(_DEADLINE):
                    return await trio.to_thread.run_sync(
                        hosted.bots[level], sight, chance, abandon_on_cancel=True
                    )
            async with self._slot(claim):
                with trio.fail_after(_DEADLINE):
                    action: Action = await self._workers.run_sync(
                        *(bot_worker.decide, hosted.entry, hosted.material, level, sight, chance),
                        kill_on_cancel=True,
                        limiter=trio.CapacityLimiter(1),
                    )
            return action

    @asynccontextmanager
    async def _slot(self, claim: Claim) -> AsyncIterator[None]:
        """One of the cores, but for the loop's own. A bot that overruns it holds no other up."""

        async def free_slot() -> None:
            try:
                await trio.sleep(_SECONDS_A_SLOT)
            finally:
                self._slots.release()

        async with trio.open_nursery() as nursery:
            await self._slots.acquire(claim)
            nursery.start_soon(free_slot)
            yield
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def open_bot_pool(in_processes: bool) -> AsyncIterator[BotPool]:
    if not in_processes:
        yield BotPool()
        return
    # A service manager's signal reaches the workers too, and they have nothing to lose.
    with suppress(trio_parallel.BrokenWorkerError):
        async with trio_parallel.open_worker_context(
            idle_timeout=_SECONDS_A_WORKER_IDLES,
            init=bot_worker.lower_priority,
            grace_period=_SECONDS_TO_STOP,
        ) as workers:
            yield BotPool(workers)


class RoomBots:
    """The bots of one room. Each thinks in a task, and gives `submit` a way to prepare its move."""

    def __init__(
        self,
        room: Room,
        pool: BotPool,
        pause: float,
        nursery: trio.Nursery,
        submit: Callable[[Callable[[], Change | None]], None],
    ) -> None:
        self._room, self._pool, self._pause = room, pool, pause
        self._nursery, self._submit = nursery, submit
        self._thinking: set[int] = set()

    def prompt(self) -> None:
        """Sets every bot that has a decision thinking."""
        match = self._room.match
        if match is None:
            return
        for seat in match.deciding:
            if seat not in self._thinking and (level := self._level_to_play(seat)):
                self._thinking.add(seat)
                self._nursery.start_soon(self._think, match, seat, level)

    def _level_to_play(self, seat: int) -> str | None:
        room, table = self._room, self._room.table
        sitter = table.sitter(seat)
        if table.status != "playing" or room.attendance.adjourned:
            return None
        if sitter.awaits_stand_in and len(table.seats) == 2:
            # A person at a screen first chooses between this and claiming the win.
            other = table.sitter(1 - seat).name
            may_claim = room.attendance.claimable_seat(table, room.match, other) is not None
            if may_claim and other in room.audience.connected.screens:
                return None
        return sitter.level

    async def _think(self, match: Match, seat: int, level: str) -> None:
        room, sight = self._room, match.sight(seat)
        # A table of bots alone, which may never end, must not spin.
        unattended = match.tally.moves - room.last_move_by_person > _MOVES_UNATTENDED
        paced = unattended or room.paced or room.audience.connected.screens
        earliest = trio.current_time() + (self._pause if paced else 0)
        action = sight.legal[0] if len(sight.legal) == 1 else None
        try:
            chance, table = match.bot_chance(seat), room.table
            claim = Claim(not room.audience.connected.screens, table.host or table.tournament)
            action = action or await self._pool.decide(room.hosted, level, sight, chance, claim)
        except Exception:
            log.exception("Room %s: the %s bot failed", room.table.code, level)
        await trio.sleep_until(earliest)
        self._submit(partial(self._prepare, match, seat, action))

    def _prepare(self, then: Match, seat: int, action: Action | None) -> Change | None:
        """The bot's move, or the default one if it failed. None if the table has moved on."""
        room, now = self._room, self._room.match
        self._thinking.discard(seat)
        if not now or now.turn(seat) != then.turn(seat) or not self._level_to_play(seat):
            return None
        if action is not None:
            try:
                return moves.by_bot(room, seat, action)
            except RefusalError as refusal:
                if now is not then:
                    return None
                log.error("Room %s: a bot's %r was refused: %s", room.table.code, action, refusal)
        return moves.by_bot(room, seat, now.default_action(seat))
