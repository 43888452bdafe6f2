"""The bots, and their compiled search against a plain minimax over the game's own `apply`."""

from itertools import pairwise

import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.game import random_bot
from cardd.core.games.triad import Triad
from cardd.core.games.triad.bots import LEVELS, best_move, guess_hands
from cardd.core.games.triad.rules import Options, Setup
from cardd.core.match import Match
from support.marks import slow_but_first

GAME = Triad()
EXTRAS = {"rules": "classic", "same": True, "same_wall": True, "plus": True, "elemental": True}
RULES = {
    "extras": EXTRAS,
    "poker": {},
    "classic": {"rules": "classic"},
    "same": {"rules": "classic", "same": True},
    "wall": {"rules": "classic", "same": True, "same_wall": True},
    "plus": {"rules": "classic", "plus": True},
    "elemental": {"rules": "classic", "elemental": True},
}
each_rule = pytest.mark.parametrize("rules", slow_but_first(RULES.values()), ids=RULES)
both_rule_sets = pytest.mark.parametrize("rules", [{}, EXTRAS], ids=["poker", "extras"])
PLENTY = 10**9


def start(seed, seats=2, **options):
    """The first seat's easy cards can have the 10 that Same Wall needs."""
    setups = [Setup("easy" if seat == 0 and seed % 2 else "medium") for seat in range(seats)]
    return Match.start(GAME, Options(**options), setups, derive_key(seed))[0]


def choose(match, bot):
    seat = match.deciding[0]
    return bot(match.sight(seat), match.bot_chance(seat))


def advance(match, bot=random_bot):
    return match.play(match.deciding[0], choose(match, bot))[0]


def with_cells_left(match, cells):
    for _ in range(len(match.state.board) - cells):
        match = advance(match)
    return match


def lead(state, seat):
    scores = list(state.scores())
    return scores.pop(seat) - max(scores)


def minimax(state, seat, plies):
    if plies == 0 or GAME.is_over(state):
        return lead(state, seat)
    return (max if state.to_move == seat else min)(values(state, seat, plies).values())


def values(state, seat, plies):
    mover, chance = state.to_move, Chance(b"")
    return {
        move: minimax(GAME.apply(state, mover, move, chance)[0], seat, plies - 1)
        for move in GAME.legal(state, mover)
    }


@each_rule
def test_with_open_hands_hard_plays_as_minimax_does(rules):
    mattered = 0
    for seed, cells in enumerate((5, 5, 4, 4, 4, 4, 4, 4, 3, 3, 2)):
        match = with_cells_left(start(seed, open=True, **rules), cells)
        worth = values(match.state, match.deciding[0], cells)
        assert worth[choose(match, LEVELS["hard"])] == max(worth.values())
        mattered += len(set(worth.values())) > 1
    assert mattered >= 5


@each_rule
def test_the_search_orders_all_moves_by_the_games_own_captures(rules):
    for seed, seats in enumerate((2, 3, 4) * 4):
        match = with_cells_left(start(seed, seats, size=4 + seed % 3, open=True, **rules), 12)
        while not match.over:
            sight = match.sight(match.deciding[0])
            worth = values(match.state, sight.seat, 1)
            moves = sorted(worth, key=worth.get, reverse=True)
            for better, worse in pairwise(moves):
                for pair in ([better, worse], [worse, better]):
                    chosen = best_move(sight.view, [sight.view.hands], pair, 1, PLENTY)
                    assert chosen == max(pair, key=worth.get)
            match = advance(match)


@both_rule_sets
@pytest.mark.parametrize("seats", [3, 4])
@pytest.mark.parametrize("seeds", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_with_more_seats_hard_expects_the_worst_of_all_the_others(rules, seats, seeds):
    for seed in range(seeds):
        match = with_cells_left(start(seed, seats, size=4, open=True, **rules), 5)
        worth = values(match.state, match.deciding[0], 5)
        assert worth[choose(match, LEVELS["hard"])] == max(worth.values())


@both_rule_sets
def test_over_several_deals_the_search_takes_the_best_total(rules):
    for seed in range(6):
        match = with_cells_left(start(seed, **rules), 4)
        seat = match.deciding[0]
        sight = match.sight(seat)
        states = [GAME.disguise(match.state, seat, Chance(derive_key(n))) for n in range(4)]
        worths = [values(state, seat, 2) for state in states]
        best = max(sight.legal, key=lambda move: sum(worth[move] for worth in worths))
        deals = [state.hands for state in states]
        assert best_move(sight.view, deals, sight.legal, 2, PLENTY) == best


@both_rule_sets
def test_from_the_first_move_nobody_does_better_against_hard_than_hard(rules):
    def outcome(match, seat, rival):
        while not match.over:
            match = advance(match, LEVELS["hard" if match.deciding[0] == seat else rival])
        return max(-1, min(1, lead(match.state, seat)))

    for seed in (0, 2, 4):
        match = start(seed, open=True, **rules)
        value = outcome(match, 0, "hard")
        assert outcome(match, 0, "medium") >= value
        assert outcome(match, 1, "medium") >= -value


def test_hidden_cards_are_guessed_from_their_holders_difficulty():
    view = start(1).sight(1).view
    guesses = [guess_hands(view, Chance(derive_key(n))) for n in range(10)]
    assert all(hands[1] == view.hands[1] and len(hands[0]) == 5 for hands in guesses)
    edges = {edge for hands in guesses for card in hands[0] for edge in card.edges}
    assert edges == set(range(7, 15))


def test_medium_takes_the_most_with_its_weakest_card():
    for seed in range(20):
        match = with_cells_left(start(seed), 6)
        seat = match.deciding[0]
        worth = values(match.state, seat, 1)
        strength = {card.number: sum(card.edges) for card in match.state.hands[seat]}
        merit = {move: (worth[move], -strength[move.card]) for move in worth}
        assert merit[choose(match, LEVELS["medium"])] == max(merit.values())


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("seats", "hand"), [(2, 20), (4, 12)])
def test_on_the_largest_table_a_move_is_legal_and_a_seed_repeats_it(level, seats, hand):
    match = with_cells_left(start(0, seats, size=6, hand=hand, **EXTRAS), 33)
    move = choose(match, LEVELS[level])
    assert move in GAME.legal(match.state, match.deciding[0])
    assert choose(match, LEVELS[level]) == move
