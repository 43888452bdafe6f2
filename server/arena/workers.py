"""The worker processes that play stints, and the pool that shares the stints among them.

A worker reads a contest and then jobs, and answers in lines of JSON. When its input ends, as it
does however the parent ends, it kills its bots and exits.
"""

import contextlib
import os
import queue
import selectors
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from time import monotonic
from typing import BinaryIO, NoReturn

import msgspec

from cardd.server.arena import processes
from cardd.server.arena.contest import Contest
from cardd.server.arena.referee import play_stint
from cardd.server.arena.results import ArenaError, Retirements, StintResult

Job = tuple[int, frozenset[int]]
"""A stint's index, and the entrants who are retired."""
Report = int | str | StintResult
"""The games played so far, why the worker cannot go on, or the result."""

_BETWEEN_REPORTS = 0.1
_JOBS_AHEAD_PER_WORKER = 8
_TIME_TO_QUIT = 5
_decode_report = msgspec.json.Decoder(Report).decode


class _Worker:
    """A worker process, as its parent sees it.

    It has a session of its own, so that what kills the parent's group leaves it to clean up.
    """

    def __init__(self, contest: Contest) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cardd.server.arena.workers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._jobs_pipe, self.reports = self._process.stdin, self._process.stdout
        self._unread = bytearray()
        self.job: Job | None = None
        self.played = 0
        self.send(contest)

    def send(self, message: Contest | Job) -> None:
        # If it has died, `read` will say so.
        with contextlib.suppress(BrokenPipeError):
            self._jobs_pipe.write(msgspec.json.encode(message) + b"\n")
            self._jobs_pipe.flush()

    def read(self) -> StintResult | None:
        if not (data := os.read(self.reports.fileno(), 1 << 20)):
            raise ArenaError("A worker process was killed.")
        self._unread += data
        if b"\n" in data:
            *lines, self._unread = self._unread.split(b"\n")
            report: Report = _decode_report(lines[-1])
            if isinstance(report, str):
                raise ArenaError(f"A game could not be played: {report}.")
            if isinstance(report, StintResult):
                return report
            self.played = report
        return None

    def ask_to_quit(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._jobs_pipe.close()

    def close(self) -> None:
        self.ask_to_quit()
        self.reports.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_TIME_TO_QUIT)
        if self._process.returncode != 0:
            self._process.kill()
            processes.clean_up_after(self._process.pid)
            self._process.wait()


class Pool:
    """Shares the stints among workers, and gives their results in order.

    Stints are played ahead, as if nobody will be retired in those before them. One for which that
    turns out false is played again, so the result is that of a single worker.
    The caller must note each result in `retirements` before taking the next.
    """

    def __init__(self, contest: Contest, retirements: Retirements, jobs: int) -> None:
        self._contest, self._strikes, self._jobs = contest, retirements, jobs
        self._workers: list[_Worker] = []
        self._selector = selectors.DefaultSelector()
        self._finished: dict[Job, StintResult] = {}

    def results(self, first: int, show: Callable[[int], None]) -> Iterator[StintResult]:
        """The results from that stint on. `show` is told how many games are played ahead."""
        for index in range(first, self._contest.stints):
            while self._job(index) not in self._finished:
                self._drop_outdated()
                self._assign_jobs(index)
                self._collect()
                finished = sum(len(result.games) for result in self._finished.values())
                show(finished + sum(worker.played for worker in self._workers))
            yield self._finished.pop(self._job(index))

    def close(self) -> None:
        for worker in self._workers:
            worker.ask_to_quit()
        for worker in self._workers:
            worker.close()
        self._selector.close()

    def _job(self, index: int) -> Job:
        lineup = self._contest.lineups[self._contest.stint_at(index).lineup]
        return index, self._strikes.retired.intersection(lineup)

    def _drop_outdated(self) -> None:
        for job in [job for job in self._finished if job != self._job(job[0])]:
            del self._finished[job]
        for worker in list(self._workers):
            if worker.job and worker.job != self._job(worker.job[0]):
                self._selector.unregister(worker.reports)
                worker.close()
                self._workers.remove(worker)

    def _assign_jobs(self, first: int) -> None:
        taken = {*self._finished, *(worker.job for worker in self._workers)}
        idle = [worker for worker in self._workers if worker.job is None]
        last = min(first + _JOBS_AHEAD_PER_WORKER * self._jobs, self._contest.stints)
        for job in map(self._job, range(first, last)):
            if not idle and len(self._workers) == self._jobs:
                return
            if job not in taken:
                worker = idle.pop() if idle else self._start_worker()
                worker.job = job
                worker.send(job)

    def _start_worker(self) -> _Worker:
        worker = _Worker(self._contest)
        self._workers.append(worker)
        self._selector.register(worker.reports, selectors.EVENT_READ, worker)
        return worker

    def _collect(self) -> None:
        for key, _ in self._selector.select():
            worker = key.data
            if result := worker.read():
                self._finished[worker.job] = result
                worker.job, worker.played = None, 0


# What follows runs in the worker process.


def _quit() -> NoReturn:
    with processes.starting:
        try:
            processes.kill_descendants(spare_fork_server=False)
        finally:
            os._exit(0)


def _read_jobs(lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line)
    _quit()


class _Reporter:
    """Sends a worker's reports to its parent."""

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
        index, retired = msgspec.json.decode(lines.get(), type=Job)
        result = play_stint(contest, hosted, index, retired, reporter.progress)
        if any(entrant.kind != "house" for entrant in contest.entrants):
            processes.kill_descendants(spare_fork_server=True)
        reporter.send(result)


def main() -> None:
    # What a game prints must not get among the reports.
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_quit).start())
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(lines,), daemon=True).start()
    try:
        _work(lines, reporter)
    except Exception as error:
        reporter.send(repr(error))
    finally:
        _quit()


if __name__ == "__main__":
    main()
