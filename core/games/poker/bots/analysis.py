"""What the bots work from: pot odds, sizes of bet, a sampled equity, and the betting so far."""

from collections.abc import Sequence
from typing import NamedTuple

from cardd.core.game import Chance, Event, Sight
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, PokerAction, Raise
from cardd.core.games.poker.rules.state import PlayerView, View
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.handeval import evaluate
from cardd.core.kernels.poker.equity_kernel import OmahaDealer

PokerSight = Sight[View, PokerAction]


def edge(chances: float, rivals: int) -> float:
    """How far ahead a hand is: 0 if average among so many rivals, and 1 for a sure winner."""
    average = 1 / (rivals + 1)
    return (chances - average) / (1 - average)


def rivals_of(view: View) -> list[PlayerView]:
    return [p for p in view.players if p.seat != view.seat and p.status in ("playing", "all_in")]


def pot_odds(view: View) -> float:
    """The share of the winnable pot that a call must earn to pay for itself."""
    reach = view.me.paid + view.to_call
    out_of_reach = sum(max(0, player.paid - reach) for player in view.players)
    return view.to_call / max(1, view.pot - out_of_reach + view.to_call)


def call_if(sight: PokerSight, worth_it: bool) -> PokerAction:
    return CHECK if not sight.view.to_call else CALL if worth_it else FOLD


def raise_by(sight: PokerSight, of_pot: float) -> PokerAction:
    """A raise by that part of the pot, in whole small blinds, or a call if none is allowed."""
    if not sight.ranges:
        return call_if(sight, True)
    view, limits = sight.view, sight.ranges[0]
    unit = view.blinds[0]
    to = view.price + round(of_pot * (view.pot + view.to_call) / unit) * unit
    return Raise(max(limits.min, min(to, limits.max)))


def all_in(sight: PokerSight) -> PokerAction:
    return Raise(sight.ranges[0].max) if sight.ranges else call_if(sight, True)


def estimate_equity(
    cards: Sequence[str], board: Sequence[str], rivals: int, trials: int, chance: Chance
) -> float:
    """The share of the pot that `cards` win against random hands, over so many random deals."""
    own, known = card_numbers(cards), card_numbers(board)
    if len(own) == 4:
        tally = OmahaDealer([own, *[b""] * rivals], known, b"").sample(
            chance.below(1 << 32), 0, trials
        )
        return (
            sum(deals / winners.bit_count() for winners, deals in tally.items() if winners & 1)
            / trials
        )
    unseen = [number for number in range(52) if number not in own + known]
    to_come = 5 - len(known)
    share = 0.0
    for _ in range(trials):
        drawn = bytes(chance.sample(unseen, to_come + 2 * rivals))
        full_board = known + drawn[:to_come]
        mine, sharing = evaluate(own + full_board), 1
        for at in range(to_come, len(drawn), 2):
            theirs = evaluate(drawn[at : at + 2] + full_board)
            if theirs > mine:
                break
            sharing += theirs == mine
        else:
            share += 1 / sharing
    return share / trials


class PastAction(NamedTuple):
    """A check, call or raise, made with `board` out and so many `rivals` in the hand.

    `faced` is the price of the call, and `size` the raise, as shares of the pot once the bet is
    called. Chips that nobody could match are left out, and `all_in` means that no more could be.
    """

    seat: int
    board: bytes
    rivals: int
    faced: float
    size: float
    all_in: bool

    @property
    def street(self) -> int:
        return street_of(self.board)


class History(NamedTuple):
    """The betting of a hand so far, as a seat was told it."""

    start: events.HandStarted
    actions: list[PastAction]

    def behind(self, seat: int) -> int:
        """How many are to act after the seat in the first round of betting."""
        seats = self.start.seats
        return (self.start.blind_positions[1] - seats.index(seat)) % len(seats)


def street_of(board: Sequence[object]) -> int:
    """The round of betting, from 0 before the flop to 3 on the river."""
    return max(0, len(board) - 2)


def history_of(told: Sequence[Event]) -> History:
    start = next(event for event in told if isinstance(event, events.HandStarted))
    stacks = dict(zip(start.seats, start.stacks, strict=True))
    paid = dict.fromkeys(start.seats, 0)
    antes, board, actions = 0, b"", []
    for event in told:
        match event:
            case events.Posted(kind="ante"):
                antes += event.amount
                stacks[event.seat] -= event.amount
            case events.Posted():
                paid[event.seat] += event.amount
            case events.Returned():
                paid[event.seat] -= event.amount
            case events.Folded():
                del stacks[event.seat]
            case events.BoardDealt():
                board += card_numbers(event.cards)
            case events.Checked():
                actions.append(PastAction(event.seat, board, len(stacks) - 1, 0, 0, False))
            case events.Called() | events.Raised():
                seat = event.seat
                reach = min(stacks[seat], max(stacks[other] for other in stacks if other != seat))
                added = max(0, min(event.amount, reach - paid[seat]))
                called = min(added, max(paid.values()) - paid[seat])
                pot = antes + sum(paid.values()) + called
                paid[seat] += event.amount
                shares = called / pot, (added - called) / pot
                actions.append(
                    PastAction(seat, board, len(stacks) - 1, *shares, paid[seat] >= reach)
                )
    return History(start, actions)
