"""The house bots. Each weighs its chances of winning against the price of staying in."""

from collections import Counter

from cardd.core.game import Chance, Sight
from cardd.core.games.holdem import events
from cardd.core.games.holdem.actions import CALL, CHECK, FOLD, HoldemAction, Raise
from cardd.core.games.holdem.odds import equity
from cardd.core.games.holdem.view import PlayerView, View

HoldemSight = Sight[View, HoldemAction]

_EASY_TRIALS, _MEDIUM_TRIALS, _HARD_TRIALS = 24, 120, 400
# Only 45 cards are spare, which caps the hands that the rivals may choose from.
_MOST_IMAGINED_HANDS = 22
_MOST_CHOICES = 10


def check_or_fold(sight: HoldemSight) -> HoldemAction:
    """Between hands, the one legal action."""
    return CHECK if CHECK in sight.legal else sight.legal[0]


def easy(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Glances at its cards as if it had one rival, likes to see flops, and calls too much."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    chances = equity(view.cards, view.board, [1], _EASY_TRIALS, chance)
    if chances > 0.7 and chance.fraction() < (0.1 if _is_raised(view) else 0.5):
        return _raise(sight, 0.5)
    if not view.to_call and chance.fraction() < 0.1:
        return _raise(sight, 0.5)
    # It takes fright only when a call would cost much of its stack.
    at_risk = view.to_call / _me(view).stack
    return _call_if(sight, chances > _pot_odds(view) + 0.08 + 0.2 * at_risk)


def medium(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Counts its rivals, bets its good hands and never bluffs. All bets look alike to it."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    rivals = len(_rivals(view))
    if not view.board:
        chances = equity(view.cards, (), [1], _MEDIUM_TRIALS, chance)
        if chances > (0.72 if _is_raised(view) else 0.6):
            return _raise(sight, 0.7)
        needed = _pot_odds(view) + 0.18 if _is_raised(view) else 0.42 + 0.02 * min(rivals, 5)
        return _call_if(sight, chances > needed)
    chances = equity(view.cards, view.board, [1] * rivals, _MEDIUM_TRIALS, chance)
    if _lead(chances, rivals) > (0.75 if view.to_call else 0.3):
        return _raise(sight, 0.7)
    return _call_if(sight, chances > _pot_odds(view) + 0.18)


def hard(sight: HoldemSight, chance: Chance) -> HoldemAction:
    """Reads each rival's bets as strength, bets for more value, and bluffs at unwanted pots."""
    view = sight.view
    if view.to_act is None:
        return check_or_fold(sight)
    rivals = _read_rivals(sight)
    if not view.board:
        return _hard_before_flop(sight, rivals, chance)
    chances = equity(view.cards, view.board, rivals, _HARD_TRIALS, chance)
    lead = _lead(chances, len(rivals))
    if view.to_call:
        if lead > 0.55:
            return _raise(sight, 1.0)
        return _call_if(sight, chances > _pot_odds(view) + 0.03)
    if lead > 0.25:
        return _raise(sight, 1.2 if lead > 0.55 else 0.7)
    if len(rivals) <= 2 and chance.fraction() < 0.5 / sum(rivals):
        return _raise(sight, 0.6)
    return CHECK


def _hard_before_flop(sight: HoldemSight, rivals: list[int], chance: Chance) -> HoldemAction:
    view, crowd = sight.view, min(len(rivals), 5)
    chances = equity(view.cards, (), [max(rivals)], _HARD_TRIALS, chance)
    if not _is_raised(view):
        if chances > 0.5 + 0.02 * crowd:
            return _raise(sight, 1.0)
        return _call_if(sight, chances > 0.3 + 0.045 * crowd)
    if chances > 0.62:
        return _raise(sight, 1.0)
    return _call_if(sight, chances > _pot_odds(view) + 0.02 * crowd)


def _me(view: View) -> PlayerView:
    assert view.seat is not None
    return view.players[view.seat]


def _is_raised(view: View) -> bool:
    return view.price > (0 if view.board else view.blinds[1])


def _lead(chances: float, rivals: int) -> float:
    """0 for an average hand among so many, and 1 for a sure winner."""
    average = 1 / (rivals + 1)
    return (chances - average) / (1 - average)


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
            shown[event.seat] += 3 if after_flop or not sight.view.board else 0
        elif isinstance(event, events.Called) and after_flop:
            shown[event.seat] += 1
    rivals = _rivals(sight.view)
    most = min(_MOST_CHOICES, _MOST_IMAGINED_HANDS // len(rivals))
    return [min(1 + shown[rival.seat], most) for rival in rivals]


def _pot_odds(view: View) -> float:
    """The share of the winnable pot that a call must earn to pay for itself."""
    reach = _me(view).paid + view.to_call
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
