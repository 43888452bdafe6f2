"""Calls the compiled backgammon evaluator: chances, and plays ranked for a match score."""

import os
import sys
from array import array
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cardd.core.kernels.backgammon._bgeval import ffi, lib
from cardd.core.movegen import Play, Position, legal_plays

if TYPE_CHECKING:
    from _cffi_backend import FFI

_WEIGHTS = Path(__file__).with_name("bgeval_weights.bin")
_PORTABLE = os.environ.get("CARDD_PORTABLE") == "1"


class Endings(NamedTuple):
    """A number for each way that a game can end for the side on roll: a chance, or a worth."""

    lose_backgammon: float
    lose_gammon: float
    lose_single: float
    win_single: float
    win_gammon: float
    win_backgammon: float

    @property
    def losses(self) -> tuple[float, float, float]:
        """Single, gammon and backgammon, as in `wins`."""
        return self.lose_single, self.lose_gammon, self.lose_backgammon

    @property
    def wins(self) -> tuple[float, float, float]:
        return self.win_single, self.win_gammon, self.win_backgammon

    def flipped(self) -> "Endings":
        """The same chances as the other side sees them."""
        return Endings(*reversed(self))


POINTS = Endings(-3, -2, -1, 1, 2, 3)


def chances(position: Position, plies: int = 0, worth: Endings = POINTS) -> Endings:
    """The chance of each ending before the roll, when both sides play for `worth`."""
    _check_plies(plies)
    found = ffi.new("double[]", len(worth))
    lib.bg_chances(_engine(_PORTABLE), _board(position), plies, worth, found)
    return Endings(*ffi.unpack(found, len(worth)))


def rank(
    position: Position, die1: int, die2: int, plies: int, worth: Endings, most: int | None = None
) -> list[tuple[Play, float]]:
    """The best plays, or all, each with its mean `worth`: on a scale where a single win is 1."""
    _check_plies(plies)
    plays = legal_plays(position, die1, die2)
    ranking = ffi.new("bg_ranked[]", len(plays))
    lib.bg_rank(_engine(_PORTABLE), _board(position), die1, die2, plies, worth, ranking)
    entries = [ranking[place] for place in range(len(plays))[:most]]
    return [(plays[entry.play], entry.equity) for entry in entries]


@cache
def _engine(portable: bool) -> "FFI.CData":
    """The evaluator with its weights, opened at first use since that builds the bear-off table."""
    stored = _WEIGHTS.read_bytes()
    if len(stored) != ffi.sizeof("bg_weights"):
        raise RuntimeError(f"{_WEIGHTS} is damaged: install cardd again")
    weights = array("h", stored)
    if sys.byteorder == "big":
        weights.byteswap()
    if not (opened := lib.bg_open(portable)):
        raise MemoryError
    engine = ffi.gc(opened, lib.bg_close)
    ffi.buffer(ffi.addressof(engine, "weights"))[:] = weights.tobytes()
    return engine


def _check_plies(plies: int) -> None:
    if not hasattr(plies, "__index__") or not 0 <= plies <= lib.BG_MAX_PLIES:
        raise ValueError(f"plies is a whole number from 0 to {lib.BG_MAX_PLIES}, not {plies!r}")


def _board(position: Position) -> bytes:
    board = bytes(position.mover + position.opponent)
    if not any(board):
        raise ValueError("neither side has a checker, so there is no game to judge")
    return board
