"""bgsage as a judge and a peer. Its `1ply` is no search, and its `3ply` is our 2 plies."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import bgsage  # type: ignore[import-untyped]

from bench._gnubg import Decision
from cardd.core.movegen import Position, legal_plays


def board(position: Position) -> list[int]:
    ours, theirs = position.mover, position.opponent
    return [theirs[24], *(ours[n] - theirs[23 - n] for n in range(24)), ours[24]]


def equities(
    decision: Decision, level: str, wanted: Iterable[Position] = ()
) -> dict[Position, float]:
    """The cubeless equity of each result that it searches: its favourites, and the `wanted`."""
    position, *dice = decision
    results = {tuple(board(play.result)): play.result for play in legal_plays(*decision)}
    forced = [board(result) for result in wanted]
    found = _analyzer(level).checker_play(board(position), *dice, jacoby=False, force_boards=forced)
    return {
        results[tuple(move.board)]: move.cubeless_equity
        for move in found.moves
        if move.eval_level == f"{level[0]}-ply"
    }


@cache
def _analyzer(level: str) -> Any:
    return bgsage.BgBotAnalyzer(eval_level=level, parallel_threads=1, cubeful=False)
