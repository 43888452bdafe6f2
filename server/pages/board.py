"""The game's part of a table's page: its picture, its motions, and a person's unfinished move."""

from typing import Any

from msgspec.structs import replace

from cardd.core.game import Action, Draft, Event, Picked, Picture, Stage
from cardd.core.match import AnyGame
from cardd.protocol.scene import Log, Motion
from cardd.server.pages.table_log import TableLog
from cardd.server.rooms.audience import News


class Board:
    def __init__(self, game: AnyGame, log: TableLog, news: News) -> None:
        self._game, self._log, self._news = game, log, news
        self._names = news.table.shown_names(game) if news.match else ()
        self._draft: Any = None
        self.last_view: Any = None
        self.private = False
        # Each fresh event, with the count of fresh log lines before it and after it.
        self._fresh: list[tuple[Event, int, int]] = []

    def hear(self, news: News) -> None:
        if (news.seat, news.turn) != (self._news.seat, self._news.turn):
            self._draft = None
        if news.match and news.table is not self._news.table:
            self._names = news.table.shown_names(self._game)
        self._news = news
        if "narration" not in news.shared:
            narrate = self._game.narrate
            news.shared["narration"] = [narrate(one, self._names, news.seat) for one in news.events]
        for event, lines in zip(news.events, news.shared["narration"], strict=True):
            lines_before = self._log.fresh
            self._log.add(lines)
            self._fresh.append((event, lines_before, self._log.fresh))

    def skip_motions(self) -> None:
        self.mark_drawn(None)

    def mark_drawn(self, view: Any) -> None:
        self._fresh, self.last_view = [], view

    def likeness(self) -> object:
        """Two boards with the same news, no draft and equal likeness draw the same."""
        return self._fresh, self.last_view

    def draw(self, log: Log) -> tuple[Picture, list[Motion]]:
        stage, motions = self._stage(), []
        for index, (_, lines_before, lines_after) in enumerate(self._fresh):
            for motion in self._game.motions(stage, index):
                # An event's own lines are read during a hold, but would spoil a move or a flip.
                told = lines_after if motion.kind == "hold" else lines_before
                motions.append(replace(motion, untold=log.fresh - told))
        self.mark_drawn(stage.view)
        self.private = stage.seat is not None and self._game.is_private(stage.view)
        return self._game.scene(stage), motions

    def read(self, entry: Picked | str) -> Action | Draft | None:
        """What the game makes of a pick or of typed words. A draft is kept."""
        meaning: Action | Draft | None = self._game.parse(self._stage(), entry)
        if isinstance(meaning, Draft):
            self._draft = meaning.value
        return meaning

    def look_up(self, text: str) -> bool:
        """Whether the words were a question for the game, whose answer is now in the log."""
        lines = self._game.look_up(self._stage(), text)
        self._log.add(lines)
        return bool(lines)

    def _stage(self) -> Stage[Any, Any]:
        news = self._news
        assert news.match
        fresh = [event for event, _, _ in self._fresh]
        return news.match.stage(news.seat, self._names, self._draft, fresh, self.last_view)
