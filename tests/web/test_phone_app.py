"""What makes the page behave as an app does: Back, names, chat, cues, drags and amounts."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from msgspec.structs import replace
from playwright.sync_api import expect

from cardd.protocol.scene import (
    Board,
    Button,
    Card,
    Column,
    Field,
    Figure,
    Grid,
    Line,
    Log,
    Motion,
    Pickable,
    Pile,
    Ring,
    Row,
    Scene,
    Seat,
    Stack,
    Text,
    Timer,
    TouchLine,
)
from support.browser import WIDTH, Phone, ScriptedServer, lan_url
from support.cardd_process import CarddProcess
from support.tcp_client import TcpClient

CHAT = Field("Chat", id="room:chat", pick=Pickable("!"))
TABLE = Scene(page="table/T", stamp=1, title="", body=Card("down"), log=Log([]), menu=[CHAT])
SEEN = 600

AN_IPHONE = """
delete CanvasRenderingContext2D.prototype.roundRect;
window.calls = [];
navigator.audioSession = {};
const lock = {release: () => calls.push("asleep")};
navigator.wakeLock = {request: async () => calls.push("awake") && lock};
Object.defineProperty(AudioContext.prototype, "state", {get: () => "interrupted"});
AudioContext.prototype.resume = async () => calls.push("resume");
"""


def test_back_goes_back_a_step_at_a_time_and_leaves_only_from_the_lobby(cardd, phone):
    phone.enter(lan_url(cardd), "Ana")
    phone.new_table("memory", {"table:seats": 1})
    table = phone.state("page")
    phone.press("room:menu")
    phone.control("room:lock").tap()
    phone.page.go_back()
    expect(phone.page.locator("#editor")).to_be_hidden()
    for page in table, "lobby":
        phone.page.go_back()
        phone.wait(page=page)
    phone.press("history")
    phone.press("back")
    phone.page.wait_for_function("() => !history.state?.depth")
    phone.page.go_back()
    assert phone.page.url == "about:blank"
    phone.page.go_forward()


def test_a_device_changes_its_name_enters_a_code_and_goes_back_to_its_first_name(cardd, phone):
    def become(field, text):
        phone.page.fill(field, text)
        phone.page.tap("#enter")

    title = phone.page.locator("h1")
    with TcpClient(cardd, "Bo") as bo:
        code = bo.do("pair")["code"]
    phone.enter(lan_url(cardd), "Ana")
    phone.page.tap("#rename")
    become("#name", "Bo")
    expect(phone.page.locator("#login-error")).to_contain_text("If it is yours, get a code")
    phone.page.tap("#have-code")
    become("#claim", code)
    expect(title).to_contain_text("Bo")
    phone.page.tap("#rename")
    phone.page.tap("#have-code")
    for name in "Cy", "Ana":
        become("#name", name)
        expect(title).to_contain_text(name)
        phone.page.tap("#rename")
    phone.page.tap("#keep-name")
    phone.press("history")


def test_the_name_outlives_cleared_storage_in_a_cookie_that_the_server_sets(cardd, phone):
    with phone.page.expect_response(lambda answer: answer.request.method == "HEAD") as renewal:
        phone.enter(lan_url(cardd), "Zoë; x=1")
    assert "Max-Age=34560000" in renewal.value.header_value("set-cookie")
    phone.page.evaluate("localStorage.clear()")
    phone.page.reload()
    expect(phone.page.locator("h1")).to_have_text("Lobby · Zoë; x=1")


def test_a_host_mends_a_table_from_its_menu(cardd, phone):
    phone.enter(lan_url(cardd), "Ana")
    phone.new_table("holdem", {"option:stack": "5,000", "table:password": "sesame"})
    log = phone.page.locator("#log")
    phone.press("room:menu")
    phone.fill("room:level", "hard")
    phone.press("room:add_bot")
    for widget in "room:menu", "room:remove", "room:remove:Hard bot", "room:menu":
        phone.press(widget)
    phone.page.reload()
    expect(phone.control("room:lock")).to_contain_text("••")
    phone.fill("room:lock", "")
    expect(log).to_contain_text("Ana removed Hard bot.")
    expect(log).not_to_contain_text("password off")
    phone.page.go_back()
    phone.wait(page="lobby")
    phone.press("new/holdem")
    expect(phone.control("option:stack")).to_have_text("5,000")
    expect(phone.control("table:password")).to_be_hidden()


def test_a_full_tables_password_leads_to_watching_its_chat_and_its_rematch(cardd, phone):
    said = "🇩🇪 👍🏽 👩\u200d👩\u200d👧"
    with TcpClient(cardd, "Bo") as bo:
        room = bo.do("create", game="triad", bots=["easy"], password="sesame")["room"]
        phone.enter(f"{lan_url(cardd)}t/{room}", "Ana")
        phone.fill("password", "sesame")
        phone.wait(page=f"table/{room}")
        bo.do("chat", room=room, text=said)
        expect(phone.page.locator("#log")).to_contain_text(said)
        bo.do("resign", room=room)
        rematch = bo.do("rematch", room=room)["room"]
        phone.control("room:follow").tap()
        phone.wait(page=f"table/{rematch}")


def test_chat_is_marked_until_it_is_read_and_outlasts_the_log(phone):
    server, unread = ScriptedServer(phone, TABLE), phone.page.locator("[data-unread]")
    server.show(replace(TABLE, log=Log([Line("» Ana: mine")], 1)))
    assert unread.count() == 0
    server.show(replace(TABLE, log=Log([Line("» Ana: mine"), Line("» Bo: hello")], 1)))
    server.show(replace(TABLE, log=Log([Line("A move.")] * 100, 100)))
    assert unread.count() == 1
    phone.after(SEEN).control(CHAT.id).tap()
    expect(phone.page.locator("#chat p")).to_have_text(["Ana: mine", "Bo: hello"])
    assert unread.count() == 0


def test_sideways_the_log_follows_while_buttons_come_and_go(phone):
    phone.turn_sideways()
    server = ScriptedServer(phone, TABLE)
    for step in range(1, 6):
        buttons = [Button("Target", id=f"b{n}", pick=Pickable()) for n in range(7 * (step % 2))]
        lines = [Line(f"Line {n}.") for n in range(30 * step)][-100:]
        server.show(replace(TABLE, body=Column([Card(), Row(buttons)]), log=Log(lines, 30)))
        expect(phone.page.locator("#log p").last).to_be_in_viewport()


def test_a_tap_that_gets_no_answer_gives_a_sign(phone):
    call = Button("Call", id="call", pick=Pickable())
    server = ScriptedServer(phone, replace(TABLE, body=Column([Card(), call])))
    phone.control("call").tap()
    expect(phone.page.locator("#waiting")).to_be_visible()
    server.cut()
    phone.control("call").tap()
    expect(phone.page.locator("#alert")).to_contain_text("Not connected")


def test_a_long_name_leaves_a_tables_numbers_on_the_screen(phone):
    rows = [["#", "Player", "Rating", "Games", "Won"], ["1", "W" * 24, "1000", "1000", "999"]]
    cells = [Text(text, wrap=False, numeric=at != 1) for row in rows for at, text in enumerate(row)]
    ScriptedServer(phone, replace(TABLE, body=Grid(cells, 5, headed=True), scrolls=True))
    last = phone.page.get_by_text("999").bounding_box()
    assert last["x"] + last["width"] <= WIDTH


def test_on_an_iphone_the_turn_has_its_cues(phone):
    phone.page.add_init_script(AN_IPHONE)
    server = ScriptedServer(phone, TABLE)
    phone.page.evaluate("void (flash.animate = () => calls.push('flash'))")
    assert phone.page.evaluate("[navigator.audioSession.type, calls.splice(0)]") == [
        "playback",
        ["resume", "awake"],
    ]
    server.show(replace(TABLE, your_turn=True))
    server.show(replace(TABLE, over=True))
    assert phone.page.evaluate("calls") == ["flash", "resume", "asleep"]


def test_the_tip_goes_away_and_a_played_card_stays_to_be_read(phone):
    card = Figure("Ant", id="card", detail=[Line("It digs.")], words="Ant")
    server, detail = ScriptedServer(phone, replace(TABLE, body=card)), phone.page.locator("#detail")
    expect(detail).to_contain_text("Press and hold")
    phone.after(8000)
    expect(detail).to_be_hidden()
    played = Motion("hold", seconds=1, stand_ins=[replace(card, mark="chosen")], essential=True)
    server.show(replace(server.scene, motions=[played]))
    assert phone.after(3000).state("moving") == "false"
    expect(detail).to_have_text("It digs.")


def test_a_long_run_of_motions_keeps_its_pace(phone):
    server = ScriptedServer(phone, TABLE)
    server.show(replace(TABLE, motions=[Motion("hold", seconds=1, essential=True)] * 8))
    server.show(TABLE)
    assert phone.after(7500).state("moving") == "true"
    assert phone.after(700).state("moving") == "false"


def test_a_browser_gets_the_wording_for_touch(phone):
    log = Log([TouchLine("8/4 (q u)", "normal", "8/4"), TouchLine("The letters.", "quiet", "")])
    body = Column([Text("Press Enter.", touch=""), Text("", touch="Tap.")])
    ScriptedServer(phone, replace(TABLE, body=body, log=log))
    expect(phone.page.locator("#log p")).to_have_text(["8/4"])
    expect(phone.page.locator("#page")).to_have_text("Tap.")


@pytest.mark.parametrize("phone", [{"desktop": False}, {"desktop": True}], indirect=True)
def test_keys_are_shown_only_where_there_is_a_keyboard(phone):
    ScriptedServer(phone, replace(TABLE, body=Button("Fold", id="fold", pick=Pickable("f"))))
    on_a_desktop = phone.page.viewport_size["width"] > WIDTH
    assert phone.control("fold").locator("kbd").is_visible() == on_a_desktop


def board(**marks):
    stacks = [
        Stack(0 if name == "up7" else 2, "dark", grows=grows, id=name, mark=marks.get(name))
        for grows in ("down", "up")
        for name in (f"{grows}{at}" for at in range(12))
    ]
    for stack in stacks:
        stack.pick = Pickable(futile=stack.mark in (None, "chosen"))
    return replace(TABLE, body=Board(stacks))


def test_a_counter_is_dragged_and_a_near_miss_counts(phone):
    server, mouse = ScriptedServer(phone, board(up1="highlight")), phone.page.mouse
    end = phone.target("up6")
    mouse.move(*phone.target("up1").middle)
    mouse.down()
    mouse.move(*phone.target("up3").middle)
    server.answer(board(up1="chosen", up6="target"))
    mouse.move(end.x + end.width + 8, end.middle[1])
    mouse.up()
    assert server.picked() == ["up1", "up6"]


def test_a_tap_on_ones_own_counters_is_never_taken_for_the_target_beside_them(phone):
    server = ScriptedServer(phone, board(up1="chosen", up6="target"))
    target = phone.target("up6")
    phone.page.touchscreen.tap(target.x - 5, target.middle[1])
    assert server.picked() == ["up5"]


def poker(*bets, **fields):
    seats = [
        Seat(
            [Row([Card("down")]), Column([Pile(bet, id=f"bet{at}", bet=True)], steady=True)],
            name=f"P{at}",
            active=at == 0,
        )
        for at, bet in enumerate(bets)
    ]
    amount = Field("Raise by", limits=(20, 100_000), id="raise", pick=Pickable())
    pot = Button("Pot", id="pot", amount=350, pick=Pickable("p"))
    body = Column([Ring(seats, Pile(9, id="pots")), Row([amount, pot])])
    return replace(TABLE, body=body, **fields)


def test_a_bet_is_sized_by_a_preset_or_the_slider_with_no_keyboard(phone):
    server, send = ScriptedServer(phone, poker(0, 0)), phone.page.locator("#send")
    assert phone.control("pot").count() == 0
    phone.control("raise").tap()
    expect(phone.page.locator("#entry")).not_to_be_focused()
    expect(send).to_have_text("Raise by 20")
    phone.page.fill("#slider", "1000")
    expect(send).to_have_text("Raise by 100,000")
    phone.page.tap("#presets button")
    phone.page.tap("#more")
    send.tap()
    assert server.picked() == ["raise"] and server.picks[0]["text"] == "370"


def moving_layer(phone):
    return phone.page.evaluate("moving.toDataURL()")


@pytest.mark.parametrize("phone", [{"motions": True}], indirect=True, ids=["motions"])
def test_bets_slide_to_the_pot_together_and_a_ring_runs_down(phone):
    server = ScriptedServer(phone, poker(5, 5, 5, 5))
    blank = moving_layer(phone)
    slides = [Motion("move", f"bet{at}", "pots", Pile(5, bet=True)) for at in range(4)]
    server.show(poker(0, 0, 0, 0, motions=slides))
    assert moving_layer(phone.after(200)) != blank
    assert moving_layer(phone.after(350)) == blank
    server.show(poker(0, 0, 0, 0, timers=[Timer("P0", 8, 0, allowed=8)]))
    assert len({blank, moving_layer(phone), moving_layer(phone.after(1000))}) == 3


def test_the_big_screen_asks_only_for_the_servers_password_and_then_follows_the_room(
    tmp_path, browser
):
    screen = Phone(browser, desktop=True)
    with screen.context, CarddProcess(tmp_path, "--password", "sesame") as cardd:
        screen.page.goto(f"{lan_url(cardd)}screen")
        screen.page.fill("#password", "sesame")
        expect(screen.page.locator("#name")).to_be_hidden()
        screen.page.keyboard.press("Enter")
        expect(screen.page.locator("#page .qr")).to_be_visible()
        with TcpClient(cardd, "Bo", password="sesame") as bo:
            room = bo.do("create", game="holdem", bots=["easy"])["room"]
            screen.wait(page=f"table/{room}")
            expect(screen.page.locator("#invitation")).to_contain_text(f":{cardd.port}")
            expect(screen.page.locator("#description")).to_contain_text("Bo")
            told = screen.page.locator("#description, #log").all_text_contents()
            assert not re.search("holding|You were", " ".join(told))
            assert (screen.errors, screen.page.locator("button:visible").count()) == ([], 0)


def test_axe_finds_nothing_serious(cardd, phone):
    faults = {}

    def scan():
        for fault in Axe().run(phone.page).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults[phone.state("page"), fault["id"]] = [one["html"] for one in fault["nodes"]]

    phone.page.goto(lan_url(cardd))
    scan()
    phone.enter(lan_url(cardd), "Ana")
    scan()
    phone.press("new/pikcards")
    scan()
    for widget in "submit", "room:fill", "room:menu", "room:rules", "room:back":
        phone.press(widget)
        scan()
    phone.control("room:chat").tap()
    scan()
    assert faults == {}
