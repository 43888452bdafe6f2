"""Options, the deal, turns, the count and sudden death."""

from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.triad import Triad
from cardd.core.games.triad.rules import Card, Counted, Dealt, Options, Place, Placed, Setup, signs
from cardd.core.match import Match
from support.marks import slow_but_first
from support.playthrough import check_playthrough, playthrough

GAME = Triad()
EXTRAS = dict.fromkeys(("same", "same_wall", "plus", "elemental"), True) | {"rules": "classic"}


def start(seats=2, seed=0, difficulty="medium", **options):
    return Match.start(GAME, Options(**options), [Setup(difficulty)] * seats, derive_key(seed))[0]


def play_out(match):
    told = []
    while not match.over:
        seat = match.deciding[0]
        match, move = match.play(seat, match.sight(seat).legal[0])
        told += [item.event for item in move.told]
    return match, told


def with_equal_cards(match):
    hand = tuple(Card(number, (5, 5, 5, 5)) for number in range(1, 6))
    return replace(match, state=replace(match.state, hands=(hand, hand)))


@pytest.mark.parametrize(
    ("options", "seats", "reason"),
    [
        ({"hand": 4}, 2, "too small.*at least 5"),
        ({"hand": 3}, 3, "too small.*at least 4"),
        ({"hand": 8, "size": 4}, 2, "too small.*at least 9"),
        ({"hand": 13}, 4, "too large.*at most 12"),
        *(({name: True}, 2, f"{name} .*classic") for name in ("same", "plus", "elemental")),
        ({"sudden_death": True}, 2, "sudden_death .*classic"),
        ({"rules": "classic", "same_wall": True}, 2, "only with same"),
        ({"rules": "classic", "sudden_death": True}, 3, "2 players, not 3"),
    ],
)
def test_options_that_cannot_work_are_refused(options, seats, reason):
    with pytest.raises(RefusalError, match=reason) as refusal:
        GAME.check_options(Options(**options), seats)
    assert refusal.value.code == "bad_options"


@pytest.mark.parametrize(("size", "seats", "hand"), [(3, 2, 5), (3, 4, 3), (4, 2, 9), (6, 4, 10)])
def test_the_usual_hand_is_the_smallest_that_works(size, seats, hand):
    assert [len(cards) for cards in start(seats, size=size).state.hands] == [hand] * seats


@pytest.mark.parametrize(
    ("rules", "difficulty", "printed"),
    [
        ("poker", "easy", "789TJQKA"),
        ("poker", "medium", "456789TJ"),
        ("poker", "hard", "23456789"),
        ("classic", "easy", "456789A"),
        ("classic", "medium", "23456789"),
        ("classic", "hard", "1234567"),
    ],
)
def test_a_difficulty_sets_the_range_of_the_edges(rules, difficulty, printed):
    hands = start(difficulty=difficulty, rules=rules, hand=20).state.hands
    assert {sign for hand in hands for card in hand for sign in signs(card, rules)} == set(printed)


def test_each_seat_is_dealt_by_its_own_difficulty_which_all_can_see():
    state, _ = GAME.start(Options(hand=20), [Setup("easy"), Setup("hard")], Chance(derive_key(0)))
    assert [max(max(card.edges) for card in hand) for hand in state.hands] == [14, 9]
    assert GAME.view(state, None).difficulties == ("easy", "hard")


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_toss_is_fair(seats):
    starters = Counter(start(seats, seed).deciding[0] for seed in range(200 * seats))
    assert all(155 < starters[seat] < 245 for seat in range(seats))


def test_hands_are_hidden_unless_open():
    assert [hand is None for hand in start().sight(0).view.hands] == [False, True]
    assert start().sight(None).view.hands == (None, None)
    assert all(start(open=True).sight(None).view.hands)
    assert GAME.is_private(start().sight(0).view)
    assert not GAME.is_private(start(open=True).sight(0).view)


def test_wrong_moves_are_refused_with_the_reason():
    match = start()
    for cell in (5, 6):
        match, _ = match.play(match.deciding[0], Place(2, cell))
    for action, reason in [
        (Place(2, 1), "no card 2; your cards are 1, 3, 4, 5"),
        (Place(1, 5), "Cell 5 is taken"),
        (Place(1, 0), "no cell 0"),
        (Place(1, 10), "cells are 1 to 9"),
    ]:
        with pytest.raises(RefusalError, match=reason):
            match.play(match.deciding[0], action)


def test_cards_in_hand_count_only_under_the_classic_rules():
    poker, _ = play_out(with_equal_cards(start()))
    assert sorted(poker.standing().scores) == [4, 5]
    classic, _ = play_out(with_equal_cards(start(rules="classic")))
    assert classic.standing() == ([1, 1], [5, 5])


def test_sudden_death_replays_a_draw_five_times_at_most():
    match, told = play_out(with_equal_cards(start(rules="classic", sudden_death=True)))
    counts = [event.again for event in told if isinstance(event, Counted)]
    assert counts == [True] * 5 + [False]
    assert match.standing().ranks == [1, 1]


def test_sudden_death_deals_each_side_the_cards_that_it_owned():
    swaps = 0
    for seed in range(30):
        match = start(seed=seed, rules="classic", sudden_death=True)
        owners = {card.edges: seat for seat in (0, 1) for card in match.state.hands[seat]}
        first, cells = dict(owners), {}
        for event in play_out(match)[1]:
            if isinstance(event, Placed):
                cells[event.cell] = event.card.edges
                owners.update({cells[flip.cell]: flip.winner for flip in event.flips})
            elif isinstance(event, Dealt):
                owned = [edges for edges, seat in owners.items() if seat == event.seat]
                assert sorted(card.edges for card in event.cards) == sorted(owned)
                swaps += owners != first
            elif isinstance(event, Counted):
                assert event.scores == (5, 5) or not event.again
    assert swaps


@pytest.mark.parametrize(
    ("options", "seats", "games"),
    slow_but_first(
        [
            ({}, 2, 2),
            ({"open": True}, 3, 1),
            ({"size": 4, "hand": 7}, 4, 1),
            ({"size": 5, **EXTRAS}, 3, 1),
            ({"size": 6, "open": True, **EXTRAS}, 4, 1),
            ({"sudden_death": True, **EXTRAS}, 2, 5),
        ]
    ),
)
def test_it_conforms(options, seats, games):
    setups = [{"difficulty": level} for level in ("easy", "hard", "medium", "easy")[:seats]]
    check_game(GAME, options=options, seats=seats, setups=setups, games=games)


def test_the_playthrough_is_unchanged():
    games = [(Options(), 3), (Options(sudden_death=True, **EXTRAS), 2)]
    text = "\n".join(playthrough(GAME, options, seats) for options, seats in games)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)
