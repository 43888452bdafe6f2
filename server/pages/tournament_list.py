"""The list of tournaments and seasons, and the form for a new tournament."""

import re
from collections.abc import Mapping
from typing import Self
from urllib.parse import quote_plus

from msgspec import inspect

from cardd.core.game import Picked
from cardd.core.options import Option, form_options
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, CreateTournament, Format, Level, read_request
from cardd.protocol.scene import AnyWidget, Column, Grid, Scene, Text
from cardd.protocol.text import quote, shorten
from cardd.server.catalog import HostedGame
from cardd.server.pages import tournament_views as views
from cardd.server.pages.forms import Form, FormPage, setup_form, whole_setup
from cardd.server.pages.page import BACK, Navigator, Page, address_of, button
from cardd.server.rooms.lobby import Listing
from cardd.server.store.tournaments import Listed, SeasonRow
from cardd.server.tournaments.terms import FORMAT_NAMES, can_play, usual_clock

_LISTED = 20
_PRESETS: dict[Format, tuple[str, str]] = {
    "freezeout": ("Poker night", "Tables merge until one player has all the chips."),
    "knockout": ("Knockout", "A bracket: whoever loses is out."),
    "round_robin": ("Round robin", "Everyone meets everyone."),
    "swiss": ("Swiss", "A few rounds, in which equal scores meet."),
    "ladder": ("Ladder", "No end: bots and people come and go."),
}
_LEVEL = re.compile(r"(\d{1,13})/(\d{1,13})(?:/(\d{1,13}))?")
_MINUTES_A_BREAK = 5


class TournamentsPage(Page):
    """The tournaments to enter or watch, the player's past ones, the seasons, and the formats."""

    def __init__(self, screen: Navigator) -> None:
        super().__init__(screen)
        self._open: list[Listed] = []
        self._past: list[Listed] = []
        self._seasons: list[str] = []
        self._season: tuple[str, list[SeasonRow]] | None = None
        self._format: Format | None = None

    @classmethod
    async def load(cls, screen: Navigator) -> Self:
        page, store = cls(screen), screen.client.lobby.store.tournaments
        page._open = (await page.lobby.listing()).tournaments
        page._past = await store.finished(page.player, _LISTED)
        page._seasons = list(await store.seasons())[:_LISTED]
        page.lobby.listeners.add(page._refresh)
        return page

    def close(self) -> None:
        self.lobby.listeners.discard(self._refresh)

    async def _refresh(self, listing: Listing, affected: set[str]) -> None:
        before, self._open = self._open, listing.tournaments
        states = [{one.code: one.progress.status for one in some} for some in (before, self._open)]
        if states[0] != states[1] and self._refresh in self.lobby.listeners:
            self.screen.show()

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._format = next((format for format in _PRESETS if format == overlay), None)
        if name := state.get("season"):
            rows = await self.lobby.store.tournaments.season(name)
            self._season = (shorten(quote(name)[1:-1], 40), rows) if rows else None

    def draw(self) -> Scene:
        title, prompt, state = "Tournaments", "Pick a tournament, or a kind to host one.", {}
        body: AnyWidget
        if self._season:
            title, prompt = f"Season · {self._season[0]}", ""
            body, state = views.season_table(self._season[1]), {"season": self._season[0]}
        elif self._format:
            games = [
                button(
                    f"host/{self._format}/{hosted.game.name}",
                    hosted.game.title,
                    str(key) * (key < 10),
                )
                for key, hosted in enumerate(self._games_for(self._format), 1)
            ]
            title, prompt, body = _PRESETS[self._format][0], "Pick a game.", Column(games, "start")
        else:
            body = self._draw_lists()
        page = address_of("tournaments", self._format or "", state)
        return Scene(
            page=page, stamp=0, title=title, body=body, prompt=prompt, menu=[BACK], scrolls=True
        )

    def _draw_lists(self) -> Column:
        presets: list[AnyWidget] = []
        for key, (format, (label, about)) in enumerate(_PRESETS.items(), 1):
            presets += [button(f"format/{format}", label, str(key)), Text(about, "quiet")]
        seasons = [button(f"tournaments?season={quote_plus(name)}", name) for name in self._seasons]
        sections: dict[str, AnyWidget | None] = {
            "Now": views.list_of_tournaments(self._open),
            "Host one": Grid(presets, 2),
            "Finished": views.list_of_tournaments(self._past),
            "Seasons": Column(seasons, "start") if seasons else None,
        }
        parts = [
            part
            for heading, body in sections.items()
            for part in ([Text(heading, "strong"), body, Text("")] if body else ())
        ]
        return Column(parts[:-1], "start")

    def _games_for(self, format: Format) -> list[HostedGame]:
        return [hosted for hosted in self.lobby.catalog if can_play(hosted.game, format)]

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget.startswith("format/"):
            await self.restore(picked.widget.removeprefix("format/"), {})
        elif picked.widget != BACK.id:
            await self.screen.open(picked.widget)
        else:
            await self.screen.open("tournaments" if self._format or self._season else "lobby")
        return False


class NewTournamentPage(FormPage):
    """The form for a new tournament. As it stands, it gives one that works."""

    submit_label = "Create tournament"

    def __init__(self, screen: Navigator, hosted: HostedGame, asked: str) -> None:
        game = hosted.game
        format = next((one for one in _PRESETS if one == asked and can_play(game, one)), None)
        if format is None:
            raise RefusalError(f"{game.title} has no format {quote(asked)}.", Code.BAD_OPTIONS)
        self._format = format
        usual, seldom = _terms_options(hosted, format, usual_clock(screen.client.lobby.settings))
        self._usual, self._seldom = Form("terms", usual, {}), Form("more", seldom, {})
        options = {
            name: option
            for name, option in form_options(game.options_type).items()
            if format != "freezeout" or name in game.freezeout_options
        }
        self._options = Form("option", options, {})
        self._setup = setup_form(screen, hosted, None)
        forms = [self._usual, self._options, self._setup, self._seldom]
        super().__init__(screen, hosted, f"host/{format}/{game.name}", forms)

    @property
    def subject(self) -> str:
        return f"{self._hosted.game.title} {FORMAT_NAMES[self._format]}"

    async def submit(self) -> None:
        usual, seldom = self._usual, self._seldom
        fields = {name: form[name] for form in (usual, seldom) for name in form.options}
        clock = Clock(fields.pop("move_time"), fields.pop("time_bank"))
        levels = _read_levels(fields.pop("levels", ""), fields.pop("level_minutes", 0))
        fields |= {
            "type": "create_tournament",
            "game": self._hosted.game.name,
            "format": self._format,
            "options": self._options.values,
            "setup": whole_setup(self.screen, self._hosted, self._setup.values),
            "entropy": self.screen.entropy,
            "watch": not fields.pop("play"),
            "bots": [fields.pop("bot_level")] * fields["bots"],
            "payouts": _read_payouts(fields["payouts"]) if fields.get("payouts") else None,
            "rounds": fields.get("rounds") or None,
        }
        request = read_request(fields)
        assert isinstance(request, CreateTournament)
        request.clock, request.levels = clock, levels
        await self.screen.open(f"tournament/{await self.screen.tournaments.create(request)}")


def _read_payouts(text: str) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,/%]+", text)]
    except ValueError:
        raise RefusalError("Payouts are per cents, such as 50, 30, 20.", Code.BAD_OPTIONS) from None


def _read_levels(text: str, minutes: int) -> list[Level] | None:
    levels = []
    for word in text.replace(",", " ").split():
        if stakes := _LEVEL.fullmatch(word):
            small, big, ante = (int(number or 0) for number in stakes.groups())
            levels.append(Level(60 * minutes, (small, big), ante))
        elif word.lower() == "break":
            levels.append(Level(60 * _MINUTES_A_BREAK))
        else:
            raise RefusalError(
                f"A level is like 25/50, 25/50/5 with an ante, or break, not {quote(word)}.",
                Code.BAD_OPTIONS,
            )
    return levels or None


def _terms_options(
    hosted: HostedGame, format: Format, clock: Clock
) -> tuple[dict[str, Option], dict[str, Option]]:
    """The fields that most hosts look at, and the others."""
    game, text = hosted.game, inspect.StrType()

    def number(
        name: str, default: int, least: int, most: int, about: str, title: str = ""
    ) -> Option:
        return Option(name, about, default, inspect.IntType(ge=least, le=most), title)

    levels = inspect.LiteralType(tuple(hosted.bots))
    freezeout, prizes = format == "freezeout", format != "ladder"
    usual = [
        (Option("play", "Off, you only run it.", prizes, inspect.BoolType(), "I play"), True),
        (number("minutes", 120, 10, 1440, "How long it should last. The levels fit."), freezeout),
        (number("buy_in", 0, 0, 10**6, "Only a number, for the prizes.", "Buy-in"), prizes),
        (number("bots", 0, 0, 1000, "House bots that enter. You can add more later."), True),
        (Option("bot_level", "How well those bots play.", hosted.usual_bot, levels), True),
    ]
    seldom = [
        (Option("title", "Its name in lists and on screens.", "", text), True),
        (Option("season", "A name. Its table adds up all that have it.", "", text), True),
        (
            Option("payouts", "Per cents, such as 50, 30, 20. Empty fits the field.", "", text),
            prizes,
        ),
        (number("rounds", 0, 0, 100, "0 is just enough to find a winner."), format == "swiss"),
        (number("table_size", game.max_seats, 2, game.max_seats, "Seats at a table."), freezeout),
        (Option("levels", "Your own: 25/50, 50/100/10, break, … Empty fits.", "", text), freezeout),
        (number("level_minutes", 15, 1, 240, "The length of each of your own levels."), freezeout),
        (number("late_levels", 0, 0, 100, "Entry stays open for so many levels."), freezeout),
        (number("reentries", 0, 0, 100, "How often one may enter again.", "Re-entries"), freezeout),
        (number("move_time", max(1, round(clock.move)), 1, 86_400, "Seconds for a move."), True),
        (number("time_bank", round(clock.bank), 0, 86_400, "Seconds more, at each table."), True),
        (Option("password", "Entrants and spectators must give it.", "", text), True),
    ]
    first, second = (
        {one.name: one for one, applies in some if applies} for some in (usual, seldom)
    )
    return first, second
