"""Each key of debug.json, and the opening that it gives."""

import json

import pytest

from cardd.core.chance import Chance
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import Opening, SeatOpening
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.protocol.errors import RefusalError

GAME = Pikcards()
SHIPPED = GAME.library.decks
NAMES = list(GAME.library.cards)
OWN = [{"name": f"Own {n}", "cards": NAMES[n : n + 40]} for n in range(3)]
SETUPS = [Setup(SHIPPED[2].name), Setup(SHIPPED[3].name)]


def opening(scenario, decks=None, seed=0, **options):
    chosen = Options(scenario=scenario, scenario_decks=decks, **options)
    GAME.check_options(chosen, 2)
    return GAME.opening(chosen, SETUPS, Chance(bytes([seed])))


def test_the_shared_scenario_runs_with_no_deck_list(shared_data):
    scenario = json.loads((shared_data / "pikcards" / "debug.json").read_bytes())
    assert opening(scenario) == Opening(
        (
            SeatOpening(SHIPPED[1].cards, True, ("Fiery Blowhog",), 10, SHIPPED[1].name),
            SeatOpening(("Blue Pikmin",), shuffle=False, draw_to=1),
        ),
        lanes=5,
        first=0,
        round=5,
        simulate=True,
        scenario=True,
    )
    options = Options(scenario=scenario)
    assert GAME.shown_names(options, ["debug", "bot"]) == ["PLAYER", "CPU"]
    for seed in range(20):
        state, _ = GAME.start(options, [Setup(), Setup()], Chance(bytes([seed])))
        view = GAME.view(state, 0)
        assert (view.scenario, view.round, list(GAME.deciding(state))) == (True, 5, [0])
        assert state.players[1].health < 20 and not state.simulating


def test_keys_that_are_left_out_keep_the_normal_rule():
    seats = tuple(SeatOpening(deck.cards, deck_name=deck.name) for deck in SHIPPED[2:4])
    assert opening(None, num_lanes=7) == Opening(seats, lanes=7)
    assert opening({}, OWN, num_lanes=7) == Opening(seats, lanes=7, scenario=True)


def test_only_a_scenario_is_unrated():
    assert GAME.is_rated(Options(), [Setup(decks=OWN), Setup()])
    assert not GAME.is_rated(Options(scenario={}), SETUPS)


def test_the_tables_keys_in_any_spelling():
    found = opening({"Num Lanes": 9, "STARTING_PLAYER": 1, " currentDay": "60"}, num_lanes=2)
    assert (found.lanes, found.first, found.round, found.simulate) == (9, 1, 60, False)


@pytest.mark.parametrize(("number", "draw_to"), [(-1, 0), (0, 0), (10, 10), (None, None)])
def test_the_starting_hand(number, draw_to):
    seat = opening({"cpu": {"hand": [" red_pikmin"], "starting_hand_num": number}}).seats[1]
    assert (seat.hand, seat.draw_to) == (("Red Pikmin",), draw_to)


@pytest.mark.parametrize("index", [-1, None])
def test_an_override_is_the_deck_exactly_as_listed(index):
    cards = ("Goolix",) * 5 + ("Bulbmin",)
    side = {"deck_index": index, "deck_override": list(cards)}
    assert opening({"player": side}, OWN).seats[0] == SeatOpening(cards, shuffle=False)


def test_an_index_counts_in_the_deck_list_and_wins_over_an_override():
    side = {"deck_index": 2, "deck_override": ["Goolix"]}
    with_a_faulty_one = ["no deck", *OWN[1:]]
    assert opening({"cpu": side}, with_a_faulty_one).seats[1] == SeatOpening(
        tuple(OWN[2]["cards"]), deck_name="Own 2"
    )


@pytest.mark.parametrize("decks", [None, OWN])
def test_minus_one_without_an_override_is_any_listed_deck(decks):
    drawn = {opening({"cpu": {"deck_index": -1}}, decks, seed).seats[1].deck for seed in range(80)}
    listed = [tuple(one["cards"]) for one in decks] if decks else [one.cards for one in SHIPPED]
    assert drawn == set(listed)


def test_shown_names_are_clean_and_short():
    scenario = {"Player": {"NAME": " \x1b[2J\u202e" + "x" * 50}, "cpu": {"name": " "}}
    GAME.check_options(Options(scenario=scenario), 2)
    assert GAME.shown_names(Options(scenario=scenario), ["ana", "bo"]) == ["[2J" + "x" * 21, "bo"]
    assert GAME.shown_names(Options(), ["ana", "bo"]) == ["ana", "bo"]


@pytest.mark.parametrize(
    ("scenario", "decks", "reason"),
    [
        ("debug.json", None, 'must be an object such as {"player": …}, not "debug.json"'),
        ({"num_lanes": 10}, None, "num_lanes: must be a whole number from 1 to 9, not 10"),
        ({"current_day": 0}, None, "current_day: must be a whole number from 1 to 60, not 0"),
        ({"starting_player": 2}, None, "starting_player: must be a whole number from 0 to 1"),
        ({"simulate_day": True}, None, 'did you mean "simulate_days"?'),
        ({"cpu": {"hand": ["Red Pikin"]}}, None, 'cpu.hand[0]: unknown card "Red Pikin": did'),
        (
            {"cpu": {"hand": ["Goolix"] * 11}},
            None,
            "cpu.hand: has 11 entries, past the limit of 10",
        ),
        ({"cpu": {"starting_hand_num": 11}}, None, "from -1 to 10, not 11"),
        (
            {"cpu": {"deck_index": 3}},
            OWN,
            "cpu.deck_index: there is no deck 3: the deck list has 3",
        ),
        ({"cpu": {"deck_index": len(SHIPPED)}}, None, "with no deck list there are"),
        ({"cpu": {"deck_index": 0}}, [{"name": "A", "cards": []}], "a deck has 40 cards, not 0"),
    ],
)
def test_a_faulty_scenario_is_refused_with_the_place(scenario, decks, reason):
    with pytest.raises(RefusalError) as caught:
        GAME.check_options(Options(scenario=scenario, scenario_decks=decks), 2)
    assert reason in caught.value.message
