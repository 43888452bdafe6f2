"""`cardd hint` and `cardd export`."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from cardd.client.net.identities import data_folder
from cardd.client.private_server import SOLO
from cardd.core.games.backgammon import Backgammon, rules
from cardd.server.cli import cardd as command
from support.wire import serving

START = "4HPwATDgc/ABMA"
XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"


def run(*arguments, **env):
    words = list(map(str, arguments))
    return CliRunner().invoke(
        command, words, env=env, catch_exceptions=False, auto_envvar_prefix="CARDD"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        (START, "31"),
        (START, "3-1"),
        (START, "3", "1"),
        (START, "3 1"),
        (f"{START}:cIkFAAAAAAAE",),
        (XGID,),
        (XGID.removeprefix("XGID="),),
        (XGID.replace(":31:", ":66:"), "31"),
    ],
)
def test_hint_reads_every_form(arguments):
    hint = json.loads(run("hint", *arguments, "--json").stdout)
    assert (hint["position_id"], hint["match_id"], hint["xgid"]) == (START, "cIkFAAAAAAAE", XGID)
    equities = [play["equity"] for play in hint["plays"]]
    assert (len(equities), hint["plays"][0]["play"]) == (16, "8/5 6/5")
    assert equities == sorted(equities, reverse=True)


def test_hint_draws_the_board_and_says_when_nothing_moves():
    shown = run("hint", XGID).stdout
    assert all(part in shown for part in ("l k j i h g", START, XGID, "1. 8/5 6/5"))
    closed = "XGID=------N------------bbbbbbA:0:0:1:64:0:0:0:0:10"
    assert "White cannot move with 6-4." in run("hint", closed).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((START, "--rollout", "1"), 2, "--rollout"),
        ((START, "71"), 2, "from 1 to 6"),
        (("nonsense", "31"), 2, "14 characters"),
        ((START, "31", "--plies", "9"), 2, "--plies"),
        (("XGID=-A------------------------:0:0:1:31:0:0:0:0:10",), 1, "already over"),
    ],
)
def test_hint_refuses_with_the_cause(arguments, status, cause):
    done = run("hint", *arguments)
    assert (done.exit_code, cause in done.stderr) == (status, True)


async def play(server, moves=10_000, **options):
    """A table at which Ann takes her first legal action against the easy bot."""
    code, ann = await server.table("Ann: Lee", game="backgammon", bots=["easy"], options=options)
    for _ in range(moves):
        if (update := await ann.my_turn())["status"] == "over":
            break
        await ann.act(**update["legal"][0])
    return code, ann.update


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


async def test_a_stored_match_is_exported_while_the_server_runs_and_after(tmp_path, monkeypatch):
    data, out = tmp_path / "data ?#%", tmp_path / "out.mat"
    async with serving(data, Backgammon()) as server:
        code, update = await play(server, match=2, cube=True)
        assert run("export", code.lower(), "--data", data, "--out", out).exit_code == 0
    match = json.loads(run("replay", out, "--json").stdout)
    assert (match["score"], match["differs"]) == (update["result"]["scores"], False)
    assert match["players"] == ["Ann_ Lee", "Easy bot"]

    before = files(data)
    monkeypatch.delattr(rules, "apply")  # An export does not depend on today's rules.
    assert run("export", code, "--format", "MAT", CARDD_DATA=str(data)).stdout == out.read_text()
    assert files(data) == before


async def test_the_usual_folders_are_searched_and_listed():
    assert "No games are kept" in run("export").stdout
    assert not data_folder().exists()
    data_folder().mkdir(parents=True)
    codes = []
    for name in ("server", SOLO):
        async with serving(data_folder() / name, Backgammon()) as server:
            codes.append((await play(server, moves=4))[0])
    listed = run("export").stdout.splitlines()
    assert [line.split()[0] for line in listed] == codes
    assert listed[0].endswith("backgammon  playing  Ann: Lee, Easy bot")
    assert all("  1) " in run("export", code).stdout for code in codes)


async def test_what_cannot_be_exported_is_refused(tmp_path):
    data, out = tmp_path / "data", tmp_path / "out.mat"
    async with serving(data, Backgammon()) as server:
        usual, _ = await play(server, moves=2)
        set_up, _ = await play(server, moves=2, position=START)
        waiting, _ = await server.table("Ben", game="backgammon", seats=2)

    def refusal(*arguments):
        done = run("export", "--data", data, "--out", out, *arguments)
        assert (done.exit_code, out.exists()) == (1, False)
        return done.stderr

    assert "began from a set position" in refusal(set_up)
    assert "has not begun" in refusal(waiting)
    assert 'no table "NOWHERE"' in refusal("nowhere")
    assert 'exported as mat or jsonl, not "pgn"' in refusal(usual, "--format", "pgn")
    assert "cannot be written" in refusal(usual, "--out", tmp_path / "gone" / "a.mat")
    assert "No games are kept" in refusal(usual, "--data", tmp_path / "gone")
    for change, cause in [
        ("UPDATE moves SET record = x'c1'", "damaged"),
        ("UPDATE tables SET record = x'c1'", "damaged"),
        ("PRAGMA user_version = 999", "a newer cardd"),
    ]:
        with closing(sqlite3.connect(data / "cardd.sqlite3", isolation_level=None)) as database:
            database.execute(change)
        assert cause in refusal(usual)
