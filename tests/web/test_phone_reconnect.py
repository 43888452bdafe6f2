"""What survives a lost connection or a reload: the page, its state, typed text and the name."""

from msgspec.structs import replace
from playwright.sync_api import expect

from cardd.protocol.scene import Card, Column, Field, Pickable, Scene, Text
from support.browser import ScriptedServer, lan_url

CHAT = Field("Chat", id="room:chat", pick=Pickable("!"))
TABLE = Scene(page="table/T", stamp=1, title="", body=Card("down"), menu=[CHAT])

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError"); }});
}"""


def form(state):
    seats = Field("Seats", state, ["2", "3"], id="seats", pick=Pickable())
    body = Column([*[Text("A line.")] * 60, seats, Field("Invite", id="invite", pick=Pickable())])
    return Scene(page=f"new/game?seats={state}", stamp=0, title="", body=body, scrolls=True)


def type_in(phone, widget, text):
    phone.control(widget).tap()
    phone.page.fill("#entry", text)


def say(phone, text):
    type_in(phone, CHAT.id, text)
    phone.page.tap("#send")


def texts(server):
    server.picked()
    return [pick["text"] for pick in server.picks]


def test_lines_typed_during_a_cut_are_sent_once_it_is_over(phone):
    server = ScriptedServer(phone, TABLE)
    server.cut()
    say(phone, "still here")
    expect(phone.page.locator("#alert")).to_contain_text("will be sent")
    say(phone, "are you?")
    server.scene = replace(TABLE, stamp=2)
    server.reconnect()
    assert texts(server) == ["still here", "are you?"]
    expect(phone.page.locator("#alert")).to_be_hidden()


def test_a_line_that_may_be_lost_is_given_back_and_not_sent_twice(phone):
    server = ScriptedServer(phone, TABLE)
    say(phone, "good game")
    assert texts(server) == ["good game"]
    server.cut()
    server.reconnect()
    expect(phone.page.locator("#entry-error")).to_contain_text("may not have been sent")
    expect(phone.page.locator("#entry")).to_have_value("good game")
    assert texts(server) == ["good game"]


def test_a_line_is_not_sent_to_another_page_and_waits_in_its_field(phone):
    server = ScriptedServer(phone, TABLE)
    server.cut()
    say(phone, "only for this table")
    server.scene = replace(TABLE, page="table/OTHER")
    server.reconnect()
    expect(phone.page.locator("#alert")).to_contain_text("not sent")
    assert texts(server) == []
    server.show(TABLE)
    phone.after(1000).control(CHAT.id).tap()
    expect(phone.page.locator("#entry")).to_have_value("only for this table")


def test_a_change_of_state_keeps_the_scroll_and_the_focus(phone):
    server = ScriptedServer(phone, form("2"))
    phone.control("seats").focus()
    scrolled = "document.getElementById('page').scrollTop"
    assert (before := phone.page.evaluate(scrolled)) > 0
    phone.control("seats").select_option("3")
    server.answer(form("3"))
    assert (phone.page.evaluate(scrolled), phone.page.url) == (before, server.URL)
    expect(phone.control("seats")).to_be_focused()
    server.show(replace(form("3"), page="new/other"))
    assert phone.page.evaluate(scrolled) == 0


def test_the_last_address_is_reopened_and_half_typed_text_stays(phone):
    server = ScriptedServer(phone, form("2"))
    server.show(form("3"))
    type_in(phone.after(1000), "invite", "Bo, Cl")
    server.cut()
    server.reconnect()
    expect(phone.page.locator("#entry")).to_be_focused()
    expect(phone.page.locator("#entry")).to_have_value("Bo, Cl")
    phone.page.reload()
    phone.wait(page="new/game")
    assert server.opened == ["lobby", "new/game?seats=3", "new/game?seats=3"]


def test_a_real_form_survives_a_reload(cardd, phone):
    phone.enter(lan_url(cardd), "Ana")
    phone.press("new/holdem")
    phone.fill("table:seats", 4)
    phone.fill("table:password", "sesame")
    assert "sesame" not in phone.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    phone.page.reload()
    expect(phone.control("table:seats")).to_have_value("4")
    expect(phone.control("table:password")).to_have_text("••••••")


def test_where_storage_is_blocked_a_reload_keeps_the_name_and_the_seat(phone):
    phone.page.add_init_script(BLOCK_STORAGE)
    server = ScriptedServer(phone, TABLE)
    token, server.token = server.token, None
    phone.page.reload()
    phone.wait(page=TABLE.page)
    assert (server.token, server.opened[-1]) == (token, TABLE.page)
