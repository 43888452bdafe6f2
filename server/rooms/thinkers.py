"""Where house bots think, away from the event loop."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio
import trio_parallel

from cardd.core.cores import usable_cores
from cardd.core.game import Action, Chance, Sight
from cardd.server.catalog import HostedGame
from cardd.server.rooms import thought
from cardd.server.runtime import metrics

# A bot's effort is a count of steps. This is only the net under one that never returns.
_DEADLINE = 30.0
_SECONDS_A_TURN = 2.0
_SECONDS_A_WORKER_IDLES = 120
_SECONDS_TO_STOP = 1


class Thinkers:
    """With no `workers` they use threads.

    A thread of Python holds the interpreter for milliseconds each time that the loop makes a
    system call, which only a server for one person can afford.
    """

    def __init__(self, workers: trio_parallel.WorkerContext | None = None) -> None:
        self._workers = workers
        self._turns = trio.Semaphore(max(1, usable_cores() - 1))

    async def think(
        self, hosted: HostedGame, level: str, sight: Sight[Any, Any], chance: Chance
    ) -> Action:
        if level == "random" or level in hosted.game.quick_bots:
            return hosted.bots[level](sight, chance)
        with metrics.THINKING.labels(hosted.game.name).time():
            if self._workers is None or hosted.entry is None:
                with trio.fail_after(_DEADLINE):
                    return await trio.to_thread.run_sync(
                        hosted.bots[level], sight, chance, abandon_on_cancel=True
                    )
            async with self._turn():
                with trio.fail_after(_DEADLINE):
                    action: Action = await self._workers.run_sync(
                        *(thought.think, hosted.entry, hosted.material, level, sight, chance),
                        kill_on_cancel=True,
                        limiter=trio.CapacityLimiter(1),
                    )
            return action

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """One core is left to the loop. A bot that overruns its turn holds no other up."""

        async def end_turn() -> None:
            try:
                await trio.sleep(_SECONDS_A_TURN)
            finally:
                self._turns.release()

        async with trio.open_nursery() as nursery:
            await self._turns.acquire()
            nursery.start_soon(end_turn)
            yield
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def open_thinkers(in_processes: bool) -> AsyncIterator[Thinkers]:
    if not in_processes:
        yield Thinkers()
        return
    # A service manager's signal reaches the workers too, and they have nothing to lose.
    with suppress(trio_parallel.BrokenWorkerError):
        async with trio_parallel.open_worker_context(
            idle_timeout=_SECONDS_A_WORKER_IDLES,
            init=thought.give_way,
            grace_period=_SECONDS_TO_STOP,
        ) as workers:
            yield Thinkers(workers)
