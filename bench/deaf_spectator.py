"""Moves a second at a table with a spectator who never reads, beside one with no spectator."""

import socket
import subprocess
import sys
import tempfile
import time
from statistics import quantiles
from typing import Any

import msgpack
import rich

from cardd.protocol.frames import pack

ROUNDS, MOVES_A_ROUND = 60, 200


class Player:
    def __init__(self, port: int, name: str) -> None:
        self.link = socket.create_connection(("127.0.0.1", port))
        self.link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._incoming = self.link.makefile("rb")
        self.ask("welcome", type="hello", protocol=1, name=name)

    def ask(self, answer: str, **request: Any) -> Any:
        self.link.sendall(pack(request))
        return self.wait_for(answer)

    def wait_for(self, kind: str) -> Any:
        while True:
            size = int.from_bytes(self._incoming.read(4), "big")
            if (message := msgpack.unpackb(self._incoming.read(size)))["type"] == kind:
                return message


class Table:
    """One player calls a house bot down, for ever."""

    def __init__(self, port: int, name: str) -> None:
        self._player = Player(port, name)
        table = {"game": "holdem", "options": {"rebuy": True}, "bots": ["easy"]}
        self.room = self._player.ask("joined", type="create", **table)["room"]
        self._answered = 0

    def seconds_for_a_round(self) -> float:
        start = time.perf_counter()
        for _ in range(MOVES_A_ROUND):
            update = self._player.wait_for("update")
            while not update["legal"] or update["turn"] == self._answered:
                update = self._player.wait_for("update")
            self._answered = update["turn"]
            action = next(action for action in update["legal"] if action["do"] != "fold")
            self._player.ask("ok", type="act", room=self.room, turn=self._answered, action=action)
        return time.perf_counter() - start


def run() -> None:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "cardd.server", "--host", "127.0.0.1", "--port", "0"]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*command, "--data", data], stdout=pipe, stderr=pipe, text=True
        ) as server:
            try:
                assert server.stdout
                port = int(server.stdout.readline().rsplit(":", 1)[1])
                alone, watched, deaf = Table(port, "a"), Table(port, "b"), Player(port, "deaf")
                deaf.ask("joined", type="join", room=watched.room, watch=True)
                ratios = [
                    alone.seconds_for_a_round() / watched.seconds_for_a_round()
                    for _ in range(ROUNDS)
                ]
            finally:
                server.terminate()
            dropped = "was dropped" in server.communicate()[1]
    low, ratio, high = quantiles(ratios)
    rich.print(
        f"With a spectator who never reads, a table runs at [bold]{ratio:.2f}×[/] the speed of one "
        f"with none (quartiles {low:.2f}–{high:.2f}×). Dropped: {'yes' if dropped else 'no'}."
    )
