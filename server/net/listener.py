"""The TCP port: opening it, accepting clients, and saying where it can be reached."""

import errno
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress

import ifaddr
import trio

from cardd.server.net.access import is_loopback

log = logging.getLogger(__name__)

_BACKLOG = 4096
_PAUSE_AFTER_FAILED_ACCEPT = 0.5
# A dead peer is noticed after about two minutes, and not after the system's two hours.
_KEEPALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPINTVL": 15, "TCP_KEEPCNT": 4}


class ListenError(Exception):
    pass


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
        if error.errno == errno.EADDRINUSE:
            raise ListenError(
                f"Port {port} is already in use. Choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise ListenError(f"Cannot listen on {host or 'port'} {port}: {reason}.") from None


def with_port(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def reachable_at(listening: socket.socket) -> list[str]:
    """The addresses that a friend could type."""
    address = listening.getsockname()[0]
    if address not in ("0.0.0.0", "::"):
        return [address]
    own = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    return [ip for ip in own if isinstance(ip, str) and not is_loopback(ip)] or ["127.0.0.1"]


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
