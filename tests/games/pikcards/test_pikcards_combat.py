"""The steps of a hit, stalemate decay, and abilities that change a fight."""

import pytest

from cardd.core.games.pikcards.rules import events
from support.pikcards_position import Position, card, on

SELF, OTHER, OPPOSING = ({"who": who} for who in ("self", "other", "opposing"))
ANT = card("Ant", attack=3, health=9)
DUMMY = card("Dummy", health=10)
HALVED = {"when": "taking", "scale": "half"}
WEAK = [{"to": "water"}]


def duel(first, second, *others, **marks):
    return Position(first, second, *others).put(0, 2, first.name).put(1, 2, second.name, **marks)


def healths(table, lane=2):
    return tuple(minion and minion.health for minion in table.view().lanes[lane].minions)


def hit(attacker, target, **marks):
    """The first hit of seat 0 on a minion with these keys."""
    table = duel(card("A", **attacker), card("B", **{"health": 30} | target), **marks).night()
    blow = next(e for e in table.events(events.Damaged) if e.cause == "attack" and e.seat == 1)
    assert sum(part.amount for part in blow.parts) == blow.amount
    assert blow.after == max(0, blow.before - blow.amount)
    return blow


def test_an_unopposed_minion_hits_the_player():
    assert Position(ANT).put(0, 0, "Ant").put(1, 1, "Ant").put(1, 2, "Ant").night().health == (
        14,
        17,
    )


def test_blows_are_simultaneous_and_do_not_spill_over():
    table = duel(card("A", attack=7, health=2), card("B", attack=5, health=1)).night()
    assert (healths(table), table.health) == ((None, None), (20, 20))
    assert [side.discards for side in table.view().sides] == [{"A": 1}, {"B": 1}]


def test_a_minion_with_no_attack_does_not_attack_even_a_weakness():
    table = duel(card("A", health=5, elements=["water"]), card("B", health=5, weaknesses=WEAK))
    assert {e.cause for e in table.night().events(events.Damaged)} == {"decay"}


def test_each_hit_picks_its_target_anew():
    table = duel(card("A", attack=3, traits=["multi_attack"]), card("B")).night()
    assert (healths(table), table.health) == ((1, None), (20, 17))


def test_a_second_hit_finds_the_minion_that_took_the_first_ones_place():
    egg = on("discarded", {"do": "summon", "card": "Dummy", "lanes": "this_lane"})
    table = duel(card("A", attack=3, traits=["multi_attack"]), card("Egg", abilities=[egg]), DUMMY)
    assert (healths(table.night()), table.health) == ((1, 7), (20, 20))


def test_lanes_fight_from_first_to_last():
    table = Position(ANT).put(0, 4, "Ant").put(1, 2, "Ant").put(0, 0, "Ant").night()
    assert [e.source.lane for e in table.events(events.Damaged)] == [0, 2, 4]


def test_wounds_last():
    assert healths(duel(ANT, DUMMY).night().night()) == (9, 4)


WET = {"attack": 3, "elements": ["water"]}


@pytest.mark.parametrize(
    ("attacker", "target", "damage"),
    [
        (WET, {"immunities": ["water"]}, 0),
        (WET, {"immunities": ["fire"]}, 3),
        (WET | {"traits": ["swarm"]}, {"immunities": ["swarm"], "weaknesses": WEAK}, 0),
        (
            WET | {"elements": ["water", "fire"]},
            {"immunities": ["fire"], "weaknesses": [{"to": "water", "lethal": True}]},
            0,
        ),
        (WET, {"immunities": ["water"], "modifiers": [{"when": "taking", "add": 2}]}, 0),
        (WET | {"traits": ["passive"]}, {"immunities": ["water"], "traits": ["wall"]}, 0),
        (WET, {"weaknesses": WEAK}, 3 + 2),
        (WET, {"weaknesses": [{"to": "fire"}]}, 3),
        (WET, {"weaknesses": [{"to": "water", "amount": 5}]}, 3 + 5),
        (WET, {"weaknesses": WEAK, "defense": 4}, 3 + 2 - 4),
        (WET, {"weaknesses": WEAK, "defense": 9}, 0),
        (WET, {"modifiers": [HALVED]}, 2),
        ({"attack": 4}, {"modifiers": [HALVED]}, 2),
        ({"attack": 1}, {"modifiers": [HALVED]}, 1),
        ({"attack": 9}, {"modifiers": [HALVED], "defense": 4}, 3),
        (WET, {"modifiers": [HALVED], "weaknesses": WEAK}, 3),
        (WET, {"modifiers": [{"when": "taking", "add": -5}]}, 0),
        (WET, {"modifiers": [{"when": "taking", "add": 1}], "defense": 9}, 1),
        ({"attack": 5, "traits": ["passive"]}, {}, 5),
        ({"attack": 5, "traits": ["passive"]}, {"traits": ["passive"]}, 1),
        ({"attack": 0, "traits": ["passive"]}, {"traits": ["passive"]}, 1),
        ({"attack": 0, "traits": ["passive"]}, {"traits": ["wall"], "defense": 3}, 1),
        (WET | {"traits": ["passive"]}, {"traits": ["wall"], "weaknesses": WEAK}, 1),
        ({"attack": 5}, {"traits": ["passive"]}, 5),
        ({"attack": 5, "traits": ["wall"]}, {"traits": ["passive"]}, 5),
    ],
)
def test_the_steps_of_a_hit(attacker, target, damage):
    assert hit(attacker, target).amount == damage


def test_a_lethal_weakness_kills_whatever_the_defense():
    lethal = [{"to": "water", "lethal": True}]
    assert hit(WET, {"weaknesses": lethal, "defense": 9, "modifiers": [HALVED]}).after == 0


def test_all_steps_together_and_the_reason_for_each_number():
    attacker = {"attack": 5, "elements": ["water", "explosive"], "traits": ["digging"]}
    target = {"weaknesses": WEAK, "defense": 3, "modifiers": [HALVED]}
    parts = [(part.why, part.amount) for part in hit(attacker, target, buried=True).parts]
    assert parts == [
        ("attack", 5),
        ("digging", 2),
        ("weakness", 2),
        ("defense", -2),
        ("halved", -3),
    ]


def test_a_passive_with_no_attack_leaves_players_and_other_minions_alone():
    table = duel(card("Calm", health=5, traits=["passive"]), DUMMY).put(0, 0, "Calm").night()
    assert {e.cause for e in table.events(events.Damaged)} == {"decay"}
    assert table.health == (20, 20)


def test_opponents_that_take_no_damage_decay_whatever_their_defense():
    table = duel(card("A", attack=2, health=5, defense=9), card("B", attack=1, defense=9)).night()
    assert healths(table) == (4, None)


def test_decay_is_not_lessened_by_changes_to_damage():
    shell = card("Shell", health=5, modifiers=[{"when": "taking", "at_most": 0}])
    assert healths(duel(ANT, shell).night()) == (8, 4)


def test_no_decay_when_either_was_damaged_or_buried_or_stands_alone():
    assert healths(duel(ANT, DUMMY).night()) == (9, 7)
    assert healths(duel(card("A", health=5), DUMMY, buried=True).night()) == (5, 10)
    assert healths(Position(DUMMY).put(0, 2, "Dummy").night()) == (10, None)


@pytest.mark.parametrize(("moment", "expected"), [("played", (7, 4)), ("start_of_night", (8, 5))])
def test_only_damage_in_this_night_prevents_decay(moment, expected):
    sting = card("Sting", health=5, abilities=[on(moment, damage(OPPOSING, 2))])
    table = Position(DUMMY, sting).put(0, 2, "Dummy").end_turn().play("Sting", 2).night()
    assert healths(table) == expected


def test_damage_that_was_healed_still_prevents_decay():
    mend = on("takes_damage", {"do": "heal", "target": SELF, "amount": 9})
    assert healths(duel(ANT, card("B", health=5, abilities=[mend])).night()) == (9, 5)


def test_damage_in_an_earlier_night_does_not_prevent_decay():
    tire = on("deals_damage", {"do": "change_stats", "target": SELF, "attack": -3})
    table = duel(card("A", attack=3, health=9, abilities=[tire]), DUMMY)
    assert healths(table.night().night()) == (8, 6)


def damage(target, amount):
    return {"do": "damage", "target": target, "amount": amount}


@pytest.mark.parametrize(
    ("target", "expected"), [({}, 2), ({"traits": ["swarm"]}, 5), ({"elements": ["fire"]}, 4)]
)
def test_an_attack_that_changes_with_its_targets_traits_or_elements(target, expected):
    modifiers = [
        {"when": "dealing", "other": {"has": ["swarm"]}, "add": 3},
        {"when": "dealing", "other": {"has": ["fire"]}, "scale": "double"},
    ]
    assert hit({"attack": 2, "modifiers": modifiers}, target).amount == expected


@pytest.mark.parametrize(("attack", "hand"), [(3, ["Filler"]), (4, ["A", "Filler"])])
def test_returning_an_attacker_that_deals_enough_damage(attack, hand):
    enough = {"if": "compare", "value": {"count": "damage"}, "at_least": 3}
    repel = on("takes_damage", {"do": "return", "target": OTHER}, conditions=[enough], direct=True)
    attacker = card("A", attack=attack, traits=["multi_attack"])
    table = duel(attacker, card("B", health=9, defense=1, abilities=[repel])).night()
    assert (table.hand(0), table.minion(1, 2).health) == (hand, {3: 5, 4: 6}[attack])


def test_a_counter_attack_is_a_hit_with_the_minions_elements():
    answer = on("takes_damage", {"do": "counter_attack", "amount": 2})
    thorn = card("Thorn", health=9, elements=["water"], abilities=[answer])
    table = duel(card("A", attack=1, health=9, defense=1, weaknesses=WEAK), thorn).night()
    assert healths(table) == (9 - (2 + 2 - 1), 8)


@pytest.mark.parametrize(
    ("lane", "traits", "health"), [(1, [], 7), (3, [], 7), (0, [], 9), (1, ["indirect"], 9)]
)
def test_a_guard_answers_a_direct_attack_on_the_next_lane(lane, traits, health):
    answer = on("neighbor_attacked", {"do": "counter_attack", "amount": 2})
    attacker = card("A", attack=1, health=9, traits=traits)
    table = duel(attacker, DUMMY, card("Guard", abilities=[answer])).put(1, lane, "Guard")
    assert healths(table.night()) == (health, 9)
