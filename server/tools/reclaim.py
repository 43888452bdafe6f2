"""`cardd reclaim`: gives a name back to someone who lost their token."""

from pathlib import Path

import click

from cardd.protocol.text import clean, quote
from cardd.server.store import StoreError
from cardd.server.store.beside import open_beside
from cardd.server.store.players import CLAIM_MINUTES, write_claim
from cardd.server.tools.server_data import data_option


@click.command("reclaim")
@click.argument("name")
@data_option
def command(name: str, data: Path) -> None:
    """Print a code that gives NAME back to its player. The server may be running.

    Once the code is used, no earlier token of theirs works.
    """
    name = " ".join(clean(name).split())
    try:
        with open_beside(data) as database, database:
            code = write_claim(database, name, sole=True)
    except StoreError as error:
        raise click.ClickException(clean(str(error))) from None
    if code is None:
        raise click.ClickException(clean(f"There is no player {quote(name)} in {data}."))
    click.echo(f"cardc connect HOST --claim {code}")
    click.echo(
        f"Give that to {name}. It works once, within {CLAIM_MINUTES} minutes, "
        "and then signs their other devices out."
    )
