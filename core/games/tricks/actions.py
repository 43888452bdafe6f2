"""What a player can do."""

from cardd.core.game import Action


class Play(Action, frozen=True):
    """Lead a card, or answer the lead with one."""

    card: str


class Exchange(Action, frozen=True):
    """Put a card under the deck, and draw the top one."""

    card: str


class Pass(Action, frozen=True):
    """In the exchange: keep the hand as it is."""


TricksAction = Play | Exchange | Pass
PASS = Pass()
