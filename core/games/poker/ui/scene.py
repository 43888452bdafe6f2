"""The screen: the table, with its board, status line and controls."""

from functools import lru_cache

from cardd.core.game import Picture, Range
from cardd.core.games.poker.rules.events import Cards, Pot, Won
from cardd.core.games.poker.rules.moves import CALL, CHECK, POST, READY, REBUY, RUN_ONCE, Rebuy
from cardd.core.games.poker.rules.state import Phase, View
from cardd.core.games.poker.ui.input import pot_raise
from cardd.core.games.poker.ui.narration import labels, listed, tell_win
from cardd.core.games.poker.ui.seats import (
    DRAWINGS_KEPT,
    Backdrop,
    PokerStage,
    backdrop_of,
    draw_seats,
    playing_card,
    spoken,
    winnings,
)
from cardd.core.games.poker.ui.sheets import closing_sheet
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Column,
    Field,
    Pickable,
    Pile,
    Ring,
    Row,
    Text,
    Tone,
)
from cardd.protocol.text import shorten

POT_ICON = "💰"
_MOST_NAMED = 3
_MOST_SPACED = 4
_NAME_CELLS = 16
_BOARD_CELLS = 30
_OPEN_DEALS = Text("All cards go public at the end.", "notice", wrap=False, id="verifiable")
_NO_CONTROLS = Row([Text("", wrap=False)], id="controls")
_WAITING = Phase.WAITING


def _button(name: str, label: str, key: str, hint: str, tone: Tone = "normal") -> Button:
    return Button(label, tone, id=name, pick=Pickable(key, hint))


_WAIT = _button("ready", "Wait", "enter", "Be dealt in when the big blind reaches you", "good")
_POST = _button("post", "Post", "b", "Pay a big blind, and be dealt in at once")
_SKIP = _button("ready", "Skip the pause", "enter", "Deal me in now")
_READY = _button("ready", "Ready", "enter", "Deal me in", "good")
_REBUY = _button("rebuy", "Rebuy", "enter", "Take a new stack and play on", "good")
_ONCE = _button("once", "Once", "o", "Deal one board, as usual")
_TWICE = _button("twice", "Twice", "t", "Deal two boards, each for half of every pot, if all agree")
_CHECK = _button("check", "Check", "c", "Stay in without betting")
_FOLD = _button("fold", "Fold", "f", "Give up this hand", "bad")


def picture(stage: PokerStage) -> Picture:
    if not stage.over or stage.view.ring:
        return Picture(table_widget(stage), _prompt(stage))
    return Picture(Column([closing_sheet(stage), status(stage)], id="felt"))


def table_widget(stage: PokerStage) -> Column:
    """The seats round the board, with the status line and the controls below."""
    view, backdrop = stage.view, backdrop_of(stage)
    middle: list[AnyWidget] = [
        heading(view),
        board(backdrop, view.board),
        _pots(backdrop, view.pots),
    ]
    ring = Ring(draw_seats(stage, backdrop), Column(middle, id="center"), id="table")
    outcome: AnyWidget = (line := status(stage))
    if view.verifiable:
        outcome = Row([line, _OPEN_DEALS], words=f"{line.words or line.text}\n{_OPEN_DEALS.text}")
    return Column([ring, outcome, controls(stage)], id="felt")


# The middle of the table. What is cached is drawn as the seats are.


def heading(view: View) -> Text:
    """The line above the board: the hand's stakes, or its second board once that is dealt."""
    if view.second_board:
        text, words = labels(view.second_board), f"Second board: {spoken(view.second_board)}."
        return Text(f"2nd board: {text}", "strong", wrap=False, id="stakes", words=words)
    return _stakes(view.hand_number, view.last_hand, view.blinds, view.ante)


@lru_cache(DRAWINGS_KEPT)
def _stakes(hand_number: int, last_hand: int | None, blinds: tuple[int, int], ante: int) -> Text:
    number = f"{hand_number or 1:,}" + (f" of {last_hand:,}" if last_hand else "")
    facts = [f"Hand {number}", f"blinds {blinds[0]:,}/{blinds[1]:,}"]
    if ante:
        facts.append(f"ante {ante:,}")
    text = " · ".join(facts)
    if len(text) > _BOARD_CELLS:
        text = text.replace(" of ", "/").replace("blinds ", "")
    return Text(text, "quiet", wrap=False, id="stakes", words=", ".join(facts) + ".")


@lru_cache(DRAWINGS_KEPT)
def board(backdrop: Backdrop, cards: Cards) -> Row:
    faces = enumerate(cards + (None,) * (5 - len(cards)))
    row = [playing_card(card, f"board-{at}", False, card in backdrop.best) for at, card in faces]
    words = f"Board: {spoken(cards) if cards else 'no cards yet'}."
    return Row(row, tight=True, id="board", words=words)


@lru_cache(DRAWINGS_KEPT)
def _pots(backdrop: Backdrop, pots: tuple[Pot, ...]) -> Column:
    """The pots being played for, or those of the hand that was just settled."""
    settled: dict[int, int] = {}
    for won in backdrop.wins:
        settled[won.pot] = settled.get(won.pot, 0) + sum(won.shares)
    main, *sides = [pot.amount for pot in pots] or list(settled.values()) or [0]
    label = "Main pot" if sides else "Pot"
    parts: list[AnyWidget] = [Pile(main, label, POT_ICON)]
    words = f"{label}: {main:,}."
    if sides:
        amounts = [f"{amount:,}" for amount in sides]
        parts.append(Text(f"Side: {' + '.join(amounts)}"))
        words += f" Side {'pots' if sides[1:] else 'pot'}: {listed(amounts)}."
    return Column(parts, id="pots", words=words)


# Below the table


def status(stage: PokerStage) -> Text:
    """The outcome of a settled hand, or else one's own best hand so far."""
    view = stage.view
    if view.wins:
        return _outcome(view.wins, tuple(stage.names), view.seat, stage.over)
    return own_hand(view, view.best_hand)


def own_hand(view: View, best_hand: str | None) -> Text:
    text = ""
    if view.seat is not None and best_hand:
        folded = view.players[view.seat].status == "folded"
        text = "You folded." if folded else f"Your hand: {best_hand}"
    return Text(text, wrap=False, id="status")


@lru_cache(DRAWINGS_KEPT)
def _outcome(wins: tuple[Won, ...], names: tuple[str, ...], seat: int | None, over: bool) -> Text:
    own = [won for won in wins if seat in won.seats]
    if seat is not None and not own:
        return _outcome(wins, names, None, over)
    short = _short_names(names)
    told = tell_win(wins[0], short) if len(wins) == 1 else _tell_takings(wins, short, seat)
    text = "Last hand: " * over + told
    words = " ".join([tell_win(won, names) for won in wins])
    return Text(text, "good" if own else "strong", wrap=False, id="status", words=words)


def _tell_takings(wins: tuple[Won, ...], names: list[str], viewer: int | None) -> str:
    """What each won from several pots or boards: the viewer first, and then the most."""
    takings = winnings(wins)
    order = sorted(takings, key=lambda seat: (seat != viewer, -takings[seat]))
    first, *others = [(names[seat], takings[seat]) for seat in order]
    return listed(["{} won {:,}".format(*first), *(f"{name} {n:,}" for name, n in others)]) + "."


@lru_cache(DRAWINGS_KEPT)
def _short_names(names: tuple[str, ...]) -> list[str]:
    return [shorten(name, _NAME_CELLS) for name in names]


def controls(stage: PokerStage) -> Row:
    view = stage.view
    parts = _choices(stage) if stage.legal else []
    if view.phase is _WAITING and not stage.over and not view.ring:
        parts.append(Text(_waiting_for(stage), "quiet", False, id="awaited"))
    return Row(parts, len(parts) > _MOST_SPACED, id="controls") if parts else _NO_CONTROLS


def _choices(stage: PokerStage) -> list[AnyWidget]:
    legal = stage.legal
    if POST in legal:
        return [_WAIT, _POST]
    if READY in legal:
        return [_SKIP if stage.view.auto_deal else _READY]
    if REBUY in legal:
        return [_REBUY]
    if isinstance(legal[0], Rebuy):
        return _buy_in_controls(legal[0].amount, stage.ranges[0])
    if RUN_ONCE in legal:
        return [_ONCE, _TWICE]
    return _all_in_answers(stage) if stage.draft else _betting_controls(stage)


def _buy_in_controls(usual: int, limits: Range) -> list[AnyWidget]:
    pick = Pickable("enter", "Take these chips, and be dealt in")
    parts: list[AnyWidget] = [Button(f"Buy in for {usual:,}", "good", id="rebuy", pick=pick)]
    if limits.min < limits.max:
        note, pick = f"{limits.min:,}–{limits.max:,}", Pickable("b", "Choose your own buy-in")
        parts.append(
            Field(
                "Other amount", note=note, limits=(limits.min, limits.max), id="buy-in", pick=pick
            )
        )
    return parts


def _betting_controls(stage: PokerStage) -> list[AnyWidget]:
    view = stage.view
    parts: list[AnyWidget] = []
    if CHECK in stage.legal:
        parts.append(_CHECK)
    if CALL in stage.legal:
        label = f"Call {view.to_call:,}" + (", all in" if view.to_call == view.me.stack else "")
        hint = f"Pay {view.to_call:,} to stay in"
        parts.append(Button(label, id="call", pick=Pickable("c", hint)))
    for limits in stage.ranges:
        least, most = limits.min - view.price, limits.max - view.price
        pick = Pickable("r", _raise_words(view, limits.min, limits.max).capitalize())
        note, label = _span(least, most), "Raise by" if view.price else "Bet"
        parts.append(Field(label, note=note, limits=(least, most), id="raise", pick=pick))
        all_in = view.me.bet + view.me.stack
        for label, key in (("Half", "h"), ("Pot", "p")):
            # All the chips go in only by the key that says so.
            if (to := pot_raise(view, half=key == "h")) < all_in:
                share = "half the pot" if key == "h" else "the pot"
                hint = f"{_raise_words(view, to, to).capitalize()}: {share}"
                pick = Pickable(key, hint)
                parts.append(Button(label, amount=to - view.price, id=label.lower(), pick=pick))
        if limits.max == all_in:
            hint = _raise_words(view, all_in, all_in).capitalize() + ": all your chips"
            parts.append(Button("All in", amount=most, id="all-in", pick=Pickable("a", hint)))
    parts.append(_FOLD)
    return parts


def _all_in_answers(stage: PokerStage) -> list[AnyWidget]:
    """Yes and No. No is wider, and lies under the first tap: Call is left, All in is right."""
    keep = f"No, let me keep my {stage.view.me.stack:,} chips"
    yes = Button("Yes, all in", "bad", id="yes", pick=Pickable("y", "Put in all your chips"))
    no = Button(keep, id="no", pick=Pickable("n", "Choose another move"))
    return [no, yes] if stage.draft == CALL else [yes, no]


def _raise_words(view: View, least: int, most: int) -> str:
    price, to = view.price, _span(least, most)
    return f"raise by {_span(least - price, most - price)} (to {to})" if price else f"bet {to}"


def _span(least: int, most: int) -> str:
    return f"{least:,}–{most:,}" if least < most else f"{most:,}"


def _waiting_for(stage: PokerStage) -> str:
    view = stage.view
    awaited = view.awaited
    # All who are awaited are sitting in.
    if len(awaited) < 2:
        sitting_in = [p for p in view.players if p.presence == "sitting_in"]
        if len([p for p in sitting_in if p.stack or p.seat in awaited]) < 2:
            return "Waiting for players: a hand needs two who are sitting in."
    if view.auto_deal and all(view.players[seat].stack for seat in awaited):
        return "The next hand comes in a moment"
    short = _short_names(tuple(stage.names))
    names = ["you"] * (view.seat in awaited) + [short[at] for at in awaited if at != view.seat]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    return f"Waiting for {listed(names)}"


def _prompt(stage: PokerStage) -> str:
    view = stage.view
    if POST in stage.legal:
        return "You missed the big blind. Wait for it, or post one to play at once."
    if READY in stage.legal:
        return "" if view.auto_deal else "Ready for the next hand?"
    if RUN_ONCE in stage.legal:
        return "Run it once, or twice for half the pot each time?"
    if stage.legal and view.buy_in and not view.me.stack:
        return "Choose your buy-in, from {:,} to {:,}.".format(*view.buy_in)
    if view.asked:
        return f"Once or twice? Waiting for {listed([stage.names[seat] for seat in view.asked])}."
    if REBUY in stage.legal:
        return "You have no chips. Rebuy to play on, or sit out."
    if stage.legal and stage.draft:
        return f"Go all in, for {view.me.stack:,}?"
    if stage.legal:
        choices = [f"call {view.to_call:,}" if view.to_call else "check"]
        choices += [_raise_words(view, limits.min, limits.max) for limits in stage.ranges]
        return f"Your turn: {', '.join(choices)} or fold."
    own = None if view.seat is None or view.ring else view.players[view.seat]
    if own and not stage.over and (own.status == "not_dealt" or view.to_move is None):
        if own.presence == "sitting_out":
            return "You are sitting out. To play again, choose Sit in from the menu."
        if own.presence == "sitting_in" and not own.stack and view.buy_in:
            return "You can buy in when this hand is over."
        if own.presence == "sitting_in" and not own.stack:
            return "You are out of chips. By the menu you can leave, or the host can end the game."
        if own.presence == "sitting_in" and own.owes_blind and view.to_move is not None:
            return "You are waiting for the big blind. After this hand you can post one instead."
    if view.to_move is not None and not stage.over:
        return f"Waiting for {stage.names[view.to_move]}."
    return ""
