"""What a player can do. Lanes and places in the hand count from 0."""

from cardd.core.game import Action


class Swap(Action, frozen=True):
    """Before the first round: swap the cards at these places in the hand. None keeps them all."""

    cards: tuple[int, ...] = ()


class Play(Action, frozen=True):
    """Play the card at this place in the hand.

    `lane` is for a minion, an Area, or an Exploration that asks for one. `target` is the id of an
    Item's carrier, or of the card on the field that this one has its player choose.
    """

    card: int
    lane: int | None = None
    target: int | None = None


class Bury(Action, frozen=True):
    """Bury your Burrowing minion in this lane."""

    lane: int


class Return(Action, frozen=True):
    """Take your Pikmin in this lane back into your hand, for double its Time cost."""

    lane: int


class EndTurn(Action, frozen=True):
    """End your Morning, or end your Afternoon and let the night come."""


PikcardsAction = Swap | Play | Bury | Return | EndTurn
END_TURN = EndTurn()
