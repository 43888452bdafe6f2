"""Omaha's evaluator and equity, against phevaluator and against trying every five cards."""

import importlib.util
import random
import re
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from cardd.core import handeval
from cardd.core.cards import DECK
from cardd.core.equity import TooLongError, equity
from cardd.core.handeval import describe, evaluate, evaluate_omaha, evaluate_omaha_many, parse_cards
from support.needs import need
from support.slow_equity import shares

# Short decks make flushes, full houses and ties common.
DECKS = [range(52), range(28, 52), [card for card in range(52) if card % 4 > 1]]


def best_of_all(hole, board):
    fives = (two + three for two in combinations(hole, 2) for three in combinations(board, 3))
    return max(map(evaluate, fives))


def seeded_rows(count):
    decks = np.tile(np.arange(52, dtype=np.uint8), (count, 1))
    return np.random.default_rng(count).permuted(decks, axis=1)[:, :9]


@pytest.mark.parametrize("count", [20_000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_seeded_hands_are_ordered_as_phevaluator_orders_them(count):
    need(importlib.util.find_spec("phevaluator"), "phevaluator is not installed")
    from phevaluator._pheval import evaluate_omaha_cards

    rows = seeded_rows(count)
    hands = list(map(bytes, rows))
    ours = [evaluate_omaha(hand[:4], hand[4:]) for hand in hands]
    theirs = [evaluate_omaha_cards(*hand[4:], *hand[:4]) for hand in hands]
    answers = sorted(set(zip(ours, theirs, strict=True)))
    assert all(low[0] < high[0] and low[1] > high[1] for low, high in pairwise(answers))
    assert list(evaluate_omaha_many(rows)) == list(evaluate_omaha_many(rows.tobytes())) == ours


@pytest.mark.parametrize("size", [3, 4, 5])
def test_a_hand_is_its_best_two_with_three_of_the_board(size):
    dice = random.Random(size)
    for deck in DECKS * 700:
        cards = dice.sample(deck, 4 + size)
        hole, board = cards[:4], cards[4:]
        assert evaluate_omaha(bytes(hole), bytes(board)) == best_of_all(hole, board)
        assert evaluate_omaha(hole, tuple(board)) == best_of_all(hole, board)


@pytest.mark.parametrize(
    ("hole", "board", "name"),
    [
        ("Ah 2c 3d 9s", "Kh Qh Jh Th 4h", "High card, ace"),
        ("As Ah Ad Ac", "2c 7d 9h", "One pair, aces"),
        ("Kc Qd 3h 2s", "7c 7d 7h 7s 9c", "Three of a kind, sevens"),
    ],
)
def test_neither_the_board_nor_the_hand_plays_alone(hole, board, name):
    assert describe(evaluate_omaha(parse_cards(hole), parse_cards(board))) == name


@pytest.mark.parametrize("size", [7, 8, 9])
def test_every_bad_or_repeated_card_is_named(size):
    for place in range(size):
        for card in (*set(range(size)) - {place}, 52, 63, 64, 255):
            row = bytes(card if at == place else at for at in range(size))
            fault = "is repeated" if card < 52 else f"{card} is not a card"
            with pytest.raises(ValueError, match=fault):
                evaluate_omaha(row[:4], row[4:])
            if size == 9:
                good, before = bytes(range(9)), 31 * place + card
                with pytest.raises(ValueError, match=f"row {before}: .*{fault}"):
                    evaluate_omaha_many(good * before + row + good * 200)


def test_wrong_sizes_are_named():
    for hole, board, fault in [
        (3, 5, "has 4 cards"),
        (5, 3, "has 4"),
        (4, 2, "3 to 5"),
        (4, 6, "3 to 5"),
    ]:
        with pytest.raises(ValueError, match=fault):
            evaluate_omaha(bytes(range(hole)), bytes(range(9, 9 + board)))
    with pytest.raises(ValueError, match="n×9"):
        evaluate_omaha_many(bytes(7))
    assert not evaluate_omaha_many(b"")


def test_the_tables_are_under_4_mb():
    assert handeval._TABLE_BYTES + handeval._OMAHA_TABLE_BYTES < 4_000_000


def text(cards):
    return "".join(DECK[card] for card in cards)


def count_every_board(hands, board, left):
    deals = Counter()
    for rest in combinations(left, 5 - len(board)):
        ranks = [evaluate_omaha(hand, board + bytes(rest)) for hand in hands]
        deals[tuple(p for p, rank in enumerate(ranks) if rank == max(ranks))] += 1
    return deals


@pytest.mark.parametrize("on_board", range(6))
def test_exact_equity_counts_every_board(on_board):
    dice = random.Random(on_board)
    for deck in DECKS * 3:
        players = dice.randint(2, 4)
        cards = bytes(dice.sample(deck, min(len(deck), 4 * players + on_board + 13)))
        hands = [cards[4 * p : 4 * p + 4] for p in range(players)]
        board, left = cards[4 * players :][:on_board], cards[4 * players + on_board :]
        deals = count_every_board(hands, board, left)
        answer = equity(list(map(text, hands)), text(board), text(set(range(52)) - set(cards)))
        assert (answer.count, answer.equity) == (
            deals.total(),
            pytest.approx(shares(deals, players)),
        )


@pytest.mark.slow
def test_exact_equity_before_the_flop():
    hands = [parse_cards("AhKhQsJs"), parse_cards("9c9d8c7d")]
    deals = count_every_board(hands, b"", set(range(52)) - set(b"".join(hands)))
    assert equity(list(map(text, hands))).equity == pytest.approx(shares(deals, 2))


def test_a_random_hand_is_counted_and_sampled():
    own, board = parse_cards("AhKhQsJs"), parse_cards("2h7h9cTs")
    left = set(random.Random(0).sample(sorted(set(range(52)) - set(own + board)), 12))
    deals = Counter()
    for other in map(bytes, combinations(left, 4)):
        deals += count_every_board([other, own], board, left - set(other))
    spot = ["random", "[Ah Kh Qs Js]"], text(board), text(set(range(52)) - left - set(own + board))
    assert equity(*spot).equity == pytest.approx(shares(deals, 2))
    sampled = equity(*spot, 200_000)
    assert abs(sampled.equity[0] - shares(deals, 2)[0]) < 4 * sampled.stderr[0] < 0.005


@pytest.mark.parametrize(
    ("ranges", "fault"),
    [
        (["AhKhQsJs", "AA"], '"AA" cannot meet an Omaha hand'),
        (["AhKhQsJs", "Ah2c3c4c"], "Ah cannot be in two places"),
        (["AhKhQsAh", "random"], "Ah is repeated"),
    ],
)
def test_a_bad_question_is_named(ranges, fault):
    with pytest.raises(ValueError, match=re.escape(fault)):
        equity(ranges)


def test_too_many_random_hands_are_not_counted():
    with pytest.raises(TooLongError):
        equity(["AhKhQsJs", "random", "random"])
