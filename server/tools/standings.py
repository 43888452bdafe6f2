"""`cardd standings`: prints a tournament's table."""

from pathlib import Path

import click

from cardd.protocol.text import clean, quote, room_code, width
from cardd.server.flags import chosen_db, data_option, db_option
from cardd.server.store import StoreError
from cardd.server.store.tool_access import StoreReader
from cardd.server.tournaments import report


@click.command("standings")
@click.argument("code")
@data_option
@db_option
@click.option("--format", "wanted", type=click.Choice(list(report.MEDIA_TYPES), False),
              help="For a spreadsheet, a program or a browser, not plain text.")  # fmt: skip
def command(code: str, data: Path, db: str | None, wanted: str | None) -> None:
    """Print the standings of the tournament with that CODE. The server may be running."""
    code, reader = room_code(code), StoreReader(chosen_db(db) or data)
    try:
        tournament = reader.tournament(code) if reader.exists() else None
    except StoreError as error:
        raise click.ClickException(clean(str(error))) from None
    if tournament is None:
        where = "the database" if chosen_db(db) else data
        raise click.ClickException(clean(f"There is no tournament {quote(code)} in {where}."))
    info = report.describe(code, tournament, tournament.progress.now)
    if wanted:
        return click.echo(report.export(info, wanted).encode(), nl=False)
    rows = report.standings_rows(info)
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    click.echo(f"{info.title}, {report.show_status(info)}")
    for row in rows:
        cells = (text + " " * (most - width(text)) for text, most in zip(row, widths, strict=True))
        click.echo("  ".join(cells).rstrip())
    return None
