"""Boards, stacks and dice as cells."""

import pytest

from cardd.protocol.cells import to_text
from cardd.protocol.cells.glyphs import to_ascii
from cardd.protocol.scene import Board, Die, Scene, Stack


def drawn(body, columns=80, rows=24):
    return to_text(Scene(page="", stamp=0, title="", body=body), columns, rows)


@pytest.mark.parametrize("value", range(7))
def test_a_die_shows_its_pips_and_a_used_one_fades(value):
    assert drawn(Die(value)).count("●") == value
    assert drawn(Die(value, used=True)).count("·") == value


def test_a_cube_shows_its_number():
    assert "│ 4096 │" in drawn(Die(4096, numeral=True))


@pytest.mark.parametrize("rows", [24, 32, 50])
def test_stacks_grow_from_their_edges_and_are_told_apart_in_ascii(rows):
    board = Board([Stack(12, "dark", grows="down", label="a"), Stack(1, "light", label="b")])
    text = to_ascii(drawn(board, rows=rows))
    assert "?" not in text
    assert text.index("a") < text.index("o") < text.index("12") < text.index("*") < text.index("b")


def test_a_larger_window_gets_a_larger_board():
    board = Board([Stack(1, "dark", grows="down"), Stack(1, "light")])
    small, large = (len(drawn(board, rows=rows).strip().split("\n")) for rows in (24, 50))
    assert large > 2 * small


@pytest.mark.parametrize("board", [Board([]), Board([Die(9)]), Board([Stack(-3, "dark", "tray")])])
def test_an_odd_board_is_still_drawn(board):
    assert "╭" in drawn(board)
