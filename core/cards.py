"""Playing cards as text: a rank and a suit, as in `Ah` and `Td`."""

import re
from collections.abc import Mapping
from typing import Any

from cardd.protocol.scene import Card

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
HIDDEN = "??"
"""A card that the reader may not see."""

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
    """The card face up, or for None or `HIDDEN` its back. `fields` are those of `Card`."""
    card = None if card == HIDDEN else card
    fields.setdefault("words", "face-down card" if card is None else card_name(card))
    return Card("down", **fields) if card is None else Card("up", card[0], card[1], **fields)


# Ranks, suits and cards as people write them

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"

RANK_SPELLINGS = {"10": "T"} | {
    spelling: rank
    for rank, word in zip(RANKS, _RANK_WORDS.split(), strict=True)
    for spelling in (rank.lower(), word)
}
SUIT_SPELLINGS = {
    spelling: suit
    for suit, hollow in zip(SUITS, "♧♢♡♤", strict=True)
    for spelling in (suit, SUIT_NAMES[suit], SUIT_NAMES[suit][:-1], SUIT_SYMBOLS[suit], hollow)
}


def _any_of(spellings: Mapping[str, str]) -> str:
    return "|".join(sorted(spellings, key=len, reverse=True))


_CARD = re.compile(f"({_any_of(RANK_SPELLINGS)}) ?(?:of )?({_any_of(SUIT_SPELLINGS)})")


def tidy(text: str) -> str:
    """The text in lower case, with single spaces, and without the mark that makes an emoji."""
    return " ".join(text.lower().replace("\ufe0f", "").split())


def read_cards(text: str) -> list[str]:
    """The cards in `qh, 10♠ and the ace of clubs`, or none if anything else stands there."""
    text = tidy(re.sub(r"(?i),|\b(?:and|the)\b", " ", text))
    found = [] if _CARD.sub("", text).strip() else _CARD.findall(text)
    return [RANK_SPELLINGS[rank] + SUIT_SPELLINGS[suit] for rank, suit in found]


def read_run(text: str, spellings: Mapping[str, str]) -> str | None:
    """The letters for one rank or suit, or for several that are run together as in `9TJ`."""
    text = tidy(text).replace(" ", "")
    parts = re.findall(_any_of(spellings), text)
    return "".join(spellings[part] for part in parts) if parts and "".join(parts) == text else None
