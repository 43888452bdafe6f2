"""The host's powers over a table, rematches, and the promise about chance."""

import hashlib

import trio.testing

from cardd.server.pages.lobby import LobbyPage
from support.wire import Client

ENDLESS = {"endless": True}


def names(client):
    return [seat["name"] for seat in client.update["seats"]]


async def test_seats_are_kept_for_the_invited(server):
    code, ana = await server.table("ana", seats=3, invite=["BO"])
    bo, cy, di = [await server.player(name) for name in ("bo", "cy", "di")]
    await cy.do("join", room=code)
    refusal = await di.refused("join", room=code)
    assert refusal[0] == "room_full" and "invited" in refusal[1]
    assert (await ana.refused("add_bot", room=code))[0] == "room_full"
    assert ana.update["invited"] == ["BO"]
    await ana.do("remove", room=code, name="bo")
    await ana.do("invite", room=code, name="di")
    assert (await bo.refused("join", room=code))[0] == "room_full"
    await di.do("join", room=code)
    assert (di.update["status"], di.update["invited"]) == ("playing", [])


async def test_a_password_keeps_out_players_and_spectators_but_not_the_invited(server, tmp_path):
    code, ana = await server.table("ana", seats=3, password="swordfish", invite=["bo"])
    cy = await server.player("cy")
    assert (await cy.do("list"))["rooms"][0]["locked"]
    assert await cy.refused("join", room=code, watch=True) == (
        "password",
        "That table has a password.",
    )
    assert (await cy.refused("join", room=code, password="Swordfish"))[0] == "password"
    assert (await cy.refused("chat", room=code, text="hi"))[0] == "not_allowed"
    await cy.do("join", room=code, watch=True, password="swordfish")
    await (await server.player("cy")).do("join", room=code, watch=True)
    await (await server.player("bo")).do("join", room=code)
    assert all(b"swordfish" not in file.read_bytes() for file in tmp_path.glob("cardd.*"))

    await ana.do("lock", room=code)
    await (await server.player("di")).do("join", room=code)


async def test_guessing_at_a_password_is_slowed(mock_clock, server):
    code, _ = await server.table("ana", seats=2, password="right")
    bo = await server.player("bo")
    codes = [(await bo.refused("join", room=code, password="wrong"))[0] for _ in range(6)]
    assert codes == ["password"] * 5 + ["rate_limited"]


async def test_the_host_removes_a_bot_and_a_player_who_stays_out_until_invited(server):
    code, ana, bo = await server.table("ana", "bo", seats=4, bots=["random"])
    assert (await bo.refused("remove", room=code, name="ana"))[0] == "not_allowed"
    await ana.do("remove", room=code, name="random bot")
    await ana.do("remove", room=code, name="Bo")
    assert names(ana) == ["ana", None, None, None]
    assert (await bo.next(type="error", room=code))["code"] == "kicked"
    assert (await bo.refused("join", room=code, watch=True))[0] == "kicked"
    await ana.do("invite", room=code, name="bo")
    await bo.do("join", room=code)


async def test_a_player_removed_in_play_hears_no_more_and_a_bot_plays_on(server):
    code, ana, bo = await server.table("ana", "bo", bots=["random"], options=ENDLESS)
    assert "cannot go on" in (await ana.refused("remove", room=code, name="Random bot"))[1]
    await ana.do("remove", room=code, name="bo")
    await bo.sync()
    bo.inbox.clear()
    await ana.act(do="guess", digit=0)
    await ana.my_turn()
    await bo.sync()
    assert bo.inbox == []


async def test_a_bot_is_removed_from_holdem_and_another_added(server):
    code, ana = await server.table("ana", game="holdem", bots=["easy", "easy"])
    await ana.do("remove", room=code, name="Easy bot 2")
    await ana.do("add_bot", room=code, level="hard")
    assert names(ana) == ["ana", "Easy bot", "Easy bot 2", "Hard bot"]


async def test_a_rematch_is_one_new_room_with_the_same_players(server):
    code, ana, bo = await server.table(
        "ana", "bo", bots=["random"], options={"digits": 9} | ENDLESS
    )
    assert (await bo.refused("rematch", room=code))[0] == "not_allowed"
    await ana.do("end", room=code)
    again = (await bo.do("rematch", room=code))["room"]
    await ana.sync()
    assert ana.update["rematch"] == again != code
    assert (await (await server.player("cy")).refused("join", room=again))[0] == "room_full"
    assert (await ana.do("rematch", room=code))["room"] == again
    assert (names(ana), ana.update["status"]) == (["bo", "ana", "Random bot"], "playing")
    assert len((await bo.my_turn())["legal"]) == 10


async def test_the_secret_is_promised_before_any_entropy_and_shown_only_at_the_end(server):
    ana = await server.player("ana")
    joined = await ana.do("create", game="guess", bots=["random"], entropy=7, options=ENDLESS)
    promised = ana.welcome["next_commitment"]
    assert ana.update["fairness"] == {"commitment": promised, "verifiable": True, "secret": None}
    assert joined["next_commitment"] != promised
    await ana.do("end", room=joined["room"])
    assert hashlib.sha256(bytes.fromhex(ana.update["fairness"]["secret"])).hexdigest() == promised


async def test_each_players_entropy_changes_the_deal(server, monkeypatch):
    monkeypatch.setattr("cardd.server.rooms.client.new_secret", lambda: bytes(32))
    ana, bo, deals = await server.player("ana"), await server.player("bo"), []
    for first, second in ((1, 1), (1, 1), (2, 1), (1, 2)):
        code = (await ana.do("create", game="holdem", seats=2, entropy=first))["room"]
        await bo.do("join", room=code, entropy=second)
        deals.append(tuple(bo.update["view"]["cards"]))
    assert deals[0] == deals[1] and len(set(deals)) == 3


async def test_a_code_carries_a_name_to_a_second_device_once(server):
    first = await server.player("ana")
    code = (await first.do("pair"))["code"]
    second = await server.connect().do("hello", protocol=1, claim=code.lower(), token="t" * 32)
    assert second["name"] == "ana"
    assert (await server.connect().refused("hello", protocol=1, claim=code))[0] == "bad_token"
    for token in ("t" * 32, first.welcome["token"]):
        assert (await server.connect().do("hello", protocol=1, token=token))["name"] == "ana"


async def test_players_keep_a_table_going_while_its_host_is_gone(server):
    host = await server.player("host")
    code = (await host.do("create", game="guess", seats=3, watch=True))["room"]
    bo = await server.player("bo", scenes=True)
    await bo.do("join", room=code)
    assert (await bo.refused("add_bot", room=code))[0] == "not_allowed"
    await host.close()
    await bo.sync()
    await bo.do("typed", text="add a bot")
    await bo.do("typed", text="start")
    assert bo.scene["your_turn"]


async def test_a_rematch_that_was_abandoned_can_be_offered_again(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await ana.do("end", room=code)
    first = (await ana.do("rematch", room=code))["room"]
    await ana.do("leave", room=first)
    assert (await bo.do("rematch", room=code))["room"] not in (code, first)


async def test_removing_opponents_wins_no_rating(server):
    code, ana, _ = await server.table("ana", "bo", game="holdem")
    await ana.do("remove", room=code, name="bo")
    assert ana.update["status"] == "over"
    assert not (await server.service.lobby.store.table(code)).rated


async def test_a_password_is_the_same_at_every_door(server):
    code, _ = await server.table("ana", seats=3, password="password 1 ")
    bo = await server.player("bo", scenes=True)
    for line in (f"join {code}", "password 1"):
        await bo.do("typed", text=line)
    assert bo.scene["page"] == f"table/{code}"


def fail(*_):
    raise ValueError("a bug")


async def test_a_fault_in_one_screen_or_stream_stays_there(server, monkeypatch, caplog):
    draw = LobbyPage.draw
    await server.player("in the lobby", scenes=True)
    monkeypatch.setattr("cardd.server.pages.lobby.LobbyPage.draw", fail)
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    monkeypatch.setattr("cardd.server.pages.lobby.LobbyPage.draw", draw)
    watcher = await server.player("cy", scenes=True)
    await watcher.do("join", room=code, watch=True)
    monkeypatch.setattr("cardd.server.pages.table.TablePage.on_chat", fail)
    await ana.do("chat", room=code, text="hi")

    ours, theirs = trio.testing.memory_stream_pair()
    theirs.send_stream.send_all_hook = fail
    server.service.accept(theirs, "127.0.0.1")
    await Client(ours).send("ping")
    await ana.act(do="guess", digit=0)
    await bo.act(do="guess", digit=0)
    for line in ("lobby cannot be shown", "cannot be shown to cy", "A connection failed"):
        assert line in caplog.text
