"""A stored game as a file: made from its stored events, with only what its reader may know."""

from collections.abc import Iterator
from typing import Any

import msgspec

from cardd.core.export.jsonl import Header, write_record
from cardd.core.game import EVERYONE, Action, Told
from cardd.core.match import Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.catalog import HostedGame
from cardd.server.table import Table

_RECORD = "jsonl"


def formats(hosted: HostedGame) -> list[str]:
    """File extensions, the game's own first."""
    return [*hosted.game.formats, _RECORD]


def export(
    hosted: HostedGame,
    table: Table,
    moves: list[bytes],
    seat: int | None,
    format: str,
    *,
    everything: bool = False,
) -> str:
    """The game for a seat or a spectator, or a `RefusalError`. `hosted` has the table's material.

    Once the game's secret is public, nothing is left to hide from anyone.
    """
    game, extension = hosted.game, format.strip().lower().lstrip(".")
    if extension not in formats(hosted):
        known = " or ".join(formats(hosted))
        raise RefusalError(
            f"{game.title} is exported as {known}, not {quote(format)}.", Code.BAD_REQUEST
        )
    if not moves:
        raise RefusalError(f"Play has not begun at table {table.code}.", Code.NOT_ALLOWED)
    try:
        options = msgspec.convert(table.options, game.options_type)
        known_moves = [hosted.codec.decode_move(move) for move in moves]
    except (msgspec.DecodeError, UnicodeError, TypeError) as error:
        raise RefusalError(
            f"Table {table.code} is damaged in the store: {error}.", Code.FAULT
        ) from None
    whole = everything or table.fairness.secret is not None
    if not whole:
        known_moves = list(_as_told(known_moves, seat))
    if extension == _RECORD:
        return write_record(_header(hosted, table, seat, whole), known_moves, table.result)
    events = [told.event for move in known_moves for told in move.told]
    try:
        return game.formats[extension]([sitter.name for sitter in table.sitters], options, events)
    except RefusalError as refusal:
        raise RefusalError(refusal.message, Code.NOT_ALLOWED) from None


def _as_told(moves: list[Move], seat: int | None) -> Iterator[Move]:
    """Of another's move only what it showed, and no trace of one that showed nothing."""
    for move in moves:
        told = [Told(each.event, EVERYONE) for each in move.told if each.reaches(seat)]
        if move.seat == seat and isinstance(move.action, Action):
            yield Move(seat, move.action, told)
        elif told:
            yield Move(None, None, told)


def _header(hosted: HostedGame, table: Table, seat: int | None, whole: bool) -> Header:
    starters = [
        sitter if whole or place == seat else None
        for place, sitter in enumerate(table.sitters[: table.seats_at_start])
    ]
    return Header(
        game=table.game,
        rules_version=table.version,
        room=table.code,
        finished=table.result is not None,
        seat=seat,
        names=[sitter.name for sitter in table.sitters],
        bots=[sitter.house for sitter in table.sitters],
        stand_ins=table.stand_ins,
        options=table.options if whole else _open_options(hosted, table),
        setups=[sitter.setup if sitter else None for sitter in starters],
        commitment=table.fairness.commitment,
        entropies=[sitter.entropy if sitter else None for sitter in starters],
        secret=table.secret.hex() if whole else None,
        material=hosted.material,
    )


def _open_options(hosted: HostedGame, table: Table) -> dict[str, Any]:
    """Without those that came from a player's file, such as a scenario, which can name hands."""
    brought = {file.field for file in hosted.game.local_files}
    return {name: value for name, value in table.options.items() if name not in brought}
