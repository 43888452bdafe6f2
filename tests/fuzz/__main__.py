"""Shares the time among the targets, each in a process of its own, and reports on them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click

from fuzz.targets import TARGETS

_HANG_SECONDS = 20
_MOST_MEGABYTES = 1024


@click.command()
@click.argument("seconds", type=click.IntRange(min=1))
@click.argument("targets", metavar="[TARGET]...", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--folder", type=Path, default="build/fuzz", help="For corpora, findings and logs.")
def main(seconds: int, targets: tuple[str, ...], folder: Path) -> None:
    """Fuzz our parsers for SECONDS in all, and fail on any finding.

    A finding is a hang, a blow-up of memory, or any exception but the parser's own refusal.
    """
    names = targets or tuple(TARGETS)
    sound = [_fuzz(name, max(1, seconds // len(names)), folder.resolve() / name) for name in names]
    sys.exit(not all(sound))


def _fuzz(name: str, seconds: int, folder: Path) -> bool:
    corpus, findings, log = folder / "corpus", folder / "findings", folder / "log.txt"
    corpus.mkdir(parents=True, exist_ok=True)
    if findings.exists():
        # An earlier finding is tried again, so that it counts until it is mended.
        shutil.copytree(findings, corpus, ignore=lambda *_: _reports(findings), dirs_exist_ok=True)
        shutil.rmtree(findings)
    findings.mkdir()
    flags = {
        "max_total_time": seconds,
        "timeout": _HANG_SECONDS,
        "report_slow_units": _HANG_SECONDS,
        "rss_limit_mb": _MOST_MEGABYTES,
        "artifact_prefix": f"{findings}{os.sep}",
        "print_final_stats": 1,
    }
    command = [sys.executable, "-m", "fuzz.worker", name, str(corpus), str(findings)]
    command += [f"-{flag}={value}" for flag, value in flags.items()]
    before = _children_cpu()
    with log.open("wb") as output:
        status = subprocess.run(command, stdout=output, stderr=output).returncode
    runs = re.findall(rb"number_of_executed_units: (\d+)", log.read_bytes()) or [0]
    cpu = _children_cpu() - before
    click.echo(f"{name:<18}{cpu:>7.0f} CPU s{int(runs[-1]):>13,} runs")
    reports = _reports(findings)
    for report in reports:
        last_line = (findings / report).read_text("utf-8").splitlines()[-1]
        click.echo(f"  FINDING {findings / report}: {last_line[:200]}")
    if status:
        click.echo(f"  FINDING {log}: stopped with status {status}")
    return not reports and not status


def _reports(findings: Path) -> list[str]:
    return sorted(path.name for path in findings.glob("*.txt"))


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


main()
