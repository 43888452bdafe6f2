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
    #define BG_CUBES ...
    #define BG_CENTRED ...
    #define BG_SHORT ...
    enum { BG_FREE_CHOICE, BG_NO_DOUBLE, BG_DOUBLE_TAKE, ... };
    typedef struct { ...; } bg_weights;
    typedef struct { bg_weights weights; ...; } bg_engine;
    typedef ... bg_solved;
    typedef struct {
        double worth[...][6]; int doublings[2]; int owner; const bg_solved *solved; int turned;
    } bg_stakes;
    typedef struct { double chances[6]; double equities[...][2]; } bg_outlook;
    typedef struct { bg_outlook outlook; ...; } bg_reply;
    typedef struct { double equity; double chances[6]; int play; int plies; ...; } bg_ranked;
    typedef struct { double equity; double chances[6]; } bg_trial;

    bg_engine *bg_open(int widest);
    void bg_close(bg_engine *engine);
    void bg_weigh(const bg_stakes *stakes, double liveliness, bg_outlook *outlook);
    void bg_judge(const bg_engine *engine, const void *board, int plies, const bg_stakes *stakes,
                  bg_outlook *outlook);
    void bg_judge_rolls(const bg_engine *engine, const void *board, int side, int plies,
                        const bg_stakes *stakes, bg_reply *replies, bg_outlook *mean);
    int bg_rank(const bg_engine *engine, const void *board, int die1, int die2, int plies,
                const bg_stakes *stakes, int wanted, bg_ranked *ranking);
    bg_solved *bg_solve(const bg_engine *engine, const bg_stakes *stakes, int checkers);
    void bg_free_solved(bg_solved *solved);
    void bg_roll_out(const bg_engine *engine, const void *board, const bg_stakes *stakes,
                     int opening, uint64_t seed, int count, bg_trial *trials);
    int bg_saves_gammon(const uint8_t *side, int turns, long *effort);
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
