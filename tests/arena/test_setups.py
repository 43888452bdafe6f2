"""Entrants' setups and a game's files: pikcards' decks and scenarios."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.core.games.pikcards import Pikcards
from cardd.server.cli import cardd
from support.contests import contest_of, stint_of, write_bot

NAMES = list(Pikcards().library.cards)
OWN = {"name": "Mine", "cards": NAMES[:10] * 4}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("decks.json").write_text(json.dumps([OWN]))
    Path("debug.json").write_text(json.dumps({"num_lanes": 2, "cpu": {"deck_index": 0}}))


def arena(*words):
    return CliRunner().invoke(cardd, ["arena", *words])


def contest(*words):
    flags = "--games", "2", "--jobs", "1", "--out", "out", "--json"
    return arena("pikcards", "easy", "easy", *flags, *words)


def header(game):
    return json.loads(arena("replay", "out", game, "--format", "jsonl").stdout.splitlines()[0])


@pytest.mark.slow
def test_a_deck_goes_with_its_bot():
    done = contest("--decks", "decks.json", "--deck", "Mine", "--deck", "Tide Pool")
    assert [bot["name"] for bot in json.loads(done.stdout)["bots"]] == [
        "easy Mine",
        "easy Tide Pool",
    ]
    setups = [{"deck": "Mine", "decks": [OWN]}, {"deck": "Tide Pool", "decks": None}]
    assert (header("1")["setups"], header("2")["setups"]) == (setups, setups[::-1])


@pytest.mark.slow
@pytest.mark.parametrize("words", [("--scenario", "debug.json"), ("-o", "scenario=debug.json")])
def test_a_scenario_is_played_with_its_deck_list(words):
    assert contest(*words, "--decks", "decks.json").exit_code == 0
    options = header("1")["options"]
    assert (options["scenario"]["num_lanes"], options["scenario_decks"]) == (2, [OWN])


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--deck", "tide pol"], 'did you mean "Tide Pool"'),
        (["--deck", "random"] * 3, "once, or once for each of the 2 bots"),
        (["--scenario", "none.json"], "none.json: cannot be read"),
        (["--scenario", "decks.json"], "Bad scenario"),
    ],
)
def test_refusals(words, reason):
    assert reason in contest(*words).stderr


@pytest.mark.slow
def test_no_bot_can_use_the_debugger(tmp_path):
    bot = write_bot(tmp_path / "cheat.py", "return {'do': 'conjure', 'name': 'Goolix'}")
    (game,) = stint_of(contest_of("pikcards", bot, "easy", options={"scenario": {}})).games
    assert "cannot be made in a contest" in game.seats[0].fault.reason
