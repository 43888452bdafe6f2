"""Crazy Eights: be the first to shed your hand."""

from typing import Annotated

from msgspec import Meta

from cardd.core.cards import RANKS, SUIT_NAMES
from cardd.core.game import Record
from cardd.core.kit import CardGame, Cards, CardTable, zone

POINTS = dict(zip(RANKS, (2, 3, 4, 5, 6, 7, 50, 9, 10, 10, 10, 10, 1), strict=True))


class Options(Record, frozen=True):
    goal: Annotated[int, Meta(description="The points that win.", ge=1, le=500)] = 100


class State(CardTable):
    options: Options = Options()
    stock: Cards = zone("nobody", look="pile")
    discards: Cards = zone("all", look="pile")
    suit: str = ""


class Eights(CardGame[State]):
    name, title = "eights", "Crazy Eights"
    summary = "Match the suit or the rank, and shed your hand first."
    min_seats, default_seats, max_seats = 2, 3, 5
    calls = ("draw", *SUIT_NAMES.values())

    def enter_deal(self, table: State) -> str:
        table.deal(7 if table.seats == 2 else 5)
        table.deal(1, table.discards)
        table.suit = table.discards[-1][1]
        return "play"

    def legal_play(self, table: State, seat: int) -> list[str]:
        rank = table.discards[-1][0]
        hand = table.hand[seat]
        return [card for card in hand if card[0] in (rank, "8") or card[1] == table.suit] or [
            "draw"
        ]

    def on_play(self, table: State, seat: int, choice: str) -> str | None:
        if choice == "draw":
            if not table.stock:
                table.say("The discards are shuffled.")
                table.move(table.discards[:-1], table.discards, table.stock)
                table.chance.shuffle(table.stock)
            table.deal(1, table.hand[seat])
            return None
        table.move(choice, table.hand[seat], table.discards)
        table.suit = choice[1]
        if not table.hand[seat]:
            return "score"
        if choice[0] == "8":
            table.turn = seat
            return "name"
        return None

    def legal_name(self, table: State, seat: int) -> list[str]:
        return list(SUIT_NAMES.values())

    def on_name(self, table: State, seat: int, suit: str) -> str:
        table.suit = suit[0]
        return "play"

    def enter_score(self, table: State) -> str:
        winner = table.hand.index([])
        points = sum(POINTS[card[0]] for hand in table.hand for card in hand)
        table.scores[winner] += points
        table.say(f"goes out, and scores {points}.", winner)
        return "over" if table.scores[winner] >= table.options.goal else "deal"

    def caption(self, view: State) -> str:
        return f"Follow {SUIT_NAMES.get(view.suit, 'suit')}"

    def prompt(self, view: State, seat: int) -> str:
        return "Name a suit." if view.phase == "name" else "Match the suit or the rank, or draw."
