"""`cardd reclaim`: gives a name back to someone who lost their token."""

from pathlib import Path

import click

from cardd.protocol.text import clean, quote, tidy_name
from cardd.server.flags import chosen_db, data_option, db_option
from cardd.server.store import StoreError
from cardd.server.store.players import CLAIM_MINUTES, write_claim
from cardd.server.store.tool_access import write_transaction


@click.command("reclaim")
@click.argument("name")
@data_option
@db_option
def command(name: str, data: Path, db: str | None) -> None:
    """Print a code that gives NAME back to its player. The server may be running.

    Once the code is used, no earlier token of theirs works.
    """
    name = tidy_name(name)
    db = chosen_db(db)
    try:
        with write_transaction(db or data) as database:
            code = write_claim(database, name, sole=True)
    except StoreError as error:
        raise click.ClickException(clean(str(error))) from None
    if code is None:
        where = "the database" if db else data
        raise click.ClickException(clean(f"There is no player {quote(name)} in {where}."))
    click.echo(f"cardc connect HOST --claim {code}")
    click.echo(
        f"Give that to {name}. It works once, within {CLAIM_MINUTES} minutes, "
        "and then signs their other devices out."
    )
