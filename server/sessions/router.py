"""Routes each request of a known player to a room, the store or their screen, and answers it."""

from contextlib import suppress

import trio
from msgspec.structs import replace

from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Create, Join, Joined, Ok, Request, Rooms
from cardd.protocol.text import room_code
from cardd.server.history.stored_game import StoredGame
from cardd.server.net.connection import Connection
from cardd.server.pages.big_screen import BigScreen
from cardd.server.pages.screen import Screen
from cardd.server.rooms.client import RoomClient
from cardd.server.rooms.room import Room
from cardd.server.sessions.updates import UpdateFeed
from cardd.server.store.players import CLAIM_MINUTES
from cardd.server.tournaments.client import TournamentClient
from cardd.server.tournaments.coordinator import Coordinators

# Their chat is still heard. A bot that plays on and on and never leaves must not hold them all.
_FINISHED_ROOMS_FOLLOWED = 8
_SECONDS_TO_SAY_WHAT_FOR = 2


class Router:
    """One client's requests. It follows any number of rooms by updates, or one on its screen."""

    def __init__(
        self, connection: Connection, client: RoomClient, coordinators: Coordinators, scenes: bool
    ) -> None:
        self.client, self.player = client, client.player
        self._connection, self._lobby = connection, client.lobby
        self._feeds: dict[str, UpdateFeed] = {}
        self._tournaments = TournamentClient(coordinators, client)
        self.screen = Screen(connection, client, self._tournaments) if scenes else None
        if not client.player:
            self.screen = BigScreen(connection, client, self._tournaments)
        self.has_screen = scenes
        self.taken_to: dict[str, str] = {}
        self._asked_about: set[str] = set()
        """The tournaments of its requests, and an empty code if it has asked for a table itself."""
        self._opened_at = trio.current_time()
        self._closed = self._has_opened_a_page = False

    def open(self) -> None:
        """Lets tournaments take the player to their tables. The welcome must have been sent."""
        if self.player:
            self._tournaments.coordinators.add_guest(self.player, self)

    def close(self) -> None:
        self._closed = True
        self._tournaments.coordinators.remove_guest(self.player, self)
        for code in list(self._feeds):
            self._unfollow(code)
        if self.screen:
            self.screen.close()

    async def handle(self, request: Request) -> bool:
        """Whether the request made a move."""
        lobby = self._lobby
        if isinstance(self.screen, BigScreen):
            return await self.screen.handle(request)
        if isinstance(request, messages.ToRoom):
            return await self._ask_room(request)
        if isinstance(request, Create | Join):
            self._asked_about.add("")
        if isinstance(request, Create):
            await self._enter(await self.client.create(request), request, None)
        elif isinstance(request, Join):
            await self._enter(request.room, request, request.since)
        elif isinstance(request, messages.Rematch):
            join = await self.client.rematch(request)
            await self._enter(join.room, join, None)
        elif isinstance(request, messages.Pair):
            code = await lobby.store.players.new_claim(self.player)
            self._connection.send(messages.Claim(id=request.id, code=code, minutes=CLAIM_MINUTES))
        elif isinstance(request, messages.List):
            rooms = [lobby.describe(table, self.player) for table in (await lobby.listing()).tables]
            self._connection.send(Rooms(id=request.id, rooms=rooms))
        elif isinstance(request, messages.History | messages.Leaderboard | messages.Export):
            self._connection.send(await self._from_history(request))
        elif isinstance(request, messages.CreateTournament | messages.ToTournament):
            self._connection.send(await self._ask_tournament(request))
        elif self.screen:
            try:
                return await self.screen.handle(request)
            finally:
                # A client that comes back reopens its last page, which may be their old table.
                if isinstance(request, messages.Open) and not self._has_opened_a_page:
                    self._has_opened_a_page = True
                    self.open()
        else:
            raise RefusalError("That needs `scenes: true` in the hello.", Code.NOT_ALLOWED)
        return False

    async def take_seat(self, room: str, tournament: str) -> None:
        before = self.taken_to.get(tournament)
        with suppress(RefusalError):
            await self._enter(room, Join(room=room), None)
            self.taken_to[tournament] = room
            if before:
                self._unfollow(before)

    def waits_for(self, tournament: str) -> bool:
        if self.screen:
            return self.screen.is_at_tournament(tournament)
        if self._asked_about:
            return tournament in self._asked_about
        return trio.current_time() >= self._opened_at + _SECONDS_TO_SAY_WHAT_FOR

    def tell(self, info: messages.TournamentInfo) -> None:
        if not self.screen:
            self._connection.send(info)

    async def _ask_tournament(
        self, request: messages.CreateTournament | messages.ToTournament
    ) -> messages.Answer:
        tournaments = self._tournaments
        if isinstance(request, messages.CreateTournament):
            code = await tournaments.create(request)
        else:
            code = request.tournament
            await tournaments.run(request)
            if not isinstance(request, messages.Register | messages.Standings):
                return Ok(id=request.id)
        coordinator = tournaments.coordinators[code]
        info = await coordinator.info()
        self._asked_about.add(info.code)
        coordinator.wake()
        return replace(info, id=request.id)

    async def _from_history(
        self, request: messages.History | messages.Leaderboard | messages.Export
    ) -> messages.Answer:
        results = self._lobby.store.results
        if isinstance(request, messages.History):
            before = request.before and room_code(request.before)
            games, following = await results.history(self.player, before, request.limit)
            return messages.PastGames(id=request.id, games=games, next=following)
        if isinstance(request, messages.Leaderboard):
            game = self._lobby.catalog[request.game].game.name
            leaders = await results.leaders(game, request.limit)
            own = await results.standing(game, self.player)
            return messages.Leaders(id=request.id, game=game, leaders=leaders, you=own)
        stored_game = await StoredGame.open(
            self.client, request.room, request.password, request.format
        )
        return await stored_game.export(request.format, request.id)

    async def _ask_room(self, request: messages.ToRoom) -> bool:
        async def answer(room: Room) -> None:
            if isinstance(request, messages.Leave):
                self._unfollow(room.table.code)
            # Sent from the room's task, so that it comes before the update that it causes.
            self._connection.send(Ok(id=request.id))

        return await self.client.run(request, answer)

    async def _enter(self, code: str, request: Create | Join, since: int | None) -> None:
        async def follow(room: Room) -> None:
            table = room.table
            if self._closed:
                return
            await (self.screen.follow(room) if self.screen else self._follow(room, since))
            self._connection.send(
                Joined(
                    id=request.id,
                    room=table.code,
                    game=table.game,
                    seat=table.seated.get(self.player),
                    next_commitment=self.client.next_commitment,
                    tournament=table.tournament or None,
                )
            )
            # The connection may have ended while the room's past was read.
            if self._closed:
                self.close()

        await self.client.enter(code, request, follow)

    async def _follow(self, room: Room, since: int | None) -> None:
        feed = UpdateFeed(self._connection, self.player, room.table.code)
        await feed.follow(room, since)
        self._unfollow(room.table.code)
        self._feeds[room.table.code] = feed
        finished = [code for code, other in self._feeds.items() if other.over]
        for old in finished[:-_FINISHED_ROOMS_FOLLOWED]:
            self._unfollow(old)

    def _unfollow(self, code: str) -> None:
        if feed := self._feeds.pop(code, None):
            self.client.rooms.unwatch(code, feed)
