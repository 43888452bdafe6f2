from typing import Annotated, Literal

import pytest
from msgspec import Meta

from cardd.core.game import Record, RefusalError
from cardd.core.options import form_options, read_record, read_typed, show_value


class Options(Record, frozen=True):
    hand_size: Annotated[int, Meta(ge=1, le=1000, description="Cards.")] = 5
    trumps: bool = False
    rules: Literal["poker", "classic"] = "poker"
    blinds: tuple[int, int] = (5, 10)
    suits: tuple[Literal["s", "h"], ...] = ("s", "h")
    position: str | None = None
    scenario: dict[str, int] | None = None


def test_a_form_has_the_options_that_fit_on_a_line():
    options = form_options(Options)
    assert list(options) == ["hand_size", "trumps", "rules", "blinds", "suits", "position"]
    assert (options["hand_size"].label, options["hand_size"].help) == ("Hand size", "Cards.")
    assert options["rules"].choices == ["poker", "classic"]


def test_typed_values_read_as_people_write_them():
    typed = {
        "Hand-Size": " 7 ",
        "trumps": "Yes",
        "rules": "CLASSIC",
        "blinds": "25/50",
        "suits": "H",
    }
    options = read_record(Options, read_typed(Options, typed), "option")
    assert options == Options(7, True, "classic", (25, 50), ("h",))


def test_what_is_shown_can_be_typed_back():
    for name, option in form_options(Options).items():
        if option.default is not None:
            again = read_record(Options, {name: option.read(show_value(option.default))}, "option")
            assert again == Options()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("hand_size", "0", 'Hand size must be 1 to 1,000, not "0".'),
        ("hand_size", "many", 'Hand size must be 1 to 1,000, not "many".'),
        ("trumps", "maybe", 'Trumps must be on or off, not "maybe".'),
        ("blinds", "5", 'Blinds must be 2 values, each a whole number, not "5".'),
        ("rules", "\x1b[2J", 'Rules must be one of poker, classic, not "[2J".'),
    ],
)
def test_a_bad_typed_value_says_what_is_allowed(name, text, message):
    with pytest.raises(RefusalError) as refusal:
        read_typed(Options, {name: text})
    assert refusal.value.message == message


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(RefusalError, match=r'no option "trump". Did you mean "trumps"'):
        read_record(Options, {"trump": True}, "option")
