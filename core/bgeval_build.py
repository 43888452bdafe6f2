"""Tells cffi how to build `cardd.core._bgeval`; setup.py runs it."""

import sys

from cffi import FFI

ffibuilder = FFI()
ffibuilder.cdef("""
    #define BG_MAX_PLIES ...
    typedef struct { double equity; int play; ...; } bg_ranked;

    void bg_chances(const void *board, int plies, const double *worth, double *chances);
    int bg_rank(const void *board, int die1, int die2, int plies, const double *worth,
                bg_ranked *ranking);
""")
ffibuilder.set_source(
    "cardd.core._bgeval",
    '#include "bgeval.h"',
    sources=[
        "core/bgeval_estimate.c",
        "core/bgeval_model.c",
        "core/bgeval_search.c",
        "core/movegen.c",
    ],
    include_dirs=["core"],
    depends=["core/bgeval.h", "core/bgeval_model.h", "core/bgeval_weights.h", "core/movegen.h"],
    libraries=[] if sys.platform == "win32" else ["m"],
    extra_compile_args=["/O2"] if sys.platform == "win32" else ["-O3"],
)
