"""Tiles as cells."""

import pytest

from cardd.client.terminal.screen import Palette, look
from cardd.protocol.cells import to_text
from cardd.protocol.cells.canvas import OWNER_GROUNDS, Style
from cardd.protocol.cells.glyphs import to_ascii
from cardd.protocol.scene import Grid, Scene, Tile


def drawn(tile, across):
    body = Grid([tile] * across**2, across)
    return to_text(Scene(page="", stamp=0, title="", body=body), 80, 24)


def test_a_small_tile_has_each_value_on_its_edge():
    tile = Tile(edges="12QA", owner=1, element="fire", shift=-1, on_board=True)
    rows = ["".join(row.split()).replace("─", "") for row in drawn(tile, 6).split("\n") if row]
    assert rows == ["f1╮" * 6, "A▲2" * 6, "╰Q-" * 6] * 6


def test_a_large_tile_and_an_empty_place_spell_their_element_out():
    text = drawn(Tile(edges="1234", element="water", shift=1, on_board=True), 1)
    assert "water" in text
    assert "+1" in text
    text = drawn(Tile("empty", element="earth", label="36", on_board=True), 6)
    assert text.count("36") == text.count("earth") == 36


@pytest.mark.parametrize("face", ["up", "down", "coin"])
def test_owners_differ_without_colour_and_in_ascii(face):
    texts = {to_ascii(drawn(Tile(face, "1234", owner), 2)) for owner in range(4)}
    assert len(texts) == 4
    assert "?" not in "".join(texts)


@pytest.mark.parametrize("palette", Palette)
def test_owners_differ_in_colour_and_all_on_them_can_be_read(palette):
    assert len({look(Style(ground=ground), palette).ground for ground in OWNER_GROUNDS}) == 4
    for ground in (*OWNER_GROUNDS, "place"):
        for ink in ("strong", "trace", "notice", "fire", "water", "earth", "ice"):
            seen = look(Style(ink, ground), palette)
            assert seen.ink != seen.ground


def test_a_tile_with_odd_values_is_still_only_text():
    assert "\x1b" not in drawn(Tile(edges=["\x1b[2J"], owner=-7, label="\x1b[2J"), 1)
