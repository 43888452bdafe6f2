"""Ranks, suits and cards as people write them."""

import re
from collections.abc import Mapping

from cardd.core.cards import RANKS, SUIT_NAMES, SUIT_SYMBOLS, SUITS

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
    """In lower case, with single spaces, and without the mark that makes a suit an emoji."""
    return " ".join(text.lower().replace("\ufe0f", "").split())


def read_card(text: str) -> str | None:
    """`qh`, `10♠` or `queen of hearts` as a card."""
    found = _CARD.fullmatch(tidy(text))
    return RANK_SPELLINGS[found[1]] + SUIT_SPELLINGS[found[2]] if found else None


def read_run(text: str, spellings: Mapping[str, str]) -> str | None:
    """The letters for one rank or suit, or for several that are run together as in `9TJ`."""
    text = tidy(text).replace(" ", "")
    parts = re.findall(_any_of(spellings), text)
    return "".join(spellings[part] for part in parts) if parts and "".join(parts) == text else None
