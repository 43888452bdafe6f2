"""Moves a second at a table with a spectator who never reads, beside one with no spectator.

At each table one player plays hold'em against a house bot, and the two tables take turns.
"""

import time
from statistics import quantiles

import rich

from bench._load import clients, servers
from bench._load.loop import PATIENCE, Load, Loop

ROUNDS, MOVES_A_ROUND = 60, 200
TABLE = {"game": "holdem", "seats": 2, "options": {"rebuy": True}, "bots": ["easy"]}


def seconds_a_move(load: Load) -> float:
    goal, start = load.moves + MOVES_A_ROUND, time.perf_counter()
    moves = load.play(PATIENCE, lambda: load.moves >= goal)
    return (time.perf_counter() - start) / moves


def run() -> None:
    with servers.cardd() as server, Loop() as loop:
        alone, watched = Load(loop), Load(loop)
        for load in alone, watched:
            load.add_tables(1, clients.seating(TABLE, server.addresses))
        stalled = clients.Client(loop, server.addresses[0])
        stalled.ask("joined", "join", room=watched.tables[0].room, watch=True)
        loop.selector.unregister(stalled.socket)
        with stalled.socket:
            ratios = [seconds_a_move(alone) / seconds_a_move(watched) for _ in range(ROUNDS)]
        dropped = server.log and "was dropped" in server.log.read_text()
    low, ratio, high = quantiles(ratios)
    rich.print(
        f"With a spectator who never reads, a table runs at [bold]{ratio:.2f}×[/] the speed of one "
        f"with none (quartiles {low:.2f}–{high:.2f}×). Dropped: {'yes' if dropped else 'no'}."
    )


if __name__ == "__main__":
    run()
