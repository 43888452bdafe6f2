"""Writes a database through a real server, and beside it what its players were told.

PYTHONPATH=tests .venv/bin/python tests/stored/write.py NAME [--kill] [--postgres] [--scripts DIR]
"""

import argparse
import gzip
import json
import random
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from support import cardd_process
from support.postgres import Cluster
from support.tcp_client import TABLES, TcpClient, play_on

_MOVES_OF_A_RUNNING_GAME = 5
# Random play with the cube or a short stack can end before then.
_OPTIONS = TABLES | {"backgammon": {}, "holdem": {"hands": 4, "rebuy": True}}


def sit(server, links, game, options, names):
    players = [links.enter_context(TcpClient(server, name)) for name in names]
    room = players[0].do("create", game=game, options=options, seats=len(names))["room"]
    for player in players[1:]:
        player.do("join", room=room)
    return room, players


def told(room, game, players):
    seats = [
        {"name": one.welcome["name"], "turn": one.look()["turn"], "events": one.events}
        for one in players
    ]
    return {"room": room, "game": game, "result": players[0].update["result"], "seats": seats}


def play(server, links, game, finished):
    # The second name has a Cyrillic A, which version 0.1.0 let in.
    room, players = sit(server, links, game, _OPTIONS[game], ["Ana", "\u0410na"])
    moves = 20_000 if finished else _MOVES_OF_A_RUNNING_GAME
    assert play_on(players, random.Random(0), moves) == finished, "run it again"
    return told(room, game, players)


def miss_the_big_blind(server, links):
    """Cy sits out for three hands, and then is dealt two more."""
    room, players = sit(server, links, "holdem", {"hands": 9, "rebuy": True}, ["Di", "Bo", "Cy"])

    def call_until(hands):
        while sum(event["type"] == "hand_started" for event in players[0].events) < hands:
            mover = next(player for player in players if player.look()["legal"])
            action = next(a for a in mover.update["legal"] if a["do"] in ("check", "call", "ready"))
            mover.do("act", room=room, turn=mover.update["turn"], action=action)
            players[0].look()

    players[2].do("sit_out", room=room)
    call_until(4)
    players[2].do("sit_in", room=room)
    call_until(6)
    record = told(room, "holdem", players)
    assert sum(event["type"] == "dealt" for event in players[2].events) == 3
    return record


def main(name, kill, postgres, scripts):
    cardd_process.SCRIPTS = scripts
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = postgres and stack.enter_context(Cluster())
        flags = ("--db", cluster.new_database()) if cluster else ()
        server = stack.enter_context(cardd_process.CarddProcess(scratch, *flags))
        games = []
        for game, finished in [(game, ended) for ended in (True, False) for game in TABLES]:
            with ExitStack() as links:
                games.append(play(server, links, game, finished))
        games.append(miss_the_big_blind(server, stack))
        server.stop(kill)
        files = {path.suffix: path.read_bytes() for path in server.data.glob("cardd.sqlite3*")}
        files.pop(".sqlite3-shm", None)
        if cluster:
            files[".sql"] = subprocess.check_output([cluster.programs / "pg_dump", "-O", flags[1]])
    for suffix, content in (files | {".json": json.dumps(games).encode()}).items():
        Path(__file__).with_name(f"{name}{suffix}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    parser.add_argument("--kill", action="store_true", help="End the server with SIGKILL.")
    parser.add_argument("--postgres", action="store_true", help="Keep a dump of PostgreSQL.")
    parser.add_argument(
        "--scripts", type=Path, default=cardd_process.SCRIPTS, help="Where `cardd` is installed."
    )
    main(**vars(parser.parse_args()))
