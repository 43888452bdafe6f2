"""Collects cyclic garbage without stopping the tables.

Python's own collector counts objects made less objects freed, and a move frees what it makes. So it
would run seldom, and then walk the states of all the tables at once.
"""

import gc
import sys
from collections.abc import Callable

import trio

_SECONDS_BETWEEN_STEPS = 0.1
# A step walks only what is still alive. With so few that is little, however long the wait for it.
_FEW_CONNECTIONS, _SECONDS_BETWEEN_STEPS_OF_FEW = 500, 0.5
_SECONDS_BETWEEN_CHECKS = 5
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
        check_at = trio.current_time() + _SECONDS_BETWEEN_CHECKS
        while trio.current_time() < check_at:
            gc.collect()
            gc.freeze()
            few = count_connections() <= _FEW_CONNECTIONS
            await trio.sleep(_SECONDS_BETWEEN_STEPS_OF_FEW if few else _SECONDS_BETWEEN_STEPS)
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
