"""A copy of a database gets fresh chance once, and the original never does."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import msgspec
import pytest
import trio
from click.testing import CliRunner
from msgspec.structs import replace

from cardd.server.service import open_any_store
from cardd.server.store import postgres
from cardd.server.store.schema import MIGRATIONS
from cardd.server.store.tool_access import StoreReader
from cardd.server.tools import backup, export, migrate, verify
from support.postgres import Cluster, cluster, database_url, sql  # noqa: F401
from support.stores import finished, new_room, new_table, numbered
from support.wire import serving

FILE = "cardd.sqlite3"


def run(tool, *arguments):
    done = CliRunner().invoke(tool.command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


async def fill(store):
    """A waiting table, one with two filed moves and three recent ones, and a finished one."""
    await new_room(store, "WAIT")
    lease = await new_room(store, "PLAY")
    await store.save(lease, replace(new_table("PLAY", "ana"), status="playing"), numbered(0, 2))
    await store.save(await new_room(store, "OVER"), replace(finished("OVER", *"xy"), rated=False))
    await store.save(lease, None, numbered(2, 5), b"state", b"chat")


async def reseeds(where):
    """Those of the running table, once a server has opened the database."""
    async with open_any_store(where) as store:
        waiting, playing, over = [await store.table(code) for code in ("WAIT", "PLAY", "OVER")]
        assert (await store.snapshot("PLAY"), await store.chat("PLAY")) == (b"state", b"chat")
    count = len(playing.reseeds)
    assert [move for move, _ in (*waiting.reseeds, *playing.reseeds)] == [0] * count + [5] * count
    assert not over.reseeds and not set(waiting.reseeds) & {(0, s) for _, s in playing.reseeds}
    return playing.reseeds


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


def as_schema_1(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM origin")


async def test_a_restart_an_upgrade_or_a_new_name_for_the_folder_is_no_restore(data):
    async with open_any_store(data) as store:
        await fill(store)
        run(backup, data.with_name("backup"), "--data", data)
    assert not await reseeds(data)
    data = data.rename(data.with_name("renamed"))
    assert not await reseeds(data)
    as_schema_1(data / FILE)
    assert not await reseeds(data)
    assert len(list(data.glob("cardd.stamp-*"))) == 1


@pytest.mark.parametrize("schema_1", [False, True])
async def test_each_restore_of_a_backup_has_its_own_chance(data, schema_1):
    copy, seen = data.with_name("backup"), set()
    async with open_any_store(data) as store:
        await fill(store)
        run(backup, copy, "--data", data)
    if schema_1:
        as_schema_1(copy)
    for _ in range(2):
        shutil.copyfile(copy, data / FILE)
        (reseed,) = await reseeds(data)
        assert await reseeds(data) == (reseed,)
        seen.add(reseed)
    assert len(seen) == 2


@pytest.mark.parametrize("way", ["elsewhere", "in its place", "the file alone"])
@pytest.mark.parametrize("running", [False, True])
async def test_a_copied_folder_is_a_restore(data, way, running):
    copy = data.with_name("copy")
    async with open_any_store(data) as store:
        await fill(store)
        if running:
            shutil.copytree(data, copy)
    if not running:
        shutil.copytree(data, copy)
        assert not await reseeds(data)
    if way != "elsewhere":
        ignore = shutil.ignore_patterns("*stamp*") if way == "the file alone" else None
        copy = shutil.copytree(copy, data, ignore=ignore, dirs_exist_ok=True)
    assert len(await reseeds(copy)) == 1


async def test_a_backup_copied_over_a_crashed_database_is_whole(data):
    copy = data.with_name("backup")
    async with open_any_store(data) as store:
        await fill(store)
        run(backup, copy, "--data", data)
        await store.save(await store.peers.claim("PLAY"), None, numbered(5, 9), b"later")
        crashed = shutil.copytree(data, data.with_name("crashed"))
    shutil.copyfile(copy, crashed / FILE)
    assert len(await reseeds(crashed)) == 1


async def test_a_damaged_table_does_not_stop_a_restore(data):
    async with open_any_store(data) as store:
        await fill(store)
        await new_room(store, "BAD")
    with closing(sqlite3.connect(data / FILE)) as db, db:
        db.execute("UPDATE tables SET record = x'c1' WHERE code = 'BAD'")
    assert len(await reseeds(shutil.copytree(data, data.with_name("copy")))) == 1


async def test_a_migrated_store_is_a_copy(data, database_url):  # noqa: F811
    async with open_any_store(data) as store:
        await fill(store)
        await store.players.add("Al", "token")
        crashed = shutil.copytree(data, data.with_name("crashed"))
    run(migrate, "--data", crashed, "--db", database_url)
    assert len(await reseeds(database_url)) == 1
    async with open_any_store(database_url) as store:
        assert not await store.players.add("AI", "other")


def client_program(cluster, name, *arguments, **given):  # noqa: F811
    return subprocess.check_output([cluster.programs / name, *arguments], **given)


@pytest.mark.parametrize("way", ["dump", "dump in its place", "template"])
async def test_servers_that_start_together_on_a_copy_reseed_it_once(cluster, way):  # noqa: F811
    original, copy, found = cluster.new_database(), cluster.new_database(), []
    async with open_any_store(original) as store:
        await fill(store)
    assert not await reseeds(original)
    if way == "template":
        source, name = original.rsplit("/", 1)[1], copy.rsplit("/", 1)[1]
        sql(cluster.url(), f"DROP DATABASE {name}")
        sql(cluster.url(), f"CREATE DATABASE {name} TEMPLATE {source}")
    else:
        copy = original if way == "dump in its place" else copy
        dump = client_program(cluster, "pg_dump", "-Fc", original)
        client_program(cluster, "pg_restore", "--clean", "--if-exists", "-d", copy, input=dump)

    async def start():
        found.append(await reseeds(copy))

    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(start)
    assert len(found[0]) == 1 and found == [await reseeds(copy)] * 3


async def test_schema_1_is_upgraded_in_place_by_its_owner_with_no_reseed(cluster, monkeypatch):  # noqa: F811
    sql(cluster.url(), "CREATE ROLE plain LOGIN PASSWORD 'plain'")
    sql(cluster.url(), "CREATE DATABASE plain OWNER plain")
    url, table = f"postgresql://plain:plain@127.0.0.1:{cluster.port}/plain", new_table("B", "ana")
    with monkeypatch.context() as patch, postgres.tool_transaction(url) as link:
        patch.setattr(postgres, "MIGRATIONS", MIGRATIONS[:1])
        postgres.migrate(link)
        link.execute("INSERT INTO players VALUES ('al', 'Al')")
        record = msgspec.msgpack.encode(table)
        link.execute("INSERT INTO tables VALUES ('B', 'ana', NULL, 'waiting', 0, ?)", (record,))
    assert StoreReader(url).table("B") == table
    async with open_any_store(url) as store:
        assert await store.table("B") == table
        assert not await store.players.add("AI", "token")


@pytest.mark.slow
async def test_a_crash_of_postgresql_is_no_restore_but_a_promotion_is():
    with Cluster() as own:
        url = own.new_database()
        async with open_any_store(url) as store:
            await fill(store)
        own.restart(crash=True)
        assert not await reseeds(url)
        own.stop()
        (own.data / "standby.signal").touch()
        own.start()
        sql(own.url(), "SELECT pg_promote()")
        assert len(await reseeds(url)) == 1


async def test_a_restored_game_deals_new_hands_and_verifies(data):
    async def fold_on(server):
        """Ana's cards in the hand under way, and in the next four."""
        players, hands = [await server.player("ana"), await server.player("bo")], []
        for player in players:
            await player.do("join", room=code, since=0)
        while len(hands) < 5:
            await players[1].sync(), await players[0].sync()
            events = [event for update in players[0].take("update") for event in update["events"]]
            hands += [event["cards"] for event in events if event["type"] == "dealt"]
            mover = next(player for player in players if player.update["legal"])
            await mover.act(**mover.update["legal"][0])
        return hands

    copy, restored = data.with_name("backup"), data.with_name("restored")
    async with serving(data) as server:
        code, *_ = await server.table("ana", "bo", game="holdem", options={"rebuy": True})
        run(backup, copy, "--data", data)
        first = await fold_on(server)
    restored.mkdir()
    shutil.copyfile(copy, restored / FILE)
    async with serving(restored) as server:
        second = await fold_on(server)
    assert [one == other for one, other in zip(first, second, strict=True)] == [True] + [False] * 4
    run(export, code, "--data", restored, "--all", "--out", data / "game.jsonl")
    assert "renewed before move 1" in run(verify, data / "game.jsonl")
