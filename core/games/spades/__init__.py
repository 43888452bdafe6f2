"""Spades: bid the tricks that you will take, and make the bid with your partner."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta

from cardd.core.cards import DECK, RANKS, card_widget
from cardd.core.game import Record
from cardd.core.kit import CardGame, Cards, Choice, TrickTable, per_seat

__all__ = ["Spades"]

TRICKS = 13
NIL = 0
NIL_POINTS = 100
BAGS_ALLOWED, BAG_PENALTY = 10, 100

_HEIGHT = {card: RANKS.index(card[0]) + TRICKS * (card[1] == "s") for card in DECK}


class Options(Record, frozen=True):
    goal: Annotated[
        int,
        Meta(description="A team wins at this score, or loses at minus it.", ge=1, le=1000),
    ] = 500
    breaking: Annotated[
        bool, Meta(description="Once a spade has been played, spades may be led.")
    ] = False


class State(TrickTable):
    """Partners have the same `scores` and `bags`. A bid is None until it is made, and 0 is nil."""

    options: Options = Options()
    trump: str = "s"
    bid: list[int | None] = per_seat()
    bags: list[int] = per_seat(0)
    broken: bool = False

    kept = ("bags",)

    def needed(self, seat: int) -> int:
        """The tricks that the seat's team still lacks, or if negative has over."""
        partner, bid = (seat + 2) % 4, self.bid
        return (bid[seat] or 0) + (bid[partner] or 0) - self.tricks[seat] - self.tricks[partner]


class Spades(CardGame[State]):
    name, title = "spades", "Spades"
    summary = "Bid your tricks, and make them with your partner, for 4."
    cover = tuple(map(card_widget, ("Js", "Ks", "As")))
    min_seats = max_seats = default_seats = 4
    teams = ((0, 2), (1, 3))
    calls = range(TRICKS + 1)

    def enter_deal(self, table: State) -> str:
        table.deal(TRICKS)
        return "bid"

    def legal_bid(self, table: State, seat: int) -> range:
        return range(TRICKS + 1 - table.needed(seat))

    def on_bid(self, table: State, seat: int, tricks: int) -> str | None:
        table.bid[seat] = tricks
        return None if None in table.bid else "play"

    def legal_play(self, table: State, seat: int) -> Cards:
        cards = table.following(seat)
        if table.led or table.broken:
            return cards
        return [card for card in cards if card[1] != "s"] or cards

    def on_play(self, table: State, seat: int, card: str) -> str | None:
        table.broken |= table.options.breaking and card[1] == "s"
        table.play(seat, card)
        return None if any(table.hand) else "score"

    def enter_score(self, table: State) -> str:
        for team in self.teams:
            contract, over = sum(table.bid[seat] or 0 for seat in team), -table.needed(team[0])
            penalties, bags = divmod(table.bags[team[0]] + max(over, 0), BAGS_ALLOWED)
            points = 10 * contract + over - BAG_PENALTY * penalties if over >= 0 else -10 * contract
            nils = [table.tricks[seat] == 0 for seat in team if table.bid[seat] == NIL]
            points += sum(NIL_POINTS if made else -NIL_POINTS for made in nils)
            notes = [f"nil {'made' if made else 'failed'}" for made in nils]
            notes += ["ten bags"] * penalties
            outcome = ", ".join([f"bid {contract}", f"took {contract + over}", *notes])
            table.say(f"and partner {outcome}: {points:+}.", team[0])
            for seat in team:
                table.scores[seat] += points
                table.bags[seat] = bags
        decided = table.scores[0] != table.scores[1]
        return "over" if decided and max(map(abs, table.scores)) >= table.options.goal else "deal"

    # What the screens say

    def label(self, choice: Choice) -> str:
        return "nil" if choice == NIL else super().label(choice)

    def caption(self, view: State) -> str:
        return f"Game to {view.options.goal}" + " · spades broken" * view.broken

    def facts(self, view: State, seat: int) -> list[str]:
        bid = view.bid[seat]
        said = "-" if bid is None else self.label(bid)
        return [f"Bid {said}", f"Tricks {view.tricks[seat]}", f"Bags {view.bags[seat]}"]

    def prompt(self, view: State, seat: int) -> str:
        return (
            "How many tricks will you take?" if view.phase == "bid" else super().prompt(view, seat)
        )

    def refusal(self, view: State, seat: int, choice: Choice) -> str:
        if view.phase == "bid":
            return f"Bid a number from 0 to {TRICKS - view.needed(seat)}."
        if choice in view.following(seat):
            return (
                "Lead another suit while you have one"
                + ", until spades are broken" * view.options.breaking
                + "."
            )
        return super().refusal(view, seat, choice)

    # The bots' rules of thumb

    def worth(self, table: State, seat: int) -> float:
        """Counts each bag at its share of the penalty to come."""
        bags = table.bags[seat] - table.bags[(seat + 1) % 4]
        return super().worth(table, seat) - bags * BAG_PENALTY / BAGS_ALLOWED

    def guess(self, table: State, seat: int, choices: Sequence[Any]) -> Any:
        """Bids its high cards and long spades. Takes cheaply while tricks matter, or else ducks."""
        if table.phase == "bid":
            hand = table.hand[seat]
            spades = sum(card[1] == "s" for card in hand)
            high = sum(card[0] in "AK" or card == "Qs" for card in hand)
            return min(choices, key=lambda bid: abs(bid - max(1, high + max(0, spades - 3))))
        cards, partner = sorted(choices, key=_HEIGHT.__getitem__), (seat + 2) % 4
        nil, covering = table.bid[seat] == NIL, table.bid[partner] == NIL
        wanted = not nil and (covering or table.needed(seat) > 0 or table.needed(3 - seat) > 0)
        if not table.led:
            aces = [card for card in cards if card[0] == "A"]
            return (aces or [table.chance.choice(cards)])[0] if wanted else cards[0]
        winning = [card for card in cards if table.beats(card)]
        if not wanted:
            return next((card for card in reversed(cards) if card not in winning), cards[0])
        if not winning or (table.taker == partner and not covering):
            return cards[0]
        is_last = table.trick[(seat + 1) % 4]
        return winning[0] if is_last or winning[0][1] != table.led else winning[-1]
