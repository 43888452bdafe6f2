"""The house bots: easy, medium and hard."""

from cardd.core.game import Chance
from cardd.core.games.poker.bots import omaha, policy, ranges
from cardd.core.games.poker.bots.analysis import (
    PokerSight,
    call_if,
    edge,
    estimate_equity,
    history_of,
    pot_odds,
    raise_by,
    rivals_of,
)
from cardd.core.games.poker.rules.moves import CHECK, RUN_TWICE, PokerAction
from cardd.core.games.poker.rules.strength import card_numbers

_EASY_TRIALS, _MEDIUM_TRIALS = 24, 120


def check_or_fold(sight: PokerSight) -> PokerAction:
    """The move that stakes nothing. Between hands, that is Ready or Rebuy."""
    return CHECK if CHECK in sight.legal else sight.legal[0]


def _go_along(sight: PokerSight) -> PokerAction:
    """A bot's answer where there is nothing to bet: it plays on, and lets people run it twice."""
    return RUN_TWICE if RUN_TWICE in sight.legal else sight.legal[0]


def easy(sight: PokerSight, chance: Chance) -> PokerAction:
    """Glances at its cards as if it had one rival, likes to see flops, and calls too much."""
    view = sight.view
    if view.to_move is None:
        return _go_along(sight)
    chances = estimate_equity(view.cards, view.board, 1, _EASY_TRIALS, chance)
    if chances > 0.7 and chance.fraction() < (0.1 if view.is_raised else 0.5):
        return raise_by(sight, 0.5)
    if not view.to_call and chance.fraction() < 0.1:
        return raise_by(sight, 0.5)
    # It takes fright only when a call would cost much of its stack.
    at_risk = view.to_call / view.me.stack
    return call_if(sight, chances > pot_odds(view) + 0.08 + 0.2 * at_risk)


def medium(sight: PokerSight, chance: Chance) -> PokerAction:
    """Counts its rivals, bets its good hands and never bluffs. All bets look alike to it."""
    view = sight.view
    if view.to_move is None:
        return _go_along(sight)
    rivals = len(rivals_of(view))
    if not view.board:
        chances = estimate_equity(view.cards, (), 1, _MEDIUM_TRIALS, chance)
        if chances > (0.72 if view.is_raised else 0.6):
            return raise_by(sight, 0.7)
        needed = pot_odds(view) + 0.18 if view.is_raised else 0.42 + 0.02 * min(rivals, 5)
        return call_if(sight, chances > needed)
    chances = estimate_equity(view.cards, view.board, rivals, _MEDIUM_TRIALS, chance)
    if edge(chances, rivals) > (0.75 if view.to_call else 0.3):
        return raise_by(sight, 0.7)
    return call_if(sight, chances > pot_odds(view) + 0.18)


def hard(sight: PokerSight, chance: Chance) -> PokerAction:
    """Plays a solved or trained strategy where one applies, and elsewhere reads ranges."""
    if sight.view.to_move is None:
        return _go_along(sight)
    history = history_of(sight.events)
    if sight.view.hole_cards == 4:
        return omaha.decide(sight, history, chance)
    mix = policy.mix(policy.options(history, sight.view.me.seat), card_numbers(sight.view.cards))
    return policy.draw(mix, chance) if mix else ranges.decide(sight, history, chance)
