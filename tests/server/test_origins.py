"""A page may open the WebSocket only under a name that no other site can point at the server."""

import pytest

from cardd.server.net.site import Site
from support.wire import serving

REQUEST = (
    "GET /ws HTTP/1.1\r\nHost: {host}\r\n{origin}Connection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)


@pytest.fixture
async def status(tmp_path):
    """Asks over a stream in memory: no name is looked up."""

    async def ask(host, scheme="http"):
        stream = server.connect().stream
        origin = f"Origin: {scheme}://{host}\r\n" if scheme else ""
        await stream.send_all(REQUEST.format(host=host, origin=origin).encode())
        return int((await stream.receive_some()).split()[1])

    async with serving(tmp_path, site=Site("http://Games.example:7000")) as server:
        yield ask


async def test_addresses_local_names_and_the_hosts_own_url_are_let_in(status):
    hosts = "192.0.2.7:7000", "[2001:db8::1]:7000", "localhost:7000", "den", "Den.LOCAL:7000"
    hosts += "den.local.:7000", "den.lan", "den.home.arpa", "den.fritz.box", "games.example:7000"
    assert [host for host in hosts if await status(host) != 101] == []


async def test_another_public_name_is_refused(status):
    hosts = "other.example:7000", "den.local.other.example", "192.0.2.7.other.example:7000"
    hosts += "other.example.:7000", "other.notlocal", "games.example.other.example:7000"
    assert [host for host in hosts if await status(host) != 403] == []


async def test_any_name_will_do_with_tls_and_for_a_program(status):
    assert await status("other.example", "https") == await status("other.example", None) == 101
