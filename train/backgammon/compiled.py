"""The trainer's C, compiled together with the engine that the package ships."""

import runpy
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from cffi import FFI
from numpy.typing import NDArray

_ROOT = Path(__file__).resolve().parents[2]
_SIZES = "PLACES FEATURES WIDE MIDDLE NARROW OUTPUTS SIEVE_WIDTH FACTOR_BITS VALUE_BITS RACE STAGES"
_DECLARATIONS = """
    typedef struct { uint64_t random; ...; } game;
    void play_roughly(const bg_engine *engine, game *state, void *out, int pairs, double lambda);
    void play_pairs(const bg_engine *engine, game *state, void *out, int pairs, double lambda);
    void show(const bg_engine *engine, const void *examples, int count, void *rows, void *possible);
    void forward(const void *in, int examples, int ins, const void *weights, int outs, int rectify,
                 void *out);
    void backward(const void *in, int examples, int ins, const void *weights, int outs,
                  const void *slope, void *gradient, void *back);
"""


@cache
def compiled() -> Any:
    """A module with `ffi` and `lib`, built from the sources as they stand."""
    core = runpy.run_path(str(_ROOT / "core/kernels/backgammon/bgeval_build.py"))
    builder = FFI()
    builder.cdef(core["DECLARATIONS"] + _DECLARATIONS)
    builder.cdef("".join(f"#define BG_{name} ...\n" for name in _SIZES.split()))
    builder.set_source(
        "_backgammon_training",
        "".join(f'#include "{source}"\n' for source in sorted(Path(__file__).parent.glob("*.c"))),
        sources=[str(_ROOT / source) for source in core["SOURCES"]],
        include_dirs=[str(_ROOT / folder) for folder in core["INCLUDE_DIRS"]],
        extra_compile_args=core["FLAGS"],
    )
    with TemporaryDirectory() as folder:
        spec = spec_from_file_location("_backgammon_training", builder.compile(folder))
        assert spec is not None
        return module_from_spec(spec)


def pointer(array: NDArray[Any]) -> object:
    return compiled().ffi.from_buffer(array)


def zeros(rows: int, columns: int) -> NDArray[np.float32]:
    """A matrix that begins on a cache line, which makes vectors twice as quick to fetch."""
    room = np.zeros(rows * columns + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * columns].reshape(rows, columns)
