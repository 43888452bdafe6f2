"""A room's state. Each change is stored before the room takes it on."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from msgspec.structs import replace

from cardd.core.game import Plan
from cardd.core.match import Match, Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Result
from cardd.server.catalog import HostedGame
from cardd.server.rooms.audience import Audience, Remark
from cardd.server.rooms.clocks import Clocks
from cardd.server.rooms.deeds import Deed
from cardd.server.rooms.doubt import Doubt
from cardd.server.rooms.journal import Journal, start_match
from cardd.server.runtime import metrics
from cardd.server.store import LeaseLostError
from cardd.server.table import Table

Work = Callable[["Room"], Awaitable[None]]

FAULT = "This table has stopped because of a fault in the server. The host's log has the cause."


class Room:
    """Jobs change it through `do`. Only its owner commits, by `seating`, `hosting` and `play`."""

    perform: Callable[[str, Deed], Awaitable[bool]]
    """Has a player's deed done, here or by the owner."""

    def __init__(
        self,
        hosted: HostedGame,
        journal: Journal,
        table: Table,
        audience: Audience,
        on_change: Callable[[Table, Table], None],
    ) -> None:
        self.hosted, self.journal, self.audience = hosted, journal, audience
        self.table = table
        self.match: Match | None = None
        self.moves_at_last_act = 0
        self.plans: dict[int, Plan] = {}
        self.clocks = Clocks(table, None, {})
        self.unrelayed: tuple[list[Move], list[Remark]] | None = None
        """What other servers have yet to be sent, if any follow."""
        self._on_change = on_change
        self._doubt: Doubt | None = None

    async def do(self, player: str, deed: Deed) -> bool:
        """Says whether the deed made a move. It counts once, though its job may be run again."""
        doubt, moves = self._doubt, self.match.tally.moves if self.match else 0
        if doubt is None or doubt.deed is not deed:
            doubt = Doubt(deed, self.seat(player), self.table, moves)
        elif await doubt.was_done(self.journal, self.table, moves):
            return False
        try:
            return await self.perform(player, deed)
        except LeaseLostError:
            self._doubt = doubt
            raise

    async def adopt(self, table: Table, match: Match | None, thought: Mapping[int, float]) -> None:
        """Leaps to a later state. Those who watch will be told what they missed."""
        count = match.tally.moves if match else 0
        missed: Sequence[Move] = ()
        if self.audience.watchers:
            missed = await self.journal.moves(self.match.tally.moves if self.match else 0, count)
        self.take_on(self.table if table == self.table else table, match, missed)
        self.moves_at_last_act, self.clocks = count, Clocks(self.table, self.match, thought)

    def seat(self, player: str) -> int | None:
        return self.table.seat_now(player)

    def playing(self, player: str) -> tuple[int, Match]:
        """Their seat and the match, or a `RefusalError`."""
        seat = self.table.seated.get(player)
        if seat is None:
            raise RefusalError("You have no seat at this table.", Code.NOT_ALLOWED)
        if self.match is None:
            raise RefusalError("The game has not begun.", Code.NOT_YOUR_TURN)
        return seat, self.match

    async def commit(
        self, table: Table, match: Match | None = None, moves: Sequence[Move] = (), note: str = ""
    ) -> None:
        """`note` is the room's word on the change, for the log."""
        if match is not None and match.over and table.status != "over":
            ranks, scores = match.standing(table.stand_ins)
            players = [sitter.name for sitter in table.sitters]
            table = replace(table, status="over", result=Result(players, ranks, scores))
        before = self.table
        try:
            await self.journal.write(None if table is before else table, match, moves)
        except RefusalError:
            self.restart_clocks()
            raise
        if note:
            self.remark(note)
        self.take_stored(table, match, moves)
        if table is not before:
            self._on_change(before, table)

    def restart_clocks(self) -> None:
        """Nobody can move while the store fails, so nobody is charged for that time."""
        self.clocks = Clocks(self.table, self.match, {})

    def take_stored(self, table: Table, match: Match | None, moves: Sequence[Move]) -> None:
        """A change that this server has just written."""
        metrics.MOVES[table.game] += len(moves)
        self.take_on(table, match, moves)

    def take_on(self, table: Table, match: Match | None, moves: Sequence[Move]) -> None:
        """A change that is on disk."""
        self.table, self.match = table, match or self.match
        self.clocks.follow(table, self.match)
        for move in moves:
            self.audience.told += move.told
        if self.unrelayed:
            self.unrelayed[0].extend(moves)
        if table.status == "over" and table.result is None and self.match:
            self.abandon()

    def abandon(self) -> None:
        """After a fault, which is the only reason to close a room that has a match."""
        self.audience.dismiss(Code.FAULT, FAULT)
        self.match = None

    async def begin(self, table: Table, note: str = "") -> None:
        """Starts the game with those who sit at `table`."""
        seated = len(table.sitters)
        options = self.hosted.read_options(table.options, seated)
        setups = [self.hosted.read_setup(options, sitter.setup) for sitter in table.sitters]
        table = replace(
            table,
            seats=tuple(table.sitters),
            seats_at_start=seated,
            status="playing",
            rated=self.hosted.game.is_rated(options, setups),
        )
        match, move = start_match(self.hosted, table)
        await self.commit(table, match, [move], note)

    async def close(self, note: str = "") -> None:
        """Ends the room with no result."""
        await self.commit(replace(self.table, status="over"), note=note)

    def remark(self, text: str, speaker: str | None = None) -> None:
        """Its place in the log is before the next move."""
        remark = Remark(speaker, text, self.match.tally.moves if self.match else 0)
        self.audience.remark(remark)
        if self.unrelayed:
            self.unrelayed[1].append(remark)

    def plan_names(self) -> dict[int, str]:
        return {seat: plan.name for seat, plan in self.plans.items()} if self.plans else {}

    def publish(self) -> None:
        match = self.match
        if match and self.table.status == "paused":
            match = replace(match, deciding=())
        self.audience.publish(self.table, match, self.clocks, self.plan_names())
