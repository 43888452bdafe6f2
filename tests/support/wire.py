"""A server inside the test, and clients that speak to it in raw msgpack over memory streams."""

import itertools
from contextlib import asynccontextmanager

import msgpack
import msgspec
import trio
import trio.testing

from cardd.core.games.poker import Holdem
from cardd.protocol.scene import Scene
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.service import open_service
from cardd.server.settings import Settings
from support.guess import GuessGame


def frame(message):
    body = msgpack.packb(message)
    return len(body).to_bytes(4, "big") + body


class Client:
    """`received` holds every byte, and `inbox` the messages that no `next` has taken yet."""

    def __init__(self, stream):
        self.stream = stream
        self.received = bytearray()
        self.inbox = []
        self.update = self.scene = self.welcome = None
        self._read_to = 0
        self._ids = itertools.count(1)

    async def send(self, type, **fields):
        await self.stream.send_all(frame({"type": type, **fields}))

    async def read(self):
        """Moves one more message into the inbox. False at the end of the stream."""
        while True:
            unread = self.received[self._read_to :]
            end = 4 + int.from_bytes(unread[:4], "big")
            if len(unread) >= end:
                break
            data = await self.stream.receive_some()
            if not data:
                return False
            self.received += data
        self._read_to += end
        message = msgpack.unpackb(unread[4:end])
        if message["type"] == "scene":
            msgspec.convert(message, Scene)  # A client would show what does not fit as mere words.
        if message["type"] in ("update", "scene", "welcome"):
            setattr(self, message["type"], message)
        self.inbox.append(message)
        return True

    async def next(self, **fields):
        """Takes the first message with these fields out of the inbox."""
        with trio.fail_after(3600 if _on_mock_clock() else 30):
            while True:
                for message in self.inbox:
                    if all(message.get(name) == value for name, value in fields.items()):
                        self.inbox.remove(message)
                        return message
                assert await self.read(), f"the stream ended before {fields}: {self.inbox[-3:]}"

    async def ask(self, type, **fields):
        id = next(self._ids)
        await self.send(type, id=id, **fields)
        return await self.next(id=id)

    async def do(self, type, **fields):
        """A request that must succeed. All that it caused has been read when this returns."""
        answer = await self.ask(type, **fields)
        assert answer["type"] != "error", answer
        await self.sync()
        return answer

    async def refused(self, type, **fields):
        answer = await self.ask(type, **fields)
        assert answer["type"] == "error", answer
        return answer["code"], answer["message"]

    async def sync(self):
        await self.ask("ping")

    async def act(self, **action):
        await self.sync()
        return await self.do(
            "act", room=self.update["room"], turn=self.update["turn"], action=action
        )

    async def my_turn(self):
        """Waits for a decision or for the end, and gives that update."""
        await self.sync()
        with trio.fail_after(30):
            while not self.update["legal"] and self.update["status"] != "over":
                assert await self.read()
        return self.update

    def take(self, type):
        taken = [message for message in self.inbox if message["type"] == type]
        self.inbox = [message for message in self.inbox if message["type"] != type]
        return taken

    async def close(self):
        await self.stream.aclose()
        await trio.testing.wait_all_tasks_blocked()


def _on_mock_clock():
    return isinstance(trio.lowlevel.current_clock(), trio.testing.MockClock)


_writes_under_way = set()


def _watch_writes(database):
    write_soon = database.write_soon

    def watched(write):
        done, mark = write.done, object()
        _writes_under_way.add(mark)
        write.done = lambda error: (_writes_under_way.remove(mark), done(error))
        write_soon(write)

    database.write_soon = watched


async def settle():
    """Until the server has done all that it can. No task runs while it waits for a slow disk."""
    await trio.testing.wait_all_tasks_blocked()
    while _writes_under_way or trio.testing.active_thread_count():
        await trio.testing.wait_all_tasks_blocked(0.002)


class Server:
    def __init__(self, service):
        self.service = service
        self.streams = []

    def connect(self, address="127.0.0.1", pair=trio.testing.memory_stream_pair):
        ours, theirs = pair()
        self.service.accept(theirs, address)
        self.streams.append(ours)
        return Client(ours)

    async def player(self, name, **fields):
        """The same name is the same player again, after a restart too."""
        client = self.connect()
        await client.do("hello", protocol=1, name=name, token=name.ljust(32, "."), **fields)
        return client

    async def table(self, *names, game="guess", **fields):
        """Seats these players at a new table, and gives its code and then them."""
        players = [await self.player(name) for name in names]
        fields.setdefault("seats", len(names) + len(fields.get("bots", ())))
        code = (await players[0].do("create", game=game, **fields))["room"]
        for player in players[1:]:
            await player.do("join", room=code)
        for player in players:
            await player.sync()
        return code, *players


@asynccontextmanager
async def serving(folder, *games, site=None, **settings):
    """`folder` may be a database's URL."""
    if not isinstance(folder, str):
        folder.mkdir(exist_ok=True)
    catalog = Catalog(HostedGame(game) for game in (Holdem(), GuessGame(), *games))
    async with open_service(
        folder, catalog, Settings(**{"bot_pause": 0} | settings), site=site
    ) as service:
        _watch_writes(service.lobby.store._database)
        server = Server(service)
        try:
            yield server
        finally:
            # The clients hang up as real ones would, or the server would wait a second for them.
            service.say_bye_to_all()
            for stream in server.streams:
                stream.send_stream.close()
