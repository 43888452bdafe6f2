"""Hold'em's house bots in the arena: at a full table, and against simple players."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import rich
from rich.table import Table

_SIMPLE = "bench._holdem_rivals:"


class Pairing(NamedTuple):
    """A bot against a rival in all other seats. The whole interval must lie above `target`."""

    bot: str
    rival: str
    hands: int
    target: float = 0
    seats: int = 2
    depth: int = 100


PAIRINGS = (
    Pairing("hard", "medium", 9_000, seats=6, depth=10),
    Pairing("hard", "medium", 9_000, seats=6, depth=22),
    Pairing("hard", "medium", 6_000, seats=6),
    Pairing("hard", _SIMPLE + "always_call", 1_000, target=2),
    Pairing("hard", _SIMPLE + "always_min_raise", 1_000, target=2),
    Pairing("hard", _SIMPLE + "always_all_in", 10_000, target=2),
    Pairing("hard", "random", 2_000),
    Pairing("medium", "easy", 6_000),
    Pairing(_SIMPLE + "beginner", "easy", 10_000),
)


def run() -> None:
    columns = "bot", "against", "seats", "depth", "hands", "won", "95% interval", "target"
    table = Table(*columns, title="Hold'em, in big blinds a hand", padding=0)
    for pairing in PAIRINGS:
        table.add_row(*play(pairing))
    rich.print(table)


def play(pairing: Pairing) -> list[str]:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "cardd.server", "arena", "holdem"]
        command += [pairing.bot, pairing.rival]
        command += ["-o", "blinds=100/200", "-o", f"stack={200 * pairing.depth}", "--seed", "1"]
        command += ["--games", str(pairing.hands), "--seats", str(pairing.seats), "--stint", "1000"]
        command += ["--move-time", "30", "--start-timeout", "120", "--json", "--out", folder]
        done = subprocess.run(
            command, cwd=Path(__file__).parents[1], capture_output=True, text=True
        )
    if done.returncode:
        raise RuntimeError(done.stderr)
    bot, rival = json.loads(done.stdout)["bots"]
    if faults := bot["first_faults"] + rival["first_faults"]:
        raise RuntimeError(f"A bot failed, so the result would be no measure: {faults}")
    low, high = bot["ci95"]
    verdict = f"{pairing.target:g} " + ("[green]met" if low > pairing.target else "[red]missed")
    sizes = [f"{size:,}" for size in (pairing.seats, pairing.depth, pairing.hands)]
    won = f"[bold]{bot['mean']:+.2f}", f"{low:+.2f} to {high:+.2f}"
    return [_name(pairing.bot), _name(pairing.rival), *sizes, *won, verdict]


def _name(bot: str) -> str:
    return bot.removeprefix(_SIMPLE).replace("_", " ")
