"""Taking a seat, and giving one up."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from cardd.core.match import Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import same_name
from cardd.server.catalog import HostedGame
from cardd.server.rooms.room import Room
from cardd.server.table import Sitter, Table


def new_sitter(
    hosted: HostedGame, table: Table, player: str, setup: Mapping[str, Any] | None, entropy: object
) -> Sitter:
    options = msgspec.convert(table.options, hosted.game.options_type)
    checked = msgspec.to_builtins(hosted.game.trim_setup(hosted.read_setup(options, setup)))
    return Sitter(player, setup=checked, entropy="" if entropy is None else str(entropy))


async def sit(room: Room, player: str, setup: Mapping[str, Any] | None, entropy: object) -> None:
    """Gives a seat to a player who has none: their old one, if they left it."""
    table, old_seat = room.table, room.table.seat_of(player)
    if old_seat is not None and table.sitter(old_seat).level and table.status != "over":
        return await come_back(room, old_seat)
    check_free_seat(room, player)
    return await seat(room, new_sitter(room.hosted, table, player, setup, entropy))


async def come_back(room: Room, seat: int) -> None:
    """Gives a seat back to its player, from the bot or the clock that has been playing it."""
    match, sitter = room.match, room.table.sitter(seat)
    assert match
    if seat in match.tally.resigned:
        raise RefusalError("You have resigned, but you can watch.", Code.NOT_ALLOWED)
    moves = []
    with suppress(RefusalError):
        match, move = match.play(seat, "sit_in")
        moves.append(move)
    back = replace(sitter, left=False, away=False, level=None, timeouts=0)
    await room.commit(room.table.with_seat(seat, back), match, moves, f"{sitter.name} is back.")


def check_free_seat(room: Room, player: str | None) -> None:
    if room.table.status == "over":
        raise RefusalError("That game is over.", Code.NOT_ALLOWED)
    if not room.hosted.free_seats(room.table, player):
        kept = " The rest are kept for invited players." if room.table.awaited else ""
        advice = ", but you can watch" if player else ""
        raise RefusalError(f"There is no free seat{advice}.{kept}", Code.ROOM_FULL)


async def seat(room: Room, sitter: Sitter) -> None:
    table, note = room.table, "" if sitter.house else f"{sitter.name} sat down."
    if room.match is None:
        table = table.with_waiting(sitter)
        return await (
            room.commit(table, note=note) if table.free_seats else room.begin(table, note)
        )
    place = None if sitter.house else table.seat_of(sitter.name)
    if place is None:
        place = len(table.seats)
    else:
        sitter = replace(table.sitter(place), left=False, away=False, timeouts=0)
    match, move = room.match.play(place, "join")
    return await room.commit(table.with_seat(place, sitter), match, [move], note)


async def leave(room: Room, player: str) -> None:
    if room.table.status != "over" and player in room.table.members:
        await vacate(room, room.table, player, room.seat(player), f"{player} left the table.")


async def vacate(room: Room, table: Table, name: str, seat: int | None, note: str) -> None:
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
    await room.commit(table, match, moves, note)
