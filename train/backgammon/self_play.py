"""Self-play, compiled together with the engine that the package ships."""

import runpy
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import numpy as np
from cffi import FFI
from numpy.typing import NDArray

Examples = NDArray[np.void]

POINTS = np.array([-3, -2, -1, 1, 2, 3], np.float32)
PAIRS_PER_ROUND = 2048
_ROOT = Path(__file__).resolve().parents[2]


def compile_self_play(folder: Path) -> Any:
    """The engine and the self-play loop as a module, built from the sources as they stand."""
    core = runpy.run_path(str(_ROOT / "core/kernels/backgammon/bgeval_build.py"))
    builder = FFI()
    builder.cdef(core["DECLARATIONS"])
    sizes = "PLACES FEATURES WIDE NARROW OUTPUTS SIEVE_WIDTH FACTOR_BITS VALUE_BITS"
    builder.cdef("".join(f"#define BG_{name} ...\n" for name in sizes.split()))
    builder.cdef("""
        typedef struct { uint64_t random; ...; } game;
        void play_roughly(const bg_engine *engine, game *state, void *out, int pairs, double);
        void play_pairs(const bg_engine *engine, game *state, void *out, int pairs, double);
    """)
    builder.set_source(
        "_backgammon_self_play",
        (_ROOT / "train/backgammon/self_play.c").read_text(),
        sources=[str(_ROOT / source) for source in core["SOURCES"]],
        include_dirs=[str(_ROOT / folder) for folder in core["INCLUDE_DIRS"]],
        extra_compile_args=core["FLAGS"],
    )
    spec = spec_from_file_location("_backgammon_self_play", builder.compile(str(folder)))
    assert spec is not None
    return module_from_spec(spec)


class SelfPlay:
    """Games of the engine against itself, which go on with the weights that it was last given."""

    def __init__(self, folder: Path, seed: int) -> None:
        module = compile_self_play(folder)
        self._ffi, self.lib = module.ffi, module.lib
        self._engine = self.lib.bg_open(False)
        self._game = self._ffi.new("game *", {"random": seed})
        self.example = np.dtype(
            [
                ("places", np.uint8, self.lib.BG_PLACES),
                ("possible", np.bool_, len(POINTS)),
                ("features", np.int16, self.lib.BG_FEATURES),
                ("chances", np.float32, len(POINTS)),
                ("stage", np.int32),
            ]
        )

    def play(self, weights: NDArray[np.int16], lambda_: float, *, roughly: bool) -> Examples:
        self._ffi.buffer(self._ffi.addressof(self._engine, "weights"))[:] = weights.tobytes()
        pairs = np.empty((PAIRS_PER_ROUND, 2), self.example)
        play = self.lib.play_roughly if roughly else self.lib.play_pairs
        play(self._engine, self._game, self._ffi.from_buffer(pairs), len(pairs), lambda_)
        return pairs
