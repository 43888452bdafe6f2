"""Who is connected to a room, and what each of them has yet to be told."""

import logging
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.game import Event, Extra, Plan, Told
from cardd.core.kernels.match_kernel import told_to
from cardd.core.match import Match
from cardd.protocol.errors import Code
from cardd.protocol.messages import SeatInfo
from cardd.server.rooms.attendance import Attendance
from cardd.server.rooms.clocks import Clocks, Reading
from cardd.server.table import Table

log = logging.getLogger(__name__)

CHAT_LINES_KEPT = 50
_NONE = 0, False
_CANNOT_SHOW = "A fault in the server keeps this table from being shown. The game is kept."


class ChatLine(NamedTuple):
    """A line of chat, or without a speaker the room's own note. `moves` had been made by then."""

    speaker: str | None
    text: str
    moves: int


class Connected(NamedTuple):
    """The players who watch a room, and those of them who are people at a screen."""

    players: frozenset[str] = frozenset()
    screens: frozenset[str] = frozenset()


class SeatUpdate(Struct, frozen=True):
    """What one seat is told at one time. Watchers of that seat may cache things in `shared`."""

    table: Table
    match: Match | None
    seats: Sequence[SeatInfo]
    seat: int | None
    events: Sequence[Event]
    shared: dict[str, Any]
    turn: int = 0
    deciding: bool = False
    clocks: Clocks | None = None
    clock: Reading | None = None
    """The reading of `clocks` at that time."""
    plan: str | None = None
    attendance: Attendance = Attendance()
    all_is_well: bool = False
    """Play is running and everyone is there, so there is nothing to say of the room."""

    @property
    def plans(self) -> Sequence[Plan]:
        """What the seat may choose in advance."""
        waits = self.table.status == "playing" and not self.deciding
        return self.match.plans(self.seat) if self.match and waits else ()

    @property
    def extras(self) -> Sequence[Extra]:
        return self.match.extras(self.seat) if self.match else ()

    @property
    def is_asked(self) -> bool:
        """Whether the game waits for the seat, which it does not in a pause between deals."""
        interval = self.clocks and self.clocks.interval
        return self.deciding and not (interval and self.seat in interval.unasked)


class Watcher(Protocol):
    """One connection's subscription to a room."""

    player: str
    has_screen: bool
    """Whether a person is looking, for whom bots slow down."""

    def on_update(self, update: SeatUpdate) -> None: ...

    def on_chat(self, line: ChatLine) -> None: ...

    def on_dismissal(self, code: Code, message: str) -> None:
        """Tells them why they will hear no more of the game."""


class Audience:
    """A room's watchers on this server, and the names of those on others."""

    def __init__(self) -> None:
        self.watchers: dict[Watcher, None] = {}
        self.chat: deque[ChatLine] = deque(maxlen=CHAT_LINES_KEPT)
        self.unpublished: list[Told] = []
        """Events that are on disk, for the next `publish`."""
        self._here: Connected | None = None
        self._everywhere: Connected | None = None
        self._elsewhere: dict[str, Connected] = {}
        self._backlogs: dict[Watcher, Sequence[Event]] = {}
        self._table: Table | None = None
        self._match: Match | None = None
        self._attendance: Attendance | None = None
        self._plans: Mapping[Any, str] = {}
        self._seats: list[SeatInfo] = []
        self._by_seat: dict[int | None, list[Watcher]] = {}
        self._seats_are_stale = self._all_is_well = False

    def add(self, watcher: Watcher, backlog: Sequence[Event]) -> None:
        """Adds a watcher, whose first update will hold `backlog`, whatever the others' does."""
        self.watchers[watcher] = None
        self._backlogs[watcher] = backlog
        self._here, self._everywhere, self._seats_are_stale = None, None, True

    def remove(self, watcher: Watcher) -> None:
        self.watchers.pop(watcher, None)
        self._here, self._everywhere, self._seats_are_stale = None, None, True

    def dismiss(self, code: Code, message: str) -> None:
        """Says why the game is gone. They may still hear that the table has closed."""
        for watcher in list(self.watchers):
            watcher.on_dismissal(code, message)

    @property
    def connected_here(self) -> Connected:
        if self._here is None:
            screens = frozenset(one.player for one in self.watchers if one.has_screen)
            self._here = Connected(frozenset(one.player for one in self.watchers), screens)
        return self._here

    @property
    def connected(self) -> Connected:
        """Those who watch, through any server."""
        if self._everywhere is None:
            players, screens = self.connected_here
            for other in self._elsewhere.values():
                players, screens = players | other.players, screens | other.screens
            self._everywhere = Connected(players, screens)
        return self._everywhere

    def set_connected(self, server: str, connected: Connected | None) -> None:
        """Notes who watches through another server."""
        if self._elsewhere.pop(server, None) != connected:
            self._everywhere, self._seats_are_stale = None, True
        if connected:
            self._elsewhere[server] = connected

    def say(self, line: ChatLine) -> None:
        self.chat.append(line)
        for watcher in list(self.watchers):
            try:
                watcher.on_chat(line)
            except Exception:
                self._drop(watcher)

    def publish(
        self,
        table: Table,
        match: Match | None,
        clocks: Clocks,
        plans: Mapping[Any, str],
        attendance: Attendance,
    ) -> None:
        """Tells each watcher what changed for their seat. Others hear nothing of a secret move."""
        for_all = table is not self._table or attendance is not self._attendance
        if for_all or self._seats_are_stale:
            for_all = self._refresh_seats(table, attendance) or for_all
        before, planned, told, backlogs = self._match, self._plans, self.unpublished, self._backlogs
        self._table, self._match, self._plans, self._attendance = table, match, plans, attendance
        self.unpublished, self._backlogs = [], {}
        clock, seats = clocks.read(), self._seats
        turns, asked = (match.tally.turns, match.deciding) if match else ((), ())
        for seat, watchers in self._by_seat.items():
            plan, events = plans.get(seat), told_to(told, 1 if seat is None else 2 << seat)
            turn, deciding = (turns[seat], seat in asked) if turns and seat is not None else _NONE
            update = SeatUpdate(
                table, match, seats, seat, events, {}, turn, deciding,
                clocks, clock, plan, attendance, self._all_is_well,
            )  # fmt: skip
            changed = events or for_all or plan != planned.get(seat)
            changed = changed or decision(before, seat) != (turn, deciding)
            for watcher in watchers if changed or backlogs else ():
                try:
                    if backlogs and watcher in backlogs:
                        watcher.on_update(replace(update, events=backlogs[watcher], shared={}))
                    elif changed:
                        watcher.on_update(update)
                except Exception:
                    self._drop(watcher)

    def _drop(self, watcher: Watcher) -> None:
        """Removes a watcher whom the game cannot be shown, so that the others play on."""
        log.exception("A room cannot be shown to %s", watcher.player)
        self.remove(watcher)
        watcher.on_dismissal(Code.FAULT, _CANNOT_SHOW)

    def _refresh_seats(self, table: Table, attendance: Attendance) -> bool:
        """Works out who sits where and who is connected, and says whether that changed."""
        self._by_seat = {}
        for watcher in list(self.watchers):
            if watcher.player in table.barred:
                self.remove(watcher)
                who = "A player" if table.host in attendance.gone else table.host
                watcher.on_dismissal(Code.KICKED, table.removal(who))
            else:
                self._by_seat.setdefault(table.seated.get(watcher.player), []).append(watcher)
        connected = self.connected.players
        seats = [
            SeatInfo(
                name=sitter.name,
                bot=sitter.level is not None,
                connected=sitter.house or (sitter.name in connected and not sitter.left),
                level=sitter.level,
                left=sitter.left,
                away=sitter.away,
            )
            if sitter
            else SeatInfo(name=None, bot=False, connected=False)
            for sitter in table.seats
        ]
        unsettled = attendance.adjourned or attendance.standstill or attendance.agreed
        all_here = all(seat.connected and not seat.away for seat in seats)
        self._all_is_well = table.status == "playing" and all_here and not unsettled
        changed, self._seats, self._seats_are_stale = seats != self._seats, seats, False
        return changed


def decision(match: Match | None, seat: int | None) -> tuple[int, bool]:
    """A seat's turn, and whether it is deciding."""
    return _NONE if match is None or seat is None else (match.turn(seat), seat in match.deciding)
