"""`python -m bench [NAME…]` runs the named benches, or all of them."""

import importlib
import pkgutil
from pathlib import Path

import click

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.name.startswith("_")
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    """Time cardd's kernels beside their peers: the named benches, or all of them."""
    for name in names or NAMES:
        try:
            bench = importlib.import_module(f"bench.{name}")
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"{name} needs {error.name}: `make bench` installs it"
            ) from error
        bench.run()


if __name__ == "__main__":
    main()
