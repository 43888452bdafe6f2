"""What the bots work from: pot odds, sizes of bet, a sampled equity, and the betting so far."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from cardd.core.game import Chance, Event, Sight
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.betting import Hand
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, PokerAction, Raise
from cardd.core.games.poker.rules.state import PlayerView, View
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.handeval import evaluate
from cardd.core.kernels.poker.equity_kernel import OmahaDealer

PokerSight = Sight[View, PokerAction]

# The pairs of cards, and their kinds before the flop.
HOLDINGS, STARTS = 1326, 169
# As a share of the pot, a raise that no stack can cover.
ALL_IN = 1e18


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
    pot = view.pot + view.to_call
    return Raise(sized(view.price, pot, of_pot, view.blinds[0], limits.min, limits.max))


def sized(price: int, pot: int, of_pot: float, unit: int, least: int, most: int) -> int:
    """The bet after a raise by that part of the pot, in whole units and within the limits."""
    return min(max(least, price + round(of_pot * pot / unit) * unit), most)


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
    """A check, call or raise, made with `board` out and the chips as in `before`.

    `faced` is the price of the call, and `size` the raise, as shares of the pot once the bet is
    called. Chips that nobody could match are left out, and `all_in` means that no more could be.
    """

    seat: int
    board: bytes
    before: Hand
    faced: float
    size: float
    all_in: bool

    @property
    def street(self) -> int:
        return street_of(self.board)

    @property
    def rivals(self) -> int:
        return len(self.before.live) - 1


class History(NamedTuple):
    """A hand so far, as anyone at the table knows it. `hand` has the chips as they are now."""

    start: events.HandStarted
    actions: list[PastAction]
    board: bytes
    hand: Hand

    def position(self, seat: int) -> int:
        return self.start.seats.index(seat)

    def behind(self, seat: int) -> int:
        """How many are to act after the seat in the first round of betting."""
        return (self.start.blind_positions[1] - self.position(seat)) % len(self.start.seats)

    def call(self, seat: int) -> PokerAction:
        return CALL if self.hand.to_call(self.position(seat)) else CHECK

    def raise_by(self, seat: int, of_pot: float) -> PokerAction:
        """A raise by that part of the pot, or a call if none is allowed. `ALL_IN` is the most."""
        hand, position = self.hand, self.position(seat)
        if not (limits := hand.raise_limits(position)):
            return self.call(seat)
        pot = pot_of(hand) + hand.to_call(position)
        return Raise(sized(hand.price, pot, of_pot, self.start.blinds[0], *limits))


class Option(NamedTuple):
    """A move of a strategy, with how often each holding makes it.

    A solver adds `values`: the chips each holding wins by it, less a sum common to all moves.
    """

    action: PokerAction
    odds: "array[float]"
    values: "array[float] | None" = None


def street_of(board: Sequence[object]) -> int:
    """The round of betting, from 0 before the flop to 3 on the river."""
    return max(0, len(board) - 2)


def pot_of(hand: Hand) -> int:
    return hand.dead + sum(hand.paid)


def effective_bet(hand: Hand, position: int) -> int:
    """The most that a player can bet in this round and have matched."""
    most = {player: hand.bets[player] + hand.stacks[player] for player in hand.live}
    return min(most.pop(position), max(most.values()))


def history_of(told: Sequence[Event]) -> History:
    start = next(event for event in told if isinstance(event, events.HandStarted))
    big, nothing = start.blinds[1], [0] * len(start.seats)
    hand = Hand.begin(start.stacks, nothing, nothing, big, start.big_blind_ante)
    hand.price = big
    board, actions = b"", []
    for event in told:
        match event:
            case events.Posted():
                _post(hand, start, event)
            case events.Folded():
                hand.fold(start.seats.index(event.seat))
            case events.BoardDealt():
                board += card_numbers(event.cards)
                hand.close_round()
                hand.open_round()
            case events.Checked() | events.Called() | events.Raised():
                actions.append(_act(hand, start.seats.index(event.seat), board, event))
    return History(start, actions, board, hand)


def _post(hand: Hand, start: events.HandStarted, event: events.Posted) -> None:
    position = start.seats.index(event.seat)
    hand.stacks[position] -= event.amount
    if event.kind == "ante" and start.big_blind_ante:
        hand.dead += event.amount
    else:
        hand.paid[position] += event.amount
    if event.kind != "ante":
        hand.bets[position] += event.amount
    if event.kind == "straddle":
        hand.price = hand.least_raise = event.amount


def _act(
    hand: Hand, position: int, board: bytes, event: events.Checked | events.Called | events.Raised
) -> PastAction:
    before, room = hand.copy(), effective_bet(hand, position) - hand.bets[position]
    if isinstance(event, events.Checked):
        hand.acted_at[position] = hand.price
        return PastAction(event.seat, board, before, 0, 0, False)
    if isinstance(event, events.Called):
        hand.call(position)
    else:
        hand.raise_to(position, event.to)
    added = max(0, min(event.amount, room))
    called = min(added, max(before.bets) - before.bets[position])
    pot = pot_of(before) + called
    return PastAction(
        event.seat, board, before, called / pot, (added - called) / pot, added >= room
    )
