"""GNU Backgammon's .sgf match file, read. Its White is the first player."""

import re
from collections.abc import Iterator

from sgfmill import sgf_grammar  # type: ignore[import-untyped]

from cardd.core.games.backgammon.board import BAR, OFF
from cardd.core.games.backgammon.formats.recorded import (
    Entry,
    GameRecord,
    MatchRecord,
    RecordError,
    name_players,
)
from cardd.protocol.text import quote

_Node = dict[str, list[str]]

_SEATS = {"W": 0, "B": 1}
_BACKGAMMON = "6"
_ROLL = re.compile("([0-9]{2})((?:[a-z]{2}){0,4})")
_RESULT = re.compile(r"([WB])\+([0-9]{1,9})")
_SETTING = re.compile("([a-z]+):([0-9]{1,5})")
_SETS_POSITION = {"AB", "AW", "AE", "CV", "CP"}
_VARIANTS = re.compile("nackgammon|hypergammon")


def is_sgf(text: str) -> bool:
    return bool(re.match(r"\s*\(\s*;", text))


def read_matches(text: str) -> Iterator[MatchRecord]:
    """The matches in a file. A game whose number does not rise begins another."""
    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode())
    except ValueError as error:
        raise RecordError(0, f"it is not well-formed SGF: {error}") from None
    match: MatchRecord | None = None
    for tree in trees:
        nodes = [
            {key: [sgf_grammar.simpletext_value(v).decode() for v in node[key]] for key in node}
            for node in sgf_grammar.main_sequence_iter(tree)
        ]
        root = nodes[0]
        if root.get("GM") != [_BACKGAMMON]:
            raise RecordError(0, "it is an SGF file of another game than backgammon")
        found = filter(None, map(_SETTING.fullmatch, root.get("MI", ())))
        settings = {setting[1]: int(setting[2]) for setting in found}
        number = settings.get("game", 0) + 1
        if match is None or number <= match.games[-1].number:
            if match:
                yield match
            players = name_players(*(root.get(key, [""])[0] for key in ("PW", "PB")))
            match = MatchRecord(0, settings.get("length", 0), _tags(root), players)
        score = settings.get("ws", 0), settings.get("bs", 0)
        match.games.append(GameRecord(0, number, score, list(_entries(nodes))))
    if match:
        yield match


def _tags(root: _Node) -> dict[str, str]:
    """The rules, as a .mat file's headers would give them."""
    rules = ":".join(root.get("RU", ())).lower()
    tags = {rule: "on" if rule in rules else "off" for rule in ("crawford", "jacoby")}
    if "nocube" in rules:
        tags["cubelimit"] = "1"
    if variant := _VARIANTS.search(rules):
        tags["variation"] = variant[0]
    return tags


def _entries(nodes: list[_Node]) -> Iterator[Entry]:
    for node in nodes:
        if _SETS_POSITION & node.keys():
            raise RecordError(0, "a set position cannot be replayed")
        for colour, seat in _SEATS.items():
            if colour in node:
                yield _action(seat, node[colour][0].strip())
    if result := _RESULT.match(nodes[0].get("RE", [""])[0]):
        yield Entry(0, _SEATS[result[1]], "win", f"Wins {result[2]}")


def _action(seat: int, text: str) -> Entry:
    if text in ("double", "take", "drop"):
        return Entry(0, seat, text, text)
    if not (roll := _ROLL.fullmatch(text)):
        raise RecordError(0, f"{quote(text)} is neither a roll with its play nor a cube action")
    points = [_point(seat, letter) for letter in roll[2]]
    steps = (f"{start}/{end}" for start, end in zip(points[::2], points[1::2], strict=True))
    return Entry(0, seat, "roll", f"{roll[1]}: {' '.join(steps)}")


def _point(seat: int, letter: str) -> int:
    if letter in "yz":
        return BAR if letter == "y" else OFF
    place = ord(letter) - ord("a") + 1
    return BAR - place if seat else place
