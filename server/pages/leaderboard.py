"""The best players of each game."""

from collections.abc import Mapping
from typing import Self

from cardd.core.game import Picked
from cardd.protocol.messages import Leader
from cardd.protocol.scene import Column, Grid, Row, Scene, Text
from cardd.server.catalog import HostedGame
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, HELP, Navigator, Page, button

_GAME_KEYS = "123456789"
_LEADERS_SHOWN = 50


class LeaderboardPage(Page):
    """The best players of one game, and the reader's own place."""

    def __init__(self, screen: Navigator, hosted: HostedGame, leaders: list[Leader]) -> None:
        super().__init__(screen)
        self._game, self._leaders = hosted.game, leaders
        self._helping = False

    @classmethod
    async def load(cls, screen: Navigator, game: str | None) -> Self:
        """The page for a game: by default that of the player's latest, or else the first."""
        player, catalog = screen.client.player, screen.client.lobby.catalog
        results = screen.client.lobby.store.results
        if not game:
            latest, _ = await results.history(player, None, 1)
            known = [past.game for past in latest if past.game in catalog]
            game = known[0] if known else next(iter(catalog)).game.name
        hosted = catalog[game]
        leaders = await results.leaders(hosted.game.name, _LEADERS_SHOWN)
        own = await results.standing(hosted.game.name, player)
        if own and all(leader.bot or leader.name != player for leader in leaders):
            leaders.append(own)
        return cls(screen, hosted, leaders)

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._helping = overlay == HELP.id

    def draw(self) -> Scene:
        if self._helping:
            return help_scene(f"leaderboard/{self._game.name}/help", None)
        games = [
            button(f"leaderboard/{hosted.game.name}", hosted.game.title, _GAME_KEYS[at : at + 1])
            for at, hosted in enumerate(self.lobby.catalog)
        ]
        for game in games:
            game.mark = "chosen" if game.id == f"leaderboard/{self._game.name}" else None
        cells = [
            Text(word, "quiet", wrap=False) for word in ("#", "Player", "Rating", "Games", "Won")
        ]
        prompt = "You have no rating in this game yet."
        for leader in self._leaders:
            own = leader.name == self.player and not leader.bot
            name = f"{leader.name} (house)" if leader.bot else leader.name
            values = (leader.place, name, leader.rating, leader.games, leader.wins)
            cells += [Text(str(value), "strong" if own else "normal", False) for value in values]
            if own:
                prompt = f"You are number {leader.place:,}, rated {leader.rating}."
        board = Grid(cells, 5) if self._leaders else Text("No rated game has ended yet.", "quiet")
        rows = [Row(games[at : at + 3]) for at in range(0, len(games), 3)]
        return Scene(
            page=f"leaderboard/{self._game.name}",
            stamp=0,
            title=f"Leaderboard · {self._game.title}",
            body=Column([*rows, Text(""), board]),
            prompt=prompt,
            menu=[HELP, BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if self._helping or picked.widget == HELP.id:
            self._helping = not self._helping
        else:
            await self.screen.open("lobby" if picked.widget == BACK.id else picked.widget)
        return False

    async def typed(self, text: str) -> bool:
        """A game's short name is enough."""
        if text.strip().lower() in self.lobby.catalog and not self._helping:
            return await self.pick(Picked(f"leaderboard/{text.strip()}"), 0)
        return await super().typed(text)
