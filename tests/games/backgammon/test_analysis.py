"""Cubeful equities and rollouts through `cardd hint`, against an exact solver for bear-offs."""

import json
from functools import cache
from itertools import combinations_with_replacement

import pytest
from click.testing import CliRunner

from cardd.core.games.backgammon.analysis import Rollout
from cardd.core.games.backgammon.formats.ids import Situation, write_xgid
from cardd.core.movegen import START, Position, legal_plays
from cardd.server.tools.hint import command
from support.rigged_backgammon import position_id

ROLLS = [(roll, 1 + (roll[0] != roll[1])) for roll in combinations_with_replacement(range(1, 7), 2)]
CENTRED, OWNED, THEIRS, NO_CUBE = range(4)
FLIPPED = {CENTRED: CENTRED, OWNED: THEIRS, THEIRS: OWNED, NO_CUBE: NO_CUBE}
FIELDS = {CENTRED: {}, OWNED: {"cube": 2, "cube_owner": 1}, NO_CUBE: {"match": 1}}


def hint(at, *arguments):
    done = CliRunner().invoke(command, [write_xgid(at), *arguments, "--json"])
    return json.loads(done.stdout)


def bear_off(ours, theirs, cube=CENTRED):
    return Situation(Position.from_id(position_id(ours, theirs)), **FIELDS[cube])


@cache
def rolling(position, cube):
    """The money equity of rolling without a double, when both play perfectly."""
    return sum(
        ways / 36 * max(after(play.result, cube) for play in legal_plays(position, *roll))
        for roll, ways in ROLLS
    )


def after(result, cube):
    if not any(result.mover):
        return 1
    position, cube = result.flipped(), FLIPPED[cube]
    doubled = min(2 * rolling(position, THEIRS), 1) if cube in (CENTRED, OWNED) else -1
    return -max(rolling(position, cube), doubled)


@pytest.mark.parametrize("cube", [CENTRED, OWNED])
@pytest.mark.parametrize(
    ("ours", "theirs"), [({5: 1, 2: 1}, {2: 2}), ({2: 2}, {5: 1, 2: 1}), ({1: 4}, {1: 4})]
)
def test_the_last_rolls_are_searched_exactly(ours, theirs, cube):
    at = bear_off(ours, theirs, cube)
    exact = {
        "no_double": rolling(at.position, cube),
        "double_take": 2 * rolling(at.position, THEIRS),
        "double_pass": 1,
    }
    assert hint(at, "--plies", "3")["cube"] == pytest.approx(exact, abs=0.001)


# The second is too long to be solved, so its first rolls are really rolled out.
BEAR_OFFS = [
    ({6: 1, 3: 2}, {5: 1, 4: 1, 2: 1}),
    pytest.param({3: 1, 2: 3, 1: 5}, {3: 1, 2: 2, 1: 6}, marks=pytest.mark.slow),
]


@pytest.mark.parametrize("cube", [CENTRED, OWNED, NO_CUBE])
@pytest.mark.parametrize(("ours", "theirs"), BEAR_OFFS)
def test_rollouts_of_bear_offs_agree_with_exact_values_within_their_errors(ours, theirs, cube):
    at = bear_off(ours, theirs, cube)
    for play in hint(at, "21", "--rollout", "200", "--candidates", "2")["plays"]:
        exact = after(Position.from_id(play["result"]), cube)
        assert abs(play["equity"] - exact) <= 3 * play["stderr"] + 1e-5
        # Without variance reduction it would be about 0.07.
        assert play["stderr"] < 0.01
    found = hint(at, "--rollout", "200")
    gap = found["cube"]["no_double"] - rolling(at.position, cube)
    assert abs(gap) <= 3 * found["stderr"]["no_double"] + 1e-5


def test_a_rollout_depends_on_its_seed_alone():
    at = bear_off({6: 2, 13: 2}, {6: 2, 14: 2})
    first, again, other = (hint(at, "--rollout", "40", "--seed", seed) for seed in "112")
    assert first == again != other


def test_ctrl_c_gives_the_games_so_far(monkeypatch):
    play = Rollout.play

    def interrupted(rollout, seeds):
        if seeds.start >= 32:
            raise KeyboardInterrupt
        return play(rollout, seeds)

    monkeypatch.setattr(Rollout, "play", interrupted)
    at = write_xgid(bear_off({6: 3}, {6: 3}))
    done = CliRunner().invoke(command, [at, "--rollout", "5000"])
    assert (done.exit_code, "32 games" in done.stdout, "±" in done.stdout) == (130, True, True)


def test_the_start_is_no_double_and_has_the_known_chances():
    found = hint(Situation(START))
    assert found["action"] == "no double, take"
    # GNU Backgammon's rollout.
    known = {"win": 0.525, "win_gammon": 0.149, "lose": 0.475, "lose_gammon": 0.122}
    assert {name: found["chances"][name] for name in known} == pytest.approx(known, abs=0.01)


def test_the_score_in_an_id_decides():
    def at(score, **fields):
        return Situation(START, match=5, score=score, **fields)

    assert hint(at((4, 2)))["action"] == "double, take"
    assert hint(at((4, 2), crawford=True))["cube"]["double_take"] is None
    # Who needs a gammon brings builders down, and who fears one splits to anchor.
    plays = [hint(at(score, crawford=True), "43")["plays"][0]["play"] for score in ((4, 3), (3, 4))]
    assert plays[0] == "13/10 13/9"
    assert plays[1].startswith("24/")


def test_ids_may_have_the_labels_of_other_programs():
    pasted = "Position-ID: 4HPwATDgc/ABMA    Match-ID: cIkFAAAAAAAA"
    assert "1. 8/5 6/5" in CliRunner().invoke(command, [pasted]).stdout
