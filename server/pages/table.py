"""A table's page: the game, with the room's menu, chat and rules around it."""

from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from cardd.core.game import Action, Picked
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import (
    AnyWidget,
    Column,
    Motion,
    Row,
    Scene,
    Text,
    pickables,
)
from cardd.server.net.site import qr_code
from cardd.server.pages import table_menu as menu
from cardd.server.pages import table_news
from cardd.server.pages.board import Board
from cardd.server.pages.gallery import show_to_spectator
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, QUIT, Navigator, Page, button, find_widget, not_understood
from cardd.server.pages.table_hints import Hints
from cardd.server.pages.table_log import TableLog
from cardd.server.rooms.audience import News, Remark
from cardd.server.rooms.room import Room

_Overlay = Literal["menu", "rules", "about", "link", "leave", "resign", "end"]

_QUESTIONS = {
    "leave": "Give up your seat at this table?",
    "resign": "Give up this game as lost?",
    "end": "End the game for everyone?",
}
_BACK = button("room:back", BACK.label, "esc")
_RETURN = button("room:return", "Return to the table", "enter")
_YES, _NO = button("room:yes", "Yes", "y", tone="bad"), button("room:no", "No", "n")


class TablePage(Page):
    paced = True

    def __init__(self, screen: Navigator, room: Room, log: TableLog) -> None:
        super().__init__(screen)
        self._hosted, self._code, self._log = room.hosted, room.table.code, log
        self._news = News(room.table, room.match, (), room.seat(self.player), (), {}, room.clocks)
        self._board = Board(room.hosted.game, log, self._news)
        self._overlay: _Overlay | None = None
        self._level = (
            screen.bot_level if screen.bot_level in room.hosted.bots else room.hosted.usual_bot
        )
        self._heard = self._shown_result = False
        self._link = f"{self.lobby.site.url}/t/{self._code}" if self.lobby.site else ""
        self._last_word = ""
        self._hints = Hints(room.hosted.game)

    @classmethod
    async def load(cls, screen: Navigator, room: Room) -> Self:
        """Within the room's task."""
        log, match, seat = TableLog(room.hosted.game), room.match, room.seat(screen.client.player)
        # A game that has only just begun is heard as it happens, so that its deal is seen.
        talked = any(remark.moves for remark in room.audience.remarks)
        just_begun = match is not None and match.tally.moves == 1 and not talked
        await log.recall(room, seat, with_events=not just_begun)
        page = cls(screen, room, log)
        room.audience.add(page, match.events(seat) if match and just_begun else ())
        return page

    def close(self) -> None:
        self.screen.client.rooms.unwatch(self._code, self)

    # What the room tells

    def hear(self, news: News) -> None:
        self._news, self._heard = news, True
        self._board.hear(news)
        if news.table.result and not self._shown_result:
            self._shown_result = True
            self._log.add(table_news.standings(news.table.result))
        self._refresh()

    def hear_remark(self, remark: Remark) -> None:
        self._log.add_remark(remark)
        if remark.speaker:
            self._refresh()

    def hear_last(self, code: Code, message: str) -> None:
        self._last_word, self._overlay = message, None
        self._news = replace(self._news, match=None)
        self._refresh()

    def _refresh(self) -> None:
        if self._overlay:
            self._log.forget_backlog()
            self._board.skip_motions()
        news = self._news
        if self._heard and news.match and news.seat is None and not self._overlay:
            show_to_spectator(self.screen, news, self._log, self._board)
        elif self._heard:
            self.screen.show()

    # Drawing

    def draw(self) -> Scene:
        scene = self._draw_overlay(self._overlay) if self._overlay else self._draw_table()
        scene.stamp, scene.your_turn = self._news.turn, self._news.deciding
        if self._news.match:
            scene.timers = table_news.timers(self._news)
        return scene

    def _draw_table(self) -> Scene:
        news, log = self._news, self._log.widget()
        table, motions = news.table, list[Motion]()
        body: AnyWidget
        hints = self._hints.are_allowed(table)
        keys = menu.bottom_line(news, self.player, hints)
        if news.match:
            (body, prompt), motions = self._board.draw(log)
            prompt = table_news.prompt_at_table(news, prompt)
        elif self._last_word or table.status == "over":
            body, prompt = Text(self._last_word or "This table has closed."), ""
            keys = [menu.LOBBY, QUIT]
        else:
            body, prompt = table_news.waiting_room(
                self._hosted, news, self.player, self._level, self._link
            )
        title = self._hosted.game.title
        watching = " · watching" if news.seat is None else ""
        return Scene(
            page=f"table/{self._code}",
            stamp=0,
            title=f"{title} · table {self._code}{watching}{' · hints on' * hints}",
            body=body,
            log=log,
            prompt=prompt,
            menu=keys,
            motions=motions,
            private=self._board.private,
            over=table.status == "over",
        )

    def _draw_overlay(self, overlay: _Overlay) -> Scene:
        address, hosted, news = f"table/{self._code}/{overlay}", self._hosted, self._news
        prompt = "It is your turn at the table." if news.deciding else ""
        if overlay == "rules":
            scene = help_scene(address, hosted.game, news.table.options, prompt)
            scene.menu = [_BACK]
            return scene
        if overlay == "menu":
            body = Column(
                [_RETURN, *menu.menu_choices(hosted, news, self.player, bool(self._link))], "start"
            )
        elif overlay == "link":
            lines: list[AnyWidget] = [qr_code(self._link), Text(self._link, "strong")]
            body, prompt = Column(lines), prompt or "Scan it, type a name, and you are seated."
        elif overlay == "about":
            body = table_news.about(hosted, news, self.player)
        else:
            # The cursor starts on the first, so that a hasty Enter costs nothing.
            body = Column([Text(_QUESTIONS[overlay], "strong"), Text(""), Row([_NO, _YES])])
        title = f"{hosted.game.title} · table {self._code}"
        return Scene(
            page=address, stamp=0, title=title, body=body, prompt=prompt, menu=[_BACK], scrolls=True
        )

    # Input

    async def typed(self, text: str) -> bool:
        scene = self.screen.scene
        if self._news.match and not self._overlay and self._board.look_up(text):
            return False
        if self._overlay or self._news.match is None or self._news.table.status == "over":
            picked = find_widget(text, pickables(scene)) or self._find_in_menu(text)
            if picked:
                return await self.pick(picked, scene.stamp)
            if self._overlay or self._news.table.status == "over":
                raise not_understood(text)
            raise RefusalError("The game has not begun.", Code.NOT_YOUR_TURN)
        if self._hints.exist and find_widget(text, [menu.HINT]):
            return await self.pick(Picked(menu.HINT.id), scene.stamp)
        # Words that were typed as a move, too early, must not become a move in advance.
        at_hand = [
            item
            for item in scene.menu
            if "room:plan:" not in item.id or text == (item.pick and item.pick.key)
        ]
        if picked := find_widget(text, at_hand) or self._find_in_menu(text):
            return await self.pick(picked, scene.stamp)
        return await self._move(text)

    def _find_in_menu(self, text: str) -> Picked | None:
        """The menu's choices can be typed without opening it, though not by their keys."""
        choices = menu.menu_choices(self._hosted, self._news, self.player, bool(self._link))
        # On one's turn a bare "end" is a move, if it is anything.
        is_a_move = self._news.deciding and not self._overlay and text.strip().lower() == "end"
        picked = find_widget(text, choices) if len(text.strip()) > 2 and not is_a_move else None
        if picked == Picked(menu.LOCK.id):
            raise RefusalError("Open the menu, and choose Password there.", Code.UNREADABLE)
        return picked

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

    def _check_own_turn(self) -> None:
        news = self._news
        if news.seat is None:
            raise RefusalError("You are watching, and have no seat.", Code.NOT_ALLOWED)
        if news.table.status == "paused":
            raise RefusalError("The game is paused.", Code.NOT_YOUR_TURN)
        if not news.deciding:
            raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)

    async def _hint(self) -> None:
        self._check_own_turn()
        turn, lines = self._news.turn, await self._hints.give(self._news)
        if turn != self._news.turn:
            raise RefusalError("That hint came too late.", Code.STALE)
        self._log.add(lines)

    async def _move(self, entry: Picked | str) -> bool:
        self._check_own_turn()
        news, meaning = self._news, self._board.read(entry)
        if meaning is None and isinstance(entry, str):
            picked = find_widget(entry, pickables(self.screen.scene))
            if picked is None:
                raise not_understood(entry)
            meaning = self._board.read(picked)
        if not isinstance(meaning, Action):
            return False

        act = messages.Act(room=self._code, turn=news.turn, action=msgspec.to_builtins(meaning))
        await self.screen.client.run(act)
        return True

    async def _obey(self, command: str, text: str) -> None:
        screen, code, asked, self._overlay = self.screen, self._code, self._overlay, None
        pages = {
            "lobby": "lobby",
            "again": f"new/{self._hosted.game.name}",
            "sit": f"join/{code}",
            "rematch": f"rematch/{code}",
            "replay": f"replay/{code}",
        }
        match command:
            case "menu" | "rules" | "about" | "link":
                self._overlay = command
            case "leave" | "resign" | "end" if self._news.match:
                self._overlay = command
            case "hint":
                await self._hint()
            case "level":
                self._hosted.check_bot(text.lower())
                self._level = text.lower()
            case "add_bot" | "fill":
                for _ in range(
                    self._hosted.free_seats(self._news.table) if command == "fill" else 1
                ):
                    await screen.client.run(messages.AddBot(room=code, level=self._level))
            case _ if command in pages:
                await screen.open(pages[command])
            case _:
                request = menu.request_for(
                    asked if asked and command == "yes" else command, text, self._news
                )
                if request:
                    await screen.client.run(request)
                if isinstance(request, messages.Leave):
                    await screen.open("lobby")
