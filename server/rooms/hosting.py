"""Prepares what a host does to a table, and the early ends of a game with their costs."""

from msgspec.structs import replace

from cardd.core.match import Match
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.protocol.text import quote, same_name, tidy_name
from cardd.server.rooms import seating
from cardd.server.rooms.room import Change, Room
from cardd.server.table import Table, read_name


def start(room: Room, player: str) -> Change:
    _check(room, room.attendance.may_start(room.table, player), "start the game")
    if room.table.status != "waiting":
        raise RefusalError("The game has already begun.", Code.NOT_ALLOWED)
    game = room.hosted.game
    if len(room.table.sitters) < game.min_seats:
        raise RefusalError(
            f"{game.title} needs {game.min_seats} players. Add a bot, or wait for a friend.",
            Code.NOT_ALLOWED,
        )
    return seating.begin(room, room.table)


def pause(room: Room, player: str) -> Change:
    table = room.table
    _check_host(room, player, "pause the game")
    if table.status != "playing":
        raise RefusalError("Only a game in play can be paused.", Code.NOT_ALLOWED)
    if room.attendance.standstill and room.attendance.present - {player}:
        raise RefusalError("After so long a pause, a move must come first.", Code.NOT_ALLOWED)
    return room.prepare(replace(table, status="paused"), note=f"{player} paused the game.")


def resume(room: Room, player: str) -> Change:
    _check(room, room.attendance.may_resume(room.table, player), "resume the game")
    if room.table.status != "paused" or room.match is None:
        raise RefusalError("The game is not paused.", Code.NOT_ALLOWED)
    match, move = room.match.play(0, "resume")
    table = replace(room.table, status="playing")
    return room.prepare(table, match, [move], f"{player} resumed the game.")


def add_bot(room: Room, player: str, level: str | None) -> Change:
    _check(room, room.attendance.may_start(room.table, player), "add a bot")
    level = level or room.hosted.usual_bot
    room.hosted.check_bot(level)
    seating.check_free_seat(room, None)
    return seating.add(room, room.table.new_bot(level))


def invite(room: Room, player: str, given: str) -> Change | None:
    """Keeps a seat for that name, which also needs no password."""
    _check_host(room, player, "keep a seat")
    table, name = room.table, read_name(given)
    if any(same_name(name, other) for other in (*table.people, *table.invited)):
        return None
    if not any(sitter.level and same_name(sitter.name, name) for sitter in table.sitters):
        seating.check_free_seat(room, None)
    barred = tuple(other for other in table.barred if not same_name(other, name))
    table = replace(table, invited=(*table.invited, name), barred=barred)
    return room.prepare(table, note=f"A seat is kept for {name}.")


def set_password(room: Room, player: str, hashed: bytes) -> Change:
    """Sets the password or takes it off. Those who are there already may stay."""
    _check_host(room, player, "set a password")
    admitted = tuple(sorted(room.audience.connected.players))
    note = f"{player} {'put a password on' if hashed else 'took the password off'} the table."
    return room.prepare(replace(room.table, password=hashed, admitted=admitted), note=note)


def remove(room: Room, player: str, given: str) -> Change:
    """Removes a bot, a player, a spectator or an invitation. A person stays out until invited."""
    _check_host(room, player, "remove anyone")
    table, match = room.table, room.match
    seat = table.find_seat(given)
    watchers = sorted(room.audience.connected.players)
    seated = [] if seat is None else [table.sitter(seat).name]
    names, given = [*seated, *watchers, *table.invited], tidy_name(given)
    name = given if given in names else next((n for n in names if same_name(n, given)), None)
    if name is None:
        raise RefusalError(f"There is no {quote(given)} at this table.", Code.BAD_NAME)
    if name == player:
        raise RefusalError("To go yourself, leave the table.", Code.NOT_ALLOWED)
    seat = seat if name in seated else None
    is_bot = seat is not None and table.sitter(seat).house
    if match and seat is not None:
        if is_bot and "leave" not in match.game.room_requests:
            raise RefusalError("This game cannot go on without that seat.", Code.NOT_ALLOWED)
        if removal_spoils(table, seat):
            table = spoilt_by(table, match, player)
    if name in (*seated, *watchers) and not is_bot:
        table = replace(table, barred=(*table.barred, name)[-MAX_ITEMS:])
    return seating.vacate(room, table, name, seat, f"{player} removed {name}.")


def end(room: Room, player: str) -> Change:
    """Ends the game as it stands, which is the loss of the one who does it."""
    if room.attendance.claimable_seat(room.table, room.match, player) is not None:
        return claim_win(room, player)
    _check_host(room, player, "end the game")
    note = f"{player} ended the game."
    if room.match is None:
        return seating.close(room, note)
    return _ended(room, spoilt_by(room.table, room.match, player), note)


def agree_to_end(room: Room, player: str) -> Change:
    """Asks the others to end the game unrated, or agrees to that. The last of them ends it."""
    table, attendance = room.table, room.attendance
    if attendance.agreed:
        room.playing(player)
    else:
        _check_host(room, player, "ask to end the game")
    alone = {*attendance.agreed} <= {player}
    if room.match is None or (alone and not attendance.may_ask_to_end(table, player)):
        raise RefusalError("There is nobody here to ask.", Code.NOT_ALLOWED)
    if attendance.present <= {*attendance.agreed, player}:
        return _ended(room, table.unrated(), "The game was ended by agreement.")
    room.tracker.note_agreement(player)
    wish = "agrees" if attendance.agreed else "asks"
    return room.prepare(table, note=f"{player} {wish} to end the game, unrated.")


def claim_win(room: Room, player: str) -> Change:
    seat = room.attendance.claimable_seat(room.table, room.match, player)
    if seat is None:
        raise RefusalError(
            "A win can be claimed only in a game for two, from one who has left or is away.",
            Code.NOT_ALLOWED,
        )
    note = f"{player} claimed the win: {room.table.sitter(seat).name} forfeits."
    return _ended(room, room.table.with_forfeit(seat), note)


def play_on(room: Room, player: str) -> Change | None:
    """Turns down a request to end the game, or else lets an absent opponent's stand-in play."""
    table, attendance = room.table, room.attendance
    if attendance.agreed and player in table.members:
        room.tracker.drop_agreement()
        return room.prepare(table, note=f"{player} wants to play on.")
    seat = attendance.claimable_seat(table, room.match, player)
    if seat is None or not table.sitter(seat).awaits_stand_in:
        return None
    other = table.sitter(seat)
    table = table.with_seat(seat, other.handed_over(room.move_count))
    return room.prepare(table, note=f"{player} plays on against a bot for {other.name}.")


def removal_spoils(table: Table, seat: int) -> bool:
    """Whether the seat is an opponent in a rated game: not a late joiner, nor one who is away."""
    return table.rated and seat < table.seats_at_start and not table.sitter(seat).away


def spoilt_by(table: Table, match: Match, player: str) -> Table:
    """The table after this player has spoilt its game: their loss, or else unrated."""
    seat = table.seated.get(player)
    if seat is not None and table.counts_for(seat, match):
        return table.with_forfeit(seat)
    return table.unrated()


def _ended(room: Room, table: Table, note: str) -> Change:
    assert room.match
    match, move = room.match.play(0, "end")
    return room.prepare(table, match, [move], note)


def _check_host(room: Room, player: str, what: str) -> None:
    _check(room, room.attendance.may_host(room.table, player), what)


def _check(room: Room, allowed: bool, what: str) -> None:
    if room.table.tournament:
        raise RefusalError(f"Nobody may {what} at a tournament's table.", Code.NOT_ALLOWED)
    if not allowed:
        raise RefusalError(f"Only the host, {room.table.host}, may {what}.", Code.NOT_ALLOWED)
    if room.table.status == "over":
        raise RefusalError("The game is over.", Code.NOT_ALLOWED)
