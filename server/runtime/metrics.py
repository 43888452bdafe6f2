"""What `/metrics` tells Prometheus. No label holds a player's name or a table's code."""

from collections import defaultdict
from collections.abc import Iterator

import trio
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10
_SECONDS_BETWEEN_LAG_SAMPLES = 0.25

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

CONNECTIONS = Gauge("cardd_connections", "Open connections.", registry=REGISTRY)
PLAYERS = Gauge("cardd_players", "Players who are connected.", registry=REGISTRY)
ROOMS = Gauge(
    "cardd_rooms", "Rooms in memory, as their owner or a follower.", ["role"], registry=REGISTRY
)
REFUSALS = Counter("cardd_refusals", "Requests that were refused.", ["code"], registry=REGISTRY)
BYES = Counter("cardd_byes", "Connections that the server ended.", ["code"], registry=REGISTRY)
ERRORS = Counter("cardd_log_errors", "Errors in the log.", registry=REGISTRY)
THINKING = Histogram(
    "cardd_bot_seconds",
    "How long a house bot took, with its wait for a worker.",
    ["game"],
    registry=REGISTRY,
    buckets=_BUCKETS,
)
COMMITS = Histogram(
    "cardd_commit_seconds", "How long a commit took.", registry=REGISTRY, buckets=_BUCKETS
)
LAG = Histogram(
    "cardd_loop_lag_seconds", "How late the event loop woke.", registry=REGISTRY, buckets=_BUCKETS
)


MOVES = defaultdict[str, int](int)
"""Stored moves by game. A `Counter` takes a lock, which is too dear for every move."""


class _MovesCollector(Collector):
    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily("cardd_moves", "Moves that were stored.", labels=["game"])
        for game, count in MOVES.items():
            family.add_metric([game], count)
        yield family


REGISTRY.register(_MovesCollector())


async def measure_loop_lag() -> None:
    while True:
        due = trio.current_time() + _SECONDS_BETWEEN_LAG_SAMPLES
        await trio.sleep_until(due)
        LAG.observe(trio.current_time() - due)
