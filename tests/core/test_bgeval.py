import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from statistics import fmean, median

import pytest

from cardd.core import bgeval
from cardd.core.bgeval import rank_plays
from cardd.core.kernels.backgammon.bgeval_kernel import (
    CUBELESS,
    POINTS,
    Endings,
    Payoffs,
    judge,
    rank,
)
from cardd.core.movegen import START, Position, legal_plays

ROLLS = list(product(range(1, 7), repeat=2))


def chances(board, plies=0):
    return judge(board, plies).chances


def position(mover, opponent):
    return Position(*([side.get(point, 0) for point in range(1, 26)] for side in (mover, opponent)))


def decisions(count):
    """From games of random plays, which reach far stranger boards than good ones."""
    rng, board = random.Random(1), START
    for _ in range(count):
        for _ in range(7):
            plays = legal_plays(board, *rng.choice(ROLLS))
            board = rng.choice(plays).result if plays else board
            board = board.flipped() if any(board.mover) else START
        yield board, *rng.choice(ROLLS)


def points(odds):
    return sum(chance * worth for chance, worth in zip(odds, POINTS, strict=True))


def slow_equity(board, plies):
    """Plain expectimax for the side on roll, in which each play is chosen with no search."""
    if not (plies and any(board.opponent)):
        return points(chances(board))
    total = 0
    for roll in ROLLS:
        replies = [play.result.flipped() for play in legal_plays(board, *roll)]
        best = min(replies or [board.flipped()], key=lambda reply: slow_equity(reply, 0))
        total -= slow_equity(best, plies - 1)
    return total / 36


def test_only_rank_plays_is_public():
    assert bgeval.__all__ == ["rank_plays"]


@pytest.mark.parametrize(("plies", "count"), [(0, 400), (1, 100), (2, 15), (3, 2)])
def test_every_legal_play_is_ranked_once_and_best_first(plies, count):
    for decision in decisions(count):
        ranking, legal = rank_plays(*decision, plies), legal_plays(*decision)
        assert len(ranking) == len(legal)
        assert {play for play, _ in ranking} == set(legal)
        equities = [equity for _, equity in ranking]
        assert equities == sorted(equities, reverse=True)
        assert all(abs(equity) <= 3 for equity in equities)


def test_chances_are_a_distribution():
    for board, *_ in decisions(400):
        odds = chances(board)
        assert min(odds) >= 0
        assert sum(odds) == pytest.approx(1)


# In a search, the sieve now and then drops the reply that the nets like best.
@pytest.mark.parametrize(("plies", "count", "slack"), [(0, 40, 1e-9), (1, 20, 2e-3), (2, 3, 5e-3)])
def test_the_search_agrees_with_plain_expectimax(plies, count, slack):
    best = [pair for one in decisions(count) for pair in rank_plays(*one, plies)[:1]]
    gaps = [abs(equity + slow_equity(play.result.flipped(), plies)) for play, equity in best]
    assert median(gaps) <= slack
    assert fmean(gaps) <= 10 * slack + 0.0001


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    ("loser", "won"),
    [({6: 14}, 1), ({6: 13, 25: 1}, 1), ({6: 14, 18: 1}, 2), ({6: 14, 19: 1}, 3), ({25: 15}, 3)],
)
def test_a_finished_game_is_exact(loser, won, plies):
    play, equity = rank_plays(position({2: 1, 3: 1}, loser), 3, 2, plies)[0]
    assert not any(play.result.mover)
    assert equity == won
    assert points(chances(play.result, plies)) == won
    assert points(chances(play.result.flipped(), plies)) == -won


@pytest.mark.parametrize(
    ("mover", "rolls"), [({6: 1}, 27), ({5: 1, 2: 1}, 19), ({2: 2}, 26), ({6: 2}, 4), ({1: 4}, 6)]
)
def test_the_search_counts_the_rolls_that_bear_off(mover, rolls):
    assert chances(position(mover, {1: 1}), 2).win_single == pytest.approx(rolls / 36)


def test_no_gammon_once_a_checker_is_off_and_no_backgammon_once_all_have_fled():
    odds = chances(position({3: 4}, {12: 15}))
    assert odds.win_gammon > 0.99
    assert odds.win_backgammon == odds.lose_gammon == odds.lose_backgammon == 0


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    ("roll", "book"),
    [
        ((3, 1), {(8, 5), (6, 5)}),
        ((4, 2), {(8, 4), (6, 4)}),
        ((6, 1), {(13, 7), (8, 7)}),
        ((6, 5), {(24, 18), (18, 13)}),
    ],
)
def test_the_undisputed_openings(roll, book, plies):
    assert set(rank_plays(START, *roll, plies)[0][0].steps) == book


def test_the_worth_of_a_gammon_changes_plays():
    only_the_win = Payoffs((Endings(-1, -1, -1, 1, 1, 1),))
    assert any(
        [one.play for one in rank(board, dice, 0, only_the_win, 1)]
        != [one.play for one in rank(board, dice, 0, CUBELESS, 1)]
        for board, *dice in decisions(100)
    )


def test_a_closed_board_leaves_nothing_to_rank():
    assert rank_plays(position({25: 1}, dict.fromkeys(range(1, 7), 2)), 6, 3, 2) == []


def test_threads_get_the_same_answers():
    work = list(decisions(60))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda one: rank_plays(*one, 1), work))
    assert together == [rank_plays(*one, 1) for one in work]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((START.id, 3, 1), "Position"),
        ((START, 0, 1), "die"),
        ((START, 3, 7), "die"),
        ((START, 3, "1"), "die"),
        ((START, 3, 1.0), "die"),
        ((START, 3, 1, -1), "plies"),
        ((START, 3, 1, 4), "plies"),
        ((START, 3, 1, 1.0), "plies"),
        ((START, 3, 1, None), "plies"),
        ((position({}, {}), 3, 1), "neither side"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rank_plays(*arguments)
