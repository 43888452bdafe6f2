"""The compiled hand evaluator, against the rule book's counts and a slow one."""

import ctypes
import random
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from typing import Any

import pytest

from cardd.core import handeval
from cardd.core.handeval import describe, evaluate, evaluate_many, parse_cards
from support.slow_poker import CATEGORIES, strength_of_five

SEVEN_CARD_COUNTS = {
    "Royal flush": 4_324,
    "Straight flush": 41_584 - 4_324,
    "Four of a kind": 224_848,
    "Full house": 3_473_184,
    "Flush": 4_047_644,
    "Straight": 6_180_020,
    "Three of a kind": 6_461_620,
    "Two pair": 31_433_400,
    "One pair": 58_627_800,
    "High card": 23_294_460,
}
CONTAINERS: list[Callable[[Any], Sequence[int]]] = [
    bytes,
    bytearray,
    list,
    tuple,
    lambda cards: memoryview(bytes(cards)),
    lambda cards: memoryview(bytes(cards))[::-1],
    lambda cards: memoryview(array("i", cards)),
]


def hand_name(rank: int) -> str:
    return describe(rank).partition(",")[0]


def random_hands(count: int, size: int = 7) -> list[bytes]:
    rng = random.Random(size)
    return [bytes(rng.sample(range(52), size)) for _ in range(count)]


def all_seven_card_hands() -> Iterator[memoryview]:
    """In chunks that share their first three cards."""
    fours = b"".join(bytes((0, 0, 0, *four)) for four in combinations(range(52), 4))
    for third in range(2, 48):
        rows = bytearray(fours[fours[3::7].index(third + 1) * 7 :])
        count = len(rows) // 7
        rows[2::7] = bytearray([third]) * count
        for second in range(1, third):
            rows[1::7] = bytearray([second]) * count
            for first in range(second):
                rows[0::7] = bytearray([first]) * count
                yield memoryview(rows).cast("B", (count, 7))


@pytest.mark.slow
def test_all_seven_card_hands_give_the_rule_books_counts() -> None:
    # Counting ranks one by one is slow. Runs of them recur, so count the runs first.
    runs: Counter[bytes] = Counter()
    for rows in all_seven_card_hands():
        ranks = evaluate_many(rows).tobytes()
        runs.update([ranks[start : start + 128] for start in range(0, len(ranks), 128)])
    hands_of_rank = [0] * 7463
    for run, times in runs.items():
        for rank in array("H", run):
            hands_of_rank[rank] += times
    counts: Counter[str] = Counter()
    for rank in range(1, 7463):
        counts[hand_name(rank)] += hands_of_rank[rank]
    assert counts == SEVEN_CARD_COUNTS
    assert sum(map(bool, hands_of_rank)) == 4_824


@pytest.mark.slow
def test_all_five_card_hands_are_ordered_as_the_slow_evaluator_orders_them() -> None:
    # Hands that agree in their pips, in being suited and in their rank need one slow look.
    deck = range(52)
    flushes = {(suit,) * 5 for suit in range(4)}
    pips = combinations([card // 4 for card in deck], 5)
    suited = (suits in flushes for suits in combinations([card % 4 for card in deck], 5))
    ranks = (evaluate(bytes(hand)) for hand in combinations(deck, 5))
    kinds = zip(pips, suited, ranks, strict=True)
    samples = dict(zip(kinds, combinations(deck, 5), strict=True))
    pairs = sorted({(strength_of_five(hand), rank) for (*_, rank), hand in samples.items()})
    assert len({slow for slow, _ in pairs}) == 7462
    assert [rank for _, rank in pairs] == list(range(1, 7463))
    for (category, _), rank in pairs[:-1]:
        assert hand_name(rank).lower() == CATEGORIES[category]


@pytest.mark.parametrize("size", [6, 7])
def test_random_hands_are_worth_their_best_five(size: int) -> None:
    for hand in random_hands(5_000, size):
        assert evaluate(hand) == evaluate(max(combinations(hand, 5), key=strength_of_five))


@pytest.mark.parametrize("size", [6, 7])
def test_every_table_entry_is_worth_its_best_five(size: int) -> None:
    unsuited = [
        bytes(4 * rank + place % 4 for place, rank in enumerate(ranks))
        for ranks in combinations_with_replacement(range(13), size)
        if max(map(ranks.count, ranks)) <= 4
    ]
    suited = [bytes(cards) for cards in combinations(range(3, 52, 4), size)]
    for hand in unsuited + suited:
        assert evaluate(hand) == max(evaluate(bytes(five)) for five in combinations(hand, 5))


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_sequence_of_cards_will_do(container: Callable[[Any], Sequence[int]]) -> None:
    for size in (5, 6, 7):
        for hand in random_hands(50, size):
            assert evaluate(container(list(hand))) == evaluate(hand)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("size", [0, 4, 8])
def test_a_wrong_count_is_named(container: Callable[[Any], Sequence[int]], size: int) -> None:
    with pytest.raises(ValueError, match=f"5 to 7 cards, not {size}"):
        evaluate(container(range(size)))


@pytest.mark.parametrize("size", [5, 6, 7])
def test_every_bad_byte_is_named_in_every_place(size: int) -> None:
    for place in range(size):
        for byte in range(52, 256):
            hand = bytearray(range(size))
            hand[place] = byte
            with pytest.raises(ValueError, match=f"^{byte} is not a card"):
                evaluate(bytes(hand))


@pytest.mark.parametrize("card", [-1, 52, 256 + 9, 2**32 + 9, 2**70, "Ah", 9.0, None])
def test_a_bad_item_is_named(card: Any) -> None:
    with pytest.raises(ValueError, match=re.escape(f"{card!r} is not a card")):
        evaluate([0, 1, 2, 3, card])


@pytest.mark.parametrize("size", [5, 6, 7])
def test_a_repeated_card_is_named(size: int) -> None:
    for name in ("2c", "Th", "As"):
        (card,) = parse_cards(name)
        for copies in range(2, size + 1):
            for places in combinations(range(size), copies):
                hand = bytes(card if place in places else 10 + place for place in range(size))
                with pytest.raises(ValueError, match=f"{name} is repeated"):
                    evaluate(hand)


@pytest.mark.parametrize("wrong", [None, 7, "AhKhQh"])
def test_what_holds_no_cards_is_a_type_error(wrong: Any) -> None:
    with pytest.raises(TypeError):
        evaluate(wrong)
    with pytest.raises(TypeError):
        evaluate_many(wrong)


def test_a_table_of_cards_is_not_a_hand() -> None:
    with pytest.raises(ValueError, match="one dimension"):
        evaluate(memoryview(bytes(range(35))).cast("B", (5, 7)))


def test_many_hands_in_any_layout() -> None:
    hands = random_hands(100)
    ranks = array("H", map(evaluate, hands))
    flat = b"".join(hands)
    table = memoryview(flat).cast("B", (100, 7))
    spread = bytearray(b"\xff" * 1400)
    spread[::2] = flat

    assert evaluate_many(flat).typecode == "H"
    assert evaluate_many(flat) == ranks
    assert evaluate_many(table) == ranks
    assert evaluate_many(table[1::3]) == ranks[1::3]
    assert evaluate_many(table[::-1]) == ranks[::-1]
    assert evaluate_many(memoryview(flat)[::-1]) == ranks[::-1]
    assert evaluate_many(memoryview(spread)[::2]) == ranks
    assert evaluate_many((ctypes.c_uint8 * 7 * 100).from_buffer_copy(flat)) == ranks
    assert evaluate_many(table[:0]) == evaluate_many(b"") == array("H")


@pytest.mark.parametrize(
    ("row", "fault"),
    [(bytes([0, 1, 2, 3, 4, 5, 52]), "52 is not a card"), (bytes(7), "2c is repeated")],
)
def test_a_bad_row_is_named(row: bytes, fault: str) -> None:
    rows = bytearray(b"".join([*random_hands(3), row, *random_hands(2)]))
    with pytest.raises(ValueError, match=f"row 3: {fault}"):
        evaluate_many(rows)
    rows.clear()  # A BufferError if the buffer is still held.


@pytest.mark.parametrize("count", [255, 256, 257, 512, 513, 2000])
def test_batches_of_any_length(count: int) -> None:
    hands = random_hands(count)
    assert evaluate_many(b"".join(hands)) == array("H", map(evaluate, hands))


def test_every_fault_is_found_in_a_long_batch() -> None:
    good, rng = b"".join(random_hands(600)), random.Random(0)
    repeats = [(place, None, other) for place, other in combinations(range(7), 2)] * 20
    bad_bytes = [(place, byte, 0) for place in range(7) for byte in range(52, 256)]
    for place, byte, other in repeats + bad_bytes:
        rows, row = bytearray(good), rng.randrange(600)
        rows[7 * row + place] = byte or rows[7 * row + other]
        with pytest.raises(ValueError, match=f"row {row}: "):
            evaluate_many(rows)


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (bytes(range(8)), "shape (8,)"),
        (memoryview(bytes(range(35))).cast("B", (7, 5)), "shape (7, 5)"),
        (memoryview(bytes(range(7))).cast("B", (1, 1, 7)), "shape (1, 1, 7)"),
        (ctypes.c_uint8(1), "shape ()"),
        (array("i", range(7)), "format 'i'"),
    ],
)
def test_a_wrong_buffer_is_named(rows: Any, fault: str) -> None:
    with pytest.raises(ValueError, match=re.escape(fault)):
        evaluate_many(rows)


def test_a_card_is_four_times_its_rank_plus_its_suit() -> None:
    deck = "".join(rank + suit for rank in "23456789TJQKA" for suit in "cdhs")
    assert parse_cards(deck) == bytes(range(52))
    assert parse_cards(" ") == b""


@pytest.mark.parametrize(
    "text",
    ["ahtdks2c", "AHTDKS2C", " Ah, 10d,Ks\t2c\n", "A♥10♦K♠2♣", "A♡ T♢ K♤ 2♧", "A♥\ufe0fTdKs2c"],
)
def test_other_spellings(text: str) -> None:
    assert parse_cards(text) == bytes([50, 33, 47, 0])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("AhKx", "'Kx' is not a card"),
        ("Ah1h", "'1h' is not a card"),
        ("AhK", "'K' is not a card"),
        ("Ah 10", "'10' is not a card"),
        ("A h", "'A' is not a card"),
        ("Th Kd 10♥", "Th is repeated"),
    ],
)
def test_bad_text_is_named(text: str, fault: str) -> None:
    with pytest.raises(ValueError, match=fault):
        parse_cards(text)


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("Ah Kh Qh Jh Th", "Royal flush"),
        ("Ks Qs Js Ts 9s", "Straight flush, king high"),
        ("Ac 2c 3c 4c 5c 6d", "Straight flush, five high"),
        ("2c 2d 2h 2s Ad", "Four of a kind, twos"),
        ("6c 6d 6h Qs Qc", "Full house, sixes full of queens"),
        ("Jd 9d 7d 4d 2d", "Flush, jack high"),
        ("Ac Kd Qh Js Tc", "Straight, ace high"),
        ("Ac 2d 3h 4s 5c", "Straight, five high"),
        ("7c 7d 7h As 2c", "Three of a kind, sevens"),
        ("Qc Qd Th Ts 3c 3d Ah", "Two pair, queens and tens"),
        ("Ac Ad 5h 4s 3c", "One pair, aces"),
        ("Qc Kd Ah 2s 3c", "High card, ace"),
    ],
)
def test_describe(cards: str, name: str) -> None:
    assert describe(evaluate(parse_cards(cards))) == name


@pytest.mark.parametrize("rank", [0, -1, 7463, 2**70, 1.5, "1"])
def test_a_bad_rank_is_named(rank: Any) -> None:
    with pytest.raises(ValueError, match=re.escape(f"{rank!r} is not a hand rank")):
        describe(rank)


def test_the_tables_are_under_300_kb() -> None:
    assert handeval._TABLE_BYTES < 300_000


def test_the_public_names() -> None:
    public = {name for name in dir(handeval) if not name.startswith("_")}
    assert public == set(handeval.__all__)
    assert len(public) == 6
