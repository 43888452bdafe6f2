"""What plain mode says of a run of scenes."""

from cardd.client.plain.describe import describe
from cardd.client.plain.narrator import Narrator
from cardd.protocol.scene import (
    Button,
    Card,
    Column,
    Field,
    Grid,
    Line,
    Log,
    Pickable,
    Pile,
    Ring,
    Row,
    Seat,
    Text,
)
from support.mock_server import scene

FOLD = Button(id="fold", label="Fold", pick=Pickable("f"))
RULES = Button(id="rules", label="Rules", pick=Pickable("?"))


def table(pot, log, fresh, *buttons, **fields):
    body = Column(children=[Pile(count=pot, label="Pot"), *buttons])
    log = Log(lines=[Line(text) for text in log], fresh=fresh)
    return scene("table/KQ7F", **{"menu": [RULES]} | fields, title="Table", body=body, log=log)


def test_the_body_is_read_on_arrival_at_each_decision_and_at_the_end():
    narrator = Narrator()
    said = narrator.tell(table(1, "a", 1, prompt="Wait."))
    assert said == ["", "Table", "a", "Pot 1", "Wait.", "Also: Rules (?)."]
    assert narrator.tell(table(2, "abc", 2, prompt="Wait.")) == ["b", "c"]

    def decision(log, fresh, stamp):
        return table(3, log, fresh, FOLD, stamp=stamp, your_turn=True, prompt="Go.")

    assert narrator.tell(decision("abcd", 1, 2)) == ["d", "Pot 3", "Go.", "Choices: Fold (f)."]
    assert narrator.tell(decision("abcde", 1, 2)) == ["e"]
    assert narrator.tell(decision("abcde", 0, 3)) == ["Pot 3", "Go.", "Choices: Fold (f)."]
    assert narrator.tell(table(4, "abcdef", 1, stamp=4, prompt="Wait.")) == ["f", "Wait."]
    lobby = Button(id="lobby", label="Lobby", pick=Pickable("enter"))
    said = narrator.tell(table(4, "fg", 1, lobby, stamp=4, prompt="Over.", over=True))
    assert said == ["g", "Pot 4", "Over.", "Choices: Lobby."]


def test_elsewhere_only_the_change_is_read():
    def form(value):
        stack = Field(id="s", label="Stack", value=value, note="1 to 9", pick=Pickable())
        return scene("new/any", body=Column(children=[Text(text="Choose."), stack]), prompt="Go.")

    narrator = Narrator()
    narrator.tell(form("1"))
    assert narrator.tell(form("2")) == ["Stack: 2 (1 to 9)"]
    assert narrator.tell(form("2")) == []


def test_a_return_to_the_table_reads_only_what_was_missed():
    narrator = Narrator()
    narrator.tell(table(1, "abab", 4))
    narrator.tell(scene("rules"))
    assert narrator.tell(table(1, "babca", 0))[:5] == ["", "Table", "c", "a", "Pot 1"]


def test_a_log_that_a_restart_has_changed_is_not_read_twice():
    narrator = Narrator()
    narrator.tell(table(1, "xabcy", 5))
    narrator.interrupt()
    assert narrator.tell(table(1, "zabcd", 5)) == ["z", "d"]


def test_words_stand_for_a_group_and_are_otherwise_made_from_its_parts():
    hand = Row(children=[Card(rank="A", suit="h"), Card(face="down"), Card(face="empty")])
    seats = [
        Seat(name="Ana", own=True, badges=["D"], children=[hand, Pile(count=1200, label="Chips")]),
        Seat(name="Bo", words="Bo is away.\nBack soon.", children=[hand]),
        Text(text="decoration", words=""),
    ]
    center = Grid(columns=2, children=[Text(text=letter) for letter in "abc"])
    assert describe(Ring(center=center, children=seats)) == [
        "a, b",
        "c",
        "Ana (you, D): ace of hearts, a hidden card, Chips 1,200",
        "Bo is away.",
        "Back soon.",
    ]


def test_choices_that_only_count_up_are_told_as_a_run():
    cards = [
        Button(f"card {number}", id=key, pick=Pickable(key))
        for number, key in enumerate("abcdefghi", 1)
        if number != 6
    ]
    typing = Field("Type a move", id="type", pick=Pickable("/", spare_keys=True))
    assert Narrator().tell(table(1, "", 0, *cards, menu=[typing, RULES]))[-2:] == [
        "Choices: card 1 (a) to card 5 (e); card 7 (g); card 8 (h); card 9 (i).",
        "Also: Rules (?).",
    ]
