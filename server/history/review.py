"""The review of a finished game: each player's performance and mistakes, and a graph of it."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

import trio

from cardd.core.game import Game, Verdict
from cardd.core.match import AnyGame
from cardd.server.history.timeline import Steps

log = logging.getLogger(__name__)

PR_MEANS = "PR is 500 × the mean cost of a decision: the lower, the better."
BLUNDER = 0.08
"""The least cost of a mistake that counts as a blunder."""
WORST_KEPT = 5
MAX_STEPS = 10_000
MAX_SECONDS = 120
_SECONDS_IN_ONE_GO = 0.1
_RATING_SCALE = 500

# All reviews take turns in one thread, so that they leave the other cores to running games.
_THREAD = trio.CapacityLimiter(1)


def can_review(game: AnyGame) -> bool:
    return type(game).review is not Game.review


def can_show_mistakes(game: AnyGame) -> bool:
    return type(game).state_at is not Game.state_at


def is_mistake(verdict: Verdict) -> bool:
    return verdict.cost > 0 and bool(verdict.best)


def worst(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Each seat's costliest mistakes, by seat and the costliest first."""
    slips: dict[int, list[Verdict]] = {}
    for verdict in filter(is_mistake, verdicts):
        slips.setdefault(verdict.seat, []).append(verdict)
    return [
        slip
        for seat in sorted(slips)
        for slip in nlargest(WORST_KEPT, slips[seat], key=lambda slip: slip.cost)
    ]


class Performance(NamedTuple):
    """One player's game: by kind, how many `decisions` they had and what they `lost` in them."""

    decisions: dict[str, int]
    lost: dict[str, float]
    luck: float

    @classmethod
    def of(cls, verdicts: Sequence[Verdict], seat: int) -> "Performance":
        own = [verdict for verdict in verdicts if verdict.seat == seat]
        kinds = sorted({verdict.kind for verdict in verdicts} - {""})
        costs = {kind: [one.cost for one in own if one.kind == kind] for kind in kinds}
        return cls(
            {kind: len(costs[kind]) for kind in kinds},
            {kind: sum(costs[kind]) for kind in kinds},
            sum(verdict.luck for verdict in own),
        )

    def rating(self, kind: str | None = None) -> float | None:
        """The performance rating, in all or for one kind. None if there was no such decision."""
        kinds = [each for each in self.decisions if kind in (None, each)]
        count = sum(self.decisions[each] for each in kinds)
        return _RATING_SCALE * sum(self.lost[each] for each in kinds) / count if count else None


def show_rating(rating: float | None) -> str:
    return "–" if rating is None else f"{rating:.1f}"


def performance_table(names: Sequence[str], verdicts: Sequence[Verdict]) -> list[list[str]]:
    """A row of headings and one for each player, or nothing if no decision is rated."""
    players = [Performance.of(verdicts, seat) for seat in range(len(names))]
    if not (kinds := list(players[0].decisions)):
        return []
    return [
        ["Player", "PR", *map(str.capitalize, kinds), "Luck"],
        *(
            [
                name,
                *(show_rating(player.rating(kind)) for kind in (None, *kinds)),
                f"{player.luck:+.2f}",
            ]
            for name, player in zip(names, players, strict=True)
        ),
    ]


class Graph(NamedTuple):
    """How the first seat's outlook went: as per cent, if all its values are chances."""

    title: str
    values: list[float]
    is_chance: bool

    @classmethod
    def of(cls, names: Sequence[str], verdicts: Sequence[Verdict]) -> "Graph":
        values = [verdict.outlook for verdict in verdicts if verdict.outlook is not None]
        if all(0 <= round(value, 6) <= 1 for value in values):
            percents = [round(100 * value, 1) for value in values]
            return cls(f"Chance that {names[0]} wins, in %", percents, True)
        return cls(f"Lead of {names[0]}", [round(value, 2) for value in values], False)

    def thinned(self, most: int) -> list[float]:
        """No more than so many values, evenly taken, with the first and the last."""
        last = len(self.values) - 1
        if last < most:
            return self.values
        return [self.values[round(index * last / (most - 1))] for index in range(most)]


def tell(slip: Verdict) -> str:
    return f"{slip.made}. Better: {slip.best}, by {slip.cost:.3f}."


class Review(NamedTuple):
    """A game's verdicts, each with the step at which it was told. `shortfall` says why they stop
    before the game does."""

    verdicts: list[Verdict]
    steps: list[int]
    shortfall: str = ""

    def step_of(self, verdict: Verdict) -> int:
        return self.steps[verdict.event]


async def review(game: AnyGame, timeline: Steps) -> Review:
    """Judges a game in a thread, a little at a time, so that it can be cancelled."""
    try:
        return await _review(game, timeline)
    except Exception:
        # Rules that have changed may fail in any way on an old game.
        log.exception("A game of %s cannot be reviewed", game.name)
        return Review([], [], "This game cannot be reviewed. The host's log has the cause.")


async def _review(game: AnyGame, timeline: Steps) -> Review:
    count = min(timeline.steps, MAX_STEPS)
    told = await timeline.events(count - 1, count)
    steps = [step for step, events in enumerate(told) for _ in events]
    verdicts: list[Verdict] = []
    coming = iter(game.review(timeline.options, [event for events in told for event in events]))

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
    shortfall = (
        f"The review stopped at its limit, after step {count:,}."
        " `cardd replay --review` does all of an exported game."
    )
    return Review(verdicts, steps, shortfall * (count < timeline.steps))


def in_background(work: Callable[[], Awaitable[None]]) -> trio.CancelScope:
    """Starts a page's work, which runs until it is done or the scope is cancelled."""
    scope = trio.CancelScope()

    async def run() -> None:
        with scope:
            try:
                await work()
            except Exception:
                log.exception("A review cannot be shown")

    trio.lowlevel.spawn_system_task(run)
    return scope
