"""The terminal client without a terminal: bytes in, intents and cells out."""

from itertools import count

import pytest

from cardd.client.session.session import Unsent
from cardd.client.terminal.drawing import draw
from cardd.client.terminal.keys import Click, KeyReader, Paste, Wheel
from cardd.client.terminal.keys_and_clicks import Inputs, Send
from cardd.client.terminal.motions import PACE
from cardd.client.terminal.view import View
from cardd.protocol.scene import (
    Button,
    Card,
    Column,
    Field,
    Grid,
    Line,
    Log,
    Motion,
    Pickable,
    Row,
    Scene,
    Text,
)


def button(name, key="", hint=""):
    return Button(name, id=name, pick=Pickable(key, hint))


CALL, FOLD = button("call", "c", "Pay to stay"), button("fold", "f")
READY = button("ready", "enter")
RAISE = Field("Raise", "20", id="raise", pick=Pickable("r"))
LEVEL = Field("Level", "easy", ["easy", "medium", "hard"], id="level", pick=Pickable())
ACE = Card("up", "A", "s", id="card")
BACK = Card("down", id="card")


class Person:
    def __init__(self, *widgets, motion=True, **more):
        self.view = View(80, 24, motion)
        self.inputs = Inputs(self.view, count().__next__)  # A second passes at each step.
        self.sees(*widgets, **more)

    def sees(self, *widgets, **more):
        usual = {"page": "p", "stamp": 1, "title": "", "menu": [button("quit", "q")]}
        self.inputs.show(Scene(body=Column(widgets, "start"), **usual | more))

    @property
    def text(self):
        return draw(self.view).canvas.text()

    def does(self, *events):
        intents = []
        for event in events:
            draw(self.view)
            intents.append(self.inputs.handle(event))
        return [intent for intent in intents if intent]

    def clicks(self, text):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        return self.does(Click(line.index(text), y))

    def waits(self, seconds):
        for _ in range(round(seconds / 0.01)):
            self.view.motions.advance(0.01)


SENT = (
    "a名\r\n\x1b[A\x1bOB\x1b[1;5C\x1b[6~\x1b[Z\x03\x1b[<0;300;2M\x1b[<0;300;2m\x1b[<65;1;1M"
    "\x1b[M !#\x1b[15~\x1b[[A\x1bO2P\x1bO1;5R\x1bf\x1b[200~f\x1b[Ac\x1b[201~"
)
MEANT = ["a", "名", "enter", "up", "down", "right", "pagedown", "backtab", "ctrl-c"]
MEANT += [Click(299, 1), Wheel(0, 0, 1), Click(0, 2), Paste("f\x1b[Ac")]


@pytest.mark.parametrize("cut", [0, *range(4, len(SENT))])
def test_sequences_are_read_wherever_they_are_cut(cut):
    reader = KeyReader()
    assert reader.feed(SENT[:cut]) + reader.feed(SENT[cut:]) == MEANT


def test_esc_alone_is_known_by_the_silence_after_it():
    reader = KeyReader()
    assert reader.feed("\x1b") == [] and reader.unsure
    assert reader.time_out() == ["esc"] and not reader.unsure


@pytest.mark.parametrize(
    ("first", "rest", "meant"),
    [("\x1b[20", "0~f\x1b[201~", Paste("f")), ("\x1b[<0;1", "2;5M", Click(11, 4))],
)
def test_a_sequence_that_nobody_could_type_is_waited_for_on_a_slow_link(first, rest, meant):
    reader = KeyReader()
    assert reader.feed(first) == [] and not reader.unsure
    assert reader.feed(rest) == [meant]


def test_keys_pick_but_a_stray_enter_or_a_paste_does_not():
    person = Person(Row([CALL, FOLD]))
    assert person.does("enter", " ", Paste("fc"), "x") == []
    assert person.does("f", "C", "enter") == [Send("fold", 1), Send("call", 1)]
    assert person.does("q", "ctrl-c", "ctrl-l") == ["quit", "quit", "redraw"]


def test_the_cursor_keeps_its_id_and_hides_when_that_is_gone():
    person = Person(Row([CALL, FOLD]), prompt="Your move")
    assert "Your move" in person.text
    person.does("right")
    assert "▸c call◂" in person.text and "Pay to stay" in person.text
    person.sees(Row([FOLD, CALL]), stamp=2)
    assert person.does("enter") == [Send("call", 2)]
    person.sees(READY, stamp=3)
    assert person.does("enter") == [Send("ready", 3)]
    person.sees(Row([CALL, FOLD]), stamp=4)
    assert person.does("enter") == []


def test_arrows_go_by_position_and_tab_by_order():
    person = Person(Grid([button(name) for name in "abcdef"], 3), scrolls=True)
    visited = ""
    for key in ("down", "right", "right", "right", "up", "left", "tab", "tab", "backtab"):
        person.does(key)
        visited += person.view.cursor.on
    assert visited == "deffcbcdc"
    assert person.does("down", "down", "enter", "up") == ["quit"]
    assert person.view.cursor.on == "d"


def test_a_long_page_follows_the_cursor_and_clicks_land_after_scrolling():
    person = Person(*[button(f"item-{n}.") for n in range(60)], scrolls=True)
    for n in range(1, 60):
        person.does("down")
        assert f"▸item-{n}." in person.text
    assert person.clicks("item-50.") == [Send("item-50.", 1)]
    assert person.clicks("quit") == ["quit"]
    person.does(*[Wheel(5, 5, -1)] * 30)
    assert "item-0." in person.text


def test_arrows_pass_over_no_line_of_a_long_text():
    lines = [f"line {n}." for n in range(60)]
    person = Person(button("top"), *map(Text, lines), button("end"), scrolls=True)
    seen = ""
    while "▸end" not in seen and len(seen) < 200_000:
        person.does("down")
        seen += person.text
    assert all(line in seen for line in [*lines, "▸end"])


def test_the_log_scrolls_back_and_holds_still_as_lines_come():
    lines = [Line(f"line {n}.") for n in range(101)]
    person = Person(CALL, log=Log(lines[:100]))
    person.does("pageup")
    before = person.text
    assert "line 99." not in before
    person.sees(CALL, log=Log(lines, fresh=1))
    assert person.text == before
    person.does("pagedown", "pagedown")
    assert "line 100." in person.text


def test_choices_cycle_even_faster_than_the_server_answers():
    person = Person(LEVEL, scrolls=True)
    sent = person.does("right", "enter", "right", "left") + person.clicks("‹") + person.clicks("›")
    assert [send.text for send in sent] == ["medium", "hard", "easy", "hard", "medium", "hard"]


@pytest.mark.parametrize(
    ("events", "text"),
    [
        ([], "20"),
        (["5", "f"], "5f"),
        (["backspace", "5"], "25"),
        (["home", "1", "right", "delete"], "12"),
        ([Paste("名 a\r\nb\x1b\n"), "ctrl-w", "🟢"], "名 a  🟢"),
    ],
)
def test_the_editor(events, text):
    assert Person(RAISE, FOLD).does("r", *events, "enter") == [Send("raise", 1, text)]


def test_a_digit_opens_a_forms_field_and_moving_on_keeps_it():
    person = Person(RAISE, LEVEL, scrolls=True)
    assert person.does("7", "5", "tab", "right") == [
        Send("raise", 1, "75"),
        Send("level", 1, "medium"),
    ]


def test_the_caret_stays_in_sight_in_a_long_line():
    person = Person(RAISE)
    person.does("r", Paste("名" * 100 + "end"))
    x, y = draw(person.view).caret
    assert person.text.split("\n")[y].endswith("名end") and x == 78


def test_the_editor_lasts_as_long_as_its_field():
    person = Person(RAISE, FOLD)
    person.does("r", "7")
    person.sees(RAISE, FOLD, stamp=2)
    assert person.does("5") + person.clicks("Send") == [Send("raise", 2, "75")]
    assert person.does("r", "7", "esc", "f") == [Send("fold", 2)]
    person.does("r", "7")
    person.sees(FOLD, stamp=3)
    assert person.does("enter") == []


def test_a_refused_value_comes_back_with_the_reason():
    person = Person(RAISE, FOLD)
    person.does("r", "7", "enter")
    person.sees(RAISE, FOLD, alert="Too little.")
    assert "Too little." in person.text and "Raise: 7" in person.text
    assert person.clicks("fold") == [Send("fold", 1)]


def test_a_key_during_motions_only_skips_them_and_then_the_bell_rings():
    person = Person(
        ACE, FOLD, your_turn=True, motions=[Motion("hold", seconds=1, stand_ins=[BACK])]
    )
    assert "A♠" not in person.text and not person.view.bell_is_due()
    assert person.does("f") == []
    assert "A♠" in person.text and person.view.bell_is_due()
    person.sees(ACE, FOLD, your_turn=True, alert="No.")
    assert not person.view.bell_is_due()
    person.sees(Text("rules"), your_turn=True, page="p/rules")
    assert not person.view.bell_is_due()
    person.sees(ACE, FOLD, your_turn=True, stamp=2)
    assert person.view.bell_is_due()
    assert person.does("f") == [Send("fold", 2)]


def test_only_a_menu_key_gets_through_endless_motions_when_pressed_again():
    person, answers = Person(FOLD), []
    for key in "ffqq":
        person.sees(FOLD, motions=[Motion("hold", seconds=1)])
        answers.append(person.does(key))
    assert answers == [[], [], [], ["quit"]]


def test_typing_goes_on_during_motions():
    person = Person(RAISE)
    person.does("r")
    person.sees(RAISE, motions=[Motion("hold", seconds=1)])
    assert person.does("9", "enter") == [Send("raise", 1, "9")]
    assert person.view.motions


def test_each_motion_plays_against_its_own_scene():
    flip = Motion("flip", target="card", stand_ins=[BACK], untold=1)
    log = Log([Line("dealt"), Line("turned")])
    person = Person(ACE, Text("first"), log=log, motions=[flip, Motion("hold", seconds=1)])
    person.sees(Text("second"))
    assert "▒" in person.text and "dealt" in person.text and "turned" not in person.text
    person.waits(PACE.flip + 0.5)
    assert all(word in person.text for word in ("A♠", "first", "turned"))
    person.waits(0.6)
    assert "second" in person.text


def test_a_piece_flies_from_its_source_to_its_target():
    ends = Row([Card("empty", id="from"), Text("." * 40), Card("empty", id="to")])
    person = Person(ends, motions=[Motion("move", "from", "to", BACK, seconds=1)])
    columns = []
    for seconds in (0, 0.5, 0.49):
        person.waits(seconds)
        columns.append(max(line.find("▒") for line in person.text.split("\n")) - 1)
    assert person.view.places["from"].x == columns[0] < columns[1] < columns[2]
    assert columns[2] == person.view.places["to"].x


def test_a_stall_skips_nothing_but_a_backlog_speeds_up():
    person = Person(ACE, motions=[Motion("hold", seconds=1)])
    person.view.motions.advance(60)
    assert person.view.motions.moment().progress == pytest.approx(0.05)
    person.sees(ACE, motions=[Motion("hold", seconds=1)] * 60)
    person.waits(15)
    assert not person.view.motions


def test_what_only_a_hold_shows_is_seen_with_motions_off():
    hold = Motion("hold", seconds=1, stand_ins=[ACE], essential=True)
    assert "A♠" in Person(BACK, motion=False, motions=[hold]).text


def test_motions_can_be_switched_off():
    person = Person(FOLD, motion=False, motions=[Motion("hold", seconds=1)])
    assert person.does("f") == [Send("fold", 1)]


def test_the_keys_for_after_a_game_wait_until_its_end_has_been_seen():
    rematch = button("rematch", "r")
    person = Person(ACE, over=True, menu=[rematch], motions=[Motion("hold", seconds=1)])
    assert "rematch" not in person.text
    person.waits(1.1)
    assert "rematch" in person.text


def test_in_a_form_typing_begins_with_the_first_letter():
    password = Field("Password", secret=True, id="password", pick=Pickable("enter"))
    person = Person(password, scrolls=True)
    assert person.does(*"Seq1", "enter") == [Send("password", 1, "Seq1")]


def test_an_old_mouses_click_far_to_the_right_is_no_key():
    (near,) = KeyReader().feed("\x1b[<0;100;5M")
    far = bytes([27, *b"[M", 32, 32 + 100, 32 + 5, 0xFF, *b"f"]).decode("utf-8", "surrogateescape")
    assert KeyReader().feed(far) == [near, "f"]


def test_lines_that_a_cut_may_have_cost_come_back_into_their_field():
    person = Person(RAISE)
    for typed in ("one", "two"):
        person.inputs.give_back(Unsent("It may be lost.", "raise", typed))
    person.sees(RAISE)
    assert "It may be lost." in person.text
    assert person.does("!", "enter") == [Send("raise", 1, "one two!")]
    assert "It may be lost." not in person.text
