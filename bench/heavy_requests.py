"""How long the heaviest request of each kind holds the event loop, beside the lightest.

The server runs in this process, where each step of each task is timed in CPU time, and its clients
in a thread. A kind's figure is the longest step from its request until the server is still again.
Garbage collection is off, since it is no request's doing.
"""

import gc
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgpack
import rich
import trio
from rich.table import Table

from bench._compare import duration
from bench._load import past_games, servers
from cardd.server.catalog import Catalog
from cardd.server.rooms.bots import open_bot_pool
from cardd.server.service import open_service
from cardd.server.settings import Settings

TARGET = 0.02
_HANDS, _TABLES, _BUSY_TABLES, _FIELD = 10_000, 200, 64, 1000
_LONG_GAME = "KQ7F"
_SECONDS_TO_SETTLE = 0.6
_SCENARIO = {"current_day": 60, "simulate_days": True, "num_lanes": 9}
_LONG_DECK = {"deck_override": ["Blue Pikmin", "Fiery Blowhog"] * 499}


class _Steps(trio.abc.Instrument):
    longest = 0.0

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        self._began = time.thread_time()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        self.longest = max(self.longest, time.thread_time() - self._began)


class _Client:
    def __init__(self, port: int, name: str, scenes: bool = False) -> None:
        self._link = socket.create_connection(("127.0.0.1", port), 60)
        self._frames = self._link.makefile("rb")
        self.latest: dict[str, Any] = {}
        self.ask("hello", protocol=1, name=name, scenes=scenes)

    def receive(self) -> Any:
        message = msgpack.unpackb(self._frames.read(int.from_bytes(self._frames.read(4), "big")))
        self.latest[message["type"]] = message
        return message

    def ask(self, kind: str, refused: str | None = None, **fields: Any) -> Any:
        body = msgpack.packb({"type": kind, "id": 1} | fields)
        self._link.sendall(len(body).to_bytes(4, "big") + body)
        while not (answer := self.receive()).get("id"):
            pass
        assert (answer["code"] if answer["type"] == "error" else None) == refused, answer
        return answer

    def update(self) -> Any:
        """The latest, once all that is on its way has come."""
        time.sleep(0.02)
        self.ask("ping")
        return self.latest["update"]


def _wait_for_bot(port: int, name: str) -> float:
    """The longest time by the clock that a player waits in three games, but for the first."""
    player, waits = _Client(port, name), []
    for game in range(4):
        room = player.ask("create", game="triad", bots=["medium"])["room"]
        while True:
            began = time.monotonic()
            while not ((update := player.receive()).get("legal") or update.get("result")):
                pass
            waits += [time.monotonic() - began] * (game > 0)
            if update["result"]:
                break
            player.ask("act", room=room, turn=update["turn"], action=update["legal"][0])
    return max(waits)


def _ask_all(port: int, steps: _Steps, table: Table) -> None:
    @contextmanager
    def timed(name: str) -> Iterator[None]:
        time.sleep(_SECONDS_TO_SETTLE)
        steps.longest = 0
        yield
        time.sleep(_SECONDS_TO_SETTLE)
        verdict = "[green]met" if steps.longest <= TARGET else "[red]missed"
        table.add_row(name, duration(steps.longest), verdict)

    ana, screen = _Client(port, "ana"), _Client(port, "screen", scenes=True)
    with timed("ping"):
        ana.ask("ping")

    with timed("create: a pikcards scenario that simulates 60 rounds"):
        made = ana.ask("create", game="pikcards", options={"scenario": _SCENARIO}, bots=["easy"])
    with timed("open: that table"):
        screen.ask("open", page=f"table/{made['room']}")

    with timed("act: nine Omaha hands all in before the flop"):
        nine = [_Client(port, f"player {seat}") for seat in range(9)]
        room = nine[0].ask("create", game="omaha", seats=9, options={"stack": 10})["room"]
        for player in nine[1:]:
            player.ask("join", room=room)
        while not nine[0].update()["view"]["board"]:
            for player in nine:
                for action in (update := player.update())["legal"]:
                    if action["do"] in ("call", "check"):
                        player.ask("act", room=room, turn=update["turn"], action=action)

    long = {"room": _LONG_GAME}
    with timed(f"export: {_HANDS:,} hands, which is too long"):
        ana.ask("export", refused="limit", **long)
    with timed("export: their ledger"):
        ana.ask("export", format="csv", **long)
    with timed("join: their table, from its first event"):
        ana.ask("join", watch=True, since=0, **long)
    with timed("open: their table"):
        screen.ask("open", page=f"table/{_LONG_GAME}")
    with timed("open: their replay"):
        screen.ask("open", page=f"replay/{_LONG_GAME}")
    with timed("history, leaderboard"):
        ana.ask("history")
        ana.ask("leaderboard", game="holdem")

    bulky = {"scenario": {"player": _LONG_DECK, "cpu": _LONG_DECK}}
    hosts = [_Client(port, f"host {number}") for number in range(_TABLES // 50)]
    with timed("create: a table with 26 kB of decks"):
        for host in hosts * 50:
            host.ask("create", game="pikcards", options=bulky)
    with timed(f"list: {_TABLES} of those"):
        ana.ask("list")
    with timed("open: their lobby"):
        screen.ask("open", page="lobby")
    with timed("open: the deck builder"):
        screen.ask("open", page="edit/pikcards")

    busy = _Client(port, "busy")
    alone = _wait_for_bot(port, "early")
    for _ in range(_BUSY_TABLES):
        busy.ask("create", game="backgammon", options={"match": 25}, bots=["hard"] * 2, watch=True)
    rich.print(
        f"The longest wait for triad's medium bot is {duration(alone)} alone, and"
        f" {duration(_wait_for_bot(port, 'late'))} beside {_BUSY_TABLES} tables of hard bots."
    )

    terms = {"game": "holdem", "format": "freezeout", "bots": ["easy"] * _FIELD, "watch": True}
    with timed(f"create_tournament: {_FIELD:,} entrants"):
        code = ana.ask("create_tournament", **terms)["code"]
    with timed("standings, and its page"):
        ana.ask("standings", tournament=code)
        screen.ask("open", page=f"tournament/{code}")
    with timed("start_tournament, and its first hands"):
        ana.ask("start_tournament", tournament=code)


async def _serve(data: Path, steps: _Steps, table: Table) -> None:
    settings = Settings(bot_pause=0, silence_timeout=3600)
    async with (
        open_bot_pool(in_processes=True) as pool,
        open_service(data, Catalog.installed(), settings, bot_pool=pool) as service,
        trio.open_nursery() as nursery,
    ):
        await past_games.add_long_game(service.lobby, _LONG_GAME, _HANDS)
        [listener] = await trio.open_tcp_listeners(0, host="127.0.0.1")

        async def accept() -> None:
            with listener.socket:
                while True:
                    service.accept(await listener.accept(), "127.0.0.1")

        nursery.start_soon(accept)
        port = listener.socket.getsockname()[1]
        await trio.to_thread.run_sync(partial(_ask_all, port, steps, table))
        nursery.cancel_scope.cancel()


def run() -> None:
    steps, table = _Steps(), Table("request", "longest step", duration(TARGET))
    gc.disable()
    try:
        with servers.scratch_folder() as data:
            trio.run(_serve, data, steps, table, instruments=[steps])
    finally:
        gc.enable()
    rich.print(table)
