"""Every database that an earlier version wrote opens, with its games as they were."""

import gzip
import json
import random
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from support.cardd_process import CarddProcess
from support.tcp_client import TcpClient, play_on

HERE = Path(__file__).parent


def as_recorded(found, recorded):
    """`found` without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_recorded(found[key], recorded[key]) for key in recorded if key in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return list(map(as_recorded, found, recorded))
    return found


# Without its snapshots each game is replayed from its start, as after a crash.
@pytest.mark.parametrize("snapshots", [True, False], ids=["snapshots", "replayed"])
@pytest.mark.parametrize("name", ["first"])
def test_a_kept_database_opens_and_its_games_go_on(tmp_path, name, snapshots):
    games = json.loads(gzip.decompress((HERE / f"{name}.json.gz").read_bytes()))
    assert len({(game["game"], game["result"] is None) for game in games}) >= 12
    server = CarddProcess(tmp_path)
    server.data.mkdir()
    copy = server.data / "cardd.sqlite3"
    copy.write_bytes(gzip.decompress((HERE / f"{name}.sqlite3.gz").read_bytes()))
    if not snapshots:
        with closing(sqlite3.connect(copy)) as database, database:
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
                assert players[0].update["result"]["players"] == ["Ana", "Bo"]
    assert "Room" not in server.log.read_text()
