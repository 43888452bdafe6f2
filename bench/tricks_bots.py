"""Each tricks bot against the one below, and how large an ending `hard` can solve."""

import time

import rich
from rich.table import Table

from bench._compare import duration
from bench._duel import duel
from cardd.core.cards import RANKS
from cardd.core.chance import derive_key
from cardd.core.games.tricks import Tricks
from cardd.core.games.tricks.bots import perfect_move
from cardd.core.games.tricks.rules import Options
from cardd.core.match import Match

ENDINGS = 20


def run() -> None:
    game = Tricks()
    for title, options in (
        ("The usual options", Options()),
        ("Trumps and exchange", Options(trumps=True, exchange=True)),
    ):
        duel(game, options, "easy", "random", pairs=500, title=title)
        duel(game, options, "medium", "easy", pairs=500, title=title)
        duel(game, options, "hard", "medium", pairs=60, title=title)
    endings(game)


def endings(game: Tricks) -> None:
    columns = "cards a hand", "trumps", "solved", "worst move"
    table = Table(
        *columns, title=f"First lead with the deck empty, of 52 cards, in {ENDINGS} deals"
    )
    for size in (13, 16, 19, 22):
        for trumps in (False, True):
            options = Options(ranks=tuple(RANKS), hand_size=size, trumps=trumps)
            solved, worst = 0, 0.0
            for seed in range(ENDINGS):
                match, _ = Match.start(game, options, [None] * 2, derive_key("ending", seed))
                while (sight := match.sight(seat := match.deciding[0])).view.deck:
                    match, _ = match.play(seat, game.bots["medium"](sight, match.bot_chance(seat)))
                start = time.thread_time()
                solved += perfect_move(sight) is not None
                worst = max(worst, time.thread_time() - start)
            table.add_row(str(size), "on" if trumps else "off", f"[bold]{solved}", duration(worst))
    rich.print(table)
