"""Compiles the trainer's C, which is no part of the installed package."""

import importlib.util
from pathlib import Path
from typing import Any

import numpy as np
from cffi import FFI
from numpy.typing import NDArray

from cardd.core.kernels.poker.holdem_kernel import TABLES_ADDRESS

_HERE = Path(__file__).resolve().parent


class Kernel:
    """The functions of api.h, as `lib`."""

    def __init__(self, folder: Path) -> None:
        builder = FFI()
        builder.cdef((_HERE / "api.h").read_text())
        builder.set_source(
            "_holdem_trainer",
            '#include "trainer.h"',
            sources=[str(source) for source in _HERE.glob("*.c")],
            include_dirs=[str(_HERE), str(_HERE.parents[1] / "core/kernels/poker")],
            extra_compile_args=["-O3", "-fno-math-errno"],
        )
        built = builder.compile(tmpdir=str(folder))
        spec = importlib.util.spec_from_file_location("_holdem_trainer", built)
        assert spec is not None
        module = importlib.util.module_from_spec(spec)
        self.ffi, self.lib = module.ffi, module.lib
        self.tables = self.ffi.cast("void *", TABLES_ADDRESS)

    def pointer(self, array: NDArray[Any], kind: str = "char") -> Any:
        """A C pointer into the array, good for as long as the array lives."""
        return self.ffi.from_buffer(f"{kind}[]", array.view(np.uint8))
