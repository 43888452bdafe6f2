"""Tells cffi how to build `_bgeval`; setup.py runs it, and the trainer reads it."""

import sys
from pathlib import Path

from cffi import FFI

HERE = Path("core/kernels/backgammon")
_FOLDER = Path(__file__).parent  # The trainer may run from another directory.
SOURCES = ["core/movegen.c", *sorted((HERE / c.name).as_posix() for c in _FOLDER.glob("*.c"))]
INCLUDE_DIRS = ["core", HERE.as_posix()]
DECLARATIONS = """
    #define BG_MAX_PLIES ...
    typedef struct { ...; } bg_weights;
    typedef struct { bg_weights weights; ...; } bg_engine;
    typedef struct { double equity; int play; ...; } bg_ranked;

    bg_engine *bg_open(int portable);
    void bg_close(bg_engine *engine);
    void bg_chances(const bg_engine *engine, const void *board, int plies, const double *worth,
                    double *chances);
    int bg_rank(const bg_engine *engine, const void *board, int die1, int die2, int plies,
                const double *worth, bg_ranked *ranking);
"""
# A fused multiply and add would round differently from one machine to the next.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off", "-fwrapv"]

ffibuilder = FFI()
ffibuilder.cdef(DECLARATIONS)
ffibuilder.set_source(
    "cardd.core.kernels.backgammon._bgeval",
    '#include "bgeval.h"',
    sources=SOURCES,
    include_dirs=INCLUDE_DIRS,
    depends=["core/movegen.h", *(header.as_posix() for header in HERE.glob("*.h"))],
    libraries=[] if sys.platform == "win32" else ["m"],
    extra_compile_args=FLAGS,
)
