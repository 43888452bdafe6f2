"""What the host of a table may choose, and what each player may.

A field that comes from a file holds whatever JSON value a client sent, until `FileReader` reads it.
"""

from typing import Annotated, Any

from msgspec import Meta

from cardd.core.game import Record
from cardd.core.games.pikcards.cards.library import MAX_LANES

RANDOM_DECK = "random"


class Options(Record, frozen=True):
    """The board, and the scenario if there is one."""

    num_lanes: Annotated[
        int, Meta(title="Lanes", description="Lanes on the board.", ge=1, le=MAX_LANES)
    ] = 5
    scenario: Annotated[Any, Meta(description="A scenario: what debug.json holds.")] = None
    scenario_decks: Annotated[
        Any, Meta(description="The decks that a scenario counts in: what decks.json holds.")
    ] = None


class Setup(Record, frozen=True):
    """A player's deck, which the opponent is not told."""

    deck: Annotated[str, Meta(description="The name of your deck, or random.")] = RANDOM_DECK
    decks: Annotated[Any, Meta(description="Your own decks: what decks.json holds.")] = None
