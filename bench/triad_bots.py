"""Each triad bot against the one below, and how long `hard` takes over its slowest move."""

import time
from statistics import fmean

import rich
from rich.table import Table

from bench._compare import duration
from bench._duel import duel
from cardd.core.chance import derive_key
from cardd.core.games.triad import Triad
from cardd.core.games.triad.rules import Options, Setup
from cardd.core.match import Match

GAME = Triad()
EXTRAS = {"same": True, "same_wall": True, "plus": True, "elemental": True}


def run() -> None:
    for title, options in (
        ("Poker rules, hidden hands", Options()),
        ("Classic with extras, open hands", Options(rules="classic", open=True, **EXTRAS)),
    ):
        duel(GAME, options, "easy", "random", pairs=300, title=title)
        duel(GAME, options, "medium", "easy", pairs=500, title=title)
        duel(GAME, options, "hard", "medium", pairs=35, title=title)
    first_moves()


def first_moves() -> None:
    table = Table("game", "deals", "mean", "worst", title="The first move of hard")
    for name, options, seats, deals in (
        ("3×3 poker, open: solved", Options(open=True), 2, 40),
        ("3×3 classic, open: solved", Options(rules="classic", open=True), 2, 40),
        ("3×3 extras, open: solved", Options(rules="classic", open=True, **EXTRAS), 2, 40),
        ("6×6 poker, hidden", Options(size=6), 2, 5),
        ("6×6 extras, hidden, 4 seats", Options(size=6, rules="classic", **EXTRAS), 4, 5),
    ):
        times = [_time_first_move(options, seats, seed) for seed in range(deals)]
        table.add_row(name, str(deals), duration(fmean(times)), duration(max(times)))
    rich.print(table)


def _time_first_move(options: Options, seats: int, seed: int) -> float:
    match, _ = Match.start(GAME, options, [Setup()] * seats, derive_key("first move", seed))
    seat = match.deciding[0]
    start = time.thread_time()
    GAME.bots["hard"](match.sight(seat), match.bot_chance(seat))
    return time.thread_time() - start
