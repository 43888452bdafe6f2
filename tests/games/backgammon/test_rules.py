"""The rule book, case by case. Points are in each side's own numbering."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.backgammon import Backgammon, rules
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    ROLL,
    SKIP,
    TAKE,
    Options,
    Phase,
    Play,
    view_of,
)
from cardd.core.movegen import Position
from support.marks import slow_but_first
from support.playthrough import check_playthrough, playthrough

CLOSED_BOARD = dict.fromkeys(range(1, 7), 2)


def position(black, white):
    return Position(*([side.get(point, 0) for point in range(1, 26)] for side in (black, white))).id


def table(black, white, dice=None, **options):
    state, _ = rules.new_game(Options(position=position(black, white), **options))
    return do(state, ROLL, *dice)[0] if dice else state


def do(state, action, *dice, seat=None):
    seat = rules.deciding(state)[0] if seat is None else seat
    return rules.apply(state, seat, action, iter(dice).__next__)


def play(state, *steps):
    return do(state, Play(steps))


def won(told):
    return next(event for event in told if isinstance(event, rules.GameWon))


def test_the_start():
    view = view_of(rules.new_game(Options())[0], 0)
    assert (view.position, view.pips, view.cube) == ("4HPwATDgc/ABMA", (167, 167), None)


def test_the_opening_is_rolled_again_on_a_tie_and_the_higher_plays_both_dice():
    state, _ = rules.new_game(Options())
    assert rules.deciding(state) == [0, 1]
    state, _ = do(state, ROLL, 4, seat=1)
    state, told = do(state, ROLL, 4)
    assert told[-1] == rules.Tied(4) and rules.deciding(state) == [0, 1]
    state, _ = do(state, ROLL, 2)
    state, told = do(state, ROLL, 5)
    assert told[-1] == rules.Rolled(1, (5, 2), opening=True)
    assert (state.phase, rules.deciding(state)) == (Phase.PLAY, (1,))


def test_a_hit_sends_the_checker_to_the_bar():
    state, told = play(table({13: 2}, {15: 1, 6: 2}, (3, 1)), (13, 10), (13, 12))
    assert told[0].hits == (True, False)
    assert view_of(state, None).checkers[1][24] == 1


def test_a_closed_board_leaves_only_skip():
    state = table({25: 1, 8: 2}, CLOSED_BOARD, (6, 6))
    assert rules.legal(state) == [SKIP]
    with pytest.raises(RefusalError, match="no legal move"):
        play(state, (8, 2))
    assert do(state, SKIP)[0].on_roll == 1


@pytest.mark.parametrize(
    ("black", "white", "dice", "steps", "reason"),
    [
        ({8: 2}, {6: 2}, (3, 1), [(9, 6)], "no checker on the 9-point"),
        ({8: 2}, {6: 2}, (3, 1), [(8, 6)], "does not match your rolls: 3, 1"),
        ({8: 2}, {6: 2}, (3, 1), [(8, 11)], "does not match your rolls"),
        ({8: 2}, {6: 2}, (3, 1), [(99, 96)], "no point 99"),
        ({2: 2}, {6: 2}, (3, 1), [(2, -1)], "does not match your rolls"),
        ({8: 2}, {20: 2}, (3, 1), [(8, 5)], "5-point is closed"),
        ({25: 1, 8: 2}, {6: 2}, (3, 1), [(8, 5)], "enter from the bar first"),
        ({7: 1, 3: 2}, {6: 2}, (3, 1), [(3, 0)], "Not all your checkers are home"),
        ({5: 1, 3: 2}, {6: 2}, (4, 1), [(3, 0)], "higher point, the 5"),
        ({8: 2}, {6: 2}, (3, 1), [(8, 5)], "must play both dice"),
        # The 6 can be played only from the 9-point, once the 4 has taken a checker there.
        ({13: 1, 6: 1}, {18: 2}, (6, 4), [(6, 2)], "must play both dice"),
        ({13: 1}, {22: 2}, (6, 4), [(13, 9)], "must play the larger die, the 6"),
        ({8: 4}, {6: 2}, (2, 2), [(8, 6)] * 3, "still have a legal move"),
        ({8: 4}, {6: 2}, (2, 1), [(8, 6), (8, 7), (8, 7)], "played all your rolls"),
    ],
)
def test_a_refusal_names_its_cause(black, white, dice, steps, reason):
    with pytest.raises(RefusalError) as refusal:
        play(table(black, white, dice), *steps)
    assert reason in refusal.value.message


def test_skip_is_refused_while_a_step_is_legal():
    with pytest.raises(RefusalError, match="still have a legal move"):
        do(table({8: 2}, {6: 2}, (3, 1)), SKIP)


def test_bearing_off_is_not_forced_and_a_large_die_takes_the_highest():
    play(table({5: 1, 2: 2}, {6: 2}, (2, 1)), (5, 3), (3, 2))
    state, _ = play(table({4: 1, 2: 2}, {6: 2}, (6, 5)), (4, 0), (2, 0))
    assert view_of(state, 0).off == (14, 13)


@pytest.mark.parametrize("dice", [(6, 5), (3, 3)])
def test_the_last_checker_off_wins_at_once_with_dice_left(dice):
    state, told = play(table({2: 1}, {6: 2}, dice), (2, 0))
    assert (state.phase, state.score, told[-1]) == (Phase.OVER, (1, 0), rules.MatchWon(0))


@pytest.mark.parametrize(
    ("white", "size"),
    [
        ({6: 14}, 1),
        ({6: 13, 25: 1}, 1),
        ({6: 15}, 2),
        ({6: 14, 18: 1}, 2),
        ({6: 14, 19: 1}, 3),
        ({6: 14, 25: 1}, 3),
    ],
)
def test_gammons_and_backgammons_count_only_in_a_longer_match(white, size):
    for match, points in ((7, size), (1, 1)):
        outcome = won(play(table({1: 1}, white, (2, 1), match=match), (1, 0))[1])
        assert (outcome.size, outcome.points) == (size, points)


def test_the_cube_goes_to_the_taker_and_a_drop_loses_its_former_value():
    state, _ = do(table({8: 2}, {8: 2}, cube=True, match=9), DOUBLE)
    assert (rules.deciding(state), rules.legal(state)) == ((1,), (TAKE, DROP))
    state, _ = do(state, TAKE)
    assert (state.cube, state.cube_owner, rules.legal(state)) == (2, 1, (ROLL,))
    with pytest.raises(RefusalError, match="opponent owns the cube"):
        do(state, DOUBLE)
    state, _ = play(do(state, ROLL, 2, 1)[0], (8, 6), (8, 7))
    state, told = do(do(state, DOUBLE)[0], DROP)
    assert (won(told).score, state.game, state.cube, state.cube_owner) == ((0, 2), 2, 1, None)


def test_crawford_is_the_one_game_after_a_player_first_needs_one_point():
    state, games = table({1: 1}, {1: 1}, cube=True, match=3), []
    for loser in (1, 1, 0, 0):
        state, _ = rules.resign(state, loser)
        games.append((state.score, state.crawford, DOUBLE in rules.legal(state)))
    assert games == [
        ((1, 0), False, True),
        ((2, 0), True, False),
        ((2, 1), False, True),
        ((2, 2), False, True),
    ]


@pytest.mark.parametrize(
    ("black", "white", "points"),
    [
        ({6: 14}, {24: 1}, 2),
        ({7: 15}, {6: 15}, 4),
        ({6: 15}, {20: 15}, 6),
        ({6: 14, 22: 1}, {2: 2}, 6),
    ],
    ids=["one is off", "a race", "can still be hit", "still in their home"],
)
def test_resigning_concedes_the_most_that_could_be_lost(black, white, points):
    state = replace(table(black, white, cube=True, match=25), cube=2)
    assert rules.resign(state, 0)[0].score == (0, points)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("nonsense", "Bad position"),
        (position({}, {6: 1}), "already over"),
        (position({25: 1} | CLOSED_BOARD, {25: 1} | CLOSED_BOARD), "neither side can ever move"),
    ],
)
def test_a_position_that_gives_no_game_is_refused(text, reason):
    with pytest.raises(RefusalError, match=reason):
        Backgammon().check_options(Options(position=text), 2)


@pytest.mark.parametrize(
    ("options", "bots"),
    slow_but_first(
        [
            ({}, ["random", "easy"]),
            ({"cube": True, "match": 5}, ["random"]),
            ({"cube": True, "match": 2}, ["medium", "easy"]),
        ]
    ),
)
def test_backgammon_conforms(options, bots):
    check_game(Backgammon(), options=options, bots=bots, games=1)


def test_the_playthrough_is_unchanged():
    near_the_end = position({8: 1, 5: 2, 2: 1}, {21: 1, 4: 2})
    options = Options(cube=True, match=3, position=near_the_end)
    # Only a resignation differs between the versions, and the first line names the version.
    first, latest = (playthrough(Backgammon().at_version(n), options, 2, 3) for n in (1, 2))
    # The options have since been joined by those for money and the clock.
    before_clubs = re.sub(r', "money": [^}]*', "", first, count=1)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), before_clubs)
    assert latest == first.replace("version 1", "version 2", 1)
