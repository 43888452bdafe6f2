"""The port that a server takes, its keepalive, and the address in each client's links."""

import socket

import msgpack
import pytest
import trio
import wsproto
from wsproto import events

from cardd.server.net import listener
from cardd.server.net.site import Site
from support.wire import serving


def test_a_taken_port_gives_way_to_a_free_one_which_is_remembered(tmp_path, monkeypatch):
    def start():
        listening, note = listener.open_usual_port("127.0.0.1", tmp_path)
        with listening:
            return listening.getsockname()[1], note

    with socket.create_server(("127.0.0.1", 0)) as other:
        usual = other.getsockname()[1]
        monkeypatch.setattr(listener, "DEFAULT_PORT", usual)
        port, note = start()
        assert port > usual and f"port {usual}, so cardd uses {port}" in note
        monkeypatch.setattr(listener, "_SPARE_PORTS", 1)
        assert start()[0] == port
        (tmp_path / "cardd.port").write_text("99999999")
        with pytest.raises(listener.ListenError, match="all in use"):
            start()


async def test_keepalive_is_set_by_the_name_that_macos_has(monkeypatch, nursery):
    idle = getattr(socket, "TCP_KEEPIDLE", None) or socket.TCP_KEEPALIVE
    monkeypatch.delattr(socket, "TCP_KEEPIDLE", raising=False)
    monkeypatch.setattr(socket, "TCP_KEEPALIVE", idle, raising=False)
    accepted, streams = trio.open_memory_channel(1)
    port = listener.open_port("127.0.0.1", 0)
    address = port.getsockname()
    nursery.start_soon(listener.accept_forever, port, lambda one, _: accepted.send_nowait(one))
    async with await trio.open_tcp_stream(*address), await streams.receive() as stream:
        assert stream.getsockopt(socket.IPPROTO_TCP, idle) == 60


async def link_shown_to(server, host):
    """The address in a table's link, for a browser on a stream in memory."""
    stream, ends = server.connect().stream, wsproto.WSConnection(wsproto.ConnectionType.CLIENT)

    async def next_event():
        while (event := next(ends.events(), None)) is None:
            ends.receive_data(bytes(await stream.receive_some()))
        return event

    origin = [(b"Origin", f"http://{host}".encode())]
    await stream.send_all(ends.send(events.Request(host, "/ws", extra_headers=origin)))
    await next_event()
    for request in (
        {"type": "hello", "protocol": 1, "name": "ana", "token": "a" * 32, "scenes": True},
        {"type": "create", "game": "holdem", "seats": 9},
        {"type": "typed", "text": "link", "id": "last"},
    ):
        await stream.send_all(ends.send(events.BytesMessage(msgpack.packb(request))))
    while (message := msgpack.unpackb((await next_event()).data)).get("id") != "last":
        scene = message
    return str(scene).partition("A QR code for ")[2].partition("/t/")[0]


async def test_a_browsers_links_have_the_address_that_it_came_by_if_others_can_use_it(tmp_path):
    site = Site("http://192.0.2.1:7000", fixed=False)
    async with serving(tmp_path, site=site) as server:
        for host in ("198.51.100.4:7000", "den.local:81", "[2001:db8::1]:7000"):
            assert await link_shown_to(server, host) == f"http://{host}"
        for host in ("localhost:7000", "127.0.0.1:7000", "[::1]:7000", "0.0.0.0:7000"):
            assert await link_shown_to(server, host) == site.url
        site.fixed = True
        assert await link_shown_to(server, "den.local:81") == site.url
