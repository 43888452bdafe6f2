"""Who is connected to a room, and what each of them has yet to hear."""

import logging
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from cardd.core.game import Event, Plan, Told
from cardd.core.match import Match
from cardd.protocol.errors import Code
from cardd.protocol.messages import SeatInfo
from cardd.server.rooms.clocks import Clocks
from cardd.server.table import Table

log = logging.getLogger(__name__)

T = TypeVar("T")

_REMARKS_KEPT = 50
_CANNOT_SHOW = "A fault in the server keeps this table from being shown. The game is kept."


class Remark(NamedTuple):
    """A line of chat, or without a speaker the room's own. `moves` had been made by then."""

    speaker: str | None
    text: str
    moves: int


class News(NamedTuple):
    """What one seat is told at one time. All who share a seat number share `frames`."""

    table: Table
    match: Match | None
    seats: Sequence[SeatInfo]
    seat: int | None
    events: Sequence[Event]
    frames: dict[str, bytes]
    clocks: Clocks
    plan: str | None = None
    host_is_here: bool = True

    def may_stand_in(self, player: str) -> bool:
        """Whether they may start, add a bot or resume: as the host, or for an absent one."""
        return player == self.table.host or (self.seat is not None and not self.host_is_here)

    @property
    def plans(self) -> Sequence[Plan]:
        """What the seat may choose in advance."""
        waits = self.match and self.table.status == "playing" and not self.deciding
        return self.match.plans(self.seat) if self.match and waits else ()

    @property
    def turn(self) -> int:
        return self.match.turn(self.seat) if self.match else 0

    @property
    def deciding(self) -> bool:
        return self.match is not None and self.seat in self.match.deciding


class Watcher(Protocol):
    """One connection's interest in a room."""

    player: str
    paced: bool
    """Whether a person is looking, for whom bots should slow down."""

    def hear(self, news: News) -> None: ...

    def hear_remark(self, remark: Remark) -> None: ...

    def hear_last(self, code: Code, message: str) -> None:
        """Why they will hear no more of the game."""


class Audience:
    def __init__(self) -> None:
        self.watchers: dict[Watcher, None] = {}
        self.remarks: deque[Remark] = deque(maxlen=_REMARKS_KEPT)
        self.host_is_here = True
        self._backlogs: dict[Watcher, Sequence[Event]] = {}
        self._told: list[Told] = []
        self._table: Table | None = None
        self._match: Match | None = None
        self._seats: list[SeatInfo] = []
        self._seat_numbers: dict[str, int] = {}
        self._plans: dict[int | None, str] = {}
        self._comings_and_goings = False

    def add(self, watcher: Watcher, backlog: Sequence[Event]) -> None:
        """The watcher's first news will hold `backlog`, whatever the others are told then."""
        self.watchers[watcher] = None
        self._backlogs[watcher] = backlog
        self._comings_and_goings = True

    def remove(self, watcher: Watcher) -> None:
        self.watchers.pop(watcher, None)
        self._comings_and_goings = True

    def expel(self, player: str, message: str) -> None:
        for watcher in [watcher for watcher in self.watchers if watcher.player == player]:
            self.remove(watcher)
            watcher.hear_last(Code.KICKED, message)

    def note(self, told: Sequence[Told]) -> None:
        """Events that are on disk, for the next `publish`."""
        self._told += told

    def remark(self, remark: Remark) -> None:
        self.remarks.append(remark)
        for watcher in list(self.watchers):
            self._tell(watcher, watcher.hear_remark, remark)

    def publish(
        self, table: Table, match: Match | None, clocks: Clocks, plans: Mapping[int, Plan]
    ) -> None:
        """Tells each watcher what changed for their seat. A secret move is no news to others."""
        for_all = table is not self._table
        if for_all or self._comings_and_goings:
            for_all = self._take_roll(table) or for_all
        before, self._table, self._match = self._match, table, match
        told, self._told = self._told, []
        backlogs, self._backlogs = self._backlogs, {}

        planned, self._plans = self._plans, {seat: plan.name for seat, plan in plans.items()}

        def news_for(seat: int | None, events: Sequence[Event]) -> News:
            return News(
                table,
                match,
                self._seats,
                seat,
                events,
                {},
                clocks,
                self._plans.get(seat),
                self.host_is_here,
            )

        by_seat: dict[int | None, News] = {}
        for watcher in list(self.watchers):
            seat = self._seat_numbers.get(watcher.player)
            if watcher in backlogs:
                self._tell(watcher, watcher.hear, news_for(seat, backlogs[watcher]))
                continue
            if seat not in by_seat:
                by_seat[seat] = news_for(seat, [item.event for item in told if item.reaches(seat)])
            news = by_seat[seat]
            decision_changed = _decision(before, seat) != _decision(match, seat)
            if for_all or news.events or decision_changed or news.plan != planned.get(seat):
                self._tell(watcher, watcher.hear, news)

    def _tell(self, watcher: Watcher, hear: Callable[[T], None], news: T) -> None:
        """A fault in showing the game to one watcher must not cost everyone the game."""
        try:
            hear(news)
        except Exception:
            log.exception("A room cannot be shown to %s", watcher.player)
            self.remove(watcher)
            watcher.hear_last(Code.FAULT, _CANNOT_SHOW)

    def _take_roll(self, table: Table) -> bool:
        """Works out who sits where and who is connected, and says whether that changed."""
        present = {watcher.player for watcher in self.watchers}
        seats = [
            SeatInfo(
                name=sitter.name,
                bot=sitter.level is not None,
                connected=sitter.house or (sitter.name in present and not sitter.left),
                level=sitter.level,
                left=sitter.left,
                away=sitter.away,
            )
            if sitter
            else SeatInfo(name=None, bot=False, connected=False)
            for sitter in table.seats
        ]
        self._seat_numbers = {
            player: seat for player in table.people if (seat := table.seat_of(player)) is not None
        }
        changed = (seats, table.host in present) != (self._seats, self.host_is_here)
        self._seats, self.host_is_here = seats, table.host in present
        self._comings_and_goings = False
        return changed


def _decision(match: Match | None, seat: int | None) -> tuple[int, bool] | None:
    return None if match is None or seat is None else (match.turn(seat), seat in match.deciding)
