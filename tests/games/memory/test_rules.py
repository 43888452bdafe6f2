"""The rules, the bots, and the checks that every game must pass."""

from collections import Counter
from pathlib import Path

import pytest

from cardd.core.cards import DECK
from cardd.core.chance import Chance, derive_key
from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.memory.rules import Options, Phase, Scored, Shown
from support.marks import slow_but_first
from support.playthrough import check_playthrough, playthrough
from support.rigged_memory import GAME, RiggedGame, dealt

COLOURS = {"c": "black", "s": "black", "d": "red", "h": "red"}


@pytest.mark.parametrize("pairs", [2, 12, 26])
def test_the_deal_is_of_whole_pairs_face_down(pairs):
    state = dealt(pairs).state
    assert len(set(state.faces) & set(DECK)) == len(state.faces) == 2 * pairs
    assert set(Counter((rank, COLOURS[suit]) for rank, suit in state.faces).values()) == {2}
    view = GAME.view(state, 0)
    assert (view.phase, view.face_down) == (Phase.FIRST_PICK, tuple(range(1, 2 * pairs + 1)))


def test_the_starter_and_the_layout_are_drawn_fairly():
    states = [dealt(2, seats=4, seed=seed).state for seed in range(600)]
    starts = Counter(state.to_move for state in states)
    assert all(110 < starts[seat] < 190 for seat in range(4))
    kinds = [[(rank, COLOURS[suit]) for rank, suit in state.faces] for state in states]
    partners = Counter(layout.index(layout[0], 1) for layout in kinds)
    assert all(155 < partners[index] < 245 for index in (1, 2, 3))


@pytest.mark.parametrize("pairs", [1, 27])
def test_too_few_or_too_many_pairs_are_refused(pairs):
    with pytest.raises(RefusalError, match="pairs"):
        check_game(GAME, options={"pairs": pairs})


def test_a_pair_is_kept_and_the_player_goes_again():
    table = RiggedGame().flip(1)
    assert (table.view.phase, table.view.up) == (Phase.SECOND_PICK, Shown(1, "7h"))
    view = table.flip(2).view
    assert (view.pairs, view.to_move, view.face_down) == ((1, 0), 0, (3, 4, 5, 6, 7, 8))


@pytest.mark.parametrize("second", [3, 5, 7], ids=["rank alone", "colour alone", "neither"])
def test_a_miss_turns_back_at_once_and_the_turn_passes(second):
    view = RiggedGame().flip(1, second).view
    assert (view.pairs, view.to_move, view.up, len(view.face_down)) == ((0, 0), 1, None, 8)


def test_the_turn_goes_round_the_table():
    table = RiggedGame(seats=3)
    assert [table.flip(1, 3).view.to_move for _ in range(4)] == [1, 2, 0, 1]


@pytest.mark.parametrize(
    ("place", "reason"),
    [(3, "face up"), (1, "taken"), (0, "no card 0"), (-1, "no card -1"), (9, "from 1 to 8")],
)
def test_only_a_face_down_card_can_be_turned(place, reason):
    with pytest.raises(RefusalError, match=reason):
        RiggedGame().flip(1, 2, 3).flip(place)


def test_most_pairs_wins_and_equal_top_counts_draw():
    won = RiggedGame().flip(1, 2, 3, 5, 3, 4, 5, 6, 7, 8).match
    assert won.over
    assert won.standing() == ([2, 1], [1, 3])
    drawn = RiggedGame(seats=3).flip(1, 2, 3, 4, 5, 7, 5, 6, 7, 8).match
    assert drawn.standing() == ([1, 1, 3], [2, 2, 0])


def test_alone_the_score_is_the_turns_and_idle_ones_end_nothing():
    table = RiggedGame(seats=1).flip(*[1, 3] * 30, *range(1, 9))
    assert table.fresh[-1] == Scored(34, stalled=False)
    assert table.match.standing() == ([1], [34])


def test_twenty_turns_with_no_new_card_and_no_pair_end_the_game():
    table = RiggedGame().flip(7, 8).flip(1, 3).flip(*[1, 3] * 19)
    assert not table.match.over
    assert table.flip(3, 1).fresh[-1] == Scored(22, stalled=True)
    assert table.match.over
    assert table.match.standing() == ([1, 2], [1, 0])


@pytest.mark.parametrize("turn", [(6, 1), (1, 6), (3, 4)], ids=["new first", "new second", "pair"])
def test_a_new_card_or_a_pair_starts_the_twenty_anew(turn):
    table = RiggedGame().flip(1, 3, 4, 5).flip(*[1, 5] * 19).flip(*turn).flip(*[1, 5] * 19)
    assert not table.match.over
    assert table.flip(1, 5).match.over


def picks(table, level):
    sight = table.match.sight(table.match.deciding[0])
    return {GAME.bots[level](sight, Chance(derive_key(n))).card for n in range(60)}


@pytest.mark.parametrize(
    ("turns_since", "remembering"),
    [(1, "easy medium hard"), (2, "medium hard"), (4, "medium hard"), (5, "hard"), (15, "hard")],
)
def test_bots_differ_in_how_long_they_remember(turns_since, remembering):
    table = RiggedGame().flip(3, 1, *[5, 7] * turns_since, 2)
    assert [level for level in GAME.bots if picks(table, level) == {1}] == remembering.split()


def test_a_bot_takes_a_pair_that_it_knows_and_otherwise_tries_new_cards():
    table = RiggedGame().flip(1, 3)
    assert picks(table, "hard") == {2, 4, 5, 6, 7, 8}
    assert picks(table.flip(5, 2), "hard") == {1, 2}
    assert picks(table.flip(1, 2, 7), "hard") == {4, 6, 8}


@pytest.mark.parametrize(
    ("pairs", "seats", "bots"),
    slow_but_first(
        [(2, 1, ["random"]), (5, 2, ["random"]), (12, 3, ["easy", "medium"]), (26, 4, ["hard"])]
    ),
)
def test_conformance(pairs, seats, bots):
    check_game(GAME, options={"pairs": pairs}, seats=seats, bots=bots, games=2 if pairs < 9 else 1)


def test_the_playthrough_is_unchanged():
    text = playthrough(GAME, Options(pairs=4), 2, bot=GAME.bots["easy"])
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)
