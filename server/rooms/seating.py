"""Prepares the changes of seats: beginning, sitting down, sitting out, resigning and leaving."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import trio
from msgspec.structs import replace

from cardd.core.game import Lineup, RoomRequest
from cardd.core.match import Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import same_name
from cardd.server.catalog import HostedGame
from cardd.server.rooms.journal import start_match
from cardd.server.rooms.room import Change, Room
from cardd.server.table import Sitter, Table

ChangeT = TypeVar("ChangeT", bound=Change | None)


def new_sitter(
    hosted: HostedGame, table: Table, player: str, setup: Mapping[str, Any] | None, entropy: object
) -> Sitter:
    checked = hosted.setup_to_store(table.typed_options(hosted.game), setup)
    return Sitter(player, setup=checked, entropy="" if entropy is None else str(entropy))


def begin(room: Room, table: Table, note: str = "", lineup: Lineup | None = None) -> Change:
    """Starts the game with those who sit at `table`."""
    hosted, seated = room.hosted, len(table.sitters)
    options = hosted.read_options(table.options, seated)
    setups = [hosted.read_setup(options, sitter.setup) for sitter in table.sitters]
    table = replace(
        table,
        seats=tuple(table.sitters),
        seats_at_start=seated,
        status="playing",
        rated=lineup is None and hosted.game.is_rated(options, setups),
    )
    match, move = start_match(hosted, table, lineup)
    return room.prepare(table, match, [move], note)


async def may_begin(room: Room, prepare: Callable[[], ChangeT]) -> ChangeT:
    """Prepares a change that may start the game, in a thread if that could hold others up."""
    game = room.hosted.game
    if room.match is None and game.starts_slowly(room.table.typed_options(game)):
        return await trio.to_thread.run_sync(prepare)
    return prepare()


def close(room: Room, note: str = "") -> Change:
    """Ends the room with no result."""
    return room.prepare(replace(room.table, status="over"), note=note)


def sit(room: Room, player: str, setup: Mapping[str, Any] | None, entropy: object) -> Change:
    """Gives a seat to a player who has none: their old one, if they left it."""
    table, old_seat = room.table, room.table.seat_of(player)
    if old_seat is not None and table.sitter(old_seat).level and table.status != "over":
        return come_back(room, old_seat)
    check_free_seat(room, player)
    return add(room, new_sitter(room.hosted, table, player, setup, entropy))


def check_free_seat(room: Room, player: str | None) -> None:
    if room.table.status == "over":
        raise RefusalError("That game is over.", Code.NOT_ALLOWED)
    if not room.hosted.free_seats(room.table, player):
        kept = " The rest are kept for invited players." if room.table.awaited else ""
        advice = ", but you can watch" if player else ""
        raise RefusalError(f"There is no free seat{advice}.{kept}", Code.ROOM_FULL)


def add(room: Room, sitter: Sitter) -> Change:
    """Seats a person or a house bot, and begins the game if nobody else is waited for."""
    table, note = room.table, "" if sitter.house else f"{sitter.name} sat down."
    if room.match is None:
        table = table.with_waiting(sitter)
        all_back = 0 < table.begins_with <= len(table.sitters) and not table.awaited
        if all_back or not table.free_seats:
            return begin(room, table, note)
        return room.prepare(table, note=note)
    seat = None if sitter.house else table.seat_of(sitter.name)
    if seat is None:
        seat = len(table.seats)
    else:
        sitter = table.sitter(seat).returned(room.move_count)
    match, move = room.match.play(seat, "join")
    return room.prepare(table.with_seat(seat, sitter), match, [move], note)


def take_seat(room: Room, player: str, seat: int) -> Change | None:
    """Before play, moves a seated person to a free seat, or swaps them with a house bot."""
    table, old = room.table, room.table.seated.get(player)
    if old is None or table.status != "waiting":
        raise RefusalError("Those who sit can change seats until play begins.", Code.NOT_ALLOWED)
    if seat == old:
        return None
    if seat not in table.open_seats:
        raise RefusalError("Choose a seat that is free, or a bot's.", Code.NOT_ALLOWED)
    table = table.with_seat(old, table.seats[seat]).with_seat(seat, table.seats[old])
    return room.prepare(table, note=f"{player} moved to seat {seat + 1}.")


def come_back(room: Room, seat: int) -> Change:
    """Gives a seat back to its player, from the stand-in or the clock that has been playing it."""
    match, sitter = room.match, room.table.sitter(seat)
    assert match
    if seat in match.tally.resigned:
        raise RefusalError("You have resigned, but you can watch.", Code.NOT_ALLOWED)
    moves = []
    with suppress(RefusalError):
        match, move = match.play(seat, "sit_in")
        moves.append(move)
    table = room.table.with_seat(seat, sitter.returned(room.move_count))
    return room.prepare(table, match, moves, f"{sitter.name} is back.")


def sit_in(room: Room, player: str) -> Change | None:
    """None if it only shows that they are there, after their time ran out."""
    seat, match = room.playing(player)
    if room.table.sitter(seat).away and not match.over:
        return come_back(room, seat)
    if room.attendance.unanswered and not match.grants(seat, "sit_in"):
        return None
    return request(room, player, "sit_in")


def request(room: Room, player: str, name: RoomRequest) -> Change:
    seat, match = room.playing(player)
    match, move = match.play(seat, name)
    return room.prepare(room.table, match, (move,))


def resign(room: Room, player: str) -> Change:
    """Gives the game up. Where others play on, a stand-in takes the seat."""
    (seat, match), table = room.playing(player), room.table
    match, move = match.play(seat, "resign")
    for_good = seat in match.tally.resigned
    if for_good and not match.over:
        table = table.with_seat(seat, replace(table.sitter(seat), level=room.hosted.usual_bot))
    return room.prepare(table, match, (move,), f"{player} resigned." if for_good else "")


def leave(room: Room, player: str) -> Change | None:
    """None if there is nothing to give up."""
    table = room.table
    if table.status == "over" or player not in table.members:
        return None
    return vacate(room, table, player, table.seated.get(player), f"{player} left the table.")


def vacate(room: Room, table: Table, name: str, seat: int | None, note: str) -> Change:
    """Takes someone from the table. The host's role passes on, or else the game ends."""
    match = room.match
    moves: list[Move] = []
    if seat is not None and match is None:
        table = table.with_seat(seat, None)
    elif seat is not None and match is not None:
        stand_in = None
        if "leave" in match.game.room_requests:
            match, move = match.play(seat, "leave")
            moves.append(move)
        else:
            stand_in = room.hosted.usual_bot
        table = table.with_seat(seat, replace(table.sitter(seat), left=True, level=stand_in))
    table = replace(
        table, invited=tuple(other for other in table.invited if not same_name(other, name))
    )

    if name == table.host and table.people:
        table = replace(table, host=table.people[0])
        note += f" {table.host} is now the host."
    elif name == table.host and match is None:
        table = replace(table, status="over")
    elif name == table.host and match is not None and not match.over:
        match, move = match.play(0, "end")
        moves.append(move)
        # One who walks out on house bots has lost. If others left first, only bots were playing.
        alone = seat is not None and table.house_bots == len(table.seats) - 1
        table = replace(table, rated=table.rated and alone)
        if alone and seat is not None and seat in table.stand_ins:
            table = table.with_forfeit(seat)
    return room.prepare(table, match, moves, note)
