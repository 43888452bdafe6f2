"""The task that runs a tournament on this server, and the registry of those tasks.

A coordinator changes its tournament in memory, stores that, and only then tells anyone. Its orders
to the tables follow from what is stored and can be repeated, so after a crash it just sends them
again. With several servers each has a coordinator, and the store takes one change at a time.
"""

import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import trio
from msgspec.structs import replace

from cardd.core.tournament import director
from cardd.core.tournament.director import Outcome
from cardd.core.tournament.state import AnyTable, Entrant, Progress, Terms, Tournament
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import LevelInfo, TournamentInfo
from cardd.protocol.text import quote, room_code
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.room import Room
from cardd.server.rooms.task import Registry
from cardd.server.rooms.tournament_table import Order, outcome
from cardd.server.tournaments import orders, report

log = logging.getLogger(__name__)
T = TypeVar("T")

SECONDS_A_TICK = 3.0
_TICKS_TO_FORGET_A_SERVER = 3
_SECONDS_BETWEEN_REDRAWS = 0.5
_SECONDS_AFTER_A_FAILURE = 1.0
_SECONDS_IDLE = 30
# In bot pauses: the time to see a showdown, and to see how a game has ended.
_REST_AFTER_A_HAND, _REST_AFTER_A_GAME = 8, 14
# Where play could go round and round with nobody deciding anything.
_LEAST_REST = 1.0
_FAULT = "The tournament met a fault in the server. The host's log has the cause."


class Guest(Protocol):
    """A player's connection, as tournaments know it."""

    has_screen: bool
    taken_to: dict[str, str]
    """By tournament, the last room that they were taken to."""

    async def take_seat(self, room: str, tournament: str) -> None:
        """Shows them the table, if they have a seat there."""

    def waits_for(self, tournament: str) -> bool:
        """Whether they are there for that ladder, and so can be given a new game."""

    def tell(self, info: TournamentInfo) -> None: ...


@dataclass(slots=True)
class _Job:
    work: Callable[[Tournament], Any]
    done: trio.Event = field(default_factory=trio.Event)
    value: Any = None
    refusal: RefusalError | None = None


class _Dispatch(NamedTuple):
    """An order, the room that it is for if there is one yet, and the people to take there."""

    room: str
    order: Order
    players: list[str]


class Coordinator:
    """One tournament's task. `terms`, `progress` and `level` are as stored, once it has loaded."""

    def __init__(self, code: str, registry: "Coordinators") -> None:
        self.code = code
        self.terms: Terms
        self.progress: Progress
        self.is_stalled = False
        """A host who plays, or is absent, has paused it for so long that entrants may resume."""
        self._paused_since = math.inf
        self.listeners: set[Callable[[TournamentInfo], None]] = set()
        self._registry, self._lobby = registry, registry.lobby
        self._store = registry.lobby.store.tournaments
        self._t: Tournament | None = None
        self._version = self._newest_known = self._shown_version = 0
        self._changes: list[_Job] = []
        self._reads: list[_Job] = []
        self._wake = trio.Event()
        self._now, self._ticking_since = 0.0, math.inf
        self._next_tick = self._next_redraw = self._last_job = -math.inf
        self._people: set[str] = set()
        self._withdrawn: set[str] = set()
        self._field = -1, -1
        self._elsewhere: dict[str, tuple[float, Mapping[str, bool]]] = {}
        self._announced: Mapping[str, bool] = {}
        self._unsent: dict[int, _Dispatch | None] = {}
        """By table, the order that waits behind the one that is under way."""

    async def change(self, work: Callable[[Tournament], T]) -> T:
        """Runs `work`, and returns once that is stored. After a conflict it is run again."""
        value: T = await self._finished(self._add(self._changes, work))
        return value

    async def read(self, work: Callable[[Tournament], T]) -> T:
        """Runs `work` on the tournament as it is stored."""
        value: T = await self._finished(self._add(self._reads, work))
        return value

    async def info(self) -> TournamentInfo:
        return await self.read(self._info)

    def level(self) -> LevelInfo | None:
        return report.level_info(self.terms, self.progress, self.now())

    def now(self) -> float:
        return self._now + max(0, self._lobby.uptime.now() - self._ticking_since)

    @property
    def is_ticking(self) -> bool:
        return self._ticking_since < math.inf

    def listen(self, listener: Callable[[TournamentInfo], None]) -> None:
        """Gives the listener the tournament soon, and again after each change."""
        self.listeners.add(listener)
        self._shown_version, self._next_redraw = 0, -math.inf
        self.wake()

    def wake(self) -> None:
        self._wake.set()

    def note_outcome(self, found: Outcome) -> None:
        self._add(self._changes, partial(self._record, found))

    def note_news(self, server: str, version: int, online: Mapping[str, bool] | None) -> None:
        """Takes another server's word on the latest version, and on who is connected there."""
        self._newest_known = max(self._newest_known, version)
        if online is not None:
            forget_at = trio.current_time() + _TICKS_TO_FORGET_A_SERVER * SECONDS_A_TICK
            self._elsewhere[server] = forget_at, online
        self.wake()

    async def run(self, on_exit: Callable[[], object]) -> None:
        """Runs until it is not needed. It takes no job after it has called `on_exit`."""
        farewell = RefusalError("The server is stopping.", Code.NOT_ALLOWED)
        async with trio.open_nursery() as nursery:
            try:
                while (deadline := await self._try_a_round(nursery)) is not None:
                    with trio.move_on_at(deadline):
                        await self._wake.wait()
                    if not self._is_needed():
                        break
                else:
                    farewell = no_such_tournament(self.code)
            finally:
                on_exit()
                _answer(self._changes + self._reads, farewell)
            nursery.cancel_scope.cancel()

    def _is_needed(self) -> bool:
        t, lately = self._t, trio.current_time() < self._last_job + _SECONDS_IDLE
        busy = lately or self._changes or self._reads or self.listeners or self._unsent
        return bool(busy or t is None or t.unclosed or t.progress.status == "playing")

    async def _try_a_round(self, nursery: trio.Nursery) -> float | None:
        """Does all that is due. Returns when to look again, or None if there is no tournament."""
        self._wake, changes, self._changes = trio.Event(), self._changes, []
        try:
            return await self._round(changes, nursery)
        except Exception as error:
            if not isinstance(error, RefusalError):
                log.exception("Tournament %s failed", self.code)
                error = RefusalError(_FAULT, Code.FAULT)
            self._t, reads, self._reads = None, self._reads, []
            _answer(changes + reads, error)
            await trio.sleep(_SECONDS_AFTER_A_FAILURE)
            return -math.inf
        finally:
            self._changes[:0] = [job for job in changes if not job.done.is_set()]

    async def _round(self, changes: list[_Job], nursery: trio.Nursery) -> float | None:
        ticks = trio.current_time() >= self._next_tick
        if ticks:
            self._next_tick = trio.current_time() + SECONDS_A_TICK
        while True:
            if not (t := await self._refresh(ticks or bool(changes or self._reads))):
                return None
            online, before = self._online(), t.progress
            t.update(now=self.now())
            for job in changes:
                _work_on(job, t)
            due = director.advance(t, online) if self._is_attended(t, online) else math.inf
            if await self._save(t, before, ticks):
                break
            self._t = None
        changed = [part for part in t.changed.values() if isinstance(part, AnyTable)]
        self._take_on(t)
        _answer(changes)
        reads, self._reads = self._reads, []
        for job in reads:
            _work_on(job, t)
        _answer(reads)

        online = self._online()
        self._set_ticking(t, online)
        self._time_pause(t, online)
        self._announce(before is not t.progress, ticks)
        for table in t.unclosed.values() if ticks else self._due_an_order(t, changed):
            self._send_soon(nursery, t, table, online)
        wait = due - self.now() if self.is_ticking else math.inf
        return min(self._next_tick, trio.current_time() + wait, self._redraw(t))

    # The store

    async def _refresh(self, look: bool) -> Tournament | None:
        """The tournament with what other servers have stored, if they say so or if `look`."""
        t = self._t
        if t and not (
            self._newest_known > self._version or (look and self._lobby.store.peers.shared)
        ):
            return t
        found = await self._store.changes(self.code, self._version if t else 0)
        if found is None:
            return None
        version, progress, parts = found
        if t and progress.removals != t.progress.removals:
            self._t = None
            return await self._refresh(True)
        if t is None:
            t = self._t = Tournament(progress, ())
        t.progress = progress
        for part in parts:
            t.put(part)
        self._version = version
        self._now += max(0, progress.now - self.now())
        self._take_on(t)
        return t

    async def _save(self, t: Tournament, before: Progress, ticks: bool) -> bool:
        """False if another server was first. The passing of time is stored only now and then."""
        stale_clock = (
            t.terms.format == "freezeout" and t.progress.now >= before.now + SECONDS_A_TICK
        )
        if not (
            t.changed or replace(t.progress, now=before.now) != before or (ticks and stale_clock)
        ):
            t.progress = before
            return True
        over, final = t.progress.status == "over", None
        if over != (before.status == "over") or (over and t.progress.notes != before.notes):
            final = director.standings(t) if over else []
        if not await self._store.save(self.code, self._version, t, final):
            return False
        self._version += 1
        if t.progress.status != before.status:
            self._lobby.note_change_for(set())
        return True

    def _take_on(self, t: Tournament) -> None:
        """Lets others see what is now known to be stored."""
        ended = self._people and self.progress.status != t.progress.status == "over"
        entrants = [part for part in t.changed.values() if isinstance(part, Entrant)]
        withdrawn = {entrant.name for entrant in entrants if entrant.withdrawn}
        told = self._people if ended else (withdrawn - self._withdrawn) & self._people
        self._withdrawn -= {entrant.name for entrant in entrants}
        self._withdrawn |= withdrawn
        if (len(t.entrants), t.progress.removals) != self._field:
            self._field = len(t.entrants), t.progress.removals
            self._people = {t.terms.host, *(e.name for e in t.entrants.values() if not e.level)}
        self.terms, self.progress = t.terms, t.progress
        t.changed.clear()
        if guests := [self._registry.guests[name] for name in told & self._registry.guests.keys()]:
            info = self._info(t)
            for guest in guests:
                guest.tell(info)

    def _record(self, found: Outcome, t: Tournament) -> None:
        rest = _REST_AFTER_A_GAME if found.hand is None else _REST_AFTER_A_HAND
        online, table = self._online(), t.tables.get(found.table)
        seconds = rest * self._lobby.settings.bot_pause * any(online.values())
        seated = [t.entrants[number] for number in table.ring] if table else []
        plays = any(e.level or (e.name in online and not e.withdrawn) for e in seated)
        if (table and not plays) or t.terms.format == "ladder":
            seconds = max(seconds, _LEAST_REST)
        game = self._lobby.catalog[t.terms.game].game
        director.record(t, orders.by_entrant(game, found)._replace(rest=seconds))

    # Who is there

    def _connected_here(self) -> dict[str, bool]:
        """The entrants and the host, if they are connected to this server, with `has_screen`."""
        guests = self._registry.guests
        here = {name: guests[name] for name in self._people if name in guests}
        return {
            name: guest.has_screen
            for name, guest in here.items()
            if self.terms.format != "ladder" or guest.waits_for(self.code)
        }

    def _online(self) -> dict[str, bool]:
        online = self._connected_here()
        for forget_at, elsewhere in self._elsewhere.values():
            online |= elsewhere if trio.current_time() < forget_at else {}
        return online

    def _is_attended(self, t: Tournament, online: Mapping[str, bool]) -> bool:
        """False while its people are all disconnected, which adjourns it as it would a table."""
        if online or t.terms.format == "ladder":
            return bool(online)
        return not director.awaits_people(t)

    def _time_pause(self, t: Tournament, online: Mapping[str, bool]) -> None:
        now, host = self._lobby.uptime.now(), t.terms.host
        paused = t.progress.paused and t.progress.status == "playing"
        self._paused_since = min(self._paused_since, now) if paused else math.inf
        # A ladder has no end to keep anyone from, and a teacher may well pause it overnight.
        suspect = t.terms.format != "ladder" and (host in t.by_name or host not in online)
        stalled = suspect and now >= self._paused_since + director.SECONDS_OF_A_LONG_PAUSE
        if stalled != self.is_stalled:
            self.is_stalled, self._shown_version = stalled, 0

    def _set_ticking(self, t: Tournament, online: Mapping[str, bool]) -> None:
        runs = t.progress.status == "playing" and not t.progress.paused
        since = self._lobby.uptime.now() if runs and self._is_attended(t, online) else math.inf
        if (since < math.inf) != self.is_ticking:
            self._shown_version = 0
        self._now, self._ticking_since = self.now(), since

    def _announce(self, saved: bool, ticks: bool) -> None:
        if self._registry.announce:
            here = self._connected_here()
            playing = self.progress.status == "playing"
            online = here if playing and (ticks or here != self._announced) else None
            if saved or online is not None:
                self._announced = here if playing else {}
                self._registry.announce(self.code, self._version, online)

    # Telling the screens and the tables

    def _info(self, t: Tournament) -> TournamentInfo:
        return report.describe(self.code, t, self.now())

    def _redraw(self, t: Tournament) -> float:
        """Tells the listeners of a change, if it is time to. Returns when it will be."""
        if not self.listeners or self._shown_version == self._version:
            return math.inf
        if trio.current_time() < self._next_redraw:
            return self._next_redraw
        self._shown_version = self._version
        self._next_redraw = trio.current_time() + _SECONDS_BETWEEN_REDRAWS
        info = self._info(t)
        for listener in list(self.listeners):
            try:
                listener(info)
            except Exception:
                log.exception("Tournament %s cannot be shown to a player", self.code)
        return math.inf

    def _due_an_order(self, t: Tournament, changed: list[AnyTable]) -> list[AnyTable]:
        """The changed tables, and those to which someone here has yet to be taken."""
        tables = {table.number: table for table in changed if not table.closed}
        for name in self._people & self._registry.guests.keys():
            entrant = t.entrant(name)
            table = t.unclosed.get(entrant.table or 0) if entrant else None
            elsewhere = table and self._registry.guests[name].taken_to.get(self.code) != table.room
            if table and elsewhere and name in orders.dealt_in(t, table):
                tables[table.number] = table
        return list(tables.values())

    def _send_soon(
        self, nursery: trio.Nursery, t: Tournament, table: AnyTable, online: Mapping[str, bool]
    ) -> None:
        # Its standings can still be read, and it goes on once its game is installed again.
        if t.terms.game not in self._lobby.catalog:
            return
        hosted = self._lobby.catalog[t.terms.game]
        order = orders.order_for(hosted, t, table, self.is_ticking, any(online.values()))
        if order is None:
            return
        if table.number not in self._unsent:
            nursery.start_soon(self._send_all, table.number)
        self._unsent[table.number] = _Dispatch(table.room, order, orders.dealt_in(t, table))

    async def _send_all(self, number: int) -> None:
        try:
            while waiting := self._unsent[number]:
                self._unsent[number] = None
                await self._send(number, *waiting)
        except RefusalError as refusal:
            # Any other refusal may pass, and the next tick tries again.
            if refusal.code == Code.NO_ROOM:
                self.note_outcome(Outcome(number, None))
        except Exception:
            log.exception("Tournament %s cannot run its table %d", self.code, number)
        finally:
            del self._unsent[number]

    async def _send(self, number: int, code: str, order: Order, players: list[str]) -> None:
        key = f"{self.code}/{number}"
        if not code and order.close:
            # Its room may have been made, and not yet noted.
            code = await self._lobby.store.code_for_key("", key) or ""
            if not code:
                return self.note_outcome(Outcome(number, None))
        if not code:
            hosted = self._lobby.catalog[self.terms.game]
            table = orders.new_table(hosted, self.code, number, self.terms, order)
            code = await self._lobby.add(table, key)
            self._add(self._changes, lambda t: director.set_room(t, number, code))
            return None

        async def look(room: Room) -> None:
            if found := outcome(room):
                self.note_outcome(found)

        await self._registry.rooms.task(code).ask("", order, look)
        for name in players:
            guest = self._registry.guests.get(name)
            if guest and guest.taken_to.get(self.code) != code:
                await guest.take_seat(code, self.code)
        return None

    def _add(self, jobs: list[_Job], work: Callable[[Tournament], Any]) -> _Job:
        jobs.append(job := _Job(work))
        self._last_job = trio.current_time()
        self.wake()
        return job

    async def _finished(self, job: _Job) -> Any:
        await job.done.wait()
        if job.refusal:
            raise RefusalError(job.refusal.message, job.refusal.code)
        return job.value


def _work_on(job: _Job, t: Tournament) -> None:
    try:
        job.value, job.refusal = job.work(t), None
    except RefusalError as refusal:
        job.refusal = refusal


def _answer(jobs: list[_Job], refusal: RefusalError | None = None) -> None:
    for job in jobs:
        if not job.done.is_set():
            job.refusal = refusal or job.refusal
            job.done.set()


def no_such_tournament(code: str) -> RefusalError:
    return RefusalError(f"There is no tournament {quote(code)}.", Code.NO_ROOM)


class Coordinators:
    """The tournaments that are in this server's memory, and the players who are connected to it."""

    def __init__(self, nursery: trio.Nursery, lobby: Lobby, rooms: Registry) -> None:
        self.lobby, self.rooms = lobby, rooms
        self.running: dict[str, Coordinator] = {}
        self.guests: dict[str, Guest] = {}
        self.announce: Callable[[str, int, Mapping[str, bool] | None], None] | None = None
        """Tells the other servers, if there are any, a tournament's version and who is here."""
        self._nursery = nursery
        lobby.on_outcome = lambda code, found: self[code].note_outcome(found)

    async def open(self) -> None:
        for code in await self.lobby.store.tournaments.playing_codes():
            self[code].wake()

    def __getitem__(self, code: str) -> Coordinator:
        """That tournament's coordinator, which is started if need be."""
        code = room_code(code)
        if code not in self.running:
            self.running[code] = Coordinator(code, self)
            on_exit = partial(self.running.pop, code)
            self._nursery.start_soon(self.running[code].run, on_exit, name=f"tournament {code}")
        return self.running[code]

    def add_guest(self, player: str, guest: Guest) -> None:
        """Also for one who is here already, and should be taken to their table again."""
        guest.taken_to.clear()
        self.guests[player] = guest
        self._wake_all()

    def remove_guest(self, player: str, guest: Guest) -> None:
        if self.guests.get(player) is guest:
            del self.guests[player]
            self._wake_all()

    def _wake_all(self) -> None:
        for coordinator in self.running.values():
            coordinator.wake()
