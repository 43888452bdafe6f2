"""What may be asked of a room. Each change is stored before the room takes it on."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from cardd.core.game import Action, RoomRequest
from cardd.core.match import Match, Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Result
from cardd.protocol.text import MAX_CHAT, clean
from cardd.server.catalog import Offer
from cardd.server.rooms.audience import Audience, Remark
from cardd.server.rooms.journal import Journal, start_match
from cardd.server.table import Sitter, Table

Work = Callable[["Room"], Awaitable[None]]


def new_sitter(
    offer: Offer, table: Table, player: str, setup: Mapping[str, Any] | None, entropy: object
) -> Sitter:
    options = msgspec.convert(table.options, offer.game.options_type)
    checked = msgspec.to_builtins(offer.read_setup(options, setup))
    return Sitter(player, setup=checked, entropy="" if entropy is None else str(entropy))


class Room:
    """Only the room's own task calls the methods that change it. They raise `RefusalError`."""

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
        self._on_change = on_change

    def seat(self, player: str) -> int | None:
        """Where they sit now."""
        seat = self.table.seat_of(player)
        sitter = None if seat is None else self.table.seats[seat]
        return None if sitter is None or sitter.left else seat

    # Seats

    async def sit(self, player: str, setup: Mapping[str, Any] | None, entropy: object) -> None:
        """Gives them a seat, unless they have one."""
        table, remark = self.table, self._remark(f"{player} sat down.")
        if self.seat(player) is not None:
            return
        old_seat = table.seat_of(player)
        if old_seat is not None and table.sitters[old_seat].level and table.status != "over":
            back = replace(table.sitters[old_seat], left=False, level=None)
            await self._commit(table.with_seat(old_seat, back))
        else:
            self._check_free_seat()
            await self._seat(new_sitter(self.offer, table, player, setup, entropy), old_seat)
        self.audience.remark(remark)

    async def add_bot(self, player: str, level: str) -> None:
        self._check_host(player, "add a bot")
        self.offer.check_bot(level)
        self._check_free_seat()
        await self._seat(self.table.new_bot(level), None)

    async def leave(self, player: str) -> None:
        table, match, seat = self.table, self.match, self.seat(player)
        if table.status == "over" or player not in table.members:
            return
        moves: list[Move] = []
        if seat is not None and match is None:
            table = table.with_seat(seat, None)
        elif seat is not None and match is not None:
            stand_in = None
            if "leave" in match.game.room_requests:
                match, move = match.play(seat, "leave")
                moves.append(move)
            else:
                stand_in = self.offer.usual_bot
            table = table.with_seat(seat, replace(table.sitters[seat], left=True, level=stand_in))

        if player == table.host and table.people:
            table = replace(table, host=table.people[0])
        elif player == table.host and match is None:
            table = replace(table, status="over")
        elif player == table.host and match is not None and not match.over:
            match, move = match.play(0, "end")
            moves.append(move)
        remark = self._remark(f"{player} left the table.")
        await self._commit(table, match, moves)
        self.audience.remark(remark)

    # The host's

    async def start(self, player: str) -> None:
        self._check_host(player, "start the game")
        if self.table.status != "waiting":
            raise RefusalError("The game has already begun.", Code.NOT_ALLOWED)
        game, seated = self.offer.game, len(self.table.sitters)
        if seated < game.min_seats:
            raise RefusalError(
                f"{game.title} needs {game.min_seats} players. Add a bot, or wait for a friend.",
                Code.NOT_ALLOWED,
            )
        await self.begin(self.table)

    async def end(self, player: str) -> None:
        self._check_host(player, "end the game")
        remark = self._remark(f"{player} ended the game.")
        if self.match is None:
            await self.close()
        else:
            await self._play(0, "end")
        self.audience.remark(remark)

    # Play

    async def act(self, player: str, turn: int, action: Action) -> bool:
        """False for the last move sent again, which counts once."""
        seat, match = self._playing(player)
        if seat in match.tally.resigned:
            raise RefusalError("You have resigned.", Code.NOT_ALLOWED)
        if match.last_acts.get(seat) == (turn, action):
            return False
        if turn != match.turn(seat):
            raise RefusalError(
                f"That move was for turn {turn}, and yours is {match.turn(seat)}.", Code.STALE
            )
        await self._play(seat, action)
        self.moves_at_last_act = match.tally.moves
        return True

    async def act_for_bot(self, seat: int, action: Action) -> None:
        await self._play(seat, action)

    async def request(self, player: str, request: RoomRequest) -> None:
        await self._play(self._playing(player)[0], request)

    async def resign(self, player: str) -> None:
        """Where others play on without them, a bot takes the seat."""
        (seat, match), table = self._playing(player), self.table
        match, move = match.play(seat, "resign")
        remark = self._remark(f"{player} resigned.")
        if seat in match.tally.resigned and not match.over:
            table = table.with_seat(seat, replace(table.sitters[seat], level=self.offer.usual_bot))
        await self._commit(table, match, (move,))
        if seat in match.tally.resigned:
            self.audience.remark(remark)

    def chat(self, player: str, text: str) -> None:
        if len(text) > MAX_CHAT:
            raise RefusalError(f"A chat line is at most {MAX_CHAT} characters.", Code.LIMIT)
        text = clean(text).strip()
        if not text:
            raise RefusalError("There is nothing in that chat line.", Code.BAD_REQUEST)
        self.audience.remark(self._remark(text, player))

    # The room's own

    async def begin(self, table: Table) -> None:
        """Starts the game with those who sit at `table`."""
        seated = len(table.sitters)
        self.offer.read_options(table.options, seated)
        table = replace(table, seats=tuple(table.sitters), seats_at_start=seated, status="playing")
        match, move = start_match(self.offer, table)
        await self._commit(table, match, [move])

    async def close(self) -> None:
        """Ends the room with no result."""
        await self._commit(replace(self.table, status="over"))

    async def _seat(self, sitter: Sitter, old_seat: int | None) -> None:
        if self.match is None:
            table = self.table.with_waiting(sitter)
            await (self._commit(table) if table.free_seats else self.begin(table))
            return
        seat = len(self.table.seats)
        if old_seat is not None:
            seat, sitter = old_seat, replace(self.table.sitters[old_seat], left=False)
        match, move = self.match.play(seat, "join")
        await self._commit(self.table.with_seat(seat, sitter), match, [move])

    async def _play(self, seat: int, deed: Action | RoomRequest) -> None:
        assert self.match is not None
        match, move = self.match.play(seat, deed)
        await self._commit(self.table, match, (move,))

    async def _commit(
        self, table: Table, match: Match | None = None, moves: Sequence[Move] = ()
    ) -> None:
        if match is not None and match.over and table.status != "over":
            ranks, scores = match.standing()
            players = [sitter.name for sitter in table.sitters]
            table = replace(table, status="over", result=Result(players, ranks, scores))
        before = self.table
        await self.journal.write(None if table is before else table, match, moves)
        self.table, self.match = table, match or self.match
        for move in moves:
            self.audience.note(move.told)
        if table is not before:
            self._on_change(before, table)

    def _remark(self, text: str, speaker: str | None = None) -> Remark:
        """Its place in the log is before the next move."""
        return Remark(speaker, text, self.match.tally.moves if self.match else 0)

    def _playing(self, player: str) -> tuple[int, Match]:
        seat = self.seat(player)
        if seat is None:
            raise RefusalError("You have no seat at this table.", Code.NOT_ALLOWED)
        if self.match is None:
            raise RefusalError("The game has not begun.", Code.NOT_YOUR_TURN)
        return seat, self.match

    def _check_host(self, player: str, deed: str) -> None:
        if player != self.table.host:
            raise RefusalError(f"Only the host, {self.table.host}, may {deed}.", Code.NOT_ALLOWED)

    def _check_free_seat(self) -> None:
        if self.table.status == "over":
            raise RefusalError("That game is over.", Code.NOT_ALLOWED)
        if not self.offer.free_seats(self.table):
            raise RefusalError("There is no free seat, but you can watch.", Code.ROOM_FULL)
