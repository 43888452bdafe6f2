"""Plays every game on several servers while they fail, and then checks the stored moves."""

import itertools
import random
import select
import threading
import time
from collections import defaultdict
from concurrent.futures import Future

import msgpack

from cardd.client.bot import BotError, play_many
from support.postgres import sql
from support.tcp_client import PATIENCE, TABLES, TcpClient, wait_until

_SECONDS_TO_THINK = 0.03


class SeatRecord:
    """All that one seat, or a spectator, sent and was told in one game, over any connections."""

    def __init__(self, table, seat, room):
        self.table, self.seat, self.room = table, seat, room
        self.acknowledged, self.events = [], []
        self.turn, self.unanswered, self.over = 0, None, False
        self.update = None

    @property
    def is_done(self):
        return not self.unanswered and (self.over or self.table.checker.enough.is_set())

    def follow(self, client):
        while not self.is_done:
            client.attempt(self._follow)

    def _follow(self, client):
        client.ask("join", room=self.room, since=len(self.events), watch=self.seat is None)
        if self.unanswered:
            self.table.checker.sent_again += 1
            self._act(client)
        while not self.is_done:
            self._on_message(client, client.read())

    def _on_message(self, client, message):
        if message.get("type") == "ok":
            self.acknowledged.append(self.unanswered)
            self.unanswered = None
            self.table.progress += 1
        elif message.get("type") == "update" and message["room"] == self.room:
            self.events += message["events"]
            assert message["seq"] == len(self.events), "an event was lost or told twice"
            assert message["seat"] == self.seat
            self.over, self.update = message["status"] == "over", message
        else:
            return
        update = self.update
        if update and update["legal"] and update["turn"] > self.turn and not self.unanswered:
            self.turn, self.unanswered = update["turn"], random.choice(update["legal"])
            time.sleep(_SECONDS_TO_THINK)
            self._act(client)

    def _act(self, client):
        client.link.send("act", id="act", room=self.room, turn=self.turn, action=self.unanswered)

    def check(self, moves):
        bit = 1 if self.seat is None else 2 << self.seat
        told = [event for *_, told in moves for event, to in told if to & bit]
        assert self.events == (told if self.over else told[: len(self.events)])
        if self.seat is not None:
            assert [action for seat, action, _ in moves if seat == self.seat] == self.acknowledged


class ReconnectingClient:
    """A player who connects to the first of its servers that is up.

    A `patient` one waits for a frozen server. The others leave their last move in its socket.
    """

    def __init__(self, checker, servers, patient=False):
        self.checker, self.name = checker, checker.group.name("guest")
        self.servers, self.patient = servers, patient
        self.link = self.server = None

    def attempt(self, action):
        """What `action` gives, or None if the link was lost."""
        try:
            if self.link is None:
                self.server = wait_until(lambda: next((s for s in self.servers if s.is_up), None))
                self.link = TcpClient(self.server)
                self.ask("hello", protocol=1, name=self.name, token=self.name.ljust(32, "."))
            return action(self)
        except ConnectionError:
            self.checker.lost_links.append(self.server)
            self.close()
            time.sleep(0.05)
            return None

    def ask(self, type, **fields):
        self.link.send(type, id=type, **fields)
        while (answer := self.read()).get("id") != type:
            pass
        return answer

    def read(self):
        """The next message, or an empty one if none comes for a moment."""
        assert time.monotonic() < self.checker.deadline, f"{self.name} waits in vain"
        if not select.select([self.link.socket], [], [], 0.1)[0]:
            if self.server.frozen and not self.patient:
                raise ConnectionError("frozen")
            return {}
        message = self.link.read()
        if message["type"] == "error" and message["code"] == "storage":
            raise ConnectionError("no database")
        assert message["type"] != "error", message
        assert message["type"] != "bye" or message["code"] == "shutdown", message
        return message

    def close(self):
        if self.link:
            self.link.close()
        self.link = None


class BusyTable:
    """Two players and a spectator, each through another server, at one game after another."""

    def __init__(self, checker, game, entries):
        self.checker, self.game, self.progress = checker, game, 0
        self.clients = [ReconnectingClient(checker, entries[n:] + entries[:n]) for n in range(2)]
        self._spectator_servers = entries[2:] + entries[:2]

    def play(self):
        try:
            for number in itertools.count():
                if self.checker.enough.is_set():
                    return
                self._play_one(str(number))
        finally:
            for client in self.clients:
                client.close()

    def _play_one(self, key):
        table = {"game": self.game, "options": TABLES[self.game], "seats": 2, "clock": False}
        joined = None
        while not joined:
            joined = self.clients[0].attempt(lambda host: host.ask("create", key=key, **table))
        records = [SeatRecord(self, seat, joined["room"]) for seat in (0, 1, None)]
        self.checker.records += records
        # The spectator may be held up, and catches up in its own time.
        self.checker.run(self._watch, records[2])
        second = self.checker.run(records[1].follow, self.clients[1])
        records[0].follow(self.clients[0])
        second.result()

    def _watch(self, record):
        client = ReconnectingClient(self.checker, self._spectator_servers, patient=True)
        try:
            record.follow(client)
        finally:
            client.close()


class LibraryBot:
    """A bot on the ordinary library, which plays house bots through the balancer."""

    def __init__(self, checker):
        self.checker, self.name, self.progress = checker, checker.group.name("bot"), 0
        self.decisions = defaultdict(list)

    def play(self):
        while not self.checker.enough.is_set():
            address = self.checker.group.balancer.address
            try:
                play_many(self._decide, address, name=self.name, game="tricks", bots=["easy"])
            except BotError as error:
                # The library does not try its very first connection again.
                if error.code != "unreachable" or time.monotonic() > self.checker.deadline:
                    raise

    def _decide(self, update):
        self.checker.enough.wait(_SECONDS_TO_THINK)
        self.progress += 1
        self.decisions[update["room"]].append(random.choice(update["legal"]))
        return self.decisions[update["room"]][-1]


class CheckedPlay:
    """A table of each game. On the way out, all that anyone heard is checked."""

    def __init__(self, group):
        self.group, self.enough = group, threading.Event()
        self.deadline = float("inf")
        self.records, self.lost_links, self.sent_again = [], [], 0
        self._running = []
        entries = [*group.servers, group.balancer]
        self.tables = [
            BusyTable(self, game, random.sample(entries, 4) if n > 3 else entries[n:] + entries[:n])
            for n, game in enumerate(TABLES)
        ]
        self.bot = LibraryBot(self)

    def run(self, function, *arguments):
        """Calls it in a daemon thread, since after a failure the library reconnects for ever."""

        def work():
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

        self._running.append(future := Future())
        threading.Thread(target=work, daemon=True).start()
        return future

    def __enter__(self):
        for table in (*self.tables, self.bot):
            self.run(table.play)
        return self

    def seconds_until_all_play_on(self):
        """Waits for three moves at each table, since one or two may have been under way."""
        start, goals = time.monotonic(), {t: t.progress + 3 for t in (*self.tables, self.bot)}

        def all_have_moved():
            for future in self._running:
                if future.done():
                    future.result()
            return all(table.progress >= goal for table, goal in goals.items())

        wait_until(all_have_moved)
        return time.monotonic() - start

    def __exit__(self, failed, *_):
        self.deadline = time.monotonic() + (0 if failed else PATIENCE)
        self.enough.set()
        if not failed:
            for future in self._running:
                future.result(2 * PATIENCE)
            self._check()

    def _check(self):
        stored = defaultdict(list)
        query = "SELECT code, number, record FROM moves ORDER BY code, number"
        for code, number, record in sql(self.group.url, query):
            assert number == len(stored[code])
            stored[code].append(msgpack.unpackb(record))
        for record in self.records:
            record.check(stored[record.room])
        for room, actions in self.bot.decisions.items():
            assert [action for seat, action, _ in stored[room] if seat == 0] == actions
        query = "SELECT code, count(*) FROM results GROUP BY code"
        results = dict(sql(self.group.url, query))
        assert all(results.get(record.room) == 2 for record in self.records if record.over)

    def summary(self):
        moves = sum(len(record.acknowledged) for record in self.records)
        return f"{moves} moves in {len(self.records) // 3} games, {self.sent_again} sent again"
