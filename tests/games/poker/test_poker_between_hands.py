"""From hand to hand: the button, the stakes, coming and going, and the end."""

from collections import Counter

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import RefusalError
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, FOLD, READY, REBUY, Raise
from cardd.core.games.poker.rules.options import MOST_CHIPS, Options
from support.holdem_table import GAME, Sitting

FIRST_WINS = "As Ah Ks Kh 2c 7d 9h 3d 4s"


def places(table):
    view = table.view()
    return view.button, view.small_blind, view.big_blind


def test_the_first_button_is_a_fair_draw():
    starts = (GAME.start(Options(), [None] * 3, Chance(derive_key(n))) for n in range(900))
    counts = Counter(GAME.view(state, None).button for state, _ in starts)
    assert all(250 < counts[seat] < 350 for seat in range(3))


def test_the_button_moves_one_live_seat_with_each_hand():
    table = Sitting([99] * 4).request(1, "sit_out")
    assert places(table) == (3, 0, 1)
    later = [places(table.fold_around().next_hand()) for _ in range(3)]
    assert later == [(0, 2, 3), (2, 3, 0), (3, 0, 2)]


@pytest.mark.parametrize(("gone", "button", "big_blind"), [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_when_three_become_two_nobody_pays_the_big_blind_twice(gone, button, big_blind):
    table = Sitting([99] * 3)
    assert places(table) == (2, 0, 1)
    table.fold_around().request(gone, "leave").next_hand()
    assert places(table) == (button, button, big_blind)
    assert places(table.fold_around().next_hand()) == (big_blind, big_blind, button)


def test_blinds_double_on_schedule_and_stay_far_inside_64_bits():
    table = Sitting([999, 999], blinds_double_every=2)
    later = [table.fold_around().next_hand().view().blinds for _ in range(4)]
    assert later == [(5, 10), (10, 20), (10, 20), (20, 40)]
    for blinds in ((1, 1), (MOST_CHIPS, MOST_CHIPS)):
        assert (
            MOST_CHIPS < Options(blinds=blinds, blinds_double_every=1).blinds_in(10**9)[1] < 2**41
        )


def test_the_small_blind_may_not_be_the_larger():
    with pytest.raises(RefusalError, match=r"small blind \(10\) cannot be more"):
        GAME.check_options(Options(blinds=(10, 5)), 2)


def test_the_last_hand_ends_the_game_with_its_showdown_in_view():
    table = Sitting([99, 99], FIRST_WINS, hands=1).call_down()
    assert GAME.is_over(table.state)
    assert table.deciding == []
    assert [showed.hand for showed in table.view().shown] == ["One pair, aces", "One pair, kings"]
    assert GAME.result(table.state) == ([1, 2], [10, -10])


def test_without_rebuys_the_game_ends_when_one_player_has_the_chips_or_is_left_alone():
    assert GAME.is_over(Sitting([99, 99], FIRST_WINS).play(Raise(99), CALL).state)
    assert GAME.is_over(Sitting([99, 99]).request(0, "leave").state)


def test_a_rebuy_is_the_broke_players_decision_and_counts_against_their_score():
    table = Sitting([99, 99], FIRST_WINS, rebuy=True, stack=50).play(Raise(99), CALL)
    with pytest.raises(RefusalError, match="you have 198"):
        table.play(REBUY)
    assert table.play(READY).legal == [REBUY]
    with pytest.raises(RefusalError, match="Rebuy for 50"):
        table.play(READY)
    assert table.play(REBUY).events[1].stacks == (50, 198)
    assert GAME.result(table.state).scores == [99, -99]


def test_a_late_joiner_plays_from_the_next_hand():
    table = Sitting([99, 99], stack=70).request(2, "join")
    assert table.view().players[2].status == "not_dealt"
    assert table.fold_around().deciding == [0, 1, 2]
    assert table.next_hand().view(2).cards


def test_leaving_folds_out_of_turn_and_the_stack_waits_for_a_return():
    table = Sitting([99] * 4).request(1, "leave")
    assert table.events == [events.Folded(1), events.Left(1)]
    assert table.deciding == [2]
    assert table.play(CALL).request(1, "join").events == [events.Joined(1, 89)]
    assert table.view().players[1].status == "folded"


def test_what_leavers_bet_beyond_the_reach_of_all_who_stay_goes_back():
    table = Sitting([20, 500, 500, 500]).play(Raise(300), CALL, CALL)
    table.request(2, "leave").request(3, "leave").play(FOLD)
    assert table.stacks == [70, 490, 480, 480]


def test_sitting_out_starts_with_the_next_hand_and_too_few_must_wait():
    table = Sitting([99, 99]).request(1, "sit_out")
    assert table.deciding == [1]
    assert table.play(FOLD, READY).deciding == []
    assert not GAME.is_over(table.state)
    assert table.request(1, "sit_in").play(READY).view().hand_number == 2


def test_the_hand_is_dealt_when_the_last_one_awaited_sits_out():
    table = Sitting([99] * 3).fold_around().play(READY, READY).request(2, "sit_out")
    assert table.events[1].seats == (0, 1)


def test_ending_calls_off_an_unfinished_hand():
    table = Sitting([99] * 3, ante=7, big_blind_ante=True).play(Raise(40), CALL, FOLD)
    assert table.request(0, "end").events == [events.CalledOff(), events.GameEnded()]
    assert (table.stacks, table.view().pot, table.deciding) == ([99] * 3, 0, [])
    assert GAME.result(table.state) == ([1, 1, 1], [0, 0, 0])


@pytest.mark.parametrize(
    ("seat", "wish", "reason"),
    [
        (0, "join", "not free"),
        (9, "join", "not free"),
        (0, "sit_in", "already sitting in"),
        (1, "sit_out", "already sitting out"),
        (2, "leave", "not at this table"),
    ],
)
def test_requests_that_make_no_sense_are_refused(seat, wish, reason):
    table = Sitting([99] * 4).request(1, "sit_out").request(2, "leave")
    with pytest.raises(RefusalError, match=reason):
        table.request(seat, wish)
