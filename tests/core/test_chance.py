import functools
import hashlib
import itertools
from collections import Counter

import pytest

from cardd.core.chance import Chance, derive_key

KEY = bytes(range(32))


def test_the_stream_is_keyed_blake2b_as_documented():
    blocks = b"".join(hashlib.blake2b(n.to_bytes(8, "little"), key=KEY).digest() for n in range(3))
    words = [int.from_bytes(blocks[at : at + 4], "little") for at in range(0, len(blocks), 4)]
    chance = Chance(KEY)
    assert [chance.below(1 << 32) for _ in words] == words


def test_a_key_and_a_position_resume_the_stream():
    chance = Chance(KEY)
    chance.shuffle(list(range(52)))
    resumed = Chance(KEY, chance.position)
    assert [resumed.below(6) for _ in range(40)] == [chance.below(6) for _ in range(40)]


def test_parts_of_a_key_do_not_run_together():
    assert derive_key("ab", "c") != derive_key("a", "bc")


def test_a_bound_that_does_not_divide_the_word_is_unbiased():
    # A plain remainder would land in the first third half of the time.
    chance, third = Chance(KEY), 1 << 30
    low = sum(chance.below(3 * third) < third for _ in range(30_000))
    assert low / 30_000 == pytest.approx(1 / 3, abs=0.012)


@pytest.mark.parametrize("bound", [0, -1, (1 << 32) + 1])
def test_an_impossible_bound_is_refused(bound):
    with pytest.raises(ValueError, match="bound"):
        Chance(KEY).below(bound)


def fisher_yates(chance, cards):
    chance.shuffle(cards)


def drawn_one_by_one(chance, cards):
    cards[:] = chance.sample(cards, len(cards))


def never_stays_in_place(chance, cards):
    for place in range(len(cards) - 1, 0, -1):
        other = chance.below(place)
        cards[place], cards[other] = cards[other], cards[place]


def random_comparator(chance, cards):
    cards.sort(key=functools.cmp_to_key(lambda a, b: chance.choice((-1, 1))))


def lands_evenly(shuffle, size=52, shuffles=10_000):
    """Pearson's test on how often each card lands in each place, at five standard deviations."""
    chance, landings = Chance(KEY), Counter()
    for _ in range(shuffles):
        cards = list(range(size))
        shuffle(chance, cards)
        landings.update(enumerate(cards))
    expected, freedom = shuffles / size, (size - 1) ** 2
    cells = itertools.product(range(size), repeat=2)
    pearson = sum((landings[cell] - expected) ** 2 / expected for cell in cells)
    # Each card lands exactly once in a shuffle, which scales the statistic by n / (n − 1).
    return abs(pearson * (size - 1) / size - freedom) < 5 * (2 * freedom) ** 0.5


@pytest.mark.parametrize("shuffle", [fisher_yates, drawn_one_by_one])
def test_cards_land_evenly(shuffle):
    assert lands_evenly(shuffle)


@pytest.mark.parametrize("shuffle", [never_stays_in_place, random_comparator])
def test_the_count_fails_a_biased_shuffle(shuffle):
    assert not lands_evenly(shuffle)


def test_every_order_of_four_cards_is_as_likely():
    chance = Chance(KEY)
    orders = Counter(tuple(chance.sample("abcd", 4)) for _ in range(24_000))
    assert len(orders) == 24
    assert all(850 < count < 1150 for count in orders.values())
