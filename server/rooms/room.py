"""A room's state. Each change is stored before the room takes it on."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from cardd.core.game import Plan
from cardd.core.match import Match, Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Result
from cardd.server.catalog import Offer
from cardd.server.rooms.audience import Audience, Remark
from cardd.server.rooms.clocks import Clocks
from cardd.server.rooms.journal import Journal, start_match
from cardd.server.table import Table

Work = Callable[["Room"], Awaitable[None]]


class Room:
    """Only the room's own task changes it, through `seating`, `hosting` and `play`."""

    def __init__(
        self,
        offer: Offer,
        journal: Journal,
        table: Table,
        match: Match | None,
        audience: Audience,
        on_change: Callable[[Table, Table], None],
    ) -> None:
        self.offer, self.journal, self.audience = offer, journal, audience
        self.table, self.match = table, match
        self.moves_at_last_act = match.tally.moves if match else 0
        self.plans: dict[int, Plan] = {}
        self._on_change = on_change
        self.restart_clocks()

    def restart_clocks(self) -> None:
        self.clocks = Clocks()
        self.clocks.follow(self.table, self.match)

    def seat(self, player: str) -> int | None:
        """Where they sit now."""
        seat = self.table.seat_of(player)
        return None if seat is None or self.table.sitter(seat).left else seat

    def playing(self, player: str) -> tuple[int, Match]:
        """Their seat and the match, or a `RefusalError`."""
        seat = self.seat(player)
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
            ranks, scores = match.standing()
            players = [sitter.name for sitter in table.sitters]
            table = replace(table, status="over", result=Result(players, ranks, scores))
        before = self.table
        try:
            await self.journal.write(None if table is before else table, match, moves)
        except RefusalError:
            # Nobody can move while the store fails, so nobody is charged for that time.
            self.restart_clocks()
            raise
        if note:
            self.remark(note)
        self.table, self.match = table, match or self.match
        self.clocks.follow(table, self.match)
        for move in moves:
            self.audience.note(move.told)
        if table is not before:
            self._on_change(before, table)

    async def begin(self, table: Table, note: str = "") -> None:
        """Starts the game with those who sit at `table`."""
        seated = len(table.sitters)
        options = self.offer.read_options(table.options, seated)
        setups = [self.offer.read_setup(options, sitter.setup) for sitter in table.sitters]
        table = replace(
            table,
            seats=tuple(table.sitters),
            seats_at_start=seated,
            status="playing",
            rated=self.offer.game.is_rated(options, setups),
        )
        match, move = start_match(self.offer, table)
        await self.commit(table, match, [move], note)

    async def close(self, note: str = "") -> None:
        """Ends the room with no result."""
        await self.commit(replace(self.table, status="over"), note=note)

    def remark(self, text: str, speaker: str | None = None) -> None:
        """Its place in the log is before the next move."""
        self.audience.remark(Remark(speaker, text, self.match.tally.moves if self.match else 0))

    def publish(self) -> None:
        match = self.match
        if match and self.table.status == "paused":
            match = replace(match, deciding=())
        self.audience.publish(self.table, match, self.clocks, self.plans)
