"""Hearts: take no hearts, and keep clear of the queen of spades."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Annotated, Any

from msgspec import Meta

from cardd.core.cards import DECK, RANKS, card_widget
from cardd.core.game import Record
from cardd.core.kit import CardGame, Cards, Choice, TrickTable, per_seat, zone

__all__ = ["Hearts"]

POINTS = {card: 13 if card == "Qs" else int(card[1] == "h") for card in DECK}
ALL_POINTS = 26
# Deal by deal: how many seats on the three cards go.
PASSES = ((1, "to the left"), (3, "to the right"), (2, "across"), (0, ""))

_HEIGHT = {card: RANKS.index(card[0]) for card in DECK}
_LEAD = _HEIGHT | {"Qs": 40}
# How glad one is to be rid of a card.
_DANGER = {card: _HEIGHT[card] + {"h": 2, "s": -8}.get(card[1], 0) for card in DECK}
_DANGER |= {"Qs": 30, "As": 21, "Ks": 20}


class Options(Record, frozen=True):
    goal: Annotated[
        int, Meta(description="The game ends when someone has so many points.", ge=1, le=500)
    ] = 100


class State(TrickTable):
    """`broken` is set once a heart or the queen of spades is played, and hearts may be led."""

    options: Options = Options()
    passed: list[Cards] = zone("owner", per_seat=True, look="none")
    points: list[int] = per_seat(0)
    broken: bool = False

    @property
    def passing(self) -> tuple[int, str]:
        return PASSES[(self.deals - 1) % len(PASSES)]


class Hearts(CardGame[State]):
    name, title = "hearts", "Hearts"
    summary = "Take no hearts, and keep clear of the queen of spades, for 4."
    cover = tuple(map(card_widget, ("Ah", "Qs", "Kh")))
    min_seats = max_seats = default_seats = 4
    lowest_wins = True

    def enter_deal(self, table: State) -> str:
        table.deal(13)
        return "pass" if table.passing[0] else "play"

    def enter_pass(self, table: State) -> None:
        table.ask_all()

    def legal_pass(self, table: State, seat: int) -> Iterable[Choice]:
        return combinations(table.hand[seat], 3)

    def on_pass(self, table: State, seat: int, cards: Sequence[str]) -> str | None:
        table.move(cards, table.hand[seat], table.passed[seat])
        if table.waiting:
            return None
        for giver, passed in enumerate(table.passed):
            table.move(passed, passed, table.hand[(giver + table.passing[0]) % 4])
        return "play"

    def enter_play(self, table: State) -> None:
        table.turn = next(seat for seat, hand in enumerate(table.hand) if "2c" in hand)

    def legal_play(self, table: State, seat: int) -> Cards:
        cards = table.following(seat)
        if not any(table.won):
            return [c for c in cards if (not POINTS[c] if table.led else c == "2c")] or cards
        if table.led or table.broken:
            return cards
        return [card for card in cards if card[1] != "h"] or cards

    def on_play(self, table: State, seat: int, card: str) -> str | None:
        table.broken |= POINTS[card] > 0
        if taken := table.play(seat, card):
            table.points[table.taker] += sum(map(POINTS.__getitem__, taken))
        return None if any(table.hand) else "score"

    def enter_score(self, table: State) -> str:
        points = table.points
        if ALL_POINTS in points:
            table.say("shoots the moon, and the others get 26.", points.index(ALL_POINTS))
            points = [ALL_POINTS - own for own in points]
        table.scores = [score + new for score, new in zip(table.scores, points, strict=True)]
        return "over" if max(table.scores) >= table.options.goal else "deal"

    # What the screens say

    def caption(self, view: State) -> str:
        return f"Game to {view.options.goal}" + " · hearts broken" * view.broken

    def facts(self, view: State, seat: int) -> list[str]:
        return [f"Tricks {view.tricks[seat]}", f"Points {view.points[seat]}"]

    def prompt(self, view: State, seat: int) -> str:
        if view.phase == "pass":
            return f"Choose three cards to pass {view.passing[1]}."
        return super().prompt(view, seat)

    def refusal(self, view: State, seat: int, choice: Choice) -> str:
        if view.phase == "pass":
            return "Pass three of your cards."
        if choice not in view.following(seat):
            return super().refusal(view, seat, choice)
        if any(view.won):
            return "Hearts are not broken yet, so lead another suit."
        return "No points may fall on the first trick." if view.led else "The 2♣ leads first."

    # The bots' rule of thumb

    def guess(self, table: State, seat: int, choices: Sequence[Any]) -> Any:
        """Sheds what is dangerous, empties short suits, and ducks as high as it can."""
        if table.phase == "pass":
            return max(choices, key=lambda c: _DANGER[c[0]] + _DANGER[c[1]] + _DANGER[c[2]])
        held = "".join(table.hand[seat])
        if not table.led:
            # Low spades drive the queen out, unless she would come to this hand.
            spades = 8 if "Qs" in held or "Ks" in held or "As" in held else -4
            return min(
                choices, key=lambda c: _LEAD[c] + 2 * held.count(c[1]) + spades * (c[1] == "s")
            )
        if choices[0][1] != table.led:
            return max(choices, key=lambda card: _DANGER[card] - 2 * held.count(card[1]))
        best, is_last = _HEIGHT[table.best], table.trick[(seat + 1) % 4]
        under = [card for card in choices if _HEIGHT[card] < best]
        if "Qs" in under:
            return "Qs"
        is_free = is_last and not any(POINTS[pile[0]] for pile in table.trick if pile)
        if under and not is_free:
            return max(under, key=_HEIGHT.__getitem__)
        safe = [card for card in choices if card != "Qs"]
        return (min if table.led in "sh" and not is_last else max)(safe, key=_HEIGHT.__getitem__)
