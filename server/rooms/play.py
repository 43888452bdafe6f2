"""Moves: a player's own, those chosen in advance, and those that the clock makes."""

from contextlib import suppress

from msgspec.structs import replace

from cardd.core.game import Action, RoomRequest
from cardd.core.match import Match, Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import MAX_CHAT, clean, quote
from cardd.server.rooms import seating
from cardd.server.rooms.room import Room
from cardd.server.table import Table

_TIMEOUTS_BEFORE_AWAY = 3


Outcome = tuple[Table, Match, Move]


async def act(room: Room, player: str, turn: int, action: Action) -> bool:
    """False for the last move sent again, which counts once."""
    outcome = weigh(room, player, turn, action)
    if outcome:
        await _commit_in_person(room, *outcome)
    return outcome is not None


def weigh(room: Room, player: str, turn: int, action: Action) -> Outcome | None:
    """What a move would lead to, or None for the last move sent again. Changes nothing."""
    seat, match = room.playing(player)
    if seat in match.tally.resigned:
        raise RefusalError("You have resigned.", Code.NOT_ALLOWED)
    if turn != match.tally.turns[seat]:
        if match.last_acts.get(seat) == (turn, action):
            return None
        raise RefusalError(
            f"That move was for turn {turn}, and yours is {match.turn(seat)}.", Code.STALE
        )
    if room.table.status == "paused":
        raise RefusalError("The game is paused. You will be asked again.", Code.STALE)
    return _move_in_person(room, match, seat, action)


def _move_in_person(room: Room, match: Match, seat: int, action: Action) -> Outcome:
    match, move = match.play(seat, action)
    table, from_bank = room.table, room.clocks.from_bank(seat)
    sitter = table.seats[seat]
    if sitter and (from_bank or sitter.timeouts):
        bank_used = sitter.bank_used + from_bank
        sitter = replace(sitter, bank_used=bank_used, timeouts=0, away=False, level=None)
        table = table.with_seat(seat, sitter)
    return table, match, move


async def _commit_in_person(room: Room, table: Table, match: Match, move: Move) -> None:
    await room.commit(table, match, (move,))
    room.moves_at_last_act = match.tally.moves


async def request(room: Room, player: str, wish: RoomRequest) -> None:
    seat, match = room.playing(player)
    if wish == "sit_in" and room.table.sitter(seat).away and not match.over:
        return await seating.come_back(room, seat)
    match, move = match.play(seat, wish)
    return await room.commit(room.table, match, (move,))


async def resign(room: Room, player: str) -> None:
    """Where others play on without them, a bot takes the seat."""
    (seat, match), table = room.playing(player), room.table
    match, move = match.play(seat, "resign")
    for_good = seat in match.tally.resigned
    if for_good and not match.over:
        table = table.with_seat(seat, replace(table.sitter(seat), level=room.hosted.usual_bot))
    await room.commit(table, match, (move,), f"{player} resigned." if for_good else "")


def chat(room: Room, player: str, text: str) -> None:
    if player not in room.audience.present:
        raise RefusalError("Join the table before you chat there.", Code.NOT_ALLOWED)
    if len(text) > MAX_CHAT:
        raise RefusalError(f"A chat line is at most {MAX_CHAT} characters.", Code.LIMIT)
    text = clean(text).strip()
    if not text:
        raise RefusalError("There is nothing in that chat line.", Code.BAD_REQUEST)
    room.remark(text, player)


def plan(room: Room, player: str, name: str | None) -> None:
    """Chooses a move in advance, or with no name takes the choice back."""
    seat, match = room.playing(player)
    if name is None:
        room.plans.pop(seat, None)
        return
    chosen = next((one for one in match.plans(seat) if one.name == name), None)
    if chosen is None or seat in match.deciding:
        raise RefusalError(f"You cannot choose {quote(name)} in advance now.", Code.STALE)
    room.plans[seat] = chosen


async def follow_plans(room: Room) -> None:
    """Drops each plan whose terms have changed, and plays those whose turn has come."""
    while room.plans and (match := room.match) and room.table.status != "paused":
        room.plans = {seat: one for seat, one in room.plans.items() if one in match.plans(seat)}
        due = next((seat for seat in match.deciding if seat in room.plans), None)
        if due is None:
            return
        with suppress(RefusalError):
            outcome = _move_in_person(room, match, due, room.plans.pop(due).action)
            await _commit_in_person(room, *outcome)


async def time_out(room: Room, seat: int) -> None:
    """Makes the default move. The third in a row sits the player out, or seats a bot for them."""
    table, sitter = room.table, room.table.sitter(seat)
    assert room.match
    action = room.match.default_action(seat)
    if action.needs_consent and "sit_out" in room.match.game.room_requests:
        match, move = room.match.play(seat, "sit_out")
        note = f"{sitter.name} ran out of time, and sits out until they return."
        sitter = replace(sitter, bank_used=table.clock.bank, away=True)
        await room.commit(table.with_seat(seat, sitter), match, [move], note)
        return
    match, move = room.match.play(seat, action)
    moves, note = [move], ""
    if not sitter.away:
        note = f"{sitter.name} ran out of time."
        sitter = replace(sitter, bank_used=table.clock.bank, timeouts=sitter.timeouts + 1)
    if not sitter.away and sitter.timeouts >= _TIMEOUTS_BEFORE_AWAY:
        if "sit_out" in match.game.room_requests:
            sitter, note = replace(sitter, away=True), f"{note} They sit out until they return."
            with suppress(RefusalError):
                match, move = match.play(seat, "sit_out")
                moves.append(move)
        else:
            sitter = replace(sitter, away=True, level=room.hosted.usual_bot)
            note += " A bot plays for them until they return."
    await room.commit(table.with_seat(seat, sitter), match, moves, note)
