"""Whole games in plain mode: the real commands, on pipes."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from cardd.client.net.identities import data_folder
from support.cardc_process import CardcProcess, cardc
from support.needs import need

DECISIONS = ("Choices:", "Game over")


@pytest.fixture(autouse=True)
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


def play_to_the_end(client):
    while "Game over" not in (line := client.read_until(*DECISIONS)):
        client.type("ready" if "Ready" in line else "c")


def new_table(client, *settings):
    client.type("texas", *settings, "create")
    return re.search(r"table (\w{4})", client.read_until(" · table "))[1]


def test_a_script_plays_a_whole_game_with_no_server_to_start():
    command = ["play", "holdem", "-o", "hands=2", "-o", "Stack=500", "--bot", "easy"]
    # Surplus moves are refused, whether the bot or the script folds first.
    done = cardc(*command, "--seats", 2, typed="fold\nready\n" * 3, LOGNAME="Ana")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"^Ana \(you.*: (49|50)[05] chips", done.stdout, re.MULTILINE)
    assert done.stdout.count("Final standings") == 1
    assert "not your turn" not in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.slow
def test_an_unfinished_game_waits_in_the_lobby_and_an_unfit_login_name_is_no_obstacle():
    first = cardc("play", "holdem", LOGNAME="x" * 30)
    code = re.search(r"table (\w{4})", first.stdout)[1]
    second = cardc("play", LOGNAME="x" * 30)
    assert "Lobby · Player" in second.stdout
    assert f"Back to {code}" in second.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"), [(["marbles"], "marbles"), (["holdem", "-o", "hands=many"], "ands")]
)
def test_a_game_that_cannot_be_had_is_a_usage_error(arguments, words):
    done = cardc("play", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


@pytest.mark.slow
def test_two_people_on_one_account_play_through_a_crash_of_the_server(cardd):
    with (
        CardcProcess("connect", cardd.address, "--name", "Ana") as ana,
        CardcProcess("connect", cardd.address, "--name", "Bo") as bo,
    ):
        bo.type(f"join {new_table(ana, 'seats 2', 'bots 0', 'hands 2')}")
        for client in (ana, bo):
            client.read_until("You were dealt")
        cardd.stop(kill=True)
        for client in (ana, bo):
            client.read_until("Connection lost")
            client.type("chat still here", *["c"] * 4, "ready", *["c"] * 4)
        cardd.start()
        standings = [client.read_until("Final standings") for client in (ana, bo)]
        assert standings[0] == standings[1]
        assert sum("You were dealt" in line for line in bo.heard) == 2
        assert sum("Ana: still here" in line for line in bo.heard) == 1


@pytest.mark.slow
def test_a_bot_is_played_to_the_end_across_a_clean_restart(cardd):
    with CardcProcess("connect", cardd.address) as client:
        client.type("Ana")
        new_table(client, "seats 2", "bots 1", "hands 2")
        client.read_until("Choices:")
        cardd.stop()
        client.read_until("Connection lost")
        cardd.start()
        client.read_until("Connected again")
        client.type("look")
        play_to_the_end(client)
        assert (client.communicate("quit\n")[1], client.returncode) == ("", 0)


def private_server_of(client):
    by_thread = list(Path(f"/proc/{client.pid}/task").glob("*/children"))
    need(by_thread, "there is no /proc that lists a process's children")
    return int("".join(children.read_text() for children in by_thread))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_the_private_server_is_never_left_behind(ending):
    with CardcProcess("play") as client:
        client.read_until("Lobby")
        server = private_server_of(client)
        assert os.getpgid(server) != os.getpgid(client.pid)
        client.send_signal(ending) if ending else client.type("quit")
        client.wait()
        assert client.stderr.read() == ""
    deadline = time.monotonic() + (20 if ending == signal.SIGKILL else 0)
    while is_running(server):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_a_private_server_that_dies_is_not_waited_for():
    with CardcProcess("play") as client:
        client.read_until("Lobby")
        os.kill(private_server_of(client), signal.SIGKILL)
        assert (client.wait(), client.stderr.read()) == (1, "cardc: The private server stopped.\n")


@pytest.mark.slow
def test_a_private_server_that_cannot_start_says_why():
    data_folder().mkdir(parents=True)
    (data_folder() / "solo").touch()
    done = cardc("play")
    assert done.returncode == 1
    assert re.fullmatch(r"cardc: The private server did not start: .*solo.*\n", done.stderr)


def test_the_author_of_a_faulty_game_gets_its_traceback(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(
        "from importlib.metadata import entry_points\n"
        "class Faulty(entry_points(group='cardd.games')['tricks'].load()):\n"
        "    name = 'faulty'\n"
        "    def scene(self, stage):\n"
        "        print('x' * 100_000, flush=True)\n"
        "        return 1 / 0\n"
    )
    (info := tmp_path / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cardd.games]\nfaulty = faulty:Faulty\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    done = cardc("play", "faulty")
    log = data_folder() / "solo.log"
    assert str(log) in done.stderr
    for text in (done.stderr, log.read_text()):
        assert 'faulty.py", line 6, in scene' in text and "ZeroDivisionError" in text


@pytest.mark.slow
def test_a_second_window_keeps_its_games_too_and_says_where():
    with CardcProcess("play", "--name", "Ana") as first:
        first.read_until("Lobby")
        second = cardc("play", "holdem", "--name", "Ana")
        assert "solo-2" in second.stderr
        code = re.search(r"table (\w{4})", second.stdout)[1]
        assert f"Back to {code}" in cardc("play").stdout
