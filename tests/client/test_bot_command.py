"""`cardc bot` and the starters, against a real server."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cardc_process import CardcProcess, cardc, first_is_quick
from support.cardd_process import CarddProcess
from support.needs import need

ROOT = Path(__file__).resolve().parents[2]
BOTS = ROOT / "examples" / "bots"
FIRST = 'GAME = "tricks"\n\ndef decide(update):\n    return update["legal"][0]\n'
SHORT = ("-o", "ranks=Q,K,A", "-o", "Hand-Size=3")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with CarddProcess(tmp_path_factory.mktemp("bots"), "--max-rooms", "4") as process:
        yield process


@pytest.fixture
def name(tmp_path):
    """Each test has new tokens, so it needs a new name."""
    return f"b{abs(hash(tmp_path))}"


@pytest.fixture
def run(server, tmp_path, name):
    def run(code, *flags):
        file = tmp_path / f"{name}.py"
        file.write_bytes(code if isinstance(code, bytes) else code.encode())
        return cardc("bot", file, server.address, *flags)

    return run


@pytest.mark.parametrize(
    "game",
    first_is_quick(["backgammon", "holdem", "memory", "omaha", "pikcards", "triad", "tricks"]),
)
def test_a_starter_plays_a_whole_game(server, game):
    ended = cardc("bot", BOTS / f"{game}.py", server.address, "--bot", "random")
    assert (ended.returncode, ended.stderr) == (0, "")
    seated, result = ended.stdout.splitlines()
    assert seated.endswith(f": {game} sits down to {game} with Random bot.")
    assert re.fullmatch(rf"\w+: {game} (won|drew|lost)\. Scores: {game} .*, Random bot .*", result)


@pytest.mark.slow
def test_several_games_are_summed_up(run):
    *lines, total = run(FIRST, "--games", "5", "--tables", "2", *SHORT).stdout.splitlines()
    won, drew, lost = (sum(f" {w}. " in line for line in lines) for w in ("won", "drew", "lost"))
    scores = [list(map(int, re.findall(r" (\d+)[,.]", line))) for line in lines if "Scores" in line]
    assert list(map(sum, scores)) == [6] * 5
    mean = sum(own for own, _ in scores) / 5
    assert total.endswith(f"won {won}, drew {drew} and lost {lost}. Its mean score was {mean:.2f}.")


@pytest.mark.slow
def test_two_bots_meet_by_a_code(server, run, name):
    flags = ["--name", f"{name}h", "--seats", "2", "--table-password", "pw", *SHORT]
    with CardcProcess("bot", BOTS / "tricks.py", server.address, *flags) as host:
        room = host.read_until("Waiting for players").partition(":")[0]
        assert run(FIRST, "--room", room).returncode == 1
        joined = run(FIRST, "--room", room.lower(), "--table-password", "pw")
        assert joined.stdout.endswith(host.read_until("Scores").partition("Scores")[2] + "\n")


def test_a_file_as_windows_saves_it_can_import_its_neighbour(run, tmp_path):
    (tmp_path / "helper.py").write_text(FIRST)
    code = b'\xef\xbb\xbfGAME = "Tricks"\r\n\r\nfrom helper import decide\r\n'
    assert "Scores:" in run(code, *SHORT).stdout


@pytest.mark.parametrize(
    ("function", "tables", "line", "last"),
    first_is_quick(
        [
            ("def decide(update):\n    update['hand']", 1, 3, "KeyError: 'hand'"),
            ("async def decide(update):\n    open('/no/such')", 2, 3, "FileNotFoundError"),
            ("def decide(update):\n    pass", 2, 2, "TypeError: decide returned None."),
            ("def decide():\n    pass", 1, 2, "TypeError: decide() takes 0"),
            ("import no_such_module", 1, 2, "ModuleNotFoundError"),
            ("def decide(update)", 1, 2, "SyntaxError"),
        ]
    ),
)
def test_a_traceback_holds_the_authors_line_alone(run, name, function, tables, line, last):
    # Its first move is never forced, so never played for the bot.
    ended = run(f"GAME = 'memory'\n{function}\n", "--tables", tables)
    assert ended.returncode == 1
    assert re.findall(r'File ".*/(.*)", line (\d+)', ended.stderr) == [(f"{name}.py", str(line))]
    assert ended.stderr.splitlines()[-1].startswith(last)


@pytest.mark.slow
def test_a_bot_that_crashes_leaves_no_table_open(run):
    assert "ZeroDivisionError" in run(FIRST.replace("[0]", "[1 // 0]"), "--tables", 4).stderr
    assert "Of 4 games" in run(FIRST, "--tables", 4, *SHORT).stdout


@pytest.mark.parametrize(
    ("code", "flags", "status", "words"),
    first_is_quick(
        [
            ("GAME = 'tricks'", [], 2, "has no function `decide`"),
            ("decide = min", [], 2, "does not say which game it plays"),
            (FIRST.encode("utf-16"), [], 2, "Save it as UTF-8"),
            (FIRST, ["-o", "hnds=3"], 2, 'Did you mean "hands"?'),
            (FIRST, ["--room", "KQ7F", "--games", "2"], 2, "not for --room"),
            (
                "GAME = 'tricks'\ndecide = lambda _: {'do': 'fly'}",
                [],
                1,
                "{'do': 'fly'} was refused",
            ),
        ]
    ),
)
def test_a_mistake_is_told_in_one_line(run, code, flags, status, words):
    ended = run(code, *flags)
    assert (ended.returncode, ended.stderr.count("\n")) == (status, 1)
    assert words in ended.stderr


def test_a_file_in_another_language_is_not_run(server):
    ended = cardc("bot", BOTS / "tricks.mjs", server.address)
    assert (ended.returncode, "is not a Python file" in ended.stderr) == (2, True)


def node(*arguments):
    command = [need(shutil.which("node"), "Node is not installed"), *arguments]
    return subprocess.check_output(command, cwd=BOTS, text=True, timeout=60)


@pytest.mark.slow
def test_the_javascript_bot_plays_a_whole_game(server):
    result = json.loads(node("tricks.mjs", server.address))
    assert (result["players"][1], sum(result["scores"])) == ("Easy bot", 16)


def test_the_javascript_bot_reads_and_writes_the_example_frames():
    script = """
        import { deepStrictEqual } from "node:assert";
        import { readFileSync } from "node:fs";
        import { decode, encode } from "./msgpack.mjs";
        for (const { message, hex } of JSON.parse(readFileSync("../../docs/schemas/frames.json"))) {
          deepStrictEqual(decode(Buffer.from(hex, "hex").subarray(4)), message);
          deepStrictEqual(decode(encode(message)), message);
          console.log(message.type);
        }"""
    assert node("--input-type=module", "--eval", script).count("update") == 10


def test_what_standard_output_cannot_spell_is_no_failure(server, tmp_path):
    (tmp_path / "猫.py").write_text(FIRST + 'print("A♠")\n', "utf-8")
    ended = cardc("bot", tmp_path / "猫.py", server.address, *SHORT, PYTHONIOENCODING="cp1252")
    assert (ended.returncode, ended.stderr) == (0, "")
    assert ended.stdout.startswith("A\\u2660\n") and ": ? sits down" in ended.stdout
