"""Announces the server on the local network, by multicast DNS."""

import logging
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager

import trio

from cardd.protocol.discovery import SERVICE_TYPE
from cardd.protocol.messages import DEFAULT_PORT
from cardd.protocol.text import clean
from cardd.server.net.access import is_loopback

log = logging.getLogger(__name__)

# A DNS label holds 63 bytes, and a port and the number that settles a clash may follow.
_NAME_BYTES = 48
_SECONDS_BETWEEN_LOOKS = 2.0


@asynccontextmanager
async def announcing(
    addresses: Callable[[], Sequence[str]], port: int, *, tls: bool, password: bool
) -> AsyncIterator[None]:
    """Announces the server at the addresses that it has at the time. A failure is only logged."""
    properties = {"tls": str(int(tls)), "password": str(int(password))}
    stop = threading.Event()

    def outward() -> dict[str, bool]:
        return {one: _can_multicast_from(one) for one in addresses() if not is_loopback(one)}

    def keep_announcing() -> None:
        while not stop.is_set():
            now = outward()
            with ExitStack() as announcement:
                if now:
                    _announce(announcement, list(filter(now.get, now)), port, properties)
                while not stop.wait(_SECONDS_BETWEEN_LOOKS) and outward() == now:
                    pass

    thread = threading.Thread(target=keep_announcing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(thread.join)


def _announce(until: ExitStack, usable: list[str], port: int, properties: dict[str, str]) -> None:
    # Imported on this thread, so that the server's start does not wait for it.
    import zeroconf

    # It would log a traceback for each interface that comes and goes.
    logging.getLogger("zeroconf").propagate = False
    if not usable:
        _log_failure("there is no IPv4 network with multicast")
        return
    try:
        service = zeroconf.ServiceInfo(
            SERVICE_TYPE,
            f"{_own_name(port)}.{SERVICE_TYPE}",
            port=port,
            properties=properties,
            parsed_addresses=usable,
            # The computer's own host name belongs to the system's responder, and may be a twin's.
            server=f"cardd-{secrets.token_hex(6)}.local.",
        )
        # Closing it says goodbye.
        responder = until.enter_context(zeroconf.Zeroconf(interfaces=usable))
        responder.register_service(service, allow_name_change=True)
        log.info('Announced on the local network as "%s".', service.get_name())
    except (OSError, zeroconf.Error) as error:
        _log_failure(getattr(error, "strerror", None) or type(error).__name__)


def _log_failure(reason: str) -> None:
    log.warning("Cannot announce this server: %s. Friends must type its address.", reason)


def _can_multicast_from(address: str) -> bool:
    """Whether mDNS can be sent from the address. Connecting tests that, and sends nothing."""
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(address))
            probe.connect(("224.0.0.251", 5353))
    except OSError:
        return False
    return True


def _own_name(port: int) -> str:
    """The name to announce: the computer's, with the port to tell its servers apart."""
    computer = clean(socket.gethostname()).partition(".")[0]
    name = computer.encode()[:_NAME_BYTES].decode(errors="ignore") or "cardd"
    return name if port == DEFAULT_PORT else f"{name} ({port})"
