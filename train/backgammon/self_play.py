"""Self-play, which yields pairs of rival plays with their labels."""

import numpy as np
from numpy.typing import NDArray

from train.backgammon.compiled import compiled, pointer

Examples = NDArray[np.void]

POINTS = np.array([-3, -2, -1, 1, 2, 3], np.float32)
PAIRS_PER_ROUND = 4096
EXAMPLE = np.dtype(
    [("board", np.uint8, 50), ("stage", np.uint8), ("chances", np.float32, len(POINTS))], align=True
)


class SelfPlay:
    """Games of the engine against itself, which go on with the weights that it was last given."""

    def __init__(self, seed: int) -> None:
        self._ffi, self._lib = compiled().ffi, compiled().lib
        self._engine = self._lib.bg_open(512)
        self._game = self._ffi.new("game *", {"random": seed})

    def play(self, weights: NDArray[np.int16], lambda_: float, *, roughly: bool) -> Examples:
        self._ffi.buffer(self._ffi.addressof(self._engine, "weights"))[:] = weights.tobytes()
        pairs = np.zeros((PAIRS_PER_ROUND, 2), EXAMPLE)
        play = self._lib.play_roughly if roughly else self._lib.play_pairs
        play(self._engine, self._game, pointer(pairs), len(pairs), lambda_)
        return pairs

    def show(self, examples: Examples) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The nets' inputs for each example, and the endings that it can still come to."""
        count = len(examples)
        inputs = np.empty((count, self._lib.BG_PLACES + self._lib.BG_FEATURES), np.float32)
        possible = np.empty((count, len(POINTS)), np.bool_)
        self._lib.show(self._engine, pointer(examples), count, pointer(inputs), pointer(possible))
        return inputs, possible
