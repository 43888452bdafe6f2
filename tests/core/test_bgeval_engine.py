"""The parts under `rank_plays`: the bear-off table, the paths and the weights."""

import random
from functools import cache
from itertools import combinations_with_replacement
from pathlib import Path

import pytest

from cardd.core.bgeval import rank_plays
from cardd.core.kernels.backgammon import bgeval_kernel
from cardd.core.kernels.backgammon.bgeval_kernel import judge
from cardd.core.movegen import START, Position, legal_plays

ROLLS = [(roll, 1 + (roll[0] != roll[1])) for roll in combinations_with_replacement(range(1, 7), 2)]


def chances(board, plies=0):
    return judge(board, plies).chances


def side(points):
    return tuple(points.count(point) for point in range(1, 26))


def any_board(rng):
    """Tall stacks, crowded bars and few checkers, which no game is likely to reach."""
    points = rng.sample(range(1, 25), 24)
    ours = [*points[: rng.randint(1, 12)], 25][: rng.randint(1, 20)]
    theirs = [*(25 - point for point in points[12 : rng.randint(13, 24)]), 25][: rng.randint(1, 20)]
    counts = [rng.choice([15, rng.randint(1, 15)]) for _ in range(2)]
    return Position(side(rng.choices(ours, k=counts[0])), side(rng.choices(theirs, k=counts[1])))


@cache
def homes_after(home, roll):
    return [tuple(play.result.mover) for play in legal_plays(Position(home, side([1])), *roll)]


@cache
def perfect_wins(ours, theirs):
    """Both sides play to win, seeing each other, where the table only hurries."""
    if not any(theirs):
        return 0
    return sum(
        ways / 36 * max(1 - perfect_wins(theirs, after) for after in homes_after(ours, roll))
        for roll, ways in ROLLS
    )


def test_the_table_agrees_with_perfect_play_in_short_bear_offs():
    rng = random.Random(0)
    for _ in range(25):
        homes = [side(rng.choices(range(1, 7), k=rng.randint(1, 3))) for _ in range(2)]
        assert chances(Position(*homes)).win_single == pytest.approx(
            perfect_wins(*homes), abs=0.004
        )


def test_the_table_counts_doubles_in_a_long_bear_off():
    @cache
    def wins(ours, theirs):
        if theirs <= 0:
            return 0
        return 1 - (5 * wins(theirs, ours - 2) + wins(theirs, ours - 4)) / 6

    for ours, theirs in [(15, 15), (15, 13), (14, 9), (7, 8)]:
        board = Position(side([1] * ours), side([1] * theirs))
        assert chances(board).win_single == pytest.approx(wins(ours, theirs), abs=1e-6)


def test_the_table_counts_gammons():
    # From the 6-point only a 6, 51, 42, 33 and 22 take a checker off: 17 rolls.
    full, missed = side([6] * 15), 19 / 36
    assert chances(Position(side([1] * 4), full)).win_gammon == pytest.approx((1 + 5 * missed) / 6)
    assert chances(Position(full, side([1] * 4))).lose_gammon == pytest.approx(missed / 6)
    assert chances(Position(side([1] * 4), (*full[:5], 14, *full[6:]))).win_single == 1


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize("opponent", [[1], [6] * 14, [18] * 14])
def test_a_decided_race_still_bears_off(opponent, plies):
    board = Position(side([1, 1, 2, 2, 3, 3, 4, 4]), side(opponent))
    assert set(rank_plays(board, 2, 1, plies)[0][0].steps) == {(2, 0), (1, 0)}


def test_every_vector_path_gives_the_portable_bits(monkeypatch):
    rng = random.Random(2)
    boards = [any_board(rng) for _ in range(1500)]

    def answers(bits):
        monkeypatch.setattr(bgeval_kernel, "_VECTOR_BITS", bits)
        return [chances(board, plies=index % 10 == 0) for index, board in enumerate(boards)]

    found = answers(0)
    assert found == answers(256) == answers(512)
    assert all(min(odds) >= 0 and sum(odds) == pytest.approx(1) for odds in found)


def test_the_opening_position_is_judged_as_gnu_backgammon_judges_it():
    odds = chances(START, 2)
    assert sum(odds.wins) == pytest.approx(0.525, abs=0.01)
    assert sum(odds.wins[1:]) == pytest.approx(0.149, abs=0.015)
    assert sum(odds.losses[1:]) == pytest.approx(0.124, abs=0.015)


@pytest.mark.parametrize(
    ("moved", "on_roll", "equity"),
    [
        ([3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 12, 13, 14, 16, 21], [23, 25], 0.15),
        (
            [2, 3, 3, 3, 5, 5, 6, 11, 17, 17, 20, 20, 23, 23, 23],
            [1, 1, 3, 3, 3, 4, 4, 6, 6, 6, 6],
            -1.48,
        ),
        (
            [2, 3, 3, 4, 4, 5, 5, 8, 8, 11, 22, 22, 22, 24, 24],
            [2, 2, 4, 4, 5, 5, 5, 5, 6, 6, 7, 7, 8, 24, 24],
            -0.43,
        ),
    ],
)
def test_late_hits_and_back_games_are_judged_as_gnu_backgammon_judges_them(moved, on_roll, equity):
    """bgsage agrees with each of these to within 0.05."""
    found = -judge(Position(side(on_roll), side(moved)), 1).no_double
    assert found == pytest.approx(equity, abs=0.12)


def test_damaged_weights_are_named(monkeypatch, tmp_path):
    short = tmp_path / "weights.bin"
    short.write_bytes(Path(bgeval_kernel._WEIGHTS).read_bytes()[:-1])
    monkeypatch.setattr(bgeval_kernel, "_WEIGHTS", short)
    with pytest.raises(RuntimeError, match=r"weights\.bin is damaged"):
        bgeval_kernel._engine.__wrapped__(0)
