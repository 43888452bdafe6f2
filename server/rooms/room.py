"""A room's state, and the two steps of every change to it: prepare, and finish once stored."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.game import Action, Plan
from cardd.core.match import Match, Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Result
from cardd.server.catalog import HostedGame
from cardd.server.rooms.attendance import Attendance, AttendanceTracker
from cardd.server.rooms.audience import CHAT_LINES_KEPT, Audience, ChatLine
from cardd.server.rooms.clocks import Clocks, Uptime
from cardd.server.rooms.journal import Journal
from cardd.server.runtime import metrics
from cardd.server.store import Done, until_done
from cardd.server.table import Table

FAULT = "This table has stopped because of a fault in the server. The host's log has the cause."
DAMAGED = "This game is damaged, and cannot go on. A player can end it, and then export its past."
_NO_PLANS: Mapping[int, str] = {}


class Change(Struct, gc=False):
    """A change that is prepared but not yet stored. `match` is None if the game stays as it is."""

    table: Table
    match: Match | None
    moves: Sequence[Move]
    chat: Sequence[ChatLine]
    by_person: bool


class Room:
    """A table that is in memory. Only its task touches it."""

    def __init__(
        self,
        hosted: HostedGame,
        journal: Journal,
        table: Table,
        audience: Audience,
        uptime: Uptime,
        on_table_change: Callable[[Table, Table], None],
    ) -> None:
        self.hosted, self.journal, self.audience = hosted, journal, audience
        self.table = table
        self.match: Match | None = None
        self.plans: dict[int, Plan] = {}
        self.clocks = Clocks(uptime, table)
        self.tracker = AttendanceTracker(uptime)
        self.attendance = Attendance()
        self.last_move_by_person = 0
        self.paced = False
        """Whether bots slow down even if no person watches."""
        self.on_finish: Callable[[Change], None] | None = None
        self._on_table_change = on_table_change

    @property
    def move_count(self) -> int:
        return self.match.tally.moves if self.match else 0

    @property
    def is_damaged(self) -> bool:
        """Whether play has begun, but the game could not be loaded."""
        return self.match is None and self.table.status != "waiting" and not self.table.is_closed

    def check_not_damaged(self) -> None:
        if self.is_damaged:
            raise RefusalError(DAMAGED, Code.FAULT)

    def playing(self, player: str) -> tuple[int, Match]:
        """Their seat and the match, or a `RefusalError`."""
        seat = self.table.seated.get(player)
        if seat is None:
            raise RefusalError("You have no seat at this table.", Code.NOT_ALLOWED)
        if self.match is None:
            raise RefusalError("The game has not begun.", Code.NOT_YOUR_TURN)
        return seat, self.match

    # A change

    def prepare(
        self,
        table: Table,
        match: Match | None = None,
        moves: Sequence[Move] = (),
        note: str = "",
        speaker: str | None = None,
        by_person: bool = False,
    ) -> Change:
        """A change to this room, with its result if it ends the game. `note` goes into the chat."""
        if table.status == "paused" and any(map(_deals, moves)):
            raise RefusalError("That would deal, so it must wait until play resumes.", Code.STALE)
        if match is not None and not match.deciding and match.over and table.status != "over":
            table = self._with_result(table, match, moves)
        chat = (ChatLine(speaker, note, self.move_count),) if note else ()
        return Change(table, match, moves, chat, by_person)

    def store(self, change: Change, done: Done) -> None:
        table = None if change.table is self.table else change.table
        chat = [*self.audience.chat, *change.chat][-CHAT_LINES_KEPT:] if change.chat else None
        self.journal.write(table, change.match, change.moves, chat, done)

    def finish(self, change: Change, error: Exception | None) -> None:
        """Takes on a change that the store has answered, or raises the store's error."""
        if error:
            # Nobody can move while the store fails, so nobody is charged for that time.
            self.clocks.reset({})
            self._run_clocks()
            raise error
        before = self.table
        metrics.MOVES[before.game] += len(change.moves)
        self.apply(change)
        if change.table is not before:
            self._on_table_change(before, change.table)
        if self.on_finish:
            self.on_finish(change)

    async def commit(self, change: Change) -> None:
        """Stores a change and finishes it."""
        error = None
        try:
            await until_done(partial(self.store, change))
        except RefusalError as refusal:
            error = refusal
        self.finish(change, error)

    def apply(self, change: Change) -> None:
        """Takes on a change that is on disk. The watchers are told of its moves by `publish`."""
        for line in change.chat:
            self.audience.say(line)
        self.table, self.match = change.table, change.match or self.match
        for seat, action, told in change.moves:
            self.audience.unpublished += told
            if seat is not None and isinstance(action, Action) and not action.any_time:
                self.clocks.note_move(seat)
                self.tracker.note_move()
        table, match = self.table, self.match
        if change.by_person and match:
            self.last_move_by_person = match.tally.moves
        self.clocks.follow(table, match, self.attendance.adjourned)
        if table.status == "over" and table.is_closed and match:
            self.abandon()

    async def catch_up(
        self,
        table: Table,
        match: Match | None,
        chat: Sequence[ChatLine],
        thought: Mapping[int, float],
    ) -> None:
        """Leaps to a stored state. Those who watch will be told the moves that they missed."""
        missed: Sequence[Move] = ()
        if match and self.audience.watchers:
            missed = await self.journal.moves(self.move_count, match.tally.moves)
        self.apply(Change(self.table if table == self.table else table, match, missed, (), True))
        self.audience.chat.clear()
        self.audience.chat += chat
        self.clocks.reset(thought)
        self._run_clocks()

    def abandon(self) -> None:
        """Drops the match after a fault, which is the only reason to close a room that has one."""
        self.audience.dismiss(Code.FAULT, FAULT)
        self.match = None

    def _with_result(self, table: Table, match: Match, moves: Sequence[Move]) -> Table:
        sitters = table.sitters
        ranks, scores = match.standing(table.stand_ins, table.forfeits)
        played_by_bots = [seat for seat, sitter in enumerate(sitters) if sitter.has_stand_in()]
        names = [sitter.name for sitter in sitters]
        teams = [list(team) for team in match.game.teams]
        result = Result(names, ranks, scores, played_by_bots, list(table.forfeits), teams)

        cut_short = bool(moves) and moves[-1].action in ("end", "leave")
        too_soon = cut_short and not (self.match and self.match.is_under_way(table.seats_at_start))
        people = {seat for seat, sitter in enumerate(sitters) if not sitter.house}
        deserters = set(table.stand_ins) - {*match.tally.resigned, *table.forfeits}
        rated = table.rated and not too_soon and not (people and people <= deserters)
        game = match.game
        nets = game.nets(table.typed_options(game), scores) if table.season else None
        return replace(table, status="over", result=result, rated=rated, nets=tuple(nets or ()))

    # Attendance and the audience

    def take_attendance(self) -> None:
        self.set_attendance(
            self.tracker.read(self.table, self.match, self.audience.connected.players)
        )

    def set_attendance(self, attendance: Attendance) -> None:
        if attendance != self.attendance:
            self.attendance = attendance
            self.clocks.skipped = {self.table.seated.get(name) for name in attendance.skipped}
            if attendance.unanswered:
                self.clocks.reset({})
            self._run_clocks()

    def _run_clocks(self) -> None:
        self.clocks.follow(self.table, self.match, self.attendance.adjourned)

    def plan_names(self) -> dict[int, str]:
        return {seat: plan.name for seat, plan in self.plans.items()}

    def publish(self) -> None:
        match = self.match
        if match and self.table.status == "paused":
            match = replace(match, deciding=())
        plans = self.plan_names() if self.plans else _NO_PLANS
        self.audience.publish(self.table, match, self.clocks, plans, self.attendance)


def _deals(move: Move) -> bool:
    """Whether a move begins a deal, and can be put off. Nobody is kept from leaving."""
    return move.action != "leave" and any(told.event.opens_deal for told in move.told)
