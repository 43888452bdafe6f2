"""The server's certificate: the host's own, or those that it makes and keeps.

Clients pin a self-made certificate, so theirs never changes. Browsers want one that names their
address and lasts no more than 825 days, so they get another on the same key when that one won't do.
"""

import logging
import re
import socket
import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cardd.server.files import BROWSER_CERTIFICATE_FILE, CERTIFICATE_FILE, private_draft

if TYPE_CHECKING:
    from cryptography import x509

log = logging.getLogger(__name__)

_LIFETIME = timedelta(days=800)
_RENEW_BEFORE = timedelta(days=30)
_MOST_ADDRESSES = 32
_DNS_NAME = re.compile(r"[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*")


class CertificateError(Exception):
    pass


class Certificate(NamedTuple):
    """`for_browser` gives the context for a browser that came to one of our IP addresses."""

    context: ssl.SSLContext
    fingerprint: str
    for_browser: Callable[[str], ssl.SSLContext] | None = None


def load_certificate(chain: Path, key: Path | None) -> Certificate:
    """Reads a certificate from PEM files. Without `key`, the key is in `chain` too."""
    # Slow to import, and most servers have no TLS.
    from cryptography import x509
    from cryptography.hazmat.primitives.hashes import SHA256

    key = key or chain
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)

    def refuse_to_ask() -> str:
        raise CertificateError(f"The key in {key} is encrypted. Give one that is not.")

    try:
        own = x509.load_pem_x509_certificate(chain.read_bytes())
        key.open("rb").close()  # OpenSSL would not say which file it cannot read.
        context.load_cert_chain(chain, key, refuse_to_ask)
    except ssl.SSLError as error:
        cause = f" ({error.reason.lower().replace('_', ' ')})" if error.reason else ""
        raise CertificateError(f"{key} holds no usable PEM key for {chain}{cause}.") from None
    except OSError as error:
        raise CertificateError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ValueError:
        raise CertificateError(f"{chain} holds no PEM certificate.") from None
    return Certificate(context, own.fingerprint(SHA256()).hex(":").upper())


def self_made_certificate(folder: Path, hosts: Iterable[str] = ()) -> Certificate:
    """The self-signed certificate in the data folder, which is made at the first call.

    `hosts` are the names and addresses that it is for, beside the computer's own name.
    """
    path, hosts = folder / CERTIFICATE_FILE, list(hosts)
    try:
        if not path.exists():
            key = _new_key()
            with private_draft(path) as draft:
                draft.write_bytes(key + _new_certificate(key, hosts))
    except OSError as error:
        raise CertificateError(f"Cannot write {path}: {error.strerror}.") from None
    pinned = load_certificate(path, None)
    return pinned._replace(for_browser=_BrowserCertificate(folder, pinned.context, hosts).context)


class _BrowserCertificate:
    """The certificate for browsers. It changes only if it must, as each change warns them anew."""

    def __init__(self, folder: Path, pinned: ssl.SSLContext, hosts: list[str]) -> None:
        self._key, self._path = folder / CERTIFICATE_FILE, folder / BROWSER_CERTIFICATE_FILE
        self._context, self._hosts = pinned, hosts
        self._certificate = _read(self._key)
        # One that is damaged, or of another key, is replaced when it is needed.
        with suppress(CertificateError):
            self._load()

    def context(self, address: str) -> ssl.SSLContext:
        # Unless it is the host's own from an authority, which was put in that file.
        if self._certificate.issuer.rfc4514_string() == "CN=cardd" and not self._suits(address):
            hosts = [address, *self._hosts, *_hosts_of(self._certificate)]
            try:
                with private_draft(self._path, overwrite=True) as draft:
                    draft.write_bytes(_new_certificate(self._key.read_bytes(), hosts))
                self._load()
            except (OSError, ValueError, CertificateError) as error:
                log.warning("Cannot renew the certificate for browsers: %s", error)
        return self._context

    def _load(self) -> None:
        self._context = load_certificate(self._path, self._key).context
        self._certificate = _read(self._path)

    def _suits(self, address: str) -> bool:
        start, end = self._certificate.not_valid_before_utc, self._certificate.not_valid_after_utc
        in_date = end - start <= _LIFETIME and start <= datetime.now(UTC) < end - _RENEW_BEFORE
        # Addresses come and go, so only the one in use counts.
        needed = {address, *(host for host in self._hosts if _is_dns_name(host))} - {""}
        return in_date and needed <= set(_hosts_of(self._certificate))


def _read(path: Path) -> "x509.Certificate":
    from cryptography import x509

    return x509.load_pem_x509_certificate(path.read_bytes())


def _hosts_of(certificate: "x509.Certificate") -> list[str]:
    from cryptography import x509

    with suppress(x509.ExtensionNotFound):
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
        return [str(name.value) for name in names.value]
    return []


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_dns_name(host: str) -> bool:
    return bool(_DNS_NAME.fullmatch(host)) and not _is_address(host)


def _new_key() -> bytes:
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def _new_certificate(key_pem: bytes, hosts: list[str]) -> bytes:
    """A certificate within Apple's rules: SHA-2, the hosts' names, server use and a short life."""
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

    key = load_pem_private_key(key_pem, None)
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise CertificateError("its key is not one that cardd made")
    computer = socket.gethostname().partition(".")[0].lower()
    hosts = list(dict.fromkeys(["localhost", computer, f"{computer}.local", *hosts]))
    names = [
        *(x509.DNSName(host) for host in hosts if _is_dns_name(host)),
        *[x509.IPAddress(ip_address(host)) for host in hosts if _is_address(host)][
            :_MOST_ADDRESSES
        ],
    ]
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "cardd")])
    yesterday = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(yesterday)
        .not_valid_after(yesterday + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .sign(key, SHA256())
    )
    return certificate.public_bytes(Encoding.PEM)
