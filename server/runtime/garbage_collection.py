"""Collects cyclic garbage without stopping the tables.

Python's own collector counts objects made less objects freed, and a move frees what it makes. So it
would run seldom, and then walk the states of all the tables at once.
"""

import gc
import sys
from collections.abc import Callable

import trio

_SECONDS_BETWEEN_STEPS = 0.1
_STEPS_BETWEEN_CHECKS = 50
_GROWTH_BEFORE_A_FULL_COLLECTION = 1.5
# With its share of a room.
_BLOCKS_A_CONNECTION = 200


async def collect_in_small_steps(count_connections: Callable[[], int]) -> None:
    """Takes over from Python's collector, in steps that walk only new objects.

    A full collection comes once the heap is half as large again as its connections explain, so a
    server that only fills up never stops for one.
    """

    def blocks_of_connections() -> int:
        return _BLOCKS_A_CONNECTION * count_connections()

    gc.disable()
    base = least = sys.getallocatedblocks()
    while True:
        for _ in range(_STEPS_BETWEEN_CHECKS):
            gc.collect()
            gc.freeze()
            await trio.sleep(_SECONDS_BETWEEN_STEPS)
        blocks = sys.getallocatedblocks()
        # It is 0 under an allocator that does not count, and then each check collects all.
        if (
            not blocks
            or blocks >= (base + blocks_of_connections()) * _GROWTH_BEFORE_A_FULL_COLLECTION
        ):
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            base = sys.getallocatedblocks() - blocks_of_connections()
        base = max(least, min(base, blocks - blocks_of_connections()))
