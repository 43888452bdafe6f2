"""The start of a game, the steps of a round, its limits and its end."""

from collections import Counter

import pytest

from cardd.core.game import RefusalError, random_bot
from cardd.core.games.pikcards.cards.library import Opening, SeatOpening
from cardd.core.games.pikcards.rules import engine, events
from cardd.core.games.pikcards.rules.actions import END_TURN, Play, Swap
from support.pikcards_position import Position, card, on

SELF, ME, OPPONENT = ({"who": who} for who in ("self", "me", "opponent"))
ANT = card("Ant", attack=3, health=5, energy=2, time=3)
DECK = tuple(f"Card {number}" for number in range(40))
CARDS = [card(name) for name in DECK] + [card("Fifth", fifth=True)]


def started(deck=DECK, seed=0, shuffle=False):
    table = Position(*CARDS, seed=seed)
    opening = Opening((SeatOpening(deck, shuffle),) * 2)
    table.state, table.told = engine.start(opening, table.library, table.chance, random_bot)
    return table


def kept(table):
    return table.act(Swap(), 0).act(Swap(), 1)


def with_health(table, *healths):
    for player, health in zip(table.state.players, healths, strict=True):
        player.health = health
    return table


def ending(table):
    view = table.view()
    return view.phase, view.winner


def spell(*effects):
    return card("Spell", "exploration", abilities=[on("played", *effects)])


def test_each_player_starts_with_20_health_and_four_cards_and_then_draws_a_fifth():
    table = started()
    assert (table.health, table.hand(0), table.hand(1)) == ((20, 20), *[list(DECK[:4])] * 2)
    view = kept(table).view()
    assert (table.hand(0), table.hand(1)) == (list(DECK[:5]), list(DECK[:5]))
    assert (view.phase, view.round, view.time, len(view.lanes)) == ("morning", 1, 1, 5)
    assert [(side.energy, side.deck) for side in view.sides] == [(1, 35), (1, 35)]


def test_a_card_marked_fifth_is_taken_in_place_of_the_draw():
    table = kept(started((*DECK[:38], "Fifth", "Fifth")))
    assert table.hand(0) == [*DECK[:4], "Fifth"]
    assert table.state.players[0].deck == (*DECK[4:38], "Fifth")


def test_each_card_may_be_swapped_once():
    table = started()
    for places in ((0, 0), (4,), (-1,)):
        with pytest.raises(RefusalError):
            table.act(Swap(places), 0)
    table.act(Swap((1, 3)), 0)
    assert sorted(table.hand(0)) == ["Card 0", "Card 2", "Card 4", "Card 5"]
    for seat, action in ((0, Swap((0,))), (0, END_TURN), (1, Play(0, 0)), (1, END_TURN)):
        with pytest.raises(RefusalError):
            table.act(action, seat)


def test_swapped_cards_go_back_anywhere_below_the_top_ten():
    table, places = started(), set()
    before = table.state
    for _ in range(150):
        table.state = before
        deck = table.act(Swap((0, 1, 2, 3)), 0).state.players[0].deck
        assert sorted([*deck, *table.hand(0)]) == sorted(DECK)
        places |= {deck.index(name) for name in DECK[:4]}
    assert places == set(range(10, 36))


def test_a_coin_picks_the_first_morning_and_the_decks_are_shuffled():
    tables = [kept(started(seed=seed, shuffle=True)) for seed in range(200)]
    assert 75 < Counter(table.view().to_move for table in tables)[0] < 125
    assert len({tuple(table.hand(seat)) for table in tables for seat in (0, 1)}) == 400


def test_a_new_round_resets_energy_and_time_draws_and_swaps_the_turns():
    table = Position(round=3, energy=9, time=9)
    for number, morning in ((4, 1), (5, 0)):
        view = table.night().view()
        assert (view.round, view.time, view.to_move) == (number, number, morning)
        assert [(side.energy, side.hand) for side in view.sides] == [(number, number - 3)] * 2


def test_time_is_added_by_morning_and_paid_in_the_afternoon():
    table = Position(ANT, round=4).play("Ant", 0)
    assert (table.view().time, [side.energy for side in table.view().sides]) == (7, [2, 4])
    view = table.end_turn().play("Ant", 0).play("Ant", 1).view()
    assert (view.phase, view.time, [side.energy for side in view.sides]) == ("afternoon", 1, [2, 0])


def test_a_card_needs_its_energy_and_in_the_afternoon_its_time():
    with pytest.raises(RefusalError, match="Energy"):
        Position(ANT, energy=1, time=9).play("Ant", 0)
    assert Position(ANT, energy=2, time=0).play("Ant", 0).view().time == 3
    assert Position(ANT, energy=2, time=3).end_turn().play("Ant", 0).view().time == 0
    table = Position(ANT, energy=2, time=2).end_turn().give(1, "Ant")
    assert list(table.legal()) == [END_TURN]
    with pytest.raises(RefusalError, match="Time"):
        table.play("Ant", 0)


def test_only_the_player_whose_turn_it_is_acts():
    with pytest.raises(RefusalError):
        Position().give(1, "Filler").act(Play(0, 0), seat=1)


def test_minions_fight_in_the_round_that_they_are_played():
    table = Position(ANT, round=2).play("Ant", 0).end_turn().play("Ant", 1)
    assert table.night().health == (17, 17)


def test_the_steps_of_a_night_and_a_dawn_come_in_order():
    moments = "start_of_night", "end_of_night", "end_of_round", "start_of_round"
    clock = card("Clock", attack=1, abilities=[on(at, {"do": "gain", "time": 1}) for at in moments])
    cards = card("Hidden", mystery=True), card("Rock", health=9), card("Wall", traits=["wall"])
    table = Position(clock, *cards, round=3).put(0, 0, "Clock").put(0, 1, "Rock").put(1, 1, "Rock")
    table.put(0, 2, "Rock", buried=True, wounds=2).put(0, 3, "Wall", since=1).play("Hidden", 4)
    steps = []
    for event in table.night().events():
        step = getattr(event, "on", None) or getattr(event, "cause", None) or type(event).__name__
        if step not in ("TurnEnded", "Gained", *steps[-1:]):
            steps.append(step)
    assert steps == [
        *("NightFell", "Revealed", "start_of_night", "attack"),
        *("NightEnded", "decay", "end_of_night"),
        *("RoundEnded", "Healed", "end_of_round"),
        *("RoundStarted", "Discarded", "Surfaced", "Drew", "start_of_round", "TurnStarted"),
    ]
    assert table.view().time == 4 + 1


def test_a_turn_ends_by_itself_after_100_actions():
    table = Position(card("Meadow", "area"))
    for phase in ("morning", "afternoon"):
        for _ in range(100):
            assert table.view().phase == phase
            table.play("Meadow", 0)
        assert [event.forced for event in table.events(events.TurnEnded)] == [True]
    assert table.view().round == 2


def test_no_number_goes_above_999():
    every = {"attack": 900, "health": 900, "defense": 900}
    effects = (
        {"do": "change_stats", "target": {}, **every},
        {"do": "over_heal", "target": {}, "amount": 900},
        {"do": "over_heal", "target": ME, "amount": 999},
        {"do": "gain", "energy": 999, "time": 999},
    )
    table = Position(card("Giant", auras=[every], **every), card("Slow", time=900), spell(*effects))
    view = table.put(0, 0, "Giant").play("Spell").play("Slow", 1).view()
    giant, side = table.minion(0, 0), view.sides[0]
    assert {giant.attack, giant.health, giant.max_health, giant.defense} == {999}
    assert {side.health, side.max_health, side.energy, view.time} == {999}


def test_no_hit_and_no_deck_goes_above_999():
    doubled = [{"when": "taking", "scale": "double"}]
    weak = card("Weak", weaknesses=[{"to": "fire", "amount": 999}], modifiers=doubled)
    stuff = spell({"do": "shuffle_in", "card": "Filler", "amount": 999})
    table = Position(card("Giant", attack=999, elements=["fire"]), weak, stuff).play("Spell")
    assert table.view().sides[0].deck == 999
    table.put(0, 0, "Giant").put(1, 0, "Weak").night()
    assert [event.amount for event in table.events(events.Damaged)] == [999]


@pytest.mark.parametrize(("healths", "winner"), [((5, 4), 0), ((4, 5), 1), ((5, 5), None)])
def test_after_round_60_the_higher_health_wins(healths, winner):
    table = with_health(Position(round=59), *healths)
    assert ending(table.night()) == ("morning", None)
    assert (ending(table.night()), table.view().round) == (("over", winner), 60)


def test_round_60_is_played_to_its_end():
    last = on("end_of_round", {"do": "damage", "target": OPPONENT, "amount": 1})
    table = Position(card("Last", abilities=[last]), round=60).put(1, 0, "Last").stack(1).night()
    assert (ending(table), table.health) == (("over", 1), (19, 20))


def test_a_player_at_0_loses_before_the_next_lane_fights():
    table = with_health(Position(ANT), 2, 2).put(1, 0, "Ant").put(0, 1, "Ant").night()
    assert (ending(table), table.health) == (("over", 1), (0, 2))
    assert isinstance(table.events()[-1], events.GameEnded)


def test_a_player_at_0_is_not_saved_by_the_next_effect():
    gamble = spell(*({"do": do, "target": ME, "amount": 20} for do in ("damage", "heal")))
    assert ending(Position(gamble).play("Spell")) == ("over", 1)


@pytest.mark.parametrize("number", [1, 2])
def test_both_players_at_0_together_is_a_draw(number):
    table = with_health(Position(round=number), 1, 1).stack(0).stack(1)
    table.state.morning = number % 2
    assert (ending(table.night()), table.health) == (("over", None), (0, 0))


@pytest.mark.parametrize("lanes", [1, 9])
def test_the_first_and_the_last_lane_are_not_neighbours(lanes):
    spread = on("played", {"do": "summon", "card": "Filler", "lanes": "next_lanes", "amount": 2})
    wander = on("end_of_round", {"do": "move", "target": SELF, "to": "right"})
    table = Position(card("Queen", attack=2, abilities=[spread, wander]), lanes=lanes)
    assert table.give(0, "Queen").legal()[:-1] == [Play(0, lane) for lane in range(lanes)]
    view = table.play("Queen", lanes - 1).night().view()
    names = [lane.minions[0] and lane.minions[0].name for lane in view.lanes]
    assert names == [*[None] * 7, "Filler", "Queen"][-lanes:]
    assert table.health == (20, 18)


@pytest.mark.parametrize("to", ["this_lane", "left", "right", "next_lanes", "any", "random"])
def test_with_one_lane_there_is_nowhere_to_move_or_summon(to):
    effects = {"do": "move", "target": {}, "to": to}, {"do": "summon", "card": "Ant", "lanes": to}
    table = Position(ANT, spell(*effects), lanes=1).put(0, 0, "Filler").play("Spell")
    assert not table.events(events.Moved | events.Summoned)
    assert table.minion(0, 0).name == "Filler"
