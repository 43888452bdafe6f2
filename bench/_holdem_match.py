"""Heads-up hold'em in one process, with most of the luck taken out of the score.

As in AIVAT (Burch and others), a hand is scored over all the cards with which the bot would have
played it so, and terms of mean zero are taken off for each card and each of the bot's draws.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardd.core.cards import DECK
from cardd.core.chance import derive_key
from cardd.core.equity import equity
from cardd.core.game import Bot
from cardd.core.games.poker import Holdem
from cardd.core.games.poker.bots import push_fold
from cardd.core.games.poker.bots.analysis import HOLDINGS, STARTS, History, Option, history_of
from cardd.core.games.poker.rules.moves import FOLD, PokerAction, Raise
from cardd.core.games.poker.rules.options import Options
from cardd.core.games.poker.rules.state import View
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.kernels.poker import holdem_kernel
from cardd.core.match import Match

Vector = NDArray[np.float64]
HoldemBot = Bot[View, PokerAction]
Strategy = Callable[[History, int], list[Option]]

GAME = Holdem()
# These are the blinds that donksolver trains with, so that its bets need no rounding.
BLINDS = 100, 200

_HOLES = sorted(combinations(range(52), 2), key=lambda hole: hole[::-1])
_LOW, _HIGH = np.array(_HOLES).T
_STARTS = np.frombuffer(holdem_kernel.STARTING_BUCKETS, np.uint8)
# For each street: its cards, the showing of the bot's, and three for the bot's draws.
_TERMS = 4, 5


class Score(NamedTuple):
    """Big blinds a hand, and half the width of the 95% interval."""

    mean: float
    margin: float

    @classmethod
    def of(cls, samples: Vector) -> "Score":
        return cls(samples.mean(), 1.96 * samples.std(ddof=1) / len(samples) ** 0.5)

    def __str__(self) -> str:
        return f"{self.mean:+.3f} ± {self.margin:.3f}"


@dataclass
class Results:
    """By deal: the bot's chips as they fell, its score over its range, and the terms of luck."""

    chips: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    terms: list[Vector] = field(default_factory=list)
    slowest: float = 0

    def plain(self) -> Score:
        return Score.of(np.array(self.chips))

    def adjusted(self) -> Score:
        """Each half of the deals sets the terms' weights for the other, which adds no bias."""
        scores, terms = np.array(self.scores), np.array(self.terms)
        adjusted, odd = scores.copy(), np.arange(len(scores)) % 2 == 1
        for half in odd, ~odd:
            known = terms[~half]
            # The ridge holds back the weight of a term that few deals have.
            squares = known.T @ known + 10 * np.diag((known**2).max(axis=0) / 20 + 1e-9)
            weights = np.linalg.solve(squares, known.T @ (scores[~half] - scores[~half].mean()))
            adjusted[half] -= terms[half] @ weights
        return Score.of(adjusted)


@lru_cache(maxsize=16)
def shares_against(hole: bytes, board: bytes) -> Vector:
    """Each holding's share against these cards: before the flop, the mean for its kind."""
    if board:
        return 1 - np.array(holdem_kernel.equities(hole, board), np.float64)
    table = np.frombuffer(push_fold.equities(), np.float32).reshape(STARTS, STARTS)
    return table[_STARTS, _STARTS[holdem_kernel.holding(hole)]].astype(np.float64)


def without(weights: Vector, cards: bytes) -> Vector:
    """A range, less the holdings with these cards, and with a sum of 1."""
    free = np.ones(52, bool)
    free[list(cards)] = False
    weights = weights * (free[_LOW] & free[_HIGH])
    return weights / weights.sum()


def play(
    bot: HoldemBot, strategy: Strategy | None, rival: HoldemBot, depth: int, deals: range
) -> Results:
    """Plays each deal from both seats. `strategy` must be just what `bot` draws its moves from."""
    options = Options(stack=depth * BLINDS[1], blinds=BLINDS, hands=1)
    results = Results()
    for deal in deals:
        start, _ = Match.start(GAME, options, [None, None], derive_key("holdem", deal))
        hands = [_Hand(start, seat, strategy) for seat in (0, 1)]
        chips, scores = np.mean([hand.play(bot, rival) for hand in hands], axis=0) / BLINDS[1]
        results.chips.append(chips)
        results.scores.append(scores)
        results.terms.append((hands[0].terms + hands[1].terms).ravel() / 2 / BLINDS[1])
        results.slowest = max(results.slowest, *(hand.slowest for hand in hands))
    return results


class _Hand:
    """One hand, with the bot's range as it looks to one who knows the rival's cards."""

    def __init__(self, match: Match, seat: int, strategy: Strategy | None) -> None:
        self._match, self._seat, self._strategy = match, seat, strategy
        self._own, self._other = (card_numbers(match.sight(s).view.cards) for s in (seat, 1 - seat))
        self._board, self._holding = b"", holdem_kernel.holding(self._own)
        self._range = without(np.ones(HOLDINGS), self._other)
        self._shares = shares_against(self._other, b"")
        self.terms, self.slowest = np.zeros(_TERMS), 0.0
        self.terms[0, 0] = (self._share() - 0.5) * BLINDS[1]

    def play(self, bot: HoldemBot, rival: HoldemBot) -> tuple[float, float]:
        """The chips that the bot won, and those that its range would win with no more luck."""
        match = self._match
        while not match.over:
            seat = match.deciding[0]
            sight, chance = match.sight(seat), match.bot_chance(seat)
            history = history_of(sight.events)
            if history.board != self._board:
                self._deal(history)
            began = time.process_time()
            action = (bot if seat == self._seat else rival)(sight, chance)
            if seat == self._seat:
                self.slowest = max(self.slowest, time.process_time() - began)
                self._observe(history, action)
            match, _ = match.play(seat, action)
        chips = match.standing().scores[self._seat]
        stake = max(history.hand.paid)
        return chips, chips if action == FOLD else (2 * self._share() - 1) * stake

    def _share(self) -> float:
        return float(self._range @ self._shares)

    def _terms(self) -> Vector:
        return self.terms[max(0, len(self._board) - 2)]

    def _deal(self, history: History) -> None:
        before, self._board = self._share(), history.board
        self._range = without(self._range, self._board)
        self._shares = shares_against(self._other, self._board)
        self._terms()[0] = (self._share() - before) * sum(history.hand.paid)

    def _observe(self, history: History, action: PokerAction) -> None:
        hand, position = history.hand, history.position(self._seat)
        options = self._strategy(history, self._seat) if self._strategy else []
        made = np.zeros(HOLDINGS)
        for option in options:
            if option.action == action:
                made += option.odds

        def features(move: PokerAction, weights: Vector) -> Vector:
            lead = 2 * weights @ self._shares - weights.sum()
            if move == FOLD:
                return np.array([-hand.paid[position] * weights.sum(), 0, 0])
            more = move.to - hand.price if isinstance(move, Raise) else 0
            stake = max(hand.paid)
            return np.array(
                [lead * stake, lead * min(more, 4 * stake), weights.sum() * stake * (more > 0)]
            )

        for option in options:
            self._terms()[2:] -= features(option.action, self._range * option.odds)
        if made[self._holding]:
            self._range = without(self._range * made, b"")
            self._terms()[2:] += features(action, self._range)
        else:
            for option in options:
                self._range = without(self._range * (np.array(option.odds) == 0), b"")
            self._show_cards(sum(hand.paid))

    def _show_cards(self, pot: int) -> None:
        """The bot moves by no known strategy, so from here on only its real cards count."""
        if self._range[self._holding] == 1:
            return
        before, self._range = self._share(), np.zeros(HOLDINGS)
        self._range[self._holding] = 1
        if not self._board:
            holes = ["".join(DECK[card] for card in hole) for hole in (self._own, self._other)]
            self._shares = self._range * equity(holes, threads=1).equity[0]
        self._terms()[1] += (self._share() - before) * pot
