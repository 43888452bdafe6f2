"""The Windows console, as Wine draws it on a pseudo-terminal."""

import subprocess

from support.cardc_process import cardc
from support.pty_screen import PtyScreen


def test_the_full_screen_is_drawn_and_takes_keys():
    table = ["holdem", "-o", "hands=1", "--seats", "2", "--name", "Ana", "--no-motion"]
    with PtyScreen("play", *table) as ana:
        ana.wait_for("Fold")
        assert any(suit in ana.text for suit in "♠♥♦♣") and "$ Pot" in ana.text
        ana.press("!")
        ana.wait_for("Send")
        ana.press("José")
        ana.wait_for("José")
        ana.press("enter")
        ana.wait_for("Ana: José")
        ana.press("esc")
        ana.wait_for("Return to the table")
        ana.press("ctrl-c")
        assert ana.wait_for_exit() == 0


def test_plain_mode_reads_accents_and_hides_a_tables_password():
    with PtyScreen("play", "--plain", "--name", "Ana", columns=120, rows=100) as ana:
        ana.wait_for("Lobby")
        ana.press("José", "enter")
        ana.wait_for('"José"')
        ana.press("texas", "enter")
        ana.wait_for("Password")
        ana.press("password", "enter")
        ana.wait_for("it is not shown")
        ana.press("hunter2", "enter", "look", "enter")
        ana.wait_until(lambda: ana.text.count("Password") > 3)
        assert b"hunter2" not in ana.output


def test_the_arena_says_at_once_that_it_cannot_run(foreign):
    command = [foreign / "cardd", "arena", "holdem", "easy", "random"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "cardd: The arena needs Linux or macOS.\n")


def test_every_command_has_help(foreign):
    done = subprocess.run([foreign / "cardd", "--help"], input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert cardc("bot", "--help").returncode == 0
