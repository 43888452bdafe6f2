"""The log: each event in words."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from cardd.core.cards import card_label
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.strength import percent, pot_chances
from cardd.protocol.scene import Line

_RUNS = ("", "first", "second")


def narrate(event: events.PokerEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    has_won = type(event) is events.Won and seat in event.seats
    return _lines(event, tuple(names), has_won).copy()


@lru_cache(64)
def _lines(event: events.PokerEvent, names: tuple[str, ...], has_won: bool) -> list[Line]:
    """Cached, so that all the logs of a table hold the same lines."""
    match event:
        case events.HandStarted(number, button, blinds=(small, big)):
            text = f"Hand {number:,}. Blinds {small:,}/{big:,}. {names[button]} has the button."
            return [Line(text, "strong")]
        case events.Dealt(cards=cards):
            return [Line(f"You were dealt {labels(cards)}.")]
        case events.BoardDealt(street, cards, run):
            street_name = f"{_RUNS[run]} {street}".strip().capitalize()
            return [Line(f"{street_name}: {labels(cards)}.", "strong")]
        case events.RunOut():
            return _tell_chances(event, names)
        case events.Won():
            return [Line(tell_win(event, names), "good" if has_won else "strong")]
        case events.CalledOff():
            return [Line("The hand was called off, and all bets went back.", "notice")]
        case events.GameEnded() | events.Readied():
            return []
        case events.Posted() | events.Folded() | events.Returned() | events.Mucked():
            return [Line(f"{names[event.seat]} {_what_they_did(event)}.", "quiet")]
    return [Line(f"{names[event.seat]} {_what_they_did(event)}.")]


def _what_they_did(event: events.PokerEvent) -> str:
    match event:
        case events.Posted(_, "ante", amount, all_in):
            return f"paid an ante of {amount:,}{_all_in(all_in)}"
        case events.Posted(_, "missed_blind", amount, all_in):
            return f"posted {amount:,} for a missed big blind{_all_in(all_in)}"
        case events.Posted(_, "straddle", amount):
            return f"straddled for {amount:,}"
        case events.Posted(_, kind, amount, all_in):
            return f"posted the {kind.replace('_', ' ')}, {amount:,}{_all_in(all_in)}"
        case events.Called(_, amount, all_in):
            return f"called {amount:,}{_all_in(all_in)}"
        case events.Raised(_, by, to, _, all_in):
            words = f"bet {to:,}" if by == to else f"raised by {by:,} to {to:,}"
            return words + _all_in(all_in)
        case events.Returned(_, amount):
            return f"took back {amount:,} that nobody called"
        case events.TurnedUp(_, cards):
            return f"turned up {labels(cards)}"
        case events.Showed(_, _, hand, best, run=2):
            return f"had {hand.lower()} ({labels(best)}) on the second board"
        case events.Showed(_, cards, hand, best):
            return f"showed {labels(cards)}: {hand.lower()} ({labels(best)})"
        case events.Revealed(_, cards):
            return f"showed {labels(cards)}"
        case events.ChoseRuns(_, twice):
            return "would run it twice" if twice else "chose to run it once"
        case events.ChoseStraddle(_, on):
            return "will straddle at the next chance" if on else "will not straddle"
        case events.Rebought(_, amount):
            return f"bought in for {amount:,}"
        case events.AskedTopUp(_, to):
            return f"will top up to {to:,} after this hand"
        case events.ToppedUp(_, amount):
            return f"topped up by {amount:,}"
        case events.Joined(_, stack):
            return f"sat down with {stack:,} chips" if stack else "sat down"
    return _PLAIN_WORDS[type(event)]


_PLAIN_WORDS: dict[type[events.PokerEvent], str] = {
    events.Folded: "folded",
    events.Checked: "checked",
    events.Mucked: "mucked",
    events.Left: "is dealt no more hands",
    events.SatOut: "sits out from the next hand",
    events.SatIn: "sits in again",
}


def _tell_chances(run_out: events.RunOut, names: Sequence[str]) -> list[Line]:
    lines, pots = [], len(run_out.pots)
    for pot, chances in enumerate(pot_chances(run_out)):
        heading = f"Chances for {_pot_name(pot, pots)}" if pots > 1 else "Chances"
        shares = [f"{names[seat]} {percent(share)}" for seat, share in chances.items()]
        if len(shares) > 1:
            lines.append(Line(f"{heading}: {', '.join(shares)}.", "notice"))
    return lines


def _pot_name(pot: int, pots: int) -> str:
    return "the pot" if pots == 1 else f"side pot {pot}" if pot else "the main pot"


def tell_win(won: events.Won, names: Sequence[str]) -> str:
    pot = _pot_name(won.pot, won.pots)
    hand = f" with {won.hand.lower()}" if won.hand else ""
    hand += f" on the {_RUNS[won.run]} board" if won.run else ""
    if won.shares == (0,) and not hand:
        return f"Everyone folded to {names[won.seats[0]]}."
    if len(won.seats) == 1:
        source = f" from {pot}" if won.pots > 1 else ""
        return f"{names[won.seats[0]]} won {won.shares[0]:,}{source}{hand}."
    shares = zip(won.seats, won.shares, strict=True)
    winners = listed([f"{names[seat]} ({share:,})" for seat, share in shares])
    return f"{winners} split {pot}{hand}."


def listed(items: Sequence[str]) -> str:
    """The items as a phrase: `a`, `a and b`, `a, b and c`."""
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def labels(cards: Iterable[str]) -> str:
    return " ".join(map(card_label, cards))


def _all_in(all_in: bool) -> str:
    return ", all in" if all_in else ""
