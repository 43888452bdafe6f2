"""Equity by dealing every hand and board, one at a time."""

from fractions import Fraction
from itertools import combinations, product

from cardd.core.handeval import evaluate, parse_cards
from cardd.core.kernels.poker.ranges import parse_range


def winners_of_each_deal(ranges, board="", dead=""):
    board, dead = parse_cards(board), parse_cards(dead)
    holdings = [
        [cards[at : at + 2] for at in range(0, len(cards), 2)]
        for cards, _ in map(parse_range, ranges)
    ]
    for hands in product(*holdings):
        used = b"".join([board, dead, *hands])
        if len(set(used)) == len(used):
            for rest in combinations(set(range(52)) - set(used), 5 - len(board)):
                ranks = [evaluate(hand + board + bytes(rest)) for hand in hands]
                best = max(ranks)
                yield tuple([player for player, rank in enumerate(ranks) if rank == best])


def shares(deals, players):
    """`deals` counts each tuple of winners."""
    return [
        float(sum(Fraction(n, len(won)) for won, n in deals.items() if p in won) / deals.total())
        for p in range(players)
    ]
