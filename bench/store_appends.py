"""The CPU time that SQLite costs a move, beside a plain INSERT of each into shared commits.

Each of 100 rooms saves a move and a snapshot of 60 bytes each as soon as its last is on disk, with
40 µs of other work and two system calls in between, as in a busy server. That work's time is taken
off. What is left is both threads' time, with their hand-offs and the filing of moves by room.
"""

import os
import time
from collections.abc import Sequence
from statistics import median
from timeit import timeit

import rich
import trio

from bench._compare import duration
from bench._load.servers import scratch_folder
from cardd.server.store import Lease, Store
from cardd.server.store.database import Write
from cardd.server.store.sqlite import Sqlite, open_sqlite

ROOMS, MOVES_A_ROOM, ROUNDS = 100, 600, 3
OTHER_WORK = 40e-6


def _insert_plainly(database: Sqlite, batch: Sequence[Write]) -> None:
    rows = [(write.lease.code, *move) for write in batch if write.lease for move in write.moves]
    with database._writer as db:
        db.execute("BEGIN IMMEDIATE")
        db.executemany("INSERT INTO moves VALUES (?, ?, ?)", rows)
        snapshots = [(write.lease.code, write.snapshot) for write in batch if write.lease]
        db.executemany("INSERT OR REPLACE INTO snapshots VALUES (?, ?)", snapshots)


async def cost(plain: bool) -> float:
    record, finished, playing, other = os.urandom(60), trio.Event(), ROOMS, 0.0

    def play(lease: Lease) -> None:
        number = 0

        def move(error: Exception | None) -> None:
            nonlocal number, playing, other
            assert error is None
            start, end = time.thread_time(), time.perf_counter() + OTHER_WORK
            os.write(nowhere, record)
            os.write(nowhere, record)
            while time.perf_counter() < end:
                pass
            other += time.thread_time() - start
            number += 1
            if number <= MOVES_A_ROOM:
                store.save_soon(lease, None, [(number - 1, record)], record, None, move)
            elif not (playing := playing - 1):
                finished.set()

        move(None)

    with scratch_folder() as folder:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        async with open_sqlite(folder) as database:
            if plain:
                database._transact = _insert_plainly.__get__(database)  # type: ignore[method-assign]
            store, start = Store(database), time.process_time()
            for room in range(ROOMS):
                play(Lease(f"{room:04}"))
            await finished.wait()
        spent = time.process_time() - start - other
        os.close(nowhere)
    # Half of each of its two readings falls outside the time that is taken off.
    reading = timeit(time.thread_time, timer=time.process_time, number=10_000) / 10_000
    return spent / (ROOMS * MOVES_A_ROOM) - reading


def run() -> None:
    pairs = [(trio.run(cost, False), trio.run(cost, True)) for _ in range(ROUNDS)]
    ours, plain = map(median, zip(*pairs, strict=True))
    rich.print(
        f"A move costs the store [bold]{duration(ours)}[/], and with plain inserts "
        f"{duration(plain)} ({median(b / a for a, b in pairs):.1f}×)."
    )
