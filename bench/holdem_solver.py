"""How soon hold'em's solver brings a river within 0.5% of the pot, by an exact best response."""

import random
import time
from array import array
from statistics import median

import rich
from rich.table import Table

from bench._compare import duration
from cardd.core.games.poker.bots.analysis import HOLDINGS
from cardd.core.games.poker.bots.subgame import EFFORTS, Spot, betting_tree
from cardd.core.kernels.poker import solver_kernel

_RIVERS, _POT, _NEAR, _SECONDS = 30, 1000, 0.005, 0.05
_TWO_SIZES = (0.5, 1.0), (0.8,)


def run() -> None:
    columns = "code", "median", "slowest", "most iterations", "target"
    table = Table(*columns, title=f"{_RIVERS} rivers to within {_NEAR:.1%} of the pot")
    for name, portable in ("vector", False), ("portable", True):
        times, steps = zip(*(_solve(seed, portable) for seed in range(_RIVERS)), strict=True)
        verdict = "[green]met" if max(times) <= _SECONDS else "[red]missed"
        target = "" if portable else f"{duration(_SECONDS)} {verdict}"
        table.add_row(name, duration(median(times)), duration(max(times)), str(max(steps)), target)
    rich.print(table)
    print(f"In play a river gets {EFFORTS[5].iterations} iterations.")


def _solve(seed: int, portable: bool) -> tuple[float, int]:
    """The time and the iterations that it takes, with all hands in both ranges."""
    rng = random.Random(seed)
    board, stack = bytes(rng.sample(range(52), 5)), round(_POT * rng.uniform(1, 10))
    ranges = [array("f", [rng.random() for _ in range(HOLDINGS)]) for _ in range(2)]
    nodes = betting_tree(Spot(_POT, (0, 0), stack, 10, 1, 0, False), _TWO_SIZES).nodes
    for steps in range(40, 1000, 20):
        start = time.process_time()
        *_, wins = solver_kernel.solve(board, nodes, _POT / 2 + stack, *ranges, steps, portable)
        if sum(wins) / 2 <= _NEAR * _POT:
            return time.process_time() - start, steps
    raise RuntimeError(f"River {seed} is never solved")
