"""Every trigger, and the rule book's five rules of order."""

import pytest

from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules import events
from support.pikcards_position import Position, card, on

SELF, OTHER, CHOSEN = ({"who": who} for who in ("self", "other", "chosen"))
TICK = {"do": "gain", "energy": 1}
ANT = card("Ant", attack=2, health=9)
FRIENDS = {"match": {"side": "friendly", "another": True}}


def spell(name, effect, **keys):
    choose = {"choose": {}} if keys.get("target") == CHOSEN else {}
    return card(name, "exploration", abilities=[on("played", {"do": effect, **keys})], **choose)


def ear(*triggers, name="Ear", listen=None, **keys):
    """A minion that does nothing of note on each of these triggers."""
    abilities = [on(trigger, TICK, **listen or {}) for trigger in triggers]
    return card(name, **{"health": 9, "abilities": abilities} | keys)


def heard(table):
    return [(e.card.name, e.on) for e in table.events(events.Triggered) if e.card.kind != SPELL]


def names(table):
    return [name for name, _ in heard(table)]


SPELL = "exploration"
KILL = spell("Kill", "discard", target=CHOSEN)
BOUNCE = spell("Bounce", "return", target=CHOSEN)
PUSH = spell("Push", "move", target=CHOSEN, to="right")
QUAKE = spell("Quake", "damage", target={}, amount=1)


@pytest.mark.parametrize(("defense", "times"), [(0, 1), (2, 0)])
def test_deals_and_takes_damage_need_some_damage(defense, times):
    cards = ear("deals_damage", attack=2), ear("takes_damage", name="Skin", defense=defense)
    table = Position(*cards).put(0, 0, "Ear").put(1, 0, "Skin").night()
    assert heard(table) == [("Ear", "deals_damage"), ("Skin", "takes_damage")] * times


def test_damage_to_a_player_is_dealt_and_an_effects_is_taken():
    table = Position(ear("deals_damage", "takes_damage", attack=1), QUAKE).put(0, 0, "Ear")
    assert heard(table.play("Quake")) == [("Ear", "takes_damage")]
    assert heard(table.night()) == [("Ear", "deals_damage")]


@pytest.mark.parametrize(
    ("elements", "times"), [(["ice"], 1), (["fire"], 0), (["ice", "crush"], 0)]
)
def test_a_weakness_is_hit(elements, times):
    target = ear("weakness_hit", weaknesses=[{"to": "ice"}], immunities=["crush"])
    table = Position(target, card("A", attack=1, elements=elements)).put(0, 0, "A").put(1, 0, "Ear")
    assert names(table.night()) == ["Ear"] * times


def test_being_played_revealed_or_summoned_is_followed_by_entering_a_lane():
    cards = ear("enters_lane", "played"), ear("enters_lane", "played", name="Shy", mystery=True)
    table = Position(*cards, spell("Call", "summon", card="Ear"), PUSH)
    assert heard(table.play("Ear", 3)) == [("Ear", "played"), ("Ear", "enters_lane")]
    assert heard(table.play("Call")) == [("Ear", "played"), ("Ear", "enters_lane")]
    assert heard(table.play("Push", target=(0, 3))) == [("Ear", "enters_lane")]
    assert heard(table.play("Shy", 1)) == []
    assert heard(table.night()) == [("Shy", "played"), ("Shy", "enters_lane")]


@pytest.mark.parametrize(
    ("name", "trigger"), [("Kill", "discarded"), ("Quake", "discarded"), ("Bounce", "returned")]
)
def test_discarded_and_returned(name, trigger):
    table = Position(ear("discarded", "returned", health=1), KILL, BOUNCE, QUAKE).put(1, 0, "Ear")
    assert heard(table.play(name, target=None if name == "Quake" else (1, 0))) == [("Ear", trigger)]


@pytest.mark.parametrize(
    ("where", "lanes"), [("anywhere", [0, 1, 2, 3, 4]), ("this_lane", [2]), ("next_lanes", [1, 3])]
)
def test_another_card_enters_or_leaves_the_field_this_lane_or_the_next(where, lanes):
    table = Position(ear("card_enters", "card_leaves", listen={"other": {"where": where}}), KILL)
    assert heard(table.play("Ear", 2)) == []
    table.end_turn()
    for lane in range(5):
        times = lane in lanes
        assert heard(table.play("Filler", lane)) == [("Ear", "card_enters")] * times
        assert heard(table.play("Kill", target=(1, lane))) == [("Ear", "card_leaves")] * times


@pytest.mark.parametrize("how", ["discarded", "returned", "moved"])
def test_how_another_card_leaves(how):
    listener = ear("card_leaves", listen={"how": how, "other": {"where": "this_lane"}})
    for name, way in (("Kill", "discarded"), ("Bounce", "returned"), ("Push", "moved")):
        table = Position(listener, KILL, BOUNCE, PUSH).put(0, 0, "Ear").put(1, 0, "Filler")
        assert names(table.play(name, target=(1, 0))) == ["Ear"] * (way == how)


def test_a_move_enters_a_lane_but_not_the_field():
    lane = ear("card_enters", name="Lane", listen={"other": {"where": "this_lane"}})
    table = (
        Position(lane, ear("card_enters", "card_leaves"), PUSH).put(0, 1, "Lane").put(0, 4, "Ear")
    )
    assert names(table.put(1, 0, "Filler").play("Push", target=(1, 0))) == ["Lane"]


def test_the_minion_in_the_next_lane_is_attacked_even_for_no_damage():
    table = Position(ear("neighbor_attacked"), ANT, card("Rock", health=9, defense=9))
    table.put(0, 1, "Ear").put(0, 2, "Rock").put(1, 2, "Ant").put(1, 0, "Ant")
    assert names(table.night()) == ["Ear"]


@pytest.mark.parametrize(("player", "times"), [("any", 2), ("me", 0), ("opponent", 2)])
@pytest.mark.parametrize(
    ("trigger", "effect", "keys"),
    [("player_draws", "draw", {}), ("player_conjures", "conjure", {"card": "Filler"})],
)
def test_a_player_draws_or_conjures_each_card_that_reaches_the_hand(
    trigger, effect, keys, player, times
):
    listener = ear("player_draws", "player_conjures", listen={"player": player})
    table = Position(listener, spell("Get", effect, amount=3, **keys)).put(1, 0, "Ear")
    assert heard(table.give(0, *["Filler"] * 8).play("Get")) == [("Ear", trigger)] * times


def test_the_draws_of_a_new_round_are_heard():
    assert names(Position(ear("player_draws")).put(0, 0, "Ear").night()) == ["Ear", "Ear"]


def test_being_pulled_into_the_lane_that_another_card_enters():
    pull = {"do": "move", "target": SELF, "to": "that_lane"}
    moth = card("Moth", abilities=[on("card_enters", pull, other={"side": "enemy"})])
    table = Position(moth, ANT).put(1, 0, "Moth").put(1, 4, "Ant")
    assert table.play("Filler", 3).minion(1, 3).name == "Moth"
    assert table.play("Filler", 4).minion(1, 3).name == "Moth"


@pytest.mark.parametrize(
    "moment", ["start_of_round", "start_of_night", "end_of_night", "end_of_round"]
)
def test_triggers_set_off_together_go_in_the_order_of_entering_the_field(moment):
    cards = [ear(moment, name=name) for name in "ABC"]
    cards += [card(kind, kind, abilities=[on(moment, TICK)]) for kind in ("item", "area")]
    table = Position(*cards, spell("Call", "summon", card="C"), PUSH).put(1, 3, "A")
    table.play("area", 4).play("B", 2).play("Call").play("item", target=(0, 2))
    assert names(table.play("Push", target=(1, 3)).night()) == ["A", "area", "B", "C", "item"]


def test_the_queue_is_first_in_first_out():
    first = card("First", abilities=[on("start_of_night", {"do": "draw"})])
    table = Position(ear("player_draws", listen={"player": "opponent"}), first, LATE)
    table.put(1, 0, "Ear").put(0, 1, "First").put(0, 2, "Late").night()
    assert names(table)[:3] == ["First", "Late", "Ear"]


LATE = ear("start_of_night", name="Late")


def test_the_triggers_of_simultaneous_blows_go_in_the_order_of_entering():
    cards = [ear("takes_damage", name=name, attack=1) for name in "AB"]
    for older in (0, 1):
        assert names(Position(*cards).put(older, 0, "A").put(1 - older, 0, "B").night()) == [
            "A",
            "B",
        ]


def test_minions_at_0_leave_together_and_one_cannot_rescue_another():
    rescue = on("discarded", {"do": "over_heal", "target": FRIENDS, "amount": 5})
    table = Position(card("Medic", abilities=[rescue]), ANT, QUAKE)
    table.put(0, 3, "Medic").put(0, 1, "Medic").put(0, 2, "Ant").play("Quake")
    assert (table.minion(0, 1), table.minion(0, 3), table.minion(0, 2).health) == (None, None, 18)
    order = [(type(e), e.card.lane) for e in table.events(events.Discarded | events.Triggered)]
    assert order[1:] == [(kind, n) for kind in (events.Discarded, events.Triggered) for n in (3, 1)]


def test_a_minion_at_0_cannot_be_healed_by_its_own_trigger_or_the_next_effect():
    mend = {"do": "heal", "target": {}, "amount": 5}
    both = on("played", {"do": "damage", "target": {}, "amount": 1}, mend)
    cards = (
        card("Troll", abilities=[on("takes_damage", mend)]),
        card("Both", SPELL, abilities=[both]),
    )
    assert Position(*cards).put(0, 0, "Troll").play("Both").minion(0, 0) is None


def test_auras_end_before_discard_triggers():
    burst = on("discarded", {"do": "damage", "target": FRIENDS, "amount": 3})
    keeper = card("Keeper", auras=[{"target": FRIENDS, "defense": 2}], abilities=[burst])
    table = Position(keeper, ANT, KILL).put(0, 0, "Keeper").put(0, 1, "Ant")
    assert table.play("Kill", target=(0, 0)).minion(0, 1).health == 6


def test_a_minion_that_lived_by_an_aura_is_not_rescued_by_its_givers_discard():
    rescue = on("discarded", {"do": "heal", "target": FRIENDS, "amount": 5})
    keeper = card("Keeper", auras=[{"target": FRIENDS, "health": 2}], abilities=[rescue])
    table = Position(keeper, KILL).put(0, 0, "Keeper").put(0, 1, "Filler", wounds=2)
    assert table.minion(0, 1).health == 1
    assert table.play("Kill", target=(0, 0)).minion(0, 1) is None


def test_a_queued_effect_does_nothing_to_a_card_that_left_and_came_back():
    again = {"do": "return", "target": OTHER}, {"do": "summon", "card": "Ant", "lanes": "that_lane"}
    door = card("Door", abilities=[on("card_enters", *again, conditions=[EMPTY_HANDED])])
    trap = card(
        "Trap", abilities=[on("card_enters", {"do": "damage", "target": OTHER, "amount": 2})]
    )
    table = Position(ANT, door, trap).put(0, 0, "Door").put(0, 1, "Trap").play("Ant", 3)
    # The trap is set off twice, and only the second time finds its target.
    assert (table.hand(0), table.minion(0, 3).health) == (["Ant"], 7)


EMPTY_HANDED = {"if": "compare", "value": {"count": "hand", "of": {"who": "me"}}, "at_most": 0}


@pytest.mark.parametrize(("traits", "hits"), [([], 1), (["multi_attack"], 2)])
def test_a_minion_that_moves_on_does_not_attack_again(traits, hits):
    hop = on("deals_damage", {"do": "move", "target": SELF, "to": "right"})
    table = Position(card("Hopper", attack=1, traits=traits, abilities=[hop])).put(0, 0, "Hopper")
    assert table.night().health == (20, 20 - hits)


@pytest.mark.parametrize(
    ("traits", "effect", "tag", "hits"),
    [
        (["first_strike"], "take", "first_strike", 1),
        ([], "give", "first_strike", 1),
        (["first_strike", "multi_attack"], "take", "first_strike", 2),
        (["multi_attack"], "give", "first_strike", 2),
    ],
)
def test_gaining_or_losing_first_strike_gives_no_further_attack(traits, effect, tag, hits):
    shift = on("deals_damage", {"do": effect, "target": SELF, "tags": [tag]})
    table = Position(card("A", attack=1, health=9, traits=traits, abilities=[shift]), ANT)
    table.put(0, 0, "A").put(1, 0, "Ant").night()
    assert (table.minion(1, 0).health, table.minion(0, 0).health) == (9 - hits, 7)


def test_gaining_first_strike_from_a_first_strike_does_not_cost_the_reply():
    shift = on("takes_damage", {"do": "give", "target": SELF, "tags": ["first_strike"]})
    cards = card("A", attack=1, health=9, traits=["first_strike"]), ear(attack=2, abilities=[shift])
    assert Position(*cards).put(0, 0, "A").put(1, 0, "Ear").night().minion(0, 0).health == 7


def echo():
    """Each wound that it takes heals it and wounds it again."""
    effects = ({"do": do, "target": SELF, "amount": 1} for do in ("heal", "damage"))
    return card("Echo", health=5, abilities=[on("takes_damage", *effects)])


def test_an_endless_chain_stops_at_200_triggers_and_the_log_says_so():
    table = Position(echo(), QUAKE).put(1, 0, "Echo")
    for health in (4, 3):
        assert len(table.play("Quake").events(events.Triggered)) == 200
        assert table.minion(1, 0).health == health
        (dropped,) = table.events(events.TriggersDropped)
    (line,) = Pikcards().narrate(dropped, ["Ana", "Ben"], None)
    assert "200" in line.text
    assert table.play("Filler", 0).view().phase == "morning"


def test_a_night_with_an_endless_chain_is_fought_to_its_end():
    table = Position(echo(), ANT).put(1, 0, "Echo").put(0, 0, "Ant").put(0, 4, "Ant").night()
    assert len(table.events(events.Triggered)) == 200
    assert len(table.events(events.TriggersDropped)) == 1
    assert (table.view().round, table.health) == (2, (20, 18))


@pytest.mark.parametrize(("health", "dropped"), [(199, 0), (200, 1)])
def test_exactly_200_triggers_are_not_too_many(health, dropped):
    again = on("takes_damage", {"do": "damage", "target": SELF, "amount": 1})
    table = Position(card("Fuse", health=health, abilities=[again]), QUAKE).put(1, 0, "Fuse")
    assert len(table.play("Quake").events(events.TriggersDropped)) == dropped
