"""Prepares each kind of move: a person's, one chosen in advance, a bot's, and the clock's."""

from contextlib import suppress

from msgspec.structs import replace

from cardd.core.game import Action
from cardd.core.match import Match
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.rooms.room import Change, Room

_TIMEOUTS_BEFORE_AWAY = 3


def by_person(room: Room, player: str, turn: int, action: Action) -> Change | None:
    """A player's move, or None for their last move sent again, which counts once."""
    seat, match = room.playing(player)
    if seat in match.tally.resigned:
        raise RefusalError("You have resigned.", Code.NOT_ALLOWED)
    if turn != match.tally.turns[seat] and not action.any_time:
        if match.last_acts.get(seat) == (turn, action):
            return None
        raise RefusalError(
            f"That move was for turn {turn}, and yours is {match.turn(seat)}.", Code.STALE
        )
    if room.table.status == "paused":
        raise RefusalError("The game is paused. You will be asked again.", Code.STALE)
    return _own_move(room, match, seat, action)


def _own_move(room: Room, match: Match, seat: int, action: Action) -> Change:
    after, move = match.play(seat, action)
    table, from_bank = room.table, room.clocks.from_bank(seat)
    if from_bank and (action.any_time or room.clocks.runs_on(after, seat)):
        from_bank = 0
    if action.is_offer:
        _check_offer(room, after)
    sitter = table.seats[seat]
    if sitter and (from_bank or sitter.timeouts):
        back = sitter.returned(match.tally.moves)
        table = table.with_seat(seat, replace(back, bank_used=sitter.bank_used + from_bank))
    return room.prepare(table, after, (move,), by_person=True)


def _check_offer(room: Room, after: Match) -> None:
    """Refuses an offer on behalf of a bot client, and of anyone else who is not at a screen."""
    for asked in map(room.table.sitter, after.deciding):
        if not asked.house and asked.name not in room.audience.connected.screens:
            raise RefusalError(f"{asked.name} is not at a screen, and so refuses your offer.")


def choose_plan(room: Room, player: str, name: str | None) -> None:
    """Chooses a move in advance, or with no name takes the choice back."""
    seat, match = room.playing(player)
    if name is None:
        room.plans.pop(seat, None)
        return
    chosen = next((one for one in match.plans(seat) if one.name == name), None)
    if chosen is None or seat in match.deciding:
        raise RefusalError(f"You cannot choose {quote(name)} in advance now.", Code.STALE)
    room.plans[seat] = chosen


def by_plan(room: Room) -> Change | None:
    """The next plan whose turn has come. Those whose terms have changed are dropped."""
    while room.plans and (match := room.match) and room.table.status != "paused":
        room.plans = {seat: one for seat, one in room.plans.items() if one in match.plans(seat)}
        due = next((seat for seat in match.deciding if seat in room.plans), None)
        if due is None:
            break
        with suppress(RefusalError):
            return _own_move(room, match, due, room.plans.pop(due).action)
    return None


def by_bot(room: Room, seat: int, action: Action) -> Change:
    """A house bot's move, or a stand-in's."""
    match, table, sitter = room.match, room.table, room.table.sitter(seat)
    assert match
    after, move = match.play(seat, action)
    if not sitter.house and not sitter.has_stand_in():
        table = table.with_seat(seat, sitter.handed_over(match.tally.moves))
    return room.prepare(table, after, (move,))


def by_clock(room: Room, seat: int) -> Change | None:
    """The default move for a seat whose time has run out, or None if the game is to be adjourned.

    The third in a row sits the player out, or seats a stand-in for them.
    """
    table, sitter, match = room.table, room.table.sitter(seat), room.match
    assert match
    if table.match_clock:
        after, move = match.play(0, "end")
        table = table.with_seat(seat, replace(sitter, bank_used=table.clock.bank))
        note = f"{sitter.name} ran out of time, and loses."
        return room.prepare(table.with_forfeit(seat), after, [move], note)
    absent = sitter.away or seat in room.clocks.skipped
    action, fold = match.default_action(seat), match.game.fold
    if absent and match.tally.lineups and fold is not None and fold in match.legal(seat):
        action = fold
    can_sit_out = "sit_out" in match.game.room_requests
    bank_used = sitter.bank_used if room.clocks.interval else table.clock.bank
    if action.needs_consent and can_sit_out:
        after, move = match.play(seat, "sit_out")
        note = f"{sitter.name} ran out of time, and sits out until they return."
        sitter = replace(sitter, bank_used=bank_used, away=True)
        return room.prepare(table.with_seat(seat, sitter), after, [move], note)

    after, move = match.play(seat, action)
    if absent or seat in room.clocks.hurried:
        return room.prepare(table, after, [move])
    if not room.attendance.directed and _nobody_is_playing(room, seat, after):
        return None
    moves, note = [move], f"{sitter.name} ran out of time."
    sitter = replace(sitter, bank_used=bank_used, timeouts=sitter.timeouts + 1)
    if sitter.timeouts >= _TIMEOUTS_BEFORE_AWAY and can_sit_out:
        sitter, note = replace(sitter, away=True), f"{note} They sit out until they return."
        with suppress(RefusalError):
            after, move = after.play(seat, "sit_out")
            moves.append(move)
    elif sitter.timeouts >= _TIMEOUTS_BEFORE_AWAY and not after.over:
        sitter = replace(sitter, away=True, level=room.hosted.usual_bot)
        note += " They are away until they return."
    return room.prepare(table.with_seat(seat, sitter), after, moves, note)


def _nobody_is_playing(room: Room, seat: int, after: Match) -> bool:
    """Whether default moves, and not people, would be carrying the game on or finishing it."""
    table, present = room.table, room.attendance.present
    late = table.sitter(seat)
    others = [one for one in table.sitters if not one.house and one is not late]
    others_idle = all(one.timeouts or one.away or one.left for one in others)
    if present == {late.name}:
        return bool(late.timeouts or (others and others_idle))
    return after.over and others_idle
