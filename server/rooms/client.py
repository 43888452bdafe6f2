"""What a player may ask of a room, whether by message or from a page."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from cardd.core.chance import commitment_to
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.server.net import access
from cardd.server.net.rate_limit import RateLimit
from cardd.server.rooms import deeds
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.new_table import new_secret, new_table
from cardd.server.rooms.registry import Registry
from cardd.server.rooms.room import Room, Work


class RoomClient:
    def __init__(self, lobby: Lobby, rooms: Registry, player: str) -> None:
        self.lobby, self.rooms, self.player = lobby, rooms, player
        self._chat = RateLimit(1, 10, "chat lines")
        self._passwords = RateLimit(1, 5, "passwords")
        self._next_secret = new_secret()

    @property
    def next_commitment(self) -> str:
        """For the next table that they make. It is told before their entropy is heard."""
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
        table = replace(table, password=await self._hash(request.password))
        code = await lobby.add(table, request.key)
        self._next_secret = new_secret()
        return code

    async def rematch(self, request: messages.Rematch) -> messages.Join:
        """How to join a finished game's rematch, which the first to ask for it makes."""
        join = messages.Join(id=request.id, room="", setup=request.setup, entropy=request.entropy)

        async def work(room: Room) -> None:
            offered = room.table.rematch
            await room.do(self.player, deeds.OfferRematch(secret=self._next_secret))
            table, seat = room.table, room.seat(self.player)
            if table.rematch != offered:
                self._next_secret = new_secret()
            if request.setup is None and seat is not None:
                join.setup = table.sitter(seat).setup
            join.room = table.rematch

        await self.rooms.ask(request.room, work)
        return join

    async def enter(self, code: str, request: messages.SeatRequest, then: Work) -> None:
        """Lets them in, seats them unless they only watch, and does `then` in the room's task."""
        deed = deeds.Enter(watch=request.watch, setup=request.setup, entropy=request.entropy)
        lock = b""

        async def work(room: Room) -> None:
            nonlocal lock
            try:
                await room.do(self.player, deed)
            finally:
                lock = room.table.password
            await then(room)

        while True:
            try:
                return await self.rooms.ask(code, work)
            except RefusalError as refusal:
                if refusal.code != Code.PASSWORD or not request.password:
                    raise
            # The slow check is made here, so that no guess holds the table up.
            self._passwords.take()
            if not await access.is_right(request.password, lock):
                raise RefusalError("That is not the table's password.", Code.PASSWORD)
            deed.unlocked = lock

    async def run(
        self, request: messages.ToRoom, then: Callable[[Room], None] | None = None
    ) -> bool:
        """Says whether the request made a move. `then` runs before anyone hears of the change."""
        deed: Any = request
        if isinstance(request, messages.Lock):
            deed = deeds.SetPassword(hashed=await self._hash(request.password))
        elif isinstance(request, messages.Chat) and (refusal := self._chat.refusal()):
            raise refusal
        moved = False

        async def work(room: Room) -> None:
            nonlocal deed, moved
            if isinstance(deed, messages.AddBot):
                deed = deeds.AddBot(level=deed.level, house_bots=room.table.house_bots)
            moved = await room.do(self.player, deed)
            if then:
                then(room)

        await self.rooms.ask(request.room, work)
        if isinstance(request, messages.Chat):
            self._chat.spend()
        return moved

    async def _hash(self, password: str | None) -> bytes:
        password = (password or "").strip()
        if len(password) > messages.MAX_PASSWORD:
            raise RefusalError(
                f"A password is at most {messages.MAX_PASSWORD} characters.", Code.LIMIT
            )
        if password:
            self._passwords.take()
        return await access.hash_password(password)
