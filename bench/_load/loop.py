"""One selector for every connection, and tables that make one move at a time."""

import resource
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Self

import click

Address = tuple[str, int]

PATIENCE = 60.0
"""Seconds to wait for anything, before the bench fails."""

_TABLES_A_WAVE = 20


class LoadError(click.ClickException):
    """A server refused a move, fell silent or did not start, so there is no figure."""


class Loop:
    """The load generator's event loop."""

    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        self.ready: list[LoadTable] = []
        """The tables that owe a move, and may have become able to make it."""
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = 1 << 14 if most == resource.RLIM_INFINITY else most
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for key in self.selector.get_map().values():
            key.data.socket.close()
        self.selector.close()

    def step(self, timeout: float = 0.05) -> None:
        """Reads all that has come, and then sends the moves that are owed."""
        for key, _ in self.selector.select(0 if self.ready else timeout):
            key.data.read()
        ready, self.ready = self.ready, []
        for table in ready:
            table.move()

    def run_until(self, done: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            self.step()
            if time.monotonic() > deadline:
                raise LoadError(f"Waited {PATIENCE:g} s in vain for {what}.")


class Link:
    """A connection. It only ever sends a little, so its socket may block."""

    def __init__(self, loop: Loop, address: Address) -> None:
        try:
            self.socket = socket.create_connection(address, PATIENCE)
        except OSError as error:
            raise LoadError(f"Cannot connect to port {address[1]}: {error}") from error
        self.socket.settimeout(None)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.send: Callable[[bytes], object] = self.socket.sendall
        self.bytes_read = 0
        self._rest = b""
        loop.selector.register(self.socket, selectors.EVENT_READ, self)

    def read(self) -> None:
        try:
            data = self.socket.recv(1 << 16)
        except ConnectionError:
            data = b""
        if not data:
            raise LoadError("The server closed a connection.")
        self.bytes_read += len(data)
        data = self._rest + data
        self._rest = data[self.consume(data) :]

    def consume(self, data: bytes) -> int:
        """Handles the whole messages at the start of `data`, and says where they end."""
        raise NotImplementedError


class Load:
    """Tables of one kind, and the count of what their server has accepted."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.tables: list[LoadTable] = []
        self._in_turn = cycle(self.tables)
        self.moves = self.requests = self.in_flight = 0
        self.flat_out = False
        """Whether a table moves again as soon as it can."""
        self.times: list[tuple[float, float, float]] = []
        """For each request that had a time: when it was due, sent and answered."""

    def add_tables(self, count: int, seat_players: "Callable[[LoadTable], object]") -> None:
        """Seats new tables in waves, so that the server's backlog does not overflow."""
        for first in range(0, count, _TABLES_A_WAVE):
            wave = [LoadTable(self) for _ in range(min(_TABLES_A_WAVE, count - first))]
            for table in wave:
                seat_players(table)
            self._wait_for_play(wave)

    def _wait_for_play(self, tables: "Sequence[LoadTable]") -> None:
        self.loop.run_until(lambda: all(t.deciding and not t.absent for t in tables), "play")

    def play(self, seconds: float, enough: Callable[[], bool] = lambda: False) -> int:
        """Plays flat out. It ends with every move answered, and gives their number."""
        before, end = self.moves, time.monotonic() + seconds
        self.flat_out = True
        self.loop.ready += self.tables
        self.loop.step()
        while time.monotonic() < end and not enough():
            self.loop.step()
        self.flat_out = False
        self.settle()
        return self.moves - before

    def play_on_schedule(
        self, seconds: float, rate: int, each_second: Callable[[], None] = lambda: None
    ) -> list[float]:
        """An open loop: `rate` moves a second fall due, table by table, whatever the server does.

        Gives how late the generator noticed each of those times. What is still unsent at
        the last of them is never made.
        """
        tables, clock, lags = self._in_turn, time.monotonic, list[float]()
        start = clock()
        self.times.clear()
        for count in range(round(seconds * rate)):
            due = start + count / rate
            while (now := clock()) < due:
                self.loop.step(due - now)
            lags.append(now - due)
            table = next(tables)
            table.due.append(due)
            table.move()
            if count % _TABLES_A_WAVE == 0:
                # Even a generator that has fallen behind must read.
                self.loop.step(0)
            if (count + 1) % rate == 0:
                each_second()
        for table in self.tables:
            table.drop_unsent()
        self.settle()
        return lags

    def settle(self) -> None:
        """Waits until each table's last move is answered, and its next player has heard of it."""
        self.loop.run_until(
            lambda: not self.in_flight and all(table.deciding for table in self.tables),
            "the answer to a move",
        )


class LoadTable:
    """One table under load. Each of `deciding` sends one player's next request."""

    def __init__(self, load: Load) -> None:
        self.load, self.number = load, len(load.tables)
        load.tables.append(self)
        self.room = ""
        self.players: list[Link] = []
        self.absent = 0
        self.deciding: deque[Callable[[], None]] = deque()
        self.due: list[float] = []
        """The times of the scheduled moves that are not yet answered."""
        self._sent: float | None = None

    def offer(self, decide: Callable[[], None]) -> None:
        self.deciding.append(decide)
        self.load.loop.ready.append(self)

    def withdraw(self, decide: Callable[[], None]) -> None:
        if decide in self.deciding:
            self.deciding.remove(decide)

    def move(self) -> None:
        if self._sent is None and self.deciding and (self.load.flat_out or self.due):
            self.load.in_flight += 1
            self._sent = time.monotonic() if self.due else 0.0
            self.deciding.popleft()()

    def drop_unsent(self) -> None:
        del self.due[self._sent is not None :]

    def accepted(self, moved: bool = True) -> None:
        """Counts an answer. A request that has not `moved` was a step towards a move, or late."""
        if self._sent is None:
            raise LoadError("The server accepted a move that was not sent.")
        load = self.load
        load.in_flight -= 1
        load.requests += 1
        load.moves += moved
        if self._sent:
            due = self.due.pop(0) if moved else self.due[0]
            load.times.append((due, self._sent, time.monotonic()))
        self._sent = None
        load.loop.ready.append(self)
