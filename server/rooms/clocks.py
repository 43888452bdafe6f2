"""How long each person has been thinking. It lives in memory, so downtime is charged to nobody."""

import math

import trio

from cardd.core.match import Match
from cardd.protocol.messages import ClockInfo, SeatClock
from cardd.server.table import Table


class Clocks:
    def __init__(self) -> None:
        self._since: dict[int, tuple[int, float]] = {}
        """By seat, the turn that is being timed and when it began."""
        self._before_pause: dict[int, float] = {}

    def follow(self, table: Table, match: Match | None) -> None:
        """Starts and stops the clocks, after any change."""
        if table.status == "paused":
            self._before_pause |= {seat: self.thought(seat) for seat in self._since}
        running = {}
        if match and table.status == "playing" and table.is_timed:
            now, carried, self._before_pause = trio.current_time(), self._before_pause, {}
            for seat in match.deciding:
                if table.sitter(seat).level is None:
                    started = match.turn(seat), now - carried.get(seat, 0)
                    earlier = self._since.get(seat, started)
                    running[seat] = earlier if earlier[0] == started[0] else started
        self._since = running

    def thought(self, seat: int) -> float:
        if seat in self._since:
            return trio.current_time() - self._since[seat][1]
        return self._before_pause.get(seat, 0)

    def from_bank(self, table: Table, seat: int) -> float:
        """The seconds that this decision has taken out of the seat's bank."""
        beyond = self.thought(seat) - table.clock.move
        return max(0, min(beyond, table.clock.bank - table.sitter(seat).bank_used))

    def next_timeout(self, table: Table) -> tuple[float, int]:
        """When, and whose. Someone who is away is not waited for."""
        due = [(math.inf, 0)]
        for seat, (_, since) in self._since.items():
            sitter, clock = table.sitter(seat), table.clock
            due.append(
                (since + (0 if sitter.away else clock.move + clock.bank - sitter.bank_used), seat)
            )
        return min(due)

    def read(self, table: Table) -> ClockInfo | None:
        if not table.is_timed or table.status == "over":
            return None
        clock = table.clock
        seats = [
            SeatClock(
                running=seat in self._since,
                move=round(max(0, clock.move - self.thought(seat)), 1),
                bank=round(clock.bank - sitter.bank_used - self.from_bank(table, seat), 1),
            )
            if sitter and not sitter.house
            else None
            for seat, sitter in enumerate(table.seats)
        ]
        return ClockInfo(clock.move, clock.bank, seats)
