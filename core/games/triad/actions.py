"""The one move of the game."""

from cardd.core.game import Action


class Place(Action, frozen=True):
    """Puts the card of your hand whose `number` is `card` on an empty `cell`.

    Cells count from 1, row by row. A card keeps its number for the whole round.
    """

    card: int
    cell: int
