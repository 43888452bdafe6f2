"""Rooms and moves for tests that use a store with no server."""

import secrets
import shutil
import sqlite3
from contextlib import closing

from msgspec.structs import replace

from cardd.protocol.messages import Result
from cardd.server.table import Sitter, Table


def new_table(code, *names):
    seats = tuple(map(Sitter, names))
    fixed = {"game": "guess", "version": 1, "options": {}, "size": len(seats), "rated": True}
    return Table(code=code, secret=secrets.token_bytes(32), host=names[0], seats=seats, **fixed)


def finished(code, winner, loser):
    result = Result([winner, loser], [1, 2], [1, 0])
    return replace(new_table(code, winner, loser), status="over", result=result, seats_at_start=2)


async def new_room(store, code):
    """The lease of a newly stored table."""
    assert await store.add_table(new_table(code, "ana"), None, b"")
    return await store.peers.claim(code)


def as_after_a_crash(folder):
    """A running server's files with no clean stop, in a folder that does not pass for a copy."""
    left = shutil.copytree(folder, folder.with_name("crashed"))
    with closing(sqlite3.connect(left / "cardd.sqlite3")) as db, db:
        db.execute("DELETE FROM origin")
    return left


def numbered(start, stop):
    return [(number, b"%d" % number) for number in range(start, stop)]
