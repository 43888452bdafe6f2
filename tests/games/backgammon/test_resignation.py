"""What a resignation costs, and what the player is told first. Black has seat 0."""

import random
from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, count
from pathlib import Path

import pytest
from msgspec.structs import replace

from cardd.core.export.check import RecordCheck
from cardd.core.export.jsonl import Reader
from cardd.core.game import Record
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.resignation import worst_loss
from cardd.core.games.backgammon.rules import Options
from cardd.core.kernels.backgammon.bgeval_kernel import saves_gammon
from cardd.core.movegen import Position, legal_plays
from support.rigged_backgammon import GAME, START, RiggedGame
from support.slow_backgammon import results

ROLLS = list(combinations_with_replacement(range(1, 7), 2))
NOBODY = (0,) * 25
FULL_HOME = {1: 2, 2: 2, 3: 3, 4: 3, 5: 3, 6: 2}


def side(points):
    return tuple(points.get(point, 0) for point in range(1, 26))


def resign(table, seat, game=GAME):
    _, told = game.request(table.state, seat, "resign", None)
    return next(event for event, _ in told if isinstance(event, rules.GameWon))


def test_all_home_in_a_race_costs_a_single_game():
    table = RiggedGame(match=7)
    table.state = GAME.start(Options(match=7, position="uwMAALa7GwAAAA"), [], None)[0]
    assert resign(table, 0).score == (0, 1)


@pytest.mark.parametrize(
    ("black", "white", "dice", "size"),
    [
        pytest.param({6: 14}, {24: 1}, (), 1, id="one is off"),
        pytest.param(START, START, (), 3, id="the start"),
        pytest.param({7: 15}, {6: 15}, (), 2, id="too slow in the race"),
        pytest.param({6: 15}, {12: 15}, (), 1, id="eight turns always do from the 6-point"),
        pytest.param({6: 15}, {12: 14}, (), 2, id="5-4 misses seven times"),
        pytest.param({7: 11, 8: 4}, {16: 15}, (), 1, id="a long race that is safe"),
        pytest.param({6: 14, 3: 1}, {1: 1}, (), 2, id="2-1 would do, but 4-1 misses"),
        pytest.param({6: 14, 3: 1}, {1: 1}, (2, 1), 1, id="the roll that does is there"),
        pytest.param({6: 14, 21: 1}, {1: 1}, (), 2, id="any roll leaves their home"),
        pytest.param({6: 14, 22: 1}, {1: 1}, (), 3, id="2-1 does not leave their home"),
        pytest.param({6: 14, 22: 1}, {1: 1}, (3, 1), 2, id="3-1 does"),
        pytest.param({6: 14, 19: 1}, {1: 1}, (6, 6), 1, id="6-6 goes all the way"),
        pytest.param({6: 15}, {20: 15}, (), 3, id="can be hit before one is off"),
        pytest.param({6: 15}, {20: 15}, (6, 1), 1, id="rolled what bears one off, in contact"),
        pytest.param(FULL_HOME, {25: 1}, (), 1, id="any roll bears one off, in contact"),
        pytest.param(
            {6: 7, 5: 4, 4: 3, 12: 1}, {14: 1, 1: 14}, (6, 5), 1, id="runs past, and then is safe"
        ),
    ],
)
def test_the_cost_for_the_side_on_roll(black, white, dice, size):
    table = RiggedGame(black, white, dice, match=25).enter(*["roll"] * bool(dice))
    assert resign(table, 0).size == size


@pytest.mark.parametrize(
    ("black", "white", "dice", "size"),
    [
        pytest.param({1: 4}, FULL_HOME, (), 2, id="a double would finish"),
        pytest.param({1: 4}, FULL_HOME, (6, 5), 1, id="they rolled no double"),
        pytest.param({1: 5}, FULL_HOME, (), 1, id="no roll finishes"),
        pytest.param({1: 2}, {6: 14, 19: 1}, (2, 1), 3, id="their roll finishes"),
        pytest.param({25: 1}, FULL_HOME, (), 1, id="they cannot enter, and one comes off"),
        pytest.param({25: 1}, FULL_HOME | {1: 1, 6: 3}, (), 3, id="they can hit"),
    ],
)
def test_the_cost_for_the_side_that_waits(black, white, dice, size):
    table = RiggedGame(black, white, dice, match=25).enter(*["roll"] * bool(dice))
    assert resign(table, 1).size == size


def test_resigning_in_answer_to_a_double_costs_what_dropping_would():
    table = RiggedGame(START, match=7, cube=True).enter("double")
    assert (resign(table, 1).points, resign(table, 0).points) == (1, 3)
    assert resign(table, 1, GAME.at_version(1)).points == 3


@cache
def after(own, roll):
    dice = roll * 2 if roll[0] == roll[1] else roll
    return sorted((mover for mover, _ in results((own, NOBODY), dice)), key=sum)


@cache
def can_finish(own, turns, dice=None):
    plays = (left for roll in ([dice] if dice else ROLLS) for left in after(own, roll))
    return not any(own) or (turns > 0 and any(can_finish(left, turns - 1) for left in plays))


@cache
def holds_to(size, own, turns, dice=None):
    """Whether every run of dice leaves a way to lose no more than `size`."""
    if sum(own) < 15 or size == 3 or (size == 2 and not any(own[18:])):
        return True
    return turns > 0 and all(
        any(holds_to(size, left, turns - 1) for left in after(own, roll))
        for roll in ([dice] if dice else ROLLS)
    )


def brute_force(loser, winner, on_roll, dice):
    ours, theirs = (dice, None) if on_roll else (None, dice)
    turns = next(n for n in count(1) if can_finish(winner, n, theirs)) - (not on_roll)
    return next(size for size in (1, 2, 3) if holds_to(size, loser, turns, ours))


@pytest.mark.parametrize(("races", "most"), [(30, 4), pytest.param(100, 8, marks=pytest.mark.slow)])
def test_races_agree_with_brute_force(races, most):
    rng, sizes = random.Random(0), Counter()
    for _ in range(races):
        home = rng.sample(range(1, 7), rng.randint(1, 3))
        behind = rng.choices(rng.choice([range(7, 10), range(19, 23)]), k=rng.randint(0, 2))
        loser = side(Counter(behind + rng.choices(home, k=15 - len(behind))))
        reach = 2 if any(loser[18:]) else 8
        winner = side(
            Counter(rng.choices(rng.sample(range(1, reach + 1), 2), k=rng.randint(1, most)))
        )
        case = loser, winner, rng.random() < 0.6, rng.choice([None, rng.choice(ROLLS)])
        sizes[brute_force(*case)] += 1
        assert worst_loss(*case) == brute_force(*case), case
    assert min(sizes[size] for size in (1, 2, 3)) >= races // 20


@pytest.mark.slow
def test_every_home_takes_as_long_to_bear_one_off_as_brute_force_says():
    @cache
    def bears_off(own, turns):
        position = Position(own, NOBODY)
        return sum(own) < 15 or (
            turns > 0
            and all(
                any(bears_off(play.result.mover, n) for n in range(turns) for play in plays)
                for plays in (legal_plays(position, *roll) for roll in ROLLS)
            )
        )

    for home in combinations_with_replacement(range(1, 7), 15):
        own = side(Counter(home))
        turns = next(n for n in count(1) if saves_gammon(own, n)[0])
        assert bears_off(own, turns), home
        assert not bears_off(own, turns - 1), home


@pytest.mark.parametrize(
    ("options", "changes", "cost"),
    [
        ({}, {}, "the game"),
        ({"cube": True}, {"cube": 2}, "the game"),
        ({"match": 3}, {}, "3 points and the match"),
        ({"match": 7}, {}, "3 points"),
        ({"match": 7}, {"score": (4, 0)}, "3 points"),
        ({"match": 7}, {"score": (0, 4)}, "3 points and the match"),
        ({"match": 7, "cube": True}, {"cube": 2}, "6 points"),
        ({"match": 7, "cube": True}, {"score": (6, 0), "crawford": True}, "3 points"),
        ({"match": 7, "black": {6: 14}}, {}, "1 point"),
        ({"match": 7, "black": {6: 14}}, {"score": (0, 6)}, "1 point and the match"),
    ],
)
def test_the_warning_says_what_resigning_then_costs(options, changes, cost):
    table = RiggedGame(**options)
    table.state = replace(table.state, **changes)
    assert GAME.resign_warning(table.stage(0)) == f"This gives Ben {cost}."
    won = resign(table, 0)
    assert (won.score[1] >= table.state.options.match) == cost.endswith(("match", "game"))
    assert cost == "the game" or cost.startswith(f"{won.points} ")


def test_a_game_that_began_under_version_1_keeps_its_rule():
    table, earlier = RiggedGame(FULL_HOME, {6: 15}, match=7), GAME.at_version(1)
    assert (earlier.version, GAME.version, GAME.at_version(2)) == (1, 2, GAME)
    assert (resign(table, 0, earlier).points, resign(table, 0).points) == (2, 1)
    assert earlier.resign_warning(table.stage(0)) == "This gives Ben 2 points."


def test_an_export_of_the_first_release_verifies_under_its_own_version():
    def first_difference(game):
        reader = Reader([Path(__file__).with_name("resigned_in_0.1.0.jsonl").read_text("utf-8")])
        secret, options = bytes.fromhex(reader.header.secret), Options(**reader.header.options)
        return next(RecordCheck(game, reader, secret, options, [Record()] * 2).differences(), None)

    assert first_difference(GAME.at_version(1)) is None
    assert "line 3" in first_difference(GAME)
