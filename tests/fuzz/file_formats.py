"""Files and pasted text: their encodings, JSON, hand histories, matches and positions."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from cardd.core.equity import read_spot
from cardd.core.games.backgammon.formats import ids
from cardd.core.movegen import legal_plays
from cardd.core.options import read_record
from cardd.protocol.file_decoding import MAX_DATA_FILE, BadFileError, decode_json, decode_text
from cardd.server.tools.replay import _REPLAYERS as REPLAYERS
from fuzz.play import NAMES, load_game, usual_play
from fuzz.targets import Target

_HAND = """variant = 'NT'
antes = [0, 5, 0]
blinds_or_straddles = [5, 10, 0]
min_bet = 10
starting_stacks = [100, 200, 300.0]
players = ["ana", "bo", "cy"]
actions = ['d dh p1 AhKh', 'd dh p2 ????', 'd dh p3 7c7d', 'p3 cbr 30', 'p1 cc', 'p2 f # a note',
  'd db 2c3d9h', 'p1 cbr 70', 'p3 cc', 'p1 sm AhKh', 'p3 sm 7c7d', 'd db Ts', 'd db Jd']
finishing_stacks = [0, 185, 415]
"""
_SGF = """(;FF[4]GM[6]MI[length:5][game:0][ws:0][bs:0]PW[Ann]PB[Ben]RU[Crawford]RE[B+4R]
;B[31qtst];W[62xrmk]C[A comment];B[61lrqr];W[66];B[double];W[take](;B[43aelo];W[21ywxw]))
(;FF[4]GM[6]MI[length:5][game:1][ws:0][bs:4]RU[Crawford:CrawfordGame]RE[W+1R];W[65xrrm])
"""


def decoding() -> Target:
    def run(data: bytes) -> None:
        with contextlib.suppress(BadFileError):
            msgspec.msgpack.encode(decode_json(decode_text(data, MAX_DATA_FILE)))

    text = '{"a": [1, -2.5e3, null, true, "é\\ud83d\\ude00"],\r\n"b": {}}'
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
    return Target(run, [text.encode(encoding) for encoding in encodings])


def phh() -> Target:
    in_cents = _HAND.replace("[5, 10, 0]", "[0.05, 0.10, 0]").replace("300.0", "inf")
    seeds = [_HAND.encode(), f"[1]\n{_HAND}\n['two']\n{in_cents}".encode()]
    seeds.append(_export("omaha", "phhs", 30, {"hands": 2}))
    return Target(_replayer(".phhs"), seeds)


def mat() -> Target:
    kinds: tuple[dict[str, Any], ...] = ({}, {"cube": True}, {"cube": True, "match": 3})
    seeds = [_export("backgammon", "mat", moves, kind) for kind in kinds for moves in (12, 400)]
    return Target(_replayer(".mat"), seeds)


def sgf() -> Target:
    return Target(_replayer(".sgf"), [_SGF.encode()])


def ranges() -> Target:
    """A board, the dead cards and each player's range, a line each."""

    def run(data: bytes) -> None:
        board, dead, *players = f"{data.decode(errors='replace')}\n".split("\n")
        try:
            read_spot(players[:-1], board, dead)
        except ValueError as error:
            if type(error) is not ValueError:
                raise

    seeds = "2c3d9h\nTs\nQQ+, AKs:0.5\n[15%]\nA5s-A2s 76o", "\n\nAhKhQsJs\n9c9d8c7d"
    return Target(run, [seed.encode() for seed in seeds], most_bytes=300)


def positions() -> Target:
    def run(data: bytes) -> None:
        try:
            situation = ids.read_situation(data.decode(errors="replace"))
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            return
        ids.read_situation(f"{situation.position.id}:{ids.write_match_id(situation)}")
        assert ids.read_situation(ids.write_xgid(situation)).position == situation.position
        legal_plays(situation.position, *(situation.dice or (2, 1)))

    start = ids.read_situation("4HPwATDgc/ABMA")
    later = start._replace(dice=(5, 2), cube=2, cube_owner=0, match=7, score=(2, 4))
    seeds = [start.position.id, ids.write_xgid(start), ids.write_xgid(later)]
    seeds.append(f"Position ID: {later.position.id} Match ID: {ids.write_match_id(later)}")
    return Target(run, [seed.encode() for seed in seeds])


def _replayer(suffix: str) -> Callable[[bytes], None]:
    def run(data: bytes) -> None:
        with contextlib.suppress(BadFileError, click.ClickException):
            text = decode_text(data, MAX_DATA_FILE)
            for game in REPLAYERS[suffix](Path(f"fuzz{suffix}"), iter([text])):
                json.dumps(game.fields, allow_nan=False)

    return run


def _export(name: str, form: str, moves: int, given: dict[str, Any]) -> bytes:
    game = load_game(name)
    steps = usual_play(game, moves, **given)
    events = [told.event for _, move in steps for told in move.told if told.reaches(0)]
    options = read_record(game.options_type, given, "option")
    return "".join(game.formats[form](NAMES[: game.default_seats], options, events)).encode()
