"""A freezeout of quick house bots, played to its end by a real server: 100 and 1,000 entrants.

The two sizes are each other's peer: the cost of a hand should not grow with the field.
"""

import sqlite3
import time
from contextlib import closing
from socket import create_connection
from typing import Any

import msgpack
import rich
from rich.table import Table

from bench._compare import duration
from bench._load import servers

FIELDS = 100, 1000
TERMS = {
    "type": "create_tournament",
    "game": "holdem",
    "format": "freezeout",
    "options": {"stack": 1500},
    "watch": True,
}
# A level for each 30 hands or so of a table, at this speed.
_SECONDS_A_LEVEL_FOR_AN_ENTRANT = 0.005


def play(field: int) -> tuple[float, float, int, float]:
    """The seconds, the server's CPU seconds, the hands, and its greatest megabytes."""
    with servers.scratch_folder() as data:
        with servers.cardd(data=data) as server, create_connection(server.addresses[0]) as link:
            answers = link.makefile("rb")

            def ask(message: dict[str, Any]) -> Any:
                body = msgpack.packb(message | {"id": 1})
                link.sendall(len(body).to_bytes(4, "big") + body)
                while True:
                    answer = msgpack.unpackb(answers.read(int.from_bytes(answers.read(4), "big")))
                    assert answer["type"] != "error", answer
                    if answer.get("id"):
                        return answer

            ask({"type": "hello", "protocol": 1, "name": "host"})
            levels = [{"blinds": [10, 20], "seconds": field * _SECONDS_A_LEVEL_FOR_AN_ENTRANT}]
            about = {
                "tournament": ask(TERMS | {"bots": ["easy"] * field, "levels": levels})["code"]
            }
            began, cpu, megabytes = time.perf_counter(), server.cpu_seconds(), 0.0
            ask({"type": "start_tournament", **about})
            while (info := ask({"type": "standings", **about}))["status"] != "over":
                megabytes = max(megabytes, servers.megabytes(server.with_children()))
                time.sleep(0.5)
            seconds, cpu = time.perf_counter() - began, server.cpu_seconds() - cpu
            assert info["standings"][0]["score"] == 1500 * field
        with closing(sqlite3.connect(data / "cardd.sqlite3")) as db:
            records = db.execute("SELECT record FROM tournament_parts WHERE kind = 'table'")
            hands = sum(msgpack.unpackb(record).get("hand", 0) for (record,) in records)
    return seconds, cpu, hands, megabytes


def run() -> None:
    table = Table("entrants", "time", "CPU", "hands", "CPU a hand", "against 100", "memory")
    first = 0.0
    for field in FIELDS:
        seconds, cpu, hands, megabytes = play(field)
        first = first or cpu / hands
        table.add_row(
            *(f"{field:,}", duration(seconds), duration(cpu), f"{hands:,}", duration(cpu / hands)),
            *(f"{cpu / hands / first:.2f}×", f"{megabytes:.0f} MB"),
        )
    rich.print(table)
