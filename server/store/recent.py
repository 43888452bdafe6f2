"""SQLite's newest moves. A commit appends them all as one row, and they are filed by room later.

Filed at once, each move would cost a page of the `moves` table, written twice.
"""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec
from msgspec import Struct

from cardd.server.store.database import Sql, StoreError, Write


class Entry(Struct, array_like=True, gc=False):
    """One save in a row of `recent_moves`. Those of schema 1 have no snapshot."""

    code: str
    moves: Sequence[tuple[int, bytes]]
    snapshot: bytes | None = None


NO_MOVES = 1 << 62

# A room's moves are filed once this many saves have come since the first of them.
_SAVES_KEPT, _SAVES_KEPT_PER_ROOM = 32_000, 200
_SAVES_FOR_ONE_FILING = 8
_ROWS_IN_A_STATEMENT = 64

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Entry]).decode

READ_RECENT = "SELECT id, entries FROM recent_moves ORDER BY id"


class Run(Struct):
    """A room's moves from number `start` on. They override what `moves` has from there,
    and `snapshot`, if there is one, overrides what `snapshots` has."""

    first_row: int
    start: int
    records: list[bytes]
    snapshot: bytes | None = None


class RecentMoves:
    """Mirrors the table `recent_moves`, whose ids count saves.

    A reader looks at `runs` first and at `moves` second, and so misses nothing.
    """

    def __init__(self, rows: Iterable[tuple[int, bytes]]) -> None:
        self.runs: dict[str, Run] = {}
        """The oldest first."""
        self._last_row = 0
        try:
            for row, entries in rows:
                self.take_in(row, _decode(entries), ())
        except (msgspec.DecodeError, UnicodeError, TypeError):
            raise StoreError("its newest moves are damaged") from None

    def plan(self, batch: Sequence[Write]) -> tuple[int, list[Entry], set[str]]:
        """The id and the entries of the batch's row, and the rooms to file along with it."""
        entries = [
            Entry(write.lease[0], write.moves, write.snapshot)
            for write in batch
            if write.lease and (write.moves or write.snapshot is not None)
        ]
        due = {write.lease[0] for write in batch if write.files_room and write.lease}
        if entries:
            old = self._last_row - min(_SAVES_KEPT, _SAVES_KEPT_PER_ROOM * len(self.runs))
            few = 1 + len(entries) // _SAVES_FOR_ONE_FILING
            for code, run in itertools.islice(self.runs.items(), few):
                if run.first_row > old:
                    break
                due.add(code)
        return self._last_row + max(1, len(entries)), entries, due

    def append(self, db: Sql, row: int, entries: Sequence[Entry]) -> None:
        db.execute("INSERT OR REPLACE INTO recent_moves VALUES (?, ?)", (row, _encode(entries)))

    def file(self, db: Sql, row: int, entries: Sequence[Entry], codes: set[str]) -> None:
        """Files those rooms, with what `entries` adds to them, and drops the spent rows."""
        filed = {
            code: Run(row, run.start, run.records[:], run.snapshot)
            for code in codes
            if (run := self.runs.get(code))
        }
        _extend(filed, row, [entry for entry in entries if entry.code in codes])
        for code, run in filed.items():
            db.execute("DELETE FROM moves WHERE code = ? AND number >= ?", (code, run.start))
            for at in range(0, len(run.records), _ROWS_IN_A_STATEMENT):
                part = run.records[at : at + _ROWS_IN_A_STATEMENT]
                db.execute(_insert_of(len(part)), (code, run.start + at, *part))
            if run.snapshot is not None:
                db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?)", (code, run.snapshot))
        needed = next((run.first_row for code, run in self.runs.items() if code not in codes), row)
        db.execute("DELETE FROM recent_moves WHERE id < ?", (needed,))

    def take_in(self, row: int, entries: Sequence[Entry], filed: Iterable[str]) -> None:
        """Once it is committed."""
        self._last_row = row
        _extend(self.runs, row, entries)
        for code in filed:
            self.runs.pop(code, None)


def _extend(runs: dict[str, Run], row: int, entries: Sequence[Entry]) -> None:
    for entry in entries:
        code = entry.code
        run = runs.get(code)
        if run is None:
            run = runs[code] = Run(row, NO_MOVES, [])
        for number, record in entry.moves:
            if run.start == NO_MOVES:
                run = runs[code] = Run(run.first_row, number, [], run.snapshot)
            elif number != run.start + len(run.records):
                # A move that is saved anew voids the later ones, and their snapshot.
                kept = run.records[: max(0, number - run.start)]
                run = runs[code] = Run(run.first_row, number - len(kept), kept)
            run.records.append(record)
        if entry.snapshot is not None:
            run.snapshot = entry.snapshot


@cache
def _insert_of(count: int) -> str:
    rows = ", ".join(f"({offset}, ?)" for offset in range(count))
    return f"INSERT OR FAIL INTO moves SELECT ?, ? + column1, column2 FROM (VALUES {rows})"
