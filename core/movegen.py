"""Backgammon positions and their legal plays, from the generator in movegen.c."""

import threading
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, final, overload

from cardd.core.kernels.backgammon._movegen import ffi, lib
from cardd.core.kernels.backgammon.movegen_kernel import Play, Plays, Position

__all__ = ["START", "Play", "Position", "Step", "legal_plays", "legal_plays_many", "legal_steps"]

START = Position.from_id("4HPwATDgc/ABMA")

_BOARD_BYTES = 50
_PLAY_BYTES = 4
_FACES = bytes(range(1, 7))


class _Scratch(threading.local):
    """The buffer that C writes to, one for each thread since cffi drops the GIL."""

    def __init__(self) -> None:
        out = ffi.new("uint32_t[]", lib.BG_MAX_PLAYS)
        self.ends: tuple[Any, Any] = out, ffi.buffer(out)


_scratch = _Scratch()


class Step(NamedTuple):
    """One checker moved by one die."""

    start: int
    end: int
    die: int
    result: Position


def legal_plays(position: Position, die1: int, die2: int) -> Sequence[Play]:
    """One play for each distinct result of the roll; none if no step is legal."""
    out, written = _scratch.ends
    try:
        if not (0 < die1 < 7 and 0 < die2 < 7):
            raise TypeError
        count = lib.bg_legal_plays(position._board, die1, die2, out)
    except (AttributeError, TypeError):
        # Naming the cause only now keeps the checks out of a good call.
        _boards([position])
        _dice([die1, die2])
        raise
    return Plays(position, written[: count * _PLAY_BYTES])


def legal_steps(position: Position, dice: Iterable[int]) -> list[Step]:
    """The steps that may be taken now, where `dice` is what is left of the roll.

    Each begins a play that uses as many dice as can be used, and else the larger.
    """
    board, left = _boards([position]), _dice(dice)
    if not 1 <= len(left) <= 4:
        raise ValueError(f"1 to 4 dice can be left of a roll, not {len(left)}")
    if len(left) > 2 and len(set(left)) > 1:
        raise ValueError(f"more than two dice must all be the same, not {list(left)}")
    out, written = _scratch.ends
    count = lib.bg_legal_steps(board, left[0], left[-1], out)
    codes = written[: count * _PLAY_BYTES]
    return [
        Step(start, end, code >> 5, result)
        for code, ([(start, end)], result) in zip(
            array("I", codes), Plays(position, codes), strict=True
        )
    ]


@final
class Batch(Sequence[Sequence[Play]]):
    """The legal plays of many rows: item i is what `legal_plays` gives for row i."""

    def __init__(self, boards: bytes, offsets: "array[int]", codes: bytearray) -> None:
        self._boards = boards
        self._offsets = offsets
        self._codes = codes

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> Sequence[Play]: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sequence[Play]]: ...
    def __getitem__(self, index: int | slice) -> Sequence[Play] | list[Sequence[Play]]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        start, end = self._offsets[row : row + 2]
        board = self._boards[row * _BOARD_BYTES : (row + 1) * _BOARD_BYTES]
        position = Position(board[: _BOARD_BYTES // 2], board[_BOARD_BYTES // 2 :])
        return Plays(position, bytes(self._codes[start * _PLAY_BYTES : end * _PLAY_BYTES]))

    def results(self) -> bytearray:
        """Every play's result, row after row: the mover's 25 counts, then the opponent's."""
        results = bytearray(self._offsets[-1] * _BOARD_BYTES)
        offsets, codes, out = (
            ffi.from_buffer(part) for part in (self._offsets, self._codes, results)
        )
        lib.bg_apply_many(self._boards, len(self), offsets, codes, out)
        return results


def legal_plays_many(
    positions: Iterable[Position], dice1: Iterable[int], dice2: Iterable[int]
) -> Batch:
    """`legal_plays` for each position and the two dice beside it, with the GIL released."""
    boards, first, second = _boards(positions), _dice(dice1), _dice(dice2)
    rows = len(boards) // _BOARD_BYTES
    if not rows == len(first) == len(second):
        raise ValueError(f"{rows} positions need as many dice, not {len(first)} and {len(second)}")
    offsets, codes = array("Q", [0]) * (rows + 1), bytearray()
    room = min(rows, 32) * lib.BG_MAX_PLAYS
    out = ffi.new("uint32_t[]", room)
    row = 0
    while row < rows:
        row = lib.bg_legal_plays_many(
            boards, first, second, row, rows, ffi.from_buffer(offsets), out, room
        )
        codes += ffi.buffer(out, offsets[row] * _PLAY_BYTES - len(codes))
    return Batch(boards, offsets, codes)


def _boards(positions: Iterable[Position]) -> bytes:
    try:
        return b"".join([position._board for position in positions])
    except AttributeError as error:
        raise ValueError(f"expected a Position, not {type(error.obj).__name__}") from None
    except TypeError as error:
        raise ValueError(f"positions come as a sequence: {error}") from None


def _dice(dice: Iterable[int]) -> bytes:
    if not hasattr(dice, "__iter__"):
        raise ValueError(f"dice come as a sequence, not as {type(dice).__name__}")
    given = list(dice)
    try:
        if not (faces := bytes(given)).translate(None, _FACES):
            return faces
    except (TypeError, ValueError):
        pass
    bad = next(die for die in given if not hasattr(die, "__index__") or not 0 < die < 7)
    raise ValueError(f"a die is a whole number from 1 to 6, not {bad!r}")
