"""Abandoned rooms and connections leave nothing behind. The server runs inside the test."""

import gc
import math
import os
import resource
import sys

import trio
import trio.testing

from cardd.server.catalog import Catalog
from cardd.server.net.listener import accept_forever, open_port
from cardd.server.service import open_service
from cardd.server.settings import Settings
from support.tcp_client import PATIENCE, TABLES
from support.wire import Client, frame

_AT_ONCE = 24
# What caches and free lists may take. In the full count, one block for each room is more.
_SPARE_BLOCKS = 7000
_SPARE_BYTES = 16 << 20


async def abandon(port, number):
    """In turn they cover each game, waiting and begun, with scenes and without."""
    turn, place = divmod(number, len(TABLES))
    game, begun, scenes = list(TABLES)[place], turn % 2, bool(turn // 2 % 2)
    async with await trio.open_tcp_stream("127.0.0.1", port) as stream:
        client = Client(stream)
        await client.do("hello", protocol=1, name=f"Guest {number}", scenes=scenes)
        if scenes and begun:
            await client.do("open", page=f"play/{game}", seats=2, bots=["random"])
        # A game that has questions first is left at them, and a table is made without.
        if not (scenes and begun and client.scene["page"].startswith("table/")):
            await client.do("create", game=game, seats=2, bots=["random"] * begun)
        if number % 5 == 0:
            await stream.send_all(frame({"type": "ping"})[:-3])
    async with await trio.open_tcp_stream("127.0.0.1", port) as nameless:
        await nameless.send_all(b"\0" * (number % 4))


def empty_bounded_caches():
    """They are still filling after the warm-up, and are no leak. One with no bound may be."""
    modules = [module for name, module in sys.modules.items() if name.startswith("cardd.")]
    for each in (value for module in modules for value in vars(module).values()):
        if hasattr(each, "cache_info") and each.cache_info().maxsize:
            each.cache_clear()


async def at_rest(tasks):
    """Blocks of Python's memory, once only so many tasks live and none waits for a time."""
    for _ in range(PATIENCE * 10):
        await trio.sleep(0.1)
        now = trio.lowlevel.current_statistics()
        if (now.tasks_living, now.seconds_to_next_deadline) == (tasks, math.inf):
            empty_bounded_caches()
            gc.collect()
            return sys.getallocatedblocks()
    raise AssertionError(f"{tasks} tasks and no timer at first, and now {now}")


def peak_memory():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def descriptors():
    return len(os.listdir("/dev/fd"))  # noqa: PTH208


async def test_tasks_timers_descriptors_and_memory_return(tmp_path, count, caplog):
    warm_up, rooms = count(48, 960), count(96, 10_000)
    settings = Settings(bot_pause=0, idle_timeout=0.5)

    async def abandon_all(numbers):
        async def take_turns():
            for number in numbers:
                await abandon(port, number)

        async with trio.open_nursery() as guests:
            for _ in range(_AT_ONCE):
                guests.start_soon(take_turns)

    with open_port("127.0.0.1", 0) as listening:
        port = listening.getsockname()[1]
        async with (
            open_service(tmp_path, Catalog.installed(), settings) as service,
            trio.open_nursery() as nursery,
        ):
            nursery.start_soon(accept_forever, listening, service.accept)
            await trio.testing.wait_all_tasks_blocked()
            tasks = trio.lowlevel.current_statistics().tasks_living
            await abandon_all(iter(range(warm_up)))
            blocks, files, peak = await at_rest(tasks), descriptors(), peak_memory()
            await abandon_all(iter(range(warm_up, warm_up + rooms)))
            more_blocks, more_bytes = await at_rest(tasks) - blocks, peak_memory() - peak
            print(f"\n{rooms} rooms: {tasks} tasks, {files} to {descriptors()} descriptors,")
            print(f"{more_blocks:+} blocks on {blocks}, {more_bytes:+} bytes on a peak of {peak}")
            assert descriptors() == files
            assert await service.lobby.store.waiting_codes() == []
            assert more_blocks < _SPARE_BLOCKS
            assert more_bytes < _SPARE_BYTES
            nursery.cancel_scope.cancel()
    assert not caplog.records
