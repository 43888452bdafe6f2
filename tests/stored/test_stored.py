"""Every database that an earlier version wrote opens, with its games as they were."""

import gzip
import json
import random
import sqlite3
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest

from support.cardd_process import CarddProcess
from support.tcp_client import TcpClient, play_on, wait_until

HERE = Path(__file__).parent


def kept(name):
    return gzip.decompress((HERE / f"{name}.gz").read_bytes())


def server_with(name, folder):
    server = CarddProcess(folder)
    server.data.mkdir()
    (server.data / "cardd.sqlite3").write_bytes(kept(f"{name}.sqlite3"))
    return server


def as_recorded(found, recorded):
    """`found` without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_recorded(found[key], recorded[key]) for key in recorded if key in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return list(map(as_recorded, found, recorded))
    return found


# Without its snapshots each game is replayed from its start, as after a crash.
@pytest.mark.parametrize("snapshots", [True, False], ids=["snapshots", "replayed"])
@pytest.mark.parametrize("name", ["first", pytest.param("second", marks=pytest.mark.slow)])
def test_a_kept_database_opens_and_its_games_go_on(tmp_path, name, snapshots):
    games = json.loads(kept(f"{name}.json"))
    assert len({(game["game"], game["result"] is None) for game in games}) >= 12
    server = server_with(name, tmp_path)
    if not snapshots:
        with closing(sqlite3.connect(server.data / "cardd.sqlite3")) as database, database:
            database.execute("DELETE FROM snapshots")
    with server:
        for game in games:
            with ExitStack() as links:
                players = [links.enter_context(TcpClient(server, s["name"])) for s in game["seats"]]
                for player, seat in zip(players, game["seats"], strict=True):
                    player.do("join", room=game["room"], since=0)
                    update = player.look()
                    found = {"turn": update["turn"], "events": player.events}
                    assert as_recorded(found | {"name": player.welcome["name"]}, seat) == seat
                    assert as_recorded(update["result"], game["result"]) == game["result"]
                    assert update["status"] == ("over" if game["result"] else "playing")
                assert play_on(players, random.Random(0))
                assert players[0].update["result"]["players"] == [s["name"] for s in game["seats"]]
    assert "Room" not in server.log.read_text()


@pytest.mark.slow
def test_kept_tournaments_stand_as_they_did_and_go_on(tmp_path):
    tournaments = json.loads(kept("second.tournaments.json"))
    assert len({(each["format"], each["status"]) for each in tournaments}) == 10
    with server_with("second", tmp_path) as server, TcpClient(server, "Eve") as host:
        for recorded in tournaments:
            about = {"tournament": recorded["code"]}
            ask = partial(host.do, "standings", **about)
            found = as_recorded(ask(), recorded)
            assert [found[key] for key in ("status", "standings")] == [
                recorded[key] for key in ("status", "standings")
            ]
            if recorded["status"] != "over":
                host.do("resume_tournament", **about)
                if recorded["format"] in ("ladder", "freezeout"):
                    wait_until(lambda: ask()["standings"] != recorded["standings"])  # noqa: B023
                    host.do("end_tournament", **about)
                wait_until(lambda: ask()["status"] == "over")  # noqa: B023
    assert "ERROR" not in server.log.read_text()
