import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from cardd.protocol.cells import fits, to_text
from cardd.protocol.cells.canvas import Canvas, Style
from cardd.protocol.cells.glyphs import to_ascii
from cardd.protocol.cells.layout import lay_out
from cardd.protocol.cells.screen import Viewing, paint
from cardd.protocol.cells.text import wrap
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
    Scene,
    Seat,
    Text,
)
from cardd.protocol.text import clean


def scene_of(body, **more):
    return Scene(**{"page": "p", "stamp": 1, "title": "Title", "body": body} | more)


def table(players, name="Player", note="bet 20", buttons=("Call", "Fold"), status="Your hand"):
    def seat(n):
        cards = [Card("down" if n else "up", "T", "h", n > 0, id=f"hole-{n}-{i}") for i in (0, 1)]
        labels = Column([Text(text, wrap=False) for text in ("1,000", note, note)], "start")
        return Seat([Row(cards, tight=True), labels], f"{n}{name}", ["D"], n == 1, id=f"seat-{n}")

    board = Row([Card("up", rank, "s", id=f"board-{rank}") for rank in "A2K79"], tight=True)
    center = Column([Text(note, wrap=False), board, Pile(100, "Pot", "💰")])
    controls = Row([Button(label, id=label, pick=Pickable(label[0].lower())) for label in buttons])
    body = Column([Ring([seat(n) for n in range(players)], center), Text(status), controls])
    return scene_of(body, log=Log([Line(f"line {n}") for n in range(60)]))


def drawn(scene, columns=80, rows=24, last=None):
    canvas = Canvas(columns, rows)
    paint(canvas, scene, lay_out(scene, columns, rows, last), Viewing())
    return canvas


SIZES = [(80, 24), (100, 30), (120, 36), (160, 50)]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("players", range(1, 10))
def test_seats_and_board_are_in_sight_and_never_overlap(players, size):
    canvas = drawn(table(players, name="名" * 24, note="three of a kind"), *size)
    places = [p for key, p in canvas.places.items() if key.startswith(("seat", "board"))]
    assert len(places) == players + 5
    for index, place in enumerate(places):
        assert place.within(canvas.area) == place
        for other in places[:index]:
            shared = place.within(other)
            assert shared.width * shared.height == 0
    assert all(p.height >= 3 for key, p in canvas.places.items() if key.startswith("hole"))
    assert "line 59" in canvas.text()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("players", [2, 6, 9])
def test_cards_stay_put_as_words_and_buttons_change(players, size):
    def cards(canvas):
        return {k: p for k, p in canvas.places.items() if k.startswith(("hole", "board"))}

    first = table(players, note="", buttons=(), status="")
    later = table(players, name="x" * 24, note="three of a kind", status="word " * 20)
    assert cards(drawn(later, *size, lay_out(first, *size))) == cards(drawn(first, *size))


def test_a_button_stays_put_as_the_words_beside_it_change():
    def place(words):
        row = Row([Button("Ready", id="ready"), Text(words, wrap=False)], id="controls")
        return drawn(scene_of(Column([table(2).body, row]))).places["ready"]

    assert place("Waiting for you and Ana.") == place("Waiting for you.")


def test_seats_go_clockwise_from_the_viewer():
    places = drawn(table(9)).places
    x, y = ([getattr(places[f"seat-{n}"], axis) for n in range(9)] for axis in "xy")
    assert x[1] < x[0] < x[8] and y[1] == y[0] == y[8]
    assert y[1] > y[2] > y[3] > y[4] == y[5] < y[6] < y[7] < y[8]
    assert x[2] == x[3] < x[4] < x[5] < x[6] == x[7]


@pytest.mark.parametrize("rank", "23456789T")
def test_a_large_card_has_as_many_pips_as_its_rank(rank):
    number = 10 if rank == "T" else int(rank)
    text = to_text(scene_of(Card("up", rank, "h")), 80, 24)
    assert text.count(f"{number}♥") == 2
    assert text.count("♥") == number + 2


def test_a_larger_window_has_larger_cards_and_the_log_beside():
    small, large = drawn(table(9)), drawn(table(9), 160, 50)
    assert large.places["board-A"].height > small.places["board-A"].height
    assert "line 20" in large.text() and "line 20" not in small.text()


def test_marks_and_the_active_seat_show_without_colour():
    marks = (None, "highlight", "chosen", "target")
    assert len({to_text(scene_of(Card("up", "A", "s", mark=m)), 80, 24) for m in marks}) == 4
    assert "🟢 1Player" in to_text(table(3), 80, 24)


def test_what_is_too_large_does_not_fit_unless_it_scrolls():
    tall = Column([Text(str(n)) for n in range(22)])
    assert not fits(scene_of(tall), 80, 24)
    assert "Too small" in to_text(scene_of(tall), 80, 24)
    assert fits(scene_of(tall), 80, 25)
    assert fits(scene_of(tall, scrolls=True), 80, 24)
    assert not fits(scene_of(Row([Card("down")] * 30)), 80, 24)


def test_a_grid_of_36_cards_fits_with_its_keys():
    keys = "abcdefghijklmnopqrstuvwxyz0123456789"
    grid = Grid([Card("down", id=key, pick=Pickable(key)) for key in keys], 6)
    body = to_text(scene_of(grid), 80, 24).split("\n", 1)[1]
    assert "".join(re.findall(r"\w", body)) == keys


def test_fields_line_up_as_a_form():
    fields = [Field("Seats", "2"), Field("Starting chips", "1000"), Field("Bots", "x", ["x", "y"])]
    lines = to_text(scene_of(Column(fields, "start"), scrolls=True), 80, 24).splitlines()[2:5]
    assert len({re.search(r"\[|‹", line).start() for line in lines}) == 1


def test_paragraphs_wrap_at_a_readable_width_and_bullets_hang():
    page = scene_of(Column([Text("• " + "word " * 40)], "start"), scrolls=True)
    first, second, third = to_text(page, 200, 24).splitlines()[2:5]
    assert first.index("w") == second.index("w") == third.index("w")
    assert len(first.strip()) <= 80


def test_buttons_that_do_not_fit_go_on_to_another_line():
    text = to_text(table(2, buttons=[f"Button number {n}" for n in range(6)]), 80, 24)
    assert all(f"b Button number {n}" in text for n in range(6))


def test_a_crowded_menu_keeps_every_key():
    menu = [Button("A rather long label", id=key, pick=Pickable(key)) for key in "1234567"]
    bottom = to_text(scene_of(Text(""), menu=menu), 80, 24).splitlines()[-1]
    assert re.findall(r"\d", bottom) == list("1234567")


def test_a_long_alert_is_shown_whole():
    alert = " ".join(f"word{n}" for n in range(20))
    assert alert in " ".join(to_text(scene_of(Text(""), alert=alert), 80, 24).split())


def test_writing_over_half_a_wide_character_blanks_the_rest():
    canvas = Canvas(6, 1)
    canvas.put(0, 0, "名名名", Style())
    canvas.put(1, 0, "ab", Style())
    assert canvas.text() == " ab 名"


def test_every_glyph_of_ours_has_a_stand_in():
    page = scene_of(Column([Field("A", "x", ["x"])] * 40), scrolls=True)
    for text in (to_text(table(9), 160, 50), to_text(table(9), 60, 20), to_text(page, 80, 24)):
        for line in text.splitlines():
            assert "?" not in to_ascii(line)


TEXTS = st.text(max_size=60) | st.text("名🟢e\u0301 \x1b\x00\r\u202e", max_size=120)


@given(TEXTS, st.integers(2, 30))
def test_wrapping_loses_nothing_and_keeps_to_the_width(text, cells):
    lines = wrap(clean(text), cells)
    assert "".join(lines).replace(" ", "") == clean(text).replace(" ", "")
    assert all(sum(map(wcswidth, line)) <= cells for line in lines)


@settings(max_examples=150, deadline=None)
@given(TEXTS, st.integers(1, 130), st.integers(1, 40), st.booleans())
def test_any_text_in_any_window_stays_text_within_it(text, columns, rows, scrolls):
    controls = [Button(text, id="b", pick=Pickable(text)), Field(text, text, [text], text, id="f")]
    seat = Seat([Card("up", text, text), Text(text, wrap=False)], text, [text])
    log = Log([Line(text)])
    body = Column([Ring([seat], Pile(1, text, text)), Grid(controls, 2), Text(text), log])
    scene = scene_of(body, title=text, alert=text, menu=controls, log=log, scrolls=scrolls)
    lines = to_text(scene, columns, rows).split("\n")
    assert len(lines) == rows
    for line in lines:
        assert not re.search("[\x00-\x1f\x7f-\x9f\u202e]", line)
        assert to_ascii(line).isascii()
        assert len(to_ascii(line)) == sum(map(wcswidth, line)) <= columns


def test_a_label_that_is_its_own_key_is_shown_once():
    bids = Row([Button(label, id=label, pick=Pickable(label[0])) for label in ("7", "nil")])
    assert "[7]  [n nil]" in to_text(Scene(page="", stamp=0, title="", body=bids), 80, 24)
