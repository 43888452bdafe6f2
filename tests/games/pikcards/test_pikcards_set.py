"""What the shipped set must hold, read from its JSON."""

import json
from collections import Counter
from importlib import resources
from typing import get_args

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.language import ELEMENTS, TRAITS, Effect, Kind, On

SET = json.loads((resources.files("cardd.core.games.pikcards.cards") / "shipped.json").read_bytes())
CARDS = {card["name"]: card for card in SET["cards"]}
IN_DECKS = {name for deck in SET["decks"] for name in deck["cards"]}
DECK_CARDS = [CARDS[name] for name in IN_DECKS]
ABILITIES = [ability for card in DECK_CARDS for ability in card.get("abilities", [])]


def fits(value, pattern):
    """A map has at least the pattern's keys, a list at least its items, and `...` is anything."""
    if isinstance(pattern, dict):
        return all(key in value and fits(value[key], part) for key, part in pattern.items())
    if isinstance(pattern, list):
        return all(any(fits(item, part) for item in value) for part in pattern)
    return pattern is ... or value == pattern


def ability(trigger, effect, **keys):
    return {"abilities": [{"trigger": trigger, "effects": [effect], **keys}]}


def test_there_are_80_cards_and_6_lawful_decks():
    assert len(CARDS) == len(SET["cards"]) >= 80
    assert len({deck["name"] for deck in SET["decks"]}) >= 6
    for deck in SET["decks"]:
        assert len(deck["cards"]) == 40
        assert max(Counter(deck["cards"]).values()) <= 4


def test_the_best_known_cards_are_in_decks():
    assert {
        "Red Pikmin",
        "Blue Pikmin",
        "Red Onion",
        "Blue Onion",
        "Fiery Blowhog",
        "Puckering Blinnow",
        "Albino Dwarf Bulborb",
        "Bulbmin",
        "Hermit Crawmad",
        "Goolix",
    } <= IN_DECKS
    assert CARDS["Red Onion"]["onion"] == "Red Pikmin"
    assert CARDS["Blue Onion"]["onion"] == "Blue Pikmin"


def test_every_card_is_in_a_deck_or_made_by_one_that_is():
    made = {effect["card"] for one in ABILITIES for effect in one["effects"] if "card" in effect}
    assert IN_DECKS | made == set(CARDS)


def test_the_decks_use_the_whole_language():
    assert {tag for card in DECK_CARDS for tag in card.get("traits", [])} == set(TRAITS)
    assert {tag for card in DECK_CARDS for tag in card.get("elements", [])} == set(ELEMENTS)
    assert {card.get("kind", "minion") for card in DECK_CARDS} == set(get_args(Kind))
    assert {one["trigger"]["on"] for one in ABILITIES} == set(get_args(On))
    actions = {effect.__struct_config__.tag for effect in get_args(Effect)}
    assert {effect["do"] for one in ABILITIES for effect in one["effects"]} == actions


SHOWN = {
    "attack by the target's traits": {
        "modifiers": [{"when": "dealing", "other": {"has": ["pikmin"]}, "add": ...}]
    },
    "attack by the target's elements": {
        "modifiers": [{"when": "dealing", "other": {"lacks": ["fire"]}, "add": ...}]
    },
    "halved damage": {"modifiers": [{"when": "taking", "scale": "half"}]},
    "returning an attacker that deals enough": ability(
        {"on": "takes_damage"},
        {"do": "return", "target": {"who": "other"}},
        conditions=[{"value": {"count": "damage"}, "at_least": ...}],
    ),
    "pulled into the lane that a card enters": ability(
        {"on": "card_enters"}, {"do": "move", "target": {"who": "self"}, "to": "that_lane"}
    ),
    "a counter-attack": ability({"on": "takes_damage"}, {"do": "counter_attack"}),
    "an Indirect attacker": {"traits": ["indirect"], "attack": ...},
    "a guard of the next lane": ability({"on": "neighbor_attacked"}, {"do": "counter_attack"}),
    "counts as a Pikmin": {"auras": [{"gives": ["pikmin"]}]},
    "Mystery": {"mystery": True},
    "summoning": ability(..., {"do": "summon"}),
    "a return to the other hand": ability(..., {"do": "return", "to": "other_player"}),
    "Defense": {"defense": ...},
    "a lethal weakness": {"weaknesses": [{"lethal": True}]},
    "an immunity": {"immunities": ...},
    "a fifth card": {"fifth": True},
    "an Area for Up High": {"kind": "area", "auras": [{"target": {"match": {"has": ["up_high"]}}}]},
}


@pytest.mark.parametrize("pattern", SHOWN.values(), ids=SHOWN)
def test_some_deck_shows(pattern):
    assert any(fits(card, pattern) for card in DECK_CARDS)


def test_a_hosts_set_may_repeat_a_deck_as_it_was_first_released_but_not_change_it():
    game, names = Pikcards(), dict.fromkeys(SET["decks"][3]["cards"])
    copies = zip(names, [4, 4, 3, 3, 2, 3, 3, 3, 2, 3, 2, 2, 2, 2, 2], strict=False)
    first = {"name": "Forest Navel", "cards": list(Counter(dict(copies)).elements())}
    assert game.with_host_file("cards", {"decks": [first]}).material() == game.material()
    first["cards"][0] = "Goolix"
    with pytest.raises(RefusalError, match="another deck of this name"):
        game.with_host_file("cards", {"decks": [first]})
