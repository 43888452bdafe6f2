"""What is stored and exported of a player's decks: those that were played, and no other."""

import msgspec
import pytest

from cardd.core.chance import Chance
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules.options import Options, Setup

GAME = Pikcards()
NAMES = list(GAME.library.cards)
OWN = [{"Name": f"Secret {n}", "cards": NAMES[n : n + 10] * 4} for n in range(6)]
SHIPPED = GAME.library.decks[0].name
OVERRIDE = {"deck_index": -1, "deck_override": NAMES[:9]}


def secrets_in(value):
    return [deck for deck in OWN if deck["Name"] in msgspec.json.encode(value).decode()]


def test_a_setup_keeps_only_the_deck_that_it_names():
    assert GAME.trim_setup(Setup("secret_2", {"decks": OWN})) == Setup("secret_2", [OWN[2]])
    assert GAME.trim_setup(Setup(SHIPPED, OWN)) == Setup(SHIPPED)


@pytest.mark.parametrize(
    ("scenario", "deck", "played"),
    [
        (None, "random", 1),
        (None, "Secret 3", 1),
        (None, SHIPPED, 0),
        ({}, "random", 1),
        ({"Player": {"Deck Index": "4", "name": "Zed"}, "cpu": OVERRIDE}, "random", 1),
        ({"player": {"deck_index": 5}, "cpu": {"deck_index": 2}}, "Secret 0", 2),
        ({"player": OVERRIDE, "cpu": {"deck_index": -1}}, "random", 1),
        ({"player": OVERRIDE, "cpu": OVERRIDE}, "random", 0),
    ],
)
def test_a_trimmed_start_is_the_same_game_and_holds_only_its_decks(scenario, deck, played):
    options, setups = Options(4, scenario, OWN), [Setup(deck, OWN), Setup()]
    for key in (bytes([seed]) * 32 for seed in range(8)):
        trimmed = GAME.trim_start(options, setups, Chance(key))
        stored = msgspec.json.decode(msgspec.json.encode(trimmed), type=tuple[Options, list[Setup]])
        before, after = Chance(key), Chance(key)
        assert GAME.start(*stored, after) == GAME.start(options, setups, before)
        assert after.position == before.position
        assert len(secrets_in(trimmed)) == played
        assert GAME.shown_names(stored[0], "ab") == GAME.shown_names(options, "ab")
