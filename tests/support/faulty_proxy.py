"""A bad network on loopback: it splits what it carries at any byte, and cuts or stalls on cue."""

import random
import select
import socket
import threading
import time
from collections import Counter
from contextlib import suppress


class Proxy:
    """A TCP proxy in front of `server`. `faults` counts those that have struck."""

    host = "127.0.0.1"

    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server((self.host, 0))
        self.port = self._listener.getsockname()[1]
        self.address = f"{self.host}:{self.port}"
        self.faults = Counter()
        self.due = None
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=self._accept, daemon=True)]

    def __enter__(self):
        self._threads[0].start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        for thread in self._threads:
            thread.join(30)
        self._listener.close()

    def plan(self, fault, after, upward=False):
        """A `cut` or a `stall`, once so many more bytes have gone to the client, or from it."""
        self.due = fault, after, upward

    def _accept(self):
        while not self._closed.is_set():
            if select.select([self._listener], [], [], 0.1)[0]:
                client = self._listener.accept()[0]
                self._threads.append(threading.Thread(target=self._carry, args=[client]))
                self._threads[-1].start()

    def _carry(self, client):
        address = self._server.host, self._server.port
        with client, suppress(OSError), socket.create_connection(address, 30) as server:
            for end in (client, server):
                end.settimeout(30)
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while not self._closed.is_set():
                for source in select.select([client, server], [], [], 0.1)[0]:
                    data = source.recv(random.choice((1, 2, 3, random.randint(1, 4000))))
                    if not data:
                        return
                    fault, passing = self._judge(len(data), upward=source is client)
                    (server if source is client else client).sendall(data[:passing])
                    if fault == "stall":
                        self._closed.wait()
                    if fault:
                        return
                    time.sleep(0.0002)

    def _judge(self, size, upward):
        """The fault that strikes within these bytes, if any, and how many of them pass."""
        if not self.due or self.due[2] != upward:
            return None, size
        fault, after, _ = self.due
        if after >= size:
            self.due = fault, after - size, upward
            return None, size
        self.due = None
        self.faults[fault] += 1
        return fault, after
