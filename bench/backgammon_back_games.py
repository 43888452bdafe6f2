"""Back games and late hits: the equity that our plays lose beside both peers', judged by bgsage."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import fmean

import rich
from rich.table import Table

from bench import _bgsage, _gnubg
from bench._gnubg import Decision
from bench.backgammon_engine import interval, verdict
from cardd.core.bgeval import rank_plays
from cardd.core.games.backgammon.board import CHECKERS, in_contact, pips, rearmost
from cardd.core.movegen import Position

DECISIONS_OF_A_KIND = 1000
SLIPS = 0.15
TARGETS = {"cardd, 0-ply": 0.007, "cardd, 2-ply": 0.0035}

Choice = tuple[Position, float]
"""The result of a play, and the equity that its player gives it."""


def run() -> None:
    players: dict[str, Callable[[Decision], Choice]] = {
        "cardd, 0-ply": partial(_ours, plies=0),
        "gnubg, 0-ply": partial(_gnubg.choose, plies=0),
        "bgsage, 0-ply": _by_bgsage,
        "cardd, 2-ply": partial(_ours, plies=2),
        "gnubg, 2-ply": partial(_gnubg.choose, plies=2),
    }
    lost: dict[str, list[float]] = {name: [] for name in players}
    errors: dict[str, list[float]] = {name: [] for name in players}
    for decision in _decisions(_is_back_game, seed=3) + _decisions(_is_late_hit, seed=4):
        choices = {name: choose(decision) for name, choose in players.items()}
        judged = _bgsage.equities(decision, "3ply", {result for result, _ in choices.values()})
        for name, (result, equity) in choices.items():
            lost[name].append(max(judged.values()) - judged[result])
            errors[name].append(abs(equity - judged[result]))

    half = DECISIONS_OF_A_KIND
    title = f"{half:,} back games and {half:,} late hits, judged by bgsage at its 3ply"
    columns = "player", "equity lost", "back", "late", "error, back", "target"
    table = Table(*columns, title=title)
    for name, losses in lost.items():
        parts = (f"{fmean(part):.4f}" for part in (losses[:half], losses[half:]))
        error = f"{fmean(errors[name][:half]):.3f}"
        table.add_row(name, interval(losses), *parts, error, verdict(losses, TARGETS.get(name)))
    rich.print(table)


def _is_back_game(side: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return sum(count > 1 for count in side[18:24]) >= 2 and pips(side) - pips(other) >= 50


def _is_late_hit(side: tuple[int, ...], _other: tuple[int, ...]) -> bool:
    return sum(side) <= CHECKERS - 3 and rearmost(side) > 18


def _decisions(
    is_kind: Callable[[tuple[int, ...], tuple[int, ...]], bool], seed: int
) -> list[Decision]:
    """Either side may be the one in trouble. Slips lead to the deep back games of a learner."""

    def is_wanted(decision: Decision) -> bool:
        sides = decision[0].mover, decision[0].opponent
        return in_contact(*sides) and (is_kind(*sides) or is_kind(*sides[::-1]))

    return list(islice(filter(is_wanted, _gnubg.decisions(seed, SLIPS)), DECISIONS_OF_A_KIND))


def _ours(decision: Decision, plies: int) -> Choice:
    play, equity = rank_plays(*decision, plies)[0]
    return play.result, equity


def _by_bgsage(decision: Decision) -> Choice:
    return max(_bgsage.equities(decision, "1ply").items(), key=lambda choice: choice[1])
