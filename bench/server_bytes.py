"""What a spectator is sent for a move: as deltas, and as the last release's whole messages.

Bots play each game at random, with rematches. The table has a spectator with scenes and one with
updates. The figure is the bytes that each reads after sitting down, over the moves that were made.
"""

import os
from collections.abc import Mapping
from typing import Any
from unittest.mock import patch

import rich
from rich.table import Table

from bench._load import clients, servers
from bench._load.cost import verdict
from bench._load.loop import Load, Loop
from bench._release import VERSION
from cardd.protocol.frames import pack
from cardd.protocol.messages import Pong

TARGET = 1000
_MOVES = 600
_PONG_BYTES = len(pack(Pong()))
GAMES: list[Mapping[str, Any]] = [
    clients.HOLDEM,
    clients.BACKGAMMON,
    *({"game": game, "seats": 2} for game in ("pikcards", "triad", "memory", "tricks")),
]


def measure(server: servers.Servers, game: Mapping[str, Any]) -> list[float]:
    """The bytes for a move, with scenes and with updates."""
    with Loop() as loop:
        load, at = Load(loop), server.addresses[0]
        load.add_tables(1, clients.seating(game, server.addresses))
        pair = [clients.Client(loop, at, scenes=scenes, deltas=True) for scenes in (True, False)]
        (table,), room, totals = load.tables, "", [0, 0]
        while load.moves < _MOVES:
            if room != table.room:
                room = table.room
                for spectator in pair:
                    spectator.ask("joined", "join", room=room, watch=True)
                    spectator.ask("pong", "ping")
            before = [spectator.bytes_read for spectator in pair]
            load.play(0)
            for index, spectator in enumerate(pair):
                spectator.ask("pong", "ping")
                totals[index] += spectator.bytes_read - before[index] - _PONG_BYTES
        return [total / load.moves for total in totals]


# The spectators ping after each move, which is faster than a person may.
@patch.dict(os.environ, CARDD_REQUEST_RATE="100000")
def run() -> None:
    columns = "scene", f"in {VERSION}", "update", f"in {VERSION}", "target"
    table = Table("", *columns, title="Bytes to a spectator for a move")
    with servers.cardd() as ours, servers.cardd(released=True) as theirs:
        for game in GAMES:
            now, then = measure(ours, game), measure(theirs, game)
            sizes = (f"{size:,.0f}" for pair in zip(now, then, strict=True) for size in pair)
            table.add_row(game["game"], *sizes, verdict("1 kB", max(now) < TARGET))
    rich.print(table)
