"""A blocking client in raw msgpack over real TCP, which shares no code with `cardc`."""

import itertools
import socket
import time

import msgpack

from support.wire import frame

PATIENCE = 60

# A short table of each game.
TABLES = {
    "backgammon": {"cube": True},
    "holdem": {"hands": 4},
    "memory": {"pairs": 4},
    "omaha": {"hands": 4},
    "pikcards": {},
    "triad": {},
    "tricks": {},
}


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


class TcpClient:
    """A connection to a server. A lost link is an `OSError`.

    With a name it says hello, and is the same player each time.
    """

    def __init__(self, server, name=None, receive_buffer=None, **hello):
        self.socket = socket.socket()
        self.socket.settimeout(PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.update = self.scene = None
        self.events = []
        self._ids = itertools.count(1)
        try:
            self.socket.connect((server.host, server.port))
            if name:
                hello = {"protocol": 1, "name": name, "token": name.ljust(32, ".")} | hello
                self.welcome = self.do("hello", **hello)
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.socket.close()

    def send(self, type, **fields):
        self.socket.sendall(frame({"type": type, **fields}))

    def read(self):
        message = msgpack.unpackb(self._read(int.from_bytes(self._read(4), "big")))
        if message["type"] == "update":
            self.update = message
            self.events += message["events"]
        elif message["type"] == "scene":
            self.scene = message
        return message

    def next(self, **fields):
        """The next message with these fields."""
        deadline = time.monotonic() + PATIENCE
        while (message := self.read()) != message | fields:
            assert time.monotonic() < deadline, f"no {fields} came"
        return message

    def ask(self, type, **fields):
        id = next(self._ids)
        self.send(type, id=id, **fields)
        return self.next(id=id)

    def do(self, type, **fields):
        answer = self.ask(type, **fields)
        assert answer["type"] != "error", answer
        return answer

    def look(self):
        """The update that follows all that this client has asked for."""
        self.do("ping")
        return self.update

    def _read(self, size):
        data = bytearray()
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise ConnectionError("the server hung up")
            data += more
        return data


def play_on(players, chance, moves=20_000):
    """Makes random moves for those who share a table. True if the game ends within so many."""
    for _ in range(moves):
        for player in players:
            if (update := player.look())["legal"]:
                action = chance.choice(update["legal"])
                player.do("act", room=update["room"], turn=update["turn"], action=action)
                break
        else:
            assert update["status"] == "over", "nobody has a decision"
            break
    return all([player.look()["status"] == "over" for player in players])  # noqa: C419
