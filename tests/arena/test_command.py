"""`cardd arena` as it is typed."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.server.cli import cardd
from cardd.server.tools import arena as tool
from support.contests import (
    arena,
    arena_json,
    command,
    contest_of,
    standings_of,
    stint_of,
    write_bot,
)

DOCS = Path(__file__).parents[2] / "docs" / "bots"


def run(*words):
    return CliRunner().invoke(cardd, list(map(str, words)))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    """The two bots of the manual against one that crashes."""
    folder = tmp_path_factory.mktemp("classroom")
    first, improved = re.findall(r"```python\n(.*?)```", (DOCS / "writing.md").read_text(), re.S)[
        :2
    ]
    (folder / "first.py").write_text(first)
    (folder / "improved.py").write_text(improved)
    write_bot(folder / "crash.py", "raise ValueError('<script>')")
    bots = "first.py", "improved:decide", "crash.py"
    flags = "--games", 40, "--stint", 20, "--seed", 1, "--jobs", 1, "--out", "class"
    done = arena("tricks", *bots, *flags, cwd=folder)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return folder / "class", done.stdout


@pytest.mark.slow
def test_the_first_bot_of_the_manual_is_beaten_by_hard(classroom):
    contest = contest_of("tricks", classroom[0].parent / "first.py", "hard", deals=4)
    assert standings_of(contest, [stint_of(contest, 0), stint_of(contest, 1)]).ranking() == [1, 0]


def test_a_contest_goes_on_past_a_crash(classroom):
    folder, printed = classroom
    first, improved, crash = json.loads((folder / "results.json").read_text())["bots"]
    assert (improved["rank"], first["rank"], crash["rank"]) == (1, 2, None)
    assert improved["against"][0]["verdict"] == "better"
    assert improved["ci95"][0] < improved["mean"] < improved["ci95"][1]
    assert crash["faults"]["crash"] == 10
    assert [bot["retired"] for bot in (first, improved, crash)] == [False, False, True]
    assert "improved:decide is ahead of first.\ncrash was retired, and has no rank." in printed
    assert re.search(r"\n1  improved.*\n2  first.*\n   crash ", printed)
    assert 'crash.py", line 2, in decide' in (folder / "3-crash.log").read_text()


def test_the_report_has_plots_and_keeps_text_as_text(classroom):
    page = (classroom[0] / "report.html").read_text()
    assert page.count("<svg") == 2
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.index("2. first") < page.index("<th>crash (retired)</th>")


def test_games_are_listed(classroom):
    lines = run("arena", "replay", classroom[0]).output.splitlines()
    assert [int(line.split()[0]) for line in lines] == list(range(1, 121))
    assert lines[2] == "3\tfirst 1\tcrash 0 (crash)"


@pytest.mark.slow
def test_a_game_opens_in_the_viewer(classroom):
    shown = arena("replay", classroom[0], 3, "--player", "crash", "--plain", input="end\n")
    assert shown.returncode == 0
    assert "crash forfeited. It exited with status 1: ValueError" in shown.stderr
    assert "crash (you)" in shown.stdout
    assert "Final standings: 1. first (0); 2. crash (0)" in shown.stdout


def test_an_exported_game_replays_to_the_listed_result(classroom, tmp_path):
    file = tmp_path / "game.jsonl"
    file.write_text(run("arena", "replay", classroom[0], 2, "--format", "jsonl").stdout)
    game = json.loads(run("replay", file, "--json").stdout)
    assert (game["checked"], game["differs"]) == (True, False)
    listed = run("arena", "replay", classroom[0]).stdout.splitlines()[1].split("\t")[1:]
    ranked = zip(game["players"], game["ranks"], strict=True)
    assert listed == [f"{name} {2 - rank}" for name, rank in ranked]


@pytest.mark.parametrize(
    ("game", "listed", "format", "exported"),
    [
        ("holdem", "1\teasy 9\trandom -9", "phhs", "finishing_stacks = [1090, 910]"),
        ("backgammon", "1\teasy 1\tfalse 0 (crash)", "mat", "5 point match"),
    ],
)
def test_a_folder_of_the_first_release_opens(tmp_path, game, listed, format, exported):
    folder = Path(__file__).with_name("folders_0.1.0") / game
    lines = run("arena", "replay", folder).output.splitlines()
    assert lines[0] == listed
    assert exported in run("arena", "replay", folder, 1, "--format", format).stdout
    for number, line in enumerate(lines, 1):
        file = tmp_path / f"{number}.jsonl"
        file.write_text(run("arena", "replay", folder, number, "--format", "jsonl").stdout)
        replayed = json.loads(run("replay", file, "--json").stdout)
        scores = [float(seat.split()[1]) for seat in line.split("\t")[1:]]
        assert not replayed["differs"]
        assert replayed["ranks"].index(1) == scores.index(max(scores))


@pytest.mark.slow
def test_any_number_of_cores_gives_one_result(tmp_path):
    """Even with a bot that draws at random, remembers, and is retired midway."""
    body = "seen.append(0)\nreturn random.choice(update['legal'][len(seen) % 2 - 1 :])"
    moody = write_bot(tmp_path / "moody.py", body, top="seen = []")
    asked = "tricks", moody, "easy", "cmd:false", "--games", 12, "--stint", 3, "--seed", 5
    result = arena_json(*asked, "--jobs", 1)
    assert [bot["retired"] for bot in result["bots"]] == [False, False, True]
    assert arena_json(*asked, "--jobs", 3) == result


@pytest.mark.skipif(sys.platform != "linux", reason="strays are found through /proc")
@pytest.mark.parametrize(
    ("victim", "sent"),
    [
        ("contest", signal.SIGINT),
        pytest.param("contest", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("worker", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("fork server", signal.SIGKILL, marks=pytest.mark.slow),
    ],
)
def test_a_stopped_contest_leaves_no_process_and_resumes(tmp_path, victim, sent):
    pids, stall = tmp_path / "pids", tmp_path / "stall"
    body = f"""\
if update['room'] == 'G5' and os.path.exists({str(stall)!r}):
    import subprocess
    stray = subprocess.Popen(['sleep', '100'], start_new_session=True)
    ids = os.getsid(0), os.getppid(), os.getpid(), stray.pid
    open({str(pids)!r}, 'w').write(' '.join(map(str, ids)))
    time.sleep(600)"""
    bot = write_bot(tmp_path / "bot.py", body)
    asked = "tricks", bot, "easy", "--games", 8, "--stint", 2, "--jobs", 1
    stall.touch()
    with subprocess.Popen(command(*asked), stderr=subprocess.PIPE, text=True) as contest:
        try:
            wait_until(lambda: pids.exists() and pids.read_text())
            worker, fork_server, *_ = map(int, pids.read_text().split())
            os.kill({"worker": worker, "fork server": fork_server}.get(victim, contest.pid), sent)
            assert "Traceback" not in contest.communicate(timeout=60)[1]
        finally:
            contest.kill()
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    assert "crash" not in "".join(file.read_text() for file in tmp_path.rglob("games.jsonl"))
    if (victim, sent) != ("contest", signal.SIGKILL):
        return
    stall.unlink()
    [games] = tmp_path.rglob("games.jsonl")
    with games.open("a") as file:
        file.write('{"index":2,"games":[[')
    resumed = arena(*asked, "--json")
    assert "Resuming after 4 of 8 games." in resumed.stderr
    result = json.loads(resumed.stdout)
    assert result == arena_json(*asked, "--seed", result["seed"])


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        ("holdem easy", 2, "2 to 64 bots"),
        ("holdem easy easy --hands 5", 2, "hands is always 1"),
        ("backgammon easy easy --seats 3", 2, "takes 2 players"),
        ("tricks easy easy --out {}", 1, "holds another contest, which differs in the bots"),
        ("replay {} 121", 1, "games 1 to 120"),
        ("replay {} 1 --player nobody", 1, "did not play in that game"),
        ("replay {} 1 --format mat", 1, "is exported as jsonl"),
    ],
)
def test_a_mistake_is_named(classroom, words, status, reason):
    done = run("arena", *(word.format(classroom[0]) for word in words.split()))
    assert done.exit_code == status
    assert reason in done.output


def test_every_flag_and_key_is_documented(classroom):
    page = (DOCS / "arena.md").read_text()
    result = json.loads((classroom[0] / "results.json").read_text())
    flags = [each.opts[0] for each in tool.command.params if each.opts[0].startswith("--")]
    names = [*flags, *result, *result["bots"][0], *result["bots"][0]["faults"]]
    assert [name for name in names if not re.search(f"`{name}[` ]", page)] == []
