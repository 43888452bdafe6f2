"""Our match equity table and cube actions, beside GNU Backgammon's."""

import os
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import combinations, islice
from statistics import fmean
from tempfile import TemporaryDirectory

import gnubg  # type: ignore[import-untyped]
import rich
from rich.table import Table

from bench import _gnubg
from cardd.core.chance import Chance
from cardd.core.game import Sight
from cardd.core.games.backgammon import cube, rules
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    LONGEST_MATCH,
    TAKE,
    Options,
    Phase,
    State,
    view_of,
)
from cardd.core.kernels.backgammon.bgeval_kernel import chances

POSITIONS = 500
MATCH = 7


def run() -> None:
    published = gnubg.met(LONGEST_MATCH)[0]
    gaps = [
        abs(cube.match_equity(ours + 1, theirs + 1) - published[ours][theirs])
        for ours, theirs in combinations(range(LONGEST_MATCH), 2)
    ]
    rich.print(f"Match equities differ from gnubg's by {fmean(gaps):.2%}, at most {max(gaps):.2%}.")

    # The Python package gives no cube analysis.
    program = shutil.which("gnubg", path=os.pathsep.join(["/usr/games", *os.get_exec_path()]))
    if not program:
        rich.print("Judging cube actions needs the program gnubg.")
        return
    situations = list(islice(_situations(), POSITIONS))
    judged = _judge(program, situations)
    title = f"Equity lost in {POSITIONS} cube decisions, by gnubg at 2 plies"
    table = Table("level", "doubling", "taking", title=title)
    for level in LEVELS:
        doubling, taking = [], []
        for situation, (kept, taken) in zip(situations, judged, strict=True):
            doubled = min(taken, 1)
            doubles = _act(level, situation, Phase.ROLL) == DOUBLE
            doubling.append(max(kept, doubled) - (doubled if doubles else kept))
            takes = _act(level, situation, Phase.DOUBLED) == TAKE
            taking.append((taken if takes else 1) - doubled)
        table.add_row(level, f"{fmean(doubling):.4f}", f"{fmean(taking):.4f}")
    rich.print(table)


def _situations() -> Iterator[ids.Situation]:
    """The side on roll is a clear favourite, and may double."""
    rng = random.Random(0)
    for position, *_ in _gnubg.decisions(seed=2):
        if 0.6 < sum(chances(position).wins) < 0.85:
            value, owner = rng.choice([(1, None), (1, None), (2, 0)])
            score = rng.randrange(MATCH - value), rng.randrange(MATCH - 1)
            yield ids.Situation(position, 0, None, value, owner, match=MATCH, score=score)


def _judge(program: str, situations: list[ids.Situation]) -> list[tuple[float, float]]:
    """The equity of no double and of a double that is taken, where a dropped one is 1."""
    script = "".join(
        f"set matchid {ids.write_match_id(one)}\nset board {one.position.id}\nhint\n"
        for one in situations
    )
    with TemporaryDirectory() as home:
        said = subprocess.check_output(
            [program, "-t", "-q", "-r"],
            input=script,
            env={"HOME": home},
            stderr=subprocess.STDOUT,
            text=True,
        )
    kept, taken = (
        map(float, re.findall(rf"^\d\. {words} +(\S+)", said, re.MULTILINE))
        for words in ("No (?:re)?double", "(?:Red|D)ouble, take")
    )
    return list(zip(kept, taken, strict=True))


def _act(level: str, situation: ids.Situation, phase: Phase) -> object:
    state = State(
        Options(cube=True, match=MATCH),
        phase,
        situation.position.id,
        score=situation.score,
        cube=situation.cube,
        cube_owner=situation.cube_owner,
    )
    (seat,) = rules.deciding(state)
    sight = Sight(seat, view_of(state, seat), rules.legal(state), (), ())
    return LEVELS[level](sight, Chance(b"bench"))
