"""A class's round robin at hold'em: one-line Python bots, beside the last release.

CPU time counts every process of the contest, from the start of the command.
"""

import compileall
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import rich
from rich.table import Table

import cardd
from bench import _release

_LINES = [
    'return update["legal"][0]',
    'return update["legal"][-1]',
    'return random.choice(update["legal"])',
    'return next(a for a in update["legal"] if a["do"] in ("check", "call"))',
    'return next(a for a in update["legal"] if a["do"] in ("check", "fold"))',
    'return random.choice([a for a in update["legal"] if a["do"] != "fold"])',
]


def contest(programs: Path, bots: int, hands: int) -> tuple[int, float, float]:
    """The hands that were played, the CPU seconds, and the seconds."""
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"bot{number}.py") for number in range(bots)]
        for number, file in enumerate(files):
            file.write_text(f"import random\ndef decide(update): {_LINES[number % len(_LINES)]}\n")
        flags = [f"--games={hands}", "--seed=1", "--json", f"--out={folder}/out"]
        cpu, began = _children_cpu(), time.monotonic()
        command = [programs / "cardd", "arena", "holdem", *files, *flags]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert not any(bot["forfeits"] for bot in result["bots"])
        return result["games"], _children_cpu() - cpu, time.monotonic() - began


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run() -> None:
    # As pip does for a package, or each process of an editable install may compile it again.
    for folder in Path(cardd.__file__).parent.glob("*/"):
        compileall.compile_dir(folder, quiet=1)
    ours = Path(sys.executable).parent
    table = Table("", "bots", "hands", "seconds", "hands a CPU second", title="Hold'em round robin")
    for name, programs, bots, hands in (
        (_release.VERSION, _release.programs(), 6, 200),
        ("cardd", ours, 6, 200),
        ("cardd", ours, 30, 1000),
    ):
        played, cpu, seconds = contest(programs, bots, hands)
        table.add_row(name, str(bots), f"{played:,}", f"{seconds:.1f}", f"{played / cpu:,.0f}")
    rich.print(table)
