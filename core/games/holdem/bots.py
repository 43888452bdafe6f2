"""The house bots. Each weighs its chances of winning against the price of staying in."""

from collections import Counter

from cardd.core.game import Chance, Sight
from cardd.core.games.holdem import events
from cardd.core.games.holdem.actions import CALL, CHECK, FOLD, HoldemAction, Raise
from cardd.core.games.holdem.odds import equity
from cardd.core.games.holdem.view import PlayerView, View

HoldemSight = Sight[View, HoldemAction]

_EASY_TRIALS, _MEDIUM_TRIALS, _HARD_TRIALS = 24, 120, 400
# A deal has 45 cards to give, which caps the hands that the rivals may choose from.
_MOST_IMAGINED_HANDS = 22
_MOST_CHOICES = 6


def check_or_fold(sight: HoldemSight) -> HoldemAction:
    """Between hands, the one legal action."""
    return CHECK if CHECK in sight.legal else sight.legal[0]


def easy(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Glances at its cards as if it had one rival, likes to see flops, and calls too much."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    chances = equity(view.cards, view.board, [1], _EASY_TRIALS, chance)
    if chances > 0.72 and chance.fraction() < (0.6 if view.price <= view.blinds[1] else 0.15):
        return _raise(sight, 0.5)
    if not view.to_call and chance.fraction() < 0.1:
        return _raise(sight, 0.5)
    return _call_if(sight, chances > _pot_odds(view) + (0.18 if view.board else 0.1))


def medium(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Counts its rivals, bets its good hands and never bluffs. It is wary of bets, but no more."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    rivals = len(_rivals(view))
    chances = equity(view.cards, view.board, [1] * rivals, _MEDIUM_TRIALS, chance)
    against_one = chances ** (1 / rivals)
    raised = view.price > (0 if view.board else view.blinds[1])
    if against_one > (0.85 if raised else 0.66):
        return _raise(sight, 0.7)
    if not view.board and not raised:
        return _call_if(sight, against_one > 0.45 + 0.025 * rivals)
    return _call_if(sight, chances > _pot_odds(view) + 0.12)


def hard(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Reads each rival's bets as strength, bets for more value, and bluffs at unwanted pots."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    rivals = _read_rivals(sight)
    chances = equity(view.cards, view.board, rivals, _HARD_TRIALS, chance)
    against_one = chances ** (1 / len(rivals))
    if not view.board and view.price <= view.blinds[1]:
        if against_one > 0.47 + 0.04 * min(len(rivals), 5):
            return _raise(sight, 1.0)
        return _call_if(sight, against_one > 0.32 + 0.055 * min(len(rivals), 5))
    if not view.to_call:
        if against_one > 0.62:
            return _raise(sight, 1.1 if against_one > 0.8 else 0.7)
        if len(rivals) <= 2 and chance.fraction() < 0.4 / sum(rivals):
            return _raise(sight, 0.6)
        return CHECK
    if against_one > (0.75 if view.board else 0.6):
        return _raise(sight, 1.0)
    return _call_if(sight, chances > _pot_odds(view) + 0.03)


def _rivals(view: View) -> list[PlayerView]:
    return [p for p in view.players if p.seat != view.seat and p.status in ("playing", "all_in")]


def _read_rivals(sight: HoldemSight) -> list[int]:
    """For each rival, the number of random hands whose best they are taken to hold."""
    shown: Counter[int] = Counter()
    after_flop = False
    for event in sight.events:
        if isinstance(event, events.BoardDealt):
            after_flop = True
        elif isinstance(event, events.Raised):
            shown[event.seat] += 2 if after_flop or not sight.view.board else 0
        elif isinstance(event, events.Called) and after_flop:
            shown[event.seat] += 1
    rivals = _rivals(sight.view)
    most = min(_MOST_CHOICES, _MOST_IMAGINED_HANDS // len(rivals))
    return [min(1 + shown[rival.seat], most) for rival in rivals]


def _pot_odds(view: View) -> float:
    """The share of the winnable pot that a call must earn to pay for itself."""
    assert view.seat is not None
    reach = view.players[view.seat].paid + view.to_call
    out_of_reach = sum(max(0, player.paid - reach) for player in view.players)
    return view.to_call / max(1, view.pot - out_of_reach + view.to_call)


def _call_if(sight: HoldemSight, worth_it: bool) -> HoldemAction:
    return CHECK if not sight.view.to_call else CALL if worth_it else FOLD


def _raise(sight: HoldemSight, of_pot: float) -> HoldemAction:
    """By that part of the pot, rounded to small blinds, or a call where no raise is allowed."""
    if not sight.ranges:
        return _call_if(sight, True)
    view, limits = sight.view, sight.ranges[0]
    unit = view.blinds[0]
    to = view.price + round(of_pot * (view.pot + view.to_call) / unit) * unit
    return Raise(max(limits.min, min(to, limits.max)))
