"""How games ended: each player's history, and the ratings."""

import logging
import re
import time
from collections.abc import Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import msgspec

from cardd.core.ratings import Skill, rate, rate_teams
from cardd.protocol.messages import Leader, PastGame, Result
from cardd.server.store.database import Database, Sql
from cardd.server.store.tournaments import write_placing
from cardd.server.table import Table


def _rate_teams(
    skills: Sequence[Skill], seats: Sequence[Sequence[int]], result: Result
) -> list[Skill]:
    """Rates side against side. An entrant with several `seats` gets the mean of their changes."""
    by_seat = {seat: skill for skill, own in zip(skills, seats, strict=True) for seat in own}
    teams = rate_teams(
        [[by_seat[seat] for seat in team] for team in result.teams],
        [min(result.ranks[seat] for seat in team) for team in result.teams],
    )
    new = dict(zip(chain(*result.teams), chain(*teams), strict=True))
    return [
        Skill(fmean(new[seat].mu for seat in own), fmean(new[seat].sigma for seat in own))
        for own in seats
    ]


log = logging.getLogger(__name__)

_decode_table = msgspec.msgpack.Decoder(Table).decode


class Entrant(NamedTuple):
    """One who has a rating."""

    name: str
    house: bool


class Results:
    """The store's finished games and ratings."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def history(
        self, player: str, before: str | None, limit: int
    ) -> tuple[list[PastGame], str | None]:
        """A page of their games, the newest first, and the `before` of the next page."""
        older, values = "", [player]
        if before:
            older = (
                "AND (finished, code) <"
                " (SELECT finished, code FROM results WHERE code = ? AND player = ?)"
            )
            values += [before, player]
        rows = await self._database.read(
            "SELECT code, record, finished, place, rating, rating_change"
            f" FROM results JOIN tables USING (code) WHERE player = ? {older}"
            " ORDER BY finished DESC, code DESC LIMIT ?",
            *(*values, limit + 1),
        )
        games = []
        for code, record, finished, *outcome in rows[:limit]:
            try:
                table = _decode_table(record)
            except (msgspec.DecodeError, UnicodeError, TypeError) as error:
                log.error("Room %s is damaged in the store: %s", code, error)
                continue
            if table.result and (seat := table.seat_of(player)) is not None:
                games.append(PastGame(code, table.game, finished, table.result, seat, *outcome))
        return games, rows[limit - 1][0] if len(rows) > limit else None

    async def leaders(self, game: str, limit: int) -> list[Leader]:
        """The best first. Equal ratings share a place."""
        rows = await self._database.read(
            "SELECT player, house, rating, games, wins FROM ratings WHERE game = ?"
            " ORDER BY rating DESC, player, house LIMIT ?",
            *(game, limit),
        )
        places: dict[int, int] = {}
        return [
            Leader(places.setdefault(rating, place), name, bool(house), rating, games, wins)
            for place, (name, house, rating, games, wins) in enumerate(rows, 1)
        ]

    async def standing(self, game: str, player: str) -> Leader | None:
        rows = await self._database.read(
            "SELECT (SELECT COUNT(*) FROM ratings WHERE game = own.game AND rating > own.rating),"
            " rating, games, wins FROM ratings AS own WHERE game = ? AND player = ? AND house = 0",
            *(game, player),
        )
        return Leader(rows[0][0] + 1, player, False, *rows[0][1:]) if rows else None


def write_results(db: Sql, table: Table) -> None:
    """Counts a finished game, unless it has been: its table is stored again for a rematch."""
    if db.execute("SELECT 1 FROM results WHERE code = ?", (table.code,)).fetchone():
        return
    assert table.result
    ranks, now = table.result.ranks, time.time()
    changes = _rate(db, table) if table.rated else {}
    # The house bots share a row with no name, so that a game of theirs alone is marked too.
    rows = {
        "" if sitter.house else sitter.name: rank
        for sitter, rank in zip(table.sitters, ranks, strict=True)
    }
    for sitter, net in zip(table.sitters, table.nets, strict=False):
        if not sitter.house:
            write_placing(db, table.code, sitter.name, table.season, None, len(table.nets), net)
    for player, rank in rows.items():
        db.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)",
            (table.code, player, now, rank, *changes.get(Entrant(player, False), (None, None))),
        )


def _rate(db: Sql, table: Table) -> dict[Entrant, tuple[int, int]]:
    """Stores the new ratings. Gives each one's, and by how much it changed."""
    assert table.result
    seats = _entrants(table)
    if len(seats) < 2:
        return {}
    ranks = [fmean(table.result.ranks[seat] for seat in own) for own in seats.values()]
    query = "SELECT mu, sigma FROM ratings WHERE game = ? AND player = ? AND house = ?"
    keys = [(table.game, entrant.name, int(entrant.house)) for entrant in seats]
    before = [Skill(*db.execute(query, key).fetchone() or ()) for key in keys]
    if table.result.teams:
        after = _rate_teams(before, list(seats.values()), table.result)
    else:
        after = rate(before, ranks)
    changes = {}
    for (entrant, own), rank, key, old, new in zip(
        seats.items(), ranks, keys, before, after, strict=True
    ):
        won = min(ranks) == rank < max(ranks)
        if _walked_out(table, own[0]):
            new, won = Skill(min(new.mu, old.mu), old.sigma), False
        elif _is_spoilt(table) and new.rating < old.rating:
            new = old
        db.execute(
            "INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, 1, ?)"
            " ON CONFLICT (game, player, house) DO UPDATE SET"
            " mu = excluded.mu, sigma = excluded.sigma, rating = excluded.rating,"
            " games = ratings.games + 1, wins = ratings.wins + excluded.wins",
            (*key, *new, new.rating, int(won)),
        )
        changes[entrant] = (new.rating, new.rating - old.rating)
    return changes


def _entrants(table: Table) -> dict[Entrant, list[int]]:
    """Those who began the game, with their seats. The house bots of one level are one entrant."""
    seats: dict[Entrant, list[int]] = {}
    for seat, sitter in enumerate(table.sitters[: table.seats_at_start]):
        # By name, since a bot that was taken from the table no longer has a level.
        name = re.sub(r" \d+$", "", sitter.name) if sitter.house else sitter.name
        seats.setdefault(Entrant(name, sitter.house), []).append(seat)
    return seats


def _walked_out(table: Table, seat: int) -> bool:
    """Whether the seat forfeited or had a stand-in by its own doing, and so can gain nothing."""
    sitter = table.sitter(seat)
    had_stand_in = seat in table.stand_ins or bool(sitter.handovers)
    return seat in table.forfeits or (had_stand_in and sitter.name not in table.barred)


def _is_spoilt(table: Table) -> bool:
    """Whether someone forfeited, or a duel was played against a stand-in. It costs no other."""
    return bool(table.forfeits) or (
        len(table.seats) == 2 and any(s.handovers for s in table.sitters)
    )
