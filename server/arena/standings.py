"""A contest's standings: each bot's mean score with its 95% interval, and who is clearly ahead.

A deal, with all its duplicates at all tables, is one sample.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, permutations
from statistics import NormalDist
from typing import NamedTuple

from cardd.server.arena.contest import Contest
from cardd.server.arena.results import (
    Fault,
    FaultKind,
    GameResult,
    Retirements,
    SeatResult,
    StintResult,
)
from cardd.server.catalog import HostedGame

_MISSED = 0.05
_EXACT_UP_TO = 200
_FAULTS_KEPT = 20
_HISTORY_POINTS = 200


class Span(NamedTuple):
    """The least and the most that a sample can be, or if not `certain` is expected to be."""

    low: float
    high: float
    certain: bool


class Estimate(NamedTuple):
    """A mean and its 95% interval. A single sample gives no interval."""

    mean: float
    ci95: tuple[float, float] | None

    @property
    def sign(self) -> int:
        """1 or −1 if the interval lies wholly on one side of zero, and otherwise 0."""
        return (self.ci95[0] > 0) - (self.ci95[1] < 0) if self.ci95 else 0


class Samples:
    """Welford's running mean and variance."""

    __slots__ = ("_mean", "_squares", "count")

    def __init__(self) -> None:
        self.count, self._mean, self._squares = 0, 0.0, 0.0

    def add(self, sample: float) -> None:
        self.count += 1
        step = sample - self._mean
        self._mean += step / self.count
        self._squares += step * (sample - self._mean)

    def estimate(self, span: Span, opponents: int = 1) -> Estimate:
        """Student's interval, widened where the samples are too few or too alike to trust it.

        An outcome can be missing from n samples though its chance is up to about 3/n. So the
        interval leaves room for that much of either end of the span, or for less if each sample is
        a mean over several `opponents`.
        """
        count, mean = self.count, self._mean
        if count < 2:
            return Estimate(_rounded(mean), None)
        margin = student_t(count - 1) * math.sqrt(self._squares / (count - 1) / count)
        unseen = (1 - _MISSED ** (1 / count)) / math.sqrt(opponents)
        below, above = unseen * max(0, mean - span.low), unseen * max(0, span.high - mean)
        if span.certain:
            low = max(span.low, mean - max(margin, below))
            high = min(span.high, mean + max(margin, above))
        else:
            # With rare large scores, the variance that was seen is mostly too low.
            low, high = mean - math.hypot(margin, below), mean + math.hypot(margin, above)
        return Estimate(_rounded(mean), (_rounded(low), _rounded(high)))


def _rounded(number: float) -> float:
    """Without the noise of rounding, or a negative zero."""
    return round(number, 12) + 0.0


@cache
def student_t(freedom: int) -> float:
    """The bound within which Student's t lies 95% of the time."""
    if freedom > _EXACT_UP_TO:
        z = NormalDist().inv_cdf(1 - _MISSED / 2)
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    low, high = 0.0, math.pi / 2
    for _ in range(45):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 1 - _MISSED else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _within(angle: float, freedom: int) -> float:
    """The chance that |t| < √freedom × tan(angle): a finite series in the cosine."""
    odd, cosine = freedom % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    series = math.sin(angle) * total
    return (angle + series) * 2 / math.pi if odd else series


@dataclass
class BotStats:
    """What is counted of one entrant besides its score. `first_faults` go with games' numbers."""

    games: int = 0
    forfeits: int = 0
    moves: int = 0
    seconds: float = 0
    slowest: float = 0
    faults: Counter[FaultKind] = field(default_factory=Counter)
    first_faults: list[tuple[int, Fault]] = field(default_factory=list)

    def add(self, number: int, seat: SeatResult) -> None:
        self.games += 1
        self.forfeits += seat.forfeited
        self.moves += seat.moves
        self.seconds += seat.seconds
        self.slowest = max(self.slowest, seat.slowest)
        if fault := seat.fault:
            self.faults[fault.kind] += 1
            if len(self.first_faults) < _FAULTS_KEPT or self.faults[fault.kind] == 1:
                self.first_faults.append((number, fault))


class Standings:
    """Adds up the stints, which it takes in order, and keeps no more than one run of deals.

    A working bot is scored only at the tables with the fewest `retired` bots, so that their
    forfeits decide nothing. Who retires is known only at the end: see `final_standings`.
    `history` holds every entrant's estimate after so many deals.
    """

    def __init__(
        self, contest: Contest, hosted: HostedGame, retired: frozenset[int] = frozenset()
    ) -> None:
        self.contest, self.unit, self.retired = contest, hosted.game.score_unit, retired
        self.retirements = Retirements()
        self.stints = self.games = self.cut_short = 0
        self.entrants = range(len(contest.entrants))
        self.stats = [BotStats() for _ in self.entrants]
        self.history: list[tuple[int, list[Estimate]]] = []
        self._stake = hosted.game.contest_stake(hosted.read_options(contest.options, contest.seats))
        self._opponents = max(1, len(self.entrants) - len(retired) - contest.seats + 1)
        self._fewest_retired = min(len(retired.intersection(each)) for each in contest.lineups)
        self._overall = [Samples() for _ in self.entrants]
        self._against: defaultdict[tuple[int, int], Samples] = defaultdict(Samples)
        self._edges: defaultdict[tuple[int, int], Samples] = defaultdict(Samples)
        self._leads: defaultdict[tuple[int, int], Samples] = defaultdict(Samples)
        self._run: defaultdict[int, defaultdict[int, defaultdict[int, float]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(float))
        )
        """By deal, lineup and entrant, the mean score."""

    def add(self, result: StintResult) -> None:
        contest = self.contest
        stint = contest.stint_at(result.index)
        lineup = contest.lineups[stint.lineup]
        for deal, game in zip(stint.deals, result.games, strict=True):
            self._count(contest.number(stint, deal), game)
            scores = self._run[deal][stint.lineup]
            for each in game.seats:
                scores[each.entrant] += each.score / (contest.seats * lineup.count(each.entrant))
        self.stints += 1
        if self.stints % contest.games_of_a_deal == 0:
            for deal in stint.deals:
                self._sample(list(self._run.pop(deal).values()))
                if (contest.deals - deal - 1) % (contest.deals // _HISTORY_POINTS + 1) == 0:
                    self.history.append((deal + 1, [self.score(each) for each in self.entrants]))

    def score(self, entrant: int) -> Estimate:
        return self._overall[entrant].estimate(self._span(entrant), self._opponents)

    def against(self, entrant: int, other: int) -> Estimate:
        """An entrant's score at the tables where the other sat."""
        return self._against[entrant, other].estimate(self._span(entrant))

    def beats(self, entrant: int, other: int) -> int:
        """1 if it clearly did better at those tables, −1 if clearly worse, and otherwise 0."""
        return self._sign(self._edges, entrant, other, 1)

    def leads(self, entrant: int, other: int) -> int:
        """The same, over the whole contest."""
        return self._sign(self._leads, entrant, other, self._opponents)

    def ranking(self) -> list[int]:
        """The entrants from first to last, and then the retired ones."""
        return sorted(
            self.entrants, key=lambda entrant: (entrant in self.retired, -self.score(entrant).mean)
        )

    def rank(self, entrant: int) -> int | None:
        """An entrant's rank from 1, or None if it is retired."""
        if entrant in self.retired:
            return None
        mean, ranked = self.score(entrant).mean, set(self.entrants) - self.retired
        return 1 + sum(self.score(other).mean > mean for other in ranked)

    def _span(self, entrant: int) -> Span:
        """A sample's bounds, or else what it moves by if one of its games swings a whole stake."""
        if not self.unit:
            return Span(0, 1, True)
        games = self.contest.seats * max(1, self.contest.lineups[0].count(entrant))
        return Span(-self._stake / games, self._stake / games, False)

    def _sign(
        self, gaps: dict[tuple[int, int], Samples], entrant: int, other: int, opponents: int
    ) -> int:
        if entrant > other:
            return -self._sign(gaps, other, entrant, opponents)
        own, others = self._span(entrant), self._span(other)
        span = Span(own.low - others.high, own.high - others.low, own.certain)
        return gaps[entrant, other].estimate(span, opponents).sign

    def _count(self, number: int, game: GameResult) -> None:
        self.games += 1
        self.cut_short += game.cut_short
        self.retirements.note(game)
        for seat in game.seats:
            self.stats[seat.entrant].add(number, seat)

    def _sample(self, tables: list[defaultdict[int, float]]) -> None:
        own: defaultdict[int, list[float]] = defaultdict(list)
        met: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        for scores in tables:
            retired = self.retired.intersection(scores)
            counts = len(retired) == self._fewest_retired
            for entrant, score in scores.items():
                if counts or entrant in retired:
                    own[entrant].append(score)
            for pair in permutations(scores, 2):
                if counts or retired.intersection(pair):
                    met[pair].append(scores[pair[0]])
        overall = [sum(own[entrant]) / len(own[entrant]) for entrant in self.entrants]
        against = {pair: sum(scores) / len(scores) for pair, scores in met.items()}
        for samples, score in zip(self._overall, overall, strict=True):
            samples.add(score)
        for pair, score in against.items():
            self._against[pair].add(score)
        for one, other in combinations(self.entrants, 2):
            self._edges[one, other].add(against[one, other] - against[other, one])
            self._leads[one, other].add(overall[one] - overall[other])


def final_standings(
    running: Standings, hosted: HostedGame, stints: Iterable[StintResult]
) -> Standings:
    """The standings of a finished contest. If a bot was retired, `stints` are added up anew."""
    if not running.retirements.retired:
        return running
    final = Standings(running.contest, hosted, running.retirements.retired)
    for stint in stints:
        final.add(stint)
    return final
