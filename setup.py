"""Maps the top-level folders into the `cardd` package and builds the compiled kernels."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

FOLDERS = ["protocol", "core", "server", "client"]
OPTIMISE = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0"]
CYTHON = sorted(source for folder in FOLDERS for source in Path(folder).rglob("*.pyx"))
POKER = Path("core/kernels/poker")


def extension(source: Path) -> Extension:
    # handeval.pyx and movegen.c stand in core/, apart from the rest of their kernels.
    home = POKER if source.stem == "handeval" else source.parent
    return Extension(
        ".".join(("cardd", *source.with_suffix("").parts)),
        [source.as_posix()],
        include_dirs=[home.as_posix(), "core"],
        depends=[c.as_posix() for folder in (home, Path("core")) for c in folder.glob("*.[ch]")],
        extra_compile_args=OPTIMISE,
    )


setup(
    package_dir={"cardd": "src/cardd"} | {f"cardd.{folder}": folder for folder in FOLDERS},
    packages=["cardd"]
    + [f"cardd.{name}" for name in find_packages(include=[f"{folder}*" for folder in FOLDERS])],
    options={"build_ext": {"parallel": os.cpu_count()}},
    include_package_data=False,
    package_data={
        "": [
            "py.typed",
            "*.pyi",
            "*.md",
            "*.json",
            "*.bin",
            "web/*.html",
            "web/*.css",
            "web/js/*.js",
        ]
    },
    cffi_modules=[
        f"{script.as_posix()}:ffibuilder" for script in sorted(Path("core").rglob("*_build.py"))
    ],
    ext_modules=cythonize(
        [extension(source) for source in CYTHON],
        build_dir="build/cython",
        include_path=[POKER.as_posix()],
    ),
)
