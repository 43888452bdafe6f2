"""The self-made certificates: one that clients pin, and one within Apple's rules for browsers."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trio
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from cardd.server.catalog import Catalog
from cardd.server.net import tls
from cardd.server.net.access import Access
from cardd.server.service import open_service
from cardd.server.settings import Settings


def write_as_the_last_release_did(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
    name = x509.Name.from_rfc4514_string("CN=cardd")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=36_500))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, SHA256())
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "tls.pem").write_bytes(secret + certificate.public_bytes(Encoding.PEM))
    return certificate


async def shown(folder, *hosts, browser=True, trusting=None):
    """Starts a server on loopback, and gives the certificate that a client is shown."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if trusting:
        context.load_verify_locations(cadata=trusting.public_bytes(Encoding.DER))
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if browser:
        context.set_alpn_protocols(["h2", "http/1.1"])
    access = Access(certificate=tls.self_made_certificate(folder, hosts))
    [listener] = await trio.open_tcp_listeners(0, host="127.0.0.1")
    async with listener, open_service(folder, Catalog([]), Settings(), access) as service:
        async with await trio.open_tcp_stream(*listener.socket.getsockname()) as tcp:
            service.accept(await listener.accept(), "127.0.0.1")
            stream = trio.SSLStream(tcp, context, server_hostname="127.0.0.1")
            await stream.do_handshake()
        return x509.load_der_x509_certificate(stream.getpeercert(binary_form=True))


def names(certificate):
    found = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
    return {str(name.value) for name in found.value}


def assert_apple_allows(certificate):
    """By "Requirements for trusted certificates in iOS 13 and macOS 10.15"."""
    usage = certificate.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value
    assert [oid.dotted_string for oid in usage] == ["1.3.6.1.5.5.7.3.1"]
    assert (certificate.not_valid_after_utc - certificate.not_valid_before_utc).days <= 825
    assert certificate.signature_hash_algorithm.name == "sha256"
    assert {"localhost", "127.0.0.1"} <= names(certificate)


async def test_a_new_server_shows_everyone_one_certificate(tmp_path):
    hosts = "127.0.0.1", "games.example", "", "not a name"
    first = await shown(tmp_path, *hosts)
    assert_apple_allows(first)
    assert "games.example" in names(first)
    assert await shown(tmp_path, *hosts, browser=False, trusting=first) == first
    assert await shown(tmp_path, "192.0.2.7") == first


async def test_an_old_certificate_stays_for_pins_and_browsers_get_one_on_its_key(tmp_path):
    pinned = write_as_the_last_release_did(tmp_path)
    renewed = await shown(tmp_path)
    assert_apple_allows(renewed)
    assert renewed.public_key() == pinned.public_key()
    assert await shown(tmp_path, trusting=renewed) == renewed
    assert await shown(tmp_path, browser=False) == pinned


async def test_a_new_address_is_added_to_the_old(tmp_path):
    pinned = await shown(tmp_path, "192.0.2.7", browser=False)
    assert {"127.0.0.1", "192.0.2.7"} <= names(await shown(tmp_path))
    assert await shown(tmp_path, browser=False) == pinned


@pytest.mark.parametrize("days", [790, -3])
async def test_one_that_is_ending_or_was_made_by_a_wrong_clock_is_renewed(
    tmp_path, monkeypatch, days
):
    class Then(datetime):
        @staticmethod
        def now(zone):
            return datetime.now(zone) - timedelta(days=days)

    with monkeypatch.context() as patch:
        patch.setattr(tls, "datetime", Then)
        old = await shown(tmp_path, "127.0.0.1")
    renewed = await shown(tmp_path)
    assert renewed != old and await shown(tmp_path, trusting=renewed) == renewed


async def test_a_damaged_one_is_replaced_if_it_can_be(tmp_path, caplog):
    pinned, file = write_as_the_last_release_did(tmp_path), tmp_path / "tls-browsers.pem"
    file.mkdir()
    assert await shown(tmp_path) == pinned and "Cannot renew" in caplog.text
    file.rmdir()
    file.write_text("junk")
    assert_apple_allows(await shown(tmp_path))
