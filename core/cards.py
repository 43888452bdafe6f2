"""Playing cards as text: a rank and a suit, as in `Ah` and `Td`."""

from typing import Any

from cardd.protocol.scene import Card

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)

SUIT_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
SUIT_NAMES = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))
_RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}


def card_label(card: str) -> str:
    """As it stands in a log: `A♥`, `10♦`."""
    return card[0].replace("T", "10") + SUIT_SYMBOLS[card[1]]


def card_name(card: str) -> str:
    """As it is spoken: `ace of hearts`."""
    return f"{_RANK_NAMES.get(card[0], card[0])} of {SUIT_NAMES[card[1]]}"


def card_widget(card: str | None, **fields: Any) -> Card:
    """The card face up, or for None a card's back. `fields` are those of `Card`."""
    fields.setdefault("words", "face-down card" if card is None else card_name(card))
    return Card("down", **fields) if card is None else Card("up", card[0], card[1], **fields)
