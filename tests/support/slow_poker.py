"""A plain poker evaluator, written from the rule book, that shares nothing with the fast one."""

from collections.abc import Sequence

Strength = tuple[int, tuple[int, ...]]

CATEGORIES = (
    "high card",
    "one pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
BY_SHAPE: dict[tuple[int, ...], str] = {
    (2, 2, 1, 1, 1): "one pair",
    (2, 2, 2, 2, 1): "two pair",
    (3, 3, 3, 1, 1): "three of a kind",
    (3, 3, 3, 2, 2): "full house",
    (4, 4, 4, 4, 1): "four of a kind",
}


def strength_of_five(cards: Sequence[int]) -> Strength:
    """An index into CATEGORIES, then the pips (2 to 14) that break a tie. Greater wins."""
    pips = sorted([card // 4 + 2 for card in cards], reverse=True)
    if len(set(pips)) < 5:
        pips = sorted(pips, key=pips.count, reverse=True)
        return CATEGORIES.index(BY_SHAPE[tuple(map(pips.count, pips))]), tuple(pips)
    if pips == [14, 5, 4, 3, 2]:
        pips = [5, 4, 3, 2, 1]
    suited = len({card % 4 for card in cards}) == 1
    if pips[0] - pips[4] == 4:
        category = "straight flush" if suited else "straight"
    else:
        category = "flush" if suited else "high card"
    return CATEGORIES.index(category), tuple(pips)
