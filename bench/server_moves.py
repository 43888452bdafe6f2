"""Moves a second of server CPU, beside boardgame.io, Colyseus and the last release.

All play noughts and crosses in 100 rooms, round after round, with random legal moves that the
server checks and tells to both players at once. A room moves again as soon as its move is answered.
After a warm-up the servers take turns, and each figure is the median of its turns. CPU is user and
system time, of all threads and children.

- cardd has its default settings, so each move is on disk before anyone hears of it.
- boardgame.io keeps its state in memory, with no undo and no credentials, and sends the whole state
  by Socket.IO on a WebSocket.
- Colyseus keeps a Schema in memory, and sends a patch by `ws` straight after each move, not on its
  timer. 0.16 is the last version for Node 20. Both peers run with NODE_ENV=production.

Hold'em has five seats. With scenes, whole or as deltas, each player picks widgets at random, and a
play in backgammon is several picks. The `page` takes deltas on a WebSocket. A server given by
--address finds noughts and crosses if its PYTHONPATH is `build/bench/plugin`, once the bench has
run.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from statistics import median

import click
import rich
from rich.table import Table

from bench._compare import duration
from bench._load import clients, peer_clients, servers
from bench._load.cost import Cost, cost_of, typical, verdict
from bench._load.loop import Address, Load, Loop
from bench._release import VERSION

PEERS = {
    "boardgame.io": ("boardgame.js", peer_clients.seat_at_boardgame),
    "colyseus": ("colyseus.js", peer_clients.seat_at_colyseus),
}
OURS = {
    "cardd": (clients.NOUGHTS, clients.Player),
    "holdem": (clients.HOLDEM, clients.Player),
    "holdem-scenes": (clients.HOLDEM, clients.SceneClient),
    "holdem-deltas": (clients.HOLDEM, clients.DeltaClient),
    "holdem-page": (clients.HOLDEM, clients.PageClient),
    "backgammon": (clients.BACKGAMMON, clients.Player),
    "backgammon-scenes": (clients.BACKGAMMON, clients.SceneClient),
    "backgammon-deltas": (clients.BACKGAMMON, clients.DeltaClient),
}
RELEASED = {f"{side}-{VERSION}": OURS[side] for side in OURS if not side.endswith("deltas")}
TARGETS = [
    ("cardd", "boardgame.io", 10),
    ("cardd", "colyseus", 1),
    ("cardd", f"cardd-{VERSION}", 0.91),
    ("holdem", f"holdem-{VERSION}", 0.91),
    ("holdem-scenes", f"holdem-scenes-{VERSION}", 2.5),
    ("holdem-deltas", f"holdem-scenes-{VERSION}", 5),
    ("holdem-page", f"holdem-page-{VERSION}", 5),
    ("backgammon", f"backgammon-{VERSION}", 0.91),
    ("backgammon-scenes", f"backgammon-scenes-{VERSION}", 2.5),
    ("backgammon-deltas", f"backgammon-scenes-{VERSION}", 2.5),
]
"""One of ours, its peer, and how many times as fast it is to be."""
SIDES = list(dict.fromkeys(side for *pair, _ in TARGETS for side in pair))


def _server(
    side: str, wrapper: str, addresses: Sequence[Address]
) -> AbstractContextManager[servers.Servers]:
    if side in PEERS:
        return servers.peer(PEERS[side][0])
    return servers.cardd(released=True) if side in RELEASED else servers.cardd(wrapper, addresses)


def measure(
    sides: Sequence[str],
    rooms: int,
    warm_up: float,
    seconds: float,
    turns: int,
    wrapper: str,
    addresses: Sequence[Address],
) -> dict[str, list[Cost]]:
    """Each side has a server of its own."""
    with ExitStack() as stack:
        running = {side: stack.enter_context(_server(side, wrapper, addresses)) for side in sides}
        # One loop for all, so that those who wait for their turn still answer pings.
        loop = stack.enter_context(Loop())
        loads = {side: Load(loop) for side in sides}
        for side, load in loads.items():
            at = running[side].addresses
            if side in PEERS:
                load.add_tables(rooms, partial(PEERS[side][1], at[0]))
            else:
                game, kind = (OURS | RELEASED)[side]
                load.add_tables(rooms, clients.seating(game, at, kind))
            load.play(warm_up)
        costs: dict[str, list[Cost]] = {side: [] for side in sides}
        for _ in range(turns):
            for side, load in loads.items():
                costs[side].append(cost_of(partial(load.play, seconds), running[side], load))
        return costs


def report(costs: dict[str, list[Cost]], rooms: int) -> None:
    columns = "moves/CPU s", "CPU/move", "requests", "busy", "generator"
    table = Table("", *columns, title=f"Moves in {rooms} rooms")
    table.caption = "Requests, and the generator's CPU, are for one move."
    for side, turns in costs.items():
        cost = typical(turns)
        table.add_row(
            side,
            f"[bold]{1 / cost.server:,.0f}",
            duration(cost.server),
            f"{cost.requests_a_move:.1f}",
            f"{cost.busy:.0%}",
            duration(cost.generator),
        )
    rich.print(table)
    for side, peer, target in TARGETS:
        if peer in costs and side in costs:
            pairs = zip(costs[side], costs[peer], strict=True)
            ratios = [theirs.server / ours.server for ours, theirs in pairs]
            rich.print(
                f"{side} is [bold]{median(ratios):.2f}×[/] {peer} "
                f"({min(ratios):.2f}–{max(ratios):.2f}× by turn): "
                + verdict(f"{target}×", median(ratios) >= target)
            )


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(SIDES), help="Repeatable.")
@click.option("--rooms", type=click.IntRange(1, 2000), default=100, show_default=True)
@click.option("--warm-up", type=click.FloatRange(0, 20), default=5, help="Seconds for each side.")
@click.option("--seconds", type=click.FloatRange(0.1, 20), default=1, help="Of one turn.")
@click.option("--turns", type=click.IntRange(1, 100), default=9, show_default=True)
@servers.wrapper_flag
@servers.address_flag
def main(
    only: Sequence[str],
    rooms: int,
    warm_up: float,
    seconds: float,
    turns: int,
    wrapper: str,
    addresses: Sequence[Address],
) -> None:
    by_game = [[s for s in SIDES if s.startswith(game)] for game in ("holdem", "backgammon")]
    noughts = [side for side in SIDES if not any(side in group for group in by_game)]
    costs: dict[str, list[Cost]] = {}
    for sides in [list(dict.fromkeys(only))] if only else [noughts, *by_game]:
        costs |= measure(sides, rooms, warm_up, seconds, turns, wrapper, addresses)
    report(costs, rooms)


def run() -> None:
    main([], standalone_mode=False)


if __name__ == "__main__":
    main()
