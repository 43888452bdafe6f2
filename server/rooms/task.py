"""The task that runs each room, one job at a time, and the registry of those tasks."""

import logging
import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import trio

from cardd.core.game import Action
from cardd.core.tournament.director import Outcome
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote, room_code
from cardd.server.rooms import moves, seating
from cardd.server.rooms.audience import Audience, Watcher
from cardd.server.rooms.bots import BotPool, RoomBots
from cardd.server.rooms.commands import Command, run_command
from cardd.server.rooms.journal import Journal
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.room import FAULT, Change, Room
from cardd.server.rooms.tournament_table import outcome
from cardd.server.runtime import metrics
from cardd.server.store import LeaseLostError
from cardd.server.table import Table

log = logging.getLogger(__name__)

_SECONDS_AFTER_STORE_FAILURE = 2.0
_RULES_CHANGED = "The rules have changed. The game goes on from the same moves, and is unrated."

AfterCommand = Callable[[Room], Awaitable[None]]
"""Runs in the room's task after a command, before anyone is told of its change."""


@dataclass(slots=True)
class Job:
    """Work for a room's task. A player's job outlives a change of runner, and is then run again."""

    work: Callable[["Runner"], Awaitable[None]]
    from_player: bool
    done: trio.Event = field(default_factory=trio.Event)
    refusal: RefusalError | None = None


class JobQueue:
    """A room's jobs, in order. One stays in `jobs` until it is done, so that a fault answers it."""

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()
        self.resting = False
        """Whether the task is in `rest`, and nothing has woken it since."""
        self._wake = trio.Event()

    def add(self, work: Callable[["Runner"], Awaitable[None]], from_player: bool = False) -> Job:
        job = Job(work, from_player)
        self.jobs.append(job)
        self.wake()
        return job

    def wake(self) -> None:
        self.resting = False
        self._wake.set()

    async def wait(self) -> None:
        self._wake = trio.Event()
        await self._wake.wait()

    async def rest(self, deadline: float) -> None:
        self.resting = True
        try:
            with trio.move_on_at(deadline):
                await self.wait()
        finally:
            self.resting = False

    def finish_first(self) -> None:
        self.jobs.popleft().done.set()

    def refuse_all(self, refusal: RefusalError) -> None:
        while self.jobs:
            self.jobs[0].refusal = RefusalError(refusal.message, refusal.code)
            self.finish_first()


class Runner(ABC):
    """Works through a room's jobs: here, or by asking the server that owns the room."""

    def __init__(self, room: Room, queue: JobQueue) -> None:
        self.room, self.queue = room, queue

    @abstractmethod
    async def run(self) -> None:
        """Serves the room until nobody needs it."""

    @abstractmethod
    async def execute(self, player: str, command: Command) -> bool:
        """Has the command stored and taken on by `room`, and says whether it made a move."""

    async def _work_on_first(self) -> None:
        job = self.queue.jobs[0]
        try:
            await job.work(self)
        except RefusalError as refusal:
            job.refusal = refusal


class Mover(Protocol):
    """Whoever has a move on the fast path."""

    def on_stored(self) -> None:
        """The move is made, and nobody has heard of it yet."""

    def on_done(self, made: bool) -> None:
        """The watchers have been told, unless it was not made after all. This must not raise."""


class LocalRunner(Runner):
    """Runs a room on this server: its commands, plans, clocks and bots."""

    def __init__(self, room: Room, queue: JobQueue, lobby: Lobby, pool: BotPool) -> None:
        super().__init__(room, queue)
        self._lobby, self._pool = lobby, pool
        self._wakes_at = math.inf
        self._storing_fast = False
        self._outcome: Outcome | None = None
        self._fault: Exception | None = None

    async def execute(self, player: str, command: Command) -> bool:
        return await run_command(self._lobby, self.room, player, command)

    async def run(self) -> None:
        room = self.room
        try:
            await self._load()
            while True:
                await self._serve_until_idle()
                if not self._is_busy() and room.table.status == "waiting" and room.table.host:
                    await room.commit(seating.close(room))
                elif not self._is_busy() and room.table.status != "over":
                    await room.journal.close()
                if not self._is_busy():
                    return
        except Exception as error:
            if _is_the_stores(error):
                raise
            log.exception("Room %s failed", room.table.code)
            room.abandon()
            if room.table.status != "over":
                with suppress(RefusalError):
                    await room.commit(seating.close(room))
            self._publish()
            raise RefusalError(FAULT, Code.FAULT) from None

    async def _load(self) -> None:
        room, table = self.room, await self._current_table()
        match, exact = None, True
        try:
            if table.status != "waiting" and not table.is_closed:
                match, exact = await room.journal.load(table)
        except Exception as error:
            if _is_the_stores(error):
                raise
            log.exception("Room %s cannot be loaded", table.code)
        await room.catch_up(table, match, await room.journal.chat(), {})
        if not exact and table.status != "over":
            await room.commit(room.prepare(table.unrated(), match, note=_RULES_CHANGED))
        if table.status == "waiting" and not table.free_seats and not table.tournament:
            begin = partial(seating.begin, room, room.table)
            await room.commit(await seating.may_begin(room, begin))

    async def _serve_until_idle(self) -> None:
        failure = None
        async with trio.open_nursery() as nursery:
            pause = self._lobby.settings.bot_pause
            try:
                await self._serve(RoomBots(self.room, self._pool, pause, nursery, self._submit))
            except Exception as error:
                failure = error  # The nursery would wrap it in a group.
            nursery.cancel_scope.cancel()
        if failure:
            raise failure

    async def _serve(self, bots: RoomBots) -> None:
        room, queue, uptime, idle_at = self.room, self.queue, self._lobby.uptime, math.inf
        while True:
            self._before_job()
            if queue.jobs:
                await self._work_on_first()
                try:
                    await self._after_job()
                finally:
                    # It has been answered, so no later runner may run it again.
                    queue.finish_first()
            else:
                self._publish()
            bots.prompt()

            if self._is_watched():
                idle_at = math.inf
            elif room.table.status == "over" and not self._is_busy():
                return
            elif idle_at == math.inf:
                idle_at = uptime.now() + self._lobby.settings.idle_timeout
            if not self._is_busy():
                await self._rest(min(idle_at, room.clocks.due, room.tracker.due))
                if uptime.has_passed(idle_at) and not self._is_busy():
                    return
            # Checked on every round, so that a stream of jobs cannot hold a timeout off.
            if uptime.has_passed(room.clocks.due):
                self._submit(self._time_out)

    async def _after_job(self) -> None:
        with suppress(RefusalError):
            while change := moves.by_plan(self.room):
                await self.room.commit(change)
        self.room.take_attendance()
        self._publish()
        if self.room.table.tournament and (found := outcome(self.room)) != self._outcome:
            self._outcome = found
            if found:
                self._lobby.on_outcome(self.room.table.tournament, found)

    def _time_out(self) -> Change | None:
        """The clock's move, unless a move that was already waiting came in time."""
        room = self.room
        if not self._lobby.uptime.has_passed(room.clocks.due):
            return None
        change = moves.by_clock(room, room.clocks.due_seat)
        room.tracker.unanswered = change is None
        return change

    def _submit(self, prepare: Callable[[], Change | None]) -> None:
        """Queues a move of the server's own: a bot's or the clock's."""

        async def work(runner: Runner) -> None:
            try:
                change = prepare()
            except RefusalError as refusal:
                raise RuntimeError(f"the default action was refused: {refusal}") from None
            try:
                if change:
                    await runner.room.commit(change)
            except RefusalError:
                await trio.sleep(_SECONDS_AFTER_STORE_FAILURE)

        self.queue.add(work)

    # The fast path: the same two steps as callbacks, since waking the task costs more than a move.

    def move_fast(self, player: str, turn: int, action: Action, mover: Mover) -> bool:
        """Starts an everyday move while the task rests, or returns False and changes nothing."""
        room, attendance = self.room, self.room.attendance
        if self._storing_fast or not self.queue.resting or room.plans:
            return False
        if attendance.adjourned or attendance.standstill:
            return False
        try:
            change = moves.by_person(room, player, turn, action)
            if not (change and change.match and change.match.deciding):
                return False
            if change.table is not room.table:
                return False
            room.store(change, partial(self._finish_fast, change, mover))
        except Exception:  # As a job it fails again, and is answered there.
            return False
        self._storing_fast = True
        return True

    def _finish_fast(self, change: Change, mover: Mover, error: Exception | None) -> None:
        room, self._storing_fast = self.room, False
        made = rests = False
        try:
            room.finish(change, error)
            made = True
            mover.on_stored()
            self._publish()
            rests = room.clocks.due >= self._wakes_at and not room.table.has_bots
        except RefusalError:
            pass
        except Exception as fault:
            self._fault = fault
        if not (rests and self.queue.resting):
            self.queue.wake()
        mover.on_done(made)

    async def _rest(self, until: float) -> None:
        """Waits for a job or for that uptime, and then for a fast move that is being stored."""
        self._wakes_at = until
        try:
            await self.queue.rest(self._lobby.uptime.deadline(until))
        finally:
            while self._storing_fast:
                with trio.CancelScope(shield=True):
                    await self.queue.wait()
        if self._fault:
            raise self._fault

    # What a room that other servers follow adds to

    async def _current_table(self) -> Table:
        return self.room.table

    def _before_job(self) -> None:
        self.room.take_attendance()

    def _publish(self) -> None:
        self.room.publish()

    def _is_busy(self) -> bool:
        return bool(self.queue.jobs)

    def _is_watched(self) -> bool:
        return bool(self.room.audience.watchers)


def _is_the_stores(error: Exception) -> bool:
    """Whether the fault is the store's, which may pass, and not the room's."""
    storage = isinstance(error, RefusalError) and error.code == Code.STORAGE
    return storage or isinstance(error, LeaseLostError)


class RoomTask:
    """One room's task. Watchers and jobs stay with it when its runner changes."""

    def __init__(self, code: str, lobby: Lobby, pool: BotPool) -> None:
        self.queue = JobQueue()
        self.local: LocalRunner | None = None
        self._code, self._lobby, self._pool = code, lobby, pool
        self._audience = Audience()
        self._room: Room | None = None

    async def ask(self, player: str, command: Command, after: AfterCommand | None) -> bool:
        """Runs a command, and says whether it made a move. By then the watchers have been told."""
        moved = False

        async def work(runner: Runner) -> None:
            nonlocal moved
            moved = await self._execute(runner, player, command)
            if after:
                await after(runner.room)

        job = self.queue.add(work, from_player=True)
        # The job is run whatever happens, so the asker must not tidy up before it is.
        with trio.CancelScope(shield=True):
            await job.done.wait()
        if job.refusal:
            raise job.refusal
        return moved

    def submit(self, player: str, command: Command, on_refusal: Callable[[], object]) -> None:
        """Queues a command without waiting for it."""

        async def work(runner: Runner) -> None:
            try:
                await self._execute(runner, player, command)
            except RefusalError:
                on_refusal()
                raise

        self.queue.add(work, from_player=True)

    def unwatch(self, watcher: Watcher) -> None:
        self._audience.remove(watcher)
        self.queue.wake()

    async def run(self, on_exit: Callable[[], object]) -> None:
        """Runs the room until it is idle. It takes no job after it has called `on_exit`."""
        farewell = RefusalError("The server is stopping.", Code.NOT_ALLOWED)
        try:
            while not await self._try_to_serve() or self.queue.jobs:
                self.queue.jobs = deque(job for job in self.queue.jobs if job.from_player)
        except RefusalError as refusal:
            farewell = refusal
        except Exception:
            log.exception("Room %s cannot be loaded", self._code)
            farewell = RefusalError(
                f"Table {self._code} cannot be opened. The host's log has the cause.", Code.FAULT
            )
            self._audience.dismiss(Code.FAULT, farewell.message)
        finally:
            on_exit()
            self.queue.refuse_all(farewell)

    async def _try_to_serve(self) -> bool:
        """Says whether the room was served until it was idle, and need not be tried again."""
        try:
            self._room = self._room or await self._open()
            return await self._serve(self._room)
        except RefusalError as refusal:
            if refusal.code != Code.STORAGE or not self._room:
                raise
            self.queue.refuse_all(refusal)
            await trio.sleep(_SECONDS_AFTER_STORE_FAILURE)
            return False

    async def _open(self) -> Room:
        """The room without its match, which its runner loads."""
        lobby = self._lobby
        table = await lobby.store.table(self._code)
        if table is None:
            raise RefusalError(f"There is no table {quote(self._code)}.", Code.NO_ROOM)
        table.check_not_closed()
        hosted = await lobby.game_at(table)
        journal = Journal(lobby.store, hosted, self._code)
        return Room(hosted, journal, table, self._audience, lobby.uptime, lobby.note_change)

    async def _serve(self, room: Room) -> bool:
        await self._run_local(LocalRunner(room, self.queue, self._lobby, self._pool))
        return True

    async def _run_local(self, runner: LocalRunner) -> None:
        self.local = runner
        try:
            await runner.run()
        finally:
            self.local = None

    async def _execute(self, runner: Runner, player: str, command: Command) -> bool:
        return await runner.execute(player, command)


class Registry:
    """The rooms that are in this server's memory, by code."""

    def __init__(self, nursery: trio.Nursery, lobby: Lobby, pool: BotPool) -> None:
        self.tasks: dict[str, RoomTask] = {}
        self.closed = False
        self._nursery, self._lobby, self._pool = nursery, lobby, pool
        metrics.ROOMS.labels("owner").set_function(self._count_local)
        metrics.ROOMS.labels("follower").set_function(lambda: len(self.tasks) - self._count_local())

    async def open(self) -> None:
        """Loads the rooms that never began, so that they close if nobody comes back."""
        for code in await self._lobby.store.waiting_codes():
            self.task(code)

    def task(self, code: str) -> RoomTask:
        """The task of that room, which is started if need be."""
        code = room_code(code)
        task = self.tasks.get(code)
        if task is None:
            task = self.tasks[code] = self._new_task(code)
            self._nursery.start_soon(task.run, partial(self.tasks.pop, code), name=f"room {code}")
        return task

    def unwatch(self, code: str, watcher: Watcher) -> None:
        if task := self.tasks.get(code):
            task.unwatch(watcher)

    def _new_task(self, code: str) -> RoomTask:
        return RoomTask(code, self._lobby, self._pool)

    def _count_local(self) -> int:
        return sum(task.local is not None for task in self.tasks.values())
