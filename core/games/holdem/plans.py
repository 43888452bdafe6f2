"""The moves that can be chosen before one's turn."""

from cardd.core.game import Plan
from cardd.core.games.holdem.actions import CALL, CHECK, FOLD
from cardd.core.games.holdem.table import Phase
from cardd.core.games.holdem.view import View


def plans(view: View) -> list[Plan]:
    """Their keys are those of no move, so that one pressed just too late does nothing."""
    if not _has_a_turn_coming(view):
        return []
    terms, cost = (view.hand_number, view.phase, view.price), view.to_call
    offered = [Plan("check_fold", "Check/fold", "k", FOLD if cost else CHECK, terms)]
    if 0 < cost < view.me.stack:  # No single key stakes everything.
        # With the cost in its name, a choice that crosses a raise on the wire is refused.
        offered.append(Plan(f"call_{cost}", f"Call {cost:,}", "m", CALL, terms))
    return offered


def _has_a_turn_coming(view: View) -> bool:
    """In this round, at this price."""
    if view.seat is None or view.to_move is None or view.players[view.seat].status != "playing":
        return False
    if view.to_call or view.seat == view.to_move:
        return True
    if view.price:
        unraised = view.phase is Phase.PREFLOP and view.price == view.blinds[1]
        # Whoever has posted a full blind has a turn, and the first round ends at the big blind.
        first, seats = view.big_blind + 1, len(view.players)
        return unraised and (view.seat - first) % seats > (view.to_move - first) % seats
    first, seats = view.button + 1, len(view.players)
    return (view.seat - first) % seats > (view.to_move - first) % seats
