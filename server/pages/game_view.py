"""What one person sees of a game: its log, its picture and motions, and their unfinished move."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from heapq import merge
from itertools import repeat
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from cardd.core.game import Action, Draft, Event, Picked, Picture, Reload, Stage
from cardd.core.match import AnyGame
from cardd.protocol.frames import encode
from cardd.protocol.scene import Line, Log, Motion
from cardd.server.rooms.audience import ChatLine, SeatUpdate
from cardd.server.rooms.room import Room

LINES_KEPT = 100
_HEADER_BYTES = 5


def _list_header(length: int) -> bytes:
    return b"\xdd" + length.to_bytes(_HEADER_BYTES - 1, "big")


class TableLog:
    """One person's log of a table: the game's events as they were told them, and the chat."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        # Each line is encoded once, and not for each of the many scenes that repeat it.
        self._packed = _list_header(0)
        self._added: list[bytes] = []
        self._sizes: list[int] = []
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
        for line in map(encode, lines):
            self._added.append(line)
            self._sizes.append(len(line))
        self.fresh += len(lines)

    def widget(self) -> Log:
        """Takes the fresh lines, all of which it holds, however many they are.

        They are already encoded, so the widget can only be sent.
        """
        fresh = self.fresh
        if self._added or fresh or len(self._sizes) > LINES_KEPT:
            self.mark_read()
        lines: Any = Raw(self._packed)
        return Log(lines, fresh, id="log")

    def mark_read(self) -> None:
        self._keep(max(LINES_KEPT, self.fresh))
        self.fresh = 0

    def cache_key(self) -> object:
        return self.fresh, self._packed, tuple(self._added)

    def forget_backlog(self) -> None:
        """Drops the older lines while the log is out of sight, so that it does not grow."""
        self.fresh = min(self.fresh, LINES_KEPT)
        self._keep(LINES_KEPT)

    def _keep(self, count: int) -> None:
        excess = max(0, len(self._sizes) - count)
        first = _HEADER_BYTES + sum(self._sizes[:excess])
        del self._sizes[:excess]
        lines = b"".join([self._packed, *self._added])[first:]
        self._packed, self._added = _list_header(len(self._sizes)) + lines, []


class Board:
    """The game's part of a page, drawn from the updates of one seat."""

    def __init__(self, game: AnyGame, log: TableLog, update: SeatUpdate) -> None:
        self.game, self._log, self._update = game, log, update
        self._names = tuple(update.table.shown_names(game)) if update.match else ()
        self._draft: Any = None
        self.last_view: Any = None
        self.private = False
        self._fresh: list[Event] = []
        # For each fresh event, the count of fresh log lines before it and after it.
        self._line_counts: list[tuple[int, int]] = []

    def on_update(self, update: SeatUpdate) -> None:
        earlier, self._update, log = self._update, update, self._log
        if self._draft is not None and (update.seat, update.turn) != (earlier.seat, earlier.turn):
            self._draft = None
        if update.match and update.table is not earlier.table:
            self._names = tuple(update.table.shown_names(self.game))
        narration = update.shared.get("narration")
        if narration is None:
            told = map(self.game.narrate, update.events, repeat(self._names), repeat(update.seat))
            narration = update.shared["narration"] = list(told)
        self._fresh += update.events
        for lines in narration:
            lines_before = log.fresh
            if lines:
                log.add(lines)
            self._line_counts.append((lines_before, log.fresh))

    def skip_motions(self) -> None:
        self.mark_drawn(None)

    def mark_drawn(self, view: Any) -> None:
        self._fresh, self._line_counts, self.last_view = [], [], view

    def cache_key(self) -> object:
        """What, with the update and no draft, decides what is drawn."""
        return self._fresh, self._line_counts, self.last_view

    def draw(self, log: Log) -> tuple[Picture, list[Motion]]:
        stage, motions = self.stage(), []
        for index, (lines_before, lines_after) in enumerate(self._line_counts):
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
        fresh = self._fresh.copy()
        return update.match.stage(update.seat, self._names, self._draft, fresh, self.last_view)
