"""A player's deed, done where the room is owned."""

from msgspec.structs import replace

from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.server.rooms import deeds, hosting, play, seating
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.new_table import table_for_rematch
from cardd.server.rooms.room import Room


async def obey(lobby: Lobby, room: Room, player: str, deed: deeds.Deed) -> bool:
    """Whether it made a move."""
    match deed:
        case messages.Act():
            action = room.hosted.codec.read_action(deed.action)
            return await play.act(room, player, deed.turn, action)
        case messages.Chat():
            play.chat(room, player, deed.text)
        case messages.PlanAhead():
            play.plan(room, player, deed.plan)
        case messages.Resign():
            await play.resign(room, player)
        case messages.SitOut():
            await play.request(room, player, "sit_out")
        case messages.SitIn():
            await play.request(room, player, "sit_in")
        case messages.Leave():
            await seating.leave(room, player)
        case messages.Start():
            await hosting.start(room, player)
        case messages.End():
            await hosting.end(room, player)
        case messages.Pause():
            await hosting.pause(room, player)
        case messages.Resume():
            await hosting.resume(room, player)
        case messages.Remove():
            await hosting.remove(room, player, deed.name)
        case messages.Invite():
            await hosting.invite(room, player, deed.name)
        case deeds.AddBot() if room.table.house_bots <= deed.house_bots:
            await hosting.add_bot(room, player, deed.level)
        case deeds.SetPassword():
            await hosting.set_password(room, player, deed.hashed)
        case deeds.Enter():
            await _enter(lobby, room, player, deed)
        case deeds.OfferRematch():
            await _offer_rematch(lobby, room, player, deed.secret)
    return False


async def _enter(lobby: Lobby, room: Room, player: str, deed: deeds.Enter) -> None:
    table = room.table
    table.check_open_to(player)
    if table.is_locked_to(player):
        if table.password != deed.unlocked:
            raise RefusalError("That table has a password.", Code.PASSWORD)
        await room.commit(replace(table, admitted=(*table.admitted, player)[-MAX_ITEMS:]))
    if deed.watch:
        return
    seat = room.seat(player)
    if seat is None:
        if player != table.host:
            await lobby.check_room_count(player)
        await seating.sit(room, player, deed.setup, deed.entropy)
    elif table.sitter(seat).away and table.status != "over":
        assert room.match
        if seat not in room.match.tally.resigned:
            await seating.come_back(room, seat)


async def _offer_rematch(lobby: Lobby, room: Room, player: str, secret: bytes) -> None:
    """The first to ask makes it."""
    old = room.table
    if old.result is None or room.seat(player) is None:
        raise RefusalError("A rematch is for the players of a game that is over.", Code.NOT_ALLOWED)
    offered = await lobby.store.table(old.rematch) if old.rematch else None
    if offered is None or offered.is_closed:
        table = table_for_rematch(lobby.catalog[old.game], old, player, secret)
        code = await lobby.add(table, None)
        await room.commit(replace(old, rematch=code), note=f"{player} offers a rematch.")
