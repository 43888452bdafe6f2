"""Trains the heads-up strategy, from a checkpoint if there is one."""

import time
from pathlib import Path

import click
import numpy as np

from cardd.core.games.poker.bots.heads_up import file_name
from train.holdem.betting import betting_tree
from train.holdem.cards import Cards, abstract_cards
from train.holdem.kernel import Kernel
from train.holdem.solver import WILD_HABITS, Solver

_ROUNDS_PER_CHECKPOINT = 10
# The strategy that answers wild all-ins trains one round for so many of the other.
_ROUNDS_PER_WARY_ROUND = 12


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--depth",
    type=click.IntRange(2, 200),
    default=100,
    show_default=True,
    help="The stacks, in big blinds.",
)
@click.option(
    "--rounds",
    type=click.IntRange(min=1),
    default=300,
    show_default=True,
    help="Stop after so many rounds in all, of a million deals each.",
)
def main(folder: Path, depth: int, rounds: int) -> None:
    """Trains a heads-up strategy for hold'em. FOLDER gets it, and a checkpoint to resume from."""
    checkpoint, result = folder / f"checkpoint_{depth}.npz", folder / file_name(depth)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        kernel = Kernel(folder.resolve())
        cards, nodes = _cards(kernel, folder / "cards.npz"), betting_tree(depth)
        solver, wary = Solver(kernel, cards, nodes), Solver(kernel, cards, nodes, WILD_HABITS)
        if checkpoint.exists():
            solver.resume(checkpoint)
        while solver.rounds < rounds:
            solver.train_round()
            if solver.rounds % _ROUNDS_PER_CHECKPOINT == 0 or solver.rounds == rounds:
                solver.save(checkpoint)
                click.echo(f"Round {solver.rounds}, after {time.process_time():.0f} s of CPU")
        while wary.rounds * _ROUNDS_PER_WARY_ROUND < rounds:
            wary.train_round()
        result.write_bytes(solver.strategy(wary).pack())
    except (OSError, ValueError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {result}")


def _cards(kernel: Kernel, cache: Path) -> Cards:
    if not cache.exists():
        click.echo("Sorting every flop and turn into buckets")
        partial = cache.with_suffix(".partial.npz")
        np.savez(partial, **abstract_cards(kernel)._asdict())
        partial.replace(cache)
    with np.load(cache) as saved:
        return Cards(**saved)


if __name__ == "__main__":
    main()
