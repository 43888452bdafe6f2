"""`cardd equity`: each player's share of a hold'em pot."""

import dataclasses
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from cardd.core.equity import MOST_TRIALS, Equity, Spot, TooLongError, equity
from cardd.core.kernels.poker.ranges import parse_range
from cardd.protocol.text import clean, shorten

_EXACT_SECONDS = 15
_SAMPLE_SECONDS = 3
_TRIAL_CHOICES = (10**7, 10**6, 10**5, 10**4, 10**3)
_FEWEST_TRIALS = 100
_RANGE_CELLS = 40


@click.command("equity")
@click.argument("ranges", metavar="RANGE...", nargs=-1, required=True)
@click.option("--board", default="", show_default=False, metavar="CARDS",
              help="Up to 5 shared cards, such as 2c7d9h.")  # fmt: skip
@click.option("--dead", default="", show_default=False, metavar="CARDS",
              help="Cards that cannot be dealt.")  # fmt: skip
@click.option("--exact", is_flag=True, help="Count every deal, even if that takes minutes.")
@click.option("--trials", type=click.IntRange(1, MOST_TRIALS), metavar="N",
              help="Sample this many deals.")  # fmt: skip
@click.option("--seed", type=int, default=0, metavar="S", help="Chooses the sample.")
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N",
              help="How many to use. One for each core by default.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    ranges: tuple[str, ...],
    board: str,
    dead: str,
    exact: bool,
    trials: int | None,
    as_json: bool,
    **effort: Any,
) -> None:
    """Work out each hold'em hand's share of the pot.

    Give a RANGE for each of 2 to 9 players: a hand (AhKh), a list (QQ+,AKs,A5s-A2s,T9s-65s) or
    random. Every deal is counted if that takes no more than seconds; otherwise deals are sampled.
    """
    if exact and trials:
        raise click.UsageError("Give either --exact or --trials, not both.")
    if board.rstrip().endswith(",") or dead.rstrip().endswith(","):
        raise click.UsageError("Write the cards of --board or --dead with no spaces, or in quotes.")
    try:
        ranges = _join_at_commas(ranges)
        if not exact and not trials:
            trials = _choose_trials(Spot(ranges, board, dead))
        with _progress_bar("Sampling" if trials else "Counting") as progress:
            answer = equity(ranges, board, dead, trials, progress=progress, **effort)
    except TooLongError as error:
        raise click.ClickException(f"Too long: {error}.") from None
    except ValueError as error:
        raise click.UsageError(f"Bad input: {clean(str(error))}.") from None
    fields = dataclasses.asdict(answer)
    click.echo(json.dumps(fields) if as_json else "\n".join(_tell(ranges, answer)))


def _join_at_commas(arguments: Sequence[str]) -> tuple[str, ...]:
    """One range for each player. A shell splits `QQ+, AKs` in two, but the comma joins them."""
    ranges: list[str] = []
    for argument in arguments:
        if argument.strip(", "):
            parse_range(argument)  # Stray cards of a board must not pair up into a hand.
        if ranges and (ranges[-1].rstrip().endswith(",") or argument.lstrip().startswith(",")):
            ranges[-1] += f" {argument}"
        else:
            ranges.append(argument)
    if len(ranges) == 1 < len(arguments):
        raise ValueError("commas join these into one range, so leave them out between players")
    return tuple(ranges)


def _choose_trials(spot: Spot) -> int | None:
    if spot.exact_seconds() <= _EXACT_SECONDS:
        return None
    for trials in _TRIAL_CHOICES:
        if trials * spot.trial_seconds() <= _SAMPLE_SECONDS:
            return trials
    if _FEWEST_TRIALS * spot.trial_seconds() <= _EXACT_SECONDS:
        return _FEWEST_TRIALS
    raise TooLongError(f"{spot.advice(None)}, or give --exact or --trials and wait")


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)


def _tell(ranges: Sequence[str], answer: Equity) -> list[str]:
    labels = [shorten(clean(" ".join(text.split())), _RANGE_CELLS) for text in ranges]
    columns = {"equity": answer.equity, "wins": answer.wins, "ties": answer.ties}
    if not answer.exact:
        columns["± error"] = answer.stderr
    width = max(map(len, [*labels, "range"]))
    lines = ["range".ljust(width) + "".join(f"{name:>10}" for name in columns)]
    for label, *shares in zip(labels, *columns.values(), strict=True):
        lines.append(label.ljust(width) + "".join(f"{share:>10.3%}" for share in shares))
    deals = f"{answer.count:,} deal{'s' * (answer.count != 1)}"
    method = f"Exact, over {deals}." if answer.exact else f"Sampled {deals}; ± one standard error."
    return [*lines, method]
