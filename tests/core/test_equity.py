"""Exact and sampled equity, against a slow count and OMPEval."""

import os
import random
import re
import subprocess
import sys
import threading
from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, prod
from statistics import mean, stdev

import pytest

from cardd.core.cards import DECK
from cardd.core.equity import TooLongError, equity
from support.needs import need
from support.slow_equity import shares, winners_of_each_deal

NARROW = ["AA", "KK+", "AKs", "AKo", "AQs+", "KQs", "76s", "55,A5s", "AhKh,QsQd,2c2d"]
# Four aces for five players, so that nearly every free pick clashes.
CROWDED = [f"A2+,{escape}" for escape in ("2c2d", "3c3d", "4c4d", "5c5d", "6c6d")]
# All but one of the nine must hold their only hand that lacks the ace of spades.
NEEDLE = [
    ",".join([*[f"As{card}" for card in DECK[:48]], f"{rank}c{rank}d"]) for rank in "23456789T"
]


@pytest.fixture(scope="module")
def peer():
    from pokerfast import equity as pf

    need(pf.available(), "pokerfast has no compiled library for this platform")
    return pf


def random_spot(rng, players, ranged, on_board, dead):
    """A short deck makes ties, blockers and flushes common."""
    deck = rng.choice([DECK, DECK[-32:], [card for card in DECK if card[1] != "c"]])
    cards = iter(rng.sample(deck, 2 * (players - ranged) + on_board + dead))

    def take(count):
        return "".join([next(cards) for _ in range(count)])

    ranges = [take(2) for _ in range(players - ranged)] + rng.choices(NARROW, k=ranged)
    rng.shuffle(ranges)
    return ranges, take(on_board), take(dead)


def test_exact_answers_agree_with_ompeval(peer):
    rng, compared, with_ties = random.Random(1), 0, 0
    for _ in range(250):
        on_board = rng.choice([0, 3, 3, 4, 5])
        ranged = rng.randint(0, 2 if on_board else 1)
        spot = random_spot(rng, rng.randint(2, 6), ranged, on_board, rng.randint(0, 3))
        try:
            ours = equity(*spot)
        except ValueError:
            with pytest.raises(ValueError, match="no valid deal"):
                peer.equity(*spot)
            continue
        assert ours.equity == pytest.approx(peer.equity(*spot), abs=1e-9), spot
        compared += 1
        with_ties += any(ours.ties)
    assert compared > 200
    assert with_ties > 80


@pytest.mark.parametrize(
    "spot",
    [
        (["QQ+,AKs", "JJ+,AQs+"], "", ""),
        (["AhKd", "random"], "2h7h9c", "Qh"),
        (["22+,A2s+,KTo+", "random"], "AhKhTd2h", ""),
        (["random", "AsAd", "KQ,55+"], "KhQh5h5d2c", "Ah"),
    ],
)
def test_wide_ranges_agree_with_ompeval(peer, spot):
    assert equity(*spot).equity == pytest.approx(peer.equity(*spot), abs=1e-9)


@pytest.mark.parametrize("players", range(2, 10))
def test_every_figure_agrees_with_dealing_each_board(players):
    rng, compared = random.Random(players), 0
    for on_board in (3, 4, 4, 5, 5, 5):
        spot = random_spot(rng, players, min(players, on_board - 2), on_board, rng.randint(0, 2))
        if not (deals := Counter(winners_of_each_deal(*spot))):
            with pytest.raises(ValueError, match=r"cannot be dealt|no way to deal"):
                equity(*spot)
            continue
        answer, count = equity(*spot), deals.total()
        ties = [sum(n for won, n in deals.items() if p in won and won[1:]) for p in range(players)]
        assert (answer.exact, answer.count, answer.stderr) == (True, count, [0] * players)
        assert answer.equity == shares(deals, players)
        assert answer.wins == [deals[p,] / count for p in range(players)]
        assert answer.ties == [n / count for n in ties]
        compared += 1
    assert compared


@pytest.mark.parametrize("board", ["", "Qh", "Qh2h"])
def test_nine_players_before_the_flop_agree_with_dealing_each_board(board):
    hands = ["AhKh", "AsKs", "AdKc", "QsQd", "JhTh", "9c8c", "7d7s", "6s5s", "4d3d"]
    free = [card for card in DECK if card not in "".join(hands) + board]
    dead = "".join(random.Random(0).sample(free, 19))
    deals = Counter(winners_of_each_deal(hands, board, dead))
    assert equity(hands, board, dead).equity == shares(deals, 9)


def test_a_job_in_pieces_counts_each_deal_once():
    seen = []
    answer = equity(["random", "random"], "2c7d9d", threads=3, progress=seen.append)
    assert answer.count == comb(49, 2) * comb(47, 2) * comb(45, 2)
    assert answer.equity == [0.5, 0.5]
    assert len(seen) > 1
    assert seen == sorted(seen)
    assert seen[-1] == 1


@pytest.mark.parametrize(
    "spot",
    [
        (["AhKh", "random"], "", ""),
        (["random", "AhKh", "random"], "2h7h9cTs", "Qh3c"),
        (["AK,QQ+", "AK,AQs", "AA,KK,76s"], "", "Ks"),
        (["AhKh", "AsKs", "AdKc", "QQ", "JhTh", "98s", "7d7s", "random", "4d3d"], "Qh2h5c", ""),
        ([*CROWDED[:3], "AhAd,KK"], "2h3h4h9sTs", ""),
    ],
)
def test_samples_agree_with_the_exact_answer(spot):
    exact, sampled = equity(*spot), equity(*spot, trials=1_000_003)
    assert (sampled.exact, sampled.count) == (False, 1_000_003)
    for truth, share, error in zip(exact.equity, sampled.equity, sampled.stderr, strict=True):
        assert abs(share - truth) <= 4 * error + 1e-12


def test_the_standard_error_is_the_spread_over_seeds():
    answers = [equity(["AhKh", "AK,QQ", "random"], trials=700, seed=seed) for seed in range(1000)]
    for player in range(3):
        spread = stdev(answer.equity[player] for answer in answers)
        assert mean(answer.stderr[player] for answer in answers) == pytest.approx(spread, rel=0.07)


@pytest.mark.parametrize("trials", [1, 2, 255, 256, 257])
def test_few_trials(trials):
    assert equity(["AK", "AQ+", "random"], trials=trials).count == trials


def test_a_seed_gives_one_answer_on_any_number_of_threads():
    def sample(seed, threads):
        return equity(["AK", *["random"] * 8], trials=2_000_000, seed=seed, threads=threads)

    assert sample(-5, 1) == sample(-5, 3) != sample(6, 3)


def test_the_portable_path_gives_the_same_answers():
    script = f"""
import hashlib, random
from cardd.core import handeval
from cardd.core.equity import equity
rng = random.Random(0)
rows = b"".join(bytes(rng.sample(range(52), 7)) for _ in range(20_000))
print(handeval._VECTORS, hashlib.sha256(handeval.evaluate_many(rows)).hexdigest())
for ranges in (["AhKh", "random"], ["random"] * 9, ["QQ+,AK", "7c2d", "random"], {CROWDED}):
    for board in ("", "2h9hTs", "2h9hTsJhQh"):
        print(equity(ranges, board, "3s", 5_001))
"""
    portable, chosen = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"CARDD_PORTABLE": flag}, text=True
        ).split()
        for flag in "10"
    )
    assert portable[0] == "False"
    assert portable[1:] == chosen[1:]


@pytest.mark.parametrize("trials", [None, 10**10])
def test_an_exception_from_progress_ends_the_threads(trials):
    def interrupt(done):
        assert done < 0.1
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        equity(["AhKh", "random", "random"], trials=trials, progress=interrupt)
    assert threading.active_count() == before


@pytest.mark.parametrize("trials", [None, 1000])
@pytest.mark.parametrize("ranges", [["AA"] * 3, ["A2+"] * 5, ["JJ+"] * 9, ["random", *["KK"] * 3]])
def test_ranges_that_need_the_same_cards_are_refused(ranges, trials):
    with pytest.raises(ValueError, match="no way to deal"):
        equity(ranges, trials=trials)


def test_ranges_that_hardly_ever_fit_are_counted_and_not_sampled():
    answer = equity(NEEDLE, "JhQh2s3s", trials=1000)
    assert answer.exact
    # Nobody holds the ace, or one of nine does, with a card that is not the board's or another's.
    assert answer.count == (1 + 9 * (48 - 4 - 16)) * (52 - 4 - 18)


def test_a_narrow_range_last_is_found_behind_wide_ones():
    wide = [",".join([*[f"A{s}{card}" for s in "cdhs" for card in DECK[:48]], f"{r}c{r}d"])
            for r in "234567"]  # fmt: skip
    assert equity([*wide, "AA", "AA"], "KhQh9s8s2h", trials=10).count == 6


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ((["AhKh"],), "give 2 to 9 ranges"),
        ((["random"] * 10,), "give 2 to 9 ranges"),
        ((["AhKh", "AhQd"],), "Ah cannot be in two places"),
        ((["AhKh", "QQ"], "Kh2c3c"), "Kh cannot be in two places"),
        ((["AhKh", "QQ"], "2c3c4c", "4c"), "4c cannot be in two places"),
        ((["QQ+", "AA", "AhKh"], "AsAd2c"), '"AA" cannot be dealt'),
        ((["AK", "QQ"], "2c3c4c5c6c7c"), "at most 5 cards"),
        ((["AK", "QQ"], "2c3x"), "in the board, '3x' is not a card"),
        ((["AK", "QQ"], "", "2c2c"), "in the dead cards, 2c is repeated"),
        ((["random"] * 9, "", "".join(DECK[:30])), "leave 29 cards that can be dead"),
        ((["AK", "QQ"], "", "", 0), "trials must be from 1"),
    ],
)
def test_bad_input_is_named(arguments, fault):
    with pytest.raises(ValueError, match=re.escape(fault)):
        equity(*arguments)


def test_the_whole_deck_can_be_used():
    assert sum(equity(["random"] * 9, "", "".join(DECK[:29]), 999).equity) == pytest.approx(1)


def test_one_text_is_not_a_list_of_ranges():
    with pytest.raises(TypeError, match="one text for each player"):
        equity("AK QQ")


@pytest.mark.parametrize(
    ("ranges", "trials", "advice"),
    [
        (["random"] * 9, None, "years: sample some trials"),
        (["random"] * 9, 10**12, "hours: ask for fewer"),
        (["TT+"] * 9, 10**8, "widen some"),
    ],
)
def test_a_job_of_hours_is_refused(ranges, trials, advice):
    with pytest.raises(TooLongError, match=advice):
        equity(ranges, trials=trials)


WEIGHTED = [
    {"AA": 1, "KQs": 0.3},
    {"AhKh": 0.05, "AsKs": 1, "AdKc": 0.71, "QQ": 0.5},
    {"AQs": 0.001, "9s8s": 1},
]


@pytest.mark.parametrize("board", ["Qh9h2s", "Ks7s2s4d", "2c3d4h7s9c"])
def test_a_deal_counts_by_the_product_of_its_weights(board):
    deals, count = Counter(), 0
    for parts in product(*(weights.items() for weights in WEIGHTED)):
        hands, weights = zip(*parts, strict=True)
        for winners, number in Counter(
            winners_of_each_deal(hands, board, "".join(DECK[12:20]))
        ).items():
            deals[winners] += Fraction(prod(weights)) * number
            count += number
    ranges = [",".join(f"{hand}:{w}" for hand, w in weights.items()) for weights in WEIGHTED]
    spot = ranges, board, "".join(DECK[12:20])
    exact, sampled = equity(*spot), equity(*spot, 300_000)
    assert (exact.count, exact.equity) == (count, pytest.approx(shares(deals, 3), abs=1e-12))
    for ours, true, error in zip(sampled.equity, exact.equity, sampled.stderr, strict=True):
        assert abs(ours - true) <= 4 * error + 1e-5


def test_weights_that_nearly_always_clash_are_counted_instead():
    assert equity(["AA,22:0.000000001"] * 3, trials=100_000).exact
