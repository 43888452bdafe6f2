"""Who is present at a table, and what the others may do about those who are not."""

import math
from collections.abc import Container

from msgspec import Struct

from cardd.core.match import Match
from cardd.server.rooms.clocks import Uptime
from cardd.server.table import Table

SECONDS_UNTIL_GONE = 120
SECONDS_UNTIL_STANDSTILL = 300
SECONDS_TO_AGREE = 60
SECONDS_TO_APPEAR = 180
SECONDS_UNTIL_FOLDED = 6
_SECONDS_AN_ORDER_HOLDS = 15


class Attendance(Struct, frozen=True, omit_defaults=True):
    """The state of a table's people at one moment. It is never stored.

    A person is present while connected, seated and not away.
    """

    present: frozenset[str] = frozenset()
    gone: frozenset[str] = frozenset()
    """The people, and the host, who have been absent for two minutes."""
    host_is_here: bool = True
    adjourned: bool = False
    """No clock runs and no bot plays."""
    unanswered: bool = False
    """It was adjourned because the last person present let their time run out."""
    standstill: bool = False
    """Five minutes have passed with no move, since a pause or since nobody had a decision."""
    agreed: tuple[str, ...] = ()
    """Those who agree to end the game, beginning with the one who asked."""
    directed: bool = False
    """A tournament is running, and wants this table to go on."""
    overdue: frozenset[str] = frozenset()
    """Those who have been absent from a tournament's game for long enough to forfeit it."""
    skipped: frozenset[str] = frozenset()
    """Those who are absent from a freezeout, and are folded at once."""

    def may_host(self, table: Table, player: str) -> bool:
        return player == table.host or (player in table.seated and table.host in self.gone)

    def may_start(self, table: Table, player: str) -> bool:
        """Whether they may start the game or add a bot, which need not wait for an absent host."""
        return self.may_host(table, player) or (player in table.seated and not self.host_is_here)

    def may_resume(self, table: Table, player: str) -> bool:
        return self.may_start(table, player) or (player in table.seated and self.standstill)

    def may_ask_to_end(self, table: Table, player: str) -> bool:
        """Whether there is anyone to agree. A link that has only just dropped is no consent."""
        others = {sitter.name for sitter in table.sitters if not sitter.house} - {player}
        absent = others & set(table.people) - self.gone
        return bool(others) and (bool(others & self.present) or not absent)

    def claimable_seat(self, table: Table, match: Match | None, player: str) -> int | None:
        """In a game for two people, the other's seat, if this player may claim the win."""
        seat = table.seated.get(player)
        if match is None or table.status == "over" or seat is None or len(table.seats) != 2:
            return None
        other = table.sitter(1 - seat)
        if other.house or table.sitter(seat).away or seat in table.forfeits or match.tally.lineups:
            return None
        sits_out = self.standstill and not match.deciding and match.grants(seat, "sit_out")
        return 1 - seat if other.left or other.away or sits_out else None


class AttendanceTracker:
    """Times a table's absences and pauses. `due` is the uptime of the next change by time alone."""

    def __init__(self, uptime: Uptime) -> None:
        self.due = math.inf
        self.unanswered = False
        self._now = uptime.now
        self._absent_since: dict[str, float] = {}
        self._still_since = math.inf
        self._agreed: tuple[str, ...] = ()
        self._asked_at = math.inf
        self._directed_until = -math.inf
        self._appeared: set[str] = set()

    def note_order(self, live: bool) -> None:
        """Notes a tournament's order. An absence counts only from when the tournament runs."""
        if live and self._now() >= self._directed_until:
            self._absent_since.clear()
        self.unanswered &= not live
        self._directed_until = self._now() + _SECONDS_AN_ORDER_HOLDS if live else -math.inf

    def note_move(self) -> None:
        self._still_since = math.inf

    def note_agreement(self, player: str) -> None:
        if not self._agreed:
            self._asked_at = self._now()
        self._agreed = tuple(dict.fromkeys((*self._agreed, player)))

    def drop_agreement(self) -> None:
        self._agreed, self._asked_at = (), math.inf

    def read(self, table: Table, match: Match | None, connected: Container[str]) -> Attendance:
        """`connected` holds those who watch the table, and is false if there are none."""
        now, running = self._now(), match is not None and table.status != "over"
        away = {sitter.name for sitter in table.sitters if sitter.away}
        absent = {name for name in table.members if name in away or name not in connected}
        self._absent_since = {name: self._absent_since.get(name, now) for name in absent}
        gone_at = {name: at + SECONDS_UNTIL_GONE for name, at in self._absent_since.items()}
        if match and running and (table.status == "paused" or not match.deciding):
            self._still_since = min(self._still_since, now)
        standstill_at = self._still_since + SECONDS_UNTIL_STANDSTILL
        if not running or now >= self._asked_at + SECONDS_TO_AGREE:
            self.drop_agreement()
        moments = (*gone_at.values(), standstill_at, self._asked_at + SECONDS_TO_AGREE)
        self.due = min((at for at in moments if at > now), default=math.inf)

        present = frozenset(table.people) - absent
        directed = now < self._directed_until
        in_freezeout = match is not None and match.tally.lineups > 0
        attended = bool(present if table.people else connected or directed) and not self.unanswered
        if in_freezeout:
            attended |= directed
        elif table.tournament:
            self._appeared |= present
            attended &= self._appeared.issuperset(table.people)
        patience = SECONDS_UNTIL_FOLDED if in_freezeout else SECONDS_TO_APPEAR
        late = frozenset(
            n for n, at in self._absent_since.items() if directed and now >= at + patience
        )
        return Attendance(
            present=present,
            gone=frozenset(name for name, at in gone_at.items() if now >= at),
            host_is_here=table.host in connected or not table.host,
            adjourned=running and not attended,
            unanswered=self.unanswered,
            standstill=now >= standstill_at,
            agreed=self._agreed,
            directed=directed,
            overdue=frozenset() if in_freezeout else late,
            skipped=late if in_freezeout else frozenset(),
        )
