"""The big screen: a spectator with no name and no input, who is shown in turn all that goes on."""

from typing import NamedTuple

import trio
from msgspec.structs import replace

from cardd.core.game import Picked
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import encode
from cardd.protocol.messages import Ok, Open, Request, SeatRequest
from cardd.protocol.scene import AnyWidget, Column, Scene, Text
from cardd.server.net.site import qr_code
from cardd.server.pages import tournament_views as views
from cardd.server.pages.page import Navigator, Page, Shown
from cardd.server.pages.screen import Screen
from cardd.server.table import Table

SECONDS_A_VIEW = 20
_MOST_TOURNAMENTS = 10
_STANDINGS_ROWS = 9
_MOST_WAITING_TABLES = 3


class View(NamedTuple):
    """What is shown: a table, or else a tournament's clock and standings, or else how to join."""

    tournament: str = ""
    table: str = ""


class BigScreen(Screen):
    """A screen that chooses its own page, whenever its client asks with an `open`.

    It leaves out every table and tournament that has a password.
    """

    _view: View | None = None
    _turns = _asks = 0
    _due = 0.0
    _has_ended = False

    async def handle(self, request: Request) -> bool:
        if not isinstance(request, Open):
            raise RefusalError("The big screen only watches.", Code.NOT_ALLOWED)
        self._connection.send(Ok(id=request.id))
        shown, self._asks = self._view, self._asks + 1
        await self.open(request.page)
        # A table sends its own scenes, but a client waits for one after its first `open`.
        if self._asks == 1 and shown == self._view:
            self.show()
        return False

    async def open(self, address: str, request: Open | None = None) -> None:
        tables, now = (await self._lobby.listing()).tables, trio.current_time()
        due = await self._views(tables)
        shown = self._view or View()
        if shown != View() and shown not in due and not self._has_ended:
            # Its result stays to be read.
            self._has_ended, self._due = True, now + SECONDS_A_VIEW
        locked = any(table.password for table in tables if table.code == shown.table)
        if now >= self._due or locked or (shown == View() and shown not in due):
            self._turns, self._due, self._has_ended = self._turns + 1, now + SECONDS_A_VIEW, False
            shown = due[(self._turns - 1) % len(due)]
        try:
            await self._turn_to_view(shown, tables)
        except RefusalError:  # It has closed, or got a password, in the meantime.
            await self._turn_to_view(View(), tables)

    async def _views(self, tables: list[Table]) -> list[View]:
        live = [table for table in tables if not table.password and self._is_live(table)]
        due = [View(table=table.code) for table in live if not table.tournament]
        for one in await self._lobby.store.tournaments.unfinished(_MOST_TOURNAMENTS):
            own = [View(one.code, table.code) for table in live if table.tournament == one.code]
            if not one.terms.password:
                due += [view for table in own for view in (View(one.code), table)] or [
                    View(one.code)
                ]
        return due or [View()]

    def _is_live(self, table: Table) -> bool:
        """Whether it is being played now. Another server's table is taken to be."""
        task = self.client.rooms.tasks.get(table.code)
        if task and task.local:
            return table.status != "waiting" and not task.local.room.attendance.adjourned
        return table.status != "waiting" and self._lobby.store.peers.shared

    async def _turn_to_view(self, view: View, tables: list[Table]) -> None:
        if view.table and view != self._view:
            await self.client.enter(view.table, SeatRequest(watch=True), self.follow)
        elif not view.table:
            page = await self._standings(view.tournament) if view.tournament else None
            self._turn_to(page or _Display(self, self._invitation(tables)))
            self.show()
        self._view = view

    def _invitation(self, tables: list[Table]) -> Scene:
        waiting = [
            Text(f"{self._lobby.catalog[table.game].game.title}: {table.host} is waiting.", "quiet")
            for table in tables
            if table.status == "waiting" and table.host and not table.password
        ]
        lines: list[AnyWidget] = [
            Text("Scan to play", "strong"),
            qr_code(self.site_url),
            Text(self.site_url),
        ]
        body = Column([*lines, *waiting[:_MOST_WAITING_TABLES]])
        return Scene(page="screen", stamp=0, title="cardd", body=body, scrolls=True)

    async def _standings(self, code: str) -> "_Display":
        coordinator = self.tournaments.coordinators[code]
        info, level = await coordinator.info(), coordinator.level()
        parts: list[AnyWidget] = [Text(views.level_line(level), "strong")] if level else []
        scene = Scene(
            page=f"screen/{code}",
            stamp=0,
            title=f"{info.title} · {code}",
            body=Column([*parts, views.standings(info, limit=_STANDINGS_ROWS)], "start"),
            prompt=views.summary(info),
            timers=[views.level_timer(level)] if level and coordinator.is_ticking else [],
            scrolls=True,
            qr=qr_code(f"{self.site_url}/t/{code}") if info.open else None,
        )
        return _Display(self, scene)

    def send(self, shown: Shown) -> None:
        """Sends a copy without the menu, since spectators share their scenes."""
        scene = replace(shown.scene, menu=(), qr=shown.scene.qr or qr_code(self.site_url))
        super().send(Shown(scene, encode(scene)))


class _Display(Page):
    """A page that is one fixed scene."""

    def __init__(self, screen: Navigator, scene: Scene) -> None:
        super().__init__(screen)
        self._scene = scene

    def draw(self) -> Scene:
        return self._scene

    async def pick(self, picked: Picked, stamp: int) -> bool:
        return False
