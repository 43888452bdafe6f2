"""Three real servers on one PostgreSQL, and a plain TCP balancer in front of them."""

import itertools
import re
import select
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

import pytest

from support.cardd_process import CarddProcess


class GroupServer(CarddProcess):
    frozen = _listens = False

    @property
    def is_up(self):
        return self._listens and self.process.poll() is None and not self.frozen

    def start(self):
        self._listens = False
        super().start()
        self._listens = True
        return self

    @contextmanager
    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        self.frozen = True
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)
            self.frozen = False

    def rooms_owned(self):
        with ExitStack() as stack:
            http = HTTPConnection(self.host, self.port, timeout=60)
            stack.callback(http.close)
            http.request("GET", "/metrics")
            text = http.getresponse().read().decode()
        return int(float(re.search(r'cardd_rooms\{role="owner"\} (\S+)', text)[1]))


class Balancer:
    """A round-robin TCP balancer. As if by a health check, it cuts links to a frozen server."""

    host, frozen, is_up = "127.0.0.1", False, True

    def __init__(self, servers):
        self._in_turn = itertools.cycle(servers)
        self._listener = socket.create_server((self.host, 0))
        self.port = self._listener.getsockname()[1]
        self.address = f"{self.host}:{self.port}"
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=self._accept, daemon=True)]
        self._threads[0].start()

    def close(self):
        self._closed.set()
        for thread in self._threads:
            thread.join(30)
        self._listener.close()

    def _accept(self):
        while not self._closed.is_set():
            if select.select([self._listener], [], [], 0.1)[0]:
                client = self._listener.accept()[0]
                server = next((s for s in itertools.islice(self._in_turn, 3) if s.is_up), None)
                if server is None:
                    client.close()
                    continue
                thread = threading.Thread(target=self._carry, args=[client, server], daemon=True)
                self._threads.append(thread)
                thread.start()

    def _carry(self, client, server):
        address = server.host, server.port
        with client, suppress(OSError), socket.create_connection(address, 30) as far:
            for end in (client, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while not (self._closed.is_set() or server.frozen):
                for source in select.select([client, far], [], [], 0.1)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    (far if source is client else client).sendall(data)


class ServerGroup:
    def __init__(self, folder, url):
        self.url, self.servers = url, []
        for name in "abc":
            (folder / name).mkdir()
            self.servers.append(GroupServer(folder / name, "--db", url))
        self.balancer = Balancer(self.servers)
        self._numbers = itertools.count()

    def name(self, stem):
        """A player's name that no earlier test has used."""
        return f"{stem}{next(self._numbers)}"

    def start(self):
        """Starts all the servers that are down, at the same moment."""
        with ThreadPoolExecutor() as pool:
            list(
                pool.map(GroupServer.start, [server for server in self.servers if not server.is_up])
            )

    def close(self):
        self.balancer.close()
        for server in self.servers:
            if server.is_up:
                server.stop(kill=True)

    def logs(self):
        return "".join(server.log.read_text() for server in self.servers)


@pytest.fixture(scope="module")
def module_group(cluster, tmp_path_factory):
    group = ServerGroup(tmp_path_factory.mktemp("group"), cluster.new_database())
    yield group
    group.close()


@pytest.fixture
def group(module_group, cluster):
    """The three servers, all up. Import `module_group` and `cluster` with it."""
    module_group.start()
    yield module_group
    if not cluster.running:
        cluster.start()
    logs = module_group.logs()
    for server in module_group.servers:
        server.log.write_text("")
    assert "Traceback" not in logs and cluster.password not in logs, logs
