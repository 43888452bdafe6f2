"""A table's page: the game, with the room's menu, chat and rules around it."""

from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Literal, Self

import trio
from msgspec.structs import replace

from cardd.core.game import Action, Draft, Extra, Picked, Reload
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
from cardd.protocol.text import quote, same_name
from cardd.server.history.stored_game import StoredGame
from cardd.server.net.site import qr_code
from cardd.server.pages import table_menu as menu
from cardd.server.pages import table_status
from cardd.server.pages.game_view import Board, TableLog
from cardd.server.pages.help import help_scene
from cardd.server.pages.hints import GAME_THREADS, Hints
from cardd.server.pages.page import BACK, QUIT, Navigator, Page, button, find_widget, not_understood
from cardd.server.pages.preferences import Preferences
from cardd.server.rooms.audience import ChatLine, SeatUpdate, decision
from cardd.server.rooms.commands import MakeMove
from cardd.server.rooms.room import DAMAGED, Room
from cardd.server.store.players import CLAIM_MINUTES

_Overlay = Literal[
    "menu", "rules", "about", "link", "preferences", "sheet", "people", "reclaim",
    "leave", "resign", "end", "remove", "agree",
]  # fmt: skip
_RESTORED: tuple[_Overlay, ...] = ("menu", "rules", "about", "link", "preferences", "people")
_QUESTIONS = ("leave", "resign", "end", "remove", "agree")

_BACK = button("room:back", BACK.label, "esc")
_RETURN = button("room:return", "Return to the table", "enter")
_CLOSE = button("room:end", "Close the table", "e", "What was played is kept.", "bad")
# Those who came at different times have different logs, until the older lines have scrolled away.
_SPECTATOR_SCENES_KEPT = 16


class TablePage(Page):
    """A table as one person sees it. An overlay, such as the menu, covers the game."""

    has_screen = True

    def __init__(self, screen: Navigator, room: Room, log: TableLog, liked: Preferences) -> None:
        super().__init__(screen)
        self._hosted, self.code, self._log = room.hosted, room.table.code, log
        seat, match = room.table.seated.get(self.player), room.match
        self._update = SeatUpdate(room.table, match, (), seat, (), {}, *decision(match, seat))
        self._board, self._preferences = Board(liked.game, log, self._update), liked
        self._automatic_turn = 0
        self._overlay: _Overlay | None = None
        self._level = (
            screen.bot_level if screen.bot_level in room.hosted.bots else room.hosted.usual_bot
        )
        self._heard = self._shown_result = False
        self._last_word = self._to_remove = self._claim = ""
        self._audience = room.audience
        self._hints = Hints(liked.game)
        self._sheet: list[AnyWidget] = []

    @property
    def _link(self) -> str:
        return (url := self.screen.site_url) and f"{url}/t/{self.code}"

    @classmethod
    async def load(cls, screen: Navigator, room: Room) -> Self:
        """The page, as one of the room's watchers. Call it in the room's task."""
        match, seat = room.match, room.table.seated.get(screen.client.player)
        liked = Preferences(screen.client, room.hosted.game)
        if seat is not None:  # Spectators share their scenes.
            await liked.load()
        log = TableLog(liked.game)
        # A game that has only just begun is heard as it happens, so that its deal is seen.
        talked = any(line.moves for line in room.audience.chat)
        just_begun = match is not None and match.tally.moves == 1 and not talked
        await log.recall(room, seat, with_events=not just_begun)
        page = cls(screen, room, log, liked)
        room.audience.add(page, match.events(seat) if match and just_begun else ())
        return page

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        if overlay in _RESTORED and not self._overlay and (overlay != "link" or self._link):
            self._overlay = overlay

    def close(self) -> None:
        self.screen.client.rooms.unwatch(self.code, self)

    # What the room tells

    def on_update(self, update: SeatUpdate) -> None:
        if not update.all_is_well and update.match and menu.is_away(update):
            # Its turns are the stand-in's or the clock's, and are over before they can be taken.
            others = [seat for seat in update.match.deciding if seat != update.seat]
            update = replace(update, match=replace(update.match, deciding=others), deciding=False)
        self._update, self._heard = update, True
        self._board.on_update(update)
        attendance = update.attendance
        if attendance.agreed and self.player in attendance.present - set(attendance.agreed):
            self._overlay = "agree"
        elif self._overlay in _QUESTIONS and (self._overlay == "agree" or update.table.result):
            self._overlay = None
        result, match = update.table.result, update.match
        if result and not self._shown_result and not (match and match.tally.lineups):
            self._shown_result = True
            self._log.add(table_status.standings(result))
        if not (update.deciding and self._move_automatically()):
            self._refresh()

    def _move_automatically(self) -> bool:
        """Starts the move that their preferences make, unless their time has last run out."""
        update = self._update
        if self._board.game.preferences is None or update.turn == self._automatic_turn:
            return False
        if not (update.match and update.deciding and update.seat is not None):
            return False
        sitter = update.table.sitter(update.seat)
        action = self._board.game.automatic_action(update.match.sight(update.seat))
        if action is None or sitter.timeouts or sitter.away:
            return False
        self._automatic_turn, move = update.turn, MakeMove(turn=update.turn, action=action)
        self.screen.client.rooms.task(self.code).submit(self.player, move, self._refresh)
        return True

    def on_chat(self, line: ChatLine) -> None:
        self._log.add_chat(line)
        if line.speaker:
            # Even under TLS, a delta's size would tell whether the words repeat a secret.
            self.screen.send_next_whole()
            self._refresh()

    def on_dismissal(self, code: Code, message: str) -> None:
        self._last_word, self._overlay = message, None
        self._update = replace(self._update, match=None, turn=0, deciding=False)
        self._refresh()

    def _refresh(self) -> None:
        if self._overlay:
            self._log.forget_backlog()
            self._board.skip_motions()
        update = self._update
        if self._heard and update.match and update.seat is None and not self._overlay:
            self._show_to_spectator()
        elif self._heard:
            self.screen.show()

    def _show_to_spectator(self) -> None:
        """Sends the scene of another spectator who has seen the same, or else draws one."""
        screen, log, board = self.screen, self._log, self._board
        if screen.in_request:
            return
        key = self.player == self._update.table.host, log.cache_key(), board.cache_key()
        cached = self._update.shared.setdefault("scenes", deque(maxlen=_SPECTATOR_SCENES_KEPT))
        for other, view, shown in cached:
            if other == key:
                log.mark_read()
                board.mark_drawn(view)
                screen.send(shown)
                return
        if shown := screen.show():
            cached.append((key, board.last_view, shown))

    # Drawing

    def draw(self) -> Scene:
        scene = self._draw_overlay(self._overlay) if self._overlay else self._draw_table()
        scene.stamp, scene.your_turn = self._update.turn, self._update.is_asked
        if self._update.match:
            scene.timers = table_status.timers(self._update)
        return scene

    def _draw_table(self) -> Scene:
        update, log = self._update, self._log.widget()
        table = update.table
        motions: list[Motion] = []
        body: AnyWidget
        hints = self._hints.exist and self._hints.are_allowed(table)
        keys = menu.bottom_line(update, self.player, hints)
        if update.match:
            (body, prompt), motions = self._board.draw(log)
            prompt = table_status.prompt_at_table(update, self.player, prompt)
            if table.status == "over" and (extras := menu.extras_at_hand(update)):
                body = Column([body, Row(extras)])  # The bottom line is full by then.
        elif table.status != "waiting" or self._last_word:
            words = "This table has closed." if table.is_closed else DAMAGED
            body, prompt = Text(self._last_word or words), ""
            running, begun = table.status != "over", table.seats_at_start > 0
            may_close = running and not self._last_word and self.player in table.members
            keys = [*[_CLOSE] * may_close, *[menu.REPLAY] * (begun and not running)]
            keys += [menu.LOBBY, QUIT]
        else:
            body, prompt = table_status.waiting_room(
                self._hosted, update, self.player, self._level, self._link
            )
        title = self._hosted.game.title
        watching = " · watching" if update.seat is None else ""
        return Scene(
            page=f"table/{self.code}",
            stamp=0,
            title=f"{title} · table {self.code}{watching}{' · hints on' * hints}",
            body=body,
            log=log,
            prompt=prompt,
            menu=keys,
            motions=motions,
            private=self._board.private,
            over=table.status == "over",
        )

    def _draw_overlay(self, overlay: _Overlay) -> Scene:
        address, hosted, update = f"table/{self.code}/{overlay}", self._hosted, self._update
        prompt = "It is your turn at the table." if update.is_asked else ""
        if overlay == "rules":
            scene = help_scene(address, hosted.game, update.table.options, prompt)
            scene.menu = [_BACK]
            return scene
        if overlay == "menu":
            body = Column([_RETURN, *self._menu_choices()], "start")
        elif overlay == "people":
            seated = [sitter.name for sitter in update.table.sitters if not sitter.left]
            names = [*seated, *sorted(self._audience.connected.players), *update.table.invited]
            others = [name for name in names if name and name != self.player]
            body = menu.names_to_pick("Remove whom?", "remove", others)
        elif overlay == "reclaim":
            body = self._reclaim()
        elif overlay == "link":
            lines: list[AnyWidget] = [qr_code(self._link), Text(self._link, "strong")]
            body, prompt = Column(lines), prompt or "Scan it, type a name, and you are seated."
        elif overlay == "preferences":
            body = Column([_RETURN, Text(""), *self._preferences.fields()], "start")
        elif overlay == "sheet":
            body = Column(self._sheet)
        elif overlay == "about":
            body = table_status.about(hosted, update, self.player)
        else:
            body = self._question(overlay)
        title = f"{hosted.game.title} · table {self.code}"
        return Scene(
            page=address, stamp=0, title=title, body=body, prompt=prompt, menu=[_BACK], scrolls=True
        )

    def _menu_choices(self) -> list[Button | Field]:
        update = self._update
        return menu.menu_choices(self._hosted, update, self.player, bool(self._link), self._level)

    def _reclaim(self) -> Column:
        """A code makes its holder that player everywhere, so only the server's host gets one."""
        if not same_name(self.player, self.lobby.settings.admin):
            return menu.question(
                "Only the server's host can give a name back.",
                'They run "cardd reclaim NAME", or start cardd with --admin and their own name'
                " to do it from this menu.",
                (),
            )
        if not self._claim:
            return menu.names_to_pick("Whose name?", "reclaim", menu.absentees(self._update))
        how = f"They choose I have a code, within {CLAIM_MINUTES} minutes. It works once."
        return menu.question(self._claim, how, ())

    def _question(self, overlay: _Overlay) -> Column:
        update = self._update
        match overlay:
            case "resign":
                return menu.question_to_resign(
                    self._board.resign_warning(), self._board.offers_to_resign()
                )
            case "leave":
                return menu.question_to_leave(update, self.player)
            case "end":
                return menu.question_to_end(update, self.player)
            case "agree":
                return menu.question_to_agree(update)
        costly = menu.question_to_remove(update, self._to_remove)
        return costly or menu.question(f"Remove {quote(self._to_remove)}?", "")

    # Input

    async def typed(self, text: str) -> bool:
        scene = self.screen.scene
        if self._update.match and not self._overlay and self._board.look_up(text):
            return False
        if self._overlay or self._update.match is None or self._update.table.status == "over":
            picked = find_widget(text, pickables(scene)) or self._find_in_menu(text)
            if picked:
                return await self.pick(picked, scene.stamp)
            if self._overlay or self._update.table.status == "over":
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
        choices = self._menu_choices()
        choices += [menu.REMOVE_BY_NAME] * (menu.REMOVE in choices)
        # On one's turn a bare "end" is a move, if it is anything.
        is_a_move = self._update.deciding and not self._overlay and text.strip().lower() == "end"
        picked = find_widget(text, choices) if len(text.strip()) > 2 and not is_a_move else None
        if picked == Picked(menu.LOCK.id):
            raise RefusalError("Open the menu, and choose Password there.", Code.UNREADABLE)
        return picked

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget == QUIT.id:
            return False
        if self._overlay == "preferences" and await self._preferences.enter(picked):
            self._board.game = self._log.game = self._preferences.game
            self._hints = Hints(self._preferences.game)
            self._move_automatically()
            return False
        if picked.widget.startswith("room:extra:"):
            return await self._extra(picked.widget.removeprefix("room:extra:"), picked.text)
        if picked.widget.startswith("room:file:"):
            extension = picked.widget.removeprefix("room:file:")
            self.screen.send_file(await self._stored().export(extension))
            return False
        if picked.widget.startswith("room:") and picked.widget != menu.TYPE.id:
            await self._choose(picked.widget.removeprefix("room:"), picked.text)
            return False
        if stamp != self._update.turn:
            raise RefusalError("That choice came too late.", Code.STALE)
        if picked.widget == menu.TYPE.id:
            return await self.typed(picked.text)
        return await self._move(picked)

    def read_move(self, picked: Picked, stamp: int) -> Action | Draft | Reload | None:
        """What the game makes of a pick, if `pick` would ask it. A draft is kept."""
        is_the_rooms = picked.widget == QUIT.id or picked.widget.startswith("room:")
        if is_the_rooms or self._overlay or stamp != self._update.turn:
            return None
        self._check_own_turn()
        return self._board.read(picked)

    def _stored(self) -> StoredGame:
        return StoredGame(self.lobby.store, self._hosted, self._update.table, self._update.seat)

    async def _extra(self, name: str, text: str) -> bool:
        """One of the game's own choices: a sheet to look at, or a move that needs no turn."""
        update, self._overlay = self._update, None
        extra: Extra | None = next((one for one in update.extras if one.control.id == name), None)
        if extra is None or update.match is None:
            raise RefusalError("That choice came too late.", Code.STALE)
        if extra.sheet:
            draw = partial(extra.sheet, self._board.stage())
            save = button(f"room:file:{extra.file}", f"Save as {extra.file.upper()}", "s")
            self._sheet = [await self._stored().draw(draw, update.match.tally.moves)]
            self._sheet += [Text(""), save] if extra.file else []
            self._overlay = "sheet"
            return False
        await self._send(update.turn, self._board.read(Picked(name, text)))
        return True

    async def _send(self, turn: int, action: object) -> None:
        await self.screen.client.send(self.code, MakeMove(turn=turn, action=action))

    def _check_own_turn(self) -> None:
        update = self._update
        if update.seat is None:
            raise RefusalError("You are watching, and have no seat.", Code.NOT_ALLOWED)
        if update.table.status == "paused":
            raise RefusalError("The game is paused.", Code.NOT_YOUR_TURN)
        if not update.deciding:
            raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)

    async def _hint(self) -> None:
        self._check_own_turn()
        turn, lines = self._update.turn, await self._hints.give(self._update)
        if turn != self._update.turn:
            raise RefusalError("That hint came too late.", Code.STALE)
        self._log.add(lines)

    async def _move(self, entry: Picked | str) -> bool:
        self._check_own_turn()
        update, meaning = self._update, self._board.read(entry)
        if meaning is None and isinstance(entry, str):
            picked = find_widget(entry, pickables(self.screen.scene))
            if picked is None:
                raise not_understood(entry)
            meaning = self._board.read(picked)
        if isinstance(meaning, Reload):
            make, catalog, name = meaning.action, self.lobby.catalog, self._hosted.game.name
            meaning = await trio.to_thread.run_sync(
                lambda: make(catalog.read_again(name)), limiter=GAME_THREADS
            )
        if not isinstance(meaning, Action):
            return False
        await self._send(update.turn, meaning)
        return True

    async def _choose(self, command: str, text: str) -> None:
        screen, code, asked, self._overlay = self.screen, self.code, self._overlay, None
        pages = {
            "lobby": "lobby",
            "again": f"new/{self._hosted.game.name}",
            "sit": f"join/{code}",
            "rematch": f"rematch/{code}",
            "replay": f"replay/{code}",
            "follow": f"table/{self._update.table.rematch}",
        }
        if command.startswith(("remove:", "reclaim:")):
            command, text = command.split(":", 1)
        match command:
            case "menu" | "rules" | "about" | "link" | "preferences":
                self._overlay = command
            case "leave" | "resign" | "end" if self._update.match:
                if command == "resign" and self._update.seat is not None:
                    # It may take a search, which the game then remembers for the scene.
                    warn, stage = self._hosted.game.resign_warning, self._board.stage()
                    await trio.to_thread.run_sync(warn, stage, limiter=GAME_THREADS)
                self._overlay = command
            case "remove" if not text:
                self._overlay = "people"
            case "reclaim":
                self._overlay, self._claim = "reclaim", ""
                is_admin = same_name(self.player, self.lobby.settings.admin)
                if is_admin and text in menu.absentees(self._update):
                    self._claim = await self.lobby.store.players.new_claim(text)
            case "remove" if menu.question_to_remove(self._update, text):
                self._overlay, self._to_remove = "remove", text
            case "back" if asked == "agree":
                await screen.client.run(messages.PlayOn(room=code))
            case "hint":
                await self._hint()
            case "level":
                self._hosted.check_bot(text.lower())
                self._level, self._overlay = text.lower(), asked
            case "add_bot" | "fill":
                for _ in range(
                    self._hosted.free_seats(self._update.table) if command == "fill" else 1
                ):
                    await screen.client.run(messages.AddBot(room=code, level=self._level))
            case _ if command.startswith("offer:"):
                self._check_own_turn()
                offer = self._board.offers_to_resign()[command.removeprefix("offer:")]
                await self._send(self._update.turn, offer)
            case _ if command in pages:
                await screen.open(pages[command])
            case _:
                if asked and command == "yes":
                    command, text = asked, self._to_remove
                request = menu.request_for(command, text, self._update)
                if request:
                    await screen.client.run(request)
                if isinstance(request, messages.Leave):
                    await screen.open("lobby")
