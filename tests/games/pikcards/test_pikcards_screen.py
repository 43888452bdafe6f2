"""What a person sees, picks and types."""

import pytest
from msgspec.structs import replace

from cardd.client.terminal.motions import MotionQueue
from cardd.core.game import Draft, Picked, RefusalError, Stage
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.actions import END_TURN, Bury, Play, Return, Swap
from cardd.core.games.pikcards.ui.unfinished_move import Choice
from cardd.protocol.cells import to_text
from cardd.protocol.cells.canvas import Canvas
from cardd.protocol.cells.layout import lay_out
from cardd.protocol.scene import Button, Log, Scene, pickables, readables, walk
from support.pikcards_position import Position, card, on

ZAP = on("played", {"do": "damage", "target": {"who": "chosen"}, "amount": 1})
CARDS = (
    card("Red Ant", attack=3, health=5, energy=1, time=1, elements=["water"], traits=["pikmin"]),
    card("Mole", health=9, defense=1, traits=["burrowing"], weaknesses=[{"to": "water"}]),
    card("Giant", energy=9),
    card("Zap", "exploration", choose={}, abilities=[ZAP]),
    card("Hat", "item", auras=[{"attack": 2}]),
    card("Feast", "exploration", abilities=[on("played", {"do": "draw"})]),
    card("Wasp", choose={"side": "enemy"}, abilities=[ZAP]),
    card("Thief", "exploration", choose={"kind": "any"}),
    card("Lurker", mystery=True, energy=2),
    card("Pond", "area"),
)


@pytest.fixture
def table():
    table = Position(*CARDS, round=5).give(0, *(each.name for each in CARDS))
    return table.put(0, 1, "Red Ant").put(1, 1, "Mole").put(0, 3, "Mole")


def stage(table, draft=None, seat=0, **more):
    legal = table.legal() if seat == table.state.to_move else []
    return Stage(seat, table.view(seat), legal, (), (), ["Ana", "Bob"], draft=draft, **more)


def scene(table, draft=None, seat=0):
    body, prompt = Pikcards(table.library).scene(stage(table, draft, seat))
    return Scene(page="", stamp=0, title="", body=body, log=Log([]), prompt=prompt)


def widgets(shown):
    return {widget.id: widget for widget in walk(shown.body)}


def enter(table, *entries):
    meaning = Draft(None)
    for entry in entries:
        meaning = Pikcards(table.library).parse(stage(table, meaning.value), entry)
    return meaning


@pytest.mark.parametrize("lanes", range(1, 10))
def test_a_full_table_fits_with_room_for_a_card_and_the_log(lanes):
    table = Position(*CARDS, lanes=lanes, round=60).give(0, *(each.name for each in CARDS))
    for lane in range(lanes):
        table.put(0, lane, "Red Ant").put(0, lane, "Hat").put(1, lane, "Mole").put(0, lane, "Pond")
    assert lay_out(scene(table), 80, 24).log.height >= 6
    text = to_text(scene(table), 80, 24)
    assert [text.count(name) for name in ("Mole", "Pond", "+Hat")] == [lanes + 1] * 2 + [lanes]
    assert "Round 60 · Morning · Time 60" in text
    assert lay_out(scene(table, Choice(7)), 80, 24)


def places_in(shown, size):
    canvas = Canvas(*size)
    lay_out(shown, *size).body.paint(canvas, lay_out(shown, *size).x, 0)
    return canvas.places


@pytest.mark.parametrize("scenario", [False, True])
@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_end_turn_never_comes_to_lie_where_another_button_was(table, size, scenario):
    table.state.scenario = scenario
    table.put(0, 1, "Hat").put(0, 0, "Red Ant").play("Pond", 0)
    end = places_in(scene(table), size)["end"]
    drafts = [Choice(0), Choice(5), Choice(7), Choice(minion=0), Choice(minion=3)]
    before = [scene(table, draft) for draft in drafts]
    table.state.phase, table.state.players[0].ready = "swap", False
    for draft in () if scenario else (None, Choice(swaps=frozenset({1}))):
        opening = Stage(0, table.view(0), [Swap()], (), (), "AB", draft=draft)
        before.append(replace(before[0], body=Pikcards(table.library).scene(opening).body))
    seen = set()
    for shown in before:
        places = places_in(shown, size)
        for button in pickables(shown):
            if isinstance(button, Button):
                was = places[button.id]
                above = scenario and was.y < end.y
                assert was.right <= end.x or was.x >= end.right or above, button
                assert button.pick.key != "z"
                seen.add(button.label)
        # The phone's bar is laid out from the buttons' order alone.
        assert [w.label for w in walk(shown.body) if isinstance(w, Button)][-1] == "End turn"
    assert seen >= {"Back", "Play", "Bury", "Return", "Hat"}
    assert scenario or seen >= {"Keep all", "Swap 1"}


def test_the_hand_shows_what_is_affordable(table):
    shown = widgets(scene(table))
    assert (shown["hand-0"].mark, shown["hand-2"].mark) == ("highlight", "dim")
    assert shown["hand-2"].pick.hint == "Not enough Energy."
    spoken = widgets(scene(table, Choice(0)))["hand"].words
    assert spoken == "You cannot play: Giant, 9 Energy, 0 Time, Attack 0, Health 1."


@pytest.mark.parametrize("seat", [0, 1, None])
def test_anyone_can_read_a_minion_but_only_its_player_a_face_down_one(table, seat):
    table.put(0, 1, "Hat").play("Lurker", 0)
    details = {
        widget.id: " ".join(line.text for line in widget.detail)
        for widget in readables(scene(table, seat=seat))
    }
    assert "Attack 5, Health 5 (printed: 3 and 5)" in details["lane-1-0"]
    assert "Item Hat: The carrier has +2 Attack." in details["lane-1-0"]
    assert "Weak to Water." in details["lane-1-1"]
    assert ("Lurker" in repr(scene(table, seat=seat))) == (seat == 0)


def test_a_chosen_card_marks_its_legal_places(table):
    shown = widgets(scene(table, Choice(0))).values()
    assert [widget.pick.key for widget in shown if widget.mark == "target"] == ["1", "3", "5"]


@pytest.mark.parametrize(
    ("entries", "meaning"),
    [
        (["a3"], Play(0, 2)),
        (["a", "3"], Play(0, 2)),
        ([" Play  RED ant in lane 3"], Play(0, 2)),
        (["ant 3"], Play(0, 2)),
        ([Picked("hand-0"), Picked("lane-2-0")], Play(0, 2)),
        (["pond", Picked("lane-1-area")], Play(9, 1)),
        (["play feast"], Play(5)),
        (["f", Picked("confirm")], Play(5)),
        (["bury 4"], Bury(3)),
        (["4", Picked("bury")], Bury(3)),
        (["end turn"], END_TURN),
        (["a", "back"], Draft(None)),
        (["g1", Picked("back")], Draft(Choice(6))),
        (["hello"], None),
    ],
)
def test_moves_are_picked_or_typed(table, entries, meaning):
    assert enter(table, *entries) == meaning


def test_a_pikmin_is_returned_unless_the_hand_is_full(table):
    with pytest.raises(RefusalError, match="hand is full"):
        enter(table, "2")
    assert enter(table.play("Pond", 0), "2", "r") == enter(table, "return 2") == Return(1)


def test_targets_are_told_apart_within_a_lane(table):
    own, enemy = table.put(0, 1, "Hat").minion(0, 1), table.minion(1, 1).id
    assert enter(table, "d2") == enter(table, "zap on enemy 2") == Play(3, None, enemy)
    assert enter(table, "d", "k") == enter(table, "zap on my 2") == Play(3, None, own.id)
    assert enter(table, "g1", "2") == enter(table, "play wasp 1 on 2") == Play(6, 0, enemy)
    hat = own.items[0].id
    assert widgets(scene(table, Choice(7)))[f"target-{hat}"].label == "Hat"
    assert enter(table, "h", Picked(f"target-{hat}")) == Play(7, None, hat)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("c", "Giant costs 9 Energy, and you have 5"),
        ("a2", "minion in that lane already"),
        ("a6", "no lane 6"),
        ("hat on enemy 2", "Hat cannot target Mole"),
        ("zap 1", "nothing to target"),
        ("feast 1", "needs no lane"),
        ("bury 2", "not Burrowing"),
        ("play red amt 1", 'Did you mean "Red Ant"'),
        ("3", "card first"),
    ],
)
def test_a_refusal_says_why(table, words, reason):
    with pytest.raises(RefusalError, match=reason):
        enter(table, words)


@pytest.mark.parametrize("seat", [0, 1, None])
def test_anyone_can_look_a_card_up_but_only_their_own_by_its_letter(table, seat):
    def look_up(words):
        return [
            line.text for line in Pikcards(table.library).look_up(stage(table, seat=seat), words)
        ]

    assert look_up("Card  GIANT") == ["Giant, 9 Energy, 0 Time, Attack 0, Health 1"]
    assert look_up("giant") == []
    with pytest.raises(RefusalError, match='Did you mean "Lurker"'):
        look_up("card lurkr")
    if seat == 0:
        assert look_up("card c") == look_up("card giant")
    else:
        with pytest.raises(RefusalError, match="You hold no card c"):
            look_up("card c")


def test_the_opening_swap():
    table = Position(*CARDS).give(0, "Mole", "Giant", "Zap", "Hat")
    table.state.phase, table.state.players[0].ready = "swap", False
    game, legal = Pikcards(table.library), [Swap()]

    def read(entry, draft=None):
        return game.parse(Stage(0, table.view(0), legal, (), (), "AB", draft=draft), entry)

    marked = read("a", read("b", read("c", read("b").value).value).value).value
    assert read(Picked("confirm"), marked) == read("swap a, c") == Swap((0, 2))
    assert read("Swap 2", marked) == read("confirm", marked) == Swap((0, 2))
    assert (read("keep"), read("swap giant")) == (Swap(), Swap((1,)))


def test_the_log_gives_the_reason_for_each_number(table):
    hit = table.night().events(events.Damaged)[0]
    (line,) = Pikcards(table.library).narrate(hit, ["Ana", "Bob"], 1)
    assert line.text == (
        "Lane 2: Red Ant attacks Bob's Mole for 4 (3 + 2 weak to Water − 1 Defense). Health 9 → 5."
    )
    assert line.tone == "bad"


@pytest.mark.parametrize("seat", [0, 1, None])
def test_another_players_card_is_held_up_to_be_read(table, seat):
    before = table.view(seat)
    fresh = table.play("Feast").events(seat=seat)
    motions = Pikcards(table.library).motions(
        stage(table, seat=seat, fresh=fresh, before=before), 0
    )
    read = [(m.seconds, w.detail[-1].text) for m in motions for w in m.stand_ins if w.detail]
    assert read == [(2, "Draw a card.")] * (seat != 0)


def test_the_night_is_shown_blow_by_blow(table):
    table.put(0, 4, "Red Ant").end_turn()
    before = table.view(0)
    fresh = table.end_turn().events(seat=0)
    shown, game = stage(table, fresh=fresh, before=before), Pikcards(table.library)
    last, queue, moments = scene(table), MotionQueue(), []
    last.motions = [motion for index in range(len(fresh)) for motion in game.motions(shown, index)]
    queue.add(last)
    while queue:
        now = widgets(queue.moment().before)
        health = now["lane-1-1"].stats[1].value, now["player-1"].stats[0].value
        moments.append((*health, now["clock"].text.split(" · ")[1]))
        queue.advance(0.02)
    at_night = [moment[:2] for moment in dict.fromkeys(moments) if moment[2] == "Night"]
    assert at_night == [(9, 20), (5, 20), (5, 17)]
