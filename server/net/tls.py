"""The server's certificate: the host's own, or one that it makes and keeps."""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cardd.server.files import CERTIFICATE_FILE, private_draft

# Clients pin it, so its end would only lock them out.
_LIFETIME = timedelta(days=36_500)


class CertificateError(Exception):
    pass


class Certificate(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str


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


def self_made_certificate(folder: Path) -> Certificate:
    """The self-signed certificate in the data folder, which is made at the first call."""
    path = folder / CERTIFICATE_FILE
    try:
        if not path.exists():
            with private_draft(path) as draft:
                draft.write_bytes(_new_key_and_certificate())
    except OSError as error:
        raise CertificateError(f"Cannot write {path}: {error.strerror}.") from None
    return load_certificate(path, None)


def _new_key_and_certificate() -> bytes:
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "cardd")])
    yesterday = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(yesterday)
        .not_valid_after(yesterday + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, SHA256())
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return secret + certificate.public_bytes(Encoding.PEM)
