"""A player's progress in one game: their performance in each match, and their blunders."""

from contextlib import suppress
from heapq import nlargest
from typing import Self

import msgspec
from msgspec import Struct

from cardd.core.game import Verdict
from cardd.core.match import AnyGame
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import PastGame
from cardd.server.history.review import BLUNDER, WORST_KEPT, Performance, is_mistake, review
from cardd.server.history.stored_game import StoredGame
from cardd.server.history.timeline import Timeline
from cardd.server.rooms.client import RoomClient

_MATCHES_KEPT = 100
_LATEST_GAMES_SEARCHED = 200


class Blunder(Struct):
    """A costly verdict, with how often it has been `missed` since, until it is `solved`."""

    verdict: Verdict
    missed: int = 0
    solved: bool = False


class Studied(Struct):
    """What is kept of one match's review."""

    room: str
    finished: float
    names: list[str]
    performance: Performance
    blunders: list[Blunder]


class Progress:
    """One player's reviewed matches, the oldest first. They are kept, so each is reviewed once."""

    def __init__(self, client: RoomClient, game: AnyGame) -> None:
        self.matches: list[Studied] = []
        self.waiting: list[PastGame] = []
        """Those still to be reviewed, the newest first."""
        self._client, self._game, self._store = client, game, client.lobby.store
        self._subject = f"progress/{game.name}"

    @classmethod
    async def load(cls, client: RoomClient, game: AnyGame) -> Self:
        self, store = cls(client, game), client.lobby.store
        # What cannot be read is worked out again.
        with suppress(msgspec.DecodeError):
            kept = await store.players.data(client.player, self._subject)
            self.matches = msgspec.json.decode(kept or b"[]", type=list[Studied])
        past, _ = await store.results.history(client.player, None, _LATEST_GAMES_SEARCHED)
        latest = [one for one in past if one.game == game.name][:_MATCHES_KEPT]
        known = {match.room for match in self.matches}
        self.waiting = [one for one in latest if one.room not in known]
        return self

    async def review_next(self) -> None:
        """Reviews the newest match that waits. A damaged one is left out."""
        with suppress(RefusalError):
            studied = await self._study(self.waiting[0])
            matches = sorted([*self.matches, studied], key=lambda one: one.finished)
            self.matches = matches[-_MATCHES_KEPT:]
            await self.save()
        del self.waiting[0]

    async def save(self) -> None:
        record = msgspec.json.encode(self.matches)
        await self._store.players.set_data(self._client.player, self._subject, record)

    def unsolved(self) -> list[tuple[Studied, Blunder]]:
        """The blunders to ask: the least often missed first, and of those the newest."""
        found = [(match, one) for match in reversed(self.matches) for one in match.blunders]
        return sorted((pair for pair in found if not pair[1].solved), key=lambda p: p[1].missed)

    async def _study(self, past: PastGame) -> Studied:
        stored = await StoredGame.open(self._client, past.room, None)
        timeline, sitter = await Timeline.load(stored), stored.table.sitter(past.seat)
        found = await review(stored.hosted.game, timeline)
        own = [
            one
            for one in found.verdicts
            if one.seat == past.seat
            and not sitter.has_stand_in(timeline.move_number(found.step_of(one)))
        ]
        costly = (one for one in own if is_mistake(one) and one.cost >= BLUNDER)
        blunders = [Blunder(one) for one in nlargest(WORST_KEPT, costly, key=lambda one: one.cost)]
        performance = Performance.of(own, past.seat)
        return Studied(past.room, past.finished, past.result.players, performance, blunders)
