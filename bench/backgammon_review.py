"""Our performance ratings and luck beside GNU Backgammon's analysis, and a review's time."""

import re
import time
from itertools import cycle, islice, product
from pathlib import Path
from statistics import correlation, fmean, linear_regression
from tempfile import TemporaryDirectory

import rich
from rich.table import Table

from bench import _gnubg_program
from cardd.core.chance import derive_key
from cardd.core.game import Event
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.backgammon.formats.mat import write_mat
from cardd.core.games.backgammon.rules import Options
from cardd.core.match import Match
from cardd.server.history.review import Performance

MATCHES = 20
OPTIONS = Options(cube=True, match=5)
GAME = Backgammon()
_ANALYSE = """
set analysis chequerplay evaluation plies 2
set analysis cubedecision evaluation plies 2
import mat {}
analyse match
show statistics match
"""


def run() -> None:
    events = max((play(Options(cube=True, match=7), ("medium",) * 2, n) for n in range(3)), key=len)
    began = time.process_time()
    count = sum(bool(one.kind) for one in GAME.review(Options(cube=True, match=7), events))
    rich.print(f"A 7-point match, of {count} decisions, took {time.process_time() - began:.1f} s.")
    if not _gnubg_program.PROGRAM:
        rich.print("Comparing reviews needs the program gnubg.")
        return

    ours: list[tuple[float, float]] = []
    theirs: list[tuple[float, float]] = []
    for seed, levels in enumerate(islice(cycle(product(GAME.bots, repeat=2)), MATCHES)):
        events = play(OPTIONS, levels, seed)
        verdicts = list(GAME.review(OPTIONS, events))
        players = [Performance.of(verdicts, seat) for seat in (0, 1)]
        ours += [(player.rating() or 0, player.luck) for player in players]
        theirs += analysed(write_mat(("Ann", "Ben"), OPTIONS, events))
    title = f"{MATCHES} matches between house bots, beside gnubg at 2 plies"
    table = Table("", "correlation", "slope", "our mean size", "gnubg's", title=title)
    for index, name in enumerate(("PR", "luck")):
        own, peer = ([pair[index] for pair in pairs] for pairs in (ours, theirs))
        slope = linear_regression(peer, own, proportional=True).slope
        sizes = (f"{fmean(map(abs, values)):.2f}" for values in (own, peer))
        table.add_row(name, f"{correlation(own, peer):.3f}", f"{slope:.2f}", *sizes)
    rich.print(table)


def play(options: Options, levels: tuple[str, ...], seed: int) -> list[Event]:
    match, move = Match.start(GAME, options, [None, None], derive_key(seed))
    told = list(move.told)
    while not match.over:
        seat = match.deciding[0]
        action = GAME.bots[levels[seat]](match.sight(seat), match.bot_chance(seat))
        match, move = match.play(seat, action)
        told += move.told
    return [each.event for each in told]


def analysed(mat: str) -> list[tuple[float, float]]:
    """Each player's rating and luck. Its error rate is in thousandths, which is twice a rating."""
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "match.mat").write_text(mat)
        said = _gnubg_program.ask(_ANALYSE.format(file))
    rates, lucks = (
        map(float, re.findall(rf"{words}.*?\) +(\S+) +\(.*?\) +(\S+)", said)[-1])
        for words in ("Error rate mEMG", "Luck total EMG")
    )
    return [(abs(rate) / 2, luck) for rate, luck in zip(rates, lucks, strict=True)]
