"""The page of a tournament's table."""

from typing import Self

from cardd.core.game import Action, Draft, Picked, Reload
from cardd.protocol.messages import TournamentInfo
from cardd.protocol.scene import AnyWidget, Button, Column, Field, Row, Scene
from cardd.server.pages import tournament_views as views
from cardd.server.pages.page import BACK, Navigator, Page, button
from cardd.server.pages.table import TablePage
from cardd.server.pages.tournament import DEAL, WITHDRAW, deal_question, request_for
from cardd.server.rooms.room import Room
from cardd.server.tournaments.coordinator import Coordinator

_AT_TABLE = button("tournament", "Standings", "#", "The tournament's standings, clock and tables.")
_DEAL_AT_TABLE = button(DEAL.id, "Deal", "d", "See the deal that is on offer.", "good")
_TO_PAGE = button("page", "Tournament page", "t", "Its tables, games and all that you can do.")


class TournamentTablePage(TablePage):
    """A tournament's table. Its standings are shown over it, so that the player stays present."""

    _coordinator: Coordinator
    _info: TournamentInfo | None = None
    _sheet_shown = ""

    @classmethod
    async def load(cls, screen: Navigator, room: Room) -> Self:
        page = await super().load(screen, room)
        page.tournament = room.table.tournament
        page._coordinator = screen.tournaments.coordinators[page.tournament]
        page._coordinator.listen(page._on_news)
        return page

    def close(self) -> None:
        self._coordinator.listeners.discard(self._on_news)
        super().close()

    def _on_news(self, info: TournamentInfo) -> None:
        before, self._info = self._info, info
        news = views.news_for(info, self.player)
        if self._sheet_shown or not before or news != views.news_for(before, self.player):
            self._refresh()

    def _show_to_spectator(self) -> None:
        """Each has their own scene, since it tells of their own place."""
        self.screen.show()

    def draw(self) -> Scene:
        scene, info, update = super().draw(), self._info, self._update
        if info is None:
            return scene
        level, match = self._coordinator.level(), update.match
        if level and self._coordinator.is_ticking:
            scene.timers = [*scene.timers, views.level_timer(level)]
        if self._overlay:
            return scene
        between = match is None or match.over or not match.deciding
        own = views.own_row(info, self.player)
        if between or (own and own.out):
            verdict = scene.prompt if match and match.over and not match.tally.lineups else ""
            scene.prompt = f"{verdict} {views.news_for(info, self.player)}".strip()
        urgent = [_DEAL_AT_TABLE] * (between and info.agreed is not None and bool(info.deal))
        scene.menu = [*urgent, _AT_TABLE, *scene.menu]
        if self._sheet_shown:
            scene.page, scene.body = f"{scene.page}/tournament", self._draw_sheet(info)
            scene.log, scene.motions, scene.menu, scene.scrolls = None, (), [BACK], True
            scene.prompt = "It is your turn at the table." if update.is_asked else scene.prompt
        return scene

    def _draw_sheet(self, info: TournamentInfo) -> Column:
        if self._sheet_shown == DEAL.id and info.deal:
            return deal_question(info, self.player)
        level = self._coordinator.level()
        parts: list[AnyWidget] = [
            *views.heading(info, level, f"{info.title} · "),
            Row([_TO_PAGE, *[DEAL] * bool(info.deal)]),
            views.standings(info, self.player),
        ]
        return Column(parts, "start")

    def _menu_choices(self) -> list[Button | Field]:
        *choices, last = super()._menu_choices()
        own = self._info and self._info.status != "over" and views.own_row(self._info, self.player)
        return [_AT_TABLE, *choices, *[WITHDRAW] * bool(own and not own.out), last]

    def read_move(self, picked: Picked, stamp: int) -> Action | Draft | Reload | None:
        return None if self._sheet_shown else super().read_move(picked, stamp)

    async def typed(self, text: str) -> bool:
        return await (Page.typed(self, text) if self._sheet_shown else super().typed(text))

    async def pick(self, picked: Picked, stamp: int) -> bool:
        code, widget = self.tournament, picked.widget
        if not self._sheet_shown and widget not in (_AT_TABLE.id, DEAL.id, WITHDRAW.id):
            return await super().pick(picked, stamp)
        self._overlay = None
        self._sheet_shown = widget if widget in (_AT_TABLE.id, DEAL.id) else ""
        if widget == _TO_PAGE.id:
            await self.screen.open(f"tournament/{code}")
        elif widget == WITHDRAW.id:
            await self.screen.open(f"tournament/{code}/{widget}")
        elif request := request_for(widget, code, "", picked):
            await self.screen.tournaments.run(request)
        return False
