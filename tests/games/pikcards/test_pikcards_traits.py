"""Each row of the rule book's table of traits, with numbers worked out from its text."""

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.actions import Bury, Play, Return
from support.pikcards_position import Position, card, on

SELF, OTHER, CHOSEN = ({"who": who} for who in ("self", "other", "chosen"))
DUMMY = card("Dummy", health=10)
MOLE = card("Mole", attack=2, health=10, traits=["burrowing"])
PIKMIN = card("Pikmin", attack=1, health=3, time=1, traits=["pikmin"])
WALL = card("Wall", attack=1, health=30, traits=["wall"])
MEADOW = card("Meadow", "area")
HAT = card("Hat", "item", time=3)


def spell(name, effect, **keys):
    ability = on("played", {"do": effect, "target": CHOSEN, **keys})
    return card(name, "exploration", choose={}, abilities=[ability])


def duel(first, second, *others, **marks):
    """Seat 0's minion faces seat 1's, which has the marks."""
    return Position(first, second, *others).put(0, 2, first.name).put(1, 2, second.name, **marks)


def blows(table):
    return [(hit.source.name, hit.amount) for hit in table.events(events.Damaged) if hit.source]


@pytest.mark.parametrize(
    ("elements", "defense", "damage"),
    [
        ([], 0, 4),
        ([], 1, 3),
        ([], 3, 1),
        ([], 6, 0),
        (["explosive"], 0, 4),
        (["explosive"], 1, 4),
        (["explosive"], 3, 2),
        (["gloom"], 0, 4),
        (["gloom"], 9, 4),
        (["gloom", "explosive"], 9, 4),
    ],
)
def test_defense_explosive_and_gloom(elements, defense, damage):
    table = duel(card("A", attack=4, elements=elements), card("B", health=9, defense=defense))
    assert blows(table.night()) == [("A", damage)]


def test_gloom_hits_a_buried_minion_instead_of_its_player():
    table = duel(card("Shade", attack=4, elements=["gloom"]), MOLE, buried=True).night()
    assert table.health == (20, 20)
    assert table.minion(1, 2).health == 10 - 4 + 1


def test_a_minion_killed_by_first_strike_does_not_hit_back():
    quick = card("Quick", attack=3, health=5, traits=["first_strike"])
    table = duel(card("Slow", attack=4, health=3), quick).night()
    assert (table.minion(0, 2), table.minion(1, 2).health, table.health) == (None, 5, (20, 20))


def test_a_minion_that_survives_first_strike_hits_back():
    quick = card("Quick", attack=3, health=5, traits=["first_strike"])
    table = duel(card("Slow", attack=4, health=4), quick).night()
    assert blows(table) == [("Quick", 3), ("Slow", 4)]


def test_first_strike_on_both_sides_is_simultaneous():
    first, second = (card(name, attack=1, traits=["first_strike"]) for name in "AB")
    table = duel(first, second).night()
    assert (table.minion(0, 2), table.minion(1, 2)) == (None, None)


def test_burying_is_free_and_only_for_ones_own_burrowing_minion():
    table = Position(MOLE, DUMMY, round=3).put(0, 0, "Mole").put(0, 1, "Dummy").put(1, 2, "Mole")
    assert [action for action in table.legal() if isinstance(action, Bury)] == [Bury(0)]
    for lane in (1, 2, 3, -5, 5):
        with pytest.raises(RefusalError):
            table.bury(lane)
    view = table.bury(0).view()
    assert (table.minion(0, 0).buried, view.sides[0].energy, view.time) == (True, 3, 3)
    with pytest.raises(RefusalError):
        table.bury(0)
    assert table.end_turn().bury(2).minion(1, 2).buried


def test_a_buried_minion_neither_attacks_nor_blocks():
    table = duel(card("Ant", attack=3, health=5), MOLE, buried=True).night()
    assert table.health == (20, 17)
    assert (table.minion(0, 2).health, table.minion(1, 2).health) == (5, 10)


@pytest.mark.parametrize(("tags", "health"), [([], 10), (["gloom"], 7), (["digging"], 5)])
def test_only_gloom_and_digging_effects_damage_a_buried_minion(tags, health):
    blast = on("played", {"do": "damage", "target": {}, "amount": 3, "tags": tags})
    table = Position(MOLE, card("Blast", "exploration", abilities=[blast]))
    assert table.put(1, 0, "Mole", buried=True).play("Blast").minion(1, 0).health == health


@pytest.mark.parametrize(("wounds", "health"), [(0, 10), (3, 8)])
def test_a_buried_minion_heals_surfaces_and_must_stay_up_for_a_round(wounds, health):
    table = Position(MOLE).put(0, 0, "Mole", wounds=wounds).bury(0).night().end_turn()
    assert (table.minion(0, 0).health, table.minion(0, 0).buried) == (health, False)
    assert Bury(0) not in table.legal()
    with pytest.raises(RefusalError):
        table.bury(0)
    assert table.night().bury(0).minion(0, 0).health == health


@pytest.mark.parametrize(("buried", "damage"), [(True, 5), (False, 3)])
def test_digging_deals_2_more_to_a_buried_minion(buried, damage):
    table = duel(card("Digger", attack=3, health=9, traits=["digging"]), MOLE, buried=buried)
    assert blows(table.night())[0] == ("Digger", damage)
    assert table.health == (20, 20)


SCOUT = card("Scout", energy=3, health=2, traits=["explorer"])


@pytest.mark.parametrize(("lane", "energy", "health"), [(1, 1, 4), (0, 0, 2)])
def test_an_explorer_is_cheaper_and_overhealed_in_an_area(lane, energy, health):
    table = Position(SCOUT, MEADOW, round=3).put(1, 1, "Meadow").play("Scout", lane)
    scout = table.minion(0, lane)
    assert (table.view().sides[0].energy, scout.health, scout.max_health) == (energy, *[health] * 2)


def test_an_explorer_may_be_affordable_only_in_an_area():
    table = Position(SCOUT, MEADOW, round=2).put(0, 3, "Meadow").give(0, "Scout")
    assert [action for action in table.legal() if isinstance(action, Play)] == [Play(0, 3)]


def test_a_free_explorer_gives_no_energy_back():
    table = Position(card("Free", traits=["explorer"]), MEADOW).put(0, 0, "Meadow").play("Free", 0)
    assert table.view().sides[0].energy == 1


def test_each_area_played_on_a_lane_overheals_the_explorers_of_both_sides():
    table = Position(SCOUT, MEADOW).put(0, 1, "Scout").put(1, 1, "Scout").put(0, 2, "Scout")
    table.play("Meadow", 1).play("Meadow", 1)
    assert [table.minion(*place).health for place in ((0, 1), (1, 1), (0, 2))] == [6, 6, 2]


def test_an_explorer_that_is_moved_into_an_area_gains_nothing():
    table = Position(SCOUT, MEADOW, spell("Push", "move", to="right"))
    table.put(0, 0, "Scout").put(0, 1, "Meadow").play("Push", target=(0, 0))
    assert table.minion(0, 1).health == 2


def test_a_summoned_or_revealed_explorer_counts_as_played_into_the_area():
    call = card("Call", "exploration", abilities=[on("played", {"do": "summon", "card": "Scout"})])
    hidden = card("Hidden", health=2, traits=["explorer"], mystery=True)
    table = Position(SCOUT, MEADOW, call, hidden).put(0, 0, "Meadow").put(0, 1, "Meadow")
    table.play("Call").play("Hidden", 1).night()
    assert (table.minion(0, 0).health, table.minion(0, 1).health) == (4, 4)


TWICE = card("Twice", attack=2, health=4, traits=["multi_attack"])


def test_multi_attack_hits_again_after_the_reply():
    table = duel(TWICE, card("Bug", attack=3, health=9)).night()
    assert sorted(blows(table)[:2]) == [("Bug", 3), ("Twice", 2)]
    assert blows(table)[2:] == [("Twice", 2)]


def test_multi_attack_needs_to_live_for_its_second_hit():
    assert duel(TWICE, card("Bug", attack=4, health=9)).night().minion(1, 2).health == 7


def test_multi_attack_with_first_strike_lands_both_hits_before_the_reply():
    flurry = card("Flurry", attack=2, traits=["multi_attack", "first_strike"])
    table = duel(flurry, card("Bug", attack=9, health=5)).night()
    assert blows(table) == [("Flurry", 2), ("Flurry", 2), ("Bug", 9)]
    assert duel(flurry, card("Bug", attack=9, health=4)).night().minion(0, 2).health == 1


def test_multi_attack_replies_to_first_strike_with_both_hits():
    table = duel(TWICE, card("Quick", attack=1, health=9, traits=["first_strike"])).night()
    assert blows(table) == [("Quick", 1), ("Twice", 2), ("Twice", 2)]


def test_an_area_can_treat_up_high_minions_differently():
    low, high = ({"match": {"where": "this_lane", key: ["up_high"]}} for key in ("lacks", "has"))
    bog = card("Bog", "area", auras=[{"target": low, "attack": -1}, {"target": high, "attack": 2}])
    table = duel(card("Bird", attack=3, traits=["up_high"]), card("Bug", attack=3), bog)
    table.play("Bog", 2)
    assert (table.minion(0, 2).attack, table.minion(1, 2).attack) == (5, 2)


@pytest.mark.parametrize(("traits", "health"), [([], 6), (["indirect"], 9)])
@pytest.mark.parametrize(
    "answer",
    [
        on("takes_damage", {"do": "counter_attack", "amount": 3}),
        on("takes_damage", {"do": "damage", "target": OTHER, "amount": 3}, direct=True),
    ],
)
def test_indirect_sets_off_no_answer_to_a_direct_hit(answer, traits, health):
    thorn = card("Thorn", health=9, abilities=[answer])
    table = duel(card("Ant", attack=1, health=9, traits=traits), thorn).night()
    assert (table.minion(0, 2).health, table.minion(1, 2).health) == (health, 8)


@pytest.mark.parametrize("trait", ["swarm", "dolphin_part", "debt_treasure", "up_high"])
def test_a_marker_trait_matters_only_to_cards_that_check_for_it(trait):
    marked = card("Marked", attack=2, health=9, traits=[trait])
    assert blows(duel(marked, DUMMY).night()) == [("Marked", 2)]
    wary = card("Wary", health=9, weaknesses=[{"to": trait}])
    assert blows(duel(marked, wary).night()) == [("Marked", 4)]


@pytest.mark.parametrize(("friends", "cost"), [(0, 3), (1, 2), (3, 0), (4, 0)])
def test_each_friendly_pikmin_lowers_the_time_cost_of_items(friends, cost):
    table = Position(PIKMIN, DUMMY, HAT).put(0, 4, "Dummy").put(1, 0, "Pikmin")
    for lane in range(friends):
        table.put(0, lane, "Pikmin")
    assert table.play("Hat", target=(0, 4)).view().time == 1 + cost


def test_a_buried_pikmin_lowers_an_items_cost_and_one_face_down_does_not():
    hidden = card("Hidden", traits=["pikmin"], mystery=True)
    table = Position(PIKMIN, DUMMY, HAT, hidden).put(0, 0, "Pikmin", buried=True).put(0, 4, "Dummy")
    assert table.play("Hidden", 1).play("Hat", target=(0, 4)).view().time == 1 + 2


def test_pikmin_lower_no_other_cost():
    table = Position(PIKMIN, card("Slow", time=3)).put(0, 0, "Pikmin").play("Slow", 1)
    assert table.view().time == 1 + 3


def test_returning_a_pikmin_doubles_its_time_cost_for_good():
    table = Position(PIKMIN, time=20).play("Pikmin", 0)
    pools = [table.view().time]
    for _ in range(3):
        pools += [table.take_back(0).view().time, table.play("Pikmin", 0).view().time]
    assert pools == [21, 21 - 2, 21, 21 - 4, 21, 21 - 8, 21]
    assert table.minion(0, 0).time == 8


def test_a_pikmin_is_returned_only_by_its_owner_and_with_enough_time():
    table = Position(PIKMIN, DUMMY, time=2).put(0, 0, "Pikmin").put(0, 1, "Dummy")
    table.put(0, 2, "Pikmin", time=2).put(1, 3, "Pikmin")
    assert [action for action in table.legal() if isinstance(action, Return)] == [Return(0)]
    for lane in (1, 2, 3, 4, -5, 5):
        with pytest.raises(RefusalError):
            table.take_back(lane)
    assert (table.end_turn().take_back(3).view().time, table.hand(1)) == (0, ["Pikmin"])


def test_a_wall_goes_at_the_start_of_the_third_round_after_and_before_triggers():
    dawn = on("start_of_round", {"do": "damage", "target": {"who": "opponent"}, "amount": 1})
    table = Position(card("Gate", traits=["wall"], abilities=[dawn]), round=4).play("Gate", 0)
    assert table.night().night().minion(0, 0)
    assert table.night().view().round == 7
    assert (table.minion(0, 0), table.health) == (None, (20, 18))
    assert table.view().sides[0].discards == {"Gate": 1}


def test_a_wall_takes_no_items():
    table = Position(WALL, HAT).put(0, 0, "Wall").give(0, "Hat")
    assert not [action for action in table.legal() if isinstance(action, Play)]
    with pytest.raises(RefusalError):
        table.play("Hat", target=(0, 0))


@pytest.mark.parametrize("trait", ["wall", "passive"])
def test_nothing_outside_raises_the_attack_of_a_wall_or_a_passive(trait):
    banner = card("Banner", auras=[{"target": {}, "attack": 2}])
    spells = spell("Boost", "change_stats", attack=3), spell("Sap", "change_stats", attack=-1)
    table = Position(card("Still", attack=2, traits=[trait]), banner, *spells).put(0, 0, "Still")
    assert table.play("Boost", target=(0, 0)).play("Banner", 1).minion(0, 0).attack == 2
    assert table.play("Sap", target=(0, 0)).minion(0, 0).attack == 1


def test_an_item_does_not_raise_its_passive_carriers_attack():
    boost = on("played", {"do": "change_stats", "target": SELF, "attack": 1})
    sword = card("Sword", "item", auras=[{"attack": 2}], abilities=[boost])
    table = Position(card("Calm", attack=1, traits=["passive"]), sword).put(0, 0, "Calm")
    assert table.play("Sword", target=(0, 0)).minion(0, 0).attack == 1


@pytest.mark.parametrize(("trait", "attack"), [("passive", 1 + 2 + 4), ("wall", 1)])
def test_a_passive_can_raise_its_own_attack_and_a_wall_cannot(trait, attack):
    grow = on("played", {"do": "change_stats", "target": SELF, "attack": 2})
    still = card("Still", attack=1, traits=[trait], abilities=[grow], auras=[{"attack": 4}])
    assert Position(still).play("Still", 0).minion(0, 0).attack == attack


@pytest.mark.parametrize("trait", ["wall", "passive"])
def test_a_bonus_to_its_hits_from_outside_does_not_raise_a_wall_or_a_passive(trait):
    drum = card("Drum", "area", modifiers=[{"when": "dealing", "target": {}, "add": 3}])
    table = Position(card("Still", attack=1, traits=[trait]), drum).put(0, 0, "Still")
    assert table.put(0, 1, "Drum").night().health == (20, 19)
