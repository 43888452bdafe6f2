"""Lisý and Bowling's local best response: a player who knows a bot's strategy, but not its cards.

It keeps the bot's range by Bayes' rule, and makes the move that would win most if the hand were
then checked down. What it wins is a floor for how far the bot can be exploited.
"""

from functools import lru_cache

import numpy as np

from bench._holdem_match import Strategy, Vector, shares_against, without
from cardd.core.game import Chance, Event
from cardd.core.games.poker.bots.analysis import ALL_IN, HOLDINGS, PokerSight, history_of
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import FOLD, PokerAction, Raise
from cardd.core.games.poker.rules.strength import card_numbers

_SIZES = 0.5, 1, ALL_IN
# No move rules a holding out altogether, since the bot may have left its strategy.
_FLOOR = 1e-4


class LocalBestResponse:
    """Only calls until the board has `first_board` cards, which keeps the bot's range wide."""

    def __init__(self, strategy: Strategy, first_board: int) -> None:
        self._strategy, self._first_board = strategy, first_board
        self._odds = lru_cache(maxsize=64)(self._odds_of)

    def __call__(self, sight: PokerSight, chance: Chance) -> PokerAction:
        view, history = sight.view, history_of(sight.events)
        seat, hole = view.me.seat, card_numbers(view.cards)
        if len(view.board) < self._first_board:
            return history.call(seat)
        weights = np.ones(HOLDINGS)
        for index, event in enumerate(sight.events):
            is_move = isinstance(event, events.Checked | events.Called | events.Raised)
            if is_move and event.seat != seat:
                weights *= self._odds(tuple(sight.events[:index]), event) + _FLOOR
        weights = without(weights, hole + history.board)
        shares = 1 - shares_against(hole, history.board)

        def called(weights: Vector, cost: int) -> float:
            return float(weights @ (shares * (view.pot + 2 * cost - view.to_call) - cost))

        values = {history.call(seat): called(weights, view.to_call)}
        if view.to_call:
            values[FOLD] = 0
        for action in dict.fromkeys(history.raise_by(seat, size) for size in _SIZES):
            if isinstance(action, Raise):
                cost = action.to - view.me.bet
                bet = events.Raised(
                    seat, action.to - view.price, action.to, cost, cost == view.me.stack
                )
                folds = self._odds((*sight.events, bet), events.Folded(1 - seat))
                values[action] = view.pot * weights @ folds + called(weights * (1 - folds), cost)
        return max(values, key=values.__getitem__)

    def _odds_of(
        self,
        told: tuple[Event, ...],
        event: events.Folded | events.Checked | events.Called | events.Raised,
    ) -> Vector:
        """How often each holding makes the move. Outside the strategy nothing is known of that."""
        history = history_of(told)
        action = FOLD if isinstance(event, events.Folded) else history.call(event.seat)
        if isinstance(event, events.Raised):
            action = Raise(event.to)
        options = self._strategy(history, event.seat)
        return sum((np.array(o.odds) for o in options if o.action == action), np.zeros(HOLDINGS))
