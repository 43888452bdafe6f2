"""`cardd export`: writes a stored game in a format that other programs read."""

import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from cardd.protocol.errors import RefusalError
from cardd.protocol.text import clean, quote, room_code, same_name
from cardd.server.catalog import Catalog
from cardd.server.files import new_file, server_folder, solo_folders
from cardd.server.flags import chosen_db, db_option
from cardd.server.history import exports
from cardd.server.store import StoreError
from cardd.server.store.tool_access import ListedGame, StoreReader
from cardd.server.table import Table


@click.command("export")
@click.argument("room", required=False)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Where the games are kept, if not in the usual folders.")  # fmt: skip
@db_option
@click.option("--format", "wanted", metavar="NAME",
              help="jsonl, phhs or mat. By default FILE's ending, or the game's own.")  # fmt: skip
@click.option("--player", metavar="NAME", help="Write what this player knew, not a spectator.")
@click.option("--all", "everything", is_flag=True, help="Write all hidden cards, and the secret.")
@click.option("--out", "output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
              help="Write to this file, and not to standard output.")  # fmt: skip
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.pass_context
def command(
    ctx: click.Context,
    room: str | None,
    data: Path | None,
    db: str | None,
    wanted: str | None,
    player: str | None,
    everything: bool,
    output: Path | None,
    force: bool,
) -> None:
    """Write a stored game for other programs, or list the games.

    ROOM is the table's code. Without --data or --db it is looked for among the server's games, then
    among those of `cardc play`. The server may be running.
    """
    if room is None and (output or wanted or player or everything):
        raise click.UsageError("Name the ROOM to write. `cardd export` alone lists them.")
    if player is not None and everything:
        raise click.UsageError("Give --player or --all, not both.")
    data = data or ctx.find_root().params.get("data")
    folders = [data] if data else [server_folder(), *solo_folders()]
    db = chosen_db(db)
    where = "the database" if db else " or ".join(map(str, folders))
    try:
        readers = [StoreReader(db)] if db else [a for a in map(StoreReader, folders) if a.exists()]
        if data and not readers:
            raise StoreError(f"No games are kept in {where}.")
        if room is None:
            games = sorted((g for a in readers for g in a.games()), key=lambda game: game.changed)
            click.echo("\n".join(map(_describe, games)) or clean(f"No games are kept in {where}."))
            return None
        code = room_code(clean(room))
        for reader in readers:
            if table := reader.table(code):
                wanted = wanted or _format_of(output)
                parts = _write(reader, table, wanted, player, everything)
                return _save(parts, output, force, folders)
        raise StoreError(f"There is no table {quote(code)} in {where}. `cardd export` lists them.")
    except (StoreError, RefusalError) as error:
        raise click.ClickException(clean(str(error))) from None


def _describe(game: ListedGame) -> str:
    when = f"{game.code}  {datetime.fromtimestamp(game.changed):%Y-%m-%d %H:%M}"
    if game.table is None:
        return clean(f"{when}  damaged")
    names = ", ".join(sitter.name for sitter in game.table.sitters)
    return clean(f"{when}  {game.table.game:<10}  {game.table.status:<7}  {names}")


def _write(
    reader: StoreReader, table: Table, wanted: str | None, player: str | None, everything: bool
) -> Iterator[str]:
    hosted = Catalog.installed()[table.game]
    if table.material != hosted.material_hash:
        hosted = hosted.with_material(reader.material(table))
    hosted = hosted.at_version(table.version)
    seat = None if player is None else _seat_of(table, player)
    moves, wanted = reader.moves(table.code), wanted or exports.formats(hosted)[0]
    if reader.table(table.code) != table:  # Someone joined, or it ended, between the two reads.
        return _write(reader, reader.table(table.code) or table, wanted, player, everything)
    return exports.export(hosted, table, moves, seat, wanted, everything=everything)


def _seat_of(table: Table, player: str) -> int:
    names = [sitter.name for sitter in table.sitters]
    for seat, name in enumerate(names):
        if same_name(name, player.strip()):
            return seat
    raise RefusalError(f"{quote(player)} did not play in {table.code}; {', '.join(names)} did.")


def _format_of(output: Path | None) -> str | None:
    """The format that a file's name asks for, if any game has one of that name."""
    suffix = output.suffix.lower()[1:] if output else ""
    known = suffix and any(suffix in exports.formats(hosted) for hosted in Catalog.installed())
    return suffix if known else None


def _save(parts: Iterator[str], output: Path | None, force: bool, folders: list[Path]) -> None:
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(map(str.encode, parts))
    else:
        with new_file(output, force, folders) as draft, draft.open("wb") as file:
            file.writelines(map(str.encode, parts))
