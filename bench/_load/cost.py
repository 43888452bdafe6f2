"""What a period of play costs the server, and the generator."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from bench._load.loop import Load
from bench._load.servers import Servers


class Cost(NamedTuple):
    """CPU seconds for a move, and the share of the time for which the server was busy."""

    server: float
    generator: float
    busy: float
    requests_a_move: float


def cost_of(play: Callable[[], object], servers: Servers, load: Load) -> Cost:
    server, moves, requests = servers.cpu_seconds(), load.moves, load.requests
    own, start = time.process_time(), time.monotonic()
    play()
    moves = max(load.moves - moves, 1)
    own, elapsed = time.process_time() - own, time.monotonic() - start
    # CPU time is counted in ticks, and a very short spell may see none.
    server = max(servers.cpu_seconds() - server, 0.01)
    return Cost(server / moves, own / moves, server / elapsed, (load.requests - requests) / moves)


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def verdict(target: str, met: bool) -> str:
    return f"{target} {'[green]met' if met else '[red]missed'}[/]"
