"""Match IDs and XGIDs against the formats' own examples. test_gnubg.py asks the program itself."""

import pytest

from cardd.core.games.backgammon.board import BLACK, WHITE
from cardd.core.games.backgammon.formats.ids import (
    Situation,
    read_situation,
    write_match_id,
    write_xgid,
)
from cardd.core.movegen import START

BOARD = "-b----E-C---eE---c-e----B-"


def test_the_example_in_gnu_backgammons_manual():
    situation = read_situation("4HPwATDgc/ABMA:QYkqASAAIAAA")
    assert situation == Situation(
        START, WHITE, (5, 2), cube=2, cube_owner=BLACK, match=9, score=(2, 4), jacoby=True
    )
    assert write_match_id(situation) == "QYkqASAAIAAA"
    assert write_xgid(situation) == f"XGID={BOARD}:1:-1:1:52:4:2:0:9:10"


def test_an_xgid_keeps_its_sides_when_the_top_player_is_on_roll():
    text = "XGID=aa---BD-C---eE---c-e-----A:1:-1:-1:52:2:4:1:5:10"
    situation = read_situation(text)
    mover, opponent = situation.position.mover, situation.position.opponent
    assert (mover[23], mover[24], mover[5], opponent[4], opponent[24]) == (1, 1, 5, 2, 1)
    assert (situation.on_roll, situation.cube_owner, situation.score) == (BLACK, BLACK, (4, 2))
    assert situation.crawford
    assert write_xgid(situation) == text


def test_money_rules_and_a_pending_double():
    text = f"XGID={BOARD}:0:0:1:D:0:0:3:0:6"
    situation = read_situation(text)
    assert situation == Situation(START, doubled=True, jacoby=True, beavers=True, cube_limit=64)
    assert write_xgid(situation) == text
    assert read_situation(f"{START.id}:{write_match_id(situation)}").doubled


@pytest.mark.parametrize(
    "text",
    [
        " 4HPwATDgc/ABMA:cIkFAAAAAAAE\r\n",
        "4HPwATDgc/ABMA cIkFAAAAAAAE",
        "Position ID: 4HPwATDgc/ABMA Match ID: cIkFAAAAAAAE",
        "GNUbg ID: 4HPwATDgc/ABMA:cIkFAAAAAAAE",
        f"{BOARD}:0:0:1:31:0:0:0:0:10",
        f"xgid={BOARD}:0:0:1:31:0:0:0:0",
    ],
)
def test_ids_as_people_paste_them(text):
    assert read_situation(text) == Situation(START, dice=(3, 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a Position ID"),
        ("4HPwATDgc/ABM", "14 characters"),
        ("4HPwATDgc/ABMA:cIkF", "12 characters"),
        ("4HPwATDgc/ABMA:cIkHAAAAAAAE", "impossible dice"),
        ("4HPwATDgc/ABMA:YIkFAAAAAAAE", "third player"),
        (f"XGID={BOARD}", "10 fields"),
        (f"XGID={BOARD[1:]}:0:0:1:31:0:0:0:0:10", "26 characters"),
        (f"XGID=A{BOARD[1:]}:0:0:1:31:0:0:0:0:10", "other player's bar"),
        (f"XGID=a{BOARD[1:]}:0:0:1:31:0:0:0:0:10", "more than 15"),
        (f"XGID={BOARD}:0:0:1:71:0:0:0:0:10", "dice field"),
        (f"XGID={BOARD}:0:0:0:31:0:0:0:0:10", "turn field"),
        (f"XGID={BOARD}:0:0:1:31:5:0:0:5:10", "is over"),
        (f"XGID={BOARD}:0:0:1:31:40000:0:0:0:10", "at most 32,767"),
    ],
)
def test_a_bad_id_names_its_fault(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_situation(text)
