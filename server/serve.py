"""`cardd` with no command: serves until it is told to stop."""

import dataclasses
import logging
import signal
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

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


@dataclasses.dataclass(frozen=True)
class NetworkOptions:
    """Where and how the server listens. With `tls`, a certificate is made if none is given."""

    host: str | None
    port: int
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
        with open_port(network.host, network.port) as listener, data_folder as folder:
            if network.tls and not network.access.certificate:
                access = dataclasses.replace(
                    network.access, certificate=self_made_certificate(folder)
                )
                network = dataclasses.replace(network, access=access)
            trio.run(_run, listener, network, db or folder, private, catalog, settings)
    except (CertificateError, FolderError, ListenError, StoreError) as error:
        raise click.ClickException(str(error)) from None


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
    network: NetworkOptions,
    where: Path | str,
    private: bool,
    catalog: Catalog,
    settings: Settings,
) -> None:
    access, addresses, port = network.access, reachable_at(listener), listener.getsockname()[1]
    scheme = "https" if access.certificate else "http"
    site = (
        Site(network.url or f"{scheme}://{with_port(addresses[0], port)}") if network.web else None
    )
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with (
            open_bot_pool(in_processes=not private) as bot_pool,
            open_service(where, catalog, settings, access, site, bot_pool, private) as service,
            announcing(
                addresses if network.announce else (),
                port,
                tls=bool(access.certificate),
                password=bool(access.password),
            ),
            trio.open_nursery() as nursery,
        ):
            click.echo("\n".join(_banner(network, addresses, port, site)))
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
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        await trio.to_thread.run_sync(pipe.read, abandon_on_cancel=True)
    signal.raise_signal(signal.SIGTERM)


def _banner(
    network: NetworkOptions, addresses: Sequence[str], port: int, site: Site | None
) -> Iterator[str]:
    access = network.access
    yield f"cardd listening on {with_port(network.host or '0.0.0.0', port)}"
    for address in addresses:
        who = "Only this computer can join" if is_loopback(address) else "Friends join"
        where = address if port == DEFAULT_PORT else with_port(address, port)
        yield f"{who}, with: cardc connect {where}"
    if site:
        yield f"In a browser: {site.url}"
        in_reach = network.url or not is_loopback(addresses[0])
        if in_reach and "utf" in (sys.stdout.encoding or "").lower():
            # click drops the colours where the output is no terminal.
            for line in qr_lines(qr_code(site.url).rows):
                yield click.style(line, fg="bright_white", bg="black")
    if access.certificate:
        yield f"TLS is on. The certificate's SHA-256 fingerprint: {access.certificate.fingerprint}"
    if access.password:
        caveat = "" if access.certificate else " Without --tls it crosses the network unencrypted."
        yield f"Everyone needs the password.{caveat}"
    yield "Ctrl-C stops the server. Games go on when it starts again."
