from itertools import product

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Sight
from cardd.core.games.backgammon import Backgammon, rules
from cardd.core.games.backgammon.analysis import CubeDecision, stakes_of
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.cube import match_equity, payoffs
from cardd.core.games.backgammon.formats.ids import Situation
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
from cardd.core.kernels.backgammon.bgeval_kernel import Endings, weigh
from cardd.core.match import Match
from cardd.core.movegen import START, Position

every_level = pytest.mark.parametrize("level", LEVELS)


def needing(ours, theirs, cube=1, **fields):
    """Black is on roll, and owns the cube if it has been turned."""
    score, owner = (25 - ours, 25 - theirs), 0 if cube > 1 else None
    return Situation(START, 0, None, cube, owner, match=25, score=score, **fields)


LONG_MATCH, MONEY = needing(25, 25), Situation(START)


def worth(at):
    return payoffs(stakes_of(at)).worth[0]


def decision(at, chances, liveliness=0.68):
    return CubeDecision(at, *weigh(chances, payoffs(stakes_of(at)), liveliness))


def should_double(at, chances):
    return decision(at, chances).should_double


def should_take(doubler, chances):
    return decision(doubler, chances.flipped()).double_take <= 1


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
    assert worth(needing(1, 1, cube_limit=1)) == worth(needing(2, 2, 2)) == (-1, -1, -1, 1, 1, 1)
    assert worth(LONG_MATCH) == pytest.approx((-3, -2, -1, 1, 2, 3), abs=0.15)
    assert worth(needing(2, 1, crawford=True)).lose_gammon == -1
    assert worth(needing(2, 1, crawford=True)).win_gammon == pytest.approx(3)


@pytest.mark.parametrize(
    ("stakes", "drop", "take"),
    [(LONG_MATCH, 0.20, 0.23), (needing(2, 2), 0.30, 0.34), (needing(2, 1), 0.48, 0.52)],
)
def test_take_points(stakes, drop, take):
    assert not should_take(stakes, gammonless(drop))
    assert should_take(stakes, gammonless(take))


@pytest.mark.parametrize("liveliness", [0, 0.68, 1])
def test_money_take_points_are_those_of_janowskis_formula(liveliness):
    won, lost = 1.2, 1.4
    low, high = (
        (lost - 0.5) / (won + lost + 0.5 * liveliness) + margin for margin in (-0.001, 0.001)
    )

    def taken(p):
        taker = Endings(0, 0.4 * (1 - p), 0.6 * (1 - p), 0.8 * p, 0.2 * p, 0)
        return decision(MONEY, taker.flipped(), liveliness).double_take

    assert taken(high) < 1 < taken(low)


def test_under_the_jacoby_rule_nobody_is_too_good_to_double():
    too_good = Endings(0, 0, 0.05, 0.35, 0.6, 0)
    assert not should_double(MONEY, too_good)
    assert should_double(MONEY._replace(jacoby=True), too_good)


def test_a_leader_fears_the_automatic_redouble():
    # At 2-away against 4-away, a double that is taken comes straight back for the match.
    assert not should_double(needing(2, 4), gammonless(0.76))
    assert should_take(needing(2, 4), gammonless(0.20))
    assert not should_take(needing(2, 4), gammonless(0.17))


def test_a_trailer_with_nothing_to_lose_doubles_unless_too_good():
    assert should_double(needing(4, 2, 2), gammonless(0.3))
    assert not should_double(needing(4, 2, 2), Endings(0, 0.01, 0.19, 0.28, 0.51, 0.01))


def test_the_doubling_window():
    assert not should_double(LONG_MATCH, gammonless(0.66))
    assert should_double(LONG_MATCH, gammonless(0.73))
    assert should_double(LONG_MATCH, gammonless(1))
    too_good = Endings(0, 0, 0.05, 0.35, 0.6, 0)
    assert not should_double(LONG_MATCH, too_good)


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
