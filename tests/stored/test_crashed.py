"""What version 0.1.0 left after `kill -9` opens, plays on, exports and verifies."""

import gzip
import json
import random
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.server.tools import export, migrate, verify
from support.cardd_process import CarddProcess
from support.postgres import cluster, database_url  # noqa: F401
from support.tcp_client import TcpClient, play_on


def kept(name):
    return gzip.decompress(Path(__file__).with_name(f"{name}.gz").read_bytes())


def run(tool, *arguments):
    done = CliRunner().invoke(tool.command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def unpack(folder):
    folder.mkdir()
    for suffix in ("sqlite3", "sqlite3-wal"):
        (folder / f"cardd.{suffix}").write_bytes(kept(f"crashed.{suffix}"))


def verified(room, where, folder):
    path = folder / "game.jsonl"
    run(export, room, *where, "--all", "--out", path, "--force")
    return run(verify, path)


def play_all(server, games, where, folder, copied):
    assert len({(game["game"], game["result"] is None) for game in games}) == 12
    for game in games:
        assert "renewed" not in verified(game["room"], where, folder)
    with server:
        for game in games:
            with ExitStack() as links:
                players = [links.enter_context(TcpClient(server, s["name"])) for s in game["seats"]]
                for player, seat in zip(players, game["seats"], strict=True):
                    player.do("join", room=game["room"], since=0)
                    assert (player.welcome["name"], player.look()["turn"]) == (
                        seat["name"],
                        seat["turn"],
                    )
                    for found, recorded in zip(player.events, seat["events"], strict=True):
                        assert found["type"] == recorded["type"]
                        assert found.get("cards") == recorded.get("cards")
                assert play_on(players, random.Random(0))
            renewed = "renewed" in verified(game["room"], where, folder)
            assert renewed == (copied and not game["result"])
    assert "ERROR" not in server.log.read_text()


@pytest.mark.slow
def test_a_crashed_folder_plays_on(tmp_path):
    server = CarddProcess(tmp_path)
    unpack(server.data)
    play_all(server, json.loads(kept("crashed.json")), ["--data", server.data], tmp_path, False)


def test_a_crashed_folder_migrates_and_plays_on_with_fresh_chance(tmp_path, database_url):  # noqa: F811
    unpack(tmp_path / "old")
    where = "--db", database_url
    run(migrate, "--data", tmp_path / "old", *where)
    play_all(
        CarddProcess(tmp_path, *where), json.loads(kept("crashed.json")), where, tmp_path, True
    )


def test_a_restored_dump_plays_on_with_fresh_chance(tmp_path, cluster, database_url):  # noqa: F811
    # Older releases of psql do not know these two commands.
    dump = re.sub(rb"(?m)^\\(un)?restrict .*", b"", kept("shared.sql"))
    command = [cluster.programs / "psql", "-v", "ON_ERROR_STOP=1", database_url]
    subprocess.run(command, input=dump, check=True, capture_output=True)
    where = "--db", database_url
    play_all(CarddProcess(tmp_path, *where), json.loads(kept("shared.json")), where, tmp_path, True)
