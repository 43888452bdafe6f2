"""One `evaluate` call on seven cards, against pkrbot's fastest call."""

import random
from itertools import pairwise

import click
from pkrbot import evaluate_raw  # type: ignore[import-not-found]

from bench._compare import compare
from cardd.core.handeval import evaluate

HANDS = 10_000
PASSES = 50


def run() -> None:
    rng = random.Random(0)
    hands = [bytes(rng.sample(range(52), 7)) for _ in range(HANDS)]
    # pkrbot's documented `evaluate` is slower than `evaluate_raw`, whatever it is given.
    split = [
        (bytes(card // 4 for card in hand), bytes(card % 4 for card in hand)) for hand in hands
    ]

    # The scales differ, so the two must agree on every win and every tie.
    their_ranks = [evaluate_raw(ranks, suits, 7) for ranks, suits in split]
    answers = sorted(set(zip(map(evaluate, hands), their_ranks, strict=True)))
    if not all(low[0] < high[0] and low[1] < high[1] for low, high in pairwise(answers)):
        raise click.ClickException("cardd and pkrbot order the hands differently")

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
