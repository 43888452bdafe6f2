"""Each row of the rule book's table of actions, and each type of card."""

from collections import Counter

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.actions import Play, Return
from support.pikcards_position import Position, card, on

SELF, CHOSEN, ME, OPPONENT = ({"who": who} for who in ("self", "chosen", "me", "opponent"))
ANT = card("Ant", attack=2, health=5, time=1)
PIKMIN = card("Pikmin", attack=1, health=3, time=1, traits=["pikmin"])
ONION = card("Onion", traits=["passive"], onion="Pikmin")
HAT = card("Hat", "item", auras=[{"attack": 3}])
PINCH = {"do": "damage", "target": OPPONENT, "amount": 1}


def spell(effect, name="Spell", **keys):
    choose = {"choose": {}} if keys.get("target") == CHOSEN else {}
    return card(name, "exploration", abilities=[on("played", {"do": effect, **keys})], **choose)


def plays(table):
    return [action for action in table.legal() if isinstance(action, Play)]


def test_draw_takes_from_the_top():
    table = (
        Position(ANT, HAT, spell("draw", amount=2)).stack(0, "Hat", "Ant", "Filler").play("Spell")
    )
    assert (table.hand(0), table.view(0).deck) == (["Hat", "Ant"], ("Filler",))


def test_with_ten_in_hand_a_card_stays_on_the_deck():
    table = Position(ANT, HAT, spell("draw", amount=3, player="opponent")).give(1, *["Filler"] * 9)
    table.stack(1, "Hat", "Ant").play("Spell")
    assert (table.hand(1)[9:], table.view(1).deck, table.health) == (["Hat"], ("Ant",), (20, 20))


@pytest.mark.parametrize(("held", "left", "health"), [(0, 0, 17), (0, 1, 18), (10, 0, 17)])
def test_an_empty_deck_costs_1_health_for_each_card_not_drawn(held, left, health):
    table = Position(spell("draw", amount=3, player="opponent")).give(1, *["Filler"] * held)
    assert table.stack(1, *["Filler"] * left).play("Spell").health == (20, health)


@pytest.mark.parametrize(("held", "conjured"), [(0, 2), (9, 1), (10, 0)])
def test_conjure_makes_new_cards_while_the_hand_has_room(held, conjured):
    table = Position(ANT, spell("conjure", card="Ant", amount=2, player="opponent"))
    side = table.give(1, *["Filler"] * held).play("Spell").view().sides[1]
    assert table.hand(1)[held:] == ["Ant"] * conjured
    assert (side.deck, side.discards, side.health) == (30, {}, 20)


def test_summon_fills_free_places_at_no_cost_and_counts_as_playing():
    imp = card("Imp", energy=5, time=5, abilities=[on("played", PINCH)])
    hidden = card("Hidden", mystery=True)
    table = Position(ANT, imp, hidden, spell("summon", card="Imp", amount=9), lanes=4)
    view = table.put(0, 1, "Ant").put(1, 0, "Ant").play("Hidden", 2).play("Spell").view()
    names = [lane.minions[0] and lane.minions[0].name for lane in view.lanes]
    assert names == ["Imp", "Ant", None, "Imp"]
    assert (table.health, view.sides[0].energy, view.time) == ((20, 18), 1, 1)


def test_shuffle_in_is_uniform_and_keeps_the_order_of_the_rest():
    table = Position(ANT, HAT, PIKMIN, spell("shuffle_in", card="Ant", amount=2))
    decks = Counter(
        table.stack(0, "Hat", "Pikmin").play("Spell").state.players[0].deck
        for _ in range(1200)
        if not setattr(table.state, "actions", 0)
    )
    assert all([name for name in deck if name != "Ant"] == ["Hat", "Pikmin"] for deck in decks)
    # Six ways to place two cards among four; 20.5 is χ² at p = 0.001 for 5 degrees of freedom.
    assert len(decks) == 6
    assert sum((count - 200) ** 2 / 200 for count in decks.values()) < 20.5


def test_a_moved_minion_enters_the_lane_as_it_is_and_is_not_played():
    abilities = [on("played", PINCH | {"amount": 5}), on("enters_lane", PINCH)]
    table = Position(card("Ant", health=5, abilities=abilities), HAT, MOVE)
    table.put(0, 0, "Ant", wounds=2).put(0, 0, "Hat").play("Spell", target=(0, 0))
    moved = table.minion(0, 1)
    assert (table.minion(0, 0), moved.health, moved.attack, table.health) == (None, 3, 3, (20, 19))


MOVE = spell("move", target=CHOSEN, to="right")


@pytest.mark.parametrize("lane", [0, 2, 4])
def test_a_move_needs_a_free_place(lane):
    table = Position(ANT, MOVE, card("Hidden", mystery=True)).play("Hidden", 3)
    for taken in (0, 1, 2, 4):
        table.put(0, taken, "Ant")
    lanes = table.view().lanes
    assert table.play("Spell", target=(0, lane)).view().lanes == lanes


def test_a_returned_minion_loses_its_items_and_all_changes():
    table = Position(ANT, HAT, spell("return", target=CHOSEN))
    table.put(0, 0, "Ant", wounds=2, attack=7, defense=1, given=("swarm",), buried=True)
    table.put(0, 0, "Hat").play("Spell", target=(0, 0))
    assert (table.hand(0), table.view().sides[0].discards) == (["Ant"], {"Spell": 1, "Hat": 1})
    ant = table.play("Ant", 0).minion(0, 0)
    assert (ant.attack, ant.health, ant.defense) == (2, 5, 0)
    assert (ant.traits, ant.items, ant.buried) == ((), (), False)


def test_a_pikmin_that_is_forced_back_keeps_its_time_cost_and_pays_none():
    table = Position(PIKMIN, spell("return", target=CHOSEN)).put(1, 0, "Pikmin", time=4)
    view = table.play("Spell", target=(1, 0)).view(1)
    assert ([held.time for held in view.hand], view.time) == ([4], 1)


def test_a_return_to_the_other_players_hand():
    table = Position(ANT, spell("return", target=CHOSEN, to="other_player")).put(1, 0, "Ant")
    table.play("Spell", target=(1, 0))
    assert (table.hand(0), table.hand(1)) == (["Ant"], [])
    assert table.play("Ant", 0).night().health == (20, 18)


def test_a_forced_return_into_a_full_hand_discards():
    abilities = [on("discarded", PINCH), on("returned", PINCH | {"amount": 5})]
    table = Position(card("Ant", abilities=abilities), spell("return", target=CHOSEN))
    table.put(1, 0, "Ant").give(1, *["Filler"] * 10).play("Spell", target=(1, 0))
    assert (table.minion(1, 0), table.hand(1)) == (None, ["Filler"] * 10)
    assert (table.view().sides[1].discards, table.health) == ({"Ant": 1}, (19, 20))


def test_a_chosen_return_into_a_full_hand_is_refused():
    table = Position(PIKMIN, time=9).put(0, 0, "Pikmin").give(0, *["Filler"] * 10)
    assert Return(0) not in table.legal()
    with pytest.raises(RefusalError, match=r"(?i)hand"):
        table.take_back(0)


def test_discard_takes_a_minion_whatever_its_health():
    table = Position(ANT, spell("discard", target=CHOSEN)).put(1, 0, "Ant", defense=9)
    table.play("Spell", target=(1, 0))
    assert (table.minion(1, 0), table.view().sides[1].discards) == (None, {"Ant": 1})


@pytest.mark.parametrize(
    ("effect", "keys", "stats"),
    [
        ("damage", {"amount": 2}, (2, 2, 5, 1)),
        ("damage", {"amount": 2, "tags": ["fire"]}, None),
        ("heal", {"amount": 1}, (2, 4, 5, 1)),
        ("heal", {"amount": 9}, (2, 5, 5, 1)),
        ("over_heal", {"amount": 4}, (2, 7, 9, 1)),
        ("change_stats", {"attack": 1, "health": 2, "defense": 3}, (3, 5, 7, 4)),
        ("change_stats", {"attack": -9, "defense": -9}, (0, 3, 5, 0)),
        ("change_stats", {"health": -3}, None),
    ],
)
def test_changes_to_a_minions_numbers(effect, keys, stats):
    bug = card("Bug", attack=2, health=3, max_health=5, defense=1, weaknesses=[{"to": "fire"}])
    table = Position(bug, spell(effect, target=CHOSEN, **keys)).put(1, 0, "Bug")
    bug = table.play("Spell", target=(1, 0)).minion(1, 0)
    assert (bug and (bug.attack, bug.health, bug.max_health, bug.defense)) == stats


@pytest.mark.parametrize(("loss", "stats"), [(3, (2, 2, 2)), (5, None)])
def test_a_loss_of_stats_also_takes_what_an_item_gives(loss, stats):
    numbers = "attack", "health", "defense"
    suit = card("Suit", "item", auras=[dict.fromkeys(numbers, 4)])
    sap = spell("change_stats", target=CHOSEN, **dict.fromkeys(numbers, -loss))
    table = Position(card("Bug", **dict.fromkeys(numbers, 1)), suit, sap)
    bug = table.put(1, 0, "Bug").put(1, 0, "Suit").play("Spell", target=(1, 0)).minion(1, 0)
    assert (bug and (bug.attack, bug.health, bug.defense)) == stats


def test_a_player_heals_up_to_20_unless_overhealed():
    table = Position(
        spell("heal", target=ME, amount=5), spell("over_heal", "More", target=ME, amount=3)
    )
    table.state.players[0].health = 18
    assert table.play("Spell").health == (20, 20)
    assert table.play("More").health == (23, 20)


def test_a_trait_that_is_given_or_taken_has_its_rule():
    give, take = (spell(do, do, target=CHOSEN, tags=["multi_attack"]) for do in ("give", "take"))
    table = Position(ANT, card("Twice", attack=5, traits=["multi_attack"]), give, take)
    table.put(0, 0, "Ant").put(1, 1, "Twice").play("give", target=(0, 0))
    assert table.play("take", target=(1, 1)).night().health == (15, 16)


def test_a_counter_attack_sets_off_no_counter_attack():
    answer = [on("takes_damage", {"do": "counter_attack", "amount": 2})]
    cards = card("A", attack=1, health=9, abilities=answer), card("B", health=9, abilities=answer)
    table = Position(*cards).put(0, 0, "A").put(1, 0, "B").night()
    assert (table.minion(0, 0).health, table.minion(1, 0).health) == (7, 8)


def test_a_minion_needs_a_free_place_on_its_own_side():
    table = Position(ANT, lanes=3).put(0, 0, "Ant").put(1, 1, "Ant").give(0, "Ant")
    assert plays(table) == [Play(0, 1), Play(0, 2)]
    for action in (Play(0, 0), Play(0), Play(0, 3), Play(0, -1), Play(1, 1), Play(-1, 1)):
        with pytest.raises(RefusalError):
            table.act(action)


@pytest.mark.parametrize("carry", [0, 1, 3])
def test_a_minion_carries_items_up_to_its_limit(carry):
    table = Position(card("Mule", carry=carry), HAT).put(0, 0, "Mule")
    for _ in range(carry):
        table.play("Hat", target=(0, 0))
    assert table.minion(0, 0).attack == 3 * carry
    with pytest.raises(RefusalError):
        table.play("Hat", target=(0, 0))


def test_an_item_goes_when_its_carrier_dies():
    table = (
        Position(ANT, HAT).put(0, 0, "Filler").put(1, 0, "Ant").play("Hat", target=(0, 0)).night()
    )
    assert table.view().sides[0].discards == {"Filler": 1, "Hat": 1}


def test_an_area_affects_both_sides_until_a_new_one_replaces_it():
    hill = card("Hill", "area", auras=[{"target": {"match": {"where": "this_lane"}}, "attack": 1}])
    table = Position(ANT, hill, card("Flat", "area")).put(0, 0, "Ant").put(1, 0, "Ant")
    places = (0, 0), (1, 0), (0, 1)
    table.put(0, 1, "Ant").play("Hill", 0)
    assert [table.minion(*place).attack for place in places] == [3, 3, 2]
    view = table.end_turn().play("Flat", 0).view()
    assert [table.minion(*place).attack for place in places] == [2, 2, 2]
    assert (view.lanes[0].area.name, view.sides[0].discards) == ("Flat", {"Hill": 1})


def test_an_exploration_has_its_effect_once_and_is_discarded():
    table = Position(spell("damage", target=OPPONENT, amount=3)).play("Spell").night()
    assert (table.health, table.view().sides[0].discards) == ((20, 17), {"Spell": 1})


HIDDEN = card("Hidden", energy=2, time=3, attack=4, mystery=True, abilities=[on("played", PINCH)])


def test_a_mystery_is_paid_for_at_once_and_counts_as_played_when_revealed():
    table = Position(HIDDEN, round=2).play("Hidden", 0)
    assert (table.view().sides[0].energy, table.view().time, table.health) == (0, 5, (20, 20))
    with pytest.raises(RefusalError):
        table.play("Filler", 0)
    assert table.night().health == (20, 20 - 1 - 4)
    assert [event.card.name for event in table.events(events.Revealed)] == ["Hidden"]


def test_a_face_down_minion_cannot_be_targeted():
    spells = spell("discard", target=CHOSEN), spell("discard", "Sweep", target={})
    table = Position(HIDDEN, HAT, *spells, round=2).play("Hidden", 0).give(0, "Hat", "Spell")
    assert not plays(table)
    for name in ("Hat", "Spell"):
        with pytest.raises(RefusalError):
            table.play(name, target=(0, 0))
    assert table.end_turn().play("Sweep").view().lanes[0].face_down[0]


@pytest.mark.parametrize(
    ("seat", "onion", "times"), [(0, "Onion", [2, 1]), (1, "Onion", [2]), (0, "Other", [2])]
)
def test_returning_a_pikmin_to_its_own_onion_conjures_a_fresh_copy(seat, onion, times):
    other = card("Other", traits=["passive"], onion="Filler")
    table = Position(PIKMIN, ONION, other, time=2).put(0, 0, "Pikmin").put(seat, 3, onion)
    hand = table.take_back(0).view(0).hand
    assert [(held.name, held.time) for held in hand] == [("Pikmin", time) for time in times]


def test_the_returned_pikmin_and_not_its_copy_takes_the_last_room_in_the_hand():
    table = Position(PIKMIN, ONION, time=2).put(0, 0, "Pikmin").put(0, 1, "Onion")
    hand = table.give(0, *["Filler"] * 9).take_back(0).view(0).hand
    assert [(held.name, held.time) for held in hand[9:]] == [("Pikmin", 2)]


def test_a_card_that_counts_as_a_pikmin_does_so_only_while_its_condition_holds():
    friend = {"if": "exists", "target": {"match": {"side": "friendly", "name": "Ant"}}}
    mimic = card("Mimic", time=1, auras=[{"gives": ["pikmin"], "conditions": [friend]}])
    table = Position(ANT, mimic, card("Load", "item", time=3), time=9).put(0, 0, "Mimic")
    assert (table.give(0, "Load").view(0).hand[0].time, Return(0) in table.legal()) == (3, False)
    assert table.put(0, 1, "Ant").view(0).hand[0].time == 2
    assert table.take_back(0).view().time == 7
