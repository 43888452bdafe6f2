"""The task that owns one room: it loads it, does one job at a time, and puts it away."""

import logging
import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.catalog import Catalog
from cardd.server.rooms import play
from cardd.server.rooms.audience import Audience, Watcher
from cardd.server.rooms.house import PAUSE_AFTER_STORE_FAILURE, House
from cardd.server.rooms.journal import Journal
from cardd.server.rooms.room import Room, Work
from cardd.server.settings import Settings
from cardd.server.store import Store
from cardd.server.table import Table

log = logging.getLogger(__name__)

_FAULT = "This table has stopped because of a fault in the server. The host's log has the cause."


@dataclass(slots=True)
class _Job:
    work: Work
    done: trio.Event = field(default_factory=trio.Event)
    refusal: RefusalError | None = None


class RoomOwner:
    def __init__(
        self,
        code: str,
        store: Store,
        catalog: Catalog,
        settings: Settings,
        on_change: Callable[[Table, Table], None],
    ) -> None:
        self._code, self._store, self._catalog, self._settings = code, store, catalog, settings
        self._on_change = on_change
        self._audience = Audience()
        self._jobs: deque[_Job] = deque()
        self._wake = trio.Event()
        self._farewell = RefusalError("The server is stopping.", Code.NOT_ALLOWED)

    async def ask(self, work: Work) -> None:
        """Runs `work` in the room's task. When this returns, the watchers have heard of it."""
        job = self._queue(work)
        # Work that was asked for gets done, so the asker must not tidy up before it is.
        with trio.CancelScope(shield=True):
            await job.done.wait()
        if job.refusal:
            raise job.refusal

    def unwatch(self, watcher: Watcher) -> None:
        self._audience.remove(watcher)
        self._wake.set()

    async def run(self, on_exit: Callable[[], object]) -> None:
        """No job may be given to this owner after it has called `on_exit`."""
        try:
            room = await self._load()
            try:
                await self._serve(room)
            except Exception:
                log.exception("Room %s failed", self._code)
                await self._fail(room)
        except RefusalError as refusal:
            self._farewell = refusal
        except Exception:
            log.exception("Room %s cannot be loaded", self._code)
            self._farewell = RefusalError(
                f"Table {self._code} cannot be opened. The host's log has the cause.", Code.FAULT
            )
        finally:
            on_exit()
            for job in self._jobs:
                job.refusal = RefusalError(self._farewell.message, self._farewell.code)
                job.done.set()

    def _queue(self, work: Work) -> _Job:
        job = _Job(work)
        self._jobs.append(job)
        self._wake.set()
        return job

    async def _load(self) -> Room:
        table = await self._store.table(self._code)
        if table is None:
            raise RefusalError(f"There is no table {quote(self._code)}.", Code.NO_ROOM)
        table.check_not_closed()
        offer = self._catalog[table.game]
        if table.material != offer.material_hash:
            offer = offer.with_material(await self._store.material(table))
        journal = Journal(self._store, offer, self._code)
        match = None if table.status == "waiting" else await journal.load(table)
        return Room(offer, journal, table, match, self._audience, self._on_change)

    async def _serve(self, room: Room) -> None:
        if room.table.status == "waiting" and not room.table.free_seats:
            await room.begin(room.table)
        while True:
            try:
                async with trio.open_nursery() as nursery:
                    await self._work_until_idle(room, nursery)
                    nursery.cancel_scope.cancel()
            finally:
                # The store serves a cancelled task too, so this also runs at a shutdown.
                if room.match:
                    with suppress(RefusalError):
                        await room.journal.put_away(room.match)
            if room.table.status == "waiting" and not self._jobs:
                await room.close()
            if not self._jobs:
                return

    async def _work_until_idle(self, room: Room, nursery: trio.Nursery) -> None:
        house = House(nursery, self._queue, self._settings.bot_pause)
        jobs, audience, deadline = self._jobs, self._audience, math.inf
        while True:
            if jobs:
                await self._do(jobs[0], room)
            else:
                room.publish()
            house.prompt(room)

            if audience.watchers:
                deadline = math.inf
            elif room.table.status == "over" and not jobs:
                return
            elif deadline == math.inf:
                deadline = trio.current_time() + self._settings.idle_timeout
            if not jobs:
                self._wake = trio.Event()
                with trio.move_on_at(min(deadline, room.clocks.next_timeout(room.table)[0])):
                    await self._wake.wait()
                if trio.current_time() >= deadline and not jobs:
                    return
            # Checked on every round, so that a stream of jobs cannot hold a timeout off.
            if trio.current_time() >= room.clocks.next_timeout(room.table)[0]:
                self._queue(_time_out)

    async def _do(self, job: _Job, room: Room) -> None:
        """A job stays in the queue until it is done, so that a fault answers it too."""
        try:
            await job.work(room)
        except RefusalError as refusal:
            job.refusal = refusal
        await play.follow_plans(room)
        room.publish()
        self._jobs.popleft().done.set()

    async def _fail(self, room: Room) -> None:
        self._farewell = RefusalError(_FAULT, Code.FAULT)
        if room.table.status != "over":
            with suppress(RefusalError):
                await room.close()
        for watcher in list(self._audience.watchers):
            watcher.hear_last(Code.FAULT, _FAULT)
        room.match = None
        room.publish()


async def _time_out(room: Room) -> None:
    """Unless a move that was already waiting came in time."""
    due, seat = room.clocks.next_timeout(room.table)
    try:
        if trio.current_time() >= due:
            await play.time_out(room, seat)
    except RefusalError as refusal:
        if refusal.code != Code.STORAGE:
            raise RuntimeError(f"the default action was refused: {refusal}") from None
        await trio.sleep(PAUSE_AFTER_STORE_FAILURE)
