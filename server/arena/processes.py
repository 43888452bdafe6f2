"""Outside bots' processes: starting them, capturing their output, and leaving none behind."""

import atexit
import contextlib
import ctypes
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

from cardd.server.arena.fork_server import ForkedProcess, ForkServer, ForkServerError

KEPT_AT_EACH_END = 16 * 1024
_PR_SET_CHILD_SUBREAPER = 36
_TIME_TO_ABORT = 10
_TIME_TO_DRAIN = 2
_ABORTED = "Fatal Python error: Aborted"
_CALL = re.compile(r'File "(.+)", line (\d+) in (.+)')
_OURS = re.compile(r"/client/(bot/\w+|cli|__main__)\.py$")

starting = threading.Lock()
"""Held while a bot's process is being started."""
_running: set["BotProcess"] = set()
_fork_servers: list[ForkServer] = []


class BotProcess:
    """A bot in a process group of its own, with scratch folders. It may raise `OSError`.

    `command` is a program's command line, or with `is_python` the arguments of `cardc`.
    """

    def __init__(self, command: Sequence[str], address: str, is_python: bool) -> None:
        self._head, self._tail, self._size = b"", b"", 0
        self._printed: str | None = None
        with starting:
            self._scratch = tempfile.mkdtemp(prefix=_scratch_prefix(os.getpid()))
            variables = _folders(self._scratch) | {"CARDD_ARENA_ADDRESS": address}
            try:
                self._process = _start(command, variables, is_python)
            except (OSError, ForkServerError):
                shutil.rmtree(self._scratch)
                raise
            _running.add(self)
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    def status(self, timeout: float = 0) -> int | None:
        """Its exit status, if it ends within so many seconds."""
        try:
            return self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None

    def stack(self) -> list[str]:
        """Ends a Python process, and gives the calls of its author's that it was in."""
        if sys.platform == "linux" and self.status() is None:
            with contextlib.suppress(OSError):
                resource.prlimit(self._process.pid, resource.RLIMIT_CORE, (0, 0))
                self._process.send_signal(signal.SIGABRT)
                self.status(_TIME_TO_ABORT)
        self.kill()
        self._printed, _, dump = self.output().partition(_ABORTED)
        # The main thread comes last, and its latest call first. From Python 3.14, C's calls follow.
        dump = dump.partition("C stack trace")[0]
        calls = _CALL.findall(dump.rpartition("(most recent call first)")[2])
        own = takewhile(lambda call: not _OURS.search(call[0]), calls)
        return [
            f"{Path(file).name}, line {line}, in {function}"
            for file, line, function in reversed(list(own))
            if not file.startswith(("<frozen", sysconfig.get_path("stdlib")))
        ]

    def kill(self) -> None:
        if self not in _running:
            return
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.send_signal(signal.SIGKILL)
        with contextlib.suppress(ForkServerError):
            self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)
        _running.discard(self)

    def output(self) -> str:
        """The start and the end of what it printed, once it has been killed."""
        if self._printed is not None:
            return self._printed
        # A grandchild that left the group may keep the pipe open.
        self._reader.join(_TIME_TO_DRAIN)
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped > 0 else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def _drain(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while data := os.read(pipe.fileno(), 65536):
                room = KEPT_AT_EACH_END - len(self._head)
                self._head += data[:room]
                self._tail = (self._tail + data[room:])[-KEPT_AT_EACH_END:]
                self._size += len(data)
                if self._size > 2 * KEPT_AT_EACH_END:
                    # A flood must cost its author time, and not the referee.
                    time.sleep(0.002)


def _start(
    command: Sequence[str], variables: dict[str, str], is_python: bool
) -> subprocess.Popen[bytes] | ForkedProcess:
    # Elsewhere, a fork without an exec is not safe.
    if is_python and sys.platform == "linux":
        if not _fork_servers:
            # The folder is never made. Its name marks the process for `clean_up_after`.
            marked = _folders(f"{tempfile.gettempdir()}/{_scratch_prefix(os.getpid())}")
            _fork_servers.append(ForkServer(_environment() | marked))
            atexit.register(_fork_servers[0].close)
        return ForkedProcess(_fork_servers[0], command, variables)
    # -P keeps another entrant's file, say click.py, from standing in for a library.
    python = [sys.executable, "-P", "-m", "cardd.client"] if is_python else []
    return subprocess.Popen(
        [*python, *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=_environment() | variables,
        process_group=0,
    )


def _folders(scratch: str) -> dict[str, str]:
    return {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("DATA", "CONFIG", "STATE")}


def _environment() -> dict[str, str]:
    """A bot's environment. It lacks the commands' variables, one of which may hold the seed."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "CARDD_PORTABLE" or not name.startswith(("CARDD_", "CARDC_"))
    }
    python = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1"}
    return kept | python


def adopt_orphans() -> None:
    """Makes this process the parent of any descendant whose own parent ends, on Linux."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def kill_descendants(*, spare_fork_server: bool) -> None:
    """Kills every descendant. It is only for a worker, whose descendants are all for bots."""
    for process in list(_running):
        process.kill()
    spared = [server.process.pid for server in _fork_servers if spare_fork_server]
    while killed := _kill(lambda pid: pid not in spared and _parent_of(pid) == os.getpid()):
        for pid in killed:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


def clean_up_after(worker: int) -> None:
    """Kills the bots of a worker that was killed, and their descendants, known by their folders."""
    prefix = _scratch_prefix(worker)

    def is_stray(pid: int) -> bool:
        environment = Path(f"/proc/{pid}/environ")
        return os.getsid(pid) == worker or f"/{prefix}".encode() in environment.read_bytes()

    _kill(is_stray)
    for folder in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _scratch_prefix(worker: int) -> str:
    return f"cardd-arena-{worker}-"


def _parent_of(pid: int) -> int:
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:  # noqa: PTH123 (it is much faster)
        fields = file.read(1024).rpartition(b")")[2].split(None, 2)
    return int(fields[1]) if fields else 0


def _kill(is_ours: Callable[[int], bool]) -> list[int]:
    """Kills the processes whose ids pass the test, on Linux, and returns those ids."""
    killed = []
    names = os.listdir("/proc") if sys.platform == "linux" else []  # noqa: PTH208
    for pid in map(int, filter(str.isdigit, names)):
        with contextlib.suppress(OSError):
            if is_ours(pid):
                os.kill(pid, signal.SIGKILL)
                killed.append(pid)
    return killed
