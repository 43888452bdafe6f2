"""What a player may ask of a room, whether by message or from a page."""

from collections.abc import Callable

from msgspec.structs import replace

from cardd.core.chance import commitment_to
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import MAX_ITEMS
from cardd.server import passwords
from cardd.server.allowance import Allowance
from cardd.server.lobby import Lobby
from cardd.server.new_table import new_secret, new_table, table_for_rematch
from cardd.server.rooms import hosting, play, seating
from cardd.server.rooms.room import Room, Work
from cardd.server.table import Table


class Errands:
    def __init__(self, lobby: Lobby, player: str) -> None:
        self.lobby, self.player = lobby, player
        self._chat = Allowance(1, 10, "chat lines")
        self._passwords = Allowance(1, 5, "passwords")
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
        offer = lobby.catalog[request.game]
        table = new_table(offer, lobby.settings, self.player, request, self._next_secret)
        return await self._add(
            replace(table, password=await self._hash(request.password)), request.key
        )

    async def rematch(self, request: messages.Rematch) -> messages.Join:
        """How to join a finished game's rematch, which the first to ask for it makes."""
        join = messages.Join(id=request.id, room="", setup=request.setup, entropy=request.entropy)

        async def work(room: Room) -> None:
            old, seat = room.table, room.seat(self.player)
            if old.result is None or seat is None:
                raise RefusalError(
                    "A rematch is for the players of a game that is over.", Code.NOT_ALLOWED
                )
            join.setup = old.sitter(seat).setup if request.setup is None else request.setup
            offered = await self.lobby.store.table(old.rematch) if old.rematch else None
            if offered is None or offered.is_closed:
                offer = self.lobby.catalog[old.game]
                table = table_for_rematch(offer, old, self.player, self._next_secret)
                code = await self._add(table, None)
                await room.commit(
                    replace(old, rematch=code), note=f"{self.player} offers a rematch."
                )
            join.room = room.table.rematch

        await self.lobby.ask(request.room, work)
        return join

    async def enter(self, code: str, request: messages.SeatRequest, then: Work) -> None:
        """Lets them in, seats them unless they only watch, and does `then` in the room's task."""
        lock = unlocked = b""

        async def work(room: Room) -> None:
            nonlocal lock
            table, lock = room.table, b""
            table.check_open_to(self.player)
            if table.is_locked_to(self.player):
                if table.password != unlocked:
                    lock = table.password
                    return
                await room.commit(
                    replace(table, admitted=(*table.admitted, self.player)[-MAX_ITEMS:])
                )
            if not request.watch:
                await self.sit(room, request)
            await then(room)

        await self.lobby.ask(code, work)
        # The slow check is made here, so that no guess holds the table up.
        while lock:
            if not request.password:
                raise RefusalError("That table has a password.", Code.PASSWORD)
            self._passwords.take()
            if not await passwords.is_right(request.password, lock):
                raise RefusalError("That is not the table's password.", Code.PASSWORD)
            unlocked = lock
            await self.lobby.ask(code, work)

    async def run(
        self, request: messages.RoomRequest, then: Callable[[Room], None] | None = None
    ) -> bool:
        """Says whether the request made a move. `then` runs before anyone hears of the change."""
        hashed = await self._hash(request.password) if isinstance(request, messages.Lock) else b""
        moved = False

        async def work(room: Room) -> None:
            nonlocal moved
            if isinstance(request, messages.Act):
                action = room.offer.codec.read_action(request.action)
                moved = await play.act(room, self.player, request.turn, action)
            elif isinstance(request, messages.Lock):
                await hosting.set_password(room, self.player, hashed)
            else:
                await self._obey(room, request)
            if then:
                then(room)

        await self.lobby.ask(request.room, work)
        return moved

    async def _obey(self, room: Room, request: messages.RoomRequest) -> None:
        player = self.player
        match request:
            case messages.Chat():
                if refusal := self._chat.refusal():
                    raise refusal
                play.chat(room, player, request.text)
                self._chat.spend()
            case messages.PlanAhead():
                play.plan(room, player, request.plan)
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
            case messages.AddBot():
                await hosting.add_bot(room, player, request.level)
            case messages.Remove():
                await hosting.remove(room, player, request.name)
            case messages.Invite():
                await hosting.invite(room, player, request.name)

    async def sit(self, room: Room, request: messages.SeatRequest) -> None:
        """Within the task of a room that has let them in."""
        seat = room.seat(self.player)
        if seat is None:
            if self.player != room.table.host:
                await self.lobby.check_room_count(self.player)
            await seating.sit(room, self.player, request.setup, request.entropy)
        elif room.table.sitter(seat).away and room.table.status != "over":
            assert room.match
            if seat not in room.match.tally.resigned:
                await seating.come_back(room, seat)

    async def _add(self, table: Table, key: str | None) -> str:
        code = await self.lobby.add(table, key)
        self._next_secret = new_secret()
        return code

    async def _hash(self, password: str | None) -> bytes:
        password = (password or "").strip()
        if len(password) > messages.MAX_PASSWORD:
            raise RefusalError(
                f"A password is at most {messages.MAX_PASSWORD} characters.", Code.LIMIT
            )
        if password:
            self._passwords.take()
        return await passwords.hash_password(password)
