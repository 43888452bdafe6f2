"""Who is sent deltas, and that they stand for exactly the whole messages."""

import msgpack

from cardd.protocol.deltas import DeltaReader
from support.delta_streams import bodies, record_evening


def kinds(client):
    return [message["type"] for message in client.inbox if message["type"] in ("scene", "delta")]


async def test_deltas_give_what_was_meant_across_rooms_pages_and_links(tmp_path, monkeypatch):
    links = await record_evening(tmp_path, monkeypatch, seed=1)
    assert len(links) == 4
    for read, meant in links:
        messages = list(map(DeltaReader().read, read))
        assert [one for one in messages if one["type"] in ("update", "scene")] == meant
        assert "delta" in [msgpack.unpackb(body)["type"] for body in read]


async def test_a_spectator_who_asks_reads_the_same_scenes_as_one_who_does_not(server):
    code, *players = await server.table("ana", "bo", game="holdem", clock=False)
    whole = await server.player("cy", scenes=True)
    short = await server.player("di", scenes=True, deltas=True)
    for watcher in whole, short:
        await watcher.do("join", room=code, watch=True)
        watcher.inbox.clear()
    for do in "call", "check", "check", "check":
        for player in players:
            await player.sync()
        await next(player for player in players if player.update["legal"]).act(do=do)
    for watcher in whole, short:
        await watcher.sync()
    assert kinds(whole) == ["scene"] * 4 and kinds(short) == ["delta"] * 4
    scenes = [one for one in map(DeltaReader().read, bodies(short)) if one["type"] == "scene"]
    assert scenes[-4:] == whole.take("scene")
    assert all(len(msgpack.packb(delta)) < 1000 for delta in short.take("delta"))


async def test_a_line_of_chat_comes_in_a_whole_scene(server):
    code, ana, _ = await server.table("ana", "bo", game="holdem")
    watcher = await server.player("cy", scenes=True, deltas=True)
    await watcher.do("join", room=code, watch=True)
    watcher.inbox.clear()
    await ana.do("chat", room=code, text="ace of hearts")
    await watcher.sync()
    assert kinds(watcher) == ["scene"]
