"""Stored tournaments, and the placings that seasons and players' histories are made of.

Any server may change a tournament. A save counts only if it builds on the latest version.
"""

import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from cardd.core.tournament.prizes import season_points
from cardd.core.tournament.state import (
    Entrant,
    FreezeoutTable,
    Pairing,
    Part,
    Progress,
    Terms,
    Tournament,
)
from cardd.protocol.messages import Placing
from cardd.protocol.text import name_key
from cardd.server.store.database import Database, Sql

READ_PROGRESS = "SELECT version, record FROM tournaments WHERE code = ?"
READ_PARTS = (
    "SELECT kind, record, version FROM tournament_parts WHERE code = ? AND version > ?"
    " AND (kind != 'pairing' OR number >= ?) ORDER BY number"
)

_KINDS: dict[type, str] = {
    Terms: "terms",
    Entrant: "entrant",
    Pairing: "pairing",
    FreezeoutTable: "table",
}
_DECODERS: dict[str, Any] = {kind: msgspec.msgpack.Decoder(part) for part, kind in _KINDS.items()}
_ROWS_IN_A_STATEMENT = 100
_encode = msgspec.msgpack.Encoder().encode
decode_progress = msgspec.msgpack.Decoder(Progress).decode


def decode_parts(rows: Iterable[Sequence[Any]]) -> list[Part]:
    return [_DECODERS[kind].decode(record) for kind, record, _ in rows]


class Listed(NamedTuple):
    """A tournament in a list, with the reader's place in it once they have one."""

    code: str
    terms: Terms
    progress: Progress
    place: int | None
    field: int | None


class SeasonRow(NamedTuple):
    """A player's totals over a season's `events`, which are tournaments and cash games."""

    name: str
    points: int
    net: float
    events: int


class Tournaments:
    """The store's tournaments."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, code: str, tournament: Tournament) -> bool:
        """Stores a new tournament as version 1. False if a tournament or a table has the code."""
        row = (code, tournament.terms.host, time.time(), _encode(tournament.progress))
        parts = _part_rows(code, 1, tournament)

        def insert(db: Sql) -> bool:
            if db.execute("SELECT 1 FROM tables WHERE code = ?", (code,)).fetchone():
                return False
            query = "INSERT INTO tournaments VALUES (?, ?, 'registering', ?, 1, ?)"
            if db.execute(query + " ON CONFLICT DO NOTHING", row).rowcount:
                _write_parts(db, parts)
            return _was_saved(db, code, row[2])

        return await self._database.write(insert)

    async def save(
        self, code: str, version: int, tournament: Tournament, final: Sequence[Placing] | None
    ) -> bool:
        """Stores what has changed since `version`, unless another server has changed it since.

        `final` replaces the placings: the standings once it is over, or none if it goes on again.
        """
        progress, now, field = tournament.progress, time.time(), len(tournament.entrants)
        # Until its tables are closed too, a restart must take it up.
        status = "playing" if tournament.unclosed else progress.status
        row = (status, now, _encode(progress), code, version)
        parts, placings = _part_rows(code, version + 1, tournament), _placings(tournament, final)

        def update(db: Sql) -> bool:
            if not db.execute(
                "UPDATE tournaments SET status = ?, changed = ?, record = ?, version = version + 1"
                " WHERE code = ? AND version = ?",
                row,
            ).rowcount:
                return _was_saved(db, code, now)
            _write_parts(db, parts)
            if progress.status == "registering":
                query = "DELETE FROM tournament_parts WHERE code = ? AND kind = 'entrant'"
                db.execute(query + " AND number >= ?", (code, field))
            if final is not None:
                db.execute("DELETE FROM placings WHERE code = ?", (code,))
                for name, place, net in placings:
                    write_placing(db, code, name, tournament.terms.season, place, field, net)
            return True

        return await self._database.write(update)

    async def progress(self, code: str) -> tuple[int, Progress] | None:
        rows = await self._database.read(READ_PROGRESS, code)
        return (rows[0][0], decode_progress(rows[0][1])) if rows else None

    async def changes(self, code: str, since: int) -> tuple[int, Progress, list[Part]] | None:
        """The latest version, its progress, and the parts that changed after version `since`."""
        while found := await self.progress(code):
            version, progress = found
            rows = await self._database.read(READ_PARTS, code, since, progress.first_kept)
            # Otherwise another server saved between the two reads.
            if all(row[2] <= version for row in rows):
                return version, progress, decode_parts(rows)
        return None

    async def playing_codes(self) -> list[str]:
        query = "SELECT code FROM tournaments WHERE status != 'over' AND status = 'playing'"
        return [code for (code,) in await self._database.read(query)]

    async def unfinished(self, limit: int) -> list[Listed]:
        """The latest to change first."""
        return await self._listed("WHERE status != 'over' ORDER BY changed DESC LIMIT ?", "", limit)

    async def finished(self, player: str, limit: int) -> list[Listed]:
        """Those that the player entered or hosted, the newest first."""
        clauses = "WHERE status = 'over' AND (host = ? OR player = ?) ORDER BY changed DESC LIMIT ?"
        return await self._listed(clauses, player, player, player, limit)

    async def count_hosted(self, host: str) -> int:
        query = "SELECT COUNT(*) FROM tournaments WHERE status != 'over' AND host = ?"
        count: int = (await self._database.read(query, host))[0][0]
        return count

    async def seasons(self) -> dict[str, list[str]]:
        """The seasons, the latest first, each with all the ways in which it was spelt."""
        rows = await self._database.read(
            "SELECT season FROM placings WHERE season != '' GROUP BY season"
            " ORDER BY MAX(finished) DESC"
        )
        spellings: dict[str, list[str]] = {}
        for (season,) in rows:
            spellings.setdefault(name_key(season), []).append(season)
        return {names[0]: names for names in spellings.values()}

    async def season(self, name: str) -> list[SeasonRow]:
        """A season's table, the best first."""
        totals: dict[str, SeasonRow] = {}
        query = "SELECT player, place, field, net FROM placings WHERE season != '' AND season = ?"
        for shown, spellings in (await self.seasons()).items():
            for spelling in spellings if name_key(shown) == name_key(name) else ():
                for player, place, field, net in await self._database.read(query, spelling):
                    _, points, before, events = totals.get(player, ("", 0, 0, 0))
                    points += season_points(place, field) if place else 0
                    totals[player] = SeasonRow(player, points, round(before + net, 6), events + 1)
        return sorted(totals.values(), key=lambda row: (-row.points, -row.net, row.name))

    async def _listed(self, clauses: str, player: str, *values: object) -> list[Listed]:
        rows = await self._database.read(
            "SELECT t.code, terms.record, t.record, place, field FROM tournaments AS t"
            " JOIN tournament_parts AS terms ON terms.code = t.code AND kind = 'terms'"
            f" LEFT JOIN placings ON placings.code = t.code AND player = ? {clauses}",
            *(player, *values),
        )
        return [
            Listed(code, _DECODERS["terms"].decode(terms), decode_progress(progress), *placing)
            for code, terms, progress, *placing in rows
        ]


def write_placing(
    db: Sql, code: str, player: str, season: str, place: int | None, field: int, net: float
) -> None:
    """Stores how a player did in a tournament, or with no place in a cash game."""
    row = (code, player, time.time(), season, place, field, net)
    db.execute("INSERT INTO placings VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", row)


def _placings(t: Tournament, final: Sequence[Placing] | None) -> list[tuple[str, int | None, int]]:
    """Each person's name, place and net. A place counts only if it was played to its end."""
    counts = not t.progress.ended_by_host or t.terms.format == "ladder"
    entries = {entrant.name: entrant.entries for entrant in t.entrants.values()} if final else {}
    return [
        (row.name, row.place if counts else None, row.prize - t.terms.buy_in * entries[row.name])
        for row in final or ()
        if row.place and not row.bot
    ]


def _part_rows(code: str, version: int, tournament: Tournament) -> list[tuple[object, ...]]:
    changed = tournament.changed.items()
    return [
        (code, _KINDS[kind], number, version, _encode(part)) for (kind, number), part in changed
    ]


def _write_parts(db: Sql, rows: list[tuple[object, ...]]) -> None:
    for first in range(0, len(rows), _ROWS_IN_A_STATEMENT):
        some = rows[first : first + _ROWS_IN_A_STATEMENT]
        db.execute(
            f"INSERT INTO tournament_parts VALUES {', '.join(['(?, ?, ?, ?, ?)'] * len(some))}"
            " ON CONFLICT (code, kind, number)"
            " DO UPDATE SET version = excluded.version, record = excluded.record",
            [value for row in some for value in row],
        )


def _was_saved(db: Sql, code: str, changed: float) -> bool:
    """Whether this very write is there, as it may be from an earlier try."""
    query = "SELECT 1 FROM tournaments WHERE code = ? AND changed = ?"
    return bool(db.execute(query, (code, changed)).fetchone())
