"""Hold'em range notation."""

import re

import pytest

from cardd.core.cards import DECK
from cardd.core.kernels.poker.ranges import parse_range


def hands(text):
    cards = [DECK[card] for card in parse_range(text)]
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
        ("20%", '"20%" is not a range'),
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
