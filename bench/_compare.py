"""Times our code and a peer's in turns, in one process, and prints how they compare."""

import gc
import time
from collections.abc import Callable
from importlib.metadata import version
from statistics import median, quantiles

import rich
from rich.table import Table

Work = Callable[[], object]


def compare(
    title: str,
    ours: Work,
    theirs: Work,
    *,
    peer: str,
    count: int | Callable[[], int],
    target: float,
    rounds: int = 31,
) -> None:
    """`ours` and `theirs` each do the titled thing `count` times. `peer` is a PyPI name.

    Where runs differ in size, `count` is a function that gives the size of the latest.
    """

    def seconds_each(work: Work) -> float:
        return _cpu_seconds(work) / (count() if callable(count) else count)

    # The first run fills the caches and lets the interpreter specialise the calls.
    ours()
    theirs()
    times = [(seconds_each(ours), seconds_each(theirs)) for _ in range(rounds)]
    # A ratio within one round cancels the machine's slow spells.
    low, ratio, high = quantiles([their_time / our_time for our_time, their_time in times])
    our_time, their_time = map(median, zip(*times, strict=True))

    table = Table("cardd", f"{peer} {version(peer)}", "speed", "quartiles", "target", title=title)
    table.add_row(
        duration(our_time),
        duration(their_time),
        f"[bold]{ratio:.1f}×",
        f"{low:.1f}–{high:.1f}×",
        f"{target:g}× " + ("[green]met" if ratio >= target else "[red]missed"),
    )
    rich.print(table)


def _cpu_seconds(work: Work) -> float:
    gc.disable()
    try:
        start = time.process_time()
        work()
        return time.process_time() - start
    finally:
        gc.enable()


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e9:.1f} ns"
