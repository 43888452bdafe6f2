"""The .mat match file, read and written."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cardd.core.game import Event, RefusalError
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.board import BLACK
from cardd.core.games.backgammon.cube import HIGHEST_CUBE
from cardd.core.games.backgammon.formats.recorded import (
    Entry,
    GameRecord,
    MatchRecord,
    RecordError,
    name_players,
)
from cardd.core.games.backgammon.rules import Options
from cardd.protocol.text import clean, quote

# Parsing the lines and columns

LONGEST_LINE = 1000
_RIGHT_COLUMN = 20

_KINDS = {
    "roll": r"[0-9]{2} ?:",
    "double": r"\b(?:re)?doubles?\b",
    "beaver": r"\b(?:beavers?|raccoons?)\b",
    "take": r"\b(?:takes?|accepts?)\b",
    "drop": r"\b(?:drops?|pass(?:es)?|rejects?)\b",
    "win": r"\bwins?\b",
    "loss": r"\bloss?es\b",
    "resign": r"\bresign(?:s|ed)?\b",
}
_ENTRY = re.compile("|".join(f"(?P<{kind}>{start})" for kind, start in _KINDS.items()), re.I)
_TAG = re.compile(r'[;#] *\[([^"]*)"(.*)" *\]')
# eXtreme Gammon's comment, which changes nothing if it sets the opening position.
_SET_POSITION = re.compile(r"; *Set Pos=(?!-b----E-C---eE---c-e----B-)")
_LENGTH = r"([0-9]{1,5})[ \t\xa0-]*points?[ \t\xa0]+match\b"
_MATCH = re.compile(_LENGTH + "[^:]*", re.I)
_GAME = re.compile(r"game +([0-9]{1,9})", re.I)
_PLAYERS = re.compile(r"(.*?): *([0-9]{1,9}) (.*): *([0-9]{1,9})")
_ROW_NUMBER = re.compile(r" *[0-9]+[).]")


def has_match(text: str) -> bool:
    return bool(re.search(rf"(?im)^[^\S\n]*{_LENGTH}", text))


def read_matches(text: str) -> Iterator[MatchRecord]:
    match: MatchRecord | None = None
    tags: dict[str, str] = {}
    for number, found in enumerate(re.finditer("(?m)^.*$", text), 1):
        if len(found[0]) > LONGEST_LINE:
            raise RecordError(number, f"a line is at most {LONGEST_LINE:,} characters long")
        line = re.sub(r"\s", " ", found[0].expandtabs())
        words = line.strip()
        if not words or words[0] in ";#":
            if tag := _TAG.fullmatch(words):
                tags[tag[1].strip().lower()] = tag[2]
            elif _SET_POSITION.match(words):
                raise RecordError(number, "a set position cannot be replayed")
        elif heading := _MATCH.fullmatch(words):
            if match:
                yield match
            players = name_players(tags.get("player 1", ""), tags.get("player 2", ""))
            match, tags = MatchRecord(number, int(heading[1]), tags, players), {}
        elif heading := _GAME.fullmatch(words):
            if match is None:
                raise RecordError(
                    number, 'a line such as "7 point match" must come before the games'
                )
            match.games.append(GameRecord(number, int(heading[1])))
        elif match:
            _read_line(match, number, line)
    if match:
        yield match


def _read_line(match: MatchRecord, number: int, line: str) -> None:
    numbered = _ROW_NUMBER.match(line)
    if not match.games:
        if numbered:
            raise RecordError(number, 'a line such as "Game 1" must come before the moves')
        return
    game = match.games[-1]
    if game.score is None and not game.entries and (players := _PLAYERS.fullmatch(line.strip())):
        match.players = name_players(players[1], players[3])
        game.score = int(players[2]), int(players[4])
        return

    if numbered and (again := line.find(f" {numbered[0].strip()} ", numbered.end())) > 0:
        # Some sites run the result's row on from the last play's.
        _read_line(match, number, line[:again])
        _read_line(match, number, line[again:])
        return
    margin = numbered.end() if numbered else 0
    starts = list(_ENTRY.finditer(line, margin))
    if len(starts) > 2 or line[margin : starts[0].start() if starts else None].strip():
        # Sites add their own words after a game's result.
        if numbered or not game.entries or game.entries[-1].kind not in ("win", "loss"):
            raise RecordError(number, f"{quote(line.strip())} is not a line of a match")
        return
    if len(starts) == 2 and [entry.kind for entry in game.entries] == ["roll"]:
        # Whatever became of the spaces, a lone first roll before a full line is the right column's.
        game.entries[0] = game.entries[0]._replace(seat=1)
    for index, start in enumerate(starts):
        seat: int | None = index
        if len(starts) == 1:
            seat = None if start.start() < 2 else int(start.start() >= _RIGHT_COLUMN)
        stop = starts[1].start() if index < len(starts) - 1 else None
        text = line[start.start() : stop].rstrip()
        game.entries.append(Entry(number, seat, str(start.lastgroup), text))


# Writing

_COLUMN = 27
_ANSWERS = rules.Took, rules.Dropped, rules.Beavered


def write_mat(names: Sequence[str], options: Options, told: Sequence[Event]) -> str:
    """A match as a .mat file, with Black in the left column and White in the right.

    An unplayed roll and an unanswered double are left out, since gnubg would act on them.
    """
    if options.position:
        raise RefusalError("A .mat file cannot hold a game that began from a set position.")
    switches = {"Jacoby": options.jacoby, "Beaver": options.beavers} if options.money else {}
    lines = [
        '; [Site "cardd"]',
        '; [Variation "Backgammon"]',
        '; [Crawford "On"]',
        f'; [CubeLimit "{HIGHEST_CUBE if options.cube or options.money else 1}"]',
        *(f'; [{name} "{"On" if is_on else "Off"}"]' for name, is_on in switches.items()),
        "",
        f" {options.length} point match",
    ]
    starts = [index for index, event in enumerate(told) if isinstance(event, rules.GameStarted)]
    for start, stop in zip_longest(starts, starts[1:]):
        lines += _write_game(names, told[start:stop])
    return "".join(f"{line}\n" for line in lines)


def _write_game(names: Sequence[str], told: Sequence[Event]) -> Iterator[str]:
    rows: list[list[str]] = []
    result = []
    for event, following in zip_longest(told, told[1:]):
        if isinstance(event, rules.GameStarted):
            black, white = (f"{_safe_name(names[seat])} : {event.score[seat]}" for seat in (0, 1))
            yield from ("", f" Game {event.number}", f" {black:<30} {white}")
        elif isinstance(event, rules.GameWon):
            wins = f" Wins {event.points} point{'s' * (event.points > 1)}"
            if event.seat != BLACK and rows and not rows[-1][1]:
                rows[-1][1] = wins
            else:
                result.append(" " * (5 + event.seat * (_COLUMN + 1)) + wins)
        elif entry := _write_entry(event, following):
            seat, text = entry
            if seat == BLACK or not rows:
                rows.append(["", ""])
            rows[-1][seat] = text
    for number, (left, right) in enumerate(rows, 1):
        # Padded even before an empty column: after a short line, gnubg repeats the last right one.
        yield f"{number:3}) {left:<{_COLUMN}} {right}"
    yield from result


def _write_entry(event: Event, following: Event | None) -> tuple[int, str] | None:
    match event:
        case rules.Played(seat, dice, steps, hits):
            play = (f"{a}/{b}{'*' * hit}" for (a, b), hit in zip(steps, hits, strict=True))
            return seat, f"{max(dice)}{min(dice)}: {' '.join(play)}"
        case rules.Skipped(seat, dice):
            return seat, f"{max(dice)}{min(dice)}:"
        case rules.Doubled(seat, to) if isinstance(following, _ANSWERS):
            return seat, f" Doubles => {to}"
        case rules.Beavered(seat, to):
            return seat, f" Beavers => {to}"
        case rules.Took(seat) | rules.BeaverTaken(seat):
            return seat, " Takes"
        case rules.Dropped(seat):
            return seat, " Drops"
    return None


def _safe_name(name: str) -> str:
    """A name without what would end it (:), begin a rating (,) or begin a comment (; or #)."""
    return re.sub("[:,]|^[;#]", "_", clean(name).strip()) or "_"
