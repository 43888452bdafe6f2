"""One person's screen: the page that is open, and the scene that they were last sent."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from msgspec.structs import replace

from cardd.core.game import Action, Draft, Picked, Reload
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import encode, unpack_from_server
from cardd.protocol.messages import (
    Bring,
    File,
    Input,
    Ok,
    Open,
    Pick,
    Register,
    Rematch,
    Request,
    SeatRequest,
    TournamentInfo,
    Typed,
)
from cardd.protocol.scene import Scene, can_pick, read_scene
from cardd.protocol.text import clean, quote, room_code
from cardd.server.catalog import HostedGame, check_brought
from cardd.server.history.stored_game import StoredGame
from cardd.server.net.connection import Connection
from cardd.server.pages.editor import EditorPage, load_kept
from cardd.server.pages.forms import (
    NewTablePage,
    PasswordPage,
    SetupPage,
    asks_for_setup,
)
from cardd.server.pages.history import HistoryPage, LeaderboardPage
from cardd.server.pages.lobby import DevicePage, LobbyPage
from cardd.server.pages.page import Page, Shown
from cardd.server.pages.quick_play import play_at_once
from cardd.server.pages.replay import ReplayPage
from cardd.server.pages.study import ProgressPage
from cardd.server.pages.table import TablePage
from cardd.server.pages.tournament import TournamentPage
from cardd.server.pages.tournament_list import NewTournamentPage, TournamentsPage
from cardd.server.pages.tournament_table import TournamentTablePage
from cardd.server.rooms.client import RoomClient
from cardd.server.rooms.room import Room
from cardd.server.table import TOURNAMENT_LETTER
from cardd.server.tournaments.client import TournamentClient


class Screen:
    """Takes a person's input to their open page, and sends them its scenes."""

    def __init__(
        self, connection: Connection, client: RoomClient, tournaments: TournamentClient
    ) -> None:
        self.client, self.tournaments = client, tournaments
        self._connection, self._lobby = connection, client.lobby
        self._page: Page | None = None
        self._sent: Scene | bytes = b""
        self.in_request = False
        self.bot_level = ""
        self.entropy: str | int | None = None
        self._brought: dict[str, Bring] = {}
        self._kept: dict[str, bytes] = {}

    @property
    def site_url(self) -> str:
        site = self._lobby.site
        if site is None:
            return ""
        return site.url if site.fixed else self._connection.route.origin or site.url

    @property
    def scene(self) -> Scene:
        if isinstance(self._sent, bytes):
            self._sent = read_scene(unpack_from_server(self._sent))
        return self._sent

    def close(self) -> None:
        self._turn_to(None)

    def show(self, alert: str = "") -> Shown | None:
        if self._page is None or self.in_request:
            return None
        scene = self._page.draw()
        scene.alert = alert or scene.alert
        self.send(shown := Shown(scene, encode(scene)))
        return shown

    def send(self, shown: Shown) -> None:
        scene, body = shown.scene, shown.body
        # Most scenes of a game get no input. Their widgets are far cheaper to free while fresh.
        self._sent = body if scene.log and not scene.your_turn else scene
        self._connection.send_state(body)

    def send_next_whole(self) -> None:
        self._connection.send_next_whole()

    async def handle(self, request: Request) -> bool:
        """`open` is answered before its scene, and a pick or a typed line after."""
        if isinstance(request, Bring):
            check_brought(request.options, "options")
            check_brought(request.setup, "setup")
            self._brought[self._lobby.catalog[request.game].game.name] = request
            self._connection.send(Ok(id=request.id))
            return False
        assert isinstance(request, Input)
        self.in_request, self.entropy = True, request.entropy
        try:
            moved = await self._take_input(request)
        except RefusalError as refusal:
            self.in_request = False
            self.show(refusal.message)
            raise
        self.in_request = False
        if isinstance(request, Open):
            self._connection.send(Ok(id=request.id))
            self.show()
        else:
            self.show()
            self._connection.send(Ok(id=request.id))
        return moved

    @property
    def table_code(self) -> str:
        """That of the table whose page is open, if any."""
        return self._page.code if isinstance(self._page, TablePage) else ""

    def read_move(self, picked: Picked, stamp: int) -> Action | Draft | Reload | None:
        """What the game makes of a pick at a table, or None if the pick is not the game's."""
        page = self._page
        if isinstance(page, TablePage) and can_pick(self.scene.body, picked.widget):
            return page.read_move(picked, stamp)
        return None

    def send_file(self, file: File) -> None:
        self._connection.send(file)

    def brought(self, hosted: HostedGame) -> Bring:
        return self._brought.get(hosted.game.name) or Bring(game=hosted.game.name)

    def kept(self, hosted: HostedGame) -> bytes:
        return self._kept.get(hosted.game.name, b"")

    async def open(self, address: str, request: Open | None = None) -> None:
        request = request or Open(page=address)
        path, _, query = address.partition("?")
        state, left = dict(parse_qsl(query, keep_blank_values=True)), self._page
        if path.startswith(("new/", "play/", "join/", "host/")):
            await self._load_kept()
        match path.split("/"):
            case ["lobby", *_]:
                self._turn_to(await LobbyPage.load(self))
            case ["tournaments", *_]:
                self._turn_to(await TournamentsPage.load(self))
            case ["host", format, game, *_]:
                self._turn_to(NewTournamentPage(self, self._lobby.catalog[game], format))
            case ["tournament", code, *_]:
                await self._show_tournament(code)
            case ["table" | "join" as way, code, *_] if await self._is_tournament(code):
                await self._show_tournament(code, enter=way == "join")
            case ["table", code, *_]:
                await self.enter(code, SeatRequest(watch=True))
            case ["join", code, *_]:
                await self._join(code)
            case ["rematch", code, *_]:
                join = await self.client.rematch(Rematch(room=code))
                await self.enter(join.room, join)
            case ["history", *_]:
                self._turn_to(await HistoryPage.load(self))
            case ["leaderboard", *games]:
                self._turn_to(await LeaderboardPage.load(self, games[0] if games else None))
            case ["replay", code, *_]:
                await self._replay(code)
            case ["file", *_]:
                self._turn_to(await ReplayPage.load_file(self))
            case ["progress", game, *_]:
                self._turn_to(await ProgressPage.load(self, self._lobby.catalog[game].game))
            case ["device"]:
                self._turn_to(
                    DevicePage(self, await self._lobby.store.players.new_claim(self.client.player))
                )
            case ["new", game, *_]:
                self._turn_to(NewTablePage(self, self._lobby.catalog[game], request))
            case ["edit", game, *_]:
                self._turn_to(EditorPage(self, self._lobby.catalog[game].game))
            case ["play", game, *_]:
                if page := await play_at_once(self, self._lobby.catalog[game], request, state):
                    self._turn_to(page)
            case _:
                raise RefusalError(f"There is no page {quote(address)}.", Code.BAD_REQUEST)
        if self._page and self._page is not left:
            await self._page.restore(path.rpartition("/")[2], state)

    async def _load_kept(self) -> None:
        edited = [hosted.game for hosted in self._lobby.catalog if hosted.game.editor]
        self._kept = {game.name: await load_kept(self.client, game) for game in edited}

    async def enter(self, code: str, request: SeatRequest) -> None:
        async def attempt(password: str | None) -> None:
            asked = replace(request, entropy=self.entropy, password=password or request.password)
            await self.client.enter(code, asked, self.follow)

        await self._with_password(f"table/{clean(code)}", attempt)

    async def follow(self, room: Room) -> None:
        """Turns to the room's table. For use within its task."""
        kind = TournamentTablePage if room.table.tournament else TablePage
        self._turn_to(await kind.load(self, room))

    def is_at_tournament(self, code: str) -> bool:
        return self._page is not None and self._page.tournament == code

    async def _is_tournament(self, code: str) -> bool:
        code, store = room_code(code), self._lobby.store.tournaments
        return code.startswith(TOURNAMENT_LETTER) and await store.progress(code) is not None

    async def _show_tournament(self, code: str, enter: bool = False) -> None:
        """With `enter`, a newcomer is entered too, if there is still time."""
        coordinators = self.tournaments.coordinators
        info = await coordinators[code].info()
        if enter and info.open and all(row.name != self.client.player for row in info.standings):
            return await self._register(info)
        return self._turn_to(TournamentPage(self, coordinators[code], info, self._register))

    async def _register(self, info: TournamentInfo) -> None:
        """Enters a tournament, by way of its game's questions and its password if it has any."""
        code, hosted = info.code, self._lobby.catalog[info.game]

        async def enter(setup: dict[str, object] | None) -> None:
            async def attempt(password: str | None) -> None:
                request = Register(
                    tournament=code, password=password, setup=setup, entropy=self.entropy
                )
                await self.tournaments.run(request)
                await self._show_tournament(code)

            await self._with_password(f"join/{code}", attempt)

        if asks_for_setup(hosted, None):
            await self._load_kept()
            self._turn_to(SetupPage(self, hosted, f"join/{code}", None, enter))
        else:
            await enter(None)

    async def _join(self, code: str) -> None:
        """Takes a seat, by way of the game's questions if it has any."""

        async def sit(setup: dict[str, object]) -> None:
            await self.enter(code, SeatRequest(setup=setup))

        async def attempt(password: str | None) -> None:
            questions: Page | None = None

            async def look(room: Room) -> None:
                nonlocal questions
                player, table, hosted = self.client.player, room.table, room.hosted
                newcomer = table.seat_of(player) is None and hosted.free_seats(table, player)
                if newcomer and asks_for_setup(hosted, None):
                    questions = SetupPage(self, hosted, f"join/{table.code}", None, sit)

            await self.client.enter(code, SeatRequest(watch=True, password=password), look)
            if questions:
                return self._turn_to(questions)
            try:
                return await self.enter(code, SeatRequest())
            except RefusalError as refusal:
                if refusal.code != Code.ROOM_FULL or password is None:
                    raise
            # A refusal would leave them at the question that they have just answered.
            return await self.enter(code, SeatRequest(watch=True))

        await self._with_password(f"join/{clean(code)}", attempt)

    async def _replay(self, code: str) -> None:
        async def attempt(password: str | None) -> None:
            stored_game = await StoredGame.open(self.client, code, password)
            self._turn_to(await ReplayPage.load(self, stored_game))

        await self._with_password(f"replay/{clean(code)}", attempt)

    async def _with_password(
        self, address: str, attempt: Callable[[str | None], Awaitable[None]]
    ) -> None:
        """Makes the attempt, and asks for the table's password if it needs one."""
        try:
            await attempt(None)
        except RefusalError as refusal:
            if refusal.code != Code.PASSWORD:
                raise
            self._turn_to(PasswordPage(self, address, attempt))

    async def _take_input(self, request: Request) -> bool:
        if isinstance(request, Open):
            await self.open(request.page, request)
            return False
        assert self._page
        if isinstance(request, Typed):
            return await self._page.typed(request.text)
        assert isinstance(request, Pick)
        if not any(can_pick(part, request.widget) for part in (*self.scene.menu, self.scene.body)):
            raise RefusalError("That choice is no longer open.", Code.STALE)
        return await self._page.pick(Picked(request.widget, request.text or ""), request.stamp)

    def _turn_to(self, page: Page | None) -> None:
        if self._page:
            self._page.close()
        self._page = page
