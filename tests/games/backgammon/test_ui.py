"""What a person sees of the table, and how it got that way."""

import re

import pytest

from cardd.client.plain.describe import describe
from cardd.core.games.backgammon.board import board_text
from cardd.core.movegen import START as START_POSITION
from cardd.core.movegen import Position
from cardd.protocol.cells import to_text
from cardd.protocol.cells.glyphs import to_ascii
from support.rigged_backgammon import START, RiggedGame, by_id, position_id


@pytest.mark.parametrize("on_roll", [0, 1])
def test_the_start_is_drawn_as_the_rule_book_draws_it(shared_data, on_roll):
    book = (shared_data.parent / "rules" / "backgammon.md").read_text("utf-8")
    assert board_text(START_POSITION, on_roll) == re.search(r"```\n(.*?)\n```", book, re.S)[1]


def test_counts_the_bar_and_the_trays_in_plain_text():
    black, white = {25: 2, 6: 7, 1: 1}, {25: 1, 2: 11}
    position = Position.from_id(position_id(black, white))
    lines = board_text(position, 0).split("\n")
    assert lines[6] == "    | . . . . . . |2| 7 . . . . . |"
    assert lines[8] == "    | . . . . . . |1| . . . .11 . |"
    assert (lines[0][-5:], lines[-1][-5:]) == ("ff: 5", "ff: 3")
    assert board_text(position.flipped(), 1).split("\n") == lines
    said = describe(RiggedGame(black, white).scene().body)
    assert said[:15] == lines
    assert "Black has 2 on the bar, 7 on f, 1 on a, 5 off. 93 pips." in said[15]


@pytest.mark.parametrize(
    ("seat", "liked", "far_numbers", "far_letters"),
    [
        (0, {}, "13 +14 +15", "mnopqrbarstuvwxoff"),
        (1, {}, "13 +14 +15", "lkjihgbarfedcbaoff"),
        (None, {}, "13 +14 +15", "lkjihgbarfedcbaoff"),
        (0, {"turned": True}, "12 +11 +10", "lkjihgbarfedcbaoff"),
        (0, {"mirrored": True}, "24 +23 +22", "offxwvutsbarrqponm"),
    ],
)
def test_ones_home_is_at_the_bottom_right_unless_turned(seat, liked, far_numbers, far_letters):
    table = RiggedGame(START, dice=(3, 1), cube=True, match=5).enter("roll")
    text = to_ascii(to_text(table.scene(seat, **liked), 80, 24))
    rows = text.split("\n")
    assert re.search(far_numbers, rows[1])
    assert "".join(re.findall("[a-z]", rows[2][:60])) == far_letters
    assert (text.count("(o)"), text.count("(*)")) == (15, 15)
    assert all(words in text for words in ("167 pips", "0/5", "Cube in the middle", "rolls 3-1"))


def test_a_step_is_drawn_at_once_but_only_for_the_mover():
    table = RiggedGame(START, dice=(3, 1)).enter("roll", "h e")
    own, other = (by_id(table.scene(seat).body) for seat in (0, 1))
    assert (own["h"].count, own["e"].count, own["die-0"].used, own["die-1"].used) == (2, 1, 1, 0)
    assert (other["h"].count, other["e"].count, other["die-0"].used) == (3, 0, False)


def test_the_opponents_play_is_shown_checker_by_checker_and_ones_own_is_not():
    table = RiggedGame({24: 2}, {7: 1, 2: 2}, (6, 5)).enter("roll").enter("24/18*/13")
    assert table.scene(0).motions == []
    motions = table.scene(1).motions
    flights = [(motion.source, motion.target, motion.piece.shade) for motion in motions]
    assert flights == [("x", "r", "dark"), ("r", "bar-1", "light"), ("r", "m", "dark")]
    shown = [by_id(motion.stand_ins[0]) for motion in motions]
    assert [(s["r"].count, s["bar-1"].count) for s in shown] == [(1, 0), (1, 0), (0, 1)]
    assert [s["r"].shade for s in shown[:2]] == ["light", "dark"]
    assert table.scene(1).log.lines[0].text == "Ana plays 24/18* 18/13 (x to r, r to m) and hits."


def test_a_tie_stays_in_sight_before_the_dice_are_cleared():
    scene = RiggedGame(dice=(4, 4)).enter("roll").enter("roll").scene()
    held = by_id(scene.motions[-1].stand_ins[0])
    assert (scene.motions[-1].kind, held["die-0"].value, held["die-1"].value) == ("hold", 4, 4)
    assert by_id(scene.body)["die-0"].value == 0
    assert "tie" in scene.log.lines[-1].text


def test_a_games_last_position_is_held_before_the_next():
    scene = RiggedGame({1: 1}, {6: 15}, (2, 1), match=5).enter("roll", "1/off").scene()
    assert by_id(scene.motions[-1].stand_ins[0])["off-0"].count == 15
    assert by_id(scene.body)["off-0"].count == 14
    assert "Ana wins a gammon: 2 points." in [line.text for line in scene.log.lines]


def test_a_gammon_that_does_not_count_is_not_announced():
    scene = RiggedGame({1: 1}, {6: 15}, (2, 1)).enter("roll", "1/off").scene()
    assert "Ana wins the game: 1 point." in [line.text for line in scene.log.lines]


def test_the_log_can_keep_to_standard_notation_and_a_phone_always_does():
    table = RiggedGame(START, dice=(3, 1)).enter("roll").enter("8/5 6/5")
    assert table.scene(letters=False).log.lines[0].text == "Ana plays 8/5 6/5."
    assert table.scene().log.lines[0].touch == "Ana plays 8/5 6/5."


def test_one_pip_is_singular():
    assert re.search(r"Black, 1 pip\b", to_text(RiggedGame({1: 1}, {6: 2}).scene(), 80, 24))
