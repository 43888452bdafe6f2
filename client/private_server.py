"""The server behind `cardc play`: a child process on loopback that ends when we do."""

import os
import re
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import trio

from cardd.client.errors import ClientError
from cardd.client.net.address import Address, parse_address
from cardd.client.net.identities import data_folder
from cardd.protocol.text import clean, shorten

SOLO = "solo"
"""The name of its data folder, and the key of its tokens, since its port changes."""

_ANNOUNCEMENT = "cardd listening on "
_KEPT_APART = "Another `cardc play`"
# What is set for a real server on this computer must not lock its player out.
_HOSTS_OWN = "CARDD_PASSWORD", "CARDD_TLS", "CARDD_DB", "CARDD_PROXY", "CARDD_URL", "CARDD_LOG"
_START_SECONDS = 60.0
_STOP_SECONDS = 5.0
_LARGEST_LOG = 2**20
_FAULT = re.compile(r"^Traceback |^\S+ \S+ ERROR |did not load", re.MULTILINE)
_MOST_LINES_SHOWN = 200
# In a session of its own, the server does not get the Ctrl-C that is meant for us.
_APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


@asynccontextmanager
async def private_server() -> AsyncIterator[Address]:
    """Runs the server, and gives its address.

    Raises `ClientError`, out of the `async with` too, if the server stops by itself.
    """
    # -P keeps Python files in the current folder from standing in for the server's modules.
    command = [sys.executable, "-P", "-m", "cardd.server", "--host", "127.0.0.1", "--port", "0"]
    command += ["--data", str(data_folder() / SOLO), "--private"]
    with closing(_Log()) as log:
        # It stops when its input closes, so even if we are killed.
        process = await trio.lowlevel.open_process(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log.file,
            env={
                name: text for name, text in os.environ.items() if not name.startswith(_HOSTS_OWN)
            },
            **_APART,
        )
        second_line = ""
        try:
            first_line, second_line, *_ = *await _banner(process), "", ""
            if not first_line.startswith(_ANNOUNCEMENT):
                raise log.failure("did not start")
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_watch, process, log)
                yield parse_address(first_line.removeprefix(_ANNOUNCEMENT))
                nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                await _stop(process)
            if second_line.startswith(_KEPT_APART):
                print(f"cardc: {clean(second_line)}", file=sys.stderr)


class _Log:
    """The private server's log file. Runs add to it, and each reads only its own part."""

    def __init__(self) -> None:
        self._path = data_folder() / f"{SOLO}.log"
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.file = self._path.open("ab", buffering=0)
        if self.file.tell() > _LARGEST_LOG:
            self.file.truncate(0)
        self._start = self.file.seek(0, os.SEEK_END)

    def close(self) -> None:
        """Prints the first fault, if there was one, for the author of a game to read."""
        self.file.close()
        text = self._read()
        if fault := _FAULT.search(text):
            lines = text[text.rfind("\n", 0, fault.start()) + 1 :].splitlines()
            heading = f"cardc: The private server had a fault. This is from its log, {self._path}:"
            print(heading, *map(clean, lines[:_MOST_LINES_SHOWN]), sep="\n", file=sys.stderr)

    def failure(self, what_happened: str) -> ClientError:
        last_words = self._read().strip().rpartition("\n")[2]
        reason = f": {shorten(clean(last_words), 300)}" if last_words else "."
        return ClientError(f"The private server {what_happened}{reason}")

    def _read(self) -> str:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._start)
            return file.read().decode(errors="replace")
        return ""


async def _banner(process: trio.Process) -> list[str]:
    """The server's first lines, which it writes all at once."""
    assert process.stdout
    output = b""
    with trio.move_on_after(_START_SECONDS):
        while b"\n" not in output and (data := await process.stdout.receive_some()):
            output += data
    return output.decode(errors="replace").splitlines()


async def _watch(process: trio.Process, log: _Log) -> None:
    assert process.stdout
    # What a game prints would otherwise fill the pipe, and stop the server.
    async for printed in process.stdout:
        log.file.write(printed)
    await process.wait()
    raise log.failure("stopped")


async def _stop(process: trio.Process) -> None:
    assert process.stdin and process.stdout
    await process.stdin.aclose()
    with trio.move_on_after(_STOP_SECONDS):
        await process.wait()
    if process.returncode is None:
        process.kill()
        await process.wait()
    await process.stdout.aclose()
