"""The card-game kit: a game states its zones and rules, and gets its screens and bots from them."""

from cardd.core.kit.game import CardGame
from cardd.core.kit.table import Cards, CardTable, Choice, TrickTable, per_seat, zone

__all__ = ["CardGame", "CardTable", "Cards", "Choice", "TrickTable", "per_seat", "zone"]
