"""One player's way to the rooms, whether they ask by message or from a page."""

from typing import cast

from msgspec.structs import replace

from cardd.core.chance import commitment_to
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import room_code
from cardd.server.net import access
from cardd.server.net.rate_limit import RateLimit
from cardd.server.rooms.commands import Command, Enter, MakeMove, OfferRematch, SetPassword
from cardd.server.rooms.lobby import Lobby, new_table
from cardd.server.rooms.room import Room
from cardd.server.rooms.task import AfterCommand, Registry
from cardd.server.table import new_secret


class RoomClient:
    """Turns a player's requests into commands. Slow work, such as hashing, is done here."""

    def __init__(self, lobby: Lobby, rooms: Registry, player: str) -> None:
        self.lobby, self.rooms, self.player = lobby, rooms, player
        self._chat = RateLimit(1, 10, "chat lines")
        self._passwords = RateLimit(1, 5, "passwords")
        self._next_secret = new_secret()

    @property
    def next_commitment(self) -> str:
        """The commitment of the next table that they make, told before their entropy is heard."""
        return commitment_to(self._next_secret)

    async def create(self, request: messages.Create) -> str:
        """The code of a new room, or of the one that this player made with the same key."""
        lobby = self.lobby
        if request.key is not None and (
            code := await lobby.store.code_for_key(self.player, request.key)
        ):
            return code
        hosted = lobby.catalog[request.game]
        table = new_table(hosted, lobby.settings, self.player, request, self._next_secret)
        table = replace(table, password=await self.hash(request.password))
        code = await lobby.add(table, request.key)
        self._next_secret = new_secret()
        return code

    async def rematch(self, request: messages.Rematch) -> messages.Join:
        """The request that joins a finished game's rematch, which the first to ask makes."""
        join = messages.Join(id=request.id, room="", setup=request.setup, entropy=request.entropy)

        async def after(room: Room) -> None:
            table, seat = room.table, room.table.seated.get(self.player)
            if request.setup is None and seat is not None:
                join.setup = table.sitter(seat).setup
            join.room, self._next_secret = table.rematch, new_secret()

        await self.send(request.room, OfferRematch(secret=self._next_secret), after)
        return join

    async def enter(
        self, code: str, request: messages.SeatRequest, after: AfterCommand | None
    ) -> None:
        """Lets them in, and seats them unless they only watch."""
        command = Enter(watch=request.watch, setup=request.setup, entropy=request.entropy)
        while True:
            try:
                await self.send(code, command, after)
                return
            except RefusalError as refusal:
                if refusal.code != Code.PASSWORD or not request.password:
                    raise
            table = await self.lobby.store.table(room_code(code))
            command.unlocked = table.password if table else b""
            await self.check_password(request.password, command.unlocked, "table")

    async def check_password(self, given: str | None, hashed: bytes, of_what: str) -> None:
        if not given:
            raise RefusalError(f"That {of_what} has a password.", Code.PASSWORD)
        self._passwords.take()
        if not await access.is_right(given, hashed):
            raise RefusalError(f"That is not the {of_what}'s password.", Code.PASSWORD)

    async def run(self, request: messages.ToRoom, after: AfterCommand | None = None) -> bool:
        """Runs a request in its room, and says whether it made a move."""
        command = cast(Command, request)
        if isinstance(request, messages.Act):
            command = MakeMove(turn=request.turn, action=request.action)
        elif isinstance(request, messages.Lock):
            command = SetPassword(hashed=await self.hash(request.password))
        elif isinstance(request, messages.Chat) and (refusal := self._chat.refusal()):
            raise refusal
        moved = await self.send(request.room, command, after)
        if isinstance(request, messages.Chat):
            self._chat.spend()
        return moved

    async def send(self, code: str, command: Command, after: AfterCommand | None = None) -> bool:
        return await self.rooms.task(code).ask(self.player, command, after)

    async def hash(self, password: str | None) -> bytes:
        password = (password or "").strip()
        if len(password) > messages.MAX_PASSWORD:
            raise RefusalError(
                f"A password is at most {messages.MAX_PASSWORD} characters.", Code.LIMIT
            )
        if password:
            self._passwords.take()
        return await access.hash_password(password)
