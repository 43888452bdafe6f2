"""A study of decks: bots play its games, and each deck and card gets an estimate.

Long games draw more cards, and a player who is ahead plays more of them, so neither says what a
card is worth. The shuffle does: it is a randomised trial of which cards come early.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist, harmonic_mean, median
from typing import Literal, NamedTuple

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Sight
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import (
    Deck,
    Library,
    Opening,
    SeatOpening,
    decode_library,
)
from cardd.core.games.pikcards.rules import engine
from cardd.core.games.pikcards.rules.actions import Play
from cardd.core.games.pikcards.rules.events import Drew
from cardd.server.arena.standings import Estimate, Samples, Span

EARLY = 12
"""The cards at the top of a deck that a game of the usual length draws."""

_MISSED = 0.05
_Z = NormalDist().inv_cdf(1 - _MISSED / 2)
_SCORES = Span(0, 1, certain=True)

Verdict = Literal["strong", "weak"]


class Study(NamedTuple):
    """What is played. The games go round the `pairings`, which index `decks`.

    Cards are judged in the `judged` decks. `material` holds the cards.
    """

    material: bytes
    decks: Sequence[Deck]
    pairings: Sequence[tuple[int, int]]
    judged: Sequence[int]
    games: int
    bot: str
    lanes: int
    seed: int


class SeatOutcome(NamedTuple):
    """One deck's game. A win scores 1 and a draw ½. `early` was the top of the shuffled deck."""

    deck: int
    score: float
    early: Sequence[str]
    drawn: set[str]
    played: set[str]


class Outcome(NamedTuple):
    """One game. The seat `first` had the first Morning."""

    seats: Sequence[SeatOutcome]
    first: int
    rounds: int


def play_games(study: Study, numbers: range) -> list[Outcome]:
    return [_play(study, number) for number in numbers]


@lru_cache(maxsize=1)
def _game_of(material: bytes) -> Pikcards:
    return Pikcards(decode_library(material))


def _play(study: Study, number: int) -> Outcome:
    game, decks = _game_of(study.material), study.pairings[number % len(study.pairings)]
    chance, bot = Chance(derive_key("balance", study.seed, number)), game.bots[study.bot]
    one, other = (SeatOpening(study.decks[deck].cards) for deck in decks)
    state, _ = engine.start(Opening((one, other), study.lanes), game.library, chance, bot)
    early = [(*(held.name for held in each.hand), *each.deck)[:EARLY] for each in state.players]
    drawn: list[set[str]] = [set(), set()]
    played: list[set[str]] = [set(), set()]
    first = 0
    while deciding := game.deciding(state):
        seat, swapping = deciding[0], state.phase == "swap"
        action = bot(Sight(seat, game.view(state, seat), game.legal(state, seat), (), ()), chance)
        if isinstance(action, Play):
            played[seat].add(state.players[seat].hand[action.card].name)
        state, told = game.apply(state, seat, action, chance)
        if swapping:
            drawn, first = [{held.name for held in p.hand} for p in state.players], state.morning
        for event, _ in told:
            if isinstance(event, Drew) and event.name:
                drawn[event.seat].add(event.name)
    scores = [0.5 if state.winner is None else float(state.winner == seat) for seat in (0, 1)]
    seats = [SeatOutcome(*each) for each in zip(decks, scores, early, drawn, played, strict=True)]
    return Outcome(seats, first, state.round)


class CardResult(NamedTuple):
    """A card's figures, over the `games` of the judged decks that hold it.

    It was `drawn` in that share of them, and `played` in that share of those. `effect` is what an
    early copy adds to the score, in place of its deck's median card. A card that always starts in
    the hand has none.
    """

    name: str
    games: int
    drawn: float
    played: float
    effect: Estimate | None
    verdict: Verdict | None


class _Effect(NamedTuple):
    mean: float
    variance: float

    @property
    def estimate(self) -> Estimate:
        margin = _Z * math.sqrt(self.variance)
        low, high = max(-1.0, self.mean - margin), min(1.0, self.mean + margin)
        return Estimate(self.mean, (min(low, self.mean), max(high, self.mean)))

    @property
    def p_value(self) -> float:
        return 2 * NormalDist().cdf(-abs(self.mean) / math.sqrt(self.variance))


class _MatchUp:
    """The sums of one deck's games against another."""

    def __init__(self) -> None:
        self.scores, self.points = Samples(), 0.0
        self.early: Counter[str] = Counter()
        self.early_points: defaultdict[str, float] = defaultdict(float)

    def add(self, seat: SeatOutcome) -> None:
        self.scores.add(seat.score)
        self.points += seat.score
        self.early.update(seat.early)
        for name in seat.early:
            self.early_points[name] += seat.score

    def covariation(self, name: str) -> float:
        """The sum of products of a card's early copies and the score, each less its mean."""
        return self.early_points[name] - self.early[name] * self.points / self.scores.count

    def variation(self) -> float:
        """The sum of squares that the scores are expected to have, even if all were wins."""
        share = (self.points + 1) / (self.scores.count + 2)
        return (self.scores.count - 1) * share * (1 - share)


class Results:
    """Adds up the outcomes of a study. Each pairing needs two games."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.library: Library = _game_of(study.material).library
        self._rounds, self._first = 0, Samples()
        self._overall = [Samples() for _ in study.decks]
        self._match_ups: list[defaultdict[int, _MatchUp]] = [
            defaultdict(_MatchUp) for _ in study.decks
        ]
        self._drawn: Counter[str] = Counter()
        self._played: Counter[str] = Counter()

    def add(self, outcome: Outcome) -> None:
        self._rounds += outcome.rounds
        self._first.add(outcome.seats[outcome.first].score)
        for seat, other in zip(outcome.seats, reversed(outcome.seats), strict=True):
            self._overall[seat.deck].add(seat.score)
            self._match_ups[seat.deck][other.deck].add(seat)
            if seat.deck in self.study.judged:
                own = seat.drawn.intersection(self.study.decks[seat.deck].cards)
                self._drawn.update(own)
                self._played.update(own & seat.played)

    @property
    def mean_rounds(self) -> float:
        return self._rounds / self._first.count

    @property
    def first_player(self) -> Estimate:
        return self._first.estimate(_SCORES)

    def games(self, deck: int) -> int:
        return self._overall[deck].count

    def score(self, deck: int) -> Estimate:
        return self._overall[deck].estimate(_SCORES)

    def against(self, deck: int) -> dict[int, Estimate]:
        """A deck's score against each that it met."""
        met = self._match_ups[deck]
        return {other: met[other].scores.estimate(_SCORES) for other in sorted(met)}

    def cards(self) -> list[CardResult]:
        """The cards of the judged decks, the strongest first."""
        games: Counter[str] = Counter()
        in_decks: defaultdict[str, list[_Effect]] = defaultdict(list)
        for deck in self.study.judged:
            games.update(dict.fromkeys(self.study.decks[deck].cards, self.games(deck)))
            for name, effect in self._effects_in(deck):
                in_decks[name].append(effect)
        effects = {name: _pooled(each) for name, each in in_decks.items()}
        verdicts = _verdicts(effects)
        cards = [
            CardResult(
                name,
                count,
                self._drawn[name] / count,
                self._played[name] / max(1, self._drawn[name]),
                effects[name].estimate if name in effects else None,
                verdicts.get(name),
            )
            for name, count in games.items()
        ]
        return sorted(cards, key=lambda card: -card.effect.mean if card.effect else math.inf)

    def _effects_in(self, deck: int) -> Iterator[tuple[str, _Effect]]:
        """Regresses the score on each card's early copies, within each match-up.

        The median card is the baseline, so that one strong card does not make all others weak.
        """
        cards, met = self.study.decks[deck].cards, self._match_ups[deck].values()
        freedom = sum(one.scores.count - 1 for one in met)
        variation = sum(one.variation() for one in met)
        fifths = [name for name in cards if self.library[name].fifth]
        always_held, effects = fifths[0] if len(fifths) == 1 else None, {}
        for name, copies in Counter(cards).items():
            if name != always_held:
                # The hypergeometric variance, less the factor that makes the slope one against
                # the whole deck, and not against its other cards.
                spread = copies * EARLY / len(cards) * (len(cards) - EARLY) / (len(cards) - 1)
                mean = sum(one.covariation(name) for one in met) / (spread * freedom)
                effects[name] = _Effect(mean, variation / (spread * freedom**2))
        baseline = median(effect.mean for effect in effects.values())
        # A median varies π/2 times as much as the mean does, which the slopes already allow for.
        typical = harmonic_mean([math.sqrt(effect.variance) for effect in effects.values()])
        extra = (math.pi / 2 - 1) * typical**2 / len(effects)
        for name, effect in effects.items():
            yield name, _Effect(effect.mean - baseline, effect.variance + extra)


def _pooled(effects: Sequence[_Effect]) -> _Effect:
    """The mean, weighted by precision."""
    weight = sum(1 / effect.variance for effect in effects)
    return _Effect(sum(effect.mean / effect.variance for effect in effects) / weight, 1 / weight)


def _verdicts(effects: Mapping[str, _Effect]) -> dict[str, Verdict]:
    """The cards that stand out, by Benjamini and Hochberg's rule.

    Of 100 fair cards, five intervals miss zero. By this rule, at most about one fair set in
    20 has any card named.
    """
    names = sorted(effects, key=lambda name: effects[name].p_value)
    passing = (
        rank
        for rank, name in enumerate(names, 1)
        if effects[name].p_value <= _MISSED * rank / len(names)
    )
    named = names[: max(passing, default=0)]
    return {name: "strong" if effects[name].mean > 0 else "weak" for name in named}
