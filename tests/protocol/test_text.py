import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from cardd.protocol.text import clean, name_key, shorten, width


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[31mred\x07\x00", "[31mred"),
        ("a\r\nb\tc\u2028d", "a  b c d"),
        ("\u202eevil\u2066\u200b\x9b", "evil"),
        ("Zoe\u0308 猫 🎲", "Zoë 猫 🎲"),
        ("x" + "\u0336" * 50, "x" + "\u0336" * 3),
        ("\u0336alone", "alone"),
        ("❤\ufe0f👍\U0001f3fd", "❤👍"),
    ],
)
def test_clean(text, cleaned):
    assert clean(text) == cleaned


@given(st.text(), st.integers(0, 30))
def test_shortened_text_fits(text, cells):
    assert width(shorten(clean(text), cells)) <= cells
    assert wcswidth(clean(text)) >= 0


def test_wide_characters_take_two_cells():
    assert (width("猫a🟢"), shorten("猫猫猫", 4)) == (5, "猫…")


def test_names_are_the_same_whatever_their_case_or_width():
    assert name_key("STRASSE") == name_key("straße") == name_key("ｓｔｒａｓｓｅ")
