from pathlib import Path

import pytest
from msgspec.structs import replace

from cardd.core.chance import Chance
from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.tricks import rules
from cardd.core.games.tricks.rules import PASS, Exchange, Options, Phase, Play
from cardd.core.options import read_record, read_typed
from support.marks import slow_but_first
from support.playthrough import check_playthrough, playthrough
from support.rigged_tricks import GAME, act, random_game, rigged, start


def told(move, seat=None):
    return [item.event for item in move.told if item.reaches(seat)]


def test_the_deal_shares_out_32_cards_and_a_coin_picks_the_leader():
    states = [start(seed)[0].state for seed in range(40)]
    for state in states:
        assert (state.phase, state.to_move, state.trump) == (Phase.LEAD, state.leader, None)
        assert [len(hand) for hand in state.hands] == [5, 5]
        cards = sorted(state.deck + state.hands[0] + state.hands[1])
        assert cards == sorted(rank + suit for rank in "789TJQKA" for suit in "shdc")
    assert 10 < sum(state.leader for state in states) < 30
    assert len({tuple(state.deck) for state in states}) == 40


def test_the_shown_trump_is_the_bottom_card_of_the_same_shuffle():
    plain, trumps = start()[0], start(trumps=True)[0]
    view = trumps.sight(None).view
    assert (view.trump, view.deck) == (plain.state.deck[-1], 22)


def test_later_hands_alternate_the_leader_and_all_are_played():
    moves = list(random_game(1, hands=4, ranks=["K", "A"], hand_size=2))
    heard = [*told(start(1, hands=4, ranks=["K", "A"], hand_size=2)[1])]
    heard += [event for _, move, _ in moves for event in told(move)]
    leaders = [event.leader for event in heard if isinstance(event, rules.HandStarted)]
    assert leaders in ([0, 1, 0, 1], [1, 0, 1, 0])
    winners = [event.winner for event in heard if isinstance(event, rules.HandScored)]
    assert len(winners) == 4
    assert moves[-1][2].standing().scores == [winners.count(0), winners.count(1)]


def test_the_exchange_goes_leader_first_and_puts_cards_above_the_trump():
    match = rigged("7s 8s", "7h 8h", "Ac Kc Qc", "9d", exchange=True)
    assert match.sight(0).legal == [PASS, Exchange("7s"), Exchange("8s")]
    match, move = act(match, Exchange("7s"))
    assert told(move, 0) == [rules.Exchanged(0, "7s"), rules.Drew(0, "Ac")]
    assert told(move, 1) == told(move) == [rules.Exchanged(0, None), rules.Drew(0, None)]
    assert (match.state.phase, match.deciding) == (Phase.EXCHANGE, (1,))
    state = act(match, Exchange("8h"))[0].state
    assert (state.phase, state.to_move) == (Phase.LEAD, 0)
    assert state.hands == [["8s", "Ac"], ["7h", "Kc"]]
    assert state.deck + state.face_up == ["Qc", "7s", "8h", "9d"]


def test_passing_changes_no_card():
    match = rigged("7s", "7h", "Ac Kc", exchange=True)
    assert act(match, PASS, PASS)[0].state == replace(match.state, phase=Phase.LEAD)


def test_any_card_leads_and_the_answer_follows_suit_if_it_can():
    match = rigged("7s 8h 9d", "As 8s Ah")
    assert match.sight(0).legal == [Play("7s"), Play("8h"), Play("9d")]
    after, _ = act(match, "7s")
    assert (after.state.phase, after.sight(1).legal) == (Phase.RESPOND, [Play("8s"), Play("As")])
    assert len(act(match, "9d")[0].sight(1).legal) == 3


@pytest.mark.parametrize(
    ("before", "action", "reason"),
    [
        ([], Play("7s"), "exchange a card, or pass"),
        ([], Exchange("As"), "do not hold the ace of spades"),
        ([PASS, PASS], PASS, "exchange is over"),
        ([PASS, PASS], Play("Kc"), "do not hold the king of clubs"),
        ([PASS, PASS], Play(""), "is not a card"),
        ([PASS, PASS, "7s"], Play("Ah"), "must follow suit: spades"),
    ],
)
def test_a_wrong_move_is_refused_with_its_reason(before, action, reason):
    with pytest.raises(RefusalError, match=reason):
        act(rigged("7s 8h", "As Ah", "Ac Kc", exchange=True), *before, action)


@pytest.mark.parametrize(
    ("led", "answer", "trump", "ranks", "winner"),
    [
        ("9s", "Ts", None, "789TJQKA", 1),
        ("Ts", "9s", None, "789TJQKA", 0),
        ("7s", "Ah", None, "789TJQKA", 0),
        ("As", "7h", "9h", "789TJQKA", 1),
        ("7h", "As", "9h", "789TJQKA", 0),
        ("8h", "7h", "9h", "789TJQKA", 0),
        ("7s", "Ad", "9h", "789TJQKA", 0),
        ("Ks", "Ts", None, "789JQKTA", 1),
    ],
)
def test_who_takes_a_trick_and_leads_next(led, answer, trump, ranks, winner):
    match = rigged(f"{led} 7c", f"{answer} 8c", trump=trump, ranks=[ranks])
    match, move = act(match, led, answer)
    assert told(move)[-1] == rules.TrickWon(winner, (led, answer), 1)
    assert (match.state.phase, match.deciding) == (Phase.LEAD, (winner,))


def test_the_winner_draws_first_and_all_see_who_draws_the_trump():
    match, move = act(rigged("7s", "8s", "Ac", "9d"), "7s", "8s")
    assert match.state.hands == [["9d"], ["Ac"]]
    assert told(move)[-2:] == [rules.Drew(1, None), rules.Drew(0, "9d")]
    assert act(match, "Ac", "9d")[0].state.tricks == [1, 1]


@pytest.mark.parametrize(
    ("tricks", "winner", "standing"),
    [
        ([8, 7], 0, ([1, 2], [9, 7])),
        ([7, 8], None, ([1, 1], [8, 8])),
        ([6, 9], 1, ([2, 1], [7, 9])),
    ],
)
def test_most_tricks_take_the_hand(tricks, winner, standing):
    match = rigged("As", "7s")
    match, move = act(replace(match, state=replace(match.state, tricks=tricks)), "As", "7s")
    assert told(move)[-1].winner == winner
    assert (match.state.phase, match.deciding, match.standing()) == (Phase.GAME_OVER, (), standing)


@pytest.mark.parametrize("name", ["DEAL", "RESOLVE", "REFILL", "SCORE", "GAME_OVER"])
def test_a_phase_that_takes_no_input_refuses_it(name):
    state, chance = replace(rigged("As", "7s").state, phase=Phase[name]), Chance(b"key")
    with pytest.raises(RefusalError, match=f"{name} takes no move"):
        GAME.apply(state, 0, Play("As"), chance)
    assert (state.hands, chance.position) == ([["As"], ["7s"]], 0)


def test_each_phase_is_entered_once_and_in_order(monkeypatch):
    entered = []

    def watched(function):
        def step(move, action):
            if action is None:
                entered.append(move.state.phase.name)
            return function(move, action)

        return step

    monkeypatch.setattr(rules, "_PHASES", {p: watched(f) for p, f in rules._PHASES.items()})
    list(random_game(0, ranks=["A"], hand_size=1, hands=2, exchange=True))
    hand = ["DEAL", "EXCHANGE", *["LEAD", "RESPOND", "RESOLVE", "REFILL"] * 2, "SCORE"]
    assert entered == [*hand, *hand, "GAME_OVER"]


def typed(**options):
    chosen = read_record(Options, read_typed(Options, options), "option")
    GAME.check_options(chosen, 2)
    return chosen


@pytest.mark.parametrize("suits", ["h s", "H,S", "hs", "♥♠", "♥\ufe0f ♤", "Hearts, spade"])
@pytest.mark.parametrize("ranks", ["9 j Q K 10 a", "9JQKTA", "9jqk10a", "nine,jack,q,k,ten,ace"])
def test_suits_and_ranks_are_read_as_people_write_them(suits, ranks):
    assert typed(suits=suits, ranks=ranks).pack == ("hs", "9JQKTA")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"suits": "s h d", "ranks": "9 T J Q K"}, "must be even.* 15 cards"),
        ({"suits": "s"}, "2 to 4 suits, not 1"),
        ({"suits": "s h ♠"}, 'suit "s" is listed twice'),
        ({"suits": "s cups"}, '"cups" is not a suit'),
        ({"ranks": "10 J Q t"}, 'rank "T" is listed twice'),
        ({"ranks": "1 2 3"}, '"1" is not a rank'),
        ({"ranks": ""}, "at least one rank"),
        ({"hand_size": "17"}, "more than half the deck of 32"),
        ({"hand_size": "16", "trumps": "on"}, "Trumps need cards left"),
        ({"hand_size": "16", "exchange": "on"}, "exchange needs cards left"),
    ],
)
def test_options_that_cannot_work_are_refused(options, reason):
    with pytest.raises(RefusalError, match=reason) as refusal:
        typed(**options)
    assert refusal.value.code == "bad_options"


@pytest.mark.parametrize(
    ("options", "bots"),
    slow_but_first(
        [
            ({}, ["hard", "easy"]),
            ({"trumps": True, "exchange": True, "hands": 2}, ["random", "medium"]),
            ({"suits": ["hs"], "ranks": ["KA"], "hand_size": 2, "hands": 3}, ["hard", "medium"]),
            (
                {"ranks": ["A"], "hand_size": 1, "hands": 9, "trumps": True, "exchange": True},
                ["hard"],
            ),
            ({"suits": ["cdh"], "ranks": ["AKQ2"], "hand_size": 3, "exchange": True}, ["random"]),
            ({"ranks": ["23456789TJQKA"], "hand_size": 26}, ["medium", "random"]),
            (
                {"ranks": ["23456789TJQKA"], "hand_size": 25, "trumps": True, "exchange": True},
                ["easy"],
            ),
        ]
    ),
)
def test_tricks_conforms(options, bots):
    check_game(GAME, options=options, bots=bots, games=1)


def test_a_seeded_game_is_as_checked_in():
    options = Options(ranks=("J", "Q", "K", "A"), hand_size=3, hands=2, trumps=True, exchange=True)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), playthrough(GAME, options, 2))
