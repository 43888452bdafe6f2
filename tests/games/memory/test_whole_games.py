"""Whole games with the real commands: on a pseudo-terminal, and on pipes."""

import re

import pytest

from support.cardc_process import CardcProcess
from support.pty_screen import PtyScreen

PLAY = ("play", "memory", "--name", "Ana")
FACE = r"(?:10|[2-9JQKA])[♣♦♥♠]"


@pytest.fixture(autouse=True)
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


def settle(person, prompt):
    person.wait_until(lambda: re.search(prompt, person.lines[-2]) and "skips" not in person.text)


@pytest.mark.slow
def test_a_game_alone_is_played_to_its_last_screen_and_each_miss_is_seen():
    with PtyScreen(*PLAY, "--seats", "1", "-o", "pairs=2") as person:
        turns = 0

        def turn(first, second):
            nonlocal turns
            turns += 1
            settle(person, "Turn a card")
            person.press(first)
            settle(person, "second card")
            person.press(second)
            person.wait_until(lambda: len(set(re.findall(FACE, person.text))) >= 2)
            person.wait_for(f"Turns {turns}")
            settle(person, "Turn a card|Game over")

        for partner in "bcd":
            turn("a", partner)
            if "Pairs 1" in person.text:
                break
            assert not re.search(FACE, person.text)
        turn(*"bcd".replace(partner, ""))
        person.wait_for("Game over")
        assert f"1. Ana ({turns})" in person.text


@pytest.mark.slow
def test_cards_are_picked_by_arrows_mouse_and_number():
    with PtyScreen(*PLAY, "--seats", "1", "-o", "pairs=26", "--no-motion") as person:
        person.wait_for("Turn a card")
        person.press("1")
        person.wait_for("/ and then its number")
        person.press("/", "12", "enter")
        person.wait_for("second card")
        person.press("l")
        person.wait_for("Card 12 is already face up")
        person.click("Z─")
        person.wait_for("Turns 1")
        person.wait_for("Turn a card")
        person.press("right", "right", "down", "enter")
        person.wait_for("second card")
        person.press("o")
        person.wait_for("Card 15 is already face up")


def test_a_game_against_a_bot_is_played_to_its_end_in_plain_mode():
    # Too many pairs for the bot to clear by luck before Ana has had a turn.
    with CardcProcess(*PLAY, "--bot", "hard", "-o", "pairs=8", "--plain") as client:
        while "Game over" not in (line := client.read_until("Choices:", "Game over")):
            client.type(re.search(r"card (\d+)", line)[1])
    heard = "\n".join(client.heard)
    assert "Ana turns card" in heard
    assert heard.count("takes a pair") == 8
    assert "Final standings" in heard
