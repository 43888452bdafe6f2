"""All that a player can ask of a room, and how each command is run."""

from functools import partial
from typing import Any

import trio
from msgspec.structs import replace

from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.protocol.messages import Request
from cardd.protocol.text import MAX_CHAT, clean_chat
from cardd.server.rooms import hosting, moves, seating, tournament_table
from cardd.server.rooms.lobby import Lobby, table_for_rematch
from cardd.server.rooms.room import Change, Room
from cardd.server.rooms.tournament_table import Order


class MakeMove(Request, kw_only=True):
    """`action` is one of the game's, or the map in which it crossed the network."""

    turn: int
    action: Any


class Enter(Request, kw_only=True):
    """Comes in, to sit or to watch. `unlocked` is the hash of the password, if they gave it."""

    watch: bool = False
    setup: dict[str, Any] | None = None
    entropy: str | int | None = None
    unlocked: bytes = b""


class SetPassword(Request, kw_only=True):
    hashed: bytes


class OfferRematch(Request, kw_only=True):
    secret: bytes


Command = (
    MakeMove
    | Enter
    | SetPassword
    | OfferRematch
    | Order
    | messages.AddBot
    | messages.Chat
    | messages.PlanAhead
    | messages.Resign
    | messages.SitOut
    | messages.SitIn
    | messages.TakeSeat
    | messages.Leave
    | messages.Start
    | messages.End
    | messages.ClaimWin
    | messages.PlayOn
    | messages.Pause
    | messages.Resume
    | messages.Remove
    | messages.Invite
)


async def run_command(lobby: Lobby, room: Room, player: str, command: Command) -> bool:
    """Runs a command in the room's task, and says whether it made a move."""
    if isinstance(command, Enter):
        change = await _enter(lobby, room, player, command)
    elif isinstance(command, OfferRematch):
        change = await _offer_rematch(lobby, room, player, command.secret)
    elif isinstance(command, Order):
        change = tournament_table.follow_order(room, command)
    elif room.is_damaged:
        change = _close_damaged(room, player, command)
    elif isinstance(command, messages.Resign):
        # What it concedes may take a search, as in backgammon.
        change = await trio.to_thread.run_sync(seating.resign, room, player)
    elif isinstance(command, messages.Start | messages.AddBot):
        change = await seating.may_begin(room, partial(_prepare, room, player, command))
    else:
        change = _prepare(room, player, command)
    if change:
        await room.commit(change)
    if player in room.table.seated:
        room.tracker.unanswered = False
    return change is not None and isinstance(command, MakeMove)


def _prepare(room: Room, player: str, command: Command) -> Change | None:
    match command:
        case MakeMove():
            action = room.hosted.codec.read_action(command.action)
            return moves.by_person(room, player, command.turn, action)
        case messages.PlanAhead():
            moves.choose_plan(room, player, command.plan)
        case messages.Chat():
            return _chat(room, player, command.text)
        case messages.SitOut():
            return seating.request(room, player, "sit_out")
        case messages.SitIn():
            return seating.sit_in(room, player)
        case messages.TakeSeat():
            return seating.take_seat(room, player, command.seat)
        case messages.Leave() if room.table.tournament:
            return tournament_table.leave(room, player)
        case messages.Leave():
            return seating.leave(room, player)
        case messages.Start():
            return hosting.start(room, player)
        case messages.End(ask=True):
            return hosting.agree_to_end(room, player)
        case messages.End():
            return hosting.end(room, player)
        case messages.ClaimWin():
            return hosting.claim_win(room, player)
        case messages.PlayOn():
            return hosting.play_on(room, player)
        case messages.Pause():
            return hosting.pause(room, player)
        case messages.Resume():
            return hosting.resume(room, player)
        case messages.Remove():
            return hosting.remove(room, player, command.name)
        case messages.Invite():
            return hosting.invite(room, player, command.name)
        case messages.AddBot():
            return hosting.add_bot(room, player, command.level)
        case SetPassword():
            return hosting.set_password(room, player, command.hashed)
    return None


def _chat(room: Room, player: str, text: str) -> Change:
    if player not in room.audience.connected.players:
        raise RefusalError("Join the table before you chat there.", Code.NOT_ALLOWED)
    if len(text) > MAX_CHAT:
        raise RefusalError(f"A chat line is at most {MAX_CHAT} characters.", Code.LIMIT)
    text = clean_chat(text).strip()
    if not text:
        raise RefusalError("There is nothing in that chat line.", Code.BAD_REQUEST)
    return room.prepare(room.table, note=text, speaker=player)


def _close_damaged(room: Room, player: str, command: Command) -> Change:
    closes = isinstance(command, messages.End | messages.Leave) and player in room.table.members
    if not closes or room.table.status == "over":
        room.check_not_damaged()
    return seating.close(room, f"{player} closed the table.")


async def _enter(lobby: Lobby, room: Room, player: str, command: Enter) -> Change | None:
    table, seat = room.table, room.table.seated.get(player)
    table.check_open_to(player)
    if table.is_locked_to(player):
        if table.password != command.unlocked:
            raise RefusalError("That table has a password.", Code.PASSWORD)
        admitted = (*table.admitted, player)[-MAX_ITEMS:]
        await room.commit(room.prepare(replace(table, admitted=admitted)))
    if command.watch:
        return None
    if seat is None:
        room.check_not_damaged()
        if player != table.host:
            await lobby.check_room_count(player)
        sit = partial(seating.sit, room, player, command.setup, command.entropy)
        return await seating.may_begin(room, sit)
    playing = room.match and table.status != "over" and seat not in room.match.tally.resigned
    return seating.come_back(room, seat) if playing and table.sitter(seat).away else None


async def _offer_rematch(lobby: Lobby, room: Room, player: str, secret: bytes) -> Change | None:
    """Makes the rematch's table, unless someone has already."""
    old = room.table
    if old.result is None or player not in old.seated or old.tournament:
        raise RefusalError("A rematch is for the players of a game that is over.", Code.NOT_ALLOWED)
    offered = await lobby.store.table(old.rematch) if old.rematch else None
    if offered and not offered.is_closed:
        return None
    code = await lobby.add(table_for_rematch(lobby.catalog[old.game], old, player, secret), None)
    return room.prepare(replace(old, rematch=code), note=f"{player} offers a rematch.")
