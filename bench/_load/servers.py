"""Servers as child processes, and what they cost."""

import ipaddress
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

from bench import _release
from bench._load.loop import PATIENCE, Address, LoadError

ROOT = Path(__file__).parents[2]
# Not the temporary folder, which is often in memory, where a sync costs nothing.
BUILD = ROOT / "build" / "bench"


class Servers(NamedTuple):
    """One server, or several that act as one."""

    addresses: list[Address]
    processes: list[psutil.Process]
    log: Path | None = None

    def with_children(self) -> list[psutil.Process]:
        """The servers' processes and their children. Finding those takes some milliseconds."""
        children = (server.children(recursive=True) for server in self.processes)
        return list(chain(self.processes, *children))

    def cpu_seconds(self) -> float:
        """User and system time of all threads and children, those that have ended too."""
        return _total(self.with_children(), lambda process: sum(process.cpu_times()[:4]))


def megabytes(with_children: Sequence[psutil.Process]) -> float:
    """The first's resident memory, and what the others do not share with it or with each other."""
    own = _total(with_children[:1], lambda process: process.memory_info().rss)
    return (own + _total(with_children[1:], lambda process: process.memory_full_info().uss)) / 1e6


def _total(processes: Sequence[psutil.Process], read: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += read(process)
    return total


@contextmanager
def scratch_folder() -> Iterator[Path]:
    BUILD.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        yield Path(folder)


@contextmanager
def cardd(
    wrapper: str = "",
    addresses: Sequence[Address] = (),
    data: Path | None = None,
    released: bool = False,
) -> Iterator[Servers]:
    """A new server that has noughts and crosses too, or those that run at `addresses`."""
    if addresses:
        yield Servers(list(addresses), [_listener(port) for _, port in addresses])
        return
    with scratch_folder() as folder:
        python = str(_release.programs() / "python") if released else sys.executable
        # With the checkout on its path, the release would take today's list of games for its own.
        command = [python, "-P", "-m", "cardd.server", "--host", "127.0.0.1", "--port", "0"]
        command += ["--data", str(data or folder)]
        with _child(command, wrapper, {"PYTHONPATH": plugin_path()}) as server:
            yield server


def plugin_path() -> str:
    """The PYTHONPATH with which `cardd` finds noughts and crosses."""
    info = BUILD / "plugin" / "cardd_noughts-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: cardd-noughts\nVersion: 0\n")
    (info / "entry_points.txt").write_text("[cardd.games]\nnoughts = noughts:Noughts\n")
    shutil.copy(Path(__file__).with_name("noughts.py"), info.parent)
    folders = [str(info.parent), os.environ.get("PYTHONPATH")]
    return os.pathsep.join(filter(None, folders))


@contextmanager
def peer(script: str, wrapper: str = "") -> Iterator[Servers]:
    """One of the servers in peers/, installed from npm if need be."""
    source, folder = Path(__file__).parent / "peers", BUILD / "peers"
    shutil.copytree(source, folder, dirs_exist_ok=True)
    wanted, installed = source / "package.json", folder / "installed.json"
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        if not (npm := shutil.which("npm")):
            raise LoadError("boardgame.io and Colyseus need Node 20 or later, with npm.")
        install = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        if subprocess.run(install, cwd=folder).returncode:
            raise LoadError("npm could not install boardgame.io and Colyseus.")
        shutil.copy(wanted, installed)
    with _child(["node", str(folder / script)], wrapper, {"NODE_ENV": "production"}) as server:
        yield server


@contextmanager
def _child(command: list[str], wrapper: str, variables: Mapping[str, str]) -> Iterator[Servers]:
    with scratch_folder() as folder, (log := folder / "log").open("wb") as output:
        try:
            server = child = psutil.Popen(
                [*shlex.split(wrapper), *command],
                stdout=output,
                stderr=output,
                env={**os.environ, **variables},
            )
        except OSError as error:
            raise LoadError(f"The server did not start: {error}") from error
        show_log = True
        try:
            port = _announced_port(child, log)
            # A wrapper's own time is not the server's, and it ends when the server does.
            server = _listener(port) if wrapper else child
            yield Servers([("127.0.0.1", port)], [server], log)
            show_log = bool(wrapper)
        finally:
            with suppress(psutil.NoSuchProcess):
                server.terminate()
                try:
                    child.wait(PATIENCE)
                except psutil.TimeoutExpired:
                    server.kill()
                    child.kill()
            if show_log:
                click.echo(log.read_text(errors="replace")[-20_000:], err=True, nl=False)


def _announced_port(child: psutil.Popen, log: Path) -> int:
    deadline = time.monotonic() + PATIENCE
    while not (found := re.search(rb"listening on 127\.0\.0\.1:(\d+)\s", log.read_bytes())):
        if child.poll() is not None or time.monotonic() > deadline:
            raise LoadError("The server did not start.")
        time.sleep(0.005)
    return int(found[1])


def _listener(port: int) -> psutil.Process:
    for link in psutil.net_connections("tcp"):
        if link.status == psutil.CONN_LISTEN and link.laddr.port == port and link.pid:
            return psutil.Process(link.pid)
    raise LoadError(f"No process of yours listens on port {port}.")


def _address(text: str) -> Address:
    host, _, port = text.rpartition(":")
    with suppress(ValueError):
        if ipaddress.ip_address(host).is_loopback:
            return host, int(port)
    raise ValueError(f"{text!r} is not a loopback address with a port, such as 127.0.0.1:7000.")


def wrapper_flag(command: Any) -> Any:
    line = "Run the server under this, such as 'py-spy record -o profile.svg --'."
    return click.option("--wrapper", default="", metavar="COMMAND", help=line)(command)


def address_flag(command: Any) -> Any:
    line = "Use the cardd that runs here, and start none. With several, seats take them in turn."
    return click.option(
        "--address", "addresses", type=_address, multiple=True, metavar="HOST:PORT", help=line
    )(command)
