"""What a move costs on PostgreSQL, beside SQLite, and how soon a dead server's rooms play on.

It needs an empty database on this computer, as --db or BENCH_DB, and leaves its games there. The
play is that of `server_moves`. With three servers a table's two players are at different ones, so
every move is mailed to a follower, and half of them come from one.
"""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from statistics import median
from urllib.parse import urlsplit

import click
import rich
from rich.table import Table

from bench._compare import duration
from bench._load import clients, loop, servers
from bench._load.cost import cost_of
from bench._load.loop import Load, LoadError, Loop
from bench._load.servers import Servers


def _start(stack: ExitStack, count: int, db: str) -> Servers:
    folder = stack.enter_context(servers.scratch_folder())
    command = [sys.executable, "-m", "cardd.server", "--host", "127.0.0.1", "--port", "0"]
    variables = {"PYTHONPATH": servers.plugin_path(), "CARDD_DB": db, "CARDD_DATA": str(folder)}
    started = [stack.enter_context(servers._child(command, "", variables)) for _ in range(count)]
    return Servers([one.addresses[0] for one in started], [one.processes[0] for one in started])


def costs(
    count: int, db: str, database: Servers, rooms: int, seconds: float, turns: int
) -> Sequence[float]:
    """CPU seconds for a move: the servers' together, and the database's."""
    with ExitStack() as stack:
        running = _start(stack, count, db)
        load = Load(stack.enter_context(Loop()))
        load.add_tables(rooms, clients.seating(clients.NOUGHTS, running.addresses))
        load.play(seconds)
        pairs = []
        for _ in range(turns):
            before, moves = database.cpu_seconds(), load.moves
            cost = cost_of(partial(load.play, seconds), running, load)
            pairs.append((cost.server, (database.cpu_seconds() - before) / (load.moves - moves)))
    return [median(column) for column in zip(*pairs, strict=True)]


def takeover(db: str, rooms: int) -> float:
    """Seconds from a `kill -9` of their owner until each room has made a move at other servers."""
    with ExitStack() as stack:
        running = _start(stack, 3, db)
        with Loop() as hosts:
            codes = [
                clients.Client(hosts, running.addresses[0])
                .ask("joined", "create", watch=True, **clients.NOUGHTS)
                .room
                for _ in range(rooms)
            ]
        load, waiting = Load(stack.enter_context(Loop())), iter(codes)

        def seat_players(table: loop.LoadTable) -> None:
            code, table.absent = next(waiting), 2
            for address in running.addresses[1:]:
                clients.Player(table, address, lambda: None).request("join", room=code)

        load.add_tables(rooms, seat_players)
        load.play(2)
        running.processes[0].kill()
        start = time.monotonic()
        load.play(0)
        return time.monotonic() - start


@click.command(help=__doc__)
@click.option("--db", envvar="BENCH_DB", required=True, metavar="URL")
@click.option("--rooms", type=click.IntRange(1, 2000), default=100, show_default=True)
@click.option("--orphans", type=click.IntRange(1, 5000), default=1000, help="Rooms to take up.")
@click.option("--seconds", type=click.FloatRange(0.1, 20), default=2, help="Of one turn.")
@click.option("--turns", type=click.IntRange(1, 100), default=5, show_default=True)
def main(db: str, rooms: int, orphans: int, seconds: float, turns: int) -> None:
    url = urlsplit(db)
    if url.hostname not in ("127.0.0.1", "::1", "localhost"):
        raise LoadError("The database must be on loopback, so that its CPU time can be read.")
    database = Servers([], [servers._listener(url.port or 5432)])
    table = Table("", "servers", "database", "against SQLite", title=f"CPU a move, {rooms} rooms")
    alone, _ = costs(1, "", database, rooms, seconds, turns)
    table.add_row("SQLite", duration(alone), "", "1.0×")
    for count in (1, 3):
        own, other = costs(count, db, database, rooms, seconds, turns)
        cells = duration(own), duration(other), f"{(own + other) / alone:.1f}×"
        table.add_row(f"{count} on PostgreSQL", *cells)
    rich.print(table)
    rich.print(f"{orphans:,} rooms played on [bold]{takeover(db, orphans):.1f} s[/] after a kill.")


def run() -> None:
    if os.environ.get("BENCH_DB"):
        main([], standalone_mode=False)
    else:
        rich.print("server_fleet is skipped: BENCH_DB names no PostgreSQL database.")


if __name__ == "__main__":
    main()
