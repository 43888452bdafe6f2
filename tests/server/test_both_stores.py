"""What SQLite and PostgreSQL must do alike."""

import random
import shutil

import pytest
import trio
from msgspec.structs import replace

from cardd.protocol.errors import RefusalError
from cardd.server.service import open_any_store
from cardd.server.store.tool_access import StoreReader
from support.postgres import cluster, database_url  # noqa: F401
from support.stores import finished, new_room, new_table, numbered


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, tmp_path):
    return tmp_path if request.param == "sqlite" else request.getfixturevalue("database_url")


async def test_what_is_saved_comes_back_after_a_restart(where):
    table = replace(new_table("BCDF", "ana", "bo"), material=b"hash")
    async with open_any_store(where) as store:
        assert await store.add_table(table, "key", b"cards")
        assert not await store.add_table(new_table("BCDF", "ana"), None, b"")
        assert not await store.add_table(new_table("GHJK", "ana"), "key", b"")
        assert await store.waiting_codes() == ["BCDF"]
        lease, table = await store.peers.claim("BCDF"), replace(table, status="playing")
        assert lease.owner is None and store.peers.holds(lease)
        await store.save(lease, table, numbered(0, 2), b"old")
        await store.save(lease, None, numbered(2, 5), b"\0new")
    async with open_any_store(where) as store:
        assert await store.table("BCDF") == table
        assert await store.open_tables(9) == await store.tables_of("bo") == [table]
        assert await store.moves("BCDF", 1, 4) == [b"1", b"2", b"3"]
        assert await store.snapshot("BCDF") == b"\0new"
        assert await store.material(table) == b"cards"
        assert await store.code_for_key("ana", "key") == "BCDF"
        assert await store.peers.next_number() < await store.peers.next_number()


async def test_every_reader_sees_every_move_that_was_reported(where, monkeypatch):
    monkeypatch.setattr("cardd.server.store.sqlite._SAVES_KEPT", 40)
    chance, counts = random.Random(1), dict.fromkeys("BCDFGHJK", 0)

    async def play(store, code):
        lease = await new_room(store, code)
        for _ in range(60):
            count = counts[code] + chance.choice([1, 1, 2, 70])
            table = new_table(code, "ana") if chance.random() < 0.05 else None
            await store.save(lease, table, numbered(counts[code], count))
            counts[code], start = count, chance.randrange(count)
            stop = chance.randrange(start, count + 1)
            assert await store.moves(code, start, stop) == [m for _, m in numbered(start, stop)]

    async with open_any_store(where) as store:
        async with trio.open_nursery() as nursery:
            for code in counts:
                nursery.start_soon(play, store, code)
        for code, count in counts.items():
            moves = [move for _, move in numbered(0, count)]
            assert await store.moves(code, 0) == [*StoreReader(where).moves(code)] == moves


async def test_sqlite_keeps_no_move_in_memory_of_a_room_that_was_put_away(tmp_path):
    async with open_any_store(tmp_path) as store:
        lease, in_memory = await new_room(store, "BCDF"), store._database._recent.runs
        await store.save(lease, None, numbered(0, 3), b"last")
        await store.save(lease, chat=b"hello")
        assert list(in_memory) == ["BCDF"]
        await store.save(lease)
        assert not in_memory
        assert await store.snapshot("BCDF") == b"last"
        assert await store.moves("BCDF", 0) == [b"0", b"1", b"2"]


async def test_the_newest_snapshot_and_chat_outlive_a_crash(where, tmp_path_factory):
    chance, newest, counts = random.Random(2), {}, dict.fromkeys("BCD", 0)

    async def check(store):
        for code in counts:
            assert await store.snapshot(code) == newest.get((code, "snapshot"))
            assert await store.chat(code) == newest.get((code, "chat"))
            assert await store.moves(code, 0) == [move for _, move in numbered(0, counts[code])]

    async with open_any_store(where) as store:
        leases = [await new_room(store, code) for code in counts]
        for step in range(60):
            lease, added = chance.choice(leases), chance.choice([0, 1, 1, 2])
            parts = {part: b"%d" % step for part in ("snapshot", "chat") if chance.random() < 0.6}
            count = counts[lease.code]
            await store.save(lease, None, numbered(count, count + added), **parts)
            counts[lease.code] += added
            newest |= {(lease.code, part): value for part, value in parts.items()}
            await check(store)
            if not isinstance(where, str):
                left = shutil.copytree(where, tmp_path_factory.mktemp("crashed") / "data")
                async with open_any_store(left) as reopened:
                    await check(reopened)
    async with open_any_store(where) as store:
        await check(store)


async def test_saves_are_reported_in_order_and_may_be_chained(where):
    reported, ended = [], trio.Event()

    def save(lease, number):
        def done(error):
            reported.append((number, lease.code, error))
            if number < 9:
                save(lease, number + 1)
            elif lease.code == "D":
                ended.set()

        store.save_soon(lease, None, numbered(number, number + 1), None, None, done)

    async with open_any_store(where) as store:
        for lease in [await new_room(store, code) for code in "BCD"]:
            save(lease, 0)
        await ended.wait()
    assert reported == [(number, code, None) for number in range(10) for code in "BCD"]


async def test_a_bad_save_stores_nothing_and_fails_no_other(where):
    errors = []
    async with open_any_store(where) as store:
        for lease in [await new_room(store, code) for code in "BCD"]:
            table = new_table(lease.code, "ana")
            table = replace(table, status=None) if lease.code == "C" else table
            store.save_soon(lease, table, numbered(0, 1), None, None, errors.append)
    assert [type(error) for error in errors] == [type(None), RefusalError, type(None)]
    assert [[*StoreReader(where).moves(code)] for code in "BCD"] == [[b"0"], [], [b"0"]]


async def test_reads_at_one_moment_get_their_own_rows_and_a_bad_one_fails_alone(where):
    found = {}

    async def read(number):
        query = "SELECT nothing FROM nowhere WHERE 1 = ?" if number == 7 else "SELECT 0 + ?"
        try:
            found[number] = await store._database.read(query, number)
        except RefusalError:
            found[number] = None

    async with open_any_store(where) as store, trio.open_nursery() as nursery:
        for number in range(300):
            nursery.start_soon(read, number)
    assert found == {number: [(number,)] for number in range(300)} | {7: None}


async def test_a_write_that_is_tried_twice_gives_the_same_answer(where, monkeypatch):
    async with open_any_store(where) as store:
        write, players = store._database.write, store.players

        async def twice(work):
            await write(work)
            return await write(work)

        monkeypatch.setattr(store._database, "write", twice)
        assert await store.add_table(new_table("BCDF", "ana"), "key", b"")
        assert await players.add("Ana", "one")
        assert not await players.add("ANA", "two") and not await players.add("Bo", "one")
        code = await players.new_claim("ana")
        assert await players.claim(code, "two") == await players.name("two") == "Ana"
        assert await players.claim(code, "three") is None


async def test_results_are_counted_once_and_sorted_alike(where):
    async with open_any_store(where) as store:
        for code, names in {"B": ("ana", "Éva"), "C": ("Zed", "bo"), "D": ("cy", "di")}.items():
            lease = await new_room(store, code)
            for _ in range(2):
                await store.save(lease, finished(code, *names))
        await store.save(await new_room(store, "F"), finished("F", "di", "cy"))
        leaders = await store.results.leaders("guess", 9)
        assert [(one.name, one.games) for one in leaders if one.games == 1] == [
            (name, 1) for name in ("Zed", "ana", "bo", "Éva")
        ]
        assert await store.results.standing("guess", "ana") in leaders
        (newest,), following = await store.results.history("cy", None, 1)
        (oldest,), end = await store.results.history("cy", following, 1)
        assert (newest.room, newest.rank, oldest.room, oldest.rank, end) == ("F", 2, "D", 1, None)
        assert await store.tables_of("ana") == []


@pytest.mark.parametrize(
    "text", ["a\0b", "%s?'\\", random.Random(0).randbytes(30_000).hex()], ids=["nul", "sql", "long"]
)
async def test_any_text_from_a_client_is_harmless(where, text):
    async with open_any_store(where) as store:
        lease = await store.peers.claim(text)
        assert (lease.code, lease.owner, store.peers.holds(lease)) == (text, None, True)
        assert await store.table(text) is None
        await store.peers.release(lease)
        assert await store.results.history("ana", text, 5) == ([], None)
        assert await store.results.leaders(text, 5) == []
        assert await store.players.claim(text, text) is None
        key = text[:128]
        assert await store.add_table(new_table("B", "ana"), key, b"")
        assert await store.code_for_key("ana", key) == "B"
        assert await store.code_for_key("ana", key.replace("\0", "\ufffd")[:-1] + "c") is None
