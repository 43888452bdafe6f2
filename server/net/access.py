"""Access control: hashed passwords, the server's proxies, and the rate limit on guesses."""

import hashlib
import hmac
import secrets
import unicodedata
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.server.net.rate_limit import RateLimit
from cardd.server.net.tls import Certificate

_SALT_BYTES = 16
# One thread of its own, so that guesses take neither every core nor the threads that bots think in.
_HASHING = trio.CapacityLimiter(1)


class ServerPassword:
    """The server's password, as a salted hash.

    The hash never leaves memory, so it can be a quick one that no flood of hellos can load.
    """

    def __init__(self, password: str) -> None:
        self._salt = secrets.token_bytes(_SALT_BYTES)
        self._hashed = self._hash(password)

    def matches(self, given: str) -> bool:
        return hmac.compare_digest(self._hash(given), self._hashed)

    def _hash(self, password: str) -> bytes:
        return hmac.digest(self._salt, _as_bytes(password), "sha256")


async def hash_password(password: str) -> bytes:
    """The salt and scrypt hash of a table's password, to be stored. Empty for no password."""
    return await _hash(password, secrets.token_bytes(_SALT_BYTES)) if password else b""


async def is_right(password: str, hashed: bytes) -> bool:
    return hmac.compare_digest(await _hash(password, hashed[:_SALT_BYTES]), hashed)


async def _hash(password: str, salt: bytes) -> bytes:
    data = _as_bytes(password)
    return salt + await trio.to_thread.run_sync(
        lambda: hashlib.scrypt(data, salt=salt, n=1 << 14, r=8, p=1, dklen=32), limiter=_HASHING
    )


def _as_bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password.strip()).encode()


_GUESSES_A_SECOND = 0.2
_GUESSES_AT_ONCE = 10
_GUESSERS_REMEMBERED = 10_000


@dataclass(frozen=True)
class Access:
    """The host's password, certificate and proxies."""

    password: ServerPassword | None = None
    certificate: Certificate | None = None
    proxies: tuple[IPv4Network | IPv6Network, ...] = ()

    def is_shared(self, address: str) -> bool:
        """Whether the address is loopback or a proxy, and so may bring any number of clients."""
        parsed = _parse(address)
        return parsed.is_loopback or any(parsed in proxy for proxy in self.proxies)


class Guard:
    """Slows guesses at the password and at claim codes, over all of an address's connections."""

    def __init__(self, password: ServerPassword | None) -> None:
        self._password = password
        self._guesses: dict[tuple[bytes, bool], RateLimit] = {}

    def check_password(self, given: str | None, address: str, known: bool) -> None:
        """Refuses a wrong or missing password.

        `known` players are counted apart, so a stranger at their address cannot bar them.
        """
        if self._password is None:
            return
        if not given:
            raise RefusalError("This server has a password.", Code.PASSWORD)
        guesses = self._guesses_left(address, known)
        if not self._password.matches(given):
            guesses.spend()
            raise RefusalError("That is not this server's password.", Code.PASSWORD)

    def count_claim(self, address: str) -> None:
        self._guesses_left(address, known=False).spend()

    def _guesses_left(self, address: str, known: bool) -> RateLimit:
        """The address's rate limit. Once it is spent, right and wrong guesses are refused alike."""
        # One machine can have a whole /64 of IPv6 addresses.
        key = _parse(address).packed[:8], known
        guesses = self._guesses.pop(key, None)
        guesses = guesses or RateLimit(_GUESSES_A_SECOND, _GUESSES_AT_ONCE, "guesses")
        self._guesses[key] = guesses
        if len(self._guesses) > _GUESSERS_REMEMBERED:
            del self._guesses[next(iter(self._guesses))]
        if guesses.refusal():
            raise RefusalError(
                "Too many wrong passwords or codes came from your address. "
                f"Try again in {1 / _GUESSES_A_SECOND:g} seconds.",
                Code.RATE_LIMITED,
            )
        return guesses


def is_loopback(address: str) -> bool:
    return _parse(address).is_loopback


def _parse(address: str) -> IPv4Address | IPv6Address:
    parsed = ip_address(address)
    return (parsed.ipv4_mapped or parsed) if isinstance(parsed, IPv6Address) else parsed
