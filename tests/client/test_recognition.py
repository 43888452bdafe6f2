"""A name follows its server to a new address, and no other server is given its token."""

import hashlib
import hmac
import json

import pytest
import trio

from cardd.client.errors import RefusedError
from cardd.client.net.address import Address
from cardd.client.net.identities import data_folder, identity_for
from cardd.client.net.link import connect
from cardd.protocol.frames import FrameReader, pack, unpack_from_client
from cardd.server.catalog import Catalog
from cardd.server.net.access import Access
from cardd.server.net.tls import self_made_certificate
from cardd.server.service import open_service
from cardd.server.settings import Settings
from support.wire import Client

TOKEN = "t" * 40


class Port:
    """An address on loopback, at which `handler` can be changed. It keeps all that clients send."""

    async def open(self, nursery, handler):
        self.handler, self.heard = handler, b""
        listeners = await nursery.start(trio.serve_listeners, self._serve, await self._listen())
        self.address = Address(*listeners[0].socket.getsockname())
        return self

    async def _listen(self):
        return await trio.open_tcp_listeners(0, host="127.0.0.1")

    async def _serve(self, stream):
        await self.handler(self, stream)


def served_by(service):
    async def handler(_, stream):
        service.accept(stream, "127.0.0.1")
        await trio.sleep_forever()

    return handler


def relayed_to(address):
    async def copy(port, source, sink):
        try:
            async for data in source:
                port.heard += data
                await sink.send_all(data)
            await sink.send_eof()
        except trio.BrokenResourceError:
            pass

    async def handler(port, stream):
        async with await trio.open_tcp_stream(*address) as far, trio.open_nursery() as nursery:
            nursery.start_soon(copy, port, stream, far)
            nursery.start_soon(copy, port, far, stream)

    return handler


def answering(pong):
    """A mock that welcomes anyone, and makes its answer to a challenge with `pong`."""

    async def handler(port, stream):
        reader = FrameReader(1 << 16)
        async for data in stream:
            port.heard += data
            reader.feed(data)
            for message in map(unpack_from_client, iter(reader.next_body, None)):
                answer = {"type": "pong" if message["type"] == "ping" else "welcome"}
                if "challenge" in message:
                    answer |= await pong(message["challenge"])
                await stream.send_all(pack(answer))

    return handler


@pytest.fixture(params=["plain"])
async def service(request, tmp_path):
    access = Access(certificate=self_made_certificate(tmp_path) if request.param == "tls" else None)
    async with open_service(tmp_path, Catalog([]), Settings(), access) as opened:
        yield opened


@pytest.fixture
async def home(nursery, service):
    return await Port().open(nursery, served_by(service))


async def log_in(port, name="Ana"):
    """Gives the token that is then saved for the address."""
    link = await connect(port.address, identity_for(port.address.key, name), scenes=False)
    await link.aclose()
    return identity_for(port.address.key, name).token


async def ask(address, challenge):
    async with await trio.open_tcp_stream(*address) as stream:
        return await Client(stream).do("ping", challenge=challenge)


@pytest.mark.parametrize("service", ["plain", "tls"], indirect=True)
async def test_a_name_follows_the_server_to_a_new_address(nursery, service, home):
    tokens = [await log_in(home, name) for name in ("Ana", "Bo")]
    moved = await Port().open(nursery, served_by(service))
    assert [await log_in(moved, name) for name in ("ANA", "Bo")] == tokens
    saved = (data_folder() / "identities.jsonl").read_bytes()
    await log_in(moved)
    assert (data_folder() / "identities.jsonl").read_bytes() == saved


async def test_so_does_one_that_the_last_release_saved(service, home):
    await service.lobby.store.players.add("Ana", TOKEN)
    data_folder().mkdir(parents=True)
    line = {"server": "192.0.2.9:7000", "name": "Ana", "token": TOKEN}
    (data_folder() / "identities.jsonl").write_text(json.dumps(line) + "\n")
    assert await log_in(home) == TOKEN


@pytest.mark.parametrize("same_address", [False, True])
@pytest.mark.parametrize("trick", ["silence", "echo", "pass on", "change endpoint"])
async def test_a_server_that_only_claims_to_know_gets_another_token(
    nursery, service, home, trick, same_address
):
    async def pong(challenge):
        if trick == "silence":
            return {}
        if trick == "echo":
            return {"direct": True, "proof": challenge["proofs"][-1]}
        if trick == "change endpoint":
            challenge["endpoint"] = str(real.address)
        return await ask(real.address, challenge)

    token = await log_in(home)
    real = await Port().open(nursery, served_by(service))
    other = home if same_address else await Port().open(nursery, None)
    other.handler = answering(pong)
    await log_in(other)
    assert b"hello" in other.heard and token.encode() not in other.heard
    assert await log_in(real) == token


async def test_two_servers_that_take_turns_at_an_address_each_keep_their_player(
    service, home, tmp_path_factory
):
    first = await log_in(home)
    async with open_service(tmp_path_factory.mktemp("other"), Catalog([]), Settings()) as other:
        for turn in (other, service, other):
            home.handler = served_by(turn)
            await log_in(home)
        assert await other.lobby.store.players.name(first) is None


async def test_a_relay_is_not_taken_for_the_server_but_its_own_players_stay(nursery, home):
    token = await log_in(home)
    relay = await Port().open(nursery, relayed_to(home.address))
    with pytest.raises(RefusedError, match="taken"):
        await log_in(relay)
    assert token.encode() not in relay.heard
    assert await log_in(relay, "Bo") == await log_in(relay, "Bo")


@pytest.mark.parametrize("service", ["tls"], indirect=True)
async def test_with_tls_a_name_follows_through_a_proxy(nursery, home):
    token = await log_in(home)
    assert await log_in(await Port().open(nursery, relayed_to(home.address))) == token


async def test_the_proofs_are_as_documented_and_a_stranger_learns_nothing(service, home):
    def mac(side, token):
        key = hashlib.sha256(token.encode()).digest()
        return hmac.new(key, f"{side} {home.address} once".encode(), "sha256").hexdigest()

    async def answer(name, token):
        challenge = {"name": name, "nonce": "once", "endpoint": str(home.address)}
        pong = await ask(home.address, challenge | {"proofs": [mac("client", token)]})
        return pong["direct"], pong.get("proof")

    await service.lobby.store.players.add("Ana", TOKEN)
    assert await answer("ana", TOKEN) == (True, mac("server", TOKEN))
    assert await answer("Ana", "x" * 40) == await answer("No\0body", TOKEN) == (True, None)
