"""Looking at a widget without picking it."""

from itertools import count

from cardd.client.terminal.drawing import draw
from cardd.client.terminal.keys import Click
from cardd.client.terminal.keys_and_clicks import Inputs, Send
from cardd.client.terminal.view import View
from cardd.protocol.scene import Column, Figure, Line, Log, Pickable, Scene, Spread


def figure(name, rows=1, **more):
    detail = [Line(f"About {name}, line {row}") for row in range(rows)]
    return Figure(name, id=name, words=name, detail=detail, **more)


class Person:
    def __init__(self, *figures, size=(80, 24)):
        self.view = View(*size)
        self.inputs = Inputs(self.view, count().__next__)
        self.sees(*figures)

    def sees(self, *figures):
        body, log = Column([Spread(figures)]), Log([Line("The latest news")])
        self.inputs.show(Scene(page="p", stamp=1, title="", body=body, log=log))

    @property
    def text(self):
        return draw(self.view).canvas.text()

    def does(self, *events):
        draw(self.view)
        return [intent for event in events if (intent := self.inputs.handle(event))]


def test_arrows_tab_and_clicks_show_detail_and_send_nothing():
    person = Person(figure("ant"), figure("bee"))
    assert "About" not in person.text
    assert "Arrows show details" in person.text
    assert person.does("right", "right", "enter") == []
    assert "About bee" in person.text
    assert "The latest news" in person.text
    person.does("tab")
    assert "About ant" in person.text
    person.does("backspace")
    assert "About" not in person.text
    assert person.does(Click(*person.view.places["bee"][:2])) == []
    assert "About bee" in person.text


def test_a_new_scene_leaves_a_reader_alone_and_brings_the_detail_up_to_date():
    person = Person(figure("ant"), figure("bee"))
    person.does("right", "right")
    person.sees(figure("ant", pick=Pickable("a"), mark="highlight"), figure("bee", 2))
    assert "About bee, line 1" in person.text


def test_what_is_chosen_is_shown_while_the_cursor_goes_on_to_the_next_choice():
    person = Person(figure("ant", pick=Pickable("a")), figure("bee"))
    assert person.does("right", "enter") == [Send("ant", 1)]
    place = Figure(face="empty", id="place", words="", pick=Pickable("1"), mark="target")
    person.sees(figure("ant", mark="chosen"), figure("bee"), place)
    assert "About ant" in person.text
    assert person.does("enter") == [Send("place", 1)]


def test_the_key_of_a_futile_pick_shows_its_detail_too():
    person = Person(figure("ant", pick=Pickable("a", futile=True)))
    assert person.does("a") == [Send("ant", 1)]
    person.sees(figure("ant", pick=Pickable("a", futile=True)))
    assert "About ant" in person.text


def test_a_long_detail_is_shown_whole_in_any_window():
    for size in ((80, 24), (160, 50)):
        person = Person(figure("ant", 15), size=size)
        person.does("down")
        assert person.text.count("About ant") == 15
