"""Writes NAME.sqlite3.gz through a real server, and beside it what its players were told.

PYTHONPATH=tests .venv/bin/python tests/stored/write.py NAME
"""

import gzip
import json
import random
import sys
import tempfile
from pathlib import Path

from support.caller import TABLES, Caller, play_on
from support.cardd_process import CarddProcess

_MOVES_OF_A_RUNNING_GAME = 5
# Random play with the cube or a short stack can end before then.
_OPTIONS = TABLES | {"backgammon": {}, "holdem": {"hands": 4, "rebuy": True}}


def play(server, game, finished):
    with Caller(server, "Ana") as ana, Caller(server, "Bo") as bo:
        room = ana.do("create", game=game, options=_OPTIONS[game], seats=2)["room"]
        bo.do("join", room=room)
        moves = 20_000 if finished else _MOVES_OF_A_RUNNING_GAME
        assert play_on([ana, bo], random.Random(0), moves) == finished, "run it again"
        seats = [
            {"name": one.welcome["name"], "turn": one.update["turn"], "events": one.events}
            for one in (ana, bo)
        ]
        return {"room": room, "game": game, "result": ana.update["result"], "seats": seats}


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        with CarddProcess(Path(scratch)) as server:
            games = [play(server, game, finished) for game in TABLES for finished in (True, False)]
        assert not list(server.data.glob("*-wal"))
        database = (server.data / "cardd.sqlite3").read_bytes()
    for suffix, content in (("sqlite3", database), ("json", json.dumps(games).encode())):
        path = Path(__file__).with_name(f"{name}.{suffix}.gz")
        path.write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
