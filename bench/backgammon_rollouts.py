"""The CPU time that a rollout needs for a given standard error, beside GNU Backgammon's."""

import os
import re
import time
from math import hypot
from statistics import geometric_mean

import rich
from rich.table import Table

from bench import _gnubg_program
from cardd.core.games.backgammon.analysis import RolledOut, Rollout
from cardd.core.games.backgammon.formats import ids
from cardd.core.movegen import START, Position

GAMES = 108
POSITIONS = {
    "the start": "4HPwATDgc/ABMA",
    "a middle game": "sOeYBwAbb4IBFA",
    "a holding game": "p/XABgDWbQE8AA",
    "a back game": "sG0NAyHIQAN8Jw",
    "a race": "tPeYAQC498wAAA",
}
# As we do: no search, the cube and variance reduction. Its cube decisions default to 2 plies.
_PREPARE = """
set matchid {}
set board {}
set beavers 0
set rollout trials {}
set rollout seed 1
set rollout cubedecision plies 0
hint
"""
_ROLL_OUT = "cmark cube set rollout\nanalyse rollout cube\nhint"


def run() -> None:
    if not _gnubg_program.PROGRAM:
        rich.print("Comparing rollouts needs the program gnubg.")
        return
    title = f"No double, and double and take: {GAMES} games of each for money, on one core"
    table = Table("position", "cardd", "seconds", "gnubg", "seconds", "speed", title=title)
    speeds = []
    Rollout.of_cube(ids.Situation(START), taken=False).play(range(1))  # Builds the bear-off table.
    for name, position in POSITIONS.items():
        at, began = ids.Situation(Position.from_id(position)), time.process_time()
        kept, taken = (
            RolledOut.of(Rollout.of_cube(at, t).play(range(GAMES))) for t in (False, True)
        )
        seconds = time.process_time() - began
        equity, error = kept.equity, hypot(kept.stderr, taken.stderr)
        its_equity, its_error, its_seconds = theirs(at)
        speeds.append(its_seconds * its_error**2 / (seconds * error**2))
        table.add_row(
            name,
            *(f"{equity:+.3f} ± {error:.3f}", f"{seconds:.2f}"),
            *(f"{its_equity:+.3f} ± {its_error:.3f}", f"{its_seconds:.2f}"),
            f"{speeds[-1]:.1f}×",
        )
    rich.print(table)
    rich.print(f"At an equal standard error: [bold]{geometric_mean(speeds):.1f}×[/] as fast.")


def theirs(at: ids.Situation) -> tuple[float, float, float]:
    """The equity with no double, the standard error of the gap to a take, and the seconds."""
    times = []
    for command in ("", _ROLL_OUT):
        began = os.times().children_user
        script = _PREPARE.format(ids.write_match_id(at), at.position.id, GAMES)
        said = _gnubg_program.ask(script + command)
        times.append(os.times().children_user - began)
    kept, kept_error, _, taken_error = map(float, re.findall(r"CF +([-+.\d]+)", said)[-4:])
    return kept, hypot(kept_error, taken_error), times[1] - times[0]
