"""Counts the table that push-or-fold is solved from: `python -m train.holdem.equities FOLDER`."""

from itertools import combinations
from pathlib import Path

import click

from cardd.core.cards import RANKS
from cardd.core.equity import equity
from cardd.core.games.poker.bots.analysis import STARTS
from cardd.core.games.poker.bots.push_fold import EQUITIES, EQUITIES_FILE, PARTS


def start_name(start: int) -> str:
    """A start as a range, such as `AKs`."""
    row, column = divmod(start, len(RANKS))
    kind = "" if row == column else "s" if row < column else "o"
    return RANKS[max(row, column)] + RANKS[min(row, column)] + kind


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Writes to FOLDER the exact equity of each starting hand against each other."""
    shares = [PARTS // 2] * STARTS**2
    for one, other in combinations(range(STARTS), 2):
        share = round(PARTS * equity([start_name(one), start_name(other)], threads=1).equity[0])
        shares[one * STARTS + other], shares[other * STARTS + one] = share, PARTS - share
    (folder / EQUITIES_FILE).write_bytes(EQUITIES.pack(*shares))


if __name__ == "__main__":
    main()
