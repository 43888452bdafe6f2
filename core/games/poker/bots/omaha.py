"""The hard bot at Omaha. A rival who has shown strength counts as several random hands."""

from cardd.core.game import Chance
from cardd.core.games.poker.bots.analysis import (
    History,
    PokerSight,
    call_if,
    estimate_equity,
    pot_odds,
    raise_by,
    rivals_of,
)
from cardd.core.games.poker.rules.moves import PokerAction

_TRIALS = 2000
_MOST_HANDS = 8
# The random hands that a bet of the pot adds to a rival, and a call of one, by street.
_FOR_A_BET, _FOR_A_CALL = (0.5, 2.2, 2.8, 3.5), (0.2, 1.0, 1.2, 1.2)


def decide(sight: PokerSight, history: History, chance: Chance) -> PokerAction:
    view, rivals = sight.view, {rival.seat for rival in rivals_of(sight.view)}
    strength = sum(
        _FOR_A_BET[move.street] * min(move.size, 1) + _FOR_A_CALL[move.street] * 3 * move.faced
        for move in history.actions
        if move.seat in rivals
    )

    def share(hands: float) -> float:
        """The share of the pot against so many random hands, which need not be a whole number."""
        fewer, part = divmod(min(hands, _MOST_HANDS - 0.01), 1)
        low, high = (
            estimate_equity(view.cards, view.board, int(fewer) + more, _TRIALS, chance)
            for more in (0, 1)
        )
        return low + part * (high - low)

    if not view.board:
        # Hands run close before the flop, so they are told apart by how they do against several.
        quality, late = share(3), history.behind(view.me.seat) <= 2
        if quality > (
            0.36 if view.is_raised else 0.24 if len(rivals) == 1 else 0.28 if late else 0.31
        ):
            return raise_by(sight, 1)
        return call_if(
            sight, quality > 0.11 + 0.36 * pot_odds(view) + 0.01 * min(len(rivals) + strength, 4)
        )
    if share(len(rivals) + strength + 1.5 + bool(view.to_call)) > 0.45:
        return raise_by(sight, 1)
    if view.to_call:
        return call_if(sight, share(len(rivals) + strength) > pot_odds(view))
    checked = sum(not (m.size or m.faced) and m.seat in rivals for m in history.actions if m.board)
    bluffs = checked >= len(rivals) <= 2 and chance.fraction() < 0.7 / len(rivals)
    return raise_by(sight, 0.7) if bluffs else call_if(sight, False)
