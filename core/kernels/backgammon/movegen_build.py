"""Tells cffi how to build `cardd.core.kernels.backgammon._movegen`; setup.py runs it."""

import sys

from cffi import FFI

ffibuilder = FFI()
# Boards and plays are declared as `void *`, so that Python's bytes pass without a conversion.
ffibuilder.cdef("""
    #define BG_MAX_PLAYS ...

    int bg_legal_plays(const void *board, int die1, int die2, void *plays);
    int bg_legal_steps(const void *board, int die1, int die2, void *steps);
    size_t bg_legal_plays_many(const void *boards, const void *dice1, const void *dice2,
                               size_t row, size_t rows, void *offsets, void *plays, size_t room);
    void bg_apply_many(const void *boards, size_t rows, const void *offsets, const void *plays,
                       void *results);
""")
ffibuilder.set_source(
    "cardd.core.kernels.backgammon._movegen",
    # Included, since `_bgeval` may be compiling the same file to the same object at this moment.
    '#include "movegen.c"',
    include_dirs=["core"],
    depends=["core/movegen.c", "core/movegen.h"],
    extra_compile_args=["/O2"] if sys.platform == "win32" else ["-O3", "-fvisibility=hidden"],
)
