"""Input meant for one set of choices never lands on the next, and quick play stays quick."""

import pytest
from playwright.sync_api import expect

from cardd.protocol.scene import (
    Button,
    Card,
    Column,
    Field,
    Motion,
    Pickable,
    Row,
    Scene,
    Stack,
)
from support.browser import ScriptedServer, lan_url

# Milliseconds: the gap in a double tap, and one after which a person has seen the new choices.
DOUBLE_TAP, SEEN = 150, 600

taps_and_keys = pytest.mark.parametrize("keys", [False, True], ids=["taps", "keys"])


def button(id, key, label=None):
    return Button(label or id, id=id, pick=Pickable(key))


def table(stamp, *buttons, pieces=(), **fields):
    body = Column([Row(pieces or [Card("down")]), Row(buttons)])
    return Scene(**{"page": "table/T", "stamp": stamp, "title": "", "body": body} | fields)


def gesture(phone, widget, key):
    """A function that presses the key, or without one taps where the widget is now."""
    target = phone.target(widget)
    return lambda: phone.page.keyboard.press(key) if key else phone.touch(target)


@taps_and_keys
@pytest.mark.parametrize(
    ("stamp", "next_choice"),
    [(2, "all-in"), (1, "end-turn"), (2, "first")],
    ids=["the next turn", "the same turn", "the same button in the next turn"],
)
def test_a_double_tap_picks_once(phone, keys, stamp, next_choice):
    server = ScriptedServer(phone, table(1, button("first", "enter")))
    tap = gesture(phone, "first", keys and "Enter")
    tap()
    server.answer(table(stamp, button(next_choice, "enter")))
    phone.after(DOUBLE_TAP)
    tap()
    assert server.picked() == ["first"]
    phone.after(SEEN)
    tap()
    assert server.picked() == ["first", next_choice]


@taps_and_keys
def test_a_call_that_has_just_grown_is_not_made(phone, keys):
    server = ScriptedServer(phone, table(1, menu=[button("plan", "c", "Call 20")]))
    tap = gesture(phone, "plan", keys and "c")
    server.show(table(1, menu=[button("plan", "c", "Call 900")]))
    phone.after(400)
    tap()
    assert server.picked() == []
    phone.after(200)
    tap()
    assert server.picked() == ["plan"]


def test_a_second_tap_before_the_answer_is_not_sent(phone):
    server = ScriptedServer(phone, table(1, button("back", "")))
    tap = gesture(phone, "back", None)
    tap()
    tap()
    assert server.picked() == ["back"]


def test_a_press_that_began_before_the_scene_picks_nothing(phone):
    def hand(stamp, rank):
        return table(stamp, pieces=[Card(rank=rank, suit="s", id="card", pick=Pickable())])

    server = ScriptedServer(phone, hand(1, "2"))
    phone.page.mouse.move(*phone.target("card").middle)
    phone.page.mouse.down()
    server.show(hand(2, "A"))
    phone.after(2 * SEEN).page.mouse.up()
    assert server.picked() == []
    phone.touch(phone.target("card"))
    assert server.picked() == ["card"]


@pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])
def test_a_tap_meant_to_skip_motions_that_have_just_ended_picks_nothing(phone):
    server = ScriptedServer(phone, table(1))
    card = Card(rank="A", suit="s", id="card", pick=Pickable())
    server.show(table(2, pieces=[card], motions=[Motion("hold", seconds=1)]))
    assert phone.after(1000 + DOUBLE_TAP).state("moving") == "false"
    phone.touch(phone.target("card"))
    assert server.picked() == []
    phone.after(SEEN).touch(phone.target("card"))
    assert server.picked() == ["card"]


@pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])
def test_a_button_acts_during_motions_once_it_has_been_seen(phone):
    server = ScriptedServer(phone, table(1, button("check", "")))
    hold = Motion("hold", seconds=2, stand_ins=[button("call", "", "Call 20")])
    for stamp, motion, picks in (2, hold, []), (3, Motion("hold", seconds=2), ["call"]):
        server.show(table(stamp, button("call", "", "Call 900"), motions=[motion]))
        phone.after(SEEN).touch(phone.target("call"))
        assert (server.picked(), phone.state("moving")) == (picks, "false")


def test_a_held_enter_picks_once(phone):
    server = ScriptedServer(phone, table(1, button("check", "")))
    phone.control("check").focus()
    phone.page.keyboard.down("Enter")
    server.answer(table(2, button("check", "")))
    phone.after(SEEN).page.keyboard.down("Enter")
    assert server.picked() == ["check"]


def test_a_double_enter_passes_neither_into_the_editor_nor_out_of_it(phone):
    field = Field("Password", secret=True, id="password", pick=Pickable("enter"))
    server = ScriptedServer(phone, table(1, field))
    press = phone.page.keyboard.press
    press("Enter")
    press("Enter")
    assert server.picked() == []
    press("x")
    phone.after(SEEN)
    press("Enter")
    server.answer(server.scene)
    press("Enter")
    expect(phone.page.locator("#editor")).to_be_hidden()
    assert [pick["text"] for pick in server.picks] == ["x"]


def test_an_amount_goes_under_the_stamp_that_it_was_typed_for(phone):
    amount = Field("Raise", limits=(20, 90), id="raise", pick=Pickable())
    server = ScriptedServer(phone, table(1, amount))
    phone.control("raise").tap()
    server.show(table(2, amount))
    phone.after(SEEN).page.tap("#send")
    assert server.picked() and (server.picks[0]["stamp"], server.picks[0]["text"]) == (1, "20")


@taps_and_keys
@pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])
def test_a_replays_next_can_be_tapped_quickly(phone, keys):
    def step(number):
        motions = [Motion("hold", seconds=0.5)]
        return table(0, page=f"replay/T?step={number}", menu=[button("next", "n")], motions=motions)

    server = ScriptedServer(phone, step(0))
    tap = gesture(phone, "next", keys and "n")
    for number in (1, 2, 3):
        tap()
        server.answer(step(number))
    assert server.picked() == ["next"] * 3


def test_the_steps_of_one_move_can_be_tapped_quickly(phone):
    def points(counts, *buttons):
        stacks = [Stack(n, "dark", id=f"p{at}", pick=Pickable()) for at, n in enumerate(counts)]
        return table(1, *buttons, pieces=stacks)

    server = ScriptedServer(phone, points([2, 1, 1]))
    steps = [
        ("p0", points([2, 1, 1], button("back", ""))),
        ("p1", points([1, 2, 1], button("undo", ""))),
        ("p1", points([1, 2, 1], button("back", ""))),
        ("p2", points([1, 1, 2], button("confirm", ""))),
        ("confirm", table(2)),
    ]
    for widget, answer in steps:
        phone.touch(phone.target(widget))
        server.answer(answer)
    assert server.picked() == [widget for widget, _ in steps]


def test_the_menu_stays_in_reach_while_others_play(phone):
    menu = [button("room:menu", "esc")]
    server = ScriptedServer(phone, table(1, menu=menu))
    server.show(table(2, button("fold", ""), menu=menu))
    phone.touch(phone.target("room:menu"))
    assert server.picked() == ["room:menu"]


# With the real games


def sit_down(phone, server, game, fields):
    phone.page.clock.install()
    phone.enter(lan_url(server), "Ana")
    phone.new_table(game, fields)
    phone.wait(turn="true", moving="false")
    phone.stop_the_clock()
    phone.after(SEEN)


@pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])
def test_memorys_two_cards_can_be_tapped_quickly(cardd, phone):
    sit_down(phone, cardd, "memory", {"table:seats": 1, "option:pairs": 3})
    first, second, *_ = phone.moves()
    for card in first, second:
        with phone.next_scene():
            phone.touch(card)
    assert phone.picks[-2:] == [first.id, second.id]


def wait_for_the_turn(phone):
    phone.wait(turn="true")
    if phone.state("moving") == "true":
        phone.skip_motions()


def picks_of_a_double_tap(phone, widget):
    """The second tap is at its worst: on whichever move then stakes the most."""
    phone.picks.clear()
    phone.after(SEEN).press(widget)
    wait_for_the_turn(phone)
    moves = {move.id: move for move in phone.moves()}
    worst = next(moves[id] for id in ("all-in", "end", "call", "check", "ready") if id in moves)
    phone.after(DOUBLE_TAP).touch(worst)
    phone.after(SEEN).press("room:menu")
    return phone.picks[:-1]


def test_a_double_tap_on_ready_plays_nothing_of_the_next_hand(cardd, phone):
    sit_down(phone, cardd, "holdem", {"table:seats": 2, "table:bots": 1})
    if phone.control("fold").count():
        phone.press("fold")
        wait_for_the_turn(phone)
    assert picks_of_a_double_tap(phone, "ready") == ["ready"]


def test_a_double_tap_on_keep_all_does_not_end_the_turn(cardd, phone):
    sit_down(phone, cardd, "pikcards", {"table:bots": 1})
    assert picks_of_a_double_tap(phone, "confirm") == ["confirm"]
