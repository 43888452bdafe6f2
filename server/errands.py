"""What a player may ask of a room, whether by message or from a page."""

from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.server.allowance import Allowance
from cardd.server.lobby import Lobby
from cardd.server.rooms.room import Room

_CHAT_PER_SECOND, _CHAT_BURST = 1, 10


class Errands:
    def __init__(self, lobby: Lobby, player: str) -> None:
        self.lobby, self.player = lobby, player
        self._chat = Allowance(_CHAT_PER_SECOND, _CHAT_BURST, "chat lines")

    async def run(self, room: Room, request: messages.RoomRequest) -> bool:
        """Within the room's task. Says whether the request made a move."""
        player = self.player
        match request:
            case messages.Act():
                action = room.offer.codec.read_action(request.action)
                return await room.act(player, request.turn, action)
            case messages.Chat():
                if all(watcher.player != player for watcher in room.audience.watchers):
                    raise RefusalError("Join the table before you chat there.", Code.NOT_ALLOWED)
                if refusal := self._chat.refusal():
                    raise refusal
                room.chat(player, request.text)
                self._chat.spend()
            case messages.Leave():
                await room.leave(player)
            case messages.Start():
                await room.start(player)
            case messages.End():
                await room.end(player)
            case messages.Resign():
                await room.resign(player)
            case messages.SitOut():
                await room.request(player, "sit_out")
            case messages.SitIn():
                await room.request(player, "sit_in")
            case messages.AddBot():
                await room.add_bot(player, request.level or room.offer.usual_bot)
        return False
