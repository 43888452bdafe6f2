"""Every `cardd` command works when standard output cannot hold all of Unicode."""

import json
import os
import subprocess

import pytest

from support.cardd_process import SCRIPTS, CarddProcess
from support.tcp_client import TcpClient

NAME = "Zoë李"


def cardd(encoding, *arguments):
    variables = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([SCRIPTS / "cardd", *arguments], capture_output=True, env=variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
def test_a_drawing_keeps_its_shape(encoding):
    whole, poorer = (
        cardd(each, "hint", "4HPwATDgc/ABMA", "31", "--plies", "0").decode(each)
        for each in ("utf-8", encoding)
    )
    assert poorer != whole and "?" not in poorer and "8/5 6/5" in poorer
    assert [*map(len, poorer.splitlines())] == [*map(len, whole.splitlines())]


def test_a_list_keeps_the_letters_that_fit_and_exports_and_json_are_exact(tmp_path):
    with CarddProcess(tmp_path) as server, TcpClient(server, NAME, token="z" * 32) as zoe:
        room = zoe.do("create", game="holdem", options={"hands": 1}, bots=["easy"])["room"]
        while (update := zoe.look())["status"] != "over":
            if update["legal"]:
                zoe.do("act", room=room, turn=update["turn"], action=update["legal"][0])
            else:
                zoe.next(type="update")
    export = "export", "--data", server.data
    assert "Zoë??" in cardd("latin-1", *export).decode("latin-1")
    file = tmp_path / "night.phhs"
    file.write_bytes(cardd("latin-1", *export, room, "--all"))
    assert NAME in file.read_text("utf-8")
    assert NAME in json.loads(cardd("cp1252", "replay", file, "--json"))["players"]
    assert "Zoë??" in cardd("cp1252", "replay", file).decode("cp1252")
