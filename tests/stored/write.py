"""Writes a database through a real server, and beside it what its players were told.

PYTHONPATH=tests .venv/bin/python tests/stored/write.py NAME [--kill] [--postgres]
"""

import argparse
import gzip
import json
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from support import cardd_process
from support.postgres import Cluster
from support.tcp_client import TABLES, TcpClient, play_on

_MOVES_OF_A_RUNNING_GAME = 5
# Random play with the cube or a short stack can end before then.
_OPTIONS = TABLES | {"backgammon": {}, "hearts": {"goal": 1}, "spades": {}}
_OPTIONS |= {game: {"hands": 4, "rebuy": True} for game in ("holdem", "omaha")}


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
    names = ["Ana", "Bo", "Cy", "Di"][: 4 if game in ("hearts", "spades") else 2]
    room, players = sit(server, links, game, _OPTIONS[game], names)
    moves = 20_000 if finished else _MOVES_OF_A_RUNNING_GAME
    assert play_on(players, random.Random(0), moves) == finished, "run it again"
    return told(room, game, players)


def miss_the_big_blind(server, links):
    """Cy sits out for three hands, and then is back for two more."""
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
    assert sum(event["type"] == "dealt" for event in players[2].events) in (2, 3)
    return record


def hold_tournaments(server, links):
    """Of each format one that is over, and one that is paused just after its start."""
    host, terms = links.enter_context(TcpClient(server, "Eve")), {"season": "Winter", "watch": True}
    for format in ("freezeout", "knockout", "round_robin", "swiss", "ladder"):
        game = "holdem" if format == "freezeout" else "triad"
        for last in ("end_tournament", "pause_tournament"):
            made = host.do(
                "create_tournament", game=game, format=format, bots=["easy"] * 4, **terms
            )
            about = {"tournament": made["code"]}
            host.do("start_tournament", **about)
            time.sleep(0.05)
            host.do(last, **about)
            time.sleep(1)  # The games in hand are played out.
            yield host.do("standings", **about)


def main(name, kill, postgres):
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = postgres and stack.enter_context(Cluster())
        flags = ("--db", cluster.new_database()) if cluster else ()
        server = stack.enter_context(cardd_process.CarddProcess(scratch, *flags))
        games = []
        for game, finished in [(game, ended) for ended in (True, False) for game in _OPTIONS]:
            with ExitStack() as links:
                games.append(play(server, links, game, finished))
        games.append(miss_the_big_blind(server, stack))
        tournaments = json.dumps(list(hold_tournaments(server, stack))).encode()
        server.stop(kill)
        files = {path.suffix: path.read_bytes() for path in server.data.glob("cardd.sqlite3*")}
        files.pop(".sqlite3-shm", None)
        if cluster:
            files[".sql"] = subprocess.check_output([cluster.programs / "pg_dump", "-O", flags[1]])
    files |= {".json": json.dumps(games).encode(), ".tournaments.json": tournaments}
    for suffix, content in files.items():
        Path(__file__).with_name(f"{name}{suffix}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    parser.add_argument("--kill", action="store_true", help="End the server with SIGKILL.")
    parser.add_argument("--postgres", action="store_true", help="Keep a dump of PostgreSQL.")
    main(**vars(parser.parse_args()))
