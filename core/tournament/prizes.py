"""Prizes in whole numbers that add up exactly, and a season's points."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

POINTS_FORMULA = "Points are 10 × √(entrants ÷ place), rounded."

_SMALL_PAYOUTS = {4: (100,), 7: (65, 35), 15: (50, 30, 20), 24: (45, 27, 17, 11)}
_SHARE_OF_FIELD_PAID = 0.15
# The model's cost doubles with each player.
_MOST_FOR_ICM = 10


@lru_cache(maxsize=64)
def usual_payouts(entries: int) -> tuple[float, ...]:
    """Per cent of the pool by place, for a field of this size."""
    for most, payouts in _SMALL_PAYOUTS.items():
        if entries <= most:
            return payouts
    paid = max(5, round(entries * _SHARE_OF_FIELD_PAID))
    hundredths = divide(10_000, [Fraction(1, place) for place in range(1, paid + 1)])
    return tuple(share / 100 for share in hundredths)


def divide(total: int, weights: Sequence[Fraction]) -> list[int]:
    """Whole shares in proportion to the weights. What is left goes to the largest remainders."""
    whole = sum(weights)
    exact = [total * weight / whole if whole else Fraction(0) for weight in weights]
    shares = [math.floor(share) for share in exact]
    by_remainder = sorted(range(len(exact)), key=lambda index: shares[index] - exact[index])
    for index in by_remainder[: total - sum(shares) if whole else 0]:
        shares[index] += 1
    return shares


def prizes_by_place(pool: int, payouts: Sequence[float], field: int) -> list[int]:
    """The prize of each place. In a field too small for the payouts, the others grow to match."""
    shares = divide(pool, [Fraction(str(percent)) for percent in payouts[:field]])
    return shares + [0] * (field - len(shares))


def prizes_won(by_place: Sequence[int], places: Sequence[int]) -> list[int]:
    """Each one's prize, for places in order. Those who tie share the prizes of their places."""
    won: list[int] = []
    for count in Counter(places).values():
        won += divide(sum(by_place[len(won) : len(won) + count]), [Fraction(1)] * count)
    return won


def share_by_chips(stacks: Sequence[int], by_place: Sequence[int]) -> list[int]:
    """The prizes left, by `icm`. Of many, each has the lowest, and the rest goes by chips."""
    pool = sum(by_place[: len(stacks)])
    if len(stacks) <= _MOST_FOR_ICM:
        return divide(pool, list(map(Fraction, icm(stacks, by_place))))
    least = by_place[len(stacks) - 1]
    return [least + more for more in divide(pool - least * len(stacks), [*map(Fraction, stacks)])]


def icm(stacks: Sequence[int], prizes: Sequence[int]) -> list[float]:
    """Each stack's expected prize by the Independent Chip Model.

    It takes a player's chance of the best place left to be their share of the chips left.
    """
    shares = [0.0] * len(stacks)
    placed = {frozenset[int](): 1.0}
    for prize in prizes[: len(stacks)]:
        following: dict[frozenset[int], float] = {}
        for ahead, chance in placed.items():
            rest = [player for player in range(len(stacks)) if player not in ahead]
            chips = sum(stacks[player] for player in rest)
            for player in rest:
                wins = chance * stacks[player] / chips
                shares[player] += wins * prize
                following[ahead | {player}] = following.get(ahead | {player}, 0) + wins
        placed = following
    return shares


def season_points(place: int, field: int) -> int:
    return round(10 * math.sqrt(field / place))
