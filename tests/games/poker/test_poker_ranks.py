"""Places at the end of a game."""

import random

import pytest

from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, FOLD
from cardd.core.games.poker.rules.options import Options
from support.holdem_table import GAME, Sitting

FIRST_WINS = "As Ah Ks Kh Qs Qh Js Jh 2c 7d 9h 3d 4s"


def ranks(table):
    return GAME.result(table.state).ranks


def test_of_those_out_in_one_hand_the_larger_stack_is_ahead_and_equal_stacks_tie():
    table = Sitting([99, 30, 50, 30], FIRST_WINS).play("all in", CALL, CALL, CALL)
    assert GAME.is_over(table.state)
    assert GAME.result(table.state) == ([1, 3, 2, 3], [110, -30, -50, -30])


@pytest.mark.parametrize("seed", range(20))
def test_a_freezeout_is_ranked_by_the_last_hand_that_each_was_dealt(seed):
    dice, table = random.Random(seed), Sitting([100] * 7, seed=seed)
    while not GAME.is_over(table.state):
        table.play(dice.choices(table.legal, [6, 3, 1, 1][: len(table.legal)])[0])
    last = {}
    for event, _ in table.history:
        if isinstance(event, events.HandStarted):
            for seat, stack in zip(event.seats, event.stacks, strict=True):
                last[seat] = event.number, stack
    last[table.stacks.index(700)] = 10**6, 0
    best_first = sorted(last.values(), reverse=True)
    assert ranks(table) == [1 + best_first.index(last[seat]) for seat in range(7)]


def one_out(**options):
    """Seat 0 is well ahead, and seat 2 has no chips."""
    return Sitting([99, 99, 50, 99], FIRST_WINS, **options).play("all in", FOLD, CALL, FOLD)


def test_one_who_leaves_with_chips_is_last_until_they_come_back():
    table = one_out()
    assert ranks(table) == [1, 3, 4, 2]
    assert ranks(table.request(0, "leave")) == [4, 2, 3, 1]
    assert ranks(table.request(0, "join")) == [1, 3, 4, 2]


def test_one_who_is_out_loses_nothing_by_leaving():
    table = one_out().request(2, "leave").request(0, "leave")
    assert ranks(table) == [4, 2, 3, 1]


def test_the_first_to_leave_is_last():
    table = one_out().request(0, "leave").next_hand().request(1, "leave")
    assert GAME.is_over(table.state)
    assert ranks(table) == [4, 3, 2, 1]


def test_leaving_while_all_in_is_leaving():
    table = Sitting([99, 99, 50, 20], FIRST_WINS).play("all in", CALL, CALL).request(2, "leave")
    assert table.play(FOLD).stacks[2:] == [0, 0]
    assert ranks(table) == [1, 2, 4, 3]


def test_with_rebuys_ranks_are_by_net_and_nothing_is_rated():
    assert ranks(one_out(rebuy=True).request(0, "leave")) == [1, 3, 4, 2]
    assert not GAME.is_rated(Options(rebuy=True), [None] * 2)
    assert GAME.is_rated(Options(), [None] * 2)


def sat_out_for(count, stacks, **options):
    """Seat 0 folds its first hand and sits out, while the others fold round."""
    table = Sitting(stacks, **options).request(0, "sit_out").fold_around()
    for _ in range(count):
        table.next_hand().fold_around()
    return table


def test_a_lead_cannot_be_kept_by_sitting_out():
    table = sat_out_for(12, [1000] * 4, hands=13)
    assert GAME.result(table.state).scores[0] == -5
    assert ranks(table)[0] == 4


@pytest.mark.parametrize(("hands", "place"), [(3, 2), (12, 3)])
def test_one_who_sits_out_lasts_no_longer_than_their_blinds_would_have(hands, place):
    table = sat_out_for(hands, [45, 500, 500])
    while table.deciding:
        table.play(table.legal[-1])
    assert table.stacks[0] == 40
    assert sorted(ranks(table)) == [1, 2, 3]
    assert ranks(table)[0] == place
