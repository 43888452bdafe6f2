"""The replay viewer: a finished game, step by step, as one person was allowed to see it."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Self

import trio
from msgspec.structs import replace

from cardd.core.game import Event, Picked, Verdict
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import (
    AnyWidget,
    Column,
    Field,
    Grid,
    Line,
    Motion,
    Pickable,
    Scene,
    Text,
    walk,
)
from cardd.server.history import exports, review
from cardd.server.history.match_file import open_match_file
from cardd.server.history.review import Review, can_review, can_show_mistakes, is_mistake, tell
from cardd.server.history.stored_game import StoredGame
from cardd.server.history.timeline import Steps, Timeline
from cardd.server.pages import table_status
from cardd.server.pages.game_view import LINES_KEPT, Board, TableLog
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, QUIT, Navigator, Page, address_of, button, find_widget
from cardd.server.pages.preferences import Preferences
from cardd.server.pages.study import performance, show_mistake
from cardd.server.rooms.audience import SeatUpdate
from cardd.server.table import Table

_MOVES = (button("prev", "Prev", "p"), button("next", "Next", "n"))
_ENDS = (button("start", "Start", "s"), button("end", "End", "e"))
_MENU = button("menu", "Menu", "esc")
_WORST = button("worst", "Review", "w", "Ratings, luck and each player's worst plays.")
_RETURN = button("return", "Return to the replay", "enter")
_GO = Field("Go to", note="a step's number", id="go", pick=Pickable("g"))
_RULES = button("rules", "Rules", "?")
_PLACES = (
    _RULES,
    button("history", "History", "y"),
    button("lobby", "Lobby", "l"),
    QUIT,
)
_EXPORT_KEYS = "123456789"
_SLIP_KEYS = "abcdefghijklmnopqrstuvwxyz"
_AT_WORK = "Looking for the worst plays…"
_NO_PICTURE = "The rules have changed since this game. From here on there is only its log."


class ReplayPage(Page):
    """One step of a stored game, or an overlay on it: the menu, the rules or the review."""

    _log: TableLog

    def __init__(self, screen: Navigator, stored_game: StoredGame, playback: Steps) -> None:
        super().__init__(screen)
        self._stored_game, self._playback = stored_game, playback
        self._game = stored_game.hosted.game
        self._step = -1
        self._board: Board | None = None
        self._overlay = self._sent = ""
        self._reviewing: trio.CancelScope | None = None
        self._review: Review | None = None
        self._mistakes: dict[int, Verdict] = {}
        """By the step at which each was made."""
        self._shows_better = False

    @classmethod
    async def load(cls, screen: Navigator, stored_game: StoredGame) -> Self:
        return await cls(screen, stored_game, await Timeline.load(stored_game))._begin()

    @classmethod
    async def load_file(cls, screen: Navigator) -> Self:
        """The page for the file that `cardc replay` was given."""
        return await cls(screen, *await open_match_file(screen.client))._begin()

    async def _begin(self) -> Self:
        liked = Preferences(self.screen.client, self._game)
        await liked.load()
        self._game = liked.game
        await self._go_to(0)
        if can_review(self._game):
            self._reviewing = review.in_background(self._run_review)
        return self

    async def _run_review(self) -> None:
        self._review = found = await review.review(self._game, self._playback)
        self._mistakes = {found.step_of(one): one for one in filter(is_mistake, found.verdicts)}
        await trio.lowlevel.checkpoint_if_cancelled()
        self.screen.show()

    @property
    def _is_stored(self) -> bool:
        return isinstance(self._playback, Timeline)

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        if "step" in state:
            await self._go_to(self._target(Picked(_GO.id, state["step"])))
        if overlay in (_MENU.id, _RULES.id, _WORST.id):
            self._overlay = overlay

    def close(self) -> None:
        if self._reviewing:
            self._reviewing.cancel()

    async def _go_to(self, step: int) -> None:
        """Shows a step. Only one step forward has motions."""
        table, seat = self._table_at(step), self._stored_game.seat
        match = await self._playback.match(step)
        board = self._board if match and step == self._step + 1 else None
        *earlier, events = await self._playback.events(step, 1 if board else LINES_KEPT)
        if board is None:
            self._log = TableLog(self._game)
            for number, told in enumerate(earlier, step - len(earlier)):
                self._add_to_log(number, told)
                self._mark(number)
            self._log.fresh = 0
        jumped = board is None and self._step >= 0
        self._step, self._board, self._shows_better = step, board, False
        if match:
            # Someone who sat down later sees the start as a spectator.
            viewer = seat if seat is not None and seat < match.seats else None
            update = SeatUpdate(table, replace(match, deciding=()), (), viewer, events, {})
            self._board = board or Board(self._game, self._log, update)
            self._board.on_update(update)
            if board is None:
                self._board.skip_motions()
        else:
            self._add_to_log(step, events)
        self._mark(step)
        if table.result and step == self._playback.steps - 1:
            self._log.add(table_status.standings(table.result))
        if match and jumped:
            # With nothing new in the log, plain mode tells the picture and the step's number.
            self._log.fresh = 0

    def _table_at(self, step: int) -> Table:
        """The table with the stand-ins of that step, and not those of the game's end."""
        table, move = self._stored_game.table, self._playback.move_number(step)
        seats = [
            one and replace(one, handovers=tuple(at for at in one.handovers if at <= move))
            for one in table.seats
        ]
        return replace(table, seats=tuple(seats))

    def _names(self, step: int) -> Sequence[str]:
        return self._stored_game.table.shown_names(self._game, self._playback.move_number(step))

    def _add_to_log(self, step: int, events: list[Event]) -> None:
        names = self._names(step)
        for event in events:
            self._log.add_event(event, names, self._stored_game.seat)

    def _mark(self, step: int) -> None:
        if slip := self._mistakes.get(step):
            self._log.add([Line(f"?? {self._names(step)[slip.seat]}, {tell(slip)}", "bad")])

    def draw(self) -> Scene:
        table = self._stored_game.table
        state = {"step": str(self._step + 1)} if self._step else {}
        address = address_of(
            f"replay/{table.code}" if self._is_stored else "file", self._overlay, state
        )
        watching = " · as a spectator" if self._stored_game.seat is None and self._is_stored else ""
        title = f"{self._game.title} · replay of {table.code}{watching}"
        if self._overlay == "rules":
            return help_scene(address, self._game, table.options)
        if self._overlay == _WORST.id and self._reviewing:
            body, prompt = self._summary()
            return Scene(
                page=address,
                stamp=0,
                title=title,
                body=body,
                prompt=prompt,
                menu=[BACK],
                scrolls=True,
            )
        if self._overlay:
            return Scene(
                page=address,
                stamp=0,
                title=title,
                body=Column([_RETURN, *self._choices()], "start"),
                prompt=self._sent,
                menu=[BACK],
                scrolls=True,
            )
        log, motions = self._log.widget(), list[Motion]()
        body = Text(_NO_PICTURE, "notice")
        if self._board:
            picture, motions = self._board.draw(log)
            body = _without_picks(picture.body)
            if (slip := self._mistakes.get(self._step + 1)) and can_show_mistakes(self._game):
                body = show_mistake(self._game, self._board.stage(), slip, self._shows_better)
        deal = self._game.deal_name
        jumps = [button("prev_deal", f"Prev {deal}", "["), button("next_deal", f"Next {deal}", "]")]
        deals = jumps if len(self._playback.deals) > 1 else []
        # With all of them the line is full, and the rules are left to the menu.
        more = [*[_WORST] * bool(self._reviewing), *[_RULES] * (not (deals and self._reviewing))]
        return Scene(
            page=address,
            stamp=0,
            title=title,
            body=body,
            log=log,
            prompt=self._sent or self._whereabouts(),
            menu=[*_MOVES, *deals, *_ENDS, *more, _MENU],
            motions=motions,
        )

    def _summary(self) -> tuple[AnyWidget, str]:
        if self._review is None:
            return Text(_AT_WORK, "notice"), "A long match takes some seconds."
        names, worst = self._names(0), review.worst(self._review.verdicts)
        parts, keys = performance(names, self._review.verdicts), iter(_SLIP_KEYS)
        for seat, name in enumerate(names):
            cells: list[AnyWidget] = []
            for slip in worst:
                if slip.seat == seat:
                    # It leads to the step before, where the player had the choice.
                    step = self._review.step_of(slip)
                    cells += [
                        button(f"slip/{step}", f"Step {step:,}", next(keys, "")),
                        Text(tell(slip)),
                    ]
            slips = Grid(cells, 2) if cells else Text("No mistake was found.", "quiet")
            parts += [Text(f"Worst plays of {name}", "strong"), slips, Text("")]
        parts.append(Text(self._review.shortfall or self._game.cost_unit, "quiet"))
        return Column(parts, "start"), "Pick one to see it on the board." if worst else ""

    def _choices(self) -> list[AnyWidget]:
        extensions = exports.formats(self._stored_game.hosted) if self._is_stored else []
        formats = [
            button(f"export/{name}", f"Export {name}", _EXPORT_KEYS[place : place + 1])
            for place, name in enumerate(extensions)
        ]
        return [_GO, *formats, *_PLACES]

    def _whereabouts(self) -> str:
        steps, deals, result = (
            self._playback.steps,
            self._playback.deals,
            self._stored_game.table.result,
        )
        where = f"Step {self._step + 1:,} of {steps:,}"
        if len(deals) > 1:
            number = bisect_right(deals, self._step)
            where += f", {self._game.deal_name} {number:,} of {len(deals):,}"
        if result and self._step == steps - 1:
            return f"{where}. {table_status.verdict(result, self._stored_game.seat)}"
        if self._reviewing and self._review is None:
            return f"{where}. {_AT_WORK}"
        if slip := self._mistakes.get(self._step + 1):
            name = self._names(self._step + 1)[slip.seat]
            return f"Step {self._step + 1:,}. {name} chose {tell(slip)}"
        return f"{where}.{' To export, open the menu.' * self._is_stored}"

    async def typed(self, text: str) -> bool:
        """The menu's choices can be typed without opening it, and a number is a step."""
        if not self._overlay:
            if self._board and self._board.look_up(text):
                return False
            if text.strip().isdecimal():
                return await self.pick(Picked(_GO.id, text), 0)
            if picked := find_widget(text, self._choices()):
                return await self.pick(picked, 0)
        if text.strip().lower() == _WORST.id and self._reviewing:
            return await self.pick(Picked(_WORST.id), 0)
        if text.strip().lower() == "export" and self._is_stored:
            return await self.pick(
                Picked(f"export/{exports.formats(self._stored_game.hosted)[0]}"), 0
            )
        return await super().typed(text)

    async def pick(self, picked: Picked, stamp: int) -> bool:
        self._sent = ""
        match picked.widget.split("/"):
            case ["menu" | "rules" | "worst" as overlay]:
                self._overlay = overlay
            case ["back" | "return" | "quit"]:
                self._overlay = ""
            case ["history" | "lobby" as address]:
                await self.screen.open(address)
            case ["export", extension]:
                file = await self._stored_game.export(extension)
                self.screen.send_file(file)
                self._overlay, self._sent = "", f"Exported as {file.name}."
            case ["made" | "better" as shown]:
                self._shows_better = shown == "better"
            case ["slip", number]:
                await self._go_to(int(number) - 1)
                self._overlay = ""
            case _:
                await self._go_to(self._target(picked))
                self._overlay = ""
        return False

    def _target(self, picked: Picked) -> int:
        step, last, deals = self._step, self._playback.steps - 1, self._playback.deals
        if picked.widget == _GO.id:
            number = picked.text.strip().replace(",", "")
            if not (number.isdecimal() and len(number) < 12 and 1 <= int(number) <= last + 1):
                raise RefusalError(f"Give a step from 1 to {last + 1:,}.", Code.UNREADABLE)
            return int(number) - 1
        following = bisect_right(deals, step)
        target = {
            "next": min(step + 1, last),
            "prev": max(step - 1, 0),
            "next_deal": deals[following] if following < len(deals) else last,
            "prev_deal": deals[max(bisect_left(deals, step) - 1, 0)],
            "start": 0,
            "end": last,
        }[picked.widget]
        if target == step and picked.widget not in ("start", "end"):
            edge = "end" if picked.widget.startswith("next") else "start"
            raise RefusalError(f"This is the {edge} of the game.", Code.NOT_ALLOWED)
        return target


def _without_picks(body: AnyWidget) -> AnyWidget:
    """A copy with nothing to pick. A game may use one widget in many pictures."""
    body = deepcopy(body)
    for widget in walk(body):
        widget.pick = None
    return body
