"""The server's password, the pace of guesses, proxies, and handshakes under the limits."""

import ssl
from contextlib import asynccontextmanager
from ipaddress import ip_network

import pytest
import trio
import trio.testing

from cardd.server.catalog import Catalog
from cardd.server.net.access import Access, ServerPassword
from cardd.server.net.tls import self_made_certificate
from cardd.server.service import open_service
from cardd.server.settings import Settings
from support.wire import Client, Server

LOCKED = Access(ServerPassword("café"))
ANA = {"protocol": 1, "name": "ana", "token": "a" * 32}
BO = {"protocol": 1, "name": "bo"}


@asynccontextmanager
async def guarded(folder, access, **settings):
    """Its clients are on memory streams, so their addresses are only labels."""
    async with open_service(folder, Catalog([]), Settings(**settings), access) as service:
        server = Server(service)
        yield server
        for stream in server.streams:
            stream.send_stream.close()


def over_tls(client):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return Client(trio.SSLStream(client.stream, context, https_compatible=True))


async def test_everyone_needs_the_password_and_a_refusal_takes_no_name(tmp_path):
    async with guarded(tmp_path, LOCKED) as server:
        for given in ({}, {"password": "cafe"}):
            assert (await server.connect().refused("hello", **BO, **given))[0] == "password"
        await server.connect().do("hello", **BO, password="cafe\u0301")
        await server.connect().do("hello", **ANA, password="café")
        assert (await server.connect().refused("hello", **ANA))[0] == "password"


@pytest.mark.parametrize(
    ("guesser", "neighbour"), [("192.0.2.1", "::ffff:192.0.2.1"), ("2001:db8::1", "2001:db8::2")]
)
@pytest.mark.parametrize("guess", [{"password": "no"}, {"password": "café", "claim": "AAAA"}])
async def test_guesses_are_slowed_by_address(tmp_path, mock_clock, guesser, neighbour, guess):
    async with guarded(tmp_path, LOCKED) as server:
        await server.connect().do("hello", **ANA, password="café")
        for _ in range(10):
            code, _ = await server.connect(guesser).refused("hello", **BO, **guess)
            assert code in ("password", "bad_token")
        code, _ = await server.connect(neighbour).refused("hello", **BO, password="café")
        assert code == "rate_limited"
        await server.connect(guesser).do("hello", **ANA, password="café")
        await server.connect("192.0.2.2").do("hello", protocol=1, name="cy", password="café")
        mock_clock.jump(5)
        await server.connect(guesser).do("hello", **BO, password="café")


async def test_a_proxy_is_spared_the_limit_of_an_address(tmp_path):
    access = Access(proxies=(ip_network("192.0.2.0/31"),))
    async with guarded(tmp_path, access, max_per_address=1) as server:
        for address in ("::ffff:192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"):
            await server.connect(address).sync()
        assert (await server.connect("192.0.2.2").next(type="bye"))["code"] == "limit"


async def test_a_stalled_handshake_holds_a_place_until_the_hello_timeout(tmp_path, mock_clock):
    access = Access(certificate=self_made_certificate(tmp_path))
    async with guarded(tmp_path, access, max_connections=1) as server:
        stalled = server.connect()
        await stalled.stream.send_all(b"\x16\x03")
        one_too_many = over_tls(server.connect())
        await one_too_many.send("ping")
        assert (await one_too_many.next(type="bye"))["code"] == "limit"
        mock_clock.jump(10)
        assert not await stalled.read()
        await trio.testing.wait_all_tasks_blocked()

        late = server.connect()
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(9)
        late = over_tls(late)
        await late.sync()
        mock_clock.jump(1)
        assert (await late.next(type="bye"))["code"] == "timeout"


async def test_plain_and_broken_clients_of_a_tls_server(tmp_path, caplog):
    async with guarded(tmp_path, Access(certificate=self_made_certificate(tmp_path))) as server:
        plain, broken = server.connect(), server.connect()
        await plain.send("hello", **BO)
        assert (await plain.next(type="bye"))["code"] == "tls"
        await broken.stream.send_all(b"\x16" + bytes(100))
        assert not await broken.read()
        await over_tls(server.connect()).do("hello", **BO)
    assert not caplog.records
