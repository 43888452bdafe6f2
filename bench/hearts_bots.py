"""The kit's bot at hearts: each level against the one below, and `hard` against OpenSpiel's."""

import time
from math import sqrt
from statistics import fmean, stdev

import pyspiel
import rich
from rich.table import Table

from bench._compare import duration
from cardd.core.chance import derive_key
from cardd.core.games.hearts import Hearts, Options
from cardd.core.kit.table import Choose
from cardd.core.match import Match
from tests.support.spiel import Mirror

GAME = Hearts()
PEER = "OpenSpiel"
# Its points run from 0 to 26.
_EXPLORATION = 10.0


class Duel:
    """Two seats against two. Each deal is played twice, with the seats swapped."""

    def __init__(self, first: str, second: str) -> None:
        self.levels = first, second
        self.times: tuple[list[float], list[float]] = [], []
        self._simulations = 2000

    def lead(self, seed: int) -> float:
        """The points a seat by which the first level took fewer."""
        return fmean(self._play(seed, first_seat) for first_seat in (0, 1))

    def _play(self, seed: int, first_seat: int) -> float:
        match, _ = Match.start(GAME, Options(goal=1), [None] * 4, derive_key("hearts", seed))
        mirror = Mirror("hearts", match.state)
        while not match.over:
            seat = match.deciding[0]
            side, sight = (seat + first_seat) % 2, match.sight(seat)
            action, start = sight.legal[0], time.thread_time()
            if PEER in self.levels and sight.view.phase == "pass":
                # The peer's search crashes during the pass, so both sides pass by rule of thumb.
                action = Choose(GAME.guess(sight.view, seat, [one.choice for one in sight.legal]))
            elif len(sight.legal) > 1:
                if self.levels[side] == PEER:
                    action = self._peer(mirror, seed)
                else:
                    action = GAME.bot_levels()[self.levels[side]](sight, match.bot_chance(seat))
                self.times[side].append(time.thread_time() - start)
            mirror.apply(action.choice)
            match, _ = match.play(seat, action)
        if PEER in self.levels:
            # After each deal, the peer's effort is set so that both sides use the same CPU time.
            self._simulations *= (sum(self.times[0]) / sum(self.times[1])) ** 0.5
        scores = match.state.scores
        return fmean(scores[1 - first_seat :: 2]) - fmean(scores[first_seat::2])

    def _peer(self, mirror: Mirror, seed: int) -> Choose:
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        best = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        bot = pyspiel.ISMCTSBot(seed, evaluator, _EXPLORATION, round(self._simulations), -1, best)
        return Choose(mirror.choice(bot.step(mirror.state)))


def duel(first: str, second: str, pairs: int) -> None:
    played = Duel(first, second)
    leads = [played.lead(seed) for seed in range(pairs)]
    lead = f"{fmean(leads):.2f} ± {1.96 * stdev(leads) / sqrt(pairs):.2f}"
    title = f"{first} takes {lead} fewer points a seat than {second}, in {2 * pairs} deals"
    table = Table("level", "CPU time", "mean move", "worst move", title=title)
    for level, spent in zip(played.levels, played.times, strict=True):
        table.add_row(level, *map(duration, (sum(spent), fmean(spent), max(spent))))
    rich.print(table)


def run() -> None:
    duel("easy", "random", 50)
    duel("medium", "easy", 300)
    duel("hard", "medium", 200)
    duel("hard", PEER, 80)
