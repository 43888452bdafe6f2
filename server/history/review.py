"""Each player's worst decisions in a finished game, for games that can judge them."""

import logging
import time
from collections.abc import Callable, Iterable
from heapq import nlargest

import msgspec
import trio

from cardd.core.game import Game, Verdict
from cardd.core.match import AnyGame
from cardd.server.history.stored_game import StoredGame
from cardd.server.history.timeline import Timeline

log = logging.getLogger(__name__)

WORST_KEPT = 5
MAX_STEPS = 10_000
MAX_SECONDS = 120
_SECONDS_IN_ONE_GO = 0.1

# All reviews take turns in one thread, so that they leave the other cores to running games.
_THREAD = trio.CapacityLimiter(1)


def can_review(game: AnyGame) -> bool:
    return type(game).review is not Game.review


def worst(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Each seat's costliest mistakes, by seat and the costliest first."""
    slips: dict[int, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.cost > 0:
            slips.setdefault(verdict.seat, []).append(verdict)
    return [
        slip
        for seat in sorted(slips)
        for slip in nlargest(WORST_KEPT, slips[seat], key=lambda slip: slip.cost)
    ]


def tell(slip: Verdict) -> str:
    return f"{slip.made}. Better: {slip.best}, by {slip.cost:.3f}."


class Review:
    """A background search for a game's worst plays. It calls `on_done` unless cancelled."""

    def __init__(
        self, stored_game: StoredGame, timeline: Timeline, on_done: Callable[[], object]
    ) -> None:
        self.at_work = True
        self.slips: dict[int, Verdict] = {}
        """The worst, in order, by the step at which each was made."""
        self.shortfall = ""
        """Why not all of the game was reviewed."""
        self._scope = trio.CancelScope()
        trio.lowlevel.spawn_system_task(self._run, stored_game, timeline, on_done)

    def cancel(self) -> None:
        self._scope.cancel()

    async def _run(
        self, stored_game: StoredGame, timeline: Timeline, on_done: Callable[[], object]
    ) -> None:
        with self._scope:
            try:
                await self._judge(stored_game, timeline)
            except Exception:
                # Rules that have changed may fail in any way on an old game.
                log.exception("Room %s cannot be reviewed", stored_game.table.code)
                self.shortfall = "This game cannot be reviewed. The host's log has the cause."
            self.at_work = False
            await trio.lowlevel.checkpoint_if_cancelled()
            try:
                on_done()
            except Exception:
                log.exception("The review of room %s cannot be shown", stored_game.table.code)

    async def _judge(self, stored_game: StoredGame, timeline: Timeline) -> None:
        game, count = stored_game.hosted.game, min(timeline.steps, MAX_STEPS)
        told = await timeline.events(count - 1, count)
        steps = [step for step, events in enumerate(told) for _ in events]
        verdicts: list[Verdict] = []
        options = msgspec.convert(stored_game.table.options, game.options_type)
        coming = iter(game.review(options, [event for events in told for event in events]))

        def judge_some() -> bool:
            """Whether there may be more."""
            began = time.monotonic()
            for verdict in coming:
                verdicts.append(verdict)
                if time.monotonic() - began >= _SECONDS_IN_ONE_GO:
                    return True
            return False

        deadline = time.monotonic() + MAX_SECONDS
        while await trio.to_thread.run_sync(judge_some, limiter=_THREAD):
            if time.monotonic() >= deadline:
                count = steps[verdicts[-1].event] + 1
                break
        self.slips = {steps[slip.event]: slip for slip in worst(verdicts)}
        if count < timeline.steps:
            self.shortfall = (
                f"The review stopped at its limit, after step {count:,}."
                " `cardd replay --review` does all of an exported game."
            )
