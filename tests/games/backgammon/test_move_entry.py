"""Picks and typed plays, through `parse`."""

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Picked, RefusalError
from cardd.core.games.backgammon.formats.notation import read_play, write_play
from cardd.core.games.backgammon.retrace import begin
from cardd.core.games.backgammon.rules import Play, Turn
from cardd.core.movegen import START as START_POSITION
from cardd.core.movegen import legal_plays
from support.rigged_backgammon import GAME, START, RiggedGame

FAR = {1: 15}


def rolled(dice, black=START, white=START):
    return RiggedGame(black, white, dice).enter("roll")


def steps(table):
    return sorted(table.fresh[0].steps, reverse=True)


@pytest.mark.parametrize(
    ("black", "white", "dice", "start", "end", "cause"),
    [
        (START, START, (3, 1), "m", "z", '"z" is not a letter from a to x'),
        (START, START, (3, 1), "77", "a", '"77" is not a letter from a to x'),
        (START, START, (3, 1), "l", "i", "no checker on the 12-point"),
        (START, START, (3, 1), "m", "g", "does not match your rolls: 3, 1"),
        (START, START, (3, 1), "m", "p", "does not match your rolls: 3, 1"),
        (START, START, (3, 1), "m", "l", "12-point is closed"),
        (START, START, (5, 5), "x", "s", "19-point is closed"),
        ({25: 1, 13: 5}, START, (3, 1), "m", "j", "enter from the bar first"),
        ({8: 1, 3: 2}, FAR, (3, 1), "c", "off", "Not all your checkers are home"),
        ({5: 2, 3: 2}, FAR, (6, 1), "c", "off", "stands on a higher point, the 5"),
        ({24: 1, 9: 1}, {7: 2, 23: 2}, (6, 1), "i", "h", "must play both dice"),
        ({24: 1}, {12: 2}, (6, 5), "x", "s", "must play the larger die"),
    ],
)
@pytest.mark.parametrize("at_once", [False, True])
def test_each_refusal_names_its_cause(black, white, dice, start, end, cause, at_once):
    table = rolled(dice, black, white)
    with pytest.raises(RefusalError, match=cause):
        table.enter(*[f"{start} {end}"] if at_once else [start, end])
    assert table.state == table.before


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["skip"], "still have a legal move"),
        (["8/5", "confirm"], "must play both dice"),
        (["undo"], "no step to undo"),
        (["off"], "First pick"),
        (["8/5 6/5 6/3"], "more steps than your rolls"),
        (["8/5(9)"], "more steps than any roll"),
        (["8/x5"], "is not a move"),
        (["30/27"], "no point 30"),
        (["24/10"], "does not match your rolls: 3, 1"),
        (["h e f"], "where to go from f"),
        (["8/5" * 100], "at most 200"),
        (["8/5", "6/5", "m"], "complete"),
    ],
)
def test_other_slips_are_explained(entries, cause):
    with pytest.raises(RefusalError, match=cause):
        rolled((3, 1)).enter(*entries)


@pytest.mark.parametrize(
    ("black", "white", "dice", "text", "expected"),
    [
        (START, START, (4, 2), "H d, f D", [(8, 4), (6, 4)]),
        (START, START, (4, 2), " 8 / 4,6/4 ", [(8, 4), (6, 4)]),
        (START, START, (6, 5), "24/13", [(24, 18), (18, 13)]),
        (START, START, (6, 5), "18/13 24/18", [(24, 18), (18, 13)]),
        (START, START, (2, 2), "13/11(2) 6/4 (2)", [(13, 11), (13, 11), (6, 4), (6, 4)]),
        (START, START, (2, 2), "13/9(2)", [(13, 11), (13, 11), (11, 9), (11, 9)]),
        ({25: 1, 13: 2}, {3: 1}, (3, 1), "13/12 BAR/22*", [(25, 22), (13, 12)]),
        ({25: 1, 13: 2}, {3: 1}, (3, 1), "25/22 13/12", [(25, 22), (13, 12)]),
        ({24: 2}, {7: 1, 2: 2}, (6, 5), "24/18*/13", [(24, 18), (18, 13)]),
        ({7: 1, 6: 2}, FAR, (6, 1), "6/off 7/6", [(7, 6), (6, 0)]),
        ({6: 3}, FAR, (6, 5), "6/0 6/1", [(6, 1), (6, 0)]),
        ({6: 1}, FAR, (6, 1), "f off", [(6, 0)]),
    ],
)
def test_a_whole_typed_play_is_made_at_once(black, white, dice, text, expected):
    assert steps(rolled(dice, black, white).enter(text)) == expected


def test_white_has_the_same_letters_and_its_own_numbers():
    table = RiggedGame(dice=(2, 4)).enter("roll", "roll").enter("q u", "6/4", "confirm")
    assert steps(table) == [(8, 4), (6, 4)]


def test_a_route_that_matters_is_asked_for_except_of_a_record():
    table = rolled((6, 5), {24: 2}, {7: 1, 2: 2})
    with pytest.raises(RefusalError, match=r"Which way: 24/18\* 18/13 .* or 24/19 19/13"):
        table.enter("24/13")
    assert table.enter("x").marked("target") == {"r", "s"}
    turn = begin(table.stage(0).view)
    assert read_play(turn, "24/13", recorded=True).steps == ((24, 19), (19, 13))


def test_a_record_means_the_whole_play_and_a_person_the_shortest():
    turn = begin(rolled((6, 1), {5: 1, 2: 1}, FAR).stage(0).view)
    assert read_play(turn, "5/off").left == (1,)
    assert read_play(turn, "5/off", recorded=True).left == ()


def test_steps_can_be_taken_back_until_the_play_is_confirmed():
    table = rolled((3, 1))
    assert table.marked("highlight") == {"x", "m", "h", "f"}
    assert table.enter(Picked("m")).marked("target") == {"j", "i"}
    table.enter(Picked("back"), Picked("h"), Picked("e"))
    assert "Rolls left: 1." in table.scene().prompt
    table.enter(Picked("x"), Picked("w"))
    assert table.scene().prompt == "Confirm 24/23 8/5, or undo."
    table.enter(Picked("undo"), "6/5")
    assert table.state.on_roll == 0
    assert steps(table.enter(Picked("confirm"))) == [(8, 5), (6, 5)]


def test_another_checker_is_picked_in_place_of_the_first_unless_that_can_go_there():
    table = rolled((3, 1)).enter(Picked("m"))
    assert table.marked("dim") == {"x", "h", "f"}
    assert table.enter(Picked("h")).marked("chosen") == {"h"}
    assert rolled((5, 3)).enter(Picked("m"), Picked("h")).draft.steps == ((13, 8),)


def test_points_can_be_picked_by_their_numbers():
    table = rolled((3, 1)).enter("13")
    assert table.scene().prompt == "Your rolls: 3, 1. Move from 13 to: 10, 9."
    assert table.enter("10").draft.steps == ((13, 10),)


def test_a_whole_play_replaces_a_draft():
    assert steps(rolled((3, 1)).enter("24/23", "8/5 6/5")) == [(8, 5), (6, 5)]


@pytest.mark.parametrize("entries", [["v"], [Picked("bar-0"), "v"], ["=", "v"], ["bar v"]])
def test_the_bar_may_be_picked_but_need_not_be(entries):
    assert rolled((3, 1), {25: 1, 13: 2}).enter(*entries).draft.steps == ((25, 22),)


def test_with_no_legal_step_the_screen_says_so_and_skip_passes():
    table = rolled((6, 6), {25: 1, 13: 2})
    assert "no legal move" in table.scene().prompt
    assert table.enter(Picked("skip")).state.on_roll == 1


def test_a_point_before_the_roll_is_told_to_roll():
    table = RiggedGame(START)
    with pytest.raises(RefusalError, match="Roll the dice first"):
        table.enter("m")
    assert GAME.parse(table.stage(0), "hello") is None


def test_every_play_of_a_random_game_reads_back_in_any_order():
    chance, position, read = Chance(derive_key(3)), START_POSITION, 0
    while any(position.opponent):
        dice = chance.between(1, 6), chance.between(1, 6)
        plays, turn = legal_plays(position, *dice), Turn.begin(0, position, dice)
        for play in list(plays)[:12]:
            words = write_play(play.steps, turn.take(play.steps).hits).split()
            after = read_play(turn, " ".join(reversed(words)))
            assert after.position.id == play.result.id, (position.id, Play(play.steps))
            read += 1
        position = (chance.choice(plays).result if plays else position).flipped()
    assert read > 300
