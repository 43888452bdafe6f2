"""The page around the games: getting in, coming back, motions and other people's text."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from cardd.protocol.scene import Button, Card, Motion, Pickable, Row, Scene
from support.browser import ScriptedServer, lan_url
from support.cardd_process import CarddProcess
from support.tcp_client import TcpClient

with_motions = pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])


def sit_down(phone, server, game, fields):
    phone.enter(lan_url(server), "Ana")
    phone.new_table(game, fields)
    phone.wait(turn="true", moving="false")


def play_alone(phone, server):
    sit_down(phone, server, "memory", {"table:seats": 1, "option:pairs": 3})


def move(phone):
    with phone.next_scene():
        phone.touch(phone.moves()[0])


def pixels(phone):
    return phone.page.evaluate("document.querySelector('#moving').toDataURL()")


def test_plain_http_on_a_lan_is_enough(cardd, phone):
    play_alone(phone, cardd)
    withheld = "[isSecureContext, 'subtle' in crypto, 'clipboard' in navigator]"
    assert phone.page.evaluate(withheld) == [False, False, False]
    move(phone)
    expect(phone.page.locator("#prompt")).to_contain_text("second card")


def test_tls_and_a_password(tmp_path, phone):
    with CarddProcess(tmp_path, "--tls", "--password", "sesame") as cardd:
        phone.page.goto(lan_url(cardd, "https"))
        phone.page.fill("#name", "Ana")
        phone.page.tap("#enter")
        phone.page.fill("#password", "sesame")
        phone.page.tap("#enter")
        phone.wait(page="lobby")
        assert lan_url(cardd, "wss") + "ws" in phone.requests
        phone.page.reload()
        phone.wait(page="lobby")
        assert "sesame" not in phone.page.evaluate("JSON.stringify(localStorage)")
        phone.page.close()


def test_a_cards_detail_covers_nothing_of_the_table(cardd, phone):
    sit_down(phone, cardd, "pikcards", {"table:bots": 1})
    table, detail = phone.page.locator("main").bounding_box(), phone.page.locator("#detail")
    expect(detail).to_contain_text("Press and hold")
    for card in [move for move in phone.moves() if move.id.startswith("hand-")]:
        with phone.next_scene():
            phone.touch(card)
        expect(detail).to_contain_text("Energy")
        box = detail.bounding_box()
        assert box["y"] + box["height"] <= table["y"]
        assert phone.page.locator("main").bounding_box() == table
    detail.tap()
    expect(detail).to_be_hidden()


def test_a_reload_is_back_in_the_seat(cardd, phone):
    play_alone(phone, cardd)
    move(phone)
    phone.wait(moving="false")
    table, moves = phone.state("page"), phone.moves()
    phone.page.reload()
    phone.wait(page=table, turn="true", moving="false")
    assert phone.moves() == moves
    expect(phone.page.locator("#name")).to_be_hidden()


def test_play_goes_on_after_a_crash_of_the_server(cardd, phone):
    play_alone(phone, cardd)
    move(phone)
    phone.wait(moving="false")
    table, moves, notice = phone.state("page"), phone.moves(), phone.page.locator("#connection")
    with phone.next_scene():
        cardd.stop(kill=True)
        expect(notice).to_contain_text("Reconnecting")
        cardd.start()
    expect(notice).to_be_hidden()
    phone.wait(page=table, turn="true", moving="false")
    assert phone.moves() == moves
    move(phone)
    expect(phone.page.locator("#prompt")).not_to_contain_text("second card")
    # The browser itself reports each attempt that found no server.
    phone.errors[:] = [error for error in phone.errors if "WebSocket connection to" not in error]


def test_the_title_tells_when_it_is_your_turn(cardd, phone):
    with TcpClient(cardd, "Bo") as bo:
        room = bo.do("create", game="holdem", seats=2)["room"]
        phone.enter(f"{lan_url(cardd)}t/{room}", "Ana")
        yours, not_yours = re.compile("Your turn"), re.compile(f"^(?!.*Your turn).*{room}")
        if (update := bo.look())["legal"]:
            expect(phone.page).to_have_title(not_yours)
            bo.do("act", room=room, turn=update["turn"], action={"do": "call"})
            expect(phone.page).to_have_title(yours)
        else:
            expect(phone.page).to_have_title(yours)
            phone.wait(moving="false")
            phone.press("call")
            expect(phone.page).to_have_title(not_yours)


@with_motions
def test_a_long_pause_flings_no_card(phone):
    places = Row([Card("empty", id="from"), Card("empty", id="to")])
    server = ScriptedServer(phone, Scene(page="table/T", stamp=0, title="", body=places))
    flight = Motion("move", "from", "to", Card("down"))
    server.show(replace(server.scene, motions=[flight]))
    at_the_start = pixels(phone)
    phone.page.clock.fast_forward("10:00")
    on_its_way = pixels(phone)
    assert len({at_the_start, on_its_way, pixels(phone.after(50))}) == 3
    assert phone.state("moving") == "true"
    assert phone.after(200).state("moving") == "false"


@with_motions
def test_a_tap_on_moving_cards_only_skips_them(phone):
    card = Card("down", id="card", pick=Pickable())
    server = ScriptedServer(phone, Scene(page="table/T", stamp=0, title="", body=card))
    server.show(replace(server.scene, motions=[Motion("flip", target="card", seconds=2)]))
    phone.after(1000).touch(phone.target("card"))
    assert (server.picked(), phone.state("moving")) == ([], "false")


def test_markup_in_names_and_chat_stays_text(cardd, phone):
    own, other = "<i>Ana</i>", "<img src=x>&amp;"
    said, heard = "<b>hello</b> &lt;", "</p><script>alert(1)</script><img src=x onerror=alert(2)>"
    markup = phone.page.locator("body :is(i, b, img, p script)")
    with TcpClient(cardd, other, token="t" * 32) as friend:
        room = friend.do("create", game="holdem", seats=2)["room"]
        phone.enter(lan_url(cardd), own)
        expect(phone.page.locator("h1")).to_contain_text(own)
        expect(phone.page.locator("main")).to_contain_text(other)
        assert markup.count() == 0
        phone.press(f"join/{room}")
        phone.wait(page=f"table/{room}", moving="false")
        phone.fill("room:chat", said)
        friend.do("chat", room=room, text=heard)
        expect(phone.page.locator("#log")).to_contain_text(said)
        expect(phone.page.locator("#log")).to_contain_text(f"{other}: {heard}")
        expect(phone.page.locator("main")).to_contain_text(other)
        assert markup.count() == 0


@with_motions
def test_a_rematch_waits_until_the_end_has_been_seen(phone):
    playing = Scene(page="table/T", stamp=0, title="", body=Card(), prompt="Go.", your_turn=True)
    rematch = Button("Rematch", id="rematch", pick=Pickable())
    over = replace(playing, prompt="You win.", your_turn=False, over=True, menu=[rematch])
    ScriptedServer(phone, playing).show(replace(over, motions=[Motion("hold", seconds=1)]))
    expect(phone.control("rematch")).to_be_hidden()
    expect(phone.page.locator("#prompt")).to_be_empty()
    phone.skip_motions()
    expect(phone.control("rematch")).to_be_visible()


def test_the_leaderboard_marks_its_game(cardd, phone):
    phone.enter(lan_url(cardd), "Ana")
    phone.press("leaderboard")
    phone.press("leaderboard/triad")
    expect(phone.page.locator("[aria-current]")).to_have_text(re.compile("^Triad"))
