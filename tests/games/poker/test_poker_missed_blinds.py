"""Nobody saves a blind by sitting out or by leaving, and no table waits for one for ever."""

import random
from collections import Counter

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, POST, READY, REBUY
from cardd.protocol.cells import to_text
from support.holdem_table import GAME, Sitting
from support.slow_holdem import unpaid_hands

AWAY_AND_BACK = [("sit_out", "sit_in"), ("leave", "join")]


def start_of(table):
    return table.told[0].event


def posts(table):
    return [(e.seat, e.kind, e.amount) for e, _ in table.told if isinstance(e, events.Posted)]


def back_after_the_big_blind(away="sit_out", back="sit_in", stacks=(99,) * 5):
    """Seat 2 would be the second hand's big blind. The third hand is about to be dealt."""
    table = Sitting(stacks).fold_around().request(2, away).next_hand()
    return table.fold_around().request(2, back)


@pytest.mark.parametrize(("away", "back"), AWAY_AND_BACK)
def test_one_who_missed_the_big_blind_waits_until_it_comes_round(away, back):
    table = back_after_the_big_blind(away, back)
    assert GAME.legal(table.state, 2) == [READY, POST]
    hands = []
    for _ in range(4):
        table.next_hand()
        hands.append((table.view().big_blind, 2 in start_of(table).seats))
        table.fold_around()
    assert hands == [(4, False), (0, False), (1, False), (2, True)]
    assert GAME.legal(table.state, 2) == [READY]


def test_a_post_is_a_live_bet_that_moves_nobodys_turn():
    table = back_after_the_big_blind(stacks=[99] * 6).play(READY, READY, "post").next_hand()
    assert start_of(table).seats == (2, 3, 4, 5, 0, 1)
    assert posts(table) == [(2, "small_blind", 5), (3, "big_blind", 10), (2, "missed_blind", 5)]

    table = back_after_the_big_blind().next_hand().fold_around()
    table.play(READY, READY, POST).next_hand()
    assert "Cy posted 10 for a missed big blind." in to_text(table.scene(0), 80, 24)
    assert not table.view().players[2].owes_blind
    order = []
    while table.view().phase == "preflop":
        order.append((table.deciding[0], CHECK in table.legal))
        table.play(table.legal[1])
    assert sorted(seat for seat, free in order if free) == sorted([2, table.view().big_blind])
    assert order[-1][0] == table.view().big_blind
    assert table.view().pot == 50


def test_missing_hands_but_not_the_big_blind_costs_nothing():
    table = Sitting([99] * 6).fold_around().request(5, "sit_out").next_hand().fold_around()
    table.request(5, "sit_in")
    with pytest.raises(RefusalError, match="You owe no blind"):
        table.play(POST)
    assert 5 in start_of(table.next_hand()).seats


def test_the_screen_offers_both_ways_back():
    table = back_after_the_big_blind()
    screen = to_text(table.scene(2), 80, 24)
    for words in ("You missed the big blind", "Wait", "Post", "owes blind"):
        assert words in screen
    assert table.next_hand().scene(2).prompt.startswith("You are waiting for the big blind")


def test_a_rebuy_leaves_the_choice_open():
    cards = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d 4s"
    table = Sitting([99, 99, 20], cards, rebuy=True).play("all in", CALL, FOLD)
    table.request(2, "sit_out").next_hand().fold_around().request(2, "sit_in")
    assert table.play(READY, READY, REBUY).legal == [READY, POST]


def test_with_one_opponent_the_big_blind_comes_at_once():
    table = back_after_the_big_blind(stacks=[99] * 3).request(0, "sit_out").next_hand()
    assert posts(table) == [(1, "small_blind", 5), (2, "big_blind", 10)]


def test_when_everyone_owes_it_each_pays_in_turn():
    table = Sitting([99] * 5).fold_around()
    for seat in (2, 3, 4):
        table.request(seat, "sit_out")
    table.next_hand().fold_around().request(0, "sit_out").request(1, "sit_out")
    for seat in (2, 3, 4):
        table.request(seat, "sit_in")
    assert all(table.view().players[seat].owes_blind for seat in (2, 3, 4))
    big_blinds = [table.next_hand().fold_around().view().big_blind for _ in range(3)]
    assert big_blinds == [2, 3, 4]


def dodge(seats, away, back, version):
    """Seat 0 is away whenever the big blind is due, for 60 hands. Gives all the events."""
    table = Sitting([9999] * seats, version=version)
    for _ in range(60):
        table.fold_around()
        is_due = table.view().big_blind == seats - 1
        if is_due == (table.view().players[0].presence == "sitting_in"):
            table.request(0, away if is_due else back)
        table.next_hand()
    return table.history


@pytest.mark.parametrize("seats", [3, 4, 6])
@pytest.mark.parametrize(("away", "back"), AWAY_AND_BACK)
def test_dodging_the_big_blind_won_hands_only_under_the_first_rules(seats, away, back):
    assert len(unpaid_hands(dodge(seats, away, back, version=1))) > 20
    assert unpaid_hands(dodge(seats, away, back, version=2)) == []


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 900), marks=pytest.mark.slow)])
def test_random_comings_and_goings_never_stall_and_never_dodge(seeds):
    seen = Counter()
    for seed in seeds:
        dice = random.Random(seed)
        stacks = [dice.choice([7, 40, 900]) for _ in range(2 + seed % 8)]
        table = Sitting(stacks, seed=seed, rebuy=True, stack=60, hands=25, ante=seed % 2)
        restless = dice.choice([0.05, 0.2, 0.5])
        while not GAME.is_over(table.state):
            view = table.view()
            assert sum(table.stacks) + view.pot == sum(player.bought for player in view.players)
            assert table.deciding or sum(p.presence == "sitting_in" for p in view.players) < 2
            if not table.deciding or dice.random() < restless:
                player = dice.choice(view.players)
                back = {"left": "join", "sitting_out": "sit_in"}.get(player.presence)
                table.request(player.seat, back or dice.choice(["sit_out", "leave"]))
            else:
                table.play(dice.choice(table.legal[:2]))
        assert unpaid_hands(table.history) == [], seed
        seen.update(e.kind for e, _ in table.history if isinstance(e, events.Posted))
    assert seen["missed_blind"] > len(seeds)
