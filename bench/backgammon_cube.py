"""Our match equity table and cube actions: at match scores by gnubg, and for money by bgsage."""

import random
import re
from collections.abc import Iterator
from itertools import combinations, islice
from statistics import fmean

import bgsage  # type: ignore[import-untyped]
import gnubg  # type: ignore[import-untyped]
import rich
from rich.table import Table

from bench import _bgsage, _gnubg, _gnubg_program
from cardd.core.chance import Chance
from cardd.core.game import Sight
from cardd.core.games.backgammon import analysis, cube, rules
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.cube import LONGEST_MATCH
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.rules import DOUBLE, TAKE, view_of
from cardd.core.kernels.backgammon.bgeval_kernel import judge

POSITIONS = 500
MATCH = 7

Equities = tuple[float, float]
"""Those of no double and of a double that is taken, where a dropped one is 1."""


def run() -> None:
    published = gnubg.met(LONGEST_MATCH)[0]
    gaps = [
        abs(cube.match_equity(ours + 1, theirs + 1) - published[ours][theirs])
        for ours, theirs in combinations(range(LONGEST_MATCH), 2)
    ]
    rich.print(f"Match equities differ from gnubg's by {fmean(gaps):.2%}, at most {max(gaps):.2%}.")

    situations = list(islice(_situations(), POSITIONS))
    money = [one._replace(match=0, score=(0, 0)) for one in situations]
    _report("for money, by bgsage at its 3ply", money, _by_bgsage(money))
    if not _gnubg_program.PROGRAM:
        rich.print("Judging cube actions in a match needs the program gnubg.")
        return
    _report(f"in a match to {MATCH}, by gnubg at 2 plies", situations, _by_gnubg(situations))


def _report(how: str, situations: list[ids.Situation], judged: list[Equities]) -> None:
    title = f"Equity lost in {POSITIONS} cube decisions {how}"
    table = Table("level", "doubling", "taking", title=title)
    for level in LEVELS:
        doubling, taking = [], []
        for situation, (kept, taken) in zip(situations, judged, strict=True):
            doubled = min(taken, 1)
            doubles = _act(level, situation) == DOUBLE
            doubling.append(max(kept, doubled) - (doubled if doubles else kept))
            takes = _act(level, situation._replace(doubled=True)) == TAKE
            taking.append((taken if takes else 1) - doubled)
        table.add_row(level, f"{fmean(doubling):.4f}", f"{fmean(taking):.4f}")
    rich.print(table)


def _situations() -> Iterator[ids.Situation]:
    """The side on roll is a clear favourite, and may double."""
    rng = random.Random(0)
    for position, *_ in _gnubg.decisions(seed=2):
        if 0.6 < sum(judge(position).chances.wins) < 0.85:
            value, owner = rng.choice([(1, None), (1, None), (2, 0)])
            score = rng.randrange(MATCH - value), rng.randrange(MATCH - 1)
            yield ids.Situation(position, 0, None, value, owner, match=MATCH, score=score)


def _by_bgsage(situations: list[ids.Situation]) -> list[Equities]:
    sage, judged = bgsage.BgBotAnalyzer(eval_level="3ply", parallel_threads=1), []
    for one in situations:
        board = _bgsage.board(one.position)
        owner = "centered" if one.cube_owner is None else "player"
        found = sage.cube_action(board, one.cube, owner, jacoby=False, beaver=False)
        judged.append((found.equity_nd, found.equity_dt))
    return judged


def _by_gnubg(situations: list[ids.Situation]) -> list[Equities]:
    script = "".join(
        f"set matchid {ids.write_match_id(one)}\nset board {one.position.id}\nhint\n"
        for one in situations
    )
    said = _gnubg_program.ask(script)
    kept, taken = (
        map(float, re.findall(rf"^\d\. {words} +(\S+)", said, re.MULTILINE))
        for words in ("No (?:re)?double", "(?:Red|D)ouble, take")
    )
    return list(zip(kept, taken, strict=True))


def _act(level: str, situation: ids.Situation) -> object:
    state = analysis.state_of(situation)
    (seat,) = rules.deciding(state)
    sight = Sight(seat, view_of(state, seat), rules.legal(state), (), ())
    return LEVELS[level](sight, Chance(b"bench"))
