"""Card texts, made from data."""

import re
from itertools import product
from typing import get_args

import pytest

from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.language import Count, Effect, On, Who
from cardd.core.games.pikcards.cards.wording import card_text
from support.pikcards_position import card, on

SELF, OTHER, ME, FOE = ({"who": who} for who in ("self", "other", "me", "opponent"))
ENEMIES = {"match": {"side": "enemy"}}
PIKMIN = {"match": {"side": "friendly", "has": ["pikmin"], "another": True}}
DRAW = {"do": "draw"}
EFFECTS = {
    "your opponent draws 2 cards": {"do": "draw", "amount": 2, "player": "opponent"},
    "conjure an Egg": {"do": "conjure", "card": "Egg"},
    "conjure 2 copies of it": {"do": "conjure", "copy_of": SELF, "amount": 2},
    "summon 2 Flies in the next lanes": {
        "do": "summon",
        "card": "Fly",
        "amount": 2,
        "lanes": "next_lanes",
    },
    "shuffle 3 Red Pikmin into your deck": {"do": "shuffle_in", "card": "Red Pikmin", "amount": 3},
    "move it to the lane to the left": {"do": "move", "target": SELF, "to": "left"},
    "return it to your opponent's hand": {"do": "return", "target": SELF, "to": "opponent"},
    "discard a random enemy minion": {"do": "discard", "target": ENEMIES | {"pick": "random"}},
    "discard a card at random from your hand": {"do": "discard", "target": ME},
    "deal X Ice damage to your opponent, where X is twice the number of other friendly Pikmin": {
        "do": "damage",
        "target": FOE,
        "tags": ["ice"],
        "amount": {"count": "cards", "of": PIKMIN, "times": 2},
    },
    "counter-attack": {"do": "counter_attack"},
    "heal yourself by 3": {"do": "heal", "target": ME, "amount": 3},
    "OverHeal each other friendly Pikmin by 1": {"do": "over_heal", "target": PIKMIN, "amount": 1},
    "give the attacker −1 Attack and +2 Defense": {
        "do": "change_stats",
        "target": OTHER,
        "attack": -1,
        "defense": 2,
    },
    "give it Multi-Attack": {"do": "give", "target": SELF, "tags": ["multi_attack"]},
    "take Up High from each enemy minion": {"do": "take", "target": ENEMIES, "tags": ["up_high"]},
    "gain 2 Energy and take 1 Time from the pool": {"do": "gain", "energy": 2, "time": -1},
}


def text(kind="minion", **keys):
    return " ".join(card_text(card("Ant", kind, **keys)))


def assert_is_prose(words):
    assert re.fullmatch(r"[A-Z].*\.", words), words
    assert not re.search(r"_|  | [,.]|None|[{}\[\]]|\b(\w+) \1\b|\ba [aeiouAEIOU]", words), words


@pytest.mark.parametrize("shipped", Pikcards().library.cards.values(), ids=lambda each: each.name)
def test_each_record_of_a_shipped_card_is_a_sentence(shipped):
    sentences = card_text(shipped)
    assert len(sentences) >= len(shipped.abilities + shipped.auras + shipped.modifiers)
    for words in sentences:
        assert_is_prose(words)


@pytest.mark.parametrize(("words", "effect"), EFFECTS.items())
def test_each_effect(words, effect):
    assert text(abilities=[on("takes_damage", effect)]) == (
        f"When this minion takes damage, {words}."
    )


def test_no_kind_of_effect_is_left_out_above():
    kinds = {kind.__struct_config__.tag for kind in get_args(Effect)}
    assert {effect["do"] for effect in EFFECTS.values()} == kinds


def test_each_trigger_has_words_of_its_own_on_each_kind_of_card():
    for kind in ("minion", "item", "area"):
        texts = {text(kind, abilities=[on(trigger, DRAW)]) for trigger in get_args(On)}
        assert len(texts) == len(get_args(On))
        for words in texts:
            assert_is_prose(words)


def test_each_count_of_each_target_is_prose():
    counts = get_args(Count.__annotations__["count"])
    for count, who in product(counts, get_args(Who)):
        draw = DRAW | {"amount": {"count": count, "of": {"who": who}, "plus": -1}}
        words = text(choose={}, abilities=[on("played", draw)])
        assert_is_prose(words)
        assert re.search("draw X cards, where X is .+ minus 1", words)


@pytest.mark.parametrize(
    ("words", "condition"),
    [
        ("there is another friendly Pikmin", {"if": "exists", "target": PIKMIN}),
        ("there is no opposing minion", {"if": "missing", "target": {"who": "opposing"}}),
        ("this minion is buried", {"if": "exists", "target": SELF | {"match": {"buried": True}}}),
        (
            "your Health is 5 or less",
            {"if": "compare", "value": {"count": "health", "of": ME}, "at_most": 5},
        ),
        ("it is Night", {"if": "during", "part": "night"}),
    ],
)
def test_each_condition(words, condition):
    ability = on("end_of_round", DRAW, conditions=[condition])
    assert text(abilities=[ability]) == f"End of Round: If {words}, draw a card."


def test_lasting_effects_and_small_print():
    assert text("item", auras=[{"attack": 1, "gives": ["pikmin", "ice"], "takes": ["fire"]}]) == (
        "The carrier has +1 Attack and Ice, counts as a Pikmin and loses Fire."
    )
    assert text(modifiers=[{"when": "taking", "tags": ["fire"], "add": -1, "at_most": 3}]) == (
        "This minion takes 1 less Fire damage, then at most 3."
    )
    weaknesses = [{"to": "water"}, {"to": "ice", "amount": 3}, {"to": "crush", "lethal": True}]
    assert text(weaknesses=weaknesses, carry=0) == (
        "Weak to Water, Ice (+3) and Crush (lethal). Carries no Items."
    )
