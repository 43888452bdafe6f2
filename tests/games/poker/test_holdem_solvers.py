"""The solvers of the turn, the river and push-or-fold: against theory, and slow best responses."""

import random
from array import array
from itertools import combinations

import pytest

from cardd.core.equity import equity
from cardd.core.games.poker.bots import policy, push_fold
from cardd.core.games.poker.bots.analysis import ALL_IN, HOLDINGS, STARTS, history_of
from cardd.core.games.poker.bots.ranges import ANY_CARDS
from cardd.core.games.poker.bots.subgame import SHOWDOWN, Spot, betting_tree
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, Raise
from cardd.core.handeval import evaluate, parse_cards
from cardd.core.kernels.poker import solver_kernel
from cardd.core.kernels.poker.holdem_kernel import STARTING_BUCKETS, holding
from support.holdem_table import Sitting

POT, SIZES = 100, ((0.5, 1.0), (0.8,))
RIVER = parse_cards("Qh 7h 2s 9c Kh")
PATHS = pytest.mark.parametrize("portable", [False, True])


def tree_for(stack, sizes=SIZES, real=0):
    return betting_tree(Spot(POT, (0, 0), stack, 10, 1, 0, False), sizes, real)


def holes(text):
    return dict.fromkeys(map(parse_cards, text.split()), 1)


def solve(board, stack, ranges, iterations, sizes=SIZES, portable=False):
    rows = [array("f", [0]) * HOLDINGS for _ in ranges]
    for row, weights in zip(rows, ranges, strict=True):
        for hole, weight in weights.items():
            row[holding(hole)] = weight
    nodes = tree_for(stack, sizes).nodes
    return solver_kernel.solve(board, nodes, POT / 2 + stack, *rows, iterations, portable)


def best_response(tree, odds, seat, hole, rivals, number=0):
    """What a hand wins in all against weighted rivals, each of whom is followed in turn."""
    node = tree.nodes[number]
    if not node.moves:
        if node.seat != SHOWDOWN:
            return node.stake * sum(rivals.values()) * (-1 if node.seat == seat else 1)
        own = evaluate(hole + RIVER)
        leads = {rival: own - evaluate(rival + RIVER) for rival in rivals}
        return node.stake * sum(rivals[r] * ((lead > 0) - (lead < 0)) for r, lead in leads.items())
    if node.seat == seat:
        return max(best_response(tree, odds, seat, hole, rivals, c) for c in tree.children(number))
    total = 0
    for child in tree.children(number):
        after = {r: weight * odds[child * HOLDINGS + holding(r)] for r, weight in rivals.items()}
        total += best_response(tree, odds, seat, hole, after, child)
    return total


@PATHS
def test_a_river_is_within_half_a_per_cent_by_a_slow_best_response(portable):
    rng = random.Random(1)
    # So few cards make the hands block and tie with each other.
    cards = parse_cards("Ah Ad Kd Qc Jh Js Th Tc 9h 3h 3d")
    ranges = [
        {bytes(hole): rng.random() for hole in rng.sample(list(combinations(cards, 2)), 18)}
        for _ in range(2)
    ]
    odds, _, responses = solve(RIVER, 400, ranges, 100, portable=portable)
    for seat in 0, 1:
        won = deals = 0
        for hole, weight in ranges[seat].items():
            rivals = {r: w for r, w in ranges[1 - seat].items() if not set(r) & set(hole)}
            won += weight * best_response(tree_for(400), odds, seat, hole, rivals)
            deals += weight * sum(rivals.values())
        assert responses[seat] == pytest.approx(won / deals, abs=0.01)
    assert 0 <= sum(responses) / 2 < 0.005 * POT


def test_the_nuts_or_nothing_against_a_bluff_catcher():
    """With a bet of the pot, one bluff goes with two value bets, and half are called."""
    nuts, air, catcher = map(parse_cards, ("Ah Jh", "4c 3c", "Qs Jd"))
    odds, values, _ = solve(RIVER, POT, [{nuts: 1, air: 1}, {catcher: 1}], 400, ((1.0,),))
    tree = tree_for(POT, ((1.0,),))
    _, bet = tree.children(0)
    fold, call = tree.children(bet)
    assert odds[bet * HOLDINGS + holding(nuts)] == pytest.approx(1, abs=0.01)
    assert odds[bet * HOLDINGS + holding(air)] == pytest.approx(0.5, abs=0.02)
    assert odds[call * HOLDINGS + holding(catcher)] == pytest.approx(0.5, abs=0.03)
    for answer in fold, call:
        assert values[answer * HOLDINGS + holding(catcher)] == pytest.approx(-POT / 2, abs=3)


@PATHS
@pytest.mark.parametrize("board", ["Qh 7c 2s 9d", "Qh 7h 2s 9c", "Qh 7h 2s 9s"])
def test_a_turn_with_no_more_betting_is_worth_its_equity(board, portable):
    own, rivals = "AhKh", "QcJd 7d7s Ts8s 5c5d"
    ranges = [array("f", [0]) * HOLDINGS for _ in range(2)]
    for row, text in zip(ranges, (own, rivals), strict=True):
        for hole in holes(text):
            row[holding(hole)] = 1
    showdown = [(0, 0, SHOWDOWN, 50)]
    _, _, (won, _) = solver_kernel.solve(parse_cards(board), showdown, 50, *ranges, 60, portable)
    exact = equity([own, rivals.replace(" ", ",")], board).equity[0]
    assert won / POT + 0.5 == pytest.approx(exact, abs=0.02)


def test_the_nuts_or_nothing_gain_from_a_second_street():
    """Two bets of the pot win it 9/4 as often as one has the nuts, and a single bet only 3/2."""
    ranges = [holes("KcKd") | {parse_cards("4c3d"): 3}, holes("AcAd")]
    _, _, (won, _) = solve(parse_cards("Kh Ks 9c 9d"), 4 * POT, ranges, 200, ((1.0,),))
    assert won / POT + 0.5 == pytest.approx(9 / 16, abs=0.04)


@pytest.mark.parametrize(
    ("board", "nodes"),
    [
        (RIVER[:3], [(0, 0, 2, 1)]),
        (RIVER[:4] + RIVER[:1], [(0, 0, 2, 1)]),
        (RIVER, []),
        (RIVER, [(0, 0, 3, 1)]),
        (RIVER, [(0, 1, 0, 0), (0, 0, 2, 1)]),
        (RIVER, [(1, 2, 0, 0), (0, 0, 2, 1)]),
        (RIVER, [(1, 9, 0, 0), *[(0, 0, 2, 1)] * 9]),
        (RIVER, [(0, 0, 2, 1)] * 2),
    ],
)
def test_the_solver_refuses_what_would_take_it_out_of_bounds(board, nodes):
    with pytest.raises(ValueError, match=r"board|tree"):
        solver_kernel.solve(board, nodes, 1, ANY_CARDS, ANY_CARDS, 1)


@pytest.mark.parametrize(
    ("stack", "real", "bets"),
    [
        (1000, 0, [50, 100]),
        (300, 0, [50, 100, 300]),
        (120, 0, [50, 120]),
        (4, 0, [4]),
        (1000, 0.52, [50, 100]),
        (1000, 0.2, [20, 100]),
        (1000, 3, [50, 300]),
        (1000, ALL_IN, [50, 100, 1000]),
    ],
)
def test_a_real_bet_gets_a_place_in_the_tree(stack, real, bets):
    tree = tree_for(stack, real=real)
    assert [tree.spots[child].price for child in tree.children(0)] == [0, *bets]


def options_at(sitting):
    seat = sitting.deciding[0]
    return policy.options(history_of(sitting.stage(seat).events), seat)


def mix_at(sitting, hole):
    return policy.mix(options_at(sitting), parse_cards(hole))


def test_a_pot_that_began_with_three_is_solved_once_two_are_left():
    sitting = Sitting([1000] * 3, "Ah Jh 4c 3c 5d 3d Qh 7h 2s 9c Kh", ante=2)
    sitting.play(CALL, CALL, *[CHECK] * 7)
    assert not options_at(sitting)
    sitting.play(Raise(23), FOLD)
    assert mix_at(sitting, "5d 3d")[FOLD] > 0.8
    assert mix_at(sitting, "Ah Jh").get(FOLD, 0) < 0.01


def played(sitting):
    return sum(options_at(sitting)[1].odds) / HOLDINGS


def test_push_or_fold_is_the_published_equilibrium():
    """At 10 big blinds, the exact solution pushes 58.3% of hands and calls with 37.4%."""
    sitting = Sitting([100, 100])
    assert [option.action for option in options_at(sitting)] == [FOLD, Raise(100)]
    assert played(sitting) == pytest.approx(0.583, abs=0.005)
    assert played(sitting.play(Raise(100))) == pytest.approx(0.374, abs=0.005)


def test_more_is_pushed_from_a_later_seat_and_with_antes():
    shares = [[], []]
    for ante, found in enumerate(shares):
        sitting = Sitting([100] * 9, ante=ante)
        for _ in range(8):
            found.append(played(sitting))
            sitting.play(FOLD)
        assert found == sorted(found)
    assert all(plain < with_antes for plain, with_antes in zip(*shares, strict=True))


@pytest.mark.parametrize(("hole", "calls"), [("Ac 9d", True), ("Qc 6d", False)])
def test_a_call_of_a_push_gains_what_its_equity_says(hole, calls):
    """The short big blind calls 50 for a pot of 60 from each, the small blind and three antes."""
    sitting = Sitting([300, 62, 112], ante=2)
    pushes = options_at(sitting)[1].odds
    fold, call = options_at(sitting.play(Raise(110), FOLD))
    own = parse_cards(hole)
    rivals = [bytes(pair) for pair in combinations(set(range(52)) - set(own), 2)]
    row = STARTING_BUCKETS[holding(own)] * STARTS
    won = sum(
        pushes[holding(rival)] * push_fold.equities()[row + STARTING_BUCKETS[holding(rival)]]
        for rival in rivals
    )
    share = won / sum(pushes[holding(rival)] for rival in rivals)
    assert call.values[holding(own)] == pytest.approx(share * 131 - 50, abs=0.3)
    assert (call.odds[holding(own)], fold.odds[holding(own)]) == (calls, not calls)


@pytest.mark.parametrize(
    ("one", "other", "share"), [("AsAh", "KsKh", 0.8195), ("AsKs", "QsQh", 0.4605)]
)
def test_the_table_has_the_published_equities(one, other, share):
    row, column = (STARTING_BUCKETS[holding(parse_cards(hole))] for hole in (one, other))
    assert push_fold.equities()[row * STARTS + column] == pytest.approx(share, abs=1e-4)
    assert push_fold.equities()[column * STARTS + row] == pytest.approx(1 - share, abs=1e-4)
