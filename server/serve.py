"""`cardd` with no command: serves until it is told to stop."""

import dataclasses
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click
import trio

from cardd.protocol.cells.qr import qr_lines
from cardd.protocol.messages import DEFAULT_PORT
from cardd.server.catalog import Catalog
from cardd.server.files import FolderError, own_folder, shared_folder
from cardd.server.net.access import Access, is_loopback
from cardd.server.net.discovery import announcing
from cardd.server.net.listener import (
    ListenError,
    accept_forever,
    open_port,
    open_usual_port,
    reachable_at,
    with_port,
)
from cardd.server.net.site import Site, qr_code
from cardd.server.net.tls import CertificateError, self_made_certificate
from cardd.server.rooms.bots import open_bot_pool
from cardd.server.runtime import metrics
from cardd.server.runtime.garbage_collection import collect_in_small_steps
from cardd.server.service import open_service
from cardd.server.settings import Settings
from cardd.server.store import StoreError

log = logging.getLogger(__name__)

# The store, the port, and the connections that are being told that the server is full.
_RESERVED_FILES = 100
_WARN_BELOW_CONNECTIONS = 10_000
_SECONDS_BETWEEN_ADDRESS_CHECKS = 2.0
_KEPT_APART = (
    "Another `cardc play` was open, so this one's games are kept in {}. "
    "To return to them, open as many at once again."
)


@dataclasses.dataclass(frozen=True)
class NetworkOptions:
    """Where and how the server listens. With `tls`, a certificate is made if none is given."""

    host: str | None
    port: int | None
    access: Access
    tls: bool
    web: bool
    url: str | None
    announce: bool


def serve(
    network: NetworkOptions,
    data: Path,
    db: str | None,
    private: bool,
    catalog: Catalog,
    settings: Settings,
) -> None:
    settings = _within_open_files(settings)
    data_folder = shared_folder(data) if db else own_folder(data, private)
    try:
        with data_folder as folder:
            if network.port is None:
                listener, note = open_usual_port(network.host, folder)
            else:
                listener, note = open_port(network.host, network.port), ""
            if folder != data:
                note = _KEPT_APART.format(folder)
            with listener:
                network = _with_certificate(network, folder, listener)
                trio.run(_run, listener, note, network, db or folder, private, catalog, settings)
    except (CertificateError, FolderError, ListenError, StoreError) as error:
        raise click.ClickException(str(error)) from None


def _with_certificate(
    network: NetworkOptions, folder: Path, listener: socket.socket
) -> NetworkOptions:
    if network.access.certificate or not network.tls:
        return network
    names = [*reachable_at(listener), urlsplit(network.url or "").hostname or ""]
    access = dataclasses.replace(network.access, certificate=self_made_certificate(folder, names))
    return dataclasses.replace(network, access=access)


def _within_open_files(settings: Settings) -> Settings:
    """Raises the limit on open files as far as it may go, and admits no more than fit under it."""
    if sys.platform == "win32":
        return settings
    import resource

    wanted = settings.max_connections + _RESERVED_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
        fitting = max(1, soft - _RESERVED_FILES)
        if fitting < min(settings.max_connections, _WARN_BELOW_CONNECTIONS):
            log.warning(
                "Only %d files may be open, so only %d clients can connect. Raise `ulimit -n`.",
                *(soft, fitting),
            )
        return dataclasses.replace(settings, max_connections=fitting)
    return settings


async def _run(
    listener: socket.socket,
    note: str,
    network: NetworkOptions,
    where: Path | str,
    private: bool,
    catalog: Catalog,
    settings: Settings,
) -> None:
    access, directions = network.access, _Directions(listener, network)
    site = directions.site
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with (
            open_bot_pool(in_processes=not private) as bot_pool,
            open_service(where, catalog, settings, access, site, bot_pool, private) as service,
            announcing(
                lambda: directions.addresses if network.announce else (),
                directions.port,
                tls=bool(access.certificate),
                password=bool(access.password),
            ),
            trio.open_nursery() as nursery,
        ):
            click.echo("\n".join(_banner(network, note, directions)))
            nursery.start_soon(directions.follow_addresses)
            nursery.start_soon(collect_in_small_steps, service.count_connections)
            nursery.start_soon(metrics.measure_loop_lag)
            nursery.start_soon(service.lobby.uptime.run)
            nursery.start_soon(accept_forever, listener, service.accept)
            if private:
                nursery.start_soon(_stop_when_input_ends)
            await anext(signals)
            nursery.cancel_scope.cancel()


async def _stop_when_input_ends() -> None:
    """Stops a private server with its parent, which holds the other end of standard input."""
    with open(os.dup(0), "rb", buffering=0, closefd=False) as pipe:
        # On Windows, loading a library can wait for a read of standard input to end.
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        await trio.to_thread.run_sync(pipe.read, abandon_on_cancel=True)
    signal.raise_signal(signal.SIGTERM)


class _Directions:
    """How friends reach the server, which changes as the computer's addresses do."""

    def __init__(self, listener: socket.socket, network: NetworkOptions) -> None:
        self._listener, self._network = listener, network
        self.port: int = listener.getsockname()[1]
        self.addresses = reachable_at(listener)
        self.site = Site(self._url(), fixed=bool(network.url)) if network.web else None

    async def follow_addresses(self) -> None:
        while self._network.host in (None, "0.0.0.0", "::"):
            await trio.sleep(_SECONDS_BETWEEN_ADDRESS_CHECKS)
            # Adapters may be changing as they are listed, and nobody may be reading our output.
            with suppress(OSError):
                now = await trio.to_thread.run_sync(reachable_at, self._listener)
                if now != self.addresses:
                    self.addresses = now
                    if self.site:
                        self.site.url = self._url()
                    click.echo("\n".join(["This computer's addresses changed.", *self.lines()]))

    def lines(self) -> Iterator[str]:
        for address in self.addresses:
            who = "Only this computer can join" if is_loopback(address) else "Friends join"
            where = address if self.port == DEFAULT_PORT else with_port(address, self.port)
            yield f"{who}, with: cardc connect {where}"
        if site := self.site:
            yield f"In a browser: {site.url}"
            in_reach = site.fixed or not is_loopback(self.addresses[0])
            if in_reach and "utf" in (sys.stdout.encoding or "").lower():
                # click drops the colours where the output is no terminal.
                for line in qr_lines(qr_code(site.url).rows):
                    yield click.style(line, fg="bright_white", bg="black")

    def _url(self) -> str:
        scheme = "https" if self._network.access.certificate else "http"
        return self._network.url or f"{scheme}://{with_port(self.addresses[0], self.port)}"


def _banner(network: NetworkOptions, note: str, directions: _Directions) -> Iterator[str]:
    access = network.access
    yield f"cardd listening on {with_port(network.host or '0.0.0.0', directions.port)}"
    if note:
        yield note
    yield from directions.lines()
    if access.certificate:
        yield f"TLS is on. The certificate's SHA-256 fingerprint: {access.certificate.fingerprint}"
    if access.password:
        caveat = "" if access.certificate else " Without --tls it crosses the network unencrypted."
        yield f"Everyone needs the password.{caveat}"
    yield "Ctrl-C stops the server. Games go on when it starts again."
