"""Nothing is heard before it is stored, and what is stored comes back."""

import sqlite3
import threading
from contextlib import closing

import pytest
import trio
import trio.testing

from cardd.core.game import EVERYONE, Told
from cardd.server.store import StoreError
from cardd.server.store.database import Database
from cardd.server.store.sqlite import Sqlite
from support.guess import GuessGame, Pondered
from support.stores import as_after_a_crash
from support.wire import serving, settle

ENDLESS = {"endless": True}


def sql(folder, query, *values):
    with closing(sqlite3.connect(folder / "cardd.sqlite3")) as db, db:
        return db.execute(query, values).fetchall()


async def test_nobody_hears_of_a_move_before_its_commit(server, monkeypatch):
    code, ana, bo = await server.table("ana", "bo")
    commit, disk = Database._commit, threading.Event()
    monkeypatch.setattr(Database, "_commit", lambda *args: (disk.wait(), commit(*args)))
    heard = len(ana.received), len(bo.take("update"))
    await ana.send("act", id="move", room=code, turn=1, action={"do": "guess", "digit": 1})
    try:
        await trio.testing.wait_all_tasks_blocked()
        await bo.sync()
        with trio.move_on_after(0.05):
            await ana.read()
        assert len(ana.received) == heard[0] and not bo.take("update")
    finally:
        disk.set()
    assert (await ana.next(id="move"))["type"] == "ok"
    assert (await bo.next(type="update"))["events"][0]["digit"] == 1


async def test_a_failed_commit_acknowledges_nothing_and_play_recovers(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    writer = server.service.lobby.store._database._writer
    writer.execute("PRAGMA query_only = ON")
    refusal = await ana.refused("act", room=code, turn=1, action={"do": "guess", "digit": 1})
    assert refusal[0] == "storage" and "readonly" in refusal[1]
    writer.execute("PRAGMA query_only = OFF")
    await ana.act(do="guess", digit=2)
    assert ((await bo.my_turn())["seq"], bo.update["events"][0]["digit"]) == (2, 2)


@pytest.mark.parametrize("crash", [False, True])
async def test_a_restart_gives_the_seat_back_as_it_was(mock_clock, tmp_path, crash):
    """Time stands still, since an update holds the reading of the turn clock."""
    folder = tmp_path / "data"
    async with serving(folder, request_rate=10_000) as server:
        code, *players = await server.table("ana", "bo", game="holdem", options={"rebuy": True})
        for _ in range(47):
            await players[0].sync(), await players[1].sync()
            mover = next(player for player in players if player.update["legal"])
            last = {"room": code, "turn": mover.update["turn"]}
            last["action"] = next(a for a in mover.update["legal"] if a["do"] != "fold")
            await mover.do("act", **last)
        before = []
        for player in players:
            await player.do("join", room=code, since=0)
            before.append(player.update)
        if crash:
            folder = as_after_a_crash(folder)
    assert (await players[0].next(type="bye"))["code"] == "shutdown"

    async with serving(folder) as server:
        again = [await server.player("ana"), await server.player("bo")]
        assert again[0].welcome["rooms"] == [code]
        for player in again:
            await player.do("join", room=code)
        await again[players.index(mover)].do("act", **last)
        for player, update in zip(again, before, strict=True):
            await player.do("join", room=code, since=0)
            assert player.update == update


class Corrected(GuessGame):
    version = 2

    def apply(self, state, seat, action, chance):
        after, told = super().apply(state, seat, action, chance)
        return after, [*told, Told(Pondered(), EVERYONE)]


async def test_a_game_goes_on_under_corrected_rules_with_its_past_unchanged(tmp_path):
    async with serving(tmp_path) as server:
        code, ana, _ = await server.table("ana", "bo", options=ENDLESS)
        await ana.act(do="guess", digit=1)
    async with serving(tmp_path, Corrected()) as server:
        bo = await server.player("bo")
        await bo.do("join", room=code, since=0)
        assert [event["type"] for event in bo.update["events"]] == ["dealt", "guessed"]
        await bo.act(do="guess", digit=1)
        assert [event["type"] for event in bo.update["events"]] == ["guessed", "pondered"]


async def test_a_damaged_game_keeps_no_other_from_loading(tmp_path, caplog):
    async with serving(tmp_path) as server:
        codes = [(await server.table("ana", "bo"))[0] for _ in range(3)]
    sql(tmp_path, "UPDATE tables SET record = x'c1' WHERE code = ?", codes[0])
    sql(tmp_path, "UPDATE moves SET record = x'c1' WHERE code = ?", codes[1])
    sql(tmp_path, "UPDATE snapshots SET record = x'c1'")
    async with serving(tmp_path) as server:
        ana = await server.player("ana")
        for code in codes[:2]:
            assert (await ana.refused("join", room=code))[0] == "fault"
            assert f"Room {code} cannot be loaded" in caplog.text
        await ana.do("join", room=codes[2])
        await ana.act(do="ponder")


async def test_idle_rooms_leave_memory_and_only_a_begun_game_returns(mock_clock, tmp_path):
    async with serving(tmp_path) as server:
        playing, ana, bo = await server.table("ana", "bo", clock=False)
        waiting = (await ana.do("create", game="guess"))["room"]
        await ana.close(), await bo.close()
        owners = server.service.rooms.tasks
        mock_clock.jump(599)
        await settle()
        assert set(owners) == {playing, waiting}
        mock_clock.jump(2)
        await settle()
        assert not owners
        ana = await server.player("ana")
        assert ana.welcome["rooms"] == [playing]
        assert await ana.refused("join", room=waiting) == (
            "no_room",
            f"Table {waiting} has closed.",
        )
        await ana.do("join", room=playing)
        await ana.act(do="ponder")


async def test_tokens_are_not_stored_and_only_the_owner_reads_the_store(server, tmp_path):
    token = (await server.player("ana")).welcome["token"].encode()
    files = list(tmp_path.glob("cardd.sqlite3*"))
    assert len(files) == 3
    assert all(token not in file.read_bytes() for file in files)
    assert {file.stat().st_mode & 0o077 for file in files} == {0}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("PRAGMA user_version = 99", "a newer cardd"),
        ("PRAGMA application_id = 1", "another program"),
    ],
)
async def test_a_database_that_is_not_ours_to_read_is_refused_untouched(tmp_path, change, reason):
    async with serving(tmp_path):
        pass
    sql(tmp_path, change)
    before = (tmp_path / "cardd.sqlite3").read_bytes()
    with pytest.raises(StoreError, match=reason):
        async with serving(tmp_path):
            pass
    assert (tmp_path / "cardd.sqlite3").read_bytes() == before


async def test_a_start_that_cannot_be_stored_is_no_fault_of_the_room(server, monkeypatch, caplog):
    ana, transact, failed = await server.player("ana"), Sqlite._transact, []

    def fail_once(database, batch):
        if any(write.moves for write in batch) and not failed:
            failed.append(True)
            raise sqlite3.OperationalError("database or disk is full")
        transact(database, batch)

    monkeypatch.setattr(Sqlite, "_transact", fail_once)
    create = {"game": "guess", "bots": ["random"], "key": "once"}
    assert (await ana.refused("create", **create))[0] == "storage"
    await ana.do("create", **create)
    assert ana.update["status"] == "playing" and "failed" not in caplog.text
