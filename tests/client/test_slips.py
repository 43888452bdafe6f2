"""Input that was meant for one set of choices never lands on the next."""

import os
import pty

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from cardd.client.plain.screen import run_plain
from cardd.client.session.session import Notice, Reply, SceneSource
from cardd.client.terminal import screen
from cardd.client.terminal.drawing import draw
from cardd.client.terminal.keyboard import UnixKeyboard
from cardd.client.terminal.keys import Click
from cardd.client.terminal.keys_and_clicks import Inputs, Send
from cardd.client.terminal.view import View
from cardd.protocol.scene import Button, Column, Field, Pickable, Row
from support.mock_server import scene

TABLE = "table/KQ7F"


def button(label, key):
    return Button(label, id=label.split()[0].lower(), pick=Pickable(key))


READY, ALL_IN = button("Ready", "enter"), button("All in", "enter")
CHECK, CALL, BIG_CALL = button("Check", "c"), button("Call 10", "c"), button("Call 900", "c")
ANT, BEE = button("Ant", "a"), button("Bee", "b")
CHAT = Field("Chat", id="chat", pick=Pickable("!"))
RAISE = Field("Raise", id="raise", pick=Pickable("r"))


def offering(stamp, *widgets, page=TABLE):
    return scene(page, stamp, body=Column([Row(widgets)], "start"), menu=[CHAT])


class Person:
    def __init__(self, first):
        self.now, self.view = 0.0, View(80, 24)
        self.inputs = Inputs(self.view, lambda: self.now)
        self.sees(first)

    def sees(self, shown, after=0.02):
        self.now += after
        self.inputs.show(shown)
        draw(self.view)

    def does(self, event, after=0.15):
        self.now += after
        return self.inputs.handle(event)

    def place(self, widget, right=0):
        x, y, *_ = self.view.places[widget.id]
        return Click(x + right, y)


@pytest.mark.parametrize("lag", [0.02, 2])
@pytest.mark.parametrize(
    ("before", "after", "stamp", "how"),
    [
        (READY, ALL_IN, 2, "enter"),
        (READY, ALL_IN, 2, "click"),
        (button("Back", "backspace"), button("End turn", "z"), 1, "click"),
        (CHECK, BIG_CALL, 2, "c"),
        (CALL, CALL, 2, "c"),
    ],
)
def test_a_double_press_picks_once(before, after, stamp, how, lag):
    person = Person(offering(1, before))
    first, second = (person.place(before, x) if how == "click" else how for x in (1, 2))
    assert person.does(first) == Send(before.id, 1)
    person.sees(offering(stamp, after), lag)
    assert [person.does(second), person.does(second)] == [None, None]
    assert "pick again" in draw(person.view).canvas.text()
    assert person.does(second, after=0.25) == Send(after.id, stamp)


@pytest.mark.parametrize("how", ["c", "click"])
def test_a_call_that_has_just_grown_is_not_made(how):
    person = Person(offering(1, CALL))
    event = person.place(CALL) if how == "click" else how
    person.sees(offering(1, BIG_CALL), after=10)
    person.sees(offering(1, BIG_CALL))
    assert person.does(event) is None
    assert person.does(event, after=0.5) == Send("call", 1)


def test_a_scene_that_changes_no_choice_holds_nothing_up():
    person = Person(offering(1, CALL))
    person.sees(offering(1, CALL, ANT), after=10)
    assert person.does("c", after=0) == Send("call", 1)


def test_different_keys_are_never_too_fast():
    person = Person(offering(1, ANT, BEE))
    for stamp, (event, picked) in enumerate([("a", "ant"), ("b", "bee"), ("a", "ant")], 1):
        assert person.does(event, after=0) == Send(picked, stamp)
        person.sees(offering(stamp + 1, ANT, BEE))
    person.does("right", after=0)
    assert person.does("enter", after=0) == Send("ant", 4)
    person.does("right", after=0)
    person.sees(offering(5, ANT, BEE))
    assert person.does("enter", after=0) == Send("bee", 5)


@pytest.mark.parametrize(("page", "stamps"), [("replay/KQ7F", [1, 2, 3]), (TABLE, [1, 1, 1])])
def test_a_replay_or_the_parts_of_one_move_take_one_key_at_any_speed(page, stamps):
    person = Person(offering(1, ANT, page=page))
    for stamp in stamps:
        person.sees(offering(stamp, ANT, page=page))
        assert person.does("a", after=0) == Send("ant", stamp)


def test_an_amount_is_for_the_decision_in_which_its_typing_began():
    person = Person(offering(1, RAISE))
    person.does("r")
    person.sees(offering(2, RAISE))
    person.does("7")
    assert person.does("enter", after=5) == Send("raise", 1, "7")


def test_the_rest_of_a_line_is_no_move_when_its_field_goes():
    person = Person(offering(1, RAISE))
    person.does("r")
    person.sees(offering(2, READY, ANT), after=5)
    assert [person.does("a"), person.does("enter")] == [None, None]


async def test_keys_that_wait_when_a_scene_comes_go_to_the_one_before(monkeypatch):
    class Window:
        def keyboard(self, _):
            return UnixKeyboard("utf-8")

        def start_afresh(self):
            return 80, 24

    keyboard, terminal = pty.openpty()
    monkeypatch.setattr("cardd.client.terminal.keyboard._INPUT", terminal)
    source = Scripted(offering(1, ANT))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(screen._Loop(source, Window(), False, nursery.cancel_scope).receive)
        await wait_all_tasks_blocked()
        os.write(keyboard, b"ac\x04")
        await trio.lowlevel.wait_readable(terminal)
        await source.tell(offering(2, ANT, BIG_CALL))
        nursery.cancel_scope.cancel()
    os.close(keyboard)
    os.close(terminal)
    assert source.sent == [("ant", 1)]


class Scripted(SceneSource):
    """Both ends of a screen: the session, and for plain mode the console."""

    interactive = True

    def __init__(self, first):
        super().__init__()
        self.sent, self.said = [], []
        self._type, self._typed = trio.open_memory_channel(100)
        self._emit.send_nowait(first)

    def running(self):
        raise NotImplementedError

    def pick(self, widget_id, stamp, text=None):
        self.sent.append((widget_id, stamp))

    def type_line(self, text):
        self.sent.append(text)

    def say(self, *lines):
        self.said += lines

    def hide_typing(self, hidden):
        pass

    async def read_line(self):
        return await self._typed.receive()

    async def tell(self, *events):
        for event in events:
            self._emit.send_nowait(event)
        await wait_all_tasks_blocked()

    async def type(self, *lines):
        for line in lines:
            self._type.send_nowait(line)
        await wait_all_tasks_blocked()


async def plain(nursery, first, interactive=True):
    person = Scripted(first)
    person.interactive = interactive
    nursery.start_soon(run_plain, person, person)
    await wait_all_tasks_blocked()
    return person


@pytest.mark.parametrize(
    ("ahead", "then", "interactive", "sent"),
    [
        (["c"], [], True, []),
        ([], ["c"], True, []),
        (["raise to 60"], [], True, []),
        (["b", "chat hi"], [], True, ["b", "chat hi"]),
        ([], ["raise to 60"], True, ["raise to 60"]),
        (["c", "raise to 60"], [], False, ["c", "raise to 60"]),
    ],
)
async def test_lines_around_the_answer_to_a_check(
    nursery, mock_clock, ahead, then, interactive, sent
):
    person = await plain(nursery, offering(1, CHECK, BEE), interactive)
    await person.type("c", *ahead)
    await person.tell(offering(2, BIG_CALL, BEE), Reply(None))
    await person.type(*then)
    await person.tell(Reply(None))
    assert person.sent == ["c", *sent]
    assert ("The choices changed, so that line was not sent." in person.said) == (not sent)


async def test_a_line_does_not_make_a_call_that_has_just_grown(nursery, mock_clock):
    person = await plain(nursery, offering(1, CALL))
    await person.tell(offering(1, BIG_CALL))
    await person.type("call")
    assert person.sent == []
    mock_clock.jump(0.5)
    await person.type("call")
    assert person.sent == ["call"]


async def test_lines_wait_for_a_lost_link_but_a_move_only_for_its_decision(nursery, mock_clock):
    person = await plain(nursery, offering(1, CALL))
    await person.tell(Notice("Lost."))
    await person.type("chat hi", "call")
    assert person.sent == [] and "waits until the link is back" in person.said[-1]
    await person.tell(offering(2, BIG_CALL))
    await person.tell(Reply(None))
    assert person.sent == ["chat hi"] and "not sent" in person.said[-1]
