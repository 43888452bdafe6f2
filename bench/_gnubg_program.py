"""The program `gnubg`, for what its Python package lacks: cube analysis, reviews and rollouts."""

import os
import shutil
import subprocess
from tempfile import TemporaryDirectory

PROGRAM = shutil.which("gnubg", path=os.pathsep.join(["/usr/games", *os.get_exec_path()]))


def ask(script: str) -> str:
    """What it prints for these commands, with its default settings and one thread."""
    assert PROGRAM
    with TemporaryDirectory() as home:
        return subprocess.check_output(
            [PROGRAM, "-t", "-q", "-r"],
            input=f"set threads 1\n{script}\n",
            env={"HOME": home},
            stderr=subprocess.STDOUT,
            text=True,
        )
