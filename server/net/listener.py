"""The TCP port: opening it, accepting clients, and saying where it can be reached."""

import errno
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import ifaddr
import trio

from cardd.protocol.messages import DEFAULT_PORT
from cardd.server.files import PORT_FILE
from cardd.server.net.access import is_loopback

log = logging.getLogger(__name__)

_BACKLOG = 4096
_PAUSE_AFTER_FAILED_ACCEPT = 0.5
# A dead peer is noticed after about two minutes, and not after the system's two hours.
# macOS calls the first TCP_KEEPALIVE.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 4}
_SPARE_PORTS = 100
# Windows refuses access to a port that a program holds exclusively, or that it has set aside.
_TAKEN = {errno.EADDRINUSE, *([errno.EACCES] if os.name == "nt" else [])}
# Reserved for examples, so that only the default route leads there.
_FAR_AWAY = "203.0.113.1", 9


class ListenError(Exception):
    pass


class _PortTakenError(ListenError):
    pass


def open_usual_port(host: str | None, folder: Path) -> tuple[socket.socket, str]:
    """Listens on the port that the data folder remembers, or the default, or the next free one.

    It also gives a sentence for the host, unless the port is the default as expected.
    """
    memory, usual = folder / PORT_FILE, DEFAULT_PORT
    with suppress(OSError, ValueError):
        if 0 < (remembered := int(memory.read_text("utf-8-sig"))) < 65536:
            usual = remembered
    with suppress(_PortTakenError):
        why = f"The port is {usual}, as last time. To go back to {DEFAULT_PORT}, delete {memory}."
        return open_port(host, usual), "" if usual == DEFAULT_PORT else why
    for port in range(DEFAULT_PORT, DEFAULT_PORT + _SPARE_PORTS):
        with suppress(_PortTakenError):
            listening = open_port(host, port)
            # If it cannot be written, the next start searches again.
            with suppress(OSError):
                memory.write_text(f"{port}\n", "utf-8")
            return listening, f"Another program has port {usual}, so cardd uses {port} from now on."
    raise ListenError(f"Ports {DEFAULT_PORT} to {port} are all in use. Choose another with --port.")


def open_port(host: str | None, port: int) -> socket.socket:
    """The listening socket. With no host it serves IPv4 and IPv6 alike, on one port."""
    try:
        if host is None:
            both = socket.has_dualstack_ipv6()
            family = socket.AF_INET6 if both else socket.AF_INET
            return socket.create_server(
                ("", port), family=family, backlog=_BACKLOG, dualstack_ipv6=both
            )
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (socket.gaierror, UnicodeError):
        raise ListenError(f"Cannot listen on {host}: there is no such host.") from None
    except OSError as error:
        if error.errno in _TAKEN:
            raise _PortTakenError(
                f"Port {port} is already in use. Choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise ListenError(f"Cannot listen on {host or 'port'} {port}: {reason}.") from None


def with_port(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def reachable_at(listening: socket.socket) -> list[str]:
    """The addresses that a friend could type, with the default route's first."""
    address = listening.getsockname()[0]
    if address not in ("0.0.0.0", "::"):
        return [address]
    own = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    outward = [ip for ip in own if isinstance(ip, str) and not is_loopback(ip)]
    routed = _default_route_address()
    # An adapter that got no lease gives itself one of 169.254.
    outward.sort(key=lambda ip: (ip != routed, ip.startswith("169.254.")))
    return outward or ["127.0.0.1"]


def _default_route_address() -> str | None:
    """Our address on the default route. Connecting by UDP looks that up, and sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as unsent:
        unsent.connect(_FAR_AWAY)
        return str(unsent.getsockname()[0])
    return None


async def accept_forever(
    listening: socket.socket, accept: Callable[[trio.abc.Stream, str], None]
) -> None:
    with trio.socket.from_stdlib_socket(listening) as port:
        while True:
            try:
                client, (address, *_) = await port.accept()
            except OSError as error:
                if error.errno != errno.ECONNABORTED:
                    log.error("Cannot accept a connection: %s", error.strerror)
                    await trio.sleep(_PAUSE_AFTER_FAILED_ACCEPT)
                continue
            with suppress(OSError):
                client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
                for name, value in _KEEPALIVE.items():
                    if hasattr(socket, name):
                        client.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
            accept(trio.SocketStream(client), address)
