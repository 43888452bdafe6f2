"""A person's input: picks and typed words as actions, and what needs no turn."""

import re
from functools import cache, lru_cache
from itertools import count

from cardd.core.cards import card_label
from cardd.core.game import Code, Draft, Extra, Picked, Plan, RefusalError, Stage
from cardd.core.games.poker.rules.moves import (
    CALL,
    CHECK,
    FOLD,
    POST,
    READY,
    REBUY,
    RUN_ONCE,
    RUN_TWICE,
    PokerAction,
    Raise,
    Rebuy,
    Show,
    Straddle,
    TopUp,
)
from cardd.core.games.poker.rules.state import Phase, View
from cardd.core.games.poker.ui import sheets
from cardd.protocol.scene import Button, Field, Pickable
from cardd.protocol.text import quote

# Most of these are the controls' ids too.
_PLAIN: dict[str, PokerAction] = {
    "fold": FOLD,
    "check": CHECK,
    "call": CALL,
    "ready": READY,
    "post": POST,
    "rebuy": REBUY,
    "once": RUN_ONCE,
    "twice": RUN_TWICE,
    "run it once": RUN_ONCE,
    "run it twice": RUN_TWICE,
    "show": Show(),
    "straddle": Straddle(),
    "no-straddle": Straddle(on=False),
}
# Looking up an enum's member is slow.
_OVER, _WAITING = Phase.OVER, Phase.WAITING
_ALL_IN = re.compile(r"all[ _-]?in")
_POT = re.compile(r"(?:(half|1/2)(?:[ _-]?pot)?|pot)")
_CALL = re.compile(r"call ([0-9,]+)")
_RAISE = re.compile(r"(?:raise|bet|r)(?![a-z]) ?(.*)")
_PURCHASE = re.compile(r"(rebuy|buy[ -]?in|top-up)(?: for| to)? ?(.*)")
_AMOUNT = re.compile(r"(?:(by|to) ?)?([0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3}){1,4})")


def parse(stage: Stage[View, PokerAction], entry: Picked | str) -> PokerAction | Draft | None:
    """A pick or typed words as an action, which the rules may yet refuse.

    A pick that would stake the whole stack becomes a draft, until it is answered with yes.
    """
    typed = f"{entry.widget} {entry.text}" if isinstance(entry, Picked) else entry
    words = " ".join(typed.lower().split())
    if isinstance(entry, Picked) and entry.widget.startswith("show-"):
        return Show((entry.widget.removeprefix("show-"),))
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
    if purchase := _PURCHASE.fullmatch(words):
        return _buy(view, *purchase.groups())
    if call := _CALL.fullmatch(words):
        if view.to_call and call[1].replace(",", "") != str(view.to_call):
            raise RefusalError(f"A call costs {view.to_call:,}, not {quote(call[1])}.")
        return CALL
    if words != "r" and (raising := _RAISE.fullmatch(words)):
        return _raise(view, raising[1])
    return None


def _buy(view: View, verb: str, words: str) -> PokerAction:
    """A buy-in or a top-up. With no amount it is the usual one, or up to the most."""
    amount = _AMOUNT.fullmatch(words)
    chips = int(amount[2].replace(",", "")) if amount else 0
    if words and not chips:
        raise RefusalError(
            f"{quote(words)} is not a whole number of chips above 0.", Code.UNREADABLE
        )
    return TopUp(chips or max(view.buy_in or [0])) if verb == "top-up" else Rebuy(chips)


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
    cost = view.to_call
    return _plans((view.hand_number, view.phase, view.price), cost, cost < view.me.stack).copy()


@lru_cache(64)
def _plans(terms: tuple[int, Phase, int], cost: int, leaves_chips: bool) -> list[Plan]:
    offered = [Plan("check_fold", "Check/fold", "k", FOLD if cost else CHECK, terms)]
    if cost and leaves_chips:  # No single key stakes everything.
        # With the cost in its name, a choice that crosses a raise on the wire is refused.
        offered.append(Plan(f"call_{cost}", f"Call {cost:,}", "m", CALL, terms))
    return offered


def _has_a_turn_coming(view: View) -> bool:
    """Whether the viewer has yet to act in this round, at this price."""
    if view.seat is None or view.to_move is None or view.players[view.seat].status != "playing":
        return False
    if view.to_call or view.seat == view.to_move:
        return True
    if view.is_raised:
        return False
    # Whoever has posted a full blind has a turn, and the first round ends at the last blind.
    last_blind = view.big_blind if view.straddler is None else view.straddler
    last, *others = view.clockwise_from(last_blind if view.price else view.button)
    order = [*others, last]
    return order.index(view.seat) > order.index(view.to_move)


def _button(name: str, label: str, key: str, hint: str) -> Button:
    return Button(label, id=name, pick=Pickable(key, hint))


_LAST_HAND = Extra(
    _button("last-hand", "Last hand", "h", "Look at the last hand again."),
    sheet=sheets.last_hand_sheet,
)
_LEDGER = _button("ledger", "Ledger", "$", "Each buy-in, each net, and who owes whom.")
_FIGURES = _button("figures", "Figures", "f", "A graph of the stacks, the biggest pots, and luck.")
_SHOW = Extra(
    _button("show", "Show cards", "s", "Let everyone see what you held. The menu has each card."),
    at_hand=True,
)
_STRADDLE = _button("straddle", "Straddle", "d", "Post two big blinds when next you sit after one.")
_NO_STRADDLE = _button("no-straddle", "No straddle", "d", "Take your straddle back.")


def extras(view: View) -> list[Extra]:
    """The moves that need no turn, and then the sheets."""
    over = view.phase is _OVER
    offered = (
        [] if over or view.seat is None or view.seat >= len(view.players) else _side_moves(view)
    )
    if view.wins or view.hand_number > 1:
        offered.append(_LAST_HAND)
    if not view.ring:
        offered += _accounts(over, bool(view.buy_in or view.chip_worth))
    return offered


@cache
def _accounts(over: bool, has_stakes: bool) -> tuple[Extra, Extra]:
    ledger = Extra(_LEDGER, over and has_stakes, sheets.ledger_sheet, "csv")
    return ledger, Extra(_FIGURES, over, sheets.figures_sheet)


@cache
def _show_one(card: str, key: int) -> Extra:
    return Extra(_button(f"show-{card}", f"Show {card_label(card)}", str(key), ""))


def _side_moves(view: View) -> list[Extra]:
    me, between = view.me, view.phase is _WAITING
    offered: list[Extra] = []
    if between:
        shown = view.cards_shown(me.seat) if view.shown or view.revealed else ()
        if hidden := [card for card in view.cards if card not in shown]:
            offered += _SHOW, *map(_show_one, hidden, count(1))
    if view.straddle:
        players = [view.players[seat] for seat in view.clockwise_from(view.big_blind)[1:]]
        is_next = [p for p in players if p.presence == "sitting_in" and p.stack][1:2] == [me]
        offered.append(Extra(_NO_STRADDLE if me.straddles else _STRADDLE, between and is_next))
    if view.buy_in and me.bought and (me.stack < view.buy_in[1] or not between):
        least, most = max(view.buy_in[0], (me.stack + 1) * between), view.buy_in[1]
        pick = Pickable("u", "Fill your stack up to so many chips, once any hand is over.")
        note = f"to {least:,}–{most:,}"
        offered.append(
            Extra(Field("Top up", note=note, limits=(least, most), id="top-up", pick=pick))
        )
    return offered
