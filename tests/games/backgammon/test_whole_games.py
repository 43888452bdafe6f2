"""Whole games with the real commands: on a pseudo-terminal, and on pipes."""

import re

import pytest

from cardd.core.games.backgammon.board import LETTERS
from support.cardc_process import CardcProcess
from support.pty_screen import PtyScreen
from support.rigged_backgammon import position_id

PLAY = ("play", "backgammon", "--name", "Ana", "--bot", "easy")


@pytest.fixture(autouse=True)
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


def answer(person, key):
    """Presses a key, and waits until the screen asks for the next."""

    def moment():
        return person.lines[-2], person.screen.bells

    before = moment()
    person.press(key)
    person.wait_until(lambda: moment() != before and "Waiting" not in person.lines[-2])


@pytest.mark.slow
def test_a_game_is_played_to_its_end_by_letters():
    position = position_id({25: 1, 13: 2, 6: 3}, {13: 2, 6: 4})
    with PtyScreen(*PLAY, "-o", f"position={position}", "--no-motion") as person:
        person.wait_for("Roll the dice")
        keys = []
        while "Game over" not in (prompt := person.lines[-2]):
            if ends := re.search(r"(?:to|bar): (\w+)", prompt):
                keys.append("0" if ends[1] == "off" else LETTERS[int(ends[1]) - 1])
            elif "Pick a checker" in prompt:
                keys.append(re.findall(r"\[([a-x])\]", person.text)[-1])
            else:
                keys.append("enter")
            answer(person, keys[-1])
        assert "wins the game" in person.text
        assert len([key for key in keys if key != "enter"]) >= 6


def test_wrong_keys_are_answered_and_arrows_and_the_mouse_make_a_play():
    # The bot must not win with its answer, or the end would push Ana's play out of the log.
    position = position_id({13: 2}, {6: 5})
    with PtyScreen(*PLAY, "-o", f"position={position}", "--no-motion") as person:
        person.click("Enter Roll")
        person.wait_for("Pick a checker")
        for key, cause in (("z", "not a letter from a to x"), ("a", "no checker on the 1-point")):
            person.press(key)
            person.wait_for(cause)
        person.click("[m]")
        person.wait_for("Move from 13")
        answer(person, "backspace")
        person.press("left")
        person.wait_for("▸m◂")
        for _ in range(8):
            if "Confirm" not in person.lines[-2]:
                answer(person, "enter")
        assert "Ana plays" not in person.text
        person.press("enter")
        person.wait_for("Ana plays")


@pytest.mark.slow
def test_a_game_is_played_from_the_opening_in_plain_mode():
    with CardcProcess(*PLAY, "--plain") as client:
        while "Game over" not in (line := client.read_until("Choices:", "Game over")):
            first = line.removeprefix("Choices: ").split(";")[0].rstrip(".")
            client.type(first[-2] if first.endswith(")") else first)
    heard = client.heard
    assert any(re.match(r"Ana plays \S+/", line) for line in heard)
    assert any(" wins " in line for line in heard)
    assert sum("Black has 2 on x, 5 on m, 3 on h, 5 on f." in line for line in heard) >= 1
    # Each step brings the whole board again.
    steps = [index for index, line in enumerate(heard) if re.match("Rolls left.*Pick", line)]
    assert any("white bear-off" in heard[index - 4] for index in steps)
    assert sum("black bear-off" in x for x in heard) == sum("white bear-off" in x for x in heard)
