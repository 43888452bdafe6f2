"""The screen: the table, with its seats, board, status line and controls."""

from collections import Counter
from collections.abc import Sequence

from cardd.core.cards import card_name, card_widget
from cardd.core.game import Picture, Range, Stage
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import (
    CALL,
    CHECK,
    POST,
    READY,
    REBUY,
    RUN_ONCE,
    PokerAction,
    Rebuy,
)
from cardd.core.games.poker.rules.state import BETTING, Phase, PlayerView, View
from cardd.core.games.poker.rules.strength import percent, pot_chances, side_chance
from cardd.core.games.poker.ui.input import pot_raise
from cardd.core.games.poker.ui.narration import labels, listed, tell_win
from cardd.core.games.poker.ui.sheets import closing_sheet
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Card,
    Column,
    Field,
    Mark,
    Pickable,
    Pile,
    Ring,
    Row,
    Seat,
    Text,
    Tone,
)
from cardd.protocol.text import shorten

PokerStage = Stage[View, PokerAction]

POT_ICON = "💰"
_MOST_NAMED = 3
_MOST_SPACED = 4
_NAME_CELLS = 16
_BOARD_CELLS = 30
_OPEN_DEALS = Text("All cards go public at the end.", "notice", wrap=False, id="verifiable")


def picture(stage: PokerStage) -> Picture:
    if not stage.over or stage.view.ring:
        return Picture(table_widget(stage), _prompt(stage))
    return Picture(Column([closing_sheet(stage), status(stage)], id="felt"))


def table_widget(stage: PokerStage) -> Column:
    """The seats round the board, with the status line and the controls below."""
    view = stage.view
    seats = [_seat(stage, player) for player in seated(view)]
    center = Column([heading(view), _board(view), _pots(view)], id="center")
    line = status(stage)
    words = f"{line.words or line.text}\n{_OPEN_DEALS.text}"
    outcome = Row([line, _OPEN_DEALS], words=words) if view.verifiable else line
    return Column([Ring(seats, center, id="table"), outcome, controls(stage)], id="felt")


def seated(view: View) -> list[PlayerView]:
    """Those who are present, clockwise from the viewer."""
    players = [view.players[seat] for seat in view.clockwise_from(view.seat or 0)]
    return [player for player in players if player.presence != "left"]


# The seats


def _seat(stage: PokerStage, player: PlayerView) -> Seat:
    view, seat = stage.view, player.seat
    roles = [
        (badge, role)
        for badge, role, holder in (
            ("D", "button", view.button),
            ("SB", "small blind", view.small_blind),
            ("BB", "big blind", view.big_blind),
            ("ST", "straddle", view.straddler),
        )
        if holder == seat and view.hand_number
    ]
    cards = Row(hole_cards(view, player), tight=True, fan=view.hole_cards > 2, id=f"hole-{seat}")
    return Seat(
        [cards, figures(stage, player)],
        name=stage.names[seat],
        badges=[badge for badge, _ in roles],
        active=seat == view.to_move,
        own=seat == view.seat,
        id=f"seat-{seat}",
        words=_seat_words(stage, player, [role for _, role in roles]),
    )


def hole_cards(view: View, player: PlayerView) -> list[Card]:
    """A player's cards, each face up or down, or their empty places."""
    shown, cards = view.cards_shown(player.seat), list[Card]()
    faces: Sequence[str | None] = player.cards or [*shown, *[None] * (view.hole_cards - len(shown))]
    for index, card in enumerate(faces):
        name, minor = f"hole-{player.seat}-{index}", player.seat != view.seat
        if player.status in ("folded", "not_dealt") and card not in shown:
            cards.append(Card("empty", minor=minor, id=name, words="no card"))
        else:
            cards.append(card_widget(card, id=name, minor=minor, mark=_mark(view, card)))
    return cards


def _mark(view: View, card: str | None) -> Mark | None:
    """A highlight for the five cards that won the main pot."""
    winning = (
        s.best for s in view.shown if view.wins and s.run < 2 and s.seat in view.wins[0].seats
    )
    return "highlight" if any(card in best for best in winning) else None


def figures(stage: PokerStage, player: PlayerView) -> Column:
    """A player's balance, their bet, chances or winnings, and what they last did."""
    won = winnings(stage.view)[player.seat]
    chips = f"won {won:,}" if won else ""
    note, tone = _note(stage, player)
    if stage.events and isinstance(run_out := stage.events[-1], events.RunOut):
        if (main := pot_chances(run_out)[0].get(player.seat)) is not None:
            chips = percent(main)
        if (side := side_chance(run_out, player.seat)) is not None:
            note, tone = f"side {percent(side)}", "notice"
    bet = Pile(player.bet, "bet", bet=True, id=f"bet-{player.seat}")
    lines: list[AnyWidget] = [
        Text(f"{player.stack:,}", "strong", wrap=False),
        Text(chips, "good" if won else "notice", wrap=False) if chips else bet,
        Text(note, tone, wrap=False),
    ]
    return Column(lines, align="start", steady=True, id=f"figures-{player.seat}")


def winnings(view: View) -> Counter[int]:
    """What each seat won from all the pots of a settled hand."""
    total: Counter[int] = Counter()
    for won in view.wins:
        total.update(dict(zip(won.seats, won.shares, strict=True)))
    return total


def _note(stage: PokerStage, player: PlayerView) -> tuple[str, Tone]:
    view = stage.view
    if player.status == "all_in":
        return "all in", "notice"
    if player.status == "playing" and view.phase in BETTING:
        return _last_action(stage, player.seat), "normal"
    for showed in view.shown:
        if showed.seat == player.seat:
            kind = showed.hand.split(",")[0].lower()
            return _SHORT_NAMES.get(kind, kind), "normal"
    if view.shown and player.status == "playing":
        return "mucked", "quiet"
    if player.presence == "sitting_out":
        return "sits out", "quiet"
    if player.status == "not_dealt" and view.phase is not Phase.OVER:
        if player.owes_blind:
            return "owes blind", "quiet"
        return "next hand" if player.stack else "no chips", "quiet"
    return "folded" if player.status == "folded" else "", "quiet"


_SHORT_NAMES = {
    "three of a kind": "trips",
    "four of a kind": "quads",
    "straight flush": "str. flush",
}


def _last_action(stage: PokerStage, seat: int) -> str:
    for event in reversed(stage.events):
        match event:
            case events.BoardDealt():
                break
            case events.Checked() if event.seat == seat:
                return "checked"
            case events.Called() if event.seat == seat:
                return "called"
            case events.Raised() if event.seat == seat:
                return "raised" if event.by < event.to else "opened"
    return ""


def _seat_words(stage: PokerStage, player: PlayerView, roles: Sequence[str]) -> str:
    view, seat = stage.view, player.seat
    marks = ["you", *roles] if seat == view.seat else roles
    facts = [f"{player.stack:,} chips"]
    if player.bet:
        facts.append(f"bet {player.bet:,}")
    if player.cards and player.status != "folded":
        facts.append(f"holding {listed([card_name(card) for card in player.cards])}")
    elif shown := view.cards_shown(seat):
        facts.append(f"showing {listed([card_name(card) for card in shown])}")
    hand = next((showed.hand.lower() for showed in view.shown if showed.seat == seat), "")
    facts.append(hand or _note(stage, player)[0])
    if won := winnings(view)[seat]:
        facts.append(f"won {won:,}")
    if seat == view.to_move:
        facts.append("to act")
    who = stage.names[seat] + (f" ({', '.join(marks)})" if marks else "")
    return f"{who}: {', '.join(filter(None, facts))}."


# The middle of the table


def heading(view: View) -> Text:
    """The line above the board: the hand's stakes, or its second board once that is dealt."""
    if view.second_board:
        words = f"Second board: {listed([card_name(card) for card in view.second_board])}."
        return Text(
            f"2nd board: {labels(view.second_board)}",
            "strong",
            wrap=False,
            id="stakes",
            words=words,
        )
    number = f"{view.hand_number or 1:,}" + (f" of {view.last_hand:,}" if view.last_hand else "")
    facts = [f"Hand {number}", f"blinds {view.blinds[0]:,}/{view.blinds[1]:,}"]
    if view.ante:
        facts.append(f"ante {view.ante:,}")
    text = " · ".join(facts)
    if len(text) > _BOARD_CELLS:
        text = text.replace(" of ", "/").replace("blinds ", "")
    return Text(text, "quiet", wrap=False, id="stakes", words=", ".join(facts) + ".")


def _board(view: View) -> Row:
    spoken = listed([card_name(card) for card in view.board]) if view.board else "no cards yet"
    cards = [board_card(view, index) for index in range(5)]
    return Row(cards, tight=True, id="board", words=f"Board: {spoken}.")


def board_card(view: View, index: int) -> Card:
    card = view.board[index] if index < len(view.board) else None
    return card_widget(card, id=f"board-{index}", mark=_mark(view, card))


def _pots(view: View) -> Column:
    """The pots being played for, or those of the hand that was just settled."""
    settled = Counter[int]()
    for won in view.wins:
        settled[won.pot] += sum(won.shares)
    main, *sides = [pot.amount for pot in view.pots] or list(settled.values()) or [0]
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
        names = [shorten(name, _NAME_CELLS) for name in stage.names]
        own = [won for won in view.wins if view.seat in won.seats]
        text = tell_win((own or view.wins)[0], names)
        words = " ".join(tell_win(won, stage.names) for won in view.wins)
        text = "Last hand: " * stage.over + text
        return Text(text, "good" if own else "strong", wrap=False, id="status", words=words)
    text = ""
    if view.seat is not None and view.best_hand:
        folded = view.players[view.seat].status == "folded"
        text = "You folded." if folded else f"Your hand: {view.best_hand}"
    return Text(text, wrap=False, id="status")


def controls(stage: PokerStage) -> Row:
    view, legal = stage.view, stage.legal
    parts: list[AnyWidget] = []
    if POST in legal:
        hint = "Be dealt in when the big blind reaches you"
        parts.append(Button("Wait", "good", id="ready", pick=Pickable("enter", hint)))
        hint = "Pay a big blind, and be dealt in at once"
        parts.append(Button("Post", id="post", pick=Pickable("b", hint)))
    elif READY in legal and view.auto_deal:
        parts.append(Button("Skip the pause", id="ready", pick=Pickable("enter", "Deal me in now")))
    elif READY in legal:
        parts.append(Button("Ready", "good", id="ready", pick=Pickable("enter", "Deal me in")))
    elif REBUY in legal:
        hint = "Take a new stack and play on"
        parts.append(Button("Rebuy", "good", id="rebuy", pick=Pickable("enter", hint)))
    elif legal and isinstance(legal[0], Rebuy):
        parts += _buy_in_controls(legal[0].amount, stage.ranges[0])
    elif RUN_ONCE in legal:
        parts.append(Button("Once", id="once", pick=Pickable("o", "Deal one board, as usual")))
        hint = "Deal two boards, each for half of every pot, if all agree"
        parts.append(Button("Twice", id="twice", pick=Pickable("t", hint)))
    elif legal and stage.draft:
        parts += _all_in_answers(stage)
    elif legal:
        parts += _betting_controls(stage)
    if view.phase is Phase.WAITING and not stage.over and not view.ring:
        parts.append(Text(_waiting_for(stage), "quiet", wrap=False, id="awaited"))
    return Row(parts or [Text("", wrap=False)], tight=len(parts) > _MOST_SPACED, id="controls")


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
        parts.append(Button("Check", id="check", pick=Pickable("c", "Stay in without betting")))
    if CALL in stage.legal:
        label = f"Call {view.to_call:,}" + (", all in" if view.to_call == view.me.stack else "")
        hint = f"Pay {view.to_call:,} to stay in"
        parts.append(Button(label, id="call", pick=Pickable("c", hint)))
    for limits in stage.ranges:
        least, most = limits.min - view.price, limits.max - view.price
        pick = Pickable("r", _raise_words(view, limits.min, limits.max).capitalize())
        note = f"{least:,}–{most:,}" if least < most else f"{most:,}"
        label = "Raise by" if view.price else "Bet"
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
    parts.append(Button("Fold", "bad", id="fold", pick=Pickable("f", "Give up this hand")))
    return parts


def _all_in_answers(stage: PokerStage) -> list[AnyWidget]:
    """Yes and No. No is wider, and lies under the first tap: Call is left, All in is right."""
    keep = f"No, let me keep my {stage.view.me.stack:,} chips"
    yes = Button("Yes, all in", "bad", id="yes", pick=Pickable("y", "Put in all your chips"))
    no = Button(keep, id="no", pick=Pickable("n", "Choose another move"))
    return [no, yes] if stage.draft == CALL else [yes, no]


def _raise_words(view: View, least: int, most: int) -> str:
    def span(offset: int) -> str:
        return f"{least - offset:,}" + (f"–{most - offset:,}" if least < most else "")

    return f"raise by {span(view.price)} (to {span(0)})" if view.price else f"bet {span(0)}"


def _waiting_for(stage: PokerStage) -> str:
    view = stage.view
    sitting_in = [p for p in view.players if p.presence == "sitting_in"]
    if sum(bool(p.stack) or p.seat in view.awaited for p in sitting_in) < 2:
        return "Waiting for players: a hand needs two who are sitting in."
    if view.auto_deal and all(view.players[seat].stack for seat in view.awaited):
        return "The next hand comes in a moment"
    names = [
        "you" if seat == view.seat else shorten(stage.names[seat], _NAME_CELLS)
        for seat in sorted(view.awaited, key=lambda seat: seat != view.seat)
    ]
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
