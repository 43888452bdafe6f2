"""Adds results up. A deal, with all its duplicates in all lineups, is one sample."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations, permutations

from cardd.server.arena.contest import Contest
from cardd.server.arena.intervals import Estimate, Samples, Span
from cardd.server.arena.results import Fault, FaultKind, Played, Showing, StintResult, Strikes
from cardd.server.catalog import HostedGame

_FAULTS_QUOTED = 20
_POINTS_OF_A_COURSE = 200


@dataclass
class Conduct:
    """What is counted of one entrant besides its score. `quoted` are its first faults, by game."""

    games: int = 0
    forfeits: int = 0
    moves: int = 0
    seconds: float = 0
    slowest: float = 0
    faults: Counter[FaultKind] = field(default_factory=Counter)
    quoted: list[tuple[int, Fault]] = field(default_factory=list)
    retired: bool = False

    def add(self, number: int, showing: Showing) -> None:
        self.games += 1
        self.forfeits += showing.forfeited
        self.moves += showing.moves
        self.seconds += showing.seconds
        self.slowest = max(self.slowest, showing.slowest)
        if fault := showing.fault:
            self.faults[fault.kind] += 1
            if len(self.quoted) < _FAULTS_QUOTED or self.faults[fault.kind] == 1:
                self.quoted.append((number, fault))


class Standings:
    """Takes the stints in order, and keeps no more than one run of deals.

    `course` holds every entrant's estimate after so many deals.
    """

    def __init__(self, contest: Contest, hosted: HostedGame) -> None:
        self.contest, self.unit = contest, hosted.game.score_unit
        self.strikes = Strikes()
        self.stints = self.games = self.cut_short = 0
        self.entrants = range(len(contest.entrants))
        self.conduct = [Conduct() for _ in self.entrants]
        self.course: list[tuple[int, list[Estimate]]] = []
        self._stake = hosted.game.contest_stake(hosted.read_options(contest.options, contest.seats))
        self._opponents = max(1, len(self.entrants) - contest.seats + 1)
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
            for each in game.showings:
                scores[each.entrant] += each.score / (contest.seats * lineup.count(each.entrant))
        self.stints += 1
        if self.stints % contest.games_of_a_deal == 0:
            for deal in stint.deals:
                self._sample(list(self._run.pop(deal).values()))
                if (contest.deals - deal - 1) % (contest.deals // _POINTS_OF_A_COURSE + 1) == 0:
                    self.course.append((deal + 1, [self.score(each) for each in self.entrants]))

    def score(self, entrant: int) -> Estimate:
        return self._overall[entrant].estimate(self._span(entrant), self._opponents)

    def against(self, entrant: int, other: int) -> Estimate:
        """Its score at the tables where the other sat."""
        return self._against[entrant, other].estimate(self._span(entrant))

    def beats(self, entrant: int, other: int) -> int:
        """1 if it clearly did better at those tables, −1 if clearly worse, and otherwise 0."""
        return self._sign(self._edges, entrant, other, 1)

    def leads(self, entrant: int, other: int) -> int:
        """The same, over the whole contest."""
        return self._sign(self._leads, entrant, other, self._opponents)

    def ranking(self) -> list[int]:
        return sorted(self.entrants, key=lambda entrant: -self.score(entrant).mean)

    def rank(self, entrant: int) -> int:
        mean = self.score(entrant).mean
        return 1 + sum(self.score(other).mean > mean for other in self.entrants)

    def _span(self, entrant: int) -> Span:
        """Without bounds, it is what a sample moves by if one of its games swings a whole stake."""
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

    def _count(self, number: int, game: Played) -> None:
        self.games += 1
        self.cut_short += game.cut_short
        self.strikes.note(game)
        for showing in game.showings:
            conduct = self.conduct[showing.entrant]
            conduct.add(number, showing)
            conduct.retired = showing.entrant in self.strikes.retired

    def _sample(self, tables: list[defaultdict[int, float]]) -> None:
        own: defaultdict[int, list[float]] = defaultdict(list)
        met: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        for scores in tables:
            for entrant, score in scores.items():
                own[entrant].append(score)
            for pair in permutations(scores, 2):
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
