"""Hold'em range notation."""

import re

import pytest

from cardd.core.cards import DECK
from cardd.core.equity import equity
from cardd.core.kernels.poker.ranges import FULL_WEIGHT, STARTING_HANDS, parse_range


def hands(text):
    cards = [DECK[card] for card in parse_range(text).cards]
    return [high + low for high, low in zip(cards[::2], cards[1::2], strict=True)]


@pytest.mark.parametrize(
    ("text", "count"),
    [("AhKh", 1), ("QQ", 6), ("AKs", 4), ("AKo", 12), ("AK", 16), ("22+", 78), ("random", 1326)],
)
def test_each_holding_comes_once(text, count):
    assert len(hands(text)) == len(set(hands(text))) == count


def test_suits():
    assert hands("AKs") == ["AcKc", "AdKd", "AhKh", "AsKs"]
    assert set(hands("AKo")) == set(hands("AK")) - set(hands("AKs"))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("QQ+", "QQ,KK,AA"),
        ("ATs+", "ATs,AJs,AQs,AKs"),
        ("T8o+", "T8o,T9o"),
        ("T9s+", "T9s"),
        ("T9s-76s", "T9s,98s,87s,76s"),
        ("76s-T9s", "T9s-76s"),
        ("J9-86", "J9,T8,97,86"),
        ("A5s-A3s", "A5s,A4s,A3s"),
        ("99-77", "99,88,77"),
        ("KA", "AK"),
        ("KhAh", "AhKh"),
        ("AA,AhAd,QQ+", "QQ+"),
        (" qq+ ,\r\n aks,", "QQ+,AKs"),
        ("A5s – A3s", "A5s-A3s"),
        ("A10s", "ATs"),
        ("Ah Kh", "AhKh"),
        ("A♥️ 10♥", "AhTh"),
        ("Random", "any"),
        ("{ QQ+, AKs }", "QQ+,AKs"),
        ("[Ah Kh]", "AhKh"),
        ("AhKh: 1, 1010:1.0", "AhKh,TT"),
        ("QQ+, KK:0", "QQ,AA"),
        ("100%", "random"),
        ("1 %", "KK+"),
        ("0.01%", "AA"),
        ("5%", "77+,AJs+,AKo"),
    ],
)
def test_notation(text, meaning):
    assert hands(text) == hands(meaning)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (" , ", "a range is empty"),
        ("QQ+,AKx", '"AKx" is not a range'),
        ("Ah", '"Ah" is not a range'),
        ("AhKhQh", '"AhKhQh" is not a range'),
        ("101%", '"101%" is not a range: a share of hands is above 0%'),
        ("0%", "is above 0%"),
        ("AA:2", "a weight is from 0 to 1"),
        ("AA:", "a weight is from 0 to 1"),
        ("AA:-1", "a weight is from 0 to 1"),
        (":1", "is not a range"),
        ("AA:0", "a range is empty"),
        ("AA,AhKhQsJs", "an Omaha hand stands alone"),
        ("AhAh", "Ah is repeated"),
        ("QQs", "a pair takes no s or o"),
        ("T9s-65o", "both ends must be suited"),
        ("T9s-64s", "must share the top card"),
        ("AA-A2", "must share the top card"),
    ],
)
def test_a_bad_range_is_named(text, fault):
    with pytest.raises(ValueError, match=re.escape(fault)):
        parse_range(text)


@pytest.mark.parametrize(
    "text", ["AA, KK:0.10", "KK+, KK: .1", "KK:10%,AA:100%", "AA,[10.0]KK[/10.0]", "KK,AA,KK:0.1"]
)
def test_weights_as_solvers_write_them(text):
    assert parse_range(text) == (
        parse_range("KK+").cards,
        (FULL_WEIGHT // 10,) * 6 + (FULL_WEIGHT,) * 6,
    )


@pytest.mark.parametrize("step", [12, pytest.param(3, marks=pytest.mark.slow)])
def test_the_best_hands_are_those_with_most_equity_against_a_random_one(step):
    chances = [equity([hands(kind)[0], "random"]).equity[0] for kind in STARTING_HANDS[::step]]
    assert chances == sorted(chances, reverse=True)
    assert len(set(STARTING_HANDS)) == 169
