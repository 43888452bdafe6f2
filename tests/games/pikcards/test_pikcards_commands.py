"""Whole games with the real commands: on a pseudo-terminal, and on pipes."""

import json
import re

import pytest

from cardd.core.games.pikcards import Pikcards
from support.cardc_process import CardcProcess
from support.pty_screen import PtyScreen

PLAY = ("play", "pikcards", "--name", "Ana", "--bot", "easy")


@pytest.fixture(autouse=True)
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


@pytest.mark.slow
def test_a_scenario_is_played_on_a_terminal_to_its_last_screen(tmp_path):
    def side(name):
        return {"starting_hand_num": 5, "deck_index": -1, "deck_override": [name] * 30}

    scenario = {"player": side("Fiery Blowhog"), "cpu": side("Nectar"), "current_day": 9}
    (file := tmp_path / "debug.json").write_text(json.dumps(scenario | {"starting_player": 0}))
    with PtyScreen(*PLAY, "--debug", str(file), "--no-motion") as person:
        person.wait_for("Round 9 · Morning · Time 9 · scenario")
        person.press("right")
        person.wait_for("Immune to Fire. Weak to Water.")
        for lane in "123":
            person.press("a")
            person.wait_for(f"▸ {lane} ◂")
            person.press(lane)
            person.wait_for(f"plays Fiery Blowhog in lane {lane}")
        person.press("a")
        person.wait_for("costs 3 Energy, and you have 0")
        for number in (9, 10, 11):
            person.wait_for(rf"Round {number} · .*End turn")
            person.press("z")
        person.wait_for("Game over")
        assert "Fiery Blowhog attacks" in person.text
        assert re.search(r"Health -?[01]  Energy", person.lines[1])


@pytest.mark.slow
def test_a_game_is_played_from_the_opening_in_plain_mode():
    with CardcProcess(*PLAY, "--plain", "-s", "deck=random") as client:
        client.read_until("Mark the cards")
        client.type("card goolix")
        client.read_until("This minion takes half damage")
        client.type("swap a b")
        client.read_until("Ana swaps")
        while "Game over" not in (line := client.read_until("Choices:", "Game over")):
            keys = re.findall(r"\((\w)\)", re.sub(r"bury or return [^;]*", "", line))
            client.type(keys[0] if keys else "ok")
    heard = "\n".join(client.heard)
    assert re.search(r"Ana plays .+ in lane \d", heard)
    assert re.search(r"Lane \d: .+ attacks .+ for \d+.*Health \d+ → \d+", heard)


def test_an_own_deck_is_offered_and_played(tmp_path):
    names = list(Pikcards().library.cards)
    decks = [{"name": f"Mine {n}", "cards": names[n : n + 10] * 4} for n in (0, 10)]
    (file := tmp_path / "decks.json").write_text(json.dumps(decks))
    with CardcProcess(*PLAY, "--plain", "--decks", file) as client:
        assert "random, Mine 0, Mine 10, " in client.read_until("Deck:")
        client.type("deck mine 10", "sit down")
        client.read_until("Mark the cards")
    drawn = re.findall(r"Ana draws (.+)\.", "\n".join(client.heard))
    assert len(drawn) == 4 and set(drawn) <= set(names[10:20])
