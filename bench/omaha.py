"""Omaha's evaluator and exact equity, against phevaluator."""

from itertools import combinations

import click
import numpy as np
from phevaluator._pheval import evaluate_omaha_cards  # type: ignore[import-not-found]

from bench._compare import compare
from bench.evaluate import check_order
from cardd.core.equity import equity
from cardd.core.handeval import evaluate_omaha, evaluate_omaha_many, parse_cards

HANDS = 10_000
PASSES = 10
HEADS_UP = ["AhKhQsJs", "9c9d8c7d"]


def run() -> None:
    decks = np.tile(np.arange(52, dtype=np.uint8), (HANDS * PASSES, 1))
    rows = np.random.default_rng(0).permuted(decks, axis=1)[:, :9].tobytes()
    split = [(rows[at : at + 4], rows[at + 4 : at + 9]) for at in range(0, 9 * HANDS, 9)]
    spread = [(*board, *hole) for hole, board in split]

    def ours() -> None:
        for _ in range(PASSES):
            for hole, board in split:
                evaluate_omaha(hole, board)

    def theirs() -> None:
        for _ in range(PASSES):
            for cards in spread:
                evaluate_omaha_cards(*cards)

    def ours_at_once() -> None:
        evaluate_omaha_many(rows)

    their_ranks = [-evaluate_omaha_cards(*cards) for cards in spread]
    check_order(evaluate_omaha_many(rows)[:HANDS], their_ranks, "phevaluator")
    for title, work, target in (
        ("One evaluate_omaha call", ours, 4),
        ("evaluate_omaha_many, a row", ours_at_once, 25),
    ):
        compare(title, work, theirs, peer="phevaluator", count=HANDS * PASSES, target=target)
    _exact()


def _exact() -> None:
    """The peer has no equity of its own, so it ranks both hands on every board."""
    one, other = map(parse_cards, HEADS_UP)
    left = sorted(set(range(52)) - {*one, *other})
    share = equity(HEADS_UP, threads=1).equity[0]

    def theirs() -> None:
        halves = boards = 0
        for board in combinations(left, 5):
            lead = evaluate_omaha_cards(*board, *other) - evaluate_omaha_cards(*board, *one)
            halves, boards = halves + (lead > 0) + (lead >= 0), boards + 1
        if abs(halves / (2 * boards) - share) > 1e-9:
            raise click.ClickException("cardd and phevaluator give different equities")

    title = "Exact equity, two Omaha hands before the flop"
    compare(
        title,
        lambda: equity(HEADS_UP, threads=1),
        theirs,
        peer="phevaluator",
        count=1,
        target=50,
        rounds=3,
    )
