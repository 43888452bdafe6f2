from itertools import product

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Sight
from cardd.core.games.backgammon import Backgammon, rules
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.cube import (
    Stakes,
    match_equity,
    should_double,
    should_take,
    worth,
)
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    ROLL,
    TAKE,
    Options,
    Phase,
    State,
    view_of,
)
from cardd.core.kernels.backgammon.bgeval_kernel import Endings
from cardd.core.match import Match
from cardd.core.movegen import START, Position

every_level = pytest.mark.parametrize("level", LEVELS)
LONG_MATCH = Stakes(25, 25)


def position(mover, opponent):
    return Position(*([side.get(point, 0) for point in range(1, 26)] for side in (mover, opponent)))


def decide(level, board, phase=Phase.ROLL, match=25, **fields):
    state = State(Options(cube=True, match=match), phase, board.id, **fields)
    (seat,) = rules.deciding(state)
    sight = Sight(seat, view_of(state, seat), rules.legal(state), (), ())
    return LEVELS[level](sight, Chance(b"bot"))


def gammonless(winning):
    return Endings(0, 0, 1 - winning, winning, 0, 0)


def winner(levels, options, seed):
    game = Backgammon()
    match, _ = Match.start(game, options, [None, None], derive_key(seed))
    while not match.over:
        seat = match.deciding[0]
        sight = match.sight(seat)
        action = game.bot_levels()[levels[seat]](sight, match.bot_chance(seat))
        assert action in sight.legal
        match, _ = match.play(seat, action)
    return levels[game.result(match.state).ranks.index(1)]


@pytest.mark.parametrize(("better", "worse"), [("easy", "random"), ("medium", "easy")])
def test_a_level_wins_most_matches_against_the_one_below(better, worse):
    seatings = product([(better, worse), (worse, better)], range(12))
    winners = [winner(levels, Options(cube=True, match=5), seed) for levels, seed in seatings]
    assert winners.count(better) >= 17


def test_hard_wins_a_match_against_random():
    assert winner(("random", "hard"), Options(cube=True, match=3), 0) == "hard"


# The Kazaross XG2 table, which comes from rollouts, to the nearest percent.
@pytest.mark.parametrize(
    ("needs", "known"),
    [((1, 2), 68), ((1, 3), 75), ((1, 5), 84), ((2, 3), 60), ((2, 4), 67), ((3, 5), 65)],
)
def test_match_equities_are_near_the_published_ones(needs, known):
    assert 100 * match_equity(*needs) == pytest.approx(known, abs=2)


@pytest.mark.parametrize(("needed", "known"), [(1, 50), (2, 48.8), (3, 32.3), (4, 31), (5, 19)])
def test_after_crawford_the_table_knows_the_free_drop(needed, known):
    assert 100 * match_equity(needed, 1, past_crawford=True) == pytest.approx(known, abs=0.5)


@pytest.mark.parametrize("with_cube", [True, False])
def test_the_table_is_fair_and_a_point_always_helps(with_cube):
    for ours, theirs in product(range(1, 26), repeat=2):
        value = match_equity(ours, theirs, with_cube=with_cube)
        assert value + match_equity(theirs, ours, with_cube=with_cube) == pytest.approx(1)
        assert match_equity(ours - 1, theirs, with_cube=with_cube) > value


def test_gammons_count_only_where_they_matter():
    assert worth(Stakes(1, 1, None)) == worth(Stakes(2, 2, 2)) == (-1, -1, -1, 1, 1, 1)
    assert worth(LONG_MATCH) == pytest.approx((-3, -2, -1, 1, 2, 3), abs=0.15)
    assert worth(Stakes(2, 1)).lose_gammon == -1
    assert worth(Stakes(2, 1)).win_gammon == pytest.approx(3)


@pytest.mark.parametrize(
    ("stakes", "drop", "take"),
    [(LONG_MATCH, 0.20, 0.23), (Stakes(2, 2), 0.30, 0.34), (Stakes(1, 2), 0.48, 0.52)],
)
def test_take_points(stakes, drop, take):
    assert not should_take(stakes, gammonless(drop))
    assert should_take(stakes, gammonless(take))


def test_a_leader_fears_the_automatic_redouble():
    # At 2-away against 4-away, a double that is taken comes straight back for the match.
    assert not should_double(Stakes(2, 4), gammonless(0.76), centred=True)
    assert should_take(Stakes(4, 2), gammonless(0.20))
    assert not should_take(Stakes(4, 2), gammonless(0.17))


def test_a_trailer_with_nothing_to_lose_doubles_unless_too_good():
    assert should_double(Stakes(4, 2, 2), gammonless(0.3), centred=False)
    assert not should_double(
        Stakes(4, 2, 2), Endings(0, 0.01, 0.19, 0.28, 0.51, 0.01), centred=False
    )


def test_the_doubling_window():
    assert not should_double(LONG_MATCH, gammonless(0.66), centred=True)
    assert should_double(LONG_MATCH, gammonless(0.73), centred=True)
    assert should_double(LONG_MATCH, gammonless(1), centred=True)
    too_good = Endings(0, 0, 0.05, 0.35, 0.6, 0)
    assert not should_double(LONG_MATCH, too_good, centred=True)


@every_level
@pytest.mark.parametrize("seat", [0, 1])
def test_after_crawford_the_trailer_doubles_at_once_and_the_leader_never(level, seat):
    winning = position({3: 5}, {6: 10})
    assert decide(level, START, match=7, score=(3, 6), on_roll=seat) == (DOUBLE, ROLL)[seat]
    assert decide(level, winning, match=7, score=(3, 6), on_roll=seat) == (DOUBLE, ROLL)[seat]


@every_level
def test_a_dead_cube_stays_put(level):
    winning = position({3: 5}, {6: 10})
    assert decide(level, winning, match=1) == ROLL
    assert decide(level, winning, match=7, score=(5, 0), cube=2, cube_owner=0) == ROLL


@every_level
@pytest.mark.parametrize(
    ("board", "doubler", "taker"),
    [
        (START, ROLL, TAKE),
        # Races of 80 pips against 80, 88 and 100.
        (position({4: 4, 5: 4, 6: 6, 8: 1}, {4: 4, 5: 4, 6: 6, 8: 1}), ROLL, TAKE),
        (position({4: 4, 5: 4, 6: 6, 8: 1}, {4: 4, 5: 4, 6: 4, 8: 1, 10: 2}), DOUBLE, TAKE),
        (position({4: 4, 5: 4, 6: 6, 8: 1}, {4: 3, 5: 4, 6: 4, 11: 4}), DOUBLE, DROP),
        # Last rolls that win 17, 19, 26 and 31 times in 36.
        (position({4: 1, 3: 1}, {1: 1}), ROLL, TAKE),
        (position({5: 1, 2: 1}, {1: 1}), DOUBLE, TAKE),
        (position({2: 2}, {1: 1}), DOUBLE, TAKE),
        (position({5: 1}, {1: 1}), DOUBLE, DROP),
    ],
)
def test_known_cube_actions(level, board, doubler, taker):
    assert decide(level, board) == doubler
    assert decide(level, board, Phase.DOUBLED) == taker


@every_level
@pytest.mark.parametrize("opponent", [{1: 1}, {5: 5, 6: 5}, {12: 7, 13: 7}])
def test_checkers_come_off_whether_the_race_is_lost_close_or_won(level, opponent):
    board = position({2: 3, 3: 3, 4: 3, 5: 3}, opponent)
    assert set(decide(level, board, Phase.PLAY, match=1, dice=(3, 2)).steps) == {(3, 0), (2, 0)}
