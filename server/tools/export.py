"""`cardd export`: writes a stored game in a format that other programs read."""

from datetime import datetime
from pathlib import Path

import click
import msgspec

from cardd.protocol.errors import RefusalError
from cardd.protocol.text import clean, quote
from cardd.server.catalog import Catalog
from cardd.server.folders import server_folder, solo_folder
from cardd.server.store import StoreError
from cardd.server.store.archive import Archive, Listed
from cardd.server.table import Table
from cardd.server.tools.files import failure


@click.command("export")
@click.argument("room", required=False)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Where the games are kept, if not in the usual folders.")  # fmt: skip
@click.option("--format", "wanted", metavar="NAME", help="Such as mat. By default the game's own.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
              help="Write to this file, and not to standard output.")  # fmt: skip
@click.pass_context
def command(
    ctx: click.Context, room: str | None, data: Path | None, wanted: str | None, output: Path | None
) -> None:
    """Write a stored game for other programs, or list the games.

    ROOM is the table's code. Without --data it is looked for among the server's games, then among
    those of `cardc play`. The server may be running.
    """
    if room is None and (output or wanted):
        raise click.UsageError("Name the ROOM to write. `cardd export` alone lists them.")
    data = data or ctx.find_root().params.get("data")
    folders = [data] if data else [server_folder(), solo_folder()]
    where = " or ".join(map(str, folders))
    try:
        archives = [archive for archive in map(Archive, folders) if archive.exists()]
        if data and not archives:
            raise StoreError(f"No games are kept in {where}.")
        if room is None:
            games = sorted((g for a in archives for g in a.games()), key=lambda game: game.changed)
            click.echo("\n".join(map(_describe, games)) or clean(f"No games are kept in {where}."))
            return None
        code = clean(room).strip().upper()
        for archive in archives:
            if table := archive.table(code):
                return _save(_write(table, archive.moves(code), wanted), output)
        raise StoreError(f"There is no room {quote(code)} in {where}. `cardd export` lists them.")
    except (StoreError, RefusalError) as error:
        raise click.ClickException(clean(str(error))) from None


def _describe(game: Listed) -> str:
    when = f"{game.code}  {datetime.fromtimestamp(game.changed):%Y-%m-%d %H:%M}"
    if game.table is None:
        return clean(f"{when}  damaged")
    names = ", ".join(sitter.name for sitter in game.table.sitters)
    return clean(f"{when}  {game.table.game:<10}  {game.table.status:<7}  {names}")


def _write(table: Table, moves: list[bytes], wanted: str | None) -> str:
    offer = Catalog.installed()[table.game]
    game = offer.game
    if not game.formats:
        raise RefusalError(f"{game.title} has no format to be exported in.")
    writer = game.formats.get((wanted or next(iter(game.formats))).lower().lstrip("."))
    if writer is None:
        known = " or ".join(game.formats)
        raise RefusalError(f"{game.title} is exported as {known}, not {quote(str(wanted))}.")
    if not moves:
        raise RefusalError(f"Play has not begun in room {table.code}.")
    try:
        options = msgspec.convert(table.options, game.options_type)
        told = [told for move in moves for told in offer.codec.decode_move(move).told]
    except (msgspec.DecodeError, UnicodeError, TypeError) as error:
        raise StoreError(f"Room {table.code} is damaged in the store: {error}.") from None
    # A spectator's events, so that an export gives away nobody's secrets.
    events = [each.event for each in told if each.reaches(None)]
    return writer([sitter.name for sitter in table.sitters], options, events)


def _save(text: str, output: Path | None) -> None:
    if output is None or str(output) == "-":
        click.echo(text.encode(), nl=False)
        return
    try:
        output.write_bytes(text.encode())
    except OSError as error:
        raise failure(output, f"cannot be written: {error.strerror}") from None
