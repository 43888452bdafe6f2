"""`cardd` with no command: serves until it is told to stop."""

import dataclasses
import logging
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import filelock
import trio

from cardd.protocol.messages import DEFAULT_PORT
from cardd.server.access import Access, is_loopback
from cardd.server.catalog import Catalog
from cardd.server.listener import ListenError, accept_forever, open_port, reachable_at, with_port
from cardd.server.service import open_service
from cardd.server.settings import Settings
from cardd.server.store import StoreError
from cardd.server.tls import CertificateError, self_made_certificate

log = logging.getLogger(__name__)

# The store, the port, and the connections that are being told that the server is full.
_OWN_FILES = 100
_CONNECTIONS_WORTH_A_WORD = 10_000


def serve(
    host: str | None,
    port: int,
    data: Path,
    private: bool,
    catalog: Catalog,
    settings: Settings,
    access: Access,
    tls: bool,
) -> None:
    """With `tls`, a certificate is made if `access` has none."""
    settings = _within_open_files(settings)
    try:
        with open_port(host, port) as listening, _own_folder(data, private) as folder:
            if tls and not access.certificate:
                access = dataclasses.replace(access, certificate=self_made_certificate(folder))
            trio.run(_run, listening, host or "0.0.0.0", folder, private, catalog, settings, access)
    except (CertificateError, ListenError, StoreError) as error:
        raise click.ClickException(str(error)) from None


def _within_open_files(settings: Settings) -> Settings:
    """Raises the limit on open files as far as it may go, and admits no more than fit under it."""
    if sys.platform == "win32":
        return settings
    import resource

    wanted = settings.max_connections + _OWN_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
        fitting = max(1, soft - _OWN_FILES)
        if fitting < min(settings.max_connections, _CONNECTIONS_WORTH_A_WORD):
            log.warning(
                "Only %d files may be open, so only %d clients can connect. Raise `ulimit -n`.",
                *(soft, fitting),
            )
        return dataclasses.replace(settings, max_connections=fitting)
    return settings


@contextmanager
def _own_folder(data: Path, private: bool) -> Iterator[Path]:
    """The data folder, locked. A private server makes do with a passing one if that is in use."""
    lock = filelock.FileLock(data / "cardd.lock", mode=0o600)
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        if not private:
            raise StoreError(f"Another cardd is using {data}. Choose another --data.") from None
    except OSError as error:
        raise StoreError(f"Cannot keep games in {data}: {error.strerror}.") from None
    if not lock.is_locked:
        with tempfile.TemporaryDirectory(prefix="cardd-") as passing:
            yield Path(passing)
        return
    try:
        yield data
    finally:
        lock.release()


async def _run(
    listening: socket.socket,
    host: str,
    folder: Path,
    private: bool,
    catalog: Catalog,
    settings: Settings,
    access: Access,
) -> None:
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with (
            open_service(folder, catalog, settings, access) as service,
            trio.open_nursery() as nursery,
        ):
            click.echo("\n".join(_banner(listening, host, access)))
            nursery.start_soon(accept_forever, listening, service)
            if private:
                nursery.start_soon(_stop_when_input_ends)
            await anext(signals)
            nursery.cancel_scope.cancel()


async def _stop_when_input_ends() -> None:
    """The parent holds the other end of the pipe, so this sees it go however it dies."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        await trio.to_thread.run_sync(pipe.read, abandon_on_cancel=True)
    signal.raise_signal(signal.SIGTERM)


def _banner(listening: socket.socket, host: str, access: Access) -> Iterator[str]:
    port = listening.getsockname()[1]
    yield f"cardd listening on {with_port(host, port)}"
    for address in reachable_at(listening):
        who = "Only this computer can join" if is_loopback(address) else "Friends join"
        where = address if port == DEFAULT_PORT else with_port(address, port)
        yield f"{who}, with: cardc connect {where}"
    if access.certificate:
        yield f"TLS is on. The certificate's SHA-256 fingerprint: {access.certificate.fingerprint}"
    if access.password:
        caveat = "" if access.certificate else " Without --tls it crosses the network unencrypted."
        yield f"Everyone needs the password.{caveat}"
    yield "Ctrl-C stops the server. Games go on when it starts again."
