"""Turn clocks, and the server's own time that they run on."""

import math
from collections.abc import Container, Mapping, Sequence

import trio
from msgspec import Raw, Struct

from cardd.core.game import Interval
from cardd.core.match import Match
from cardd.protocol.frames import encode
from cardd.protocol.messages import ClockInfo, SeatClock
from cardd.server.table import Table

_SECONDS_A_TICK = 0.25
_SECONDS_OF_A_FREEZE = 1.0
_SECONDS_TO_CATCH_UP = 1.0
_TOO_SHORT_TO_SHOW = 0.04
_SECONDS_FOR_STRAGGLERS = 15
_NOBODY: Mapping[int, float] = {}


class Uptime:
    """A clock that stands still while the server is stopped, frozen or asleep.

    It tells a freeze by the missing ticks of `run`.
    """

    def __init__(self) -> None:
        self._real_time = trio.lowlevel.current_clock().current_time
        self._last_tick = math.inf
        self._frozen = 0.0
        self._caught_up_at = -math.inf

    async def run(self) -> None:
        while True:
            self.now()
            self._last_tick = self._real_time()
            await trio.sleep(_SECONDS_A_TICK)

    def now(self) -> float:
        real = self._real_time()
        if real - self._last_tick > _SECONDS_OF_A_FREEZE:
            self._frozen += real - self._last_tick
            self._last_tick, self._caught_up_at = real, real + _SECONDS_TO_CATCH_UP
        return real - self._frozen

    def deadline(self, moment: float) -> float:
        """A moment in trio's time. After a freeze, moves that arrived meanwhile are read first."""
        self.now()
        return max(moment + self._frozen, self._caught_up_at)

    def has_passed(self, moment: float) -> bool:
        return self.deadline(moment) <= self._real_time()


class Reading(Struct, frozen=True, gc=False):
    """The clocks at one moment, and the same as it goes into every seat's update."""

    info: ClockInfo
    packed: Raw


class Clocks:
    """How long each person at a table has thought about their present decision.

    `due` is the uptime at which the next time runs out, and `due_seat` says whose. In an
    `interval` between deals, the `hurried` seats have less than a move's time, and no fault in it.
    """

    def __init__(self, uptime: Uptime, table: Table) -> None:
        self.due, self.due_seat = math.inf, 0
        self.interval: Interval | None = None
        self.hurried = _NOBODY
        self.skipped: Container[int | None] = ()
        """The seats that are not waited for at all, though they are not away."""
        self._now = uptime.now
        self._running: dict[int, tuple[int, float]] = {}
        """By seat, the turn that is being timed and when it began."""
        self._stopped: dict[int, float] = {}
        """By seat, the seconds thought before a pause or an adjournment."""
        self._latest: Reading | None = None
        """The last reading, unless a clock has been started or stopped since."""
        self._read_at = 0.0
        self._set_to(table)

    def reset(self, thought: Mapping[int, float]) -> None:
        """Stops every clock at these seconds, or at none, until the next `follow`."""
        self._running, self._stopped, self.due = {}, dict(thought), math.inf
        self._latest = None

    def note_move(self, seat: int) -> None:
        self._stopped.pop(seat, None)

    def follow(self, table: Table, match: Match | None, adjourned: bool) -> None:
        """Starts and stops the clocks after any change."""
        if table is not self._table:
            self._set_to(table)
        self.interval = interval = match.game.interval(match.state) if match else None
        allowed, self.hurried, self._latest = self._allowed, _NOBODY, None
        if match and interval:
            self.hurried = self._hurry(interval, match.deciding)
            allowed = self._without_bank | dict.fromkeys(self.hurried, table.clock.move)
        if match is None or not allowed:
            return self.reset({})
        if adjourned or table.status != "playing":
            return self._stop(match.deciding)
        earlier, self._running, self.due, now = self._running, {}, math.inf, self._now()
        for seat in match.deciding:
            if seat in allowed:
                turn, timed = match.tally.turns[seat], earlier.get(seat)
                is_new = timed is None or timed[0] != turn
                if timed and is_new and self.runs_on(match, seat):
                    timed = turn, timed[1]
                elif timed is None or is_new:
                    timed = turn, now - self._stopped.get(seat, 0)
                if interval and seat in self.hurried:
                    # The clock is put forward, so that it shows the time that is really left.
                    began = now + self.hurried[seat] - table.clock.move
                    timed = turn, began if is_new else min(began, timed[1])
                self._running[seat] = timed
                if (due := timed[1] + allowed[seat] * (seat not in self.skipped)) < self.due:
                    self.due, self.due_seat = due, seat
        return self._stopped.clear()

    def _stop(self, deciding: Sequence[int]) -> None:
        self.reset({seat: self.thought(seat) for seat in deciding})

    def runs_on(self, match: Match, seat: int) -> bool:
        """Whether the seat's decision is the rest of a move that its last action began."""
        last = self._table.match_clock and seat in match.deciding and match.last_acts.get(seat)
        return bool(last and last[1].keeps_clock)

    def _hurry(self, interval: Interval, deciding: Sequence[int]) -> dict[int, float]:
        """By seat, the most seconds for those whom the next deal does not wait for."""
        people = self._people
        ready, late = len(people.intersection(interval.ready)), people.intersection(deciding)
        hurried = dict.fromkeys(late.intersection(interval.unasked), interval.seconds)
        if self._table.is_timed and (ready > len(late) or ready == len(late) == 1):
            seconds = min(_SECONDS_FOR_STRAGGLERS, self._table.clock.move)
            return dict.fromkeys(late, seconds) | hurried
        return hurried

    def thought(self, seat: int) -> float:
        if seat in self._running:
            return self._now() - self._running[seat][1]
        return self._stopped.get(seat, 0)

    def from_bank(self, seat: int) -> float:
        """The seconds that this decision has taken out of the seat's bank."""
        table, timed = self._table, self._running.get(seat)
        beyond = (self._now() - timed[1] if timed else self.thought(seat)) - table.clock.move
        if beyond <= 0 or self.interval:
            return 0
        return max(0, min(beyond, table.clock.bank - table.sitter(seat).bank_used))

    def read(self) -> Reading | None:
        if self._at_rest is None:
            return None
        now = self._now()
        if len(self._running) == 1 and not self.interval:
            # Most readings are of a clock that has just started, and those are all alike.
            ((seat, (_, began)),) = self._running.items()
            if now - began < _TOO_SHORT_TO_SHOW:
                if seat not in self._just_started:
                    self._just_started[seat] = self._reading(self._at_rest.copy(), now)
                return self._just_started[seat]
        if self._latest is None or now - self._read_at >= _TOO_SHORT_TO_SHOW:
            self._latest, self._read_at = self._reading(self._at_rest.copy(), now), now
        return self._latest

    def _reading(self, seats: list[SeatClock | None], now: float) -> Reading:
        clock, running = self._table.clock, self._running
        for seat in running or self._stopped:
            if resting := seats[seat]:
                thought = now - running[seat][1] if running else self._stopped[seat]
                left, bank = clock.move - thought, resting.bank
                if left < 0:
                    left, bank = 0, round(max(0, bank + left), 1)
                seats[seat] = SeatClock(bool(running), round(left * 10) / 10, bank)
        info = ClockInfo(clock.move, clock.bank, seats)
        return Reading(info, Raw(encode(info)))

    def _set_to(self, table: Table) -> None:
        """Works out what changes only with the table. Someone who is away is not waited for."""
        self._table, clock = table, table.clock
        self._people = {seat for seat in table.seated.values() if not table.sitter(seat).away}
        self._allowed: dict[int, float] = {}
        self._just_started: dict[int, Reading] = {}
        self._at_rest: list[SeatClock | None] | None = None
        if table.is_timed and table.status != "over":
            self._at_rest = [None] * len(table.seats)
            for seat, sitter in enumerate(table.seats):
                if sitter and not sitter.house:
                    bank = clock.bank - sitter.bank_used
                    self._at_rest[seat] = SeatClock(False, round(clock.move, 1), round(bank, 1))
                    if sitter.level is None:
                        self._allowed[seat] = 0 if sitter.away else clock.move + bank
        self._without_bank = {seat: min(most, clock.move) for seat, most in self._allowed.items()}
