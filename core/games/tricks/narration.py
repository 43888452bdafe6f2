"""The log: each event in words."""

from collections.abc import Sequence

from cardd.core.cards import SUIT_NAMES, card_label
from cardd.core.games.tricks import events
from cardd.protocol.scene import Line


def narrate(event: events.TricksEvent, names: Sequence[str], viewer: int | None) -> list[Line]:
    match event:
        case events.HandStarted():
            return _tell_start(event, names)
        case events.Dealt(_, cards):
            return [Line(f"You are dealt {' '.join(map(card_label, cards))}.", "quiet")]
        case events.Passed(seat):
            return [Line(f"{names[seat]} passes.")]
        case events.Exchanged(seat, card):
            return [
                Line(f"{names[seat]} puts {card_label(card) if card else 'a card'} under the deck.")
            ]
        case events.Drew(seat, str(card)):
            return [Line(f"{names[seat]} draws {card_label(card)}.", "quiet")]
        case events.Played(seat, card, lead):
            return [Line(f"{names[seat]} {'leads' if lead else 'plays'} {card_label(card)}.")]
        case events.TrickWon(seat, cards, tricks):
            high, low = card_label(cards[seat]), card_label(cards[1 - seat])
            text = f"{names[seat]} takes {low} with {high}, and has {counted(tricks, 'trick')}."
            return [Line(text, "good" if seat == viewer else "normal")]
        case events.HandScored(winner):
            won = winner is not None and winner == viewer
            return [Line(tell_score(event, names), "good" if won else "strong")]
    return []  # Another's hidden draw follows every trick, and is no news.


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def tell_score(event: events.HandScored, names: Sequence[str]) -> str:
    low, high = sorted(event.tricks)
    if event.winner is None:
        return f"The hand is drawn, with {counted(high, 'trick')} each."
    return f"{names[event.winner]} wins the hand by {counted(high, 'trick')} to {low}."


def _tell_start(event: events.HandStarted, names: Sequence[str]) -> list[Line]:
    hand = f"Hand {event.number} of {event.hands}. " if event.hands > 1 else ""
    toss = " wins the toss, and" if event.number == 1 else ""
    lines = [Line(f"{hand}{names[event.leader]}{toss} has the lead.", "strong")]
    if event.trump:
        suit = SUIT_NAMES[event.trump[1]]
        lines.append(Line(f"{card_label(event.trump)} is shown: {suit} are trumps.", "notice"))
    return lines
