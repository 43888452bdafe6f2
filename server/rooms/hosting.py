"""What only a table's host may do."""

from msgspec.structs import replace

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.protocol.text import quote, same_name, tidy_name
from cardd.server.rooms import seating
from cardd.server.rooms.room import Room
from cardd.server.table import read_name


async def start(room: Room, player: str) -> None:
    _check_host_or_stand_in(room, player, "start the game")
    if room.table.status != "waiting":
        raise RefusalError("The game has already begun.", Code.NOT_ALLOWED)
    game = room.hosted.game
    if len(room.table.sitters) < game.min_seats:
        raise RefusalError(
            f"{game.title} needs {game.min_seats} players. Add a bot, or wait for a friend.",
            Code.NOT_ALLOWED,
        )
    await room.begin(room.table)


async def end(room: Room, player: str) -> None:
    check_host(room, player, "end the game")
    note = f"{player} ended the game."
    if room.match is None:
        return await room.close(note)
    match, move = room.match.play(0, "end")
    # Where the game has an end of its own, stopping while ahead must win no rating.
    rated = room.table.rated and "end" in match.game.room_requests
    return await room.commit(replace(room.table, rated=rated), match, [move], note)


async def pause(room: Room, player: str) -> None:
    check_host(room, player, "pause the game")
    if room.table.status != "playing":
        raise RefusalError("Only a game in play can be paused.", Code.NOT_ALLOWED)
    await room.commit(replace(room.table, status="paused"), note=f"{player} paused the game.")


async def resume(room: Room, player: str) -> None:
    _check_host_or_stand_in(room, player, "resume the game")
    if room.table.status != "paused" or room.match is None:
        raise RefusalError("The game is not paused.", Code.NOT_ALLOWED)
    match, move = room.match.play(0, "resume")
    await room.commit(
        replace(room.table, status="playing"), match, [move], f"{player} resumed the game."
    )


async def add_bot(room: Room, player: str, level: str | None) -> None:
    _check_host_or_stand_in(room, player, "add a bot")
    level = level or room.hosted.usual_bot
    room.hosted.check_bot(level)
    seating.check_free_seat(room, None)
    await seating.seat(room, room.table.new_bot(level))


async def remove(room: Room, player: str, given: str) -> None:
    """A bot, a player, a spectator or an invitation. A person stays out until they are invited."""
    check_host(room, player, "remove anyone")
    table, given = room.table, tidy_name(given)
    present = [
        *(s.name for s in table.sitters if not s.left),
        *room.audience.present,
    ]
    name = next((name for name in (*present, *table.invited) if same_name(name, given)), None)
    if name is None:
        raise RefusalError(f"There is no {quote(given)} at this table.", Code.BAD_NAME)
    if name == player:
        raise RefusalError("To go yourself, leave the table.", Code.NOT_ALLOWED)
    seat = next((n for n, s in enumerate(table.seats) if s and s.name == name and not s.left), None)
    is_bot = seat is not None and table.sitter(seat).house
    if room.match and seat is not None:
        if is_bot and "leave" not in room.match.game.room_requests:
            raise RefusalError("This game cannot go on without that seat.", Code.NOT_ALLOWED)
        table = replace(table, rated=False)
    if name in present and not is_bot:
        table = replace(table, barred=(*table.barred, name)[-MAX_ITEMS:])
    await seating.vacate(room, table, name, seat, f"{player} removed {name}.")


async def invite(room: Room, player: str, given: str) -> None:
    """Keeps a seat for that name, which also needs no password."""
    check_host(room, player, "keep a seat")
    table, name = room.table, read_name(given)
    if any(same_name(name, other) for other in (*table.people, *table.invited)):
        return
    if not any(sitter.level and same_name(sitter.name, name) for sitter in table.sitters):
        seating.check_free_seat(room, None)
    barred = tuple(other for other in table.barred if not same_name(other, name))
    table = replace(table, invited=(*table.invited, name), barred=barred)
    await room.commit(table, note=f"A seat is kept for {name}.")


async def set_password(room: Room, player: str, hashed: bytes) -> None:
    """Those who are there already may stay."""
    check_host(room, player, "set a password")
    admitted = tuple(sorted(room.audience.present))
    note = f"{player} {'put a password on' if hashed else 'took the password off'} the table."
    await room.commit(replace(room.table, password=hashed, admitted=admitted), note=note)


def _check_host_or_stand_in(room: Room, player: str, deed: str) -> None:
    """For what keeps a table going: any player may do it while the host is not there to."""
    if room.audience.host_is_here or room.seat(player) is None:
        check_host(room, player, deed)


def check_host(room: Room, player: str, deed: str) -> None:
    if player != room.table.host:
        raise RefusalError(f"Only the host, {room.table.host}, may {deed}.", Code.NOT_ALLOWED)
    if room.table.status == "over":
        raise RefusalError("The game is over.", Code.NOT_ALLOWED)
