"""One hand at the table: what is legal, what is refused and why, and who gets the chips."""

import msgspec
import pytest

from cardd.core.game import Range, RefusalError, Sight
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, READY, REBUY, Raise
from cardd.core.games.poker.rules.strength import best_five, hand_name
from support.holdem_table import GAME, Sitting

ACES_KINGS_QUEENS = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d 4s"


def test_legal_actions_travel_as_the_protocol_shows_them():
    table = Sitting([1000, 1000])
    assert msgspec.to_builtins(table.legal) == [
        {"do": "fold"},
        {"do": "call"},
        {"do": "raise", "to": 20},
        {"do": "raise", "to": 1000},
    ]
    assert GAME.ranges(table.state, 1) == [Range("raise", "to", 20, 1000)]
    assert GAME.legal(table.state, 0) == GAME.ranges(table.state, 0) == []


@pytest.mark.parametrize(
    ("stacks", "before", "action", "reason"),
    [
        ([99, 99], [], CHECK, "call 5 or fold"),
        ([99, 99], [CALL], CALL, "nothing to call"),
        ([99, 99], [], Raise(19), "least raise is by 10, to 20."),
        ([99, 99], [], Raise(-5), "least raise is by 10, to 20."),
        ([99, 99], [], Raise(100), "most raise is by 89, to 99, which is all in"),
        ([99, 15], [], Raise(14), "least raise is by 5, to 15, which is all in"),
        ([99, 99], [Raise(35)], Raise(59), "least raise is by 25, to 60"),
        ([99, 99], [Raise(35), CALL], Raise(9), "least bet is 10"),
        ([99, 50], [Raise(50)], Raise(99), "all the others are all in. Call 40 or fold"),
        ([30, 99], [Raise(50)], Raise(90), "takes the whole stack"),
        (
            [65, 999, 999],
            [Raise(50), Raise(65), CALL],
            Raise(200),
            "only 15, and a full raise is 40",
        ),
        ([99, 99], [], READY, "until this hand is over"),
        ([99, 99], [FOLD], CALL, "no betting between hands"),
        ([99, 99], [FOLD], REBUY, "no rebuys"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(stacks, before, action, reason):
    table = Sitting(stacks).play(*before)
    state, used = msgspec.msgpack.encode(table.state), table.chance.position
    with pytest.raises(RefusalError, match=reason):
        table.play(action)
    assert (msgspec.msgpack.encode(table.state), table.chance.position) == (state, used)


def test_a_move_out_of_turn_is_refused():
    table = Sitting([99, 99])
    with pytest.raises(RefusalError, match="not your turn"):
        GAME.apply(table.state, 0, FOLD, table.chance)


def test_of_two_the_button_acts_first_even_with_equal_blinds_and_last_after_the_flop():
    table = Sitting([99, 99], blinds=(10, 10))
    assert table.deciding == [table.view().button] == [1]
    assert table.play(CHECK, CHECK).deciding == [0]


def test_a_short_all_in_is_listed_once_and_does_not_lower_the_least_raise():
    table = Sitting([65, 999, 999]).play(Raise(50))
    assert table.legal == [FOLD, CALL, Raise(65)]
    assert table.play(Raise(65)).legal == [FOLD, CALL, Raise(105), Raise(999)]


def test_when_betting_cannot_go_on_the_hands_are_turned_up_before_the_board():
    table = Sitting([50, 80, 200], ACES_KINGS_QUEENS).play(Raise(200), CALL, CALL)
    assert [type(event).__name__ for event in table.events] == [
        *("Called", "Returned"),
        *["TurnedUp"] * 3,
        *["RunOut", "BoardDealt"] * 3,
        *["Showed"] * 3,
        *("Won", "Won"),
    ]
    assert table.stacks == [150, 60, 120]


def test_blinds_that_put_both_all_in_play_the_hand_out():
    table = Sitting([3, 99], "As Ah Ks Kh 2c 7d 9h 3d 4s")
    assert table.view().phase == "waiting"
    assert table.stacks == [6, 96]


def test_antes_come_before_blinds_and_cap_what_a_short_stack_wins():
    table = Sitting([3, 12, 99], ACES_KINGS_QUEENS, ante=5)
    assert [e for e in table.events if isinstance(e, events.Posted)] == [
        events.Posted(0, "ante", 3, True),
        events.Posted(1, "ante", 5, False),
        events.Posted(2, "ante", 5, False),
        events.Posted(1, "big_blind", 7, True),
    ]
    assert table.view(2).to_call == 10
    assert table.play(CALL).stacks == [9, 18, 87]


def test_a_big_blind_too_short_for_the_ante_as_well_pays_the_blind_first():
    table = Sitting([99, 14, 99], ACES_KINGS_QUEENS, ante=10, big_blind_ante=True)
    posted = [e for e in table.events if isinstance(e, events.Posted) and e.seat == 1]
    assert [(event.kind, event.amount) for event in posted] == [
        ("ante", 4),
        ("big_blind", 10),
    ]


def test_a_big_blind_ante_is_dead_money_in_the_main_pot():
    table = Sitting([20, 99, 99], ACES_KINGS_QUEENS, ante=30, big_blind_ante=True)
    assert table.play(Raise(20)).call_down().stacks == [90, 49, 79]


def test_folded_and_unopposed_hands_are_never_shown():
    table = Sitting([99, 99, 99], ACES_KINGS_QUEENS).play(FOLD).call_down()
    assert [p.cards for p in table.view().players] == [("As", "Ah"), ("Ks", "Kh"), None]
    table = Sitting([99, 99, 99], ACES_KINGS_QUEENS).fold_around()
    assert [p.cards for p in table.view(0).players] == [("As", "Ah"), None, None]
    assert table.view().board == table.view().shown == ()


def test_the_default_action_checks_folds_or_readies():
    table, made = Sitting([99, 99]), []
    for action in (CALL, FOLD, READY):
        made.append(GAME.default_action(Sight(0, table.view(), table.legal, (), ()), table.chance))
        table.play(action)
    assert made == [FOLD, CHECK, READY]


@pytest.mark.parametrize(
    ("cards", "five"),
    [
        ("As 2d 3c 4d 5h Kd 9c", "5h 4d 3c 2d As"),
        ("Js Jd 6c 6d 6h 4d 4c", "6h 6d 6c Js Jd"),
        ("Ts 9h Qc Qd 4h 4d Tc", "Qd Qc Ts Tc 9h"),
        ("As Ad 5c 5d 2h 3s 2c", "As Ad 5d 5c 3s"),
    ],
)
def test_the_best_five_stand_in_the_order_that_they_count(cards, five):
    assert best_five(cards.split()[:2], cards.split()[2:]) == tuple(five.split())


def test_two_cards_are_named_before_the_flop():
    assert hand_name(["6c", "6d"], ()) == "One pair, sixes"
    assert hand_name(["Td", "4c"], ()) == "High card, ten"
    assert hand_name(["6c", "Ad", "6d", "6h"], ()) == "One pair, sixes"
    assert hand_name(["Td", "4c", "Ks", "2s"], ()) == "High card, king"
