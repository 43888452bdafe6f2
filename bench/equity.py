"""Exact and sampled equity on one thread, against OMPEval as pokerfast builds it."""

import ctypes
from collections.abc import Sequence

import click
from pokerfast import equity as pf  # type: ignore[import-untyped]

from bench._compare import compare
from cardd.core.equity import equity

HEADS_UP = [
    ["AhKh", "QsQd"],
    ["AhKd", "QsJc"],
    ["AhKh", "QsJs"],
    ["AhAd", "KhKd"],
    ["7c6c", "AcKc"],
    ["Td9s", "Th2s"],
]
RANGES = ["QQ+,AKs,AKo", "22+,A2s+,KTs+,ATo+"]
WIDE = ["22+,A2s+,K9s+,Q9s+,J9s+,T9s,98s,ATo+,KJo+", "22+,A2s+,K2s+,Q8s+,87s,76s,A7o+,KTo+"]
STDERR = 3e-4


def run() -> None:
    _exact("Exact equity, two hands before the flop", HEADS_UP, target=10, rounds=31)
    _exact("Exact equity, range against range", [RANGES], target=8, rounds=5)
    _exact("Exact equity, wide ranges on a flop", [WIDE], "2h7h9c", target=8, rounds=15)
    _exact("Exact equity, wide ranges on a river", [WIDE], "2h7h9cTs3h", target=1, rounds=31)
    _sampled("One trial against 1 random hand", ["AhKh", "random"])
    _sampled("One trial against 5 random hands", ["AhKh", *["random"] * 5])


def _exact(
    title: str, cases: Sequence[Sequence[str]], board: str = "", *, target: float, rounds: int
) -> None:
    def ours() -> list[float]:
        return [share for ranges in cases for share in equity(ranges, board, threads=1).equity]

    def theirs() -> list[float]:
        return [share for ranges in cases for share in pf.equity(ranges, board)]

    if any(abs(our - their) > 1e-9 for our, their in zip(ours(), theirs(), strict=True)):
        raise click.ClickException("cardd and pokerfast give different equities")
    compare(title, ours, theirs, peer="pokerfast", count=len(cases), target=target, rounds=rounds)


def _sampled(title: str, ranges: Sequence[str]) -> None:
    texts = (ctypes.c_char_p * len(ranges))(*[text.encode() for text in ranges])
    shares, trials = (ctypes.c_double * len(ranges))(), ctypes.c_uint64()

    # One long call, since the peer's setup for five random hands costs as much as 250,000 trials.
    # It stops at a standard error, not at a count, so we make as many trials as it last did.
    def theirs() -> None:
        pf._load().pf_equity(texts, len(ranges), b"", b"", 0, STDERR, 1, 0, shares, trials)

    def ours() -> float:
        return equity(ranges, trials=trials.value, threads=1).equity[0]

    theirs()
    if abs(ours() - shares[0]) > 10 * STDERR:
        raise click.ClickException("cardd and pokerfast sample different equities")
    compare(title, ours, theirs, peer="pokerfast", count=lambda: trials.value, target=2, rounds=7)
