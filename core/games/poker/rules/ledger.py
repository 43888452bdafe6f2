"""A game's accounts, read from its events: the hands played, the buy-ins, and who pays whom."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cardd.core.game import Event
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.options import read_worth


class PlayedHand(NamedTuple):
    """A hand that was played to its end: the events after its `start`, and the chips by seat."""

    start: events.HandStarted
    told: Sequence[Event]
    paid: Counter[int]
    won: Counter[int]

    @property
    def finishing_stacks(self) -> dict[int, int]:
        before = zip(self.start.seats, self.start.stacks, strict=True)
        return {seat: stack - self.paid[seat] + self.won[seat] for seat, stack in before}


def played_hands(told: Iterable[Event]) -> Iterator[PlayedHand]:
    start, since, paid, won = None, list[Event](), Counter[int](), Counter[int]()
    for event in told:
        since.append(event)
        match event:
            case events.HandStarted():
                start, since, paid, won = event, [], Counter(), Counter()
            case events.Posted() | events.Called() | events.Raised():
                paid[event.seat] += event.amount
            case events.Returned():
                paid[event.seat] -= event.amount
            case events.Won():
                won.update(dict(zip(event.seats, event.shares, strict=True)))
                if start and event.ends_hand:
                    yield PlayedHand(start, since.copy(), paid, won)


class BuyIn(NamedTuple):
    """Chips that a seat took, before the hand with this number."""

    seat: int
    hand: int
    chips: int


class BuyIns:
    """Gathers every first stack, rebuy and top-up in `found`, from the events that pass by."""

    def __init__(self, told: Iterable[Event] = ()) -> None:
        self.found: list[BuyIn] = []
        self._known: set[int] = set()
        self._dealt = 0
        for event in told:
            self.note(event)

    def note(self, event: Event) -> Event:
        match event:
            case events.HandStarted():
                for seat, chips in sorted(zip(event.seats, event.stacks, strict=True)):
                    if seat not in self._known:
                        self._add(BuyIn(seat, event.number, chips))
                self._dealt = event.number
            case events.Joined(seat, chips) if chips and seat not in self._known:
                self._add(BuyIn(seat, self._dealt + 1, chips))
            case events.Rebought(seat, chips) | events.ToppedUp(seat, chips):
                self._add(BuyIn(seat, self._dealt + 1, chips))
        return event

    def _add(self, buy_in: BuyIn) -> None:
        self.found.append(buy_in)
        self._known.add(buy_in.seat)


class Payment(NamedTuple):
    """Chips that one seat owes another."""

    payer: int
    payee: int
    chips: int


def payments(nets: Sequence[int]) -> list[Payment]:
    """Settles nets that add up to zero, in fewer payments than there are players.

    A loss that equals a win is paid outright. Otherwise the largest loser pays the largest winner.
    """
    left, found = dict(enumerate(nets)), []
    while any(left.values()):
        order = sorted(left, key=left.__getitem__)
        even = ((a, b) for a in order for b in order if -left[a] == left[b] > 0)
        payer, payee = next(even, (order[0], order[-1]))
        chips = min(-left[payer], left[payee])
        found.append(Payment(payer, payee, chips))
        left[payer] += chips
        left[payee] -= chips
    return found


def money(chips: int, chip_worth: str, style: str = "") -> str:
    """What chips are worth, to the last digit, in a `format` style. Empty if they have no worth."""
    if not (worth := read_worth(chip_worth)):
        return ""
    decimals = len(f"{worth.normalize():f}".partition(".")[2])
    return f"{chips * worth:{style}.{max(2, decimals) if decimals else 0}f}"
