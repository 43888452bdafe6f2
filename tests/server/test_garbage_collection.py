"""The server's garbage collection, in small steps."""

import os
import subprocess
import sys

import pytest

# In a process of its own, since it takes over the interpreter's collector.
PROGRAM = """
import sys, weakref
import trio, trio.testing
from cardd.server.runtime.garbage_collection import collect_in_small_steps

class Cycle:
    def __init__(self):
        self.me = self

async def main():
    async with trio.open_nursery() as nursery:
        connections = []
        nursery.start_soon(collect_in_small_steps, connections.__len__)
        await trio.sleep(1)
        young, kept = weakref.ref(Cycle()), Cycle()
        await trio.sleep(1)
        assert young() is None
        old = weakref.ref(kept)
        del kept
        await trio.sleep(20)
        assert old() is not None or not sys.getallocatedblocks()
        connections += [[object() for _ in range(200)] for _ in range(2000)]
        await trio.sleep(20)
        assert old() is not None or not sys.getallocatedblocks()
        ballast = [object() for _ in range(sys.getallocatedblocks())]
        await trio.sleep(20)
        assert old() is None
        nursery.cancel_scope.cancel()

trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
"""


@pytest.mark.parametrize("allocator", ["default", "malloc"])
def test_young_cycles_go_at_once_and_old_ones_when_the_heap_outgrows_its_connections(allocator):
    environment = os.environ | {"PYTHONMALLOC": allocator}
    subprocess.run([sys.executable, "-c", PROGRAM], check=True, env=environment)
