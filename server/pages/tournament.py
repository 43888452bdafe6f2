"""A tournament's own page."""

from collections.abc import Awaitable, Callable, Iterable, Mapping

from cardd.core.game import Picked
from cardd.core.tournament.levels import fitting_levels
from cardd.core.tournament.prizes import prizes_by_place, usual_payouts
from cardd.protocol import messages
from cardd.protocol.messages import File, SeatRequest, TournamentGame, TournamentInfo
from cardd.protocol.scene import AnyWidget, Button, Column, Field, Pickable, Row, Scene, Text
from cardd.protocol.text import quote, shorten
from cardd.server.net.site import qr_code
from cardd.server.pages import table_menu
from cardd.server.pages import tournament_views as views
from cardd.server.pages.page import BACK, Navigator, Page, address_of, button, table_of
from cardd.server.rooms.commands import Enter
from cardd.server.tournaments import report
from cardd.server.tournaments.coordinator import Coordinator

_TABLES_SHOWN = 24
_GAMES_SHOWN = 40
_MOST_NAMES_TO_PICK = 40

_MY_TABLE = button("my_table", "Back to your table", "enter", tone="good")
_ENTER = button("enter", "Enter", "e", "Play in this tournament.", "good")
_START = button("start", "Start", "s", "Seat everyone, and begin.", "good")
_ADD_BOT = button("bots", "Add a bot", "a", "A house bot enters.")
_LINK = button("link", "Link and QR code", "k", "Guests scan it, and are entered.")
_GAMES = button("games", "Games", "g", "The bracket or cross table, and replays.")
_TERMS = button("terms", "Structure", "t", "The levels and the prizes.")
DEAL = button("deal", "Deal", "d", "Share the prizes by the chips as they stand.")
_PAUSE = button("pause", "Pause", "p", "No new hand or game begins, and the clock stops.")
_RESUME = button("resume", "Resume", "p", tone="good")
_CORRECT = button("correct", "Correct a result", "c")
_REMOVE = button("entrants", "Withdraw an entrant", "m")
_BY_NAME = Field("Or by name", id="remove", pick=Pickable("m"))
_EXPORT = button("formats", "Export", "x", "Save the standings.")
WITHDRAW = button("withdraw", "Withdraw", "w", "Give up your place in it.", "bad")
_END = button("end", "End tournament", "z", "End it for everyone, as it stands.", "bad")
_NO, _YES = button("back", "No", "n"), button("yes", "Yes", "y", tone="bad")
_AGREE, _DECLINE = button("agree", "Agree", "a"), button("decline", "Play on", "n")
_OVERLAYS = ("link", "games", "terms", "deal", "correct", "bots", "entrants", "formats")

_REQUESTS: dict[str, type[messages.ToTournament]] = {
    "start": messages.StartTournament,
    "pause": messages.PauseTournament,
    "resume": messages.ResumeTournament,
    "end": messages.EndTournament,
    "agree": messages.AgreeToDeal,
}


class TournamentPage(Page):
    """A tournament's standings and tables, with what its entrants and its host can do."""

    def __init__(
        self,
        screen: Navigator,
        coordinator: Coordinator,
        info: TournamentInfo,
        enter: Callable[[TournamentInfo], Awaitable[None]],
    ) -> None:
        super().__init__(screen)
        self._coordinator, self._info, self._enter = coordinator, info, enter
        self.tournament, self._terms = info.code, coordinator.terms
        self._overlay = self._subject = ""
        self._link = f"{screen.site_url}/t/{info.code}" if screen.site_url else ""
        coordinator.listen(self._refresh)

    def close(self) -> None:
        self._coordinator.listeners.discard(self._refresh)

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._overlay = overlay if overlay in (*_OVERLAYS, WITHDRAW.id) else ""

    def _refresh(self, info: TournamentInfo) -> None:
        self._info = info
        self.screen.show()

    def draw(self) -> Scene:
        info, level = self._info, self._coordinator.level()
        prompt, own = views.news_for(info, self.player), views.own_row(info, self.player)
        if info.status == "registering" and self.player == info.host:
            prompt = "Guests enter by its link or its code. Choose Start when all are in."
        elif info.status == "registering" and not own:
            prompt = "Choose Enter to play."
        elif own and own.room and not (own.out or info.paused):
            prompt = "Play goes on without you, until you go back to your table."
        return Scene(
            page=address_of(f"tournament/{self.tournament}", self._overlay),
            stamp=0,
            title=f"{info.title} · {self.tournament}",
            body=self._draw_overlay() if self._overlay else self._draw_main(),
            prompt=prompt,
            menu=[BACK] if self._overlay not in ("withdraw", "remove", "end") else [],
            timers=[views.level_timer(level)] if level and self._coordinator.is_ticking else [],
            scrolls=True,
        )

    def _draw_main(self) -> Column:
        info, level = self._info, self._coordinator.level()
        rooms = list(dict.fromkeys(row.room for row in info.standings if row.room))
        tables = [self._watch_button(room) for room in rooms[:_TABLES_SHOWN]]
        usual, seldom = self._choices()
        parts: list[AnyWidget] = [
            *views.heading(info, level),
            *(Row(usual[at : at + 3]) for at in range(0, len(usual), 3)),
            Text(""),
            views.standings(info, self.player),
        ]
        if tables:
            parts += [Text(""), Text("Tables", "strong"), *tables]
        if seldom:
            parts += [Text(""), Column(seldom, "start", folded="More")]
        return Column(parts, "start")

    def _watch_button(self, room: str) -> Button:
        names = ", ".join(row.name for row in self._info.standings if row.room == room)
        return button(f"watch/{room}", f"Watch {room}: {shorten(names, 36)}", "", names)

    def _choices(self) -> tuple[list[AnyWidget], list[AnyWidget]]:
        """What this player can do now: the usual things, and the others."""
        info, own = self._info, views.own_row(self._info, self.player)
        running, playing = info.status != "over", info.status == "playing"
        hosting = running and self.player == info.host
        usual: list[tuple[AnyWidget, object]] = [
            (_MY_TABLE, own and own.room and not own.out),
            (_ENTER, info.open and (own is None or own.out)),
            (_RESUME, info.paused and (hosting or (own and self._coordinator.is_stalled))),
            (_LINK, self._link and info.open),
            (_ADD_BOT, hosting and info.open),
            (_START, hosting and not playing),
            (_GAMES, info.games),
            (DEAL, info.deal),
            (_TERMS, info.format == "freezeout" or info.pool),
        ]
        seldom: list[tuple[AnyWidget, object]] = [
            (_PAUSE, hosting and playing and not info.paused),
            (_CORRECT, self.player == info.host and info.games),
            (_REMOVE, hosting and info.standings),
            (_EXPORT, info.status != "registering"),
            (WITHDRAW, running and own and not own.out),
            (_END, hosting),
        ]
        return [one for one, shown in usual if shown], [one for one, shown in seldom if shown]

    def _draw_overlay(self) -> AnyWidget:
        info = self._info
        match self._overlay:
            case "link":
                parts: list[AnyWidget] = [qr_code(self._link), Text(self._link, "strong")]
                if self.lobby.site and self.lobby.site.standings:
                    page = f"{self.screen.site_url}/standings/{info.code}"
                    parts.append(Text(f"Standings for anyone: {page}", "quiet"))
                return Column(parts)
            case "games":
                played = [game for game in info.games if game.room and game.points]
                replays = [_game_button(f"replay/{game.room}", game) for game in played[::-1]]
                heading = [Text(""), Text("Replays", "strong")] * bool(replays)
                return Column([views.results(info), *heading, *replays[:_GAMES_SHOWN]], "start")
            case "bots":
                return _one_of("How well does it play?", "bot", self.lobby.catalog[info.game].bots)
            case "formats":
                return _one_of("In which format?", "export", report.MEDIA_TYPES)
            case "entrants":
                names = [row.name for row in info.standings if not row.out][:_MOST_NAMES_TO_PICK]
                return Column([_one_of("Withdraw whom?", "remove", names), _BY_NAME], "start")
            case "terms":
                return self._draw_terms()
            case "deal":
                return deal_question(info, self.player)
            case "correct":
                return self._draw_correction()
            case "end":
                cost = "This ends it for everyone, with the standings as they are."
                cost += " The prizes left are shared by the chips." * bool(info.level and info.pool)
                return table_menu.question("End the tournament?", cost, [_NO, _YES])
        lost = "The chips stay, and go in blinds." if info.level else "Games not yet over are lost."
        cost = lost * (info.status == "playing")
        return table_menu.question(f"Withdraw {self._subject or self.player}?", cost, [_NO, _YES])

    def _draw_terms(self) -> Column:
        info, terms, field = self._info, self._coordinator.terms, max(2, len(self._info.standings))
        payouts = terms.payouts or usual_payouts(field)
        prizes = prizes_by_place(info.pool, payouts, field)
        rows = [
            [views.ordinal(place), f"{share:g}%", f"{prize:,}"]
            for place, (share, prize) in enumerate(zip(payouts, prizes, strict=False), 1)
        ]
        parts: list[AnyWidget] = []
        if info.pool:
            parts += [table_of([["Place", "Share", "Prize"], *rows], 0), Text("")]
        if terms.format == "freezeout":
            levels = terms.levels or fitting_levels(terms.stack, field, terms.minutes)
            late = f" Entry closes after level {terms.late_levels}." * bool(terms.late_levels)
            about = f"Each entry has {terms.stack:,} chips. The last level goes on doubling.{late}"
            parts += [views.structure(levels), Text(about, "quiet")]
        return Column(parts, "start")

    def _draw_correction(self) -> Column:
        games = [game for game in self._info.games[::-1] if len(game.players) > 1]
        chosen = next((game for game in games if str(game.number) == self._subject), None)
        if chosen is None:
            picks = [_game_button(f"game/{game.number}", game) for game in games[:_GAMES_SHOWN]]
            return Column([Text("Which game?", "strong"), *picks], "start")
        wins = [button(f"winner/{name}", f"{name} wins") for name in chosen.players]
        heading = [Text(views.game_line(chosen), "strong"), Text("Everyone sees the correction.")]
        return Column([*heading, *wins, button("draw", "A draw")], "start")

    async def pick(self, picked: Picked, stamp: int) -> bool:
        code, asked, subject = self.tournament, self._overlay, self._subject
        command, _, argument = picked.widget.partition("/")
        self._overlay = self._subject = ""
        match command:
            case "back":
                if not asked:
                    await self.screen.open("tournaments")
            case _ if command in (*_OVERLAYS, "withdraw", "end"):
                self._overlay = command
            case "remove":
                self._overlay, self._subject = command, argument or quote(picked.text)[1:-1]
            case "game":
                self._overlay, self._subject = asked, argument
            case "enter":
                await self._enter(self._info)
            case "my_table" if own := views.own_row(self._info, self.player):
                await self.screen.enter(own.room or "", SeatRequest())
            case "watch":
                await self._let_in(argument)
                await self.screen.open(f"table/{argument}")
            case "replay":
                await self._let_in(argument)
                await self.screen.open(picked.widget)
            case "export":
                text = report.export(self._info, argument)
                self.screen.send_file(File(name=f"standings-{code}.{argument}", text=text))
            case _:
                if request := request_for(
                    asked if command == "yes" else command, code, subject, picked
                ):
                    await self.screen.tournaments.run(request)
                    self._info = await self._coordinator.info()
        return False

    async def _let_in(self, room: str) -> None:
        """Spares an entrant or the host the password at each table."""
        if self.player == self._info.host or views.own_row(self._info, self.player):
            await self.screen.client.send(room, Enter(watch=True, unlocked=self._terms.password))


def request_for(
    command: str, code: str, subject: str, picked: Picked
) -> messages.ToTournament | None:
    match command:
        case "bot":
            return messages.RegisterBot(tournament=code, level=picked.widget.partition("/")[2])
        case "withdraw" | "remove":
            return messages.Withdraw(tournament=code, name=subject if command == "remove" else None)
        case "winner" | "draw":
            winner = picked.widget.partition("/")[2] or None
            return messages.Correct(tournament=code, number=int(subject), winner=winner)
        case "decline":
            return messages.AgreeToDeal(tournament=code, agree=False)
    return _REQUESTS[command](tournament=code) if command in _REQUESTS else None


def _one_of(heading: str, command: str, choices: Iterable[str]) -> Column:
    buttons = [
        button(f"{command}/{choice}", choice, str(key) * (key < 10))
        for key, choice in enumerate(choices, 1)
    ]
    return Column([Text(heading, "strong"), *buttons], "start")


def _game_button(name: str, game: TournamentGame) -> Button:
    return button(name, shorten(views.game_line(game), 60), "", views.game_line(game))


def deal_question(info: TournamentInfo, player: str) -> Column:
    offer = _AGREE if info.agreed is not None else button(_AGREE.id, "Offer this deal", "a")
    answers: list[AnyWidget] = [Text(""), Row([_DECLINE, offer])] if player in info.deal else []
    return Column([views.deal(info), *answers], "start")
