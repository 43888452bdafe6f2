"""The big screen, as its client meets it."""

from cardd.protocol.scene import Card, pickables, read_scene, walk
from cardd.server.pages.big_screen import SECONDS_A_VIEW


async def big_screen(server):
    screen = server.connect()
    assert (await screen.do("hello", protocol=1, screen=True))["name"] == ""
    return screen


async def shown(screen):
    await screen.do("open", page="screen")
    await screen.sync()
    return read_scene(screen.scene)


async def test_it_shows_a_table_with_no_hidden_card_and_can_do_nothing(server):
    screen = await big_screen(server)
    assert (await shown(screen)).page == "screen"
    code, ana, _ = await server.table("ana", "bo", game="holdem", seats=2)
    scene = await shown(screen)
    faces = {card.face for card in walk(scene.body) if isinstance(card, Card)}
    assert (scene.page, pickables(scene)) == (f"table/{code}", []) and "up" not in faces
    for kind, fields in {
        "join": {"room": code},
        "chat": {"room": code, "text": "hi"},
        "create": {"game": "guess"},
        "typed": {"text": "lobby"},
        "pair": {},
    }.items():
        assert (await screen.refused(kind, **fields))[0] == "not_allowed"
    await screen.do("open", page=f"join/{code}")
    await ana.sync()
    assert [seat["name"] for seat in ana.update["seats"]] == ["ana", "bo"]


async def test_it_leaves_out_what_has_a_password_or_is_not_being_played(server):
    screen = await big_screen(server)
    await server.table("cy", bots=["random"], password="sesame", options={"endless": True})
    _, di = await server.table("di", bots=["random"], options={"endless": True})
    await di.close()
    code, ana, _ = await server.table("ana", "bo")
    await ana.do("create_tournament", game="holdem", format="freezeout", password="sesame")
    assert (await shown(screen)).page == f"table/{code}"
    await ana.do("lock", room=code, password="sesame")
    assert (await shown(screen)).page == "screen"


async def test_a_tournaments_clock_and_tables_come_in_turn(mock_clock, server, wait):
    screen, ana = await big_screen(server), await server.player("ana")
    made = await ana.do("create_tournament", game="holdem", format="freezeout", bots=["easy"])
    assert (await shown(screen)).qr.label.endswith(f"/t/{made['code']}")
    await ana.do("start_tournament", tournament=made["code"])
    room = (await ana.next(type="joined"))["room"]
    pages = set()
    for _ in range(2):
        await wait(SECONDS_A_VIEW / 2)
        await shown(screen)
        await wait(SECONDS_A_VIEW / 2)
        pages.add((scene := await shown(screen)).page)
        assert scene.timers[-1].name == "Level 1"
    assert pages == {f"screen/{made['code']}", f"table/{room}"}
