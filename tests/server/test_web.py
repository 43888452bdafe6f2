"""HTTP and WebSocket on the game's port, spoken here by h11 and wsproto as clients."""

import base64
import hashlib
import re
import ssl
import urllib.request

import msgpack
import pytest
import trio
import wsproto
from wsproto import events

from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import read_scene
from cardd.server.net.site import Site
from cardd.server.net.websocket import WebSocketStream
from support.cardd_process import CarddProcess
from support.wire import serving

HOST = "games.test:7000"


@pytest.fixture
async def web(tmp_path):
    async with serving(tmp_path, site=Site("https://proxy.test")) as server:
        yield server


async def fetch(server, line, *headers, host=HOST):
    stream = server.connect().stream
    await stream.send_all(
        "\r\n".join([f"{line} HTTP/1.1", f"Host: {host}", *headers, "", ""]).encode()
    )
    head, _, body = b"".join([bytes(data) async for data in stream]).partition(b"\r\n\r\n")
    return int(head.split()[1]), head.decode(), body.decode()


class Socket:
    def __init__(self, server):
        self.stream = server.connect().stream
        self.state = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)

    async def open(self, origin=None):
        extra = [(b"Origin", origin.encode())] if origin else []
        await self.send(events.Request(HOST, "/ws", extra_headers=extra))
        return isinstance(await self.event(), events.AcceptConnection)

    async def send(self, event):
        await self.stream.send_all(self.state.send(event))

    async def event(self):
        while (event := next(self.state.events(), None)) is None:
            self.state.receive_data(bytes(await self.stream.receive_some()) or None)
        return event

    async def receive(self):
        return msgpack.unpackb((await self.event()).data)

    async def ask(self, **message):
        await self.send(events.BytesMessage(msgpack.packb(message)))
        return await self.receive()


@pytest.mark.parametrize("path", ["/", "/t/KQ7F", "/?from=qr"])
async def test_the_page_comes_with_a_policy_that_allows_only_itself(web, path):
    status, head, body = await fetch(web, f"GET {path}")
    policy = re.search(r"Content-Security-Policy: (.*)\r", head)[1]
    script = body[body.rindex("<script") :].partition(">")[2].partition("</script>")[0]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert status == 200 and policy.startswith(f"default-src 'none'; script-src 'sha256-{digest}';")
    assert "unsafe" not in policy and "frame-ancestors 'none'" in policy


async def test_other_requests_are_refused_in_http(web):
    assert (await fetch(web, "HEAD /"))[::2] == (200, "")
    assert (await fetch(web, "GET /../pyproject.toml"))[0] == 404
    assert (await fetch(web, "POST /"))[0] == 405
    assert (await fetch(web, "GET /ws"))[0] == 400
    assert (await fetch(web, "GET /", host="a; script-src *"))[0] == 400
    assert (await fetch(web, "GET /", "Cookie: " + "x" * 40_000))[0] == 431
    assert (await fetch(web, "SSH-2.0 is not"))[0] == 400


async def test_without_the_web_there_is_no_page_and_no_socket(server):
    status, _, body = await fetch(server, "GET /")
    assert status == 404 and "cardc" in body
    assert not await Socket(server).open()


@pytest.mark.parametrize(
    ("origin", "admitted"),
    [
        (None, True),
        (f"http://{HOST}", True),
        ("https://proxy.test", True),
        ("http://games.test:8000", False),
        ("http://other.test", False),
        ("null", False),
    ],
)
async def test_only_the_servers_own_page_may_connect(web, origin, admitted):
    assert await Socket(web).open(origin) == admitted


async def test_a_socket_has_the_same_identity_and_limits(web):
    code, ana, _ = await web.table("ana", "bo")
    socket = Socket(web)
    await socket.open()
    welcome = await socket.ask(type="hello", protocol=1, token=ana.welcome["token"])
    assert welcome["rooms"] == [code] and (await ana.next(type="bye"))["code"] == "replaced"

    ping = msgpack.packb({"type": "ping", "id": 7})
    await socket.send(events.BytesMessage(ping[:3], message_finished=False))
    await socket.send(events.Ping(b"between"))
    await socket.send(events.BytesMessage(ping[3:]))
    assert await socket.event() == events.Pong(b"between")
    assert await socket.receive() == {"type": "pong", "id": 7}

    await socket.send(events.TextMessage('{"type": "ping"}'))
    assert (await socket.receive())["code"] == "bad_frame"
    await socket.send(events.BytesMessage(bytes(70_000), message_finished=False))
    assert (await socket.receive())["code"] == "too_large"
    assert isinstance(await socket.event(), events.CloseConnection)


async def test_a_table_shows_its_link_and_a_code_that_fits(tmp_path):
    async with serving(tmp_path, site=Site("https://192.168.100.100:17000")) as server:
        ana = await server.player("ana", scenes=True)
        code = (await ana.do("create", game="holdem", seats=9))["room"]
        assert fits(read_scene(ana.scene), 80, 24)
        await ana.do("typed", text="link")
        shown = to_text(read_scene(ana.scene), 80, 24)
        assert f"https://192.168.100.100:17000/t/{code}" in shown and "██ ▄▄▄▄▄ █" in shown


def test_with_tls_http_is_sent_on_to_https(tmp_path):
    own = ssl.create_default_context()
    own.check_hostname, own.verify_mode = False, ssl.CERT_NONE
    direct = urllib.request.ProxyHandler({})
    opener = urllib.request.build_opener(direct, urllib.request.HTTPSHandler(context=own))
    with (
        CarddProcess(tmp_path, "--tls") as cardd,
        opener.open(f"http://{cardd.address}/t/KQ7F") as reply,
    ):
        assert reply.url == f"https://{cardd.address}/t/KQ7F" and b"<canvas" in reply.read()


HANDSHAKE = ["Connection: Upgrade", "Upgrade: websocket", f"Sec-WebSocket-Key: {'A' * 22}=="]


async def test_a_handshake_is_a_get_and_another_version_is_told_ours(web):
    status, head, _ = await fetch(web, "GET /ws", *HANDSHAKE, "Sec-WebSocket-Version: 8")
    assert status == 426 and "Sec-WebSocket-Version: 13" in head
    with trio.fail_after(5):
        assert (await fetch(web, "HEAD /ws", *HANDSHAKE, "Sec-WebSocket-Version: 13"))[0] == 400


async def test_a_target_may_be_a_whole_url_whose_host_then_counts(web):
    status, head, _ = await fetch(web, "GET http://whole.test:81/t/KQ7F?x")
    assert status == 200 and " ws://whole.test:81 " in head
    assert (await fetch(web, "GET http://whole.test"))[0] == 200
    assert (await fetch(web, "GET http://[/"))[0] == 400


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"\x82\x01x", 1002),  # not masked
        (b"\x81\x81\0\0\0\0\xff", 1007),  # text that is no UTF-8
        (b"\x88\x82\0\0\0\0\x03\xe9", 1001),
    ],
)
async def test_the_closing_frame_says_why(web, sent, code):
    socket = Socket(web)
    await socket.open()
    await socket.stream.send_all(sent)
    assert (await socket.event()).code == code


async def test_a_socket_that_is_slow_to_read_gets_every_message_whole_and_in_order(web):
    """Real sockets are written to directly, and this one takes only a part of some writes."""
    socket = Socket(web)
    socket.stream, theirs = map(trio.SocketStream, trio.socket.socketpair())
    theirs.setsockopt(trio.socket.SOL_SOCKET, trio.socket.SO_SNDBUF, 4096)
    web.service.accept(theirs, "127.0.0.1")
    async with socket.stream:
        await socket.open()
        for size in 10, 30_000, 10, 50_000:
            ids = [f"{number:{size}}" for number in range(3)]
            for id in ids:
                await socket.send(events.BytesMessage(msgpack.packb({"type": "ping", "id": id})))
                await trio.testing.wait_all_tasks_blocked()
            await socket.send(events.Ping(b"between"))
            data, pongs = b"", 0
            expected = b"".join(msgpack.packb({"type": "pong", "id": id}) for id in ids)
            while len(data) < len(expected) or not pongs:
                if isinstance(event := await socket.event(), events.Pong):
                    pongs += 1
                else:
                    data += event.data
            assert data == expected


async def test_a_body_that_is_left_unread_does_not_reset_the_answer(web):
    ours, theirs = map(trio.SocketStream, trio.socket.socketpair())
    web.service.accept(theirs, "127.0.0.1")
    async with ours:
        head = b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n"
        await ours.send_all(head + bytes(1_000_000))
        assert b"".join([data async for data in ours]).startswith(b"HTTP/1.1 405")


async def test_frames_that_make_no_message_still_take_turns(web, monkeypatch):
    socket, order, take = Socket(web), [], WebSocketStream._take
    await socket.open()
    monkeypatch.setattr(WebSocketStream, "_take", lambda *given: order.append("p") or take(*given))
    await socket.stream.send_all(socket.state.send(events.Pong()) * 50)
    while order.count("p") < 50:
        order.append(".")
        await trio.lowlevel.checkpoint()
    assert "ppp" not in "".join(order)
