"""A person's input: picks and typed words as actions, and the moves to choose in advance."""

import re

from cardd.core.game import Code, Draft, Picked, Plan, RefusalError, Stage
from cardd.core.games.poker.rules.moves import (
    CALL,
    CHECK,
    FOLD,
    POST,
    READY,
    REBUY,
    PokerAction,
    Raise,
)
from cardd.core.games.poker.rules.state import Phase, View
from cardd.protocol.text import quote

# The controls have these words as their ids.
_PLAIN: dict[str, PokerAction] = {
    "fold": FOLD,
    "check": CHECK,
    "call": CALL,
    "ready": READY,
    "post": POST,
    "rebuy": REBUY,
}
_ALL_IN = re.compile(r"all[ _-]?in")
_POT = re.compile(r"(?:(half|1/2)(?:[ _-]?pot)?|pot)")
_CALL = re.compile(r"call ([0-9,]+)")
_RAISE = re.compile(r"(?:raise|bet|r)(?![a-z]) ?(.*)")
_AMOUNT = re.compile(r"(?:(by|to) ?)?([0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4})")


def parse(stage: Stage[View, PokerAction], entry: Picked | str) -> PokerAction | Draft | None:
    """A pick or typed words as an action, which the rules may yet refuse.

    A pick that would stake the whole stack becomes a draft, until it is answered with yes.
    """
    typed = f"{entry.widget} {entry.text}" if isinstance(entry, Picked) else entry
    words = " ".join(typed.lower().split())
    asked: PokerAction | None = stage.draft
    if asked and words in ("yes", "no"):
        return asked if words == "yes" else Draft(None)
    action = _read(stage.view, words)
    spelt_out = isinstance(entry, str) or _ALL_IN.search(entry.text.lower())
    if not spelt_out and action == _all_in(stage.view) and action in stage.legal:
        return Draft(action)
    return action


def _read(view: View, words: str) -> PokerAction | None:
    if words in _PLAIN:
        return _PLAIN[words]
    if sized := _named_size(view, words):
        return sized
    if call := _CALL.fullmatch(words):
        if view.to_call and call[1].replace(",", "") != str(view.to_call):
            raise RefusalError(f"A call costs {view.to_call:,}, not {quote(call[1])}.")
        return CALL
    if words != "r" and (raising := _RAISE.fullmatch(words)):
        return _raise(view, raising[1])
    return None


def pot_raise(view: View, *, half: bool) -> int:
    """The bet that calls, and then adds the pot as it would be, or half. At least a full raise."""
    pot = view.pot + view.to_call
    return view.price + max(view.least_raise, pot // 2 if half else pot)


def _named_size(view: View, words: str) -> PokerAction | None:
    if share := _POT.fullmatch(words):
        return Raise(pot_raise(view, half=bool(share[1])))
    return _all_in(view) if _ALL_IN.fullmatch(words) else None


def _all_in(view: View) -> PokerAction:
    player = view.me
    return CALL if player.stack <= view.to_call else Raise(player.bet + player.stack)


def _raise(view: View, words: str) -> PokerAction:
    if sized := _named_size(view, words):
        return sized
    amount = _AMOUNT.fullmatch(words)
    if amount is None:
        fault = f"{quote(words)} is not a whole number of chips" if words else "Say how much"
        by = view.least_raise
        raise RefusalError(
            f'{fault}: try "raise {by}", "raise to {view.price + by}" or "all in".', Code.UNREADABLE
        )
    chips = int(amount[2].replace(",", ""))
    return Raise(chips if amount[1] == "to" else view.price + chips)


def plans(view: View) -> list[Plan]:
    """The moves to choose in advance. No move has their keys, so a late press does nothing."""
    if not _has_a_turn_coming(view):
        return []
    terms, cost = (view.hand_number, view.phase, view.price), view.to_call
    offered = [Plan("check_fold", "Check/fold", "k", FOLD if cost else CHECK, terms)]
    if 0 < cost < view.me.stack:  # No single key stakes everything.
        # With the cost in its name, a choice that crosses a raise on the wire is refused.
        offered.append(Plan(f"call_{cost}", f"Call {cost:,}", "m", CALL, terms))
    return offered


def _has_a_turn_coming(view: View) -> bool:
    """Whether the viewer has yet to act in this round, at this price."""
    if view.seat is None or view.to_move is None or view.players[view.seat].status != "playing":
        return False
    if view.to_call or view.seat == view.to_move:
        return True
    if view.price and (view.phase is not Phase.PREFLOP or view.price > view.blinds[1]):
        return False
    # Whoever has posted a full blind has a turn, and the first round ends at the big blind.
    last, *others = view.clockwise_from(view.big_blind if view.price else view.button)
    order = [*others, last]
    return order.index(view.seat) > order.index(view.to_move)
