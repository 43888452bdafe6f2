"""Tells cffi how to build `cardd.core._movegen`; setup.py runs it."""

import sys

from cffi import FFI

ffibuilder = FFI()
# Boards and plays are declared as `void *`, so that Python's bytes pass without a conversion.
ffibuilder.cdef("""
    #define BG_MAX_PLAYS ...
    enum { BG_TOO_MANY, BG_SHARED_POINT, BG_NOT_BASE64, BG_STRAY_BITS, ... };

    int bg_check(const void *board);
    int bg_legal_plays(const void *board, int die1, int die2, void *plays);
    int bg_legal_steps(const void *board, int die1, int die2, void *steps);
    void bg_apply_each(const void *board, const void *plays, size_t count, void *results);
    size_t bg_legal_plays_many(const void *boards, const void *dice1, const void *dice2,
                               size_t row, size_t rows, void *offsets, void *plays, size_t room);
    void bg_apply_many(const void *boards, size_t rows, const void *offsets, const void *plays,
                       void *results);
    void bg_write_id(const void *board, void *id);
    int bg_read_id(const void *id, void *board);
""")
ffibuilder.set_source(
    "cardd.core._movegen",
    '#include "movegen.h"',
    sources=["core/movegen.c"],
    include_dirs=["core"],
    depends=["core/movegen.h"],
    extra_compile_args=["/O2"] if sys.platform == "win32" else ["-O3", "-fvisibility=hidden"],
)
