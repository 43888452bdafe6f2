"""The lobby: what is open, the games of which to make a table, and a code for another device."""

from collections.abc import Mapping
from typing import Self

from msgspec.structs import replace

from cardd.core.game import Picked
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import AnyWidget, Card, Column, Field, Grid, Pickable, Row, Scene, Text
from cardd.protocol.text import shorten
from cardd.server.pages.editor import editor_buttons
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, HELP, QUIT, Navigator, Page, button
from cardd.server.pages.tournament_views import list_of_tournaments
from cardd.server.rooms.lobby import Listing
from cardd.server.store.players import CLAIM_MINUTES
from cardd.server.store.tournaments import Listed
from cardd.server.table import Table

_TABLE_KEYS = "abcdefghiklmnop"
_GAME_KEYS = "123456789"
_MAX_OTHERS_TABLES = 30
_MAX_TOURNAMENTS = 3
_PLAYERS_CELLS = 26
_PLAIN_COVER = (Card("down"),) * 3

_MENU = (
    HELP,
    Field("Join", note="a table's code", id="join", pick=Pickable("j", "Sit down, by code.")),
    Field("Watch", note="a table's code", id="watch", pick=Pickable("w", "Watch, by code.")),
    QUIT,
)
_PLACES = (
    button("tournaments", "Tournaments", "t", "Enter one, host one, or see a season."),
    button("history", "History", "y", "Replay or export the games that you have finished."),
    button("leaderboard", "Leaderboard", "r", "Each game's ratings."),
)
_DEVICE = button("device", "Another device", "z", "Carry your name to a second device.")


class LobbyPage(Page):
    """The page that a screen begins at. It is drawn again whenever the tables change."""

    def __init__(self, screen: Navigator, own: list[Table], listed: Listing) -> None:
        super().__init__(screen)
        self._own, self._listed = own, listed
        self._helping = False
        self.lobby.listeners.add(self._refresh)

    @classmethod
    async def load(cls, screen: Navigator) -> Self:
        lobby = screen.client.lobby
        return cls(screen, await lobby.tables_of(screen.client.player), await lobby.listing())

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._helping = overlay == HELP.id

    def close(self) -> None:
        self.lobby.listeners.discard(self._refresh)

    async def _refresh(self, listed: Listing, affected: set[str]) -> None:
        self._listed = listed
        if self.player in affected:
            self._own = await self.lobby.tables_of(self.player)
        if self._refresh in self.lobby.listeners and not self._helping:
            self.screen.show()

    def draw(self) -> Scene:
        if self._helping:
            return help_scene("lobby/help", None)
        others = [
            table
            for table in self._listed.tables
            if table.host and self.player not in table.members
        ]
        tables = self._own + others[:_MAX_OTHERS_TABLES]
        rows = [cell for place, table in enumerate(tables) for cell in self._row(place, table)]
        games: list[AnyWidget] = []
        for place, hosted in enumerate(self.lobby.catalog):
            game, key = hosted.game, _GAME_KEYS[place : place + 1]
            choice = button(f"new/{game.name}", game.title, key, f"Make a table of {game.title}.")
            games += [
                replace(choice, picture=game.cover or _PLAIN_COVER),
                Text(game.summary, "quiet"),
            ]
        editors = [one for hosted in self.lobby.catalog for one in editor_buttons(hosted.game)]
        tournaments = list_of_tournaments(self._listed.tournaments[:_MAX_TOURNAMENTS])
        parts: list[AnyWidget] = [
            *([Text("Tournaments", "strong"), tournaments, Text("")] if tournaments else ()),
            Text("Tables", "strong", touch=None if rows else ""),
            Grid(rows, 4)
            if rows
            else Text("There are none yet. Make the first.", "quiet", touch=""),
            Text(""),
            Text("New table", "strong", touch="Or start a game" if rows else "What shall we play?"),
            Grid(games, 2),
            Text(""),
            Row([*_PLACES, *editors, *[_DEVICE] * (not self.lobby.private)]),
        ]
        prompt = "Pick a table, or a game to make one." if rows else "Pick a game to make a table."
        if any(table.tournament for table in self._own):
            warning = "Your tournament goes on without you, until you go back to its table."
            parts[:0] = Text(warning, "notice"), Text("")
        return Scene(
            page="lobby",
            stamp=0,
            title=f"Lobby · {self.player}",
            body=Column(parts, "start"),
            prompt=prompt,
            menu=(HELP, QUIT) if self.lobby.private else _MENU,
            scrolls=True,
        )

    def _row(self, place: int, table: Table) -> list[AnyWidget]:
        info, title = (
            self.lobby.describe(table, self.player),
            self.lobby.catalog[table.game].game.title,
        )
        if self.player in table.members:
            page, verb = "table", "Back to"
        else:
            page, verb = ("join", "Join") if info.free_seats else ("table", "Watch")
        players = ", ".join(info.players) or "nobody yet"
        state = f"{info.free_seats} free" if info.free_seats else table.status
        state += ", password" * info.locked
        hint = f"{verb} {table.host or 'a tournament'}'s table: {title} with {players}."
        return [
            button(
                f"{page}/{table.code}", f"{verb} {table.code}", _TABLE_KEYS[place : place + 1], hint
            ),
            Text(title, wrap=False),
            Text(shorten(players, _PLAYERS_CELLS), wrap=False, words=players),
            Text(state, "good" if info.free_seats else "quiet", wrap=False),
        ]

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget in ("help", "back"):
            self._helping = picked.widget == "help"
        elif picked.widget in ("join", "watch"):
            if not picked.text.strip():
                raise RefusalError(f"Give the table's code: {picked.widget} KQ7F.", Code.UNREADABLE)
            page = "join" if picked.widget == "join" else "table"
            await self.screen.open(f"{page}/{picked.text}")
        elif picked.widget != QUIT.id:
            await self.screen.open(picked.widget)
        return False

    async def typed(self, text: str) -> bool:
        """A game's short name, or a listed code, is enough."""
        word = text.strip().lower().removeprefix("new ")
        if word in self.lobby.catalog:
            return await self.pick(Picked(f"new/{word}"), 0)
        listed: list[Table | Listed] = [*self._own, *self._listed.tables, *self._listed.tournaments]
        if word.upper() in [one.code for one in listed]:
            return await self.pick(Picked(f"join/{word}"), 0)
        return await super().typed(text)


class DevicePage(Page):
    """Shows the code that carries a player's name to another device."""

    def __init__(self, screen: Navigator, code: str) -> None:
        super().__init__(screen)
        self._code = code

    def draw(self) -> Scene:
        lines = [
            Text(f"To be {self.player} on another device, give it this code:"),
            Text(""),
            Text(self._code, "strong"),
            Text(""),
            Text("In a browser, choose I have a code. In a terminal:", "quiet"),
            Text(f"cardc connect HOST --claim {self._code}", "quiet"),
            Text(""),
            Text(f"It works once, within {CLAIM_MINUTES} minutes. This device keeps the name too."),
        ]
        return Scene(
            page="lobby/device",
            stamp=0,
            title="Another device",
            body=Column(lines),
            prompt="Enter the code there, and then go back.",
            menu=[BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        await self.screen.open("lobby")
        return False
