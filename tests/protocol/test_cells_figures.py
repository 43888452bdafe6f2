"""Figures and banners, as a terminal without colour shows them."""

import pytest

from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import Banner, Column, Figure, Scene, Spread, Stat

STATS = (Stat("attack", 3), Stat("health", 4), Stat("defense", 1))


def scene(*widgets):
    return Scene(page="", stamp=0, title="", body=Column(widgets))


def lanes(count, **fields):
    return scene(Spread([Figure(**fields)] * count))


@pytest.mark.parametrize(
    ("count", "shown"), [(3, "Atk 3 HP 4 Def 1"), (5, "Atk3 HP4 Def1"), (7, "A3 H4 D1")]
)
def test_stats_are_named_as_fully_as_there_is_room_for(count, shown):
    assert to_text(lanes(count, name="Ant", stats=STATS), 80, 24).count(shown) == count


def test_a_long_name_keeps_its_last_word():
    text = to_text(lanes(9, name="Great Spotted Woodlouse Queen", stats=STATS), 80, 8)
    assert text.count("Queen") == 9


def test_a_large_figure_shows_its_text_and_says_where_it_is_cut():
    assert "Bites twice." in to_text(lanes(3, name="Ant", text=["Bites twice."]), 160, 50)
    assert "…" in to_text(lanes(3, name="Ant", text=["Bites twice. " * 40]), 160, 50)


def test_too_many_figures_do_not_fit():
    assert fits(lanes(10, name="Ant"), 80, 24)
    assert not fits(lanes(11, name="Ant"), 80, 24)


def test_a_banner_cuts_the_name_and_not_the_numbers_and_obeys_no_escape():
    stats = [Stat("health", 20), Stat("deck", 35)]
    text = to_text(scene(Banner("\x1b[2J" + "W" * 90, stats=stats)), 80, 24)
    assert "Health 20  Deck 35" in text
    assert "\x1b" not in text
