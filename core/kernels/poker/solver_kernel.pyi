from array import array
from collections.abc import Sequence

def solve(
    board: bytes,
    nodes: Sequence[tuple[int, int, int, float]],
    all_in: float,
    first: array[float],
    second: array[float],
    iterations: int,
    portable: bool = False,
) -> tuple[array[float], array[float], tuple[float, float]]: ...
def push_or_fold(
    equities: array[float],
    pot: float,
    callers: Sequence[tuple[float, float, float]],
    iterations: int,
) -> list[tuple[list[float], list[float]]]: ...
