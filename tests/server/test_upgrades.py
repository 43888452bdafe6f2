"""A game outlives a crash and a change of its rules. One that is damaged can be closed."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from cardd.core.game import EVERYONE, Told
from support.guess import GuessGame, Pondered
from support.screens import choices, pick, screen
from support.wire import serving


class Corrected(GuessGame):
    version = 2

    def apply(self, state, seat, action, chance):
        after, told = super().apply(state, seat, action, chance)
        return after, [*told, Told(Pondered(), EVERYONE)]


class Stricter(GuessGame):
    version = 2

    def legal(self, state, seat):
        return super().legal(state, seat)[2:]


@pytest.fixture
async def crashed(tmp_path):
    """A folder as `kill -9` leaves it after two moves, and the code of its game."""
    async with serving(tmp_path / "data") as server:
        code, ana, bo = await server.table("ana", "bo", options={"endless": True})
        await ana.act(do="guess", digit=1)
        await bo.act(do="guess", digit=1)
        shutil.copytree(tmp_path / "data", tmp_path / "crashed")
    return tmp_path / "crashed", code


async def without_snapshots(folder):
    """As release 0.1.0 leaves it, which stored the state only now and then."""
    async with serving(folder):
        pass
    with closing(sqlite3.connect(folder / "cardd.sqlite3")) as db, db:
        db.execute("DELETE FROM recent_moves")
        assert db.execute("DELETE FROM snapshots").rowcount


@pytest.mark.parametrize(
    ("rules", "snapshots"), [(Corrected, True), (Stricter, True), (Corrected, False)]
)
async def test_a_crashed_game_goes_on_under_other_rules(crashed, rules, snapshots):
    folder, code = crashed
    if not snapshots:
        await without_snapshots(folder)
    for turn in (2, 3):
        async with serving(folder, rules()) as server:
            ana, bo = await server.player("ana"), await server.player("bo")
            await ana.do("join", room=code, since=0)
            await bo.do("join", room=code)
            past = [event["type"] for event in ana.update["events"]]
            assert past[:3] == ["dealt", "guessed", "guessed"] and len(past) == ana.update["seq"]
            assert ana.update["turn"] == turn
            await ana.act(do="guess", digit=3)
            await bo.act(do="guess", digit=3)
            assert (await server.service.lobby.store.table(code)).rated == snapshots


async def test_a_game_that_cannot_go_on_is_closed_and_its_past_exported(crashed):
    folder, code = crashed
    await without_snapshots(folder)
    async with serving(folder, Stricter()) as server:
        ana, cy = await server.player("ana"), await server.player("cy")
        bo = await server.player("bo", scenes=True)
        refusal, words = await ana.refused("join", room=code)
        assert refusal == "fault" and "damaged" in words
        assert (await cy.refused("end", room=code))[0] == "fault"
        await bo.do("open", page=f"table/{code}")
        await bo.sync()
        assert "damaged" in screen(bo)
        await pick(bo, "room:end")
        assert "This table has closed." in screen(bo) and "room:replay" in choices(bo)
        lines = (await ana.do("export", room=code))["text"].splitlines()
        events = [event for line in lines[1:] for event in json.loads(line)["events"]]
        assert [event["type"] for event in events] == ["dealt", "guessed", "guessed"]
        assert (await server.player("ana")).welcome["rooms"] == []
