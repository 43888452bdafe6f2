"""Whatever keeps cardc from a server is said in one line."""

import errno
import socket
import subprocess
import sys

import pytest
import trio

from cardd.client.errors import LinkError
from cardd.client.net import link
from cardd.client.net.address import Address
from cardd.client.net.identities import identity_for
from cardd.protocol.frames import pack
from support.cardc_process import cardc, first_is_quick
from support.mock_server import mock_server, scene


def assert_fails(done, status, words):
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    assert done.stderr.startswith("cardc: ")
    assert words in done.stderr


def answers(data):
    def script(peer):
        peer.expect("hello" if b"welcome" in data else "ping")
        peer.link.sendall(data)

    return script


@pytest.mark.parametrize(
    ("data", "words"),
    first_is_quick(
        [
            (b"HTTP/1.1 400 Bad Request\r\n\r\n", "is a web server"),
            (b"SSH-2.0-OpenSSH_9.2\r\n", "is an SSH server"),
            (b"\x15\x03\x01\x00\x02\x02\x46", "does not speak the cardd protocol"),
            (b"\x00\x00\x00\x02\xc1\xc1", "does not speak the cardd protocol"),
            (b"\x00\x00", "does not speak the cardd protocol"),
            (b"", "hung up without a word"),
            (
                pack({"type": "error", "code": "unsupported", "message": "Too\x1b[2J old."}),
                "Too[2J old",
            ),
            (pack({"type": "bye", "code": "limit", "message": "The server is full."}), "is full"),
            (pack({"type": "welcome"}) + pack({"type": "scene"}), "cannot read"),
        ]
    ),
)
def test_a_server_that_speaks_something_else(data, words):
    with mock_server(answers(data)) as address:
        assert_fails(cardc("connect", address, "--name", "Ana"), 1, words)


def test_a_refused_port_is_reported_before_a_name_is_asked_for():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = Address(*unheard.getsockname())
        done = cardc("connect", address)
    assert_fails(done, 1, f"{address} refused the connection")
    assert done.stdout == ""


async def test_a_silent_server(monkeypatch):
    monkeypatch.setattr(link, "GREETING_SECONDS", 0.1)
    with (
        mock_server(lambda peer: peer.waits()) as address,
        pytest.raises(LinkError, match="said nothing"),
    ):
        await link.connect(address, identity_for("a", "Ana"), scenes=True)


def among_attempts(error):
    whole = OSError("all attempts failed")
    whole.__cause__ = ExceptionGroup("attempts", [error])
    return whole


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (socket.gaierror(socket.EAI_NONAME, "unknown"), "Cannot find a host named localhost"),
        (UnicodeError("label too long"), "Cannot find a host named localhost"),
        (among_attempts(OSError(errno.EHOSTUNREACH, "")), "Cannot reach .*: No route to host"),
        (None, "Cannot reach .*: no answer in 5 seconds"),
    ],
)
async def test_a_host_that_cannot_be_reached(error, words, monkeypatch, autojump_clock):
    async def network(host, port):
        if error:
            raise error
        await trio.sleep_forever()

    monkeypatch.setattr(trio, "open_tcp_stream", network)
    with pytest.raises(LinkError, match=words):
        await link.dial(Address("localhost", 7000), "localhost:7000")


@pytest.mark.parametrize(
    ("arguments", "words"),
    first_is_quick(
        [
            (["connect", "localhost", "twice"], "Unexpected argument: twice"),
            (["connect", "localhost:http"], "port must be"),
            (["play", "holdem", "-o", "hands"], "KEY=VALUE"),
            (["play", "--seats", "3"], "need a GAME"),
            (["dance"], "dance"),
        ]
    ),
)
def test_usage_errors(arguments, words):
    assert_fails(cardc(*arguments), 2, words)


@pytest.mark.slow
def test_no_name_at_all():
    with mock_server(lambda peer: peer.is_only_probed()) as address:
        assert_fails(cardc("connect", address, typed="\n"), 1, "No name was given")


@pytest.mark.slow
def test_a_script_whose_name_is_taken_does_not_offer_its_moves_as_names():
    def script(peer):
        peer.refuse(peer.expect("hello"), "name_taken", "Ana is taken.")

    with mock_server(script) as address:
        assert_fails(cardc("connect", address, typed="fold\n", CARDC_NAME="Ana"), 1, "is taken")


@pytest.mark.slow
def test_a_replaced_client_says_so():
    def script(peer):
        peer.welcome(scene())
        peer.expect("typed")
        peer.send({"type": "bye", "code": "replaced", "message": "You connected elsewhere."})

    with mock_server(script) as address:
        assert_fails(cardc("connect", address, "--name", "Ana", typed="x\n"), 1, "elsewhere")


def test_help_loads_nothing_slow():
    code = "import sys, cardd.client.cli as cli; sys.argv[1:] = ['--help']; cli.main(); "
    code += "print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "Usage:" in words
    assert not {"trio", "curses", "msgspec", "wcwidth", "cardd.core"} & set(words)
