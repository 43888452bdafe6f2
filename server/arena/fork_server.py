"""Starts Python bots quickly, by forking them from a process that has the bot library loaded.

That process is a fresh interpreter. It runs no bot's code and is told nothing of the contest, so a
bot inherits no seed, no deal and nothing of another bot's.
"""

import atexit
import contextlib
import gc
import importlib
import io
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

_PRELOADED = (
    "cardd.client.cli",
    "cardd.client.bot.tracebacks",
    "cardd.client.bot.arena",
    "encodings.idna",
)
_MAX_MESSAGE = 1 << 16


class ForkServerError(Exception):
    """The fork server has ended, which is no fault of a bot's."""


class ForkServer:
    """The worker's handle on its fork server, which ends when the worker does."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                # A pipe, as a bot's will be: Python's streams remember whether they can seek.
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
            )

    def ask(self, request: object, descriptors: Sequence[int] = ()) -> Any:
        with self._lock, contextlib.suppress(OSError):
            socket.send_fds(self._socket, [json.dumps(request).encode()], descriptors)
            if answer := self._socket.recv(64):
                return json.loads(answer)
        raise ForkServerError("The process that starts Python bots has ended")

    def close(self) -> None:
        self._socket.close()
        self.process.communicate()


class ForkedProcess:
    """`cardc` with these arguments, in a process group of its own. It is used as a `Popen` is."""

    def __init__(
        self, server: ForkServer, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> None:
        self._server = server
        self._status: int | None = None
        self._reaping = threading.Lock()
        ours, theirs = os.pipe()
        try:
            self.pid: int = server.ask([arguments, variables], [theirs])
        finally:
            os.close(theirs)
        self.stdout = os.fdopen(ours, "rb")

    def wait(self, timeout: float = float("inf")) -> int:
        deadline = time.monotonic() + timeout
        while (status := self._poll()) is None:
            if time.monotonic() >= deadline:
                raise subprocess.TimeoutExpired("cardc", timeout)
            time.sleep(0.002)
        return status

    def send_signal(self, number: int) -> None:
        if self._status is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def _poll(self) -> int | None:
        # The status is given only once, and a worker that quits waits from a second thread.
        with self._reaping:
            if self._status is None:
                self._status = self._server.ask(self.pid)
            return self._status


def _serve(worker: socket.socket) -> list[str]:
    """Answers requests to fork, and for a child's status. It returns only in a child."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(worker, _MAX_MESSAGE, 1)
        if not message:
            sys.exit()
        answer: int | None
        if descriptors:
            if (answer := os.fork()) == 0:
                return _become_bot(descriptors[0], *json.loads(message))
            # On both sides, so that the group exists whichever of them runs first.
            with contextlib.suppress(OSError):
                os.setpgid(answer, answer)
            os.close(descriptors[0])
        else:
            ended, status = os.waitpid(int(message), os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        worker.send(json.dumps(answer).encode())


def _become_bot(output: int, arguments: list[str], variables: dict[str, str]) -> list[str]:
    os.setpgid(0, 0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in (nothing, 0), (output, 1), (output, 2):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)
    os.environ.update(variables)
    return arguments


def _exit_early(preloaded: set[str]) -> None:
    """Ends a child that has finished well, once the bot's own modules have closed their files.

    Taking the preloaded modules apart would copy all their pages, which costs more than a stint.
    """
    if preloaded:
        for name in sys.modules.keys() - preloaded:
            del sys.modules[name]
        gc.collect()
        for each in gc.get_objects():
            if issubclass(type(each), io.IOBase):
                with contextlib.suppress(OSError, ValueError):
                    each.flush()
        os._exit(0)


def main() -> None:
    # Filled only when a child has finished well. It is registered first, so that it runs last.
    skipped_at_exit: set[str] = set()
    atexit.register(_exit_early, skipped_at_exit)
    for module in _PRELOADED:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    # Or a child's collections would touch, and so copy, every page.
    gc.freeze()
    with socket.socket(fileno=os.dup(0)) as worker:
        try:
            sys.argv[1:] = _serve(worker)
        except ConnectionError:
            return
    preloaded = set(sys.modules)
    sys.modules["cardd.client.cli"].main()
    skipped_at_exit |= preloaded


if __name__ == "__main__":
    main()
