"""What a placed card does: the rule book's examples, and random boards against a slow version."""

import random
from collections import Counter

import pytest

from cardd.core.games.triad.rules import Card, Cell, Options, resolve
from support import slow_triad


def card(text, element=None):
    return Card(1, tuple("123456789TJQKA".index(sign) + 1 for sign in text), element)


def play(placed, cell, others, marks=None, element=None, **options):
    """Seat 0 places on a 3×3 grid. `others` maps a cell to its owner and edges."""
    board = [Cell(element=(marks or {}).get(number)) for number in range(1, 10)]
    for number, (owner, edges) in others.items():
        board[number - 1] = Cell(card(edges), owner, board[number - 1].element)
    return resolve(Options(**options), tuple(board), 0, card(placed, element), cell)


def taken(*arguments, **options):
    outcome = play(*arguments, rules="classic", **options)
    return {flip.cell: flip.cause for flip in outcome.flips}


def owners(outcome):
    return {number: cell.owner for number, cell in enumerate(outcome.board, 1) if cell.card}


def test_a_queen_left_of_a_ten_wins_by_two():
    outcome = play("2Q22", 4, {5: (1, "AAAT")})
    assert (outcome.verdict, outcome.sum, owners(outcome)) == ("winning", 2, {4: 0, 5: 0})


def test_a_losing_card_changes_owner_and_the_eight_does_not():
    outcome = play("J24J", 5, {2: (1, "22A2"), 8: (1, "K222"), 4: (1, "2822")})
    assert (outcome.verdict, outcome.sum) == ("losing", -9)
    assert owners(outcome) == {2: 1, 4: 1, 5: 1, 8: 1}


def test_a_winning_sum_takes_a_stronger_card_too_and_ignores_ones_own():
    outcome = play("K522", 5, {2: (1, "2262"), 6: (1, "2229"), 8: (0, "AAAA")})
    assert (outcome.sum, set(owners(outcome).values())) == (3, {0})


def test_a_sum_of_nothing_is_normal():
    outcome = play("7522", 5, {2: (1, "2252"), 6: (1, "2227")})
    assert (outcome.verdict, outcome.sum, outcome.flips) == ("normal", 0, ())


@pytest.mark.parametrize(("left", "winner"), [("2922", 1), ("2T22", 3)])
def test_a_lost_card_goes_to_who_beat_it_by_most_and_ties_go_clockwise(left, winner):
    others = {6: (1, "2229"), 8: (2, "9222"), 4: (3, left)}
    assert owners(play("5555", 5, others))[5] == winner


def test_classic_takes_only_what_is_strictly_lower_and_never_loses():
    assert taken("5555", 5, {2: (1, "4444"), 6: (1, "5555"), 8: (1, "9999")}) == {2: "higher"}


def test_ones_own_card_makes_up_a_same_or_a_plus():
    assert taken("5311", 5, {2: (0, "1151"), 6: (1, "1113")}, same=True) == {6: "same"}
    assert taken("5311", 5, {2: (0, "1161"), 6: (1, "1118")}, plus=True) == {6: "plus"}


def test_the_wall_is_a_ten_for_same_alone():
    assert taken("T311", 1, {2: (1, "1113")}, same=True) == {}
    assert taken("T311", 1, {2: (1, "1113")}, same=True, same_wall=True) == {2: "same"}
    assert taken("1311", 1, {2: (1, "1118")}, same=True, same_wall=True, plus=True) == {}


def test_a_combo_runs_on_from_same_but_not_from_an_ordinary_capture():
    others = {2: (1, "1159"), 6: (1, "1113"), 1: (1, "1111"), 8: (1, "1999"), 9: (1, "9991")}
    assert taken("5351", 5, others, same=True) == {2: "same", 6: "same", 1: "combo", 8: "higher"}


def test_a_combo_does_not_pass_through_an_ordinary_capture():
    others = {2: (1, "1159"), 6: (0, "1113"), 1: (1, "1191"), 4: (1, "1191"), 7: (1, "1111")}
    assert taken("5315", 5, others, same=True) == {2: "same", 1: "combo", 4: "higher"}


def test_elements_shift_edges_but_not_for_same():
    rival = {2: (1, "5555")}
    assert taken("5555", 5, rival, {5: "ice"}, "ice", elemental=True) == {2: "higher"}
    assert taken("6666", 5, rival, {5: "ice"}, "fire", elemental=True) == {}
    assert taken("5555", 5, rival, {2: "ice"}, elemental=True) == {2: "higher"}
    both = rival | {8: (1, "5555")}
    assert taken("5555", 5, both, {5: "ice"}, elemental=True, same=True) == {2: "same", 8: "same"}


def random_move(rng, values, elemental):
    size, seats = rng.randint(3, 6), rng.randint(2, 4)
    elements = [None, "fire", "ice"] if elemental else [None]
    spots = [(row, column) for row in range(size) for column in range(size)]
    marks = {spot: mark for spot in spots if (mark := rng.choice(elements))}
    spot, fullness = rng.choice(spots), rng.choice([0.5, 0.9, 1])
    grid = {
        at: {
            "edges": tuple(rng.choices(values, k=4)),
            "element": rng.choice(elements),
            "owner": rng.randrange(seats),
        }
        for at in spots
        if at == spot or rng.random() < fullness
    }
    return size, grid, marks, spot


def fast(options, grid, marks, spot):
    spots = [divmod(index, options.size) for index in range(options.size**2)]
    cards = {at: Card(1, held["edges"], held["element"]) for at, held in grid.items()}
    board = tuple(
        Cell(cards[at], grid[at]["owner"], marks.get(at))
        if at in grid and at != spot
        else Cell(element=marks.get(at))
        for at in spots
    )
    outcome = resolve(options, board, grid[spot]["owner"], cards[spot], spots.index(spot) + 1)
    found = {spots[number - 1]: owner for number, owner in owners(outcome).items()}
    told = sorted((spots[flip.cell - 1], flip.loser, flip.winner) for flip in outcome.flips)
    assert told == [(at, grid[at]["owner"], o) for at, o in found.items() if o != grid[at]["owner"]]
    return outcome, found


def test_poker_agrees_with_the_slow_version():
    rng, verdicts = random.Random(1), Counter()
    for _ in range(3000):
        size, grid, marks, spot = random_move(rng, rng.choice([range(2, 15), (5, 6, 7)]), False)
        outcome, found = fast(Options(size=size), grid, marks, spot)
        assert (found, outcome.sum) == slow_triad.poker(grid, spot)
        verdicts[outcome.verdict, (outcome.sum > 0) - (outcome.sum < 0)] += 1
    assert set(verdicts) == {("winning", 1), ("normal", 0), ("losing", -1)}


def test_classic_agrees_with_the_slow_version():
    rng, causes = random.Random(2), Counter()
    for _ in range(8000):
        same, plus, elemental, wall = (rng.random() < 0.6 for _ in range(4))
        extras = {"same": same, "same_wall": same and wall, "plus": plus}
        size, grid, marks, spot = random_move(
            rng, rng.choice([range(1, 11), (8, 9, 10)]), elemental
        )
        options = Options(size=size, rules="classic", elemental=elemental, **extras)
        outcome, found = fast(options, grid, marks, spot)
        assert found == slow_triad.classic(grid, spot, size, marks, **extras)
        causes.update(flip.cause for flip in outcome.flips)
    assert min(causes[cause] for cause in ("higher", "same", "plus", "combo")) > 300
