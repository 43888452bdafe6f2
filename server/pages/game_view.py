"""What one person sees of a game: its log, its picture and motions, and their unfinished move."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from heapq import merge
from typing import Any

from msgspec.structs import replace

from cardd.core.game import Action, Draft, Event, Picked, Picture, Reload, Stage
from cardd.core.match import AnyGame
from cardd.protocol.scene import Line, Log, Motion
from cardd.server.rooms.audience import ChatLine, SeatUpdate
from cardd.server.rooms.room import Room

LINES_KEPT = 100


class TableLog:
    """One person's log of a table: the game's events as they were told them, and the chat."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._lines: deque[Line] = deque()
        self.fresh = 0

    async def recall(self, room: Room, seat: int | None, with_events: bool) -> None:
        """Fills the log from the store. The current deal counts as fresh."""
        match, events = room.match, []
        if match and with_events:
            events = await room.journal.last_events(match, seat, LINES_KEPT)
        in_deal = len(match.events(seat)) if match else 0
        deal_begins = events[-in_deal][1] if 0 < in_deal <= len(events) else None
        names_at = cache(partial(room.table.shown_names, self.game))
        # A line of chat comes before the move whose number is its count of moves.
        chat = ((line.moves, line) for line in room.audience.chat)
        entries: Iterable[tuple[int, ChatLine | Event]] = merge(
            chat, events, key=lambda entry: entry[0]
        )
        for move, entry in entries:
            if entry is deal_begins:
                self.fresh = 0
            if isinstance(entry, ChatLine):
                self.add_chat(entry)
            else:
                self.add_event(entry, names_at(move), seat)

    def add_event(self, event: Event, names: Sequence[str], seat: int | None) -> None:
        self.add(self.game.narrate(event, names, seat))

    def add_chat(self, line: ChatLine) -> None:
        if line.speaker is None:
            self.add([Line(line.text, "quiet")])
        else:
            # No line of a game's begins so, which keeps chat from passing for one.
            self.add([Line(f"» {line.speaker}: {line.text}", "notice")])

    def add(self, lines: Sequence[Line]) -> None:
        self._lines += lines
        self.fresh += len(lines)

    def widget(self) -> Log:
        """Takes the fresh lines, all of which it holds, however many they are."""
        fresh = self.fresh
        self.mark_read()
        return Log(list(self._lines), fresh, id="log")

    def mark_read(self) -> None:
        while len(self._lines) > max(LINES_KEPT, self.fresh):
            self._lines.popleft()
        self.fresh = 0

    def cache_key(self) -> object:
        return self.fresh, tuple(self._lines)

    def forget_backlog(self) -> None:
        """Drops the older lines while the log is out of sight, so that it does not grow."""
        self.fresh = min(self.fresh, LINES_KEPT)
        while len(self._lines) > LINES_KEPT:
            self._lines.popleft()


class Board:
    """The game's part of a page, drawn from the updates of one seat."""

    def __init__(self, game: AnyGame, log: TableLog, update: SeatUpdate) -> None:
        self.game, self._log, self._update = game, log, update
        self._names = update.table.shown_names(game) if update.match else ()
        self._draft: Any = None
        self.last_view: Any = None
        self.private = False
        # Each fresh event, with the count of fresh log lines before it and after it.
        self._fresh: list[tuple[Event, int, int]] = []

    def on_update(self, update: SeatUpdate) -> None:
        if (update.seat, update.turn) != (self._update.seat, self._update.turn):
            self._draft = None
        if update.match and update.table is not self._update.table:
            self._names = update.table.shown_names(self.game)
        self._update = update
        if "narration" not in update.shared:
            narrate = self.game.narrate
            update.shared["narration"] = [
                narrate(one, self._names, update.seat) for one in update.events
            ]
        for event, lines in zip(update.events, update.shared["narration"], strict=True):
            lines_before = self._log.fresh
            self._log.add(lines)
            self._fresh.append((event, lines_before, self._log.fresh))

    def skip_motions(self) -> None:
        self.mark_drawn(None)

    def mark_drawn(self, view: Any) -> None:
        self._fresh, self.last_view = [], view

    def cache_key(self) -> object:
        """What, with the update and no draft, decides what is drawn."""
        return self._fresh, self.last_view

    def draw(self, log: Log) -> tuple[Picture, list[Motion]]:
        stage, motions = self.stage(), []
        for index, (_, lines_before, lines_after) in enumerate(self._fresh):
            for motion in self.game.motions(stage, index):
                # An event's own lines are read during a hold, but would spoil a move or a flip.
                told = lines_after if motion.kind == "hold" else lines_before
                motions.append(replace(motion, untold=log.fresh - told))
        self.mark_drawn(stage.view)
        self.private = stage.seat is not None and self.game.is_private(stage.view)
        return self.game.scene(stage), motions

    def read(self, entry: Picked | str) -> Action | Draft | Reload | None:
        """What the game makes of a pick or of typed words. A draft is kept."""
        meaning: Action | Draft | Reload | None = self.game.parse(self.stage(), entry)
        if isinstance(meaning, Draft):
            self._draft = meaning.value
        return meaning

    def look_up(self, text: str) -> bool:
        """Whether the words were a question for the game, whose answer is now in the log."""
        lines = self.game.look_up(self.stage(), text)
        self._log.add(lines)
        return bool(lines)

    def resign_warning(self) -> str:
        return self.game.resign_warning(self.stage())

    def offers_to_resign(self) -> Mapping[str, Action]:
        return self.game.offers_to_resign(self.stage()) if self._update.deciding else {}

    def stage(self) -> Stage[Any, Any]:
        update = self._update
        assert update.match
        fresh = [event for event, _, _ in self._fresh]
        return update.match.stage(update.seat, self._names, self._draft, fresh, self.last_view)
