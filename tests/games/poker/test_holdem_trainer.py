"""The trainer of the heads-up strategy."""

from itertools import combinations

import numpy as np
import pytest

from cardd.core.games.poker.bots.heads_up import DEPTHS, NODE, Node, Strategy, trained
from cardd.core.handeval import parse_cards
from cardd.core.kernels.poker import holdem_kernel
from train.holdem import cards
from train.holdem.betting import SHOWDOWN, betting_tree
from train.holdem.kernel import Kernel
from train.holdem.solver import Solver

HOLES = [bytes(pair) for pair in combinations(range(52), 2)]
STARTS = cards.BUCKETS[0]


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return Kernel(tmp_path_factory.mktemp("trainer"))


@pytest.fixture(scope="module")
def no_buckets():
    """Real boards, for a game in which nobody acts once they are dealt."""
    flops, kinds = cards.flops_by_kind()
    buckets = np.zeros((len(flops), cards.NO_TURN + 1, cards.HOLDINGS), np.uint8)
    return cards.Cards(
        flops, kinds, buckets, *[np.zeros(n - 1, cards.SPLIT) for n in cards.BUCKETS[1:]]
    )


def push_or_fold(stack):
    """The button folds or goes all in, and the big blind folds or calls."""
    return [
        Node(1, 0, 1, 2, 1, 0, 1),
        Node(0, 2 * STARTS, 0.5, 0, 1, 0, 0),
        Node(3, 2 * STARTS, stack, 2, 0, 0, 1),
        Node(0, 4 * STARTS, 1, 0, 0, 0, 0),
        Node(0, 4 * STARTS, stack, 0, SHOWDOWN, 0, 0),
    ]


def solve(kernel, no_buckets, stack, habits=(0, 0, 0), deals=300_000):
    solver = Solver(kernel, no_buckets, push_or_fold(stack), habits)
    for _ in range(10):
        solver.train_round(deals)
    return Strategy.unpack(solver.strategy().pack())


def plays(strategy, node, holes):
    odds = holdem_kernel.spread(strategy.buckets(b""), strategy.columns(strategy.node(node))[1])
    return np.mean([odds[holdem_kernel.holding(hole)] for hole in holes])


@pytest.mark.slow
def test_push_or_fold_comes_to_the_published_equilibrium(kernel, no_buckets):
    """At 10 big blinds, the exact solution pushes 58.3% of hands and calls with 37.4%."""
    strategy = solve(kernel, no_buckets, 10)
    assert plays(strategy, 0, HOLES) == pytest.approx(0.583, abs=0.02)
    assert plays(strategy, 2, HOLES) == pytest.approx(0.374, abs=0.02)
    # HoldemResources' chart calls with Q2 offsuit only up to 5.6 big blinds.
    assert plays(strategy, 2, [parse_cards("Qh2c")]) == 0


def test_rivals_who_ignore_their_cards_are_called_more_often(kernel, no_buckets):
    """Against any two cards a call needs 45%, which about two hands in three have."""
    assert plays(solve(kernel, no_buckets, 10, (0, 0, 0.95), 20_000), 2, HOLES) > 0.6


@pytest.mark.parametrize(("stack", "is_wild"), [(14, False), (15, True)])
def test_only_a_wild_all_in_is_answered_by_the_wary_run(kernel, no_buckets, stack, is_wild):
    nodes = push_or_fold(stack)
    plain, wary = (Solver(kernel, no_buckets, nodes, (0, 0, share)) for share in (0, 0.9))
    plain.train_round(20_000)
    wary.train_round(20_000)
    mixed = plain.strategy(wary)
    assert plays(mixed, 0, HOLES) == plays(plain.strategy(), 0, HOLES)
    answers = [plays(solver.strategy(), 2, HOLES) for solver in (plain, wary)]
    assert answers[0] < answers[1]
    assert plays(mixed, 2, HOLES) == answers[is_wild]


def test_a_checkpoint_resumes_to_the_same_strategy(kernel, no_buckets, tmp_path):
    first, second, other = (Solver(kernel, no_buckets, push_or_fold(n)) for n in (8, 8, 9))
    first.train_round(5000)
    first.save(tmp_path / "checkpoint.npz")
    second.resume(tmp_path / "checkpoint.npz")
    first.train_round(5000)
    second.train_round(5000)
    assert first.strategy() == second.strategy()
    with pytest.raises(ValueError, match="other bet sizes"):
        other.resume(tmp_path / "checkpoint.npz")


@pytest.mark.parametrize("board", ["Ah Kh 7h", "2c 2d 9s", "Ts 9s 4d"])
def test_the_bot_and_the_trainer_sort_hands_alike(kernel, board):
    """The bot renames the suits and sorts one board, and the trainer all of a flop's turns."""
    strategy, full = trained(100), parse_cards(board + " 5c Jd")
    early = cards.flop_traits(kernel, np.frombuffer(full[:3], np.uint8))
    late = cards.river_traits(kernel, np.frombuffer(full, np.uint8))
    for size, traits in (3, early[cards.NO_TURN]), (4, early[full[3]]), (5, late):
        splits = np.array(list(strategy.splits[size - 3]), cards.SPLIT)
        buckets, found = (
            cards.sort_into_buckets(kernel, traits, splits),
            strategy.buckets(full[:size]),
        )
        places = [holdem_kernel.holding(hole) for hole in HOLES if not set(hole) & set(full)]
        # Sums in another order may round a hand across the edge of its bucket.
        assert sum(found[place] != buckets[place] for place in places) <= 12


@pytest.mark.parametrize("depth", DEPTHS)
def test_the_shipped_strategy_is_of_the_trainers_tree(depth):
    nodes, strategy = betting_tree(depth), trained(depth)
    assert strategy.nodes == b"".join(NODE.pack(*node) for node in nodes)
    assert len(strategy.odds) == nodes[-1].row
