"""The house bots."""

from cardd.core.game import Chance
from cardd.core.games.holdem.actions import CHECK, HoldemAction
from cardd.core.games.holdem.bots import by_ranges, heads_up
from cardd.core.games.holdem.bots.history import history_of
from cardd.core.games.holdem.bots.sums import (
    HoldemSight,
    call_if,
    is_raised,
    lead,
    me,
    pot_odds,
    raise_by,
    rivals_of,
)
from cardd.core.games.holdem.odds import equity

__all__ = ["HoldemSight", "check_or_fold", "easy", "hard", "medium"]

_EASY_TRIALS, _MEDIUM_TRIALS = 24, 120


def check_or_fold(sight: HoldemSight) -> HoldemAction:
    """The move that stakes nothing. Between hands, that is Ready or Rebuy."""
    return CHECK if CHECK in sight.legal else sight.legal[0]


def easy(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Glances at its cards as if it had one rival, likes to see flops, and calls too much."""
    view = sight.view
    if view.to_move is None:
        return check_or_fold(sight)
    chances = equity(view.cards, view.board, [1], _EASY_TRIALS, chance)
    if chances > 0.7 and chance.fraction() < (0.1 if is_raised(view) else 0.5):
        return raise_by(sight, 0.5)
    if not view.to_call and chance.fraction() < 0.1:
        return raise_by(sight, 0.5)
    # It takes fright only when a call would cost much of its stack.
    at_risk = view.to_call / me(view).stack
    return call_if(sight, chances > pot_odds(view) + 0.08 + 0.2 * at_risk)


def medium(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Counts its rivals, bets its good hands and never bluffs. All bets look alike to it."""
    view = sight.view
    if view.to_move is None:
        return check_or_fold(sight)
    rivals = len(rivals_of(view))
    if not view.board:
        chances = equity(view.cards, (), [1], _MEDIUM_TRIALS, chance)
        if chances > (0.72 if is_raised(view) else 0.6):
            return raise_by(sight, 0.7)
        needed = pot_odds(view) + 0.18 if is_raised(view) else 0.42 + 0.02 * min(rivals, 5)
        return call_if(sight, chances > needed)
    chances = equity(view.cards, view.board, [1] * rivals, _MEDIUM_TRIALS, chance)
    if lead(chances, rivals) > (0.75 if view.to_call else 0.3):
        return raise_by(sight, 0.7)
    return call_if(sight, chances > pot_odds(view) + 0.18)


def hard(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Plays its trained strategy where that applies, and elsewhere reads its rivals' ranges."""
    if sight.view.to_move is None:
        return check_or_fold(sight)
    history = history_of(sight.events)
    return heads_up.decide(sight, history, chance) or by_ranges.decide(sight, history, chance)
