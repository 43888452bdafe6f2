"""Calls the compiled backgammon evaluator: equities with the cube, rankings and rollouts."""

import os
import sys
import threading
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cardd.core.kernels.backgammon._bgeval import ffi, lib
from cardd.core.movegen import Play, Position, legal_plays

if TYPE_CHECKING:
    from _cffi_backend import FFI

_WEIGHTS = Path(__file__).with_name("bgeval_weights.bin")
_VECTOR_BITS = 0 if os.environ.get("CARDD_PORTABLE") == "1" else 512
_SOLVING = threading.Lock()

MAX_PLIES = lib.BG_MAX_PLIES
MOST_SOLVED: int = lib.BG_SHORT
MAX_DOUBLINGS = lib.BG_CUBES - 1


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


class Payoffs(NamedTuple):
    """What a game is played for, where a single win at the cube's present value is 1.

    `worth` is for that value and then for each doubling. `doublings` says after how many we and
    they have no more use for the cube. Its `owner` is 0 for us, 1 for them, or None.
    """

    worth: tuple[Endings, ...]
    doublings: tuple[int, int] = (0, 0)
    owner: int | None = None


POINTS = Endings(-3, -2, -1, 1, 2, 3)
CUBELESS = Payoffs((POINTS,))


class Outlook(NamedTuple):
    """The chances of the side on roll, and its equity if it rolls, and if its double is taken."""

    chances: Endings
    no_double: float
    double_take: float


class Candidate(NamedTuple):
    """A play, with the mover's equity and chances after it, as found at so many `plies`."""

    play: Play
    equity: float
    chances: Endings
    plies: int


def judge(position: Position, plies: int = 0, payoffs: Payoffs = CUBELESS) -> Outlook:
    """The outlook before the roll."""
    _check_plies(plies)
    found: Any = ffi.new("bg_outlook *")
    lib.bg_judge(_engine(_VECTOR_BITS), _board(position), plies, _stakes(payoffs), found)
    return Outlook(Endings(*found.chances), found.equities[0][0], found.equities[1][1])


def weigh(chances: Endings, payoffs: Payoffs, liveliness: float) -> Outlook:
    """The equities for these chances, if the cube has that share of a perfectly live one's use."""
    found: Any = ffi.new("bg_outlook *", [chances])
    lib.bg_weigh(_stakes(payoffs), liveliness, found)
    return Outlook(chances, found.equities[0][0], found.equities[1][1])


ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]


def judge_rolls(position: Position, plies: int, payoffs: Payoffs) -> dict[tuple[int, int], float]:
    """For each of `ROLLS`, the equity after its best play, searched `plies` further."""
    replies, mean = ffi.new("bg_reply[]", len(ROLLS)), ffi.new("bg_outlook *")
    engine, board = _engine(_VECTOR_BITS), _board(position)
    lib.bg_judge_rolls(engine, board, 0, plies, _stakes(payoffs), replies, mean)
    return {roll: replies[index].outlook.equities[0][0] for index, roll in enumerate(ROLLS)}


def rank(
    position: Position,
    dice: Sequence[int],
    plies: int,
    payoffs: Payoffs,
    most: int | None = None,
    wanted: Position | None = None,
) -> list[Candidate]:
    """The best plays, or all. The one with the result `wanted` is searched however bad it looks."""
    _check_plies(plies)
    die1, die2 = dice
    plays = legal_plays(position, die1, die2)
    index = -1 if wanted is None else [play.result for play in plays].index(wanted)
    engine, ranking = _engine(_VECTOR_BITS), ffi.new("bg_ranked[]", len(plays))
    lib.bg_rank(engine, _board(position), die1, die2, plies, _stakes(payoffs), index, ranking)
    entries = [ranking[place] for place in range(len(plays))[:most]]
    return [Candidate(plays[e.play], e.equity, Endings(*e.chances), e.plies) for e in entries]


Opening = Literal["free_choice", "no_double", "double_take"]
"""What the side on roll does about the cube before a rollout's first roll."""


def roll_out(
    position: Position, payoffs: Payoffs, opening: Opening, solved: int, seeds: range
) -> list[tuple[float, Endings]]:
    """Plays a game for each seed, and gives its equity and its ending, less the luck in them.

    Bear-offs with up to `solved` checkers a side, at most `MOST_SOLVED`, are played perfectly.
    """
    with _SOLVING:
        stakes, _table = _solved(payoffs, solved)
    trials, first = ffi.new("bg_trial[]", len(seeds)), getattr(lib, f"BG_{opening.upper()}")
    engine, board = _engine(_VECTOR_BITS), _board(position)
    lib.bg_roll_out(engine, board, stakes, first, seeds.start, len(seeds), trials)
    return [(trials[n].equity, Endings(*trials[n].chances)) for n in range(len(seeds))]


def saves_gammon(side: Sequence[int], turns: int) -> tuple[bool, int]:
    """Whether a side in a race bears a checker off within so many turns, whatever the dice, and
    how many plays it took to find that out."""
    effort = ffi.new("long *")
    if (saved := lib.bg_saves_gammon(bytes(side), turns, effort)) < 0:
        raise MemoryError
    return bool(saved), effort[0]


@lru_cache(maxsize=256)
def _stakes(payoffs: Payoffs, table: object = ffi.NULL) -> object:
    owner = lib.BG_CENTRED if payoffs.owner is None else payoffs.owner
    return ffi.new("bg_stakes *", [payoffs.worth, payoffs.doublings, owner, table])


@lru_cache(maxsize=1)
def _solved(payoffs: Payoffs, checkers: int) -> tuple[object, object]:
    """Stakes that point to their solved bear-offs, and that table, which must outlive them."""
    if not (table := lib.bg_solve(_engine(_VECTOR_BITS), _stakes(payoffs), checkers)):
        raise MemoryError
    return _stakes.__wrapped__(payoffs, table), ffi.gc(table, lib.bg_free_solved)


@cache
def _engine(vector_bits: int) -> "FFI.CData":
    """The evaluator with its weights, opened at first use since that builds the bear-off table."""
    stored = _WEIGHTS.read_bytes()
    if len(stored) != ffi.sizeof("bg_weights"):
        raise RuntimeError(f"{_WEIGHTS} is damaged: install cardd again")
    weights = array("h", stored)
    if sys.byteorder == "big":
        weights.byteswap()
    if not (opened := lib.bg_open(vector_bits)):
        raise MemoryError
    engine: FFI.CData = ffi.gc(opened, lib.bg_close)
    ffi.buffer(ffi.addressof(engine, "weights"))[:] = weights.tobytes()
    return engine


def _check_plies(plies: int) -> None:
    if not hasattr(plies, "__index__") or not 0 <= plies <= MAX_PLIES:
        raise ValueError(f"plies is a whole number from 0 to {MAX_PLIES}, not {plies!r}")


def _board(position: Position) -> bytes:
    board = bytes(position.mover + position.opponent)
    if not any(board):
        raise ValueError("neither side has a checker, so there is no game to judge")
    return board
