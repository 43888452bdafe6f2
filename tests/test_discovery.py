"""Finding and following a server, between network namespaces that no packet can leave."""

import os
import queue
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import zeroconf

from support.cardc_process import CardcProcess, cardc
from support.cardd_process import SCRIPTS, CarddProcess
from support.namespaces import Network

SERVICE = "_cardd._tcp.local."
NAME = socket.gethostname().partition(".")[0][:48]
PATIENCE = 60

# Each of these waits for multicast DNS, which takes seconds.
pytestmark = pytest.mark.slow


@pytest.fixture
def network():
    with Network() as made:
        yield made


@pytest.fixture
def serve(network, tmp_path_factory):
    def start(computer, *flags, host=None, port=7000, logs="Announced"):
        server = CarddProcess(tmp_path_factory.mktemp("server"), *flags)
        server.host, server.port = host or computer.address, port
        with computer.entered():
            network.enter_context(server)
        deadline = time.monotonic() + PATIENCE
        while logs not in server.log.read_text():
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.05)
        return server

    return start


def connect(computer, *arguments, **settings):
    with computer.entered():
        return cardc("connect", *arguments, "--name", "Ana", **settings)


@contextmanager
def responder(computer):
    with computer.entered(), zeroconf.Zeroconf(interfaces=[computer.address]) as made:
        yield made


def assert_gives_up(done, words):
    assert done.returncode == 1
    assert re.fullmatch(f"cardc: .*{words}.* Give an address: .*\n", done.stderr)


def test_two_people_find_the_server_and_play_a_whole_game(network, serve):
    here, there = network.computer(), network.computer()
    serve(here, host="0.0.0.0")
    with here.entered():
        ana = network.enter_context(CardcProcess("connect", "--name", "Ana"))
    with there.entered():
        bo = network.enter_context(CardcProcess("connect", "--name", "Bo"))
    for client in (ana, bo):
        assert client.read_until("Joining", "address") == f"Joining {NAME} at 192.0.2.1:7000."
    ana.type("texas", "seats 2", "bots 0", "hands 1", "create")
    bo.type("join " + re.search(r"table (\w{4})", ana.read_until(" · table "))[1])
    for client in (ana, bo):
        client.read_until("You were dealt")
        client.type("c", "c", "c", "c")
    for client in (ana, bo):
        client.read_until("Final standings")


def test_two_servers_of_one_name_are_listed_and_one_is_chosen(network, serve):
    serve(network.computer())
    second = serve(network.computer(), "--tls", "--password", "open sesame")
    assert second.log.read_text().count(f'"{NAME}-2"') == 1
    guest = network.computer()
    done = connect(guest, typed="\n2\n", CARDC_PASSWORD="open sesame")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[1:4] == [
        "Found 2 servers.",
        f"  1. {NAME} at 192.0.2.1:7000",
        f"  2. {NAME}-2 at 192.0.2.2:7000, with TLS, needs a password",
    ]
    assert "192.0.2.2:7000 uses TLS" in done.stdout
    assert "Lobby · Ana" in done.stdout
    done = connect(guest, typed="3\n")
    assert (done.returncode, done.stderr) == (1, 'cardc: No server has the number "3".\n')


def test_a_found_server_is_told_a_secret_only_once_it_is_chosen(network, serve):
    serve(network.computer(), "--password", "open sesame")
    guest = network.computer()
    assert_gives_up(connect(guest, CARDC_PASSWORD="open sesame"), "told your password")
    assert_gives_up(connect(guest, "--claim", "ABCD"), "told your claim code")
    assert "Lobby · Ana" in connect(guest, typed="1\n", CARDC_PASSWORD="open sesame").stdout


@contextmanager
def plain_cardd(computer):
    """`cardd` with no flags. It gives a function that reads on to a line with some text."""
    with computer.entered():
        server = subprocess.Popen([SCRIPTS / "cardd"], stdout=subprocess.PIPE, text=True)
    with server:
        try:
            yield lambda text: next(line.strip() for line in server.stdout if text in line)
        finally:
            server.terminate()


def test_with_port_7000_taken_the_next_is_used_from_then_on(network):
    here = network.computer()
    with here.entered(), socket.create_server(("", 7000)), plain_cardd(here) as line_with:
        assert line_with("") == "cardd listening on 0.0.0.0:7001"
        assert line_with("") == "Another program has port 7000, so cardd uses 7001 from now on."
        assert line_with("") == "Friends join, with: cardc connect 192.0.2.1:7001"
    with plain_cardd(here) as line_with:
        assert line_with("") == "cardd listening on 0.0.0.0:7001"
        assert "as last time" in line_with("")


def test_the_default_routes_address_comes_first(network):
    here = network.computer()
    here.ip("link add wifi up type bridge")
    here.ip("address add 198.51.100.5/24 dev wifi")
    here.ip("route add default via 198.51.100.1")
    with plain_cardd(here) as line_with:
        assert line_with("browser") == "In a browser: http://198.51.100.5:7000"


def test_an_address_that_comes_late_or_changes_is_followed_and_so_is_a_name(network):
    here, guest = network.computer(), network.computer()
    here.ip("address flush dev eth0")
    with plain_cardd(here) as line_with:
        assert line_with("browser") == "In a browser: http://127.0.0.1:7000"
        for address in ("192.0.2.50", "192.0.2.51"):
            here.ip("address flush dev eth0")
            here.ip(f"address add {address}/24 dev eth0")
            assert line_with(f"//{address}") == f"In a browser: http://{address}:7000"
            deadline = time.monotonic() + PATIENCE
            while "Joining" not in (done := connect(guest, typed="texas\ncreate\nlink\n")).stdout:
                assert time.monotonic() < deadline, done.stdout
            assert "Lobby · Ana" in done.stdout
            assert f"http://{address}:7000/t/" in done.stdout


def test_a_games_flag_works_with_and_without_a_host(network, serve, tmp_path):
    server, guest = serve(network.computer(), port=7001), network.computer()
    (decks := tmp_path / "mine.json").write_text("{")
    for host in ([], [server.address]):
        done = connect(guest, *host, "--decks", decks)
        assert done.returncode == 1
        assert done.stderr.startswith(f"cardc: {decks}: ")
        assert (f"Joining {NAME} (7001) at {server.address}." in done.stdout) == (not host)


def test_a_server_that_keeps_quiet_is_reached_by_its_address(network, serve):
    server = serve(network.computer(), "--no-announce", logs="")
    done = connect(network.computer(), typed=f"{server.address}\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "No server was found.\nThe server's address:\n" in done.stdout
    assert "Lobby · Ana" in done.stdout


def test_a_server_on_loopback_announces_nothing(network, serve):
    computer = network.computer()
    server = serve(computer, host="127.0.0.1", logs="")
    assert_gives_up(connect(computer), "No server was found")
    with computer.entered(), socket.socket(type=socket.SOCK_DGRAM) as only_user:
        only_user.bind(("", 5353))
    assert "nnounce" not in server.log.read_text()


def test_a_server_keeps_to_the_interface_that_it_listens_on(network, serve):
    computer = network.computer()
    add_container_bridge(computer)
    serve(computer, host="172.17.0.1")
    assert_gives_up(connect(network.computer()), "No server was found")


def add_container_bridge(computer):
    computer.ip("link add containers up type bridge")
    computer.ip("address add 172.17.0.1/16 dev containers")


def test_an_address_that_both_computers_have_is_passed_over(network, serve):
    here, there = network.computer(), network.computer()
    for computer in (here, there):
        add_container_bridge(computer)
    serve(here, host="0.0.0.0")
    assert "Lobby · Ana" in connect(there).stdout


def test_with_no_network_there_is_no_multicast(network):
    assert_gives_up(connect(network.lone_computer()), "multicast is not available")


def test_a_person_is_asked_again_after_a_slip(network):
    keyboard, terminal = os.openpty()
    for end in (keyboard, terminal):
        network.callback(os.close, end)
    with network.lone_computer().entered(), CardcProcess("connect", stdin=terminal) as client:
        os.write(keyboard, b"two words\n127.0.0.1:7001\n")
        client.read_until('"two words" is not an address')
        assert "127.0.0.1:7001 refused the connection" in client.stderr.read()


def test_ctrl_c_ends_the_search(network):
    with network.computer().entered(), CardcProcess("connect") as client:
        client.read_until("Looking for servers")
        client.send_signal(signal.SIGINT)
        assert (client.wait(), client.stderr.read()) == (130, "")


def test_with_no_multicast_route_both_ends_say_so_and_go_on(network, serve):
    computer = network.computer()
    computer.ip("link set eth0 down")
    server = serve(computer, host="0.0.0.0", logs="Cannot announce")
    done = connect(computer, typed="127.0.0.1\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "multicast is not available" in done.stdout
    assert "Lobby · Ana" in done.stdout
    assert server.stop() == 0
    assert server.log.read_text().count("nnounce") == 1
    assert "Traceback" not in server.log.read_text()


def test_a_server_says_goodbye(network, serve):
    server, changes = serve(network.computer()), queue.Queue()
    with responder(network.computer()) as watcher:
        browser = zeroconf.ServiceBrowser(
            watcher, SERVICE, [lambda state_change, **_: changes.put(state_change.name)]
        )
        assert changes.get(timeout=PATIENCE) == "Added"
        assert server.stop() == 0
        while changes.get(timeout=PATIENCE) != "Removed":
            pass
        browser.cancel()


def test_announcements_are_not_trusted(network):
    stranger, guest = network.computer(), network.computer()
    announced = [
        ("a\u202eb\x9b2J", stranger.address, 7000),
        ("w" * 60, stranger.address, 7001),
        ("escape", stranger.address, 7002),
        ("your own", "127.0.0.1", 7000),
        ("no port", stranger.address, 0),
    ]
    with responder(stranger) as mock:
        for number, (name, host, port) in enumerate(announced):
            service = zeroconf.ServiceInfo(
                SERVICE,
                f"{name}.{SERVICE}",
                port,
                parsed_addresses=[host],
                server=f"{number}.local.",
            )
            # The constructor refuses ASCII controls.
            service.name = service.name.replace("escape", "\x1b[2J")
            mock.registry.async_add(service)
        done = connect(guest)
    assert done.stdout.splitlines()[1:4] == [
        "Found 2 servers.",
        "  1. ab2J at 192.0.2.1:7000",
        f"  2. {'w' * 39}… at 192.0.2.1:7001",
    ]
    assert_gives_up(done, "Found 2 servers")


def test_neither_end_loads_zeroconf_until_it_is_wanted():
    modules = "sys, cardd.client.connect_and_play, cardd.server.net.discovery"
    code = f"import {modules}; print(*sys.modules)"
    assert (
        "zeroconf" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
