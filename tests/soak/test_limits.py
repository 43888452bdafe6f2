"""Each limit refuses, at a real server under a cap on memory, which then serves on."""

import resource
import socket
import sys
from contextlib import ExitStack, contextmanager

import msgpack
import pytest

from support.cardd_process import CarddProcess
from support.needs import need
from support.tcp_client import TcpClient, play_on, wait_until

_SPARE_MEMORY = 192 << 20


@pytest.fixture
def capped(tmp_path, monkeypatch):
    need(sys.platform == "linux", "only Linux can cap another process's memory")
    # Or each thread reserves 64 MiB of addresses that it does not use.
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")

    @contextmanager
    def start(*flags):
        with CarddProcess(tmp_path, *flags) as server:
            with open(f"/proc/{server.process.pid}/statm") as sizes:  # noqa: PTH123
                cap = int(sizes.read().split()[0]) * resource.getpagesize() + _SPARE_MEMORY
            resource.prlimit(server.process.pid, resource.RLIMIT_AS, (cap, cap))
            yield server
            with TcpClient(server, "Afterwards") as player:
                player.do("create", game="memory", bots=["easy"])
        assert "Traceback" not in server.log.read_text()

    return start


def refuses(answer, code, words):
    assert (answer.get("code"), words in answer.get("message", "")) == (code, True), answer


def test_what_is_too_large_is_refused(capped, count):
    def sent(body):
        ana.socket.sendall(len(body).to_bytes(4, "big") + body)
        return ana.next(type="error")

    ping = b"\x82" + b"".join(map(msgpack.packb, ("type", "ping", "x")))
    with capped() as server:
        for number in range(count(1, 200)):
            for size in (64 * 1024 + 1, 2**32 - 1):
                with TcpClient(server) as stranger:
                    stranger.socket.sendall(size.to_bytes(4, "big"))
                    refuses(stranger.next(type="bye"), "too_large", "65,536")
            with TcpClient(server) as stranger:
                refuses(stranger.ask("hello", protocol=1, name="n" * 25), "bad_name", "24")
            with TcpClient(server, f"Ana {number}") as ana:
                for depth in (17, 60_000):
                    refuses(sent(ping + b"\x91" * depth + b"\0"), "bad_frame", "16")
                refuses(sent(ping + msgpack.packb([0] * 1025)), "bad_frame", "1,024")
                for huge in (b"\xdd", b"\xdf", b"\xdb", b"\xc6", b"\xc9"):
                    refuses(sent(ping + huge + b"\xff" * 4), "bad_frame", "")
                room = ana.do("create", game="memory")["room"]
                ana.do("chat", room=room, text="c" * 500)
                refuses(ana.ask("chat", room=room, text="c" * 501), "limit", "500")
                large = {"name": "n" * 49 * 1024}
                for brought in ({"options": {"scenario": large}}, {"setup": {"decks": large}}):
                    refuses(ana.ask("create", game="pikcards", **brought), "limit", "48 KiB")


def test_what_is_too_many_is_refused(capped):
    def first_refusal(type, most, **fields):
        answers = (ana.ask(type, **fields) for _ in range(most))
        return next(answer for answer in answers if answer["type"] == "error")

    with capped() as server, TcpClient(server, "Ana") as ana:
        rooms = [ana.do("create", game="memory")["room"] for _ in range(64)]
        refuses(ana.ask("create", game="memory"), "limit", "64")
        refuses(first_refusal("chat", 100, room=rooms[0], text="hi"), "rate_limited", "chat")
        refuses(first_refusal("ping", 20_000), "rate_limited", "100")


def test_connections_are_limited(capped, count):
    most = count(20, 900)
    with capped("--max-connections", str(most), "--hello-timeout", "600") as server:
        with ExitStack() as stack:
            clients = [stack.enter_context(TcpClient(server)) for _ in range(most + 1)]
            clients[-1].send("ping")
            refuses(clients.pop().next(type="bye"), "limit", str(most))
            for one in clients:
                one.socket.sendall((64 * 1024).to_bytes(4, "big") + bytes(64 * 1024 - 1))
            for one in clients:
                one.socket.sendall(b"\0")
                one.next(type="error", code="bad_frame")
        wait_until(lambda: is_let_in(server))


def test_silences_are_limited(capped):
    with capped("--hello-timeout", "0.3") as server, TcpClient(server) as stranger:
        refuses(stranger.next(type="bye"), "timeout", "0.3 seconds")
    with capped("--silence-timeout", "0.3") as server, TcpClient(server, "Ana", scenes=True) as ana:
        refuses(ana.next(type="bye"), "timeout", "0.3 seconds")


def is_let_in(server):
    with TcpClient(server) as stranger:
        stranger.send("ping")
        return stranger.read()["type"] == "pong"


def test_a_spectator_that_never_reads_is_dropped_and_the_table_plays_on(capped, count, chance):
    # The system's own buffers fill first, and may hold megabytes.
    flags = count(("--max-unsent", "65536"), ())
    with (
        capped(*flags, "--request-rate", "1000000") as server,
        TcpClient(server, "Ana") as ana,
        TcpClient(server, "Bo") as bo,
        TcpClient(server, "Cy", receive_buffer=1024) as cy,
    ):
        options = {"pairs": 26}
        for _ in range(400):
            room = ana.do("create", game="memory", options=options, seats=2, clock=False)["room"]
            cy.send("join", room=room, watch=True)
            bo.do("join", room=room)
            for _ in range(100):
                over = play_on([ana, bo], chance, 100)
                dropped = "unsent" in server.log.read_text()
                if over or dropped:
                    break
            if dropped:
                break
        assert dropped
        seq = ana.look()["seq"]
        assert play_on([ana, bo], chance, 20) or ana.update["seq"] >= seq + 20
        cy.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        with pytest.raises(ConnectionError):
            for _ in range(100_000):
                cy.read()
