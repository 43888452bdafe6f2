"""A room changes hands at the worst moment: a request is stored, and nobody has heard so."""

import msgpack
import pytest
import trio

from cardd.core.games.backgammon import Backgammon
from cardd.server.cluster import leases as database
from cardd.server.rooms import moves
from support.postgres import cluster, database_url  # noqa: F401
from support.wire import serving

# ruff: noqa: F811


@pytest.fixture
async def servers(database_url):
    async with serving(database_url, Backgammon()) as a, serving(database_url, Backgammon()) as b:
        yield a, b


@pytest.fixture(params=["stored", "lost"])
def break_next_save(request, monkeypatch):
    store, due = database._store, []

    def breaking(link, server, batch):
        if not (due and any(write.lease for write in batch)):
            return store(link, server, batch)
        due.pop()
        if request.param == "stored":
            store(link, server, batch)
        link.cut()
        return link.execute("SELECT 1")

    monkeypatch.setattr(database, "_store", breaking)
    yield lambda: due.append(True)
    assert not due


@pytest.mark.parametrize("door", [0, 1], ids=["at the owner", "elsewhere"])
async def test_each_request_counts_once_and_is_granted(servers, break_next_save, door):
    maker = await servers[0].player("ana")
    room = (await maker.do("create", game="backgammon", options={"match": 25}, seats=2))["room"]
    ana, bo, cy = [await servers[door].player(name) for name in ("ana", "bo", "cy")]
    await ana.do("join", room=room)
    await cy.do("join", room=room, watch=True)

    async def do(client, type, **fields):
        break_next_save()
        await client.do(type, room=room, **fields)

    await do(bo, "join")
    await do(ana, "remove", name="cy")
    await do(ana, "chat", text="Good luck")
    await do(ana, "pause")
    await do(ana, "resume")
    await bo.do("join", room=room)
    mover = ana if ana.update["legal"] else bo
    await do(mover, "act", turn=mover.update["turn"], action=mover.update["legal"][0])
    await do(ana, "resign")
    await do(ana, "end")
    lobby = servers[0].service.lobby
    stored = map(lobby.catalog["backgammon"].codec.decode_move, await lobby.store.moves(room, 1))
    actions = [move.action if isinstance(move.action, str) else "act" for move in stored]
    assert actions == ["resume", "act", "resign", "end"]
    stored_chat = msgpack.unpackb(await lobby.store.chat(room))
    assert [text for speaker, text, _ in stored_chat if speaker] == ["Good luck"]
    assert sum(len(update["events"]) for update in ana.take("update")) == ana.update["seq"]


async def test_a_start_and_a_new_bot_count_once(servers, break_next_save):
    ana = await servers[0].player("ana")
    room = (await ana.do("create", game="guess", seats=4))["room"]
    for request in ("add_bot", "start"):
        break_next_save()
        await ana.do(request, room=room)
    assert (ana.update["status"], len(ana.update["seats"])) == ("playing", 2)


async def test_a_long_outage_is_told_and_then_every_room_goes_on(
    database_url, cluster, monkeypatch
):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.5)
    async with serving(database_url, idle_timeout=3) as server:
        room, ana, _ = await server.table("ana", "bo", options={"endless": True})
        cy = await server.player("cy")
        deserted = (await cy.do("create", game="guess", seats=2))["room"]
        await cy.close()
        cluster.stop(crash=True)
        move = {"room": room, "turn": 1, "action": {"do": "guess", "digit": 0}}
        assert (await ana.refused("act", **move))[0] == "storage"
        assert "cannot reach its database" in await server.service._ailment()
        await trio.to_thread.run_sync(cluster.start)
        with trio.fail_after(30):
            while (await ana.ask("act", **move))["type"] != "ok":
                await trio.sleep(0.1)
            while not (await server.service.lobby.store.table(deserted)).is_closed:
                await trio.sleep(0.1)


async def test_a_move_is_answered_once_if_the_plan_that_it_sets_off_loses_the_room(
    servers, break_next_save, monkeypatch
):
    room, *players = await servers[0].table("ana", "bo", game="holdem")
    first, second = sorted(players, key=lambda player: not player.update["legal"])
    await second.do("plan", room=room, plan="check_fold")
    by_plan = moves.by_plan

    def breaking(room):
        if change := by_plan(room):
            monkeypatch.setattr(moves, "by_plan", by_plan)
            break_next_save()
        return change

    monkeypatch.setattr(moves, "by_plan", breaking)
    await first.act(do="call")
    await first.do("chat", room=room, text="Still there?")
    assert first.take("ok") == []
