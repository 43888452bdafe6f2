"""`evaluate` against pkrbot's fastest call, and `evaluate_many` against pokerfast's batch."""

import ctypes
import random
from collections.abc import Iterable
from itertools import pairwise

import click
import numpy as np
from pkrbot import evaluate_raw  # type: ignore[import-not-found]
from pokerfast import equity as pf  # type: ignore[import-untyped]

from bench._compare import compare
from cardd.core.handeval import evaluate, evaluate_many

HANDS = 10_000
PASSES = 50
ROWS = 5_000_000


def run() -> None:
    _one_call()
    _batch()


def _one_call() -> None:
    rng = random.Random(0)
    hands = [bytes(rng.sample(range(52), 7)) for _ in range(HANDS)]
    # pkrbot's documented `evaluate` is slower than `evaluate_raw`, whatever it is given.
    split = [
        (bytes(card // 4 for card in hand), bytes(card % 4 for card in hand)) for hand in hands
    ]

    their_ranks = [evaluate_raw(ranks, suits, 7) for ranks, suits in split]
    check_order(map(evaluate, hands), their_ranks, "pkrbot")

    def ours() -> None:
        for _ in range(PASSES):
            for hand in hands:
                evaluate(hand)

    def theirs() -> None:
        for _ in range(PASSES):
            for ranks, suits in split:
                evaluate_raw(ranks, suits, 7)

    title = "One evaluate call, 7 cards"
    compare(title, ours, theirs, peer="pkrbot", count=HANDS * PASSES, target=2)


def _batch() -> None:
    rng, deck = np.random.default_rng(0), np.arange(52, dtype=np.uint8)
    decks = np.tile(deck, (ROWS // 50, 1))
    rows = b"".join(rng.permuted(decks, axis=1)[:, :7].tobytes() for _ in range(50))
    their_ranks = (ctypes.c_uint16 * ROWS)()

    def theirs() -> None:
        pf._load().pf_evaluate(rows, ROWS, 7, their_ranks)

    theirs()
    check_order(evaluate_many(rows), their_ranks, "pokerfast")
    title = "evaluate_many, a row of 5 million"
    compare(title, lambda: evaluate_many(rows), theirs, peer="pokerfast", count=ROWS, target=4)


def check_order(ours: Iterable[int], theirs: Iterable[int], peer: str) -> None:
    """Checks that the two agree on every win and every tie, since their scales differ."""
    answers = sorted(set(zip(ours, theirs, strict=True)))
    if not all(low[0] < high[0] and low[1] < high[1] for low, high in pairwise(answers)):
        raise click.ClickException(f"cardd and {peer} order the hands differently")
