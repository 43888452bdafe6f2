"""Hold'em's `hard` heads-up: against donksolver, the last release's `hard`, and `medium`."""

import rich
from rich.table import Table

from bench import _donksolver, _holdem_release, _release
from bench._compare import duration
from bench._holdem_match import play
from cardd.core.games.poker.bots import hard, medium, policy

# Each rival's name and bot, the stacks in big blinds, and the deals, which are played twice.
MATCHES = (
    (f"donksolver {_donksolver.VERSION}", _donksolver.play, 100, 6_000),
    (f"hard {_release.VERSION}", _holdem_release.hard, 100, 6_000),
    ("medium", medium, 100, 1_500),
    ("medium", medium, 22, 3_000),
    ("medium", medium, 10, 3_000),
)


def run() -> None:
    if not _donksolver.BUNDLE.exists():
        print("Training donksolver for ten minutes, once")
        _donksolver.train()
    columns = "against", "depth", "hands", "as dealt", "less luck", "above 0", "slowest"
    table = Table(*columns, title="Hold'em's hard heads-up, in big blinds a hand", padding=0)
    for name, rival, depth, deals in MATCHES:
        results = play(hard, policy.options, rival, depth, range(deals))
        score = results.adjusted()
        verdict = "[green]met" if score.mean > score.margin else "[red]missed"
        scores = str(results.plain()), f"[bold]{score}", verdict
        table.add_row(name, str(depth), f"{2 * deals:,}", *scores, duration(results.slowest))
    rich.print(table)
