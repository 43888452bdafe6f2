"""Reads range notation, such as `QQ+, A2s+:0.5, T9s-65s, AhKh`, `15%` or `random`."""

import re
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from cardd.core.cards import RANKS
from cardd.core.handeval import parse_cards
from cardd.protocol.text import quote

STARTING_HANDS = """
    AA KK QQ JJ TT 99 88 AKs 77 AQs AJs AKo ATs AQo AJo KQs 66 A9s ATo KJs A8s KTs KQo A7s A9o KJo
    55 QJs K9s A5s A6s A8o KTo QTs A4s A7o K8s A3s QJo K9o A5o A6o Q9s K7s JTs A2s QTo 44 A4o K6s
    K8o Q8s A3o K5s J9s Q9o JTo K7o A2o K4s Q7s K6o K3s T9s J8s 33 Q6s Q8o K5o J9o K2s Q5s T8s K4o
    J7s Q4s Q7o T9o J8o K3o Q6o Q3s 98s T7s J6s K2o 22 Q2s Q5o J5s T8o J7o Q4o 97s J4s T6s J3s Q3o
    98o 87s T7o J6o 96s J2s Q2o T5s J5o T4s 97o 86s J4o T6o 95s T3s 76s J3o 87o T2s 85s 96o J2o
    T5o 94s 75s T4o 93s 86o 65s 84s 95o T3o 92s 76o 74s T2o 54s 85o 64s 83s 94o 75o 82s 73s 93o
    65o 53s 63s 84o 92o 43s 74o 72s 54o 64o 52s 62s 83o 42s 82o 73o 53o 63o 32s 43o 72o 52o 62o
    42o 32o
""".split()  # noqa: SIM905
"""By their equity against one random hand, the best first."""

FULL_WEIGHT = 10**9

_ACE = 12
_ALL_HOLDINGS = 1326
_RANDOM = ("RANDOM", "ANY")
_CLASS = "([2-9TJQKA])([2-9TJQKA])([SO]?)"
_CLASSES = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")
_CARD = "(?:[2-9TJQKA]|10)[CDHS♣♦♥♠♧♢♡♤]"
_ONE_CARD = re.compile(_CARD)
_FOUR_CARDS = re.compile(rf"(?:{_CARD}){{4}}|{_CARD}(?:[ ,]+{_CARD}){{3}}")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(%?)")
_WEIGHTED_GROUP = re.compile(r"\[([0-9.]+)\]([^\[]*)\[/\1\]")
_BRACKETS = str.maketrans("{}[]()–—", "      --", "\ufe0e\ufe0f")


class Holdings(NamedTuple):
    """A range: two `cards` for each holding, the higher first, sorted by ranks and then weight.

    `weights` are parts of `FULL_WEIGHT`, and left empty if all are alike.
    """

    cards: bytes
    weights: tuple[int, ...] = ()


def without_brackets(text: str) -> str:
    return " ".join(text.translate(_BRACKETS).split())


@lru_cache(maxsize=4096)
def parse_omaha(text: str) -> bytes | None:
    """The four cards of an Omaha hand, none for `random`, or None if the text is neither."""
    plain = without_brackets(text.upper())
    if plain in _RANDOM:
        return b""
    return parse_cards(plain) if _FOUR_CARDS.fullmatch(plain) else None


@lru_cache(maxsize=4096)
def parse_range(text: str) -> Holdings:
    """A hold'em range. A holding that is named twice has the later weight."""
    weights: dict[tuple[int, int], int] = {}
    # Of a word that comes twice only the last counts, so a long text is soon read.
    for word in reversed(dict.fromkeys(reversed(_words(text)))):
        hands, colon, weight = word.partition(":")
        weights |= dict.fromkeys(_holdings(hands), _weight(word, weight) if colon else FULL_WEIGHT)
    if not any(weights.values()):
        raise ValueError("a range is empty: write a hand such as AhKh, QQ+ or random")
    held = sorted((a // 4, b // 4, weight, a, b) for (a, b), weight in weights.items() if weight)
    shares = tuple(holding[2] for holding in held)
    cards = bytes(card for holding in held for card in holding[3:])
    return Holdings(cards, shares if len(set(shares)) > 1 else ())


def _words(text: str) -> list[str]:
    """The parts of a range, each with its weight after a colon if it has one."""

    def spread(group: re.Match[str]) -> str:
        return "".join(f" {word}:{group[1]}% " for word in _words(group[2]))

    plain = without_brackets(_WEIGHTED_GROUP.sub(spread, text.upper()).replace(",", " "))
    rest = iter(re.sub(" ?([-:]) ?| (?=%)", r"\1", plain).split())
    # `Ah Kh` is one holding, written as two words.
    return [word + next(rest, "") if _ONE_CARD.fullmatch(word) else word for word in rest]


def _weight(word: str, text: str) -> int:
    number = _NUMBER.fullmatch(text)
    if not number or (weight := float(number[1]) / (100 if number[2] else 1)) > 1:
        raise _bad(word, "a weight is from 0 to 1, or from 0% to 100%")
    return max(round(weight * FULL_WEIGHT), int(weight > 0))


def _best_share(word: str, percent: float) -> list[tuple[int, int]]:
    """Whole kinds of starting hand, as many as come nearest to the share."""
    if not 0 < percent <= 100:
        raise _bad(word, "a share of hands is above 0%, and at most 100%")
    best: list[tuple[int, int]] = []
    for more in map(_holdings, map(str.upper, STARTING_HANDS)):
        if best and len(best) + len(more) / 2 > _ALL_HOLDINGS * percent / 100:
            break
        best += more
    return best


def _holdings(word: str) -> list[tuple[int, int]]:
    if word in _RANDOM:
        return list(combinations(range(51, -1, -1), 2))
    if (share := _NUMBER.fullmatch(word)) and share[2]:
        return _best_share(word, float(share[1]))
    if _FOUR_CARDS.fullmatch(word):
        raise _bad(word, "an Omaha hand stands alone, against other such hands or random")
    written, word = word, word.replace("10", "T")
    if _ONE_CARD.fullmatch(word[:2]) and _ONE_CARD.fullmatch(word[2:]):
        low, high = sorted(parse_cards(word))
        return [(high, low)]
    found = _CLASSES.fullmatch(word)
    if not found:
        raise _bad(written, "write hands such as AhKh, QQ+, AKo, A2s+, T9s-65s, 15% or random")
    high, low = sorted(map(RANKS.index, found.group(1, 2)), reverse=True)
    kind = found[3]
    if high == low and kind:
        raise _bad(word, "a pair takes no s or o")
    if found[4]:
        end = (_ACE, _ACE) if high == low else (high, high - 1)
    elif found[5]:
        if found[7] != kind:
            raise _bad(word, "both ends must be suited, both offsuit, or both neither")
        one, other = map(RANKS.index, found.group(5, 6))
        end = max(one, other), min(one, other)
    else:
        end = high, low
    return [
        (first, second)
        for ranks in _run(word, *sorted([(high, low), end]))
        for first in range(4 * ranks[0], 4 * ranks[0] + 4)
        for second in range(4 * ranks[1], min(4 * ranks[1] + 4, first))
        if kind != ("O" if first % 4 == second % 4 else "S")
    ]


def _run(word: str, bottom: tuple[int, int], top: tuple[int, int]) -> list[tuple[int, int]]:
    gap = top[0] - top[1]
    if bottom[0] - bottom[1] == gap:
        return [(high, high - gap) for high in range(bottom[0], top[0] + 1)]
    if bottom[0] == top[0] and gap:
        return [(top[0], low) for low in range(bottom[1], top[1] + 1)]
    raise _bad(word, "its ends must share the top card (A5s-A2s) or the gap (T9s-65s, 99-66)")


def _bad(word: str, reason: str) -> ValueError:
    usual = "".join(letter if letter in RANKS else letter.lower() for letter in word)
    shown = usual if word[:1] in RANKS else word.lower()
    return ValueError(f"{quote(shown)} is not a range: {reason}")
