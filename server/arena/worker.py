"""A worker process. It reads a contest and then orders, and answers each in lines of JSON.

When its input ends, as it does however the parent ends, it kills its bots and exits.
"""

import os
import queue
import signal
import sys
import threading
from time import monotonic
from typing import BinaryIO, NoReturn

import msgspec

from cardd.server.arena import processes
from cardd.server.arena.contest import Contest
from cardd.server.arena.referee import play_stint
from cardd.server.arena.results import StintResult

Order = tuple[int, frozenset[int]]
"""A stint's index, and the entrants who are retired."""
Report = int | str | StintResult
"""The games played so far, why the worker cannot go on, or the result."""

_BETWEEN_REPORTS = 0.1


def _quit() -> NoReturn:
    with processes.starting:
        try:
            processes.kill_descendants()
        finally:
            os._exit(0)


def _read_orders(lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line)
    _quit()


class _Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._last = pipe, monotonic()

    def send(self, report: Report) -> None:
        # Once `_quit` has begun, a bot's death is no crash and must not be reported as one.
        with processes.starting:
            pass
        self._pipe.write(msgspec.json.encode(report) + b"\n")
        self._pipe.flush()

    def progress(self, games: int) -> None:
        if monotonic() - self._last > _BETWEEN_REPORTS:
            self._last = monotonic()
            self.send(games)


def _work(lines: queue.SimpleQueue[bytes], reporter: _Reporter) -> None:
    contest = msgspec.json.decode(lines.get(), type=Contest)
    hosted = contest.hosted()
    while True:
        index, retired = msgspec.json.decode(lines.get(), type=Order)
        result = play_stint(contest, hosted, index, retired, reporter.progress)
        if any(entrant.kind != "house" for entrant in contest.entrants):
            processes.kill_descendants()
        reporter.send(result)


def main() -> None:
    # What a game prints must not get among the reports.
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_quit).start())
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_orders, args=(lines,), daemon=True).start()
    try:
        _work(lines, reporter)
    except Exception as error:
        reporter.send(repr(error))
    finally:
        _quit()


if __name__ == "__main__":
    main()
