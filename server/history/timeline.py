"""A finished game as steps to go through: the moves that told one seat something."""

import logging
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

import trio

from cardd.core.game import Event
from cardd.core.match import Match
from cardd.protocol.errors import Code, RefusalError
from cardd.server.history.exports import UNREADABLE
from cardd.server.history.stored_game import THREADS, StoredGame
from cardd.server.rooms.journal import replay_move

log = logging.getLogger(__name__)

MAX_BOOKMARKS = 64
_MOVES_IN_ONE_READ = 500
_LEAST_BETWEEN_BOOKMARKS = 25


class Steps(Protocol):
    """A game to go through: a stored one's `Timeline`, or a match file's."""

    @property
    def steps(self) -> int: ...

    @property
    def deals(self) -> Sequence[int]: ...

    @property
    def options(self) -> Any: ...

    def move_number(self, step: int) -> int: ...

    async def events(self, step: int, count: int) -> list[list[Event]]: ...

    async def match(self, step: int) -> Match | None: ...


class Timeline:
    """An index of a game's steps, with a few states to replay from. Moves stay in the store."""

    def __init__(self, stored_game: StoredGame) -> None:
        self._stored_game, self._codec = stored_game, stored_game.hosted.codec
        self._moves = 0
        self._steps = array("I")
        self.deals = array("I", [0])
        """The steps at which a deal begins. Moves before the first, such as buy-ins, join it."""
        self._has_dealt = False
        self._bookmarks: dict[int, Match] = {}
        self._latest: Match | None = None
        self._faithful = 0
        """How many moves are not known to give other events under today's rules."""

    @classmethod
    async def load(cls, stored_game: StoredGame) -> Self:
        timeline = cls(stored_game)
        try:
            await timeline._read(0, None, timeline._index)
        except UNREADABLE as error:
            # A table that was closed for its damage is shown as far as it can be read.
            if not (stored_game.table.is_closed and timeline._steps):
                raise timeline._unreadable(error) from None
        if not timeline._steps:
            raise timeline._unreadable("it has no moves")
        timeline._faithful = timeline._moves
        return timeline

    @property
    def steps(self) -> int:
        return len(self._steps)

    @property
    def options(self) -> Any:
        return self._stored_game.table.typed_options(self._stored_game.hosted.game)

    def move_number(self, step: int) -> int:
        return self._steps[step]

    async def events(self, step: int, count: int) -> list[list[Event]]:
        """The events of the last `count` steps up to this one, as they were stored."""
        found: deque[list[Event]] = deque(maxlen=count)

        def take(number: int, record: bytes) -> None:
            if (events := self._told(record)) or number == 0:
                found.append(events)

        await self._read(self._steps[max(0, step + 1 - count)], self._steps[step] + 1, take)
        return list(found)

    async def match(self, step: int) -> Match | None:
        """The game after a step, or None if today's rules do not lead there."""
        stop = self._moves if step == self.steps - 1 else self._steps[step] + 1
        if stop <= self._faithful:
            known = [*self._bookmarks.values(), *filter(None, [self._latest])]
            earlier = [match for match in known if match.tally.moves <= stop]
            self._latest = max(earlier, key=lambda match: match.tally.moves, default=None)
            await self._read(self._latest.tally.moves if self._latest else 0, stop, self._play)
        return self._latest if stop <= self._faithful else None

    def _index(self, number: int, record: bytes) -> None:
        events = self._told(record)
        if any(event.opens_deal for event in events):
            if self._has_dealt:
                self.deals.append(len(self._steps))
            self._has_dealt = True
        if number == 0 or events:
            self._steps.append(number)
        self._moves = number + 1

    def _told(self, record: bytes) -> list[Event]:
        told = self._codec.decode_move(record).told
        return [item.event for item in told if item.reaches(self._stored_game.seat)]

    def _play(self, number: int, record: bytes) -> None:
        if number >= self._faithful:
            return
        try:
            match, _ = replay_move(
                self._stored_game.hosted, self._stored_game.table, self._latest, record
            )
        except Exception as error:
            # Rules that have changed may fail in any way on an old game.
            log.info(
                "Room %s has no picture from move %d: %r",
                self._stored_game.table.code,
                number,
                error,
            )
            self._faithful = number
            return
        self._latest = match
        if number % max(_LEAST_BETWEEN_BOOKMARKS, self._moves // MAX_BOOKMARKS + 1) == 0:
            self._bookmarks[number] = match

    async def _read(self, start: int, stop: int | None, take: Callable[[int, bytes], None]) -> None:
        """Gives each stored move to `take`, in a thread."""

        def take_all(first: int, records: list[bytes]) -> None:
            for number, record in enumerate(records, first):
                take(number, record)

        while stop is None or start < stop:
            end = start + _MOVES_IN_ONE_READ
            records = await self._stored_game.store.moves(
                self._stored_game.table.code, start, min(end, stop or end)
            )
            if not records:
                return
            await trio.to_thread.run_sync(take_all, start, records, limiter=THREADS)
            start = end

    def _unreadable(self, cause: object) -> RefusalError:
        code = self._stored_game.table.code
        log.error("Room %s cannot be replayed: %s", code, cause)
        return RefusalError(
            f"The record of table {code} cannot be read. The host's log has the cause.", Code.FAULT
        )
