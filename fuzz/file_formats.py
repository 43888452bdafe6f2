"""Files and pasted text: their encodings, JSON, hand histories, matches and positions."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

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


def decoding() -> Target:
    def run(data: bytes) -> None:
        with contextlib.suppress(BadFileError):
            msgspec.msgpack.encode(decode_json(decode_text(data, MAX_DATA_FILE)))

    text = '{"a": [1, -2.5e3, null, true, "é\\ud83d\\ude00"],\r\n"b": {}}'
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
    return Target(run, [text.encode(encoding) for encoding in encodings])


def phh() -> Target:
    seeds = [_HAND.encode(), f"[1]\n{_HAND}\n['two']\n{_HAND}".encode()]
    return Target(_replayer(".phhs"), seeds)


def mat() -> Target:
    kinds: tuple[dict[str, Any], ...] = ({}, {"cube": True}, {"cube": True, "match": 3})
    seeds = [_export("backgammon", "mat", moves, kind) for kind in kinds for moves in (12, 400)]
    return Target(_replayer(".mat"), seeds)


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
