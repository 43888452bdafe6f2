"""A server's address, as people type it."""

import ipaddress
import re
from typing import NamedTuple

from cardd.protocol.messages import DEFAULT_PORT
from cardd.protocol.text import quote

_HOST_AND_PORT = re.compile(r"(?:\[(?P<ipv6>[^]]+)\]|(?P<host>[\w.-]+))(?::(?P<port>.*))?")
_THIS_MACHINE = frozenset({"localhost", "127.0.0.1", "::1"})


class Address(NamedTuple):
    """A server's host and port."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def key(self) -> str:
        """What tokens are saved under: the same for the usual spellings of one address."""
        host = self.host.lower()
        return str(Address("localhost" if host in _THIS_MACHINE else host, self.port))


def parse_address(text: str) -> Address:
    """Reads `HOST`, `HOST:PORT`, an IPv6 address or `[IPV6]:PORT`, or raises `ValueError`."""
    text = text.strip()
    if _is_ipv6(text):
        return Address(text, DEFAULT_PORT)
    match = _HOST_AND_PORT.fullmatch(text)
    if not match or "//" in text or (match["ipv6"] and not _is_ipv6(match["ipv6"])):
        raise ValueError(f"{quote(text)} is not an address. Give HOST, HOST:PORT or [IPV6]:PORT.")
    port = str(DEFAULT_PORT) if match["port"] is None else match["port"]
    if not re.fullmatch("[0-9]{1,5}", port) or not 0 < int(port) < 65536:
        raise ValueError(f"The port must be a number from 1 to 65535, not {quote(port)}.")
    return Address(match["ipv6"] or match["host"], int(port))


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return False
    return text.isprintable()
