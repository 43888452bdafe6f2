"""Several people at one keyboard, through the real command."""

import re
import subprocess

import pytest

from cardd.core.movegen import Position
from support.cardd_process import SCRIPTS


def play(*arguments, lines=()):
    command = [SCRIPTS / "cardc", "play", *arguments, "--plain", "--name", "Ana"]
    typed = "".join(line + "\n" for line in lines)
    return subprocess.run(command, input=typed, capture_output=True, text=True, timeout=60)


def test_a_blank_screen_stands_between_hands_of_cards():
    lines = ["peek", "ready", "call", "ready", "check"] * 10
    said = play("holdem", "-o", "hands=1", "--guest", "Bo", lines=lines).stdout
    assert "Game over" in said and 'who types "ready"' in said
    assert "Choices: Ready.\nAlso: Quit (q)." in said
    before_showdown = said[: said.index(" showed ")]
    _, *stretches = re.split(r"Pass the keyboard to (\w+)\.", before_showdown)
    assert len(stretches) >= 10
    for holder, shown in zip(stretches[::2], stretches[1::2], strict=True):
        assert set(re.findall(r"^(\w+) \(.*holding", shown, re.MULTILINE)) == {holder}


@pytest.mark.slow
def test_without_secrets_the_screen_just_follows_the_turn():
    five_each = Position([5] + [0] * 24, [5] + [0] * 24).id
    lines = ["roll", *["1/off"] * 4, "confirm"] * 6
    said = play("backgammon", "--humans", "2", "-o", f"position={five_each}", lines=lines).stdout
    assert "Player 2 rolls" in said and "Game over" in said and "Pass the keyboard" not in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["backgammon", "--humans", "3"], "takes 2 players, not 3"),
        (["holdem", "--humans", "3", "--seats", "2"], "3 players do not fit in 2 seats"),
        (["holdem", "--guest", "ANA"], "cannot both be ANA"),
        (["--humans", "2"], "need a GAME"),
    ],
)
def test_too_many_people_is_a_usage_error(arguments, reason):
    done = play(*arguments)
    assert done.returncode == 2 and reason in done.stderr
