"""A game's accounts, read from its events: the hands played, the buy-ins, and who pays whom."""

from collections import Counter
from collections.abc import Iterator, Sequence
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


def played_hands(told: Sequence[Event]) -> Iterator[PlayedHand]:
    start, first, paid, won = None, 0, Counter[int](), Counter[int]()
    for index, event in enumerate(told):
        match event:
            case events.HandStarted():
                start, first, paid, won = event, index + 1, Counter(), Counter()
            case events.Posted() | events.Called() | events.Raised():
                paid[event.seat] += event.amount
            case events.Returned():
                paid[event.seat] -= event.amount
            case events.Won():
                won.update(dict(zip(event.seats, event.shares, strict=True)))
                if start and event.ends_hand:
                    yield PlayedHand(start, told[first : index + 1], paid, won)


class BuyIn(NamedTuple):
    """Chips that a seat took, before the hand with this number."""

    seat: int
    hand: int
    chips: int


def buy_ins(told: Sequence[Event]) -> list[BuyIn]:
    """Every first stack, rebuy and top-up, in their order."""
    found: list[BuyIn] = []
    known, dealt = set[int](), 0
    for event in told:
        match event:
            case events.HandStarted():
                stacks = zip(event.seats, event.stacks, strict=True)
                found += [
                    BuyIn(s, event.number, chips) for s, chips in sorted(stacks) if s not in known
                ]
                known, dealt = known | set(event.seats), event.number
            case events.Joined(seat, chips) if chips and seat not in known:
                found.append(BuyIn(seat, dealt + 1, chips))
                known.add(seat)
            case events.Rebought(seat, chips) | events.ToppedUp(seat, chips):
                found.append(BuyIn(seat, dealt + 1, chips))
                known.add(seat)
    return found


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
