"""Whole games with the real commands: on a pseudo-terminal, and on pipes."""

import re

import pytest

from support.cardc_process import CardcProcess
from support.pty_screen import PtyScreen

PLAY = ("play", "tricks", "--name", "Ana", "--bot", "easy")


@pytest.fixture(autouse=True)
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


@pytest.mark.slow
def test_a_game_is_played_to_its_last_screen_by_mouse_and_arrows():
    with PtyScreen(*PLAY, "-o", "trumps=on", "-o", "exchange=on", "--no-motion") as person:
        person.click("p Pass")
        for trick in range(1, 17):
            person.wait_for(
                rf"(?s)Trick {trick} of 16.*(Your lead|Answer|Lead \S+  |Play \S+, and)"
            )
            if not re.search(r"Lead \S|Play \S+,", person.lines[-2]):
                person.press("right")
            person.press("enter")
        person.wait_for("Game over")
        person.wait_for(r"wins the hand by \d+ tricks to \d|drawn, with 8")


def test_a_game_is_typed_in_plain_mode():
    with CardcProcess(*PLAY, "-o", "hands=2", "-o", "ranks=10 j q k a", "--plain") as client:
        while "Game over" not in (line := client.read_until("Choices:", "Game over")):
            client.type(line.removeprefix("Choices: ").split(" (")[0])
    assert sum(" takes " in line for line in client.heard) == 20
    assert any(re.match(r"Ana \(you\): score 0, cards 5, tricks 0", x) for x in client.heard)
