"""The pages about finished games: one's own history, and each game's leaderboard."""

import time
from collections.abc import Mapping
from typing import Self

from cardd.core.game import Picked
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Leader, PastGame
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Column,
    Field,
    Grid,
    Pickable,
    Row,
    Scene,
    Text,
    Tone,
)
from cardd.protocol.text import room_code, shorten
from cardd.server.catalog import HostedGame
from cardd.server.history.review import can_show_mistakes
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, HELP, Navigator, Page, address_of, button, table_of

_ROW_KEYS = "abcdefghijklm"
_TITLE_CELLS, _OTHERS_CELLS = 13, 14
_AGES = ((365 * 86_400, "y"), (86_400, "d"), (3600, "h"), (60, "min"))

_OLDER, _NEWER = button("older", "Older", "o"), button("newer", "Newer", "n")
_TOURNAMENTS = button(
    "tournaments", "Tournaments", "t", "Those that you were in, with their games."
)
_REPLAY = Field(
    "Replay", note="a table's code", id="code", pick=Pickable("v", "Any game, by code.")
)


class HistoryPage(Page):
    """The reader's finished games, the newest first, a screenful at a time."""

    def __init__(self, screen: Navigator) -> None:
        super().__init__(screen)
        self._games: list[PastGame] = []
        self._trail: list[str] = []
        self._next: str | None = None
        self._helping = False

    @classmethod
    async def load(cls, screen: Navigator) -> Self:
        page = cls(screen)
        await page._read([])
        return page

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._helping = overlay == HELP.id
        if "after" in state:
            await self._read([room_code(code) for code in state["after"].split(",")])

    async def _read(self, trail: list[str]) -> None:
        """Reads one page. `trail` holds the last game of each newer one."""
        self._games, self._next = await self.lobby.store.results.history(
            self.player, trail[-1] if trail else None, len(_ROW_KEYS)
        )
        self._trail = trail

    def draw(self) -> Scene:
        state = {"after": ",".join(self._trail)} if self._trail else {}
        if self._helping:
            return help_scene(address_of("history", HELP.id, state), None)
        turning = [*[_OLDER] * bool(self._next), *[_NEWER] * bool(self._trail)]
        cells = [
            cell
            for key, game in zip(_ROW_KEYS, self._games, strict=False)
            for cell in self._row(key, game)
        ]
        return Scene(
            page=address_of("history", "", state),
            stamp=0,
            title=f"History · {self.player}",
            body=Grid(cells, 6) if cells else Text("You have not finished a game yet.", "quiet"),
            prompt="Pick a game to replay or export it." if cells else "Go back, and play one.",
            menu=[*turning, *self._progress(), _REPLAY, _TOURNAMENTS, HELP, BACK],
            scrolls=True,
        )

    def _progress(self) -> list[Button]:
        """The way to the progress in the latest game here that can be studied, if there is one."""
        catalog = self.lobby.catalog
        known = (catalog[past.game].game for past in self._games if past.game in catalog)
        hint = "Your performance over time, and your blunders as a quiz."
        return [
            button(f"progress/{game.name}", "Progress", "p", hint)
            for game in filter(can_show_mistakes, known)
        ][:1]

    def _row(self, key: str, game: PastGame) -> list[AnyWidget]:
        catalog, players = self.lobby.catalog, game.result.players
        title = catalog[game.game].game.title if game.game in catalog else game.game
        others = ", ".join(name for seat, name in enumerate(players) if seat != game.seat)
        outcome, tone = _outcome(game)
        rating = "unrated"
        if game.rating is not None:
            rating = f"rated {game.rating} ({game.rating_change:+})"
        against = f"vs {others}" if others else ""
        hint = f"{title} with {others or 'nobody else'}."
        return [
            button(f"replay/{game.room}", game.room, key, hint),
            Text(shorten(title, _TITLE_CELLS), wrap=False, words=title),
            Text(shorten(against, _OTHERS_CELLS), wrap=False, words=against),
            Text(f"{outcome} {_score(game)}", tone, wrap=False),
            Text(rating, "quiet", wrap=False),
            Text(_age(game.finished), "quiet", wrap=False),
        ]

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if self._helping or picked.widget == HELP.id:
            self._helping = not self._helping
        elif picked.widget == _OLDER.id and self._next:
            await self._read([*self._trail, self._next])
        elif picked.widget == _NEWER.id:
            await self._read(self._trail[:-1])
        elif picked.widget == _REPLAY.id:
            if not picked.text.strip():
                raise RefusalError("Give the table's code: replay KQ7F.", Code.UNREADABLE)
            await self.screen.open(f"replay/{picked.text}")
        else:
            await self.screen.open("lobby" if picked.widget == BACK.id else picked.widget)
        return False


def _outcome(game: PastGame) -> tuple[str, Tone]:
    ranks = game.result.ranks
    if len(ranks) == 1:
        return "solo", "normal"
    if game.rank == 1:
        return ("draw", "normal") if max(ranks) == 1 else ("won", "good")
    return ("lost", "bad") if len(ranks) == 2 else (f"{game.rank} of {len(ranks)}:", "normal")


def _score(game: PastGame) -> str:
    """The reader's score, and in a game for two the other's after it."""
    scores, seat = game.result.scores, game.seat
    shown = [scores[seat], scores[1 - seat]] if len(scores) == 2 else [scores[seat]]
    return ("–" if min(shown) >= 0 else " to ").join(f"{score:,}" for score in shown)


def _age(finished: float) -> str:
    """Not a date, since the reader's time zone is unknown."""
    seconds = time.time() - finished
    return next((f"{seconds // n:.0f} {unit} ago" for n, unit in _AGES if seconds >= n), "just now")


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
        cells, tones = [["#", "Player", "Rating", "Games", "Won"]], list[Tone]()
        prompt = "You have no rating in this game yet."
        for leader in self._leaders:
            own = leader.name == self.player and not leader.bot
            name = f"{leader.name} (house)" if leader.bot else leader.name
            cells.append(
                [*map(str, (leader.place, name, leader.rating, leader.games, leader.wins))]
            )
            tones.append("strong" if own else "normal")
            if own:
                prompt = f"You are number {leader.place:,}, rated {leader.rating}."
        empty = Text("No rated game has ended yet.", "quiet")
        board = table_of(cells, 1, tones) if self._leaders else empty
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
