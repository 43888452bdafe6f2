"""A stored game as a file: made from its stored events, with only what its reader may know."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from cardd.core.chance import Chance
from cardd.core.export.jsonl import Header, write_record
from cardd.core.game import EVERYONE, Action, Told
from cardd.core.match import Move
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.catalog import HostedGame
from cardd.server.table import Table

_RECORD = "jsonl"

UNREADABLE = (msgspec.DecodeError, UnicodeError, TypeError)
"""What decoding a damaged record raises."""


def formats(hosted: HostedGame) -> list[str]:
    """File extensions, the game's own first."""
    return [*hosted.game.formats, _RECORD]


def export(
    hosted: HostedGame,
    table: Table,
    moves: Iterable[bytes],
    seat: int | None,
    format: str,
    *,
    everything: bool = False,
) -> Iterator[str]:
    """The game in parts, for a seat or a spectator. It may raise `RefusalError` at any part.

    `hosted` has the table's material. Once the game's secret is public, nothing is left to hide.
    """
    game, extension = hosted.game, format.strip().lower().lstrip(".")
    if extension not in formats(hosted):
        offered = " or ".join(formats(hosted))
        raise RefusalError(
            f"{game.title} is exported as {offered}, not {quote(format)}.", Code.BAD_REQUEST
        )
    if not table.seats_at_start:
        raise RefusalError(f"Play has not begun at table {table.code}.", Code.NOT_ALLOWED)
    whole = everything or table.fairness.secret is not None
    known = _readable_moves(hosted, table, moves)
    if not whole:
        known = _as_told(known, seat)
    if extension == _RECORD:
        with _naming_damage(table):
            header = _header(hosted, table, seat, whole)
        yield from write_record(header, known, table.result)
        return
    with _naming_damage(table):
        options = msgspec.convert(table.options, game.options_type)
    events = (told.event for move in known for told in move.told)
    try:
        yield from game.formats[extension]([one.name for one in table.sitters], options, events)
    except RefusalError as refusal:
        if refusal.code == Code.FAULT:
            raise
        raise RefusalError(refusal.message, Code.NOT_ALLOWED) from None


@contextmanager
def _naming_damage(table: Table) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise RefusalError(
            f"Table {table.code} is damaged in the store: {error}.", Code.FAULT
        ) from None


def _readable_moves(hosted: HostedGame, table: Table, moves: Iterable[bytes]) -> Iterator[Move]:
    """All the moves, or of a table that was closed, those before the first damaged one."""
    with _naming_damage(table):
        for number, move in enumerate(moves):
            try:
                yield hosted.codec.decode_move(move)
            except UNREADABLE:
                if table.is_closed and number:
                    return
                raise


def _as_told(moves: Iterable[Move], seat: int | None) -> Iterator[Move]:
    """The moves as a seat saw them, with no trace of another's that showed it nothing."""
    for move in moves:
        told = [Told(each.event, EVERYONE) for each in move.told if each.reaches(seat)]
        if move.seat == seat and isinstance(move.action, Action):
            yield Move(seat, move.action, told)
        elif told:
            yield Move(None, None, told)


def _header(hosted: HostedGame, table: Table, seat: int | None, whole: bool) -> Header:
    starters = table.sitters[: table.seats_at_start]
    options, setups = _used_at_start(hosted, table)
    if not whole:
        # What came from a player's file, such as a scenario, can name hands.
        brought = {file.field for file in hosted.game.local_files}
        options = {name: value for name, value in options.items() if name not in brought}
    shown = [whole or place == seat for place in range(len(starters))]
    return Header(
        game=table.game,
        rules_version=table.version,
        room=table.code,
        finished=table.result is not None,
        seat=seat,
        names=[sitter.name for sitter in table.sitters],
        bots=[sitter.house for sitter in table.sitters],
        stand_ins=table.stand_ins,
        forfeits=list(table.forfeits),
        options=options,
        setups=[setup if shown[place] else None for place, setup in enumerate(setups)],
        commitment=table.fairness.commitment,
        entropies=[one.entropy if shown[place] else None for place, one in enumerate(starters)],
        secret=table.secret.hex() if whole else None,
        reseeds=list(table.reseeds) if whole else [],
        material=hosted.material,
    )


def _used_at_start(hosted: HostedGame, table: Table) -> tuple[dict[str, Any], list[Any]]:
    """The options and each starter's setup, without what the game left unused."""
    game, starters = hosted.game, table.sitters[: table.seats_at_start]
    try:
        options = msgspec.convert(table.options, game.options_type)
        setups = [msgspec.convert(sitter.setup, game.setup_type) for sitter in starters]
        options, used = game.trim_start(options, setups, Chance(table.chance_key()))
    except (msgspec.ValidationError, RefusalError):
        if table.is_closed:
            return {}, [None] * len(starters)
        raise
    return msgspec.to_builtins(options), [msgspec.to_builtins(setup) for setup in used]
