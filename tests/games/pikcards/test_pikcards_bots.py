"""The bots, on cards that no set ships and in whole games."""

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Sight, random_bot
from cardd.core.games.pikcards.bots import levels
from cardd.core.games.pikcards.cards.library import Opening, SeatOpening, shipped_library
from cardd.core.games.pikcards.rules import actions, engine
from cardd.core.games.pikcards.rules.actions import END_TURN, Bury, Play, Return, Swap
from cardd.core.games.pikcards.rules.view import view_of
from support.pikcards_position import Position, card, on

LEVELS = ["easy", "medium", "hard"]
ANT = card("Ant", attack=1, health=1)
OGRE = card("Ogre", attack=6, health=3)
MOLE = card("Mole", attack=1, health=4, traits=["burrowing"])
HIT_CHOSEN = {"do": "damage", "target": {"who": "chosen"}, "amount": 3}
BOLT = card("Bolt", "exploration", choose={}, abilities=[on("played", HIT_CHOSEN)])


def sight_of(state, seat, library):
    view = view_of(state, seat, library)
    return Sight(seat, view, actions.legal(state, seat, library), (), ())


def afternoon(*cards):
    """Seat 1 has the last turn before the night."""
    table = Position(*cards, lanes=3)
    table.state.phase = "afternoon"
    return table


def move(table, level, seed=0):
    sight = sight_of(table.state, 1, table.library)
    return levels(table.library)[level](sight, Chance(derive_key(seed)))


@pytest.mark.parametrize("level", ["medium", "hard"])
def test_it_blocks_a_blow_that_would_end_the_game(level):
    table = afternoon(ANT, OGRE).put(0, 2, "Ogre").give(1, "Ant")
    table.state.players[1].health = 6
    assert move(table, level) == Play(0, lane=2)


@pytest.mark.parametrize("level", ["medium", "hard"])
def test_it_aims_at_the_worst_threat(level):
    table = afternoon(ANT, OGRE, BOLT).put(0, 0, "Ant").put(0, 1, "Ogre").put(1, 2, "Ogre")
    assert move(table.give(1, "Bolt"), level) == Play(0, target=table.minion(0, 1).id)


@pytest.mark.parametrize("level", LEVELS)
def test_it_keeps_a_card_that_would_only_hurt_its_own_side(level):
    table = afternoon(OGRE, BOLT).put(1, 0, "Ogre").give(1, "Bolt")
    assert move(table, level) == END_TURN


@pytest.mark.parametrize("level", ["medium", "hard"])
def test_it_buries_a_doomed_minion_unless_the_blow_would_then_end_the_game(level):
    table = afternoon(MOLE, card("Rat", attack=4, health=5)).put(0, 0, "Rat").put(1, 0, "Mole")
    assert move(table, level) == Bury(0)
    table.state.players[1].health = 4
    assert move(table, level) == END_TURN


@pytest.mark.parametrize(("time", "first_move"), [(4, Return(0)), (3, END_TURN)])
def test_medium_returns_a_pikmin_if_it_can_then_block_with_it(time, first_move):
    pikmin = card("Pikmin", attack=1, time=1, traits=["pikmin"])
    table = afternoon(pikmin, OGRE).put(0, 2, "Ogre").put(1, 0, "Pikmin")
    table.state.players[1].health, table.state.time = 6, time
    assert move(table, "medium") == first_move


@pytest.mark.parametrize(("wolves", "time", "chosen"), [(2, 2, 1), (1, 2, 0), (2, 1, 0)])
def test_medium_plays_two_small_cards_if_together_they_beat_a_large_one(wolves, time, chosen):
    bear = card("Bear", energy=4, time=1, attack=4, health=4)
    wolf = card("Wolf", energy=2, time=1, attack=3, health=3)
    table = afternoon(bear, wolf).give(1, "Bear", *["Wolf"] * wolves)
    table.state.players[1].energy, table.state.time = 4, time
    assert move(table, "medium").card == chosen


def test_medium_keeps_a_minion_whose_aura_would_arm_the_enemy():
    arms = {"target": {"match": {"side": "enemy"}}, "attack": 9}
    drum = card("Drum", attack=1, health=1, auras=[arms])
    table = afternoon(MOLE, drum).put(0, 0, "Mole").give(1, "Drum")
    assert move(table, "medium") == END_TURN
    # Stored scenarios were simulated by an `easy` that does not.
    assert isinstance(move(table, "easy"), Play)


def test_medium_sets_a_hunter_against_its_prey():
    bonus = {"when": "dealing", "other": {"has": ["swarm"]}, "add": 5}
    hunter = card("Hunter", attack=1, health=9, modifiers=[bonus])
    rat, rats = card("Rat", attack=1, health=6), card("Rats", attack=1, health=6, traits=["swarm"])
    table = afternoon(hunter, rat, rats).put(0, 0, "Rat").put(0, 1, "Rats").give(1, "Hunter")
    assert {move(table, "medium", seed) for seed in range(5)} == {Play(0, lane=1)}


def test_only_hard_sees_what_a_trigger_does_in_the_night():
    blast = {"do": "damage", "target": {"who": "me"}, "amount": 20}
    bomb = card("Bomb", attack=5, health=5, abilities=[on("end_of_night", blast)])
    table = afternoon(bomb).give(1, "Bomb")
    assert isinstance(move(table, "medium"), Play)
    assert move(table, "hard") == END_TURN


def test_a_seed_repeats_the_move_of_hard():
    table = Position(ANT, lanes=9).give(1, "Ant").give(0, "Ant")
    table.state.morning = 1
    moves = [move(table, "hard", seed) for seed in range(4)]
    assert moves == [move(table, "hard", seed) for seed in range(4)]
    assert len(set(moves)) > 1


def test_medium_swaps_the_cards_that_it_cannot_play_early():
    table = Position(ANT, card("Whale", energy=8)).give(1, "Ant", "Whale", "Ant", "Whale")
    table.state.phase = "swap"
    assert move(table, "medium") == Swap((1, 3))


def winner(players, seed, lanes=5):
    library, chance = shipped_library(), Chance(derive_key("bots", seed))
    bots = {"random": random_bot, **levels(library)}
    deck = SeatOpening(library.decks[seed % len(library.decks)].cards)
    state, _ = engine.start(Opening((deck, deck), lanes), library, chance, random_bot)
    while seats := actions.deciding(state):
        sight = sight_of(state, seats[0], library)
        action = bots[players[seats[0]]](sight, chance)
        assert action in sight.legal
        state, _ = engine.apply(state, seats[0], action, library, chance)
    return None if state.winner is None else players[state.winner]


@pytest.mark.parametrize(("better", "worse"), [("easy", "random"), ("medium", "easy")])
def test_a_quick_level_beats_the_one_below(better, worse):
    assert sum(winner((better, worse), seed) == better for seed in range(60)) >= 40


@pytest.mark.slow
def test_hard_beats_easy_on_any_number_of_lanes():
    assert sum(winner(("easy", "hard"), lanes, lanes) == "hard" for lanes in range(1, 10)) >= 7
