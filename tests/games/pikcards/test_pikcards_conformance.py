"""The conformance suite on the shipped cards, and a playthrough on cards that never change."""

from pathlib import Path

import pytest

from cardd.core.conformance import check_game
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import CardSet, Deck, Library
from cardd.core.games.pikcards.rules.actions import END_TURN
from cardd.core.games.pikcards.rules.options import Options
from support.pikcards_position import card, on
from support.playthrough import check_playthrough, playthrough

CARDS = (
    card("Sprout", energy=1, time=1, attack=3, health=2, elements=["water"], traits=["pikmin"]),
    card("Pod", energy=1, health=3, traits=["passive"], onion="Sprout", fifth=True),
    card("Ember", energy=2, time=1, attack=5, health=4, defense=1, weaknesses=[{"to": "water"}]),
    card("Mole", energy=1, attack=4, health=2, traits=["burrowing", "explorer"]),
    card("Dart", energy=2, attack=4, traits=["first_strike", "multi_attack"]),
    card("Lurker", energy=1, time=2, attack=6, health=2, mystery=True),
    card(
        "Bramble",
        energy=1,
        health=4,
        traits=["wall"],
        abilities=[on("takes_damage", {"do": "counter_attack", "amount": 2})],
    ),
    card("Spike", "item", time=2, auras=[{"attack": 3}]),
    card(
        "Slope",
        "area",
        energy=1,
        auras=[{"target": {"match": {"where": "this_lane"}}, "attack": 2}],
    ),
    card("Forage", "exploration", energy=1, abilities=[on("played", {"do": "draw"})]),
)
FIXED = Pikcards(Library(CardSet(CARDS, (Deck("Fixed", tuple(one.name for one in CARDS) * 4),))))


@pytest.mark.parametrize(
    "lanes", [n if n == 5 else pytest.param(n, marks=pytest.mark.slow) for n in range(1, 10)]
)
def test_random_games_conform_on_any_number_of_lanes(lanes):
    check_game(Pikcards(), options={"num_lanes": lanes}, games=1, seed=lanes)


@pytest.mark.parametrize(("level", "lanes"), [("easy", 9), ("medium", 5), ("hard", 2)])
def test_each_bot_conforms(level, lanes):
    check_game(Pikcards(), options={"num_lanes": lanes}, bots=(level, "random"), games=1)


def test_a_library_of_other_cards_conforms():
    check_game(FIXED, options={"num_lanes": 3}, bots=("medium", "easy"), games=2)


def eager(sight, chance):
    """Ends a turn only when nothing else is left, which keeps the game short."""
    return chance.choice([action for action in sight.legal if action != END_TURN] or [END_TURN])


def test_the_playthrough_is_unchanged():
    text = playthrough(FIXED, Options(num_lanes=3), 2, bot=eager)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)
