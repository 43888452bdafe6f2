"""How each shipped pikcards deck fares against the others, and the first player, under `medium`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

import rich
from rich.table import Table

from cardd.core.chance import derive_key
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.core.match import Match

GAME = Pikcards()
GAMES_PER_PAIRING = 300


class Outcome(NamedTuple):
    """Each seat's score, where a win is 1 and a draw ½, and who had the first Morning."""

    scores: tuple[float, float]
    first: int
    rounds: int


def run() -> None:
    names = [deck.name for deck in GAME.library.decks]
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    outcomes = []
    for decks in combinations(names, 2):
        for seed in range(GAMES_PER_PAIRING):
            outcomes.append(outcome := _play(decks, seed))
            scores[decks].append(outcome.scores[0])
            scores[decks[1], decks[0]].append(outcome.scores[1])

    title = f"Pikcards under medium, {len(outcomes):,} games"
    numbers = [f"v {number}" for number in range(1, len(names) + 1)]
    table = Table("deck", "field, 95%", *numbers, title=title)
    for number, name in enumerate(names, 1):
        against = [scores[name, other] for other in names]
        table.add_row(
            f"{number} {name}",
            _share([score for pairing in against for score in pairing]),
            *(f"{fmean(pairing):.0%}" if pairing else "" for pairing in against),
        )
    table.add_section()
    table.add_row("first player", _share([one.scores[one.first] for one in outcomes]))
    table.caption = f"A game lasts {fmean(one.rounds for one in outcomes):.1f} rounds on average."
    rich.print(table)


def _share(scores: Sequence[float]) -> str:
    return f"[bold]{fmean(scores):.1%}[/] ± {196 * stdev(scores) / sqrt(len(scores)):.1f}"


def _play(decks: tuple[str, str], seed: int) -> Outcome:
    setups = [Setup(deck) for deck in decks]
    match, _ = Match.start(GAME, Options(), setups, derive_key("balance", *decks, seed))
    first = 0
    while not match.over:
        seat = match.deciding[0]
        match, _ = match.play(seat, GAME.bots["medium"](match.sight(seat), match.bot_chance(seat)))
        if match.state.round == 1:
            first = match.state.morning
    winner = match.state.winner
    scores = (0.5, 0.5) if winner is None else (float(winner == 0), float(winner == 1))
    return Outcome(scores, first, match.state.round)
