"""GNU Backgammon's Match ID and eXtreme Gammon's XGID, read and written.

Black is GNU Backgammon's player 0 and the XGID's top player; White is player 1, at the bottom.
"""

import base64
import re
from typing import NamedTuple

from cardd.core.games.backgammon.board import BLACK, WHITE, by_seat
from cardd.core.movegen import Position
from cardd.protocol.text import quote

# A Match ID's fields and their widths, from its least significant bit.
_MATCH_BITS = {
    "cube": 4, "owner": 2, "on_roll": 1, "crawford": 1, "state": 3, "deciding": 1, "doubled": 1,
    "resigned": 2, "die1": 3, "die2": 3, "match": 15, "black": 15, "white": 15, "no_jacoby": 1,
}  # fmt: skip
_CENTRED, _PLAYING = 3, 1
LARGEST_COUNT = 2**15 - 1

_XGID_FIELDS = {
    "board": ("[-a-oA-O]{26}", "26 characters, each a dash or a letter up to O"),
    "cube": ("[0-9]|1[0-5]", "0 to 15"),
    "cube owner": ("-1|0|1", "-1, 0 or 1"),
    "turn": ("-1|1", "-1 or 1"),
    "dice": ("00|[1-6]{2}|D", "two dice, 00 or D"),
    "first score": ("[0-9]{1,5}", "a number"),
    "second score": ("[0-9]{1,5}", "a number"),
    "rules": ("[0-3]", "0 to 3"),
    "match length": ("[0-9]{1,5}", "a number"),
    "cube limit": ("[0-9]|1[0-5]", "0 to 15"),
}
_XG_SIDES = {BLACK: "-1", None: "0", WHITE: "1"}
_XG_SEATS = {side: seat for seat, side in _XG_SIDES.items()}


class Situation(NamedTuple):
    """A position, with `on_roll` as its mover, and the match around it. A `match` of 0 is money.

    While `doubled`, `on_roll` has offered the cube, which still has its former value.
    """

    position: Position
    on_roll: int = WHITE
    dice: tuple[int, int] | None = None
    cube: int = 1
    cube_owner: int | None = None
    doubled: bool = False
    match: int = 0
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    jacoby: bool = False
    beavers: bool = False
    cube_limit: int = 1024


def read_situation(text: str) -> Situation:
    """Reads a Position ID, `PositionID:MatchID` or an XGID. A `ValueError` says what is wrong."""
    text = text.strip()
    if (text[:4].upper() == "XGID" and text[4:5] in "=: ") or text.count(":") > 3:
        return read_xgid(text)
    labels = r"(?i)\b(position|match|gnubg)[- _]?id *[:=]"
    parts = re.sub(labels, " ", text).replace(":", " ").split()
    if len(parts) not in (1, 2):
        raise ValueError(f"{quote(text)} is not a Position ID, PositionID:MatchID or an XGID")
    position = Position.from_id(parts[0])
    return read_match_id(parts[1], position) if parts[1:] else Situation(position)


def write_situation(situation: Situation) -> str:
    """`PositionID:MatchID`, or an XGID where a Match ID would leave out what matters."""
    if situation.beavers or (situation.cube_limit == 1 and situation.match != 1):
        return write_xgid(situation)
    return f"{situation.position.id}:{write_match_id(situation)}"


def read_match_id(text: str, position: Position) -> Situation:
    if not re.fullmatch("[A-Za-z0-9+/]{12}", text):
        raise ValueError(f"a Match ID is 12 characters of base64, which {quote(text)} is not")
    key, field = int.from_bytes(base64.b64decode(text), "little"), {}
    for name, width in _MATCH_BITS.items():
        key, field[name] = divmod(key, 1 << width)
    dice = field["die1"], field["die2"]
    if any(dice) and not all(1 <= die <= 6 for die in dice):
        raise ValueError(f"the Match ID has the impossible dice {dice[0]} and {dice[1]}")
    if field["owner"] not in (BLACK, WHITE, _CENTRED):
        raise ValueError("the Match ID gives the cube to a third player")
    return _checked(
        Situation(
            position,
            on_roll=field["on_roll"],
            dice=dice if any(dice) else None,
            cube=1 << field["cube"],
            cube_owner=None if field["owner"] == _CENTRED else field["owner"],
            doubled=bool(field["doubled"]),
            match=field["match"],
            score=(field["black"], field["white"]),
            crawford=bool(field["crawford"]),
            jacoby=not field["no_jacoby"],
        )
    )


def write_match_id(situation: Situation) -> str:
    dice = situation.dice or (0, 0)
    field = {
        "cube": situation.cube.bit_length() - 1,
        "owner": _CENTRED if situation.cube_owner is None else situation.cube_owner,
        "on_roll": situation.on_roll,
        "crawford": situation.crawford,
        "state": _PLAYING,
        "deciding": situation.on_roll ^ situation.doubled,
        "doubled": situation.doubled,
        "resigned": 0,
        "die1": max(dice),
        "die2": min(dice),
        "match": situation.match,
        "black": situation.score[BLACK],
        "white": situation.score[WHITE],
        "no_jacoby": not situation.jacoby,
    }
    key = 0
    for name, width in reversed(_MATCH_BITS.items()):
        key = key << width | field[name]
    return base64.b64encode(key.to_bytes(9, "little")).decode()


def read_xgid(text: str) -> Situation:
    fields = re.sub("(?i)^xgid[=: ] *", "", text).split(":")
    if len(fields) == len(_XGID_FIELDS) - 1:
        fields.append("10")  # Early XGIDs have no cube limit.
    if len(fields) != len(_XGID_FIELDS):
        raise ValueError(f"an XGID has {len(_XGID_FIELDS)} fields, and this has {len(fields)}")
    for value, (name, (pattern, wanted)) in zip(fields, _XGID_FIELDS.items(), strict=True):
        if not re.fullmatch(pattern, value):
            raise ValueError(f"an XGID's {name} field is {wanted}, not {quote(value)}")
    board, cube, owner, turn, dice, white_score, black_score, rules, match, limit = fields
    if board[0].isupper() or board[-1].islower():
        raise ValueError("the XGID has a checker on the other player's bar")
    black = tuple(_count(mark, "a") for mark in reversed(board[:-1]))
    white = tuple(_count(mark, "A") for mark in board[1:])
    on_roll, money = BLACK if turn == "-1" else WHITE, int(match) == 0
    return _checked(
        Situation(
            Position(black, white) if on_roll == BLACK else Position(white, black),
            on_roll=on_roll,
            dice=None if dice in ("00", "D") else (int(dice[0]), int(dice[1])),
            cube=1 << int(cube),
            cube_owner=_XG_SEATS[owner],
            doubled=dice == "D",
            match=int(match),
            score=(int(black_score), int(white_score)),
            crawford=not money and bool(int(rules) & 1),
            jacoby=money and bool(int(rules) & 1),
            beavers=money and bool(int(rules) & 2),
            cube_limit=1 << int(limit),
        )
    )


def write_xgid(situation: Situation) -> str:
    black, white = by_seat(situation.position, situation.on_roll)
    board = "".join(
        chr(ord("A") + up - 1) if up else chr(ord("a") + down - 1) if down else "-"
        for up, down in zip((0, *white), (*reversed(black), 0), strict=True)
    )
    fields = (
        board,
        situation.cube.bit_length() - 1,
        _XG_SIDES[situation.cube_owner],
        _XG_SIDES[situation.on_roll],
        "D" if situation.doubled else "".join(map(str, situation.dice or (0, 0))),
        situation.score[WHITE],
        situation.score[BLACK],
        int(situation.crawford) if situation.match else situation.jacoby + 2 * situation.beavers,
        situation.match,
        situation.cube_limit.bit_length() - 1,
    )
    return "XGID=" + ":".join(map(str, fields))


def _count(mark: str, one: str) -> int:
    """The checkers that a mark gives to the side whose single checker is written `one`."""
    count = ord(mark) - ord(one) + 1
    return count if 0 < count <= 26 else 0


def _checked(situation: Situation) -> Situation:
    if max(situation.match, *situation.score) > LARGEST_COUNT:
        raise ValueError(f"a score or a match length is at most {LARGEST_COUNT:,}")
    if 0 < situation.match <= max(situation.score):
        raise ValueError(
            f"a match to {situation.match} is over once a player has {max(situation.score)}"
        )
    return situation
