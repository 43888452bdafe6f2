"""A table's page: the game, with the room's menu, chat and rules around it."""

from typing import Literal, Self

from cardd.core.game import Action, Picked
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Column,
    Field,
    Motion,
    Row,
    Scene,
    Text,
    pickables,
)
from cardd.server.pages import table_menu as menu
from cardd.server.pages.board import Board
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, QUIT, Navigator, Page, button, find_widget, not_understood
from cardd.server.pages.table_log import TableLog
from cardd.server.rooms.audience import News, Remark
from cardd.server.rooms.room import Room

_Overlay = Literal["menu", "rules", "leave", "resign", "end"]

_QUESTIONS = {
    "leave": "Give up your seat at this table?",
    "resign": "Give up this game as lost?",
    "end": "End the game for everyone?",
}
_REQUESTS: dict[str, type[messages.RoomRequest]] = {
    "leave": messages.Leave,
    "resign": messages.Resign,
    "end": messages.End,
    "start": messages.Start,
    "sit_out": messages.SitOut,
    "sit_in": messages.SitIn,
}
_BACK = button("room:back", BACK.label, "esc")
_RESUME = button("room:resume", "Return to the table", "enter")
_YES, _NO = button("room:yes", "Yes", "y", tone="bad"), button("room:no", "No", "n")


class TablePage(Page):
    paced = True

    def __init__(self, screen: Navigator, room: Room, log: TableLog) -> None:
        super().__init__(screen)
        self._offer, self._code, self._log = room.offer, room.table.code, log
        self._news = News(room.table, room.match, (), room.seat(self.player), (), {})
        self._board = Board(room.offer.game, log, self._news)
        self._overlay: _Overlay | None = None
        self._level = room.offer.usual_bot
        self._heard = self._shown_result = False
        self._fault = ""

    @classmethod
    async def load(cls, screen: Navigator, room: Room) -> Self:
        """Within the room's task."""
        log, match, seat = TableLog(room.offer.game), room.match, room.seat(screen.errands.player)
        # A game that has only just begun is heard as it happens, so that its deal is seen.
        talked = any(remark.moves for remark in room.audience.remarks)
        just_begun = match is not None and match.tally.moves == 1 and not talked
        await log.recall(room, seat, with_events=not just_begun)
        page = cls(screen, room, log)
        room.audience.add(page, match.events(seat) if match and just_begun else ())
        return page

    def close(self) -> None:
        self.lobby.unwatch(self._code, self)

    # What the room tells

    def hear(self, news: News) -> None:
        self._news, self._heard = news, True
        self._board.hear(news)
        if news.table.result and not self._shown_result:
            self._shown_result = True
            self._log.add(menu.standings(news.table.result))
        self._refresh()

    def hear_remark(self, remark: Remark) -> None:
        self._log.add_remark(remark)
        if remark.speaker:
            self._refresh()

    def hear_fault(self, message: str) -> None:
        self._fault = message
        self._news = self._news._replace(match=None)
        self._refresh()

    def _refresh(self) -> None:
        if self._overlay:
            self._log.forget_backlog()
            self._board.skip_motions()
        if self._heard:
            self.screen.show()

    # Drawing

    def draw(self) -> Scene:
        scene = self._draw_overlay(self._overlay) if self._overlay else self._draw_table()
        scene.stamp, scene.your_turn = self._news.turn, self._news.deciding
        return scene

    def _draw_table(self) -> Scene:
        news, log = self._news, self._log.widget()
        table, motions = news.table, list[Motion]()
        keys: list[Button | Field] = [menu.RULES, menu.CHAT, menu.MENU]
        body: AnyWidget
        if news.match:
            (body, prompt), motions = self._board.draw(log)
            if news.deciding:
                keys.insert(2, menu.TYPE)
            if table.result:
                prompt = menu.verdict(table.result, news.seat)
            elif absent := [seat.name for seat in news.seats if not (seat.connected or seat.left)]:
                prompt += f" Not connected: {', '.join(map(str, absent))}."
        elif self._fault or table.status == "over":
            body, prompt = Text(self._fault or "This table has closed."), ""
        else:
            body, prompt = menu.waiting_room(self._offer, news, self.player, self._level)
        if table.status == "over":
            keys = [menu.AGAIN, menu.LOBBY, menu.CHAT, menu.RULES, menu.MENU, QUIT]
        watching = " · watching" if news.seat is None else ""
        return Scene(
            page=f"table/{self._code}",
            stamp=0,
            title=f"{self._offer.game.title} · table {self._code}{watching}",
            body=body,
            log=log,
            prompt=prompt.strip(),
            menu=keys,
            motions=motions,
            private=self._board.private,
            over=table.status == "over",
        )

    def _draw_overlay(self, overlay: _Overlay) -> Scene:
        address, game = f"table/{self._code}/{overlay}", self._offer.game
        prompt = "It is your turn at the table." if self._news.deciding else ""
        if overlay == "rules":
            scene = help_scene(address, game, self._news.table.options, prompt)
            scene.menu = [_BACK]
            return scene
        body = Column([_RESUME, *menu.menu_choices(self._offer, self._news, self.player)], "start")
        if overlay != "menu":
            body = Column([Text(_QUESTIONS[overlay], "strong"), Text(""), Row([_YES, _NO])])
        title = f"Menu · table {self._code}"
        return Scene(
            page=address, stamp=0, title=title, body=body, prompt=prompt, menu=[_BACK], scrolls=True
        )

    # Input

    async def typed(self, text: str) -> bool:
        scene = self.screen.scene
        if self._overlay or self._news.match is None or self._news.table.status == "over":
            picked = find_widget(text, pickables(scene)) or self._find_in_menu(text)
            if picked:
                return await self.pick(picked, scene.stamp)
            if self._overlay or self._news.table.status == "over":
                raise not_understood(text)
            raise RefusalError("The game has not begun.", Code.NOT_YOUR_TURN)
        if picked := find_widget(text, scene.menu) or self._find_in_menu(text):
            return await self.pick(picked, scene.stamp)
        return await self._move(text)

    def _find_in_menu(self, text: str) -> Picked | None:
        """The menu's choices can be typed without opening it, though not by their keys."""
        choices = menu.menu_choices(self._offer, self._news, self.player)
        return find_widget(text, choices) if len(text.strip()) > 2 else None

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget == QUIT.id:
            return False
        if picked.widget.startswith("room:") and picked.widget != menu.TYPE.id:
            await self._obey(picked.widget.removeprefix("room:"), picked.text)
            return False
        if stamp != self._news.turn:
            raise RefusalError("That choice came too late.", Code.STALE)
        if picked.widget == menu.TYPE.id:
            return await self.typed(picked.text)
        return await self._move(picked)

    async def _move(self, entry: Picked | str) -> bool:
        news = self._news
        if news.seat is None:
            raise RefusalError("You are watching, and have no seat.", Code.NOT_ALLOWED)
        if not news.deciding:
            raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
        meaning = self._board.read(entry)
        if meaning is None and isinstance(entry, str):
            picked = find_widget(entry, pickables(self.screen.scene))
            if picked is None:
                raise not_understood(entry)
            meaning = self._board.read(picked)
        if not isinstance(meaning, Action):
            return meaning is not None

        async def act(room: Room) -> None:
            await room.act(self.player, news.turn, meaning)

        await self.lobby.ask(self._code, act)
        return True

    async def _obey(self, command: str, text: str) -> None:
        code, asked, self._overlay = self._code, self._overlay, None
        match command:
            case "menu" | "rules":
                self._overlay = command
            case "leave" | "resign" | "end" if self._news.match:
                self._overlay = command
            case "yes" if asked:
                await self._request(asked)
            case _ if command in _REQUESTS:
                await self._request(command)
            case "lobby":
                await self.screen.open("lobby")
            case "again":
                await self.screen.open(f"new/{self._offer.game.name}")
            case "sit":
                await self.screen.open(f"join/{code}")
            case "level":
                self._offer.check_bot(text.lower())
                self._level = text.lower()
            case "add_bot" | "fill":
                for _ in range(self._news.table.free_seats if command == "fill" else 1):
                    await self._ask(messages.AddBot(room=code, level=self._level))
            case "chat":
                await self._ask(messages.Chat(room=code, text=text))

    async def _request(self, name: str) -> None:
        await self._ask(_REQUESTS[name](room=self._code))
        if name == "leave":
            await self.screen.open("lobby")

    async def _ask(self, request: messages.RoomRequest) -> None:
        async def work(room: Room) -> None:
            await self.screen.errands.run(room, request)

        await self.lobby.ask(self._code, work)
