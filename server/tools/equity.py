"""`cardd equity`: each player's share of a hold'em or Omaha pot."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from cardd.core.cards import DECK, RANKS
from cardd.core.equity import MOST_TRIALS, Equity, Spot, TooLongError, equity, read_spot
from cardd.core.kernels.poker.ranges import FULL_WEIGHT, parse_omaha, parse_range
from cardd.protocol.text import clean, shorten

_EXACT_SECONDS = 15
_SAMPLE_SECONDS = 3
_TRIAL_CHOICES = (10**7, 10**6, 10**5, 10**4, 10**3)
_FEWEST_TRIALS = 100
_RANGE_CELLS = 40
_CHART_TRIALS = 200_000
# Suited hands lie above the diagonal of pairs, and offsuit ones below it.
_CHART = [
    [
        a + b if a == b else f"{a}{b}s" if row < at else f"{b}{a}o"
        for at, b in enumerate(RANKS[::-1])
    ]
    for row, a in enumerate(RANKS[::-1])
]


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
@click.option("--chart", is_flag=True,
              help="Draw the first range as a 13×13 chart, with each hand's equity.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    ranges: tuple[str, ...],
    board: str,
    dead: str,
    exact: bool,
    trials: int | None,
    chart: bool,
    as_json: bool,
    **effort: Any,
) -> None:
    """Work out each poker hand's share of the pot.

    Give a RANGE for each of 2 to 9 players: a hand (AhKh), a list (QQ+,AKs:0.5,A5s-A2s), the best
    hands (15%) or random. Hands of four cards (AhKhQsJs) are Omaha's. Every deal is counted if that
    takes no more than seconds; otherwise deals are sampled.
    """
    if exact and trials:
        raise click.UsageError("Give either --exact or --trials, not both.")
    if board.rstrip().endswith(",") or dead.rstrip().endswith(","):
        raise click.UsageError("Write the cards of --board or --dead with no spaces, or in quotes.")
    try:
        ranges = _join_at_commas(ranges)
        if chart and any(map(parse_omaha, ranges)):
            raise ValueError("a chart is of a hold'em range, and Omaha hands have none")
        if not exact and not trials:
            trials = _choose_trials(read_spot(ranges, board, dead))
        with _progress_bar("Sampling" if trials else "Counting") as progress:
            answer = equity(ranges, board, dead, trials, progress=progress, **effort)
        each = None if answer.exact else min(answer.count, _CHART_TRIALS)
        cells = _chart(ranges, board, dead, each, effort) if chart else {}
    except TooLongError as error:
        raise click.ClickException(f"Too long: {error}.") from None
    except ValueError as error:
        raise click.UsageError(f"Bad input: {clean(str(error))}.") from None
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(answer) | ({"chart": cells} if chart else {})))
    else:
        click.echo("\n".join(_tell(ranges, answer) + (_draw(cells, each) if chart else [])))


def _chart(
    ranges: Sequence[str], board: str, dead: str, trials: int | None, effort: dict[str, Any]
) -> dict[str, float]:
    """The equity of each kind of hand that the first range holds, and that can be dealt."""
    cards, weights = parse_range(ranges[0])
    kinds: dict[str, list[str]] = {}
    for at, (high, low) in enumerate(zip(cards[::2], cards[1::2], strict=True)):
        upper, lower = 12 - high // 4, 12 - low // 4
        kind = _CHART[upper][lower] if high % 4 == low % 4 else _CHART[lower][upper]
        weight = weights[at] / FULL_WEIGHT if weights else 1
        kinds.setdefault(kind, []).append(f"{DECK[high]}{DECK[low]}:{weight:.9f}")
    cells = {}
    with _progress_bar("Charting") as progress:
        for done, (kind, hands) in enumerate(kinds.items()):
            progress(done / len(kinds))
            with suppress(ValueError):  # The whole range was accepted, so these cards are taken.
                spot = [",".join(hands), *ranges[1:]]
                cells[kind] = equity(spot, board, dead, trials, **effort).equity[0]
    return cells


def _draw(cells: dict[str, float], trials: int | None) -> list[str]:
    """The chart's lines, green for the best hands and red for the worst on a terminal."""
    middle = (min(cells.values(), default=0) + max(cells.values(), default=0)) / 2

    def cell(kind: str) -> str:
        if kind not in cells:
            return f"{'.':>6}"
        text = f"{100 * cells[kind]:6.1f}"
        colour = "green" if cells[kind] >= middle else "red"
        return text if os.environ.get("NO_COLOR") else click.style(text, colour)

    lines = ["", " " + "".join(f"{rank:>6}" for rank in RANKS[::-1])]
    lines += [rank + "".join(map(cell, row)) for rank, row in zip(RANKS[::-1], _CHART, strict=True)]
    method = f" Each is sampled from {trials:,} deals." if trials else ""
    return [*lines, f"Equity in per cent, with suited hands at the upper right.{method}"]


def _join_at_commas(arguments: Sequence[str]) -> tuple[str, ...]:
    """One range for each player. A shell splits `QQ+, AKs` in two, but the comma joins them."""
    ranges: list[str] = []
    for argument in arguments:
        if argument.strip(", ") and not parse_omaha(argument):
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
