"""A scenario, as debug.json holds it, and the opening that it asks for."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from cardd.core.game import Chance
from cardd.core.games.pikcards.cards import (
    LAST_ROUND,
    MAX_HAND,
    MAX_LANES,
    Deck,
    Opening,
    SeatOpening,
)
from cardd.core.games.pikcards.language.terms import MAX_NUMBER, Data

MAX_LISTED_DECKS = 10_000


class Side(Data, frozen=True):
    """One seat of a scenario, shown as `name`.

    It starts with `hand`, then draws until it holds `starting_hand_num` cards; -1 draws none.
    `deck_index` counts in decks.json from 0. If it is -1, the deck is `deck_override`, top card
    first, or a random one if that is empty.
    """

    name: str = ""
    hand: Annotated[tuple[str, ...], Meta(max_length=MAX_HAND)] = ()
    starting_hand_num: Annotated[int, Meta(ge=-1, le=MAX_HAND)] | None = None
    deck_index: Annotated[int, Meta(ge=-1, le=MAX_LISTED_DECKS - 1)] | None = None
    deck_override: Annotated[tuple[str, ...], Meta(max_length=MAX_NUMBER)] = ()

    def indexes(self, deck_count: int) -> range:
        """The listed decks that it may be dealt: none if it has its own, or keeps its player's."""
        if self.deck_index is not None and self.deck_index >= 0:
            return range(self.deck_index, self.deck_index + 1)
        return range(deck_count if self.deck_index == -1 and not self.deck_override else 0)

    def draw(self, listed: Sequence[Deck], usual: Sequence[Deck], chance: Chance) -> Deck | None:
        """Its deck, or None if it plays `deck_override`.

        `listed` are the decks at its `indexes`, and `usual` those that its player may have.
        """
        return None if self.deck_override and not listed else chance.choice(listed or usual)

    def opening(self, deck: Deck | None) -> SeatOpening:
        draw_to = None if self.starting_hand_num is None else max(self.starting_hand_num, 0)
        if deck is None:
            return SeatOpening(self.deck_override, False, self.hand, draw_to)
        return SeatOpening(deck.cards, True, self.hand, draw_to)


class Scenario(Data, frozen=True):
    """A game that is set up for trying cards. Keys that are left out keep the normal rule.

    `player` is the first seat and `cpu` the second. `starting_player`, 0 or 1, has the first
    Morning that is played or simulated. Play starts in round `current_day`, and with
    `simulate_days` bots play the rounds before it.
    """

    player: Side = Side()
    cpu: Side = Side()
    starting_player: Annotated[int, Meta(ge=0, le=1)] | None = None
    num_lanes: Annotated[int, Meta(ge=1, le=MAX_LANES)] | None = None
    current_day: Annotated[int, Meta(ge=1, le=LAST_ROUND)] = 1
    simulate_days: bool = False

    @property
    def sides(self) -> dict[str, Side]:
        return {"player": self.player, "cpu": self.cpu}

    def opening(self, seats: tuple[SeatOpening, SeatOpening], usual_lanes: int) -> Opening:
        return Opening(
            seats,
            lanes=self.num_lanes or usual_lanes,
            first=self.starting_player,
            round=self.current_day,
            simulate=self.simulate_days,
            scenario=True,
        )
