"""The .mat match file: parsed, replayed through the rules, and written."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import Event, RefusalError
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.board import BLACK
from cardd.core.games.backgammon.formats.notation import read_play
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    HIGHEST_CUBE,
    ROLL,
    SKIP,
    TAKE,
    BackgammonAction,
    Options,
    Phase,
    Play,
    State,
    Turn,
)
from cardd.core.movegen import Position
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
    "resign": r"\bresigns?\b",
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


class MatError(Exception):
    """A file that cannot be read, or an illegal action in it."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")


class Entry(NamedTuple):
    """One player's part of a line. `seat` is None if the line has lost its indentation."""

    line: int
    seat: int | None
    kind: str
    text: str


@dataclass
class GameRecord:
    line: int
    number: int
    score: tuple[int, int] | None = None
    entries: list[Entry] = field(default_factory=list)


@dataclass
class MatchRecord:
    """A match as a file has it. A `length` of 0 is money. `tags` are the headers, in lower case."""

    line: int
    length: int
    tags: dict[str, str]
    players: tuple[str, str]
    games: list[GameRecord] = field(default_factory=list)


def has_match(text: str) -> bool:
    return bool(re.search(rf"(?im)^[^\S\n]*{_LENGTH}", text))


def read_matches(text: str) -> Iterator[MatchRecord]:
    match: MatchRecord | None = None
    tags: dict[str, str] = {}
    for number, found in enumerate(re.finditer("(?m)^.*$", text), 1):
        if len(found[0]) > LONGEST_LINE:
            raise MatError(number, f"a line is at most {LONGEST_LINE:,} characters long")
        line = re.sub(r"\s", " ", found[0].expandtabs())
        words = line.strip()
        if not words or words[0] in ";#":
            if tag := _TAG.fullmatch(words):
                tags[tag[1].strip().lower()] = tag[2]
            elif _SET_POSITION.match(words):
                raise MatError(number, "a set position cannot be replayed")
        elif heading := _MATCH.fullmatch(words):
            if match:
                yield match
            players = tags.get("player 1", "Player 1"), tags.get("player 2", "Player 2")
            match, tags = MatchRecord(number, int(heading[1]), tags, players), {}
        elif heading := _GAME.fullmatch(words):
            if match is None:
                raise MatError(number, 'a line such as "7 point match" must come before the games')
            match.games.append(GameRecord(number, int(heading[1])))
        elif match:
            _read_line(match, number, line)
    if match:
        yield match


def _read_line(match: MatchRecord, number: int, line: str) -> None:
    numbered = _ROW_NUMBER.match(line)
    if not match.games:
        if numbered:
            raise MatError(number, 'a line such as "Game 1" must come before the moves')
        return
    game = match.games[-1]
    if game.score is None and not game.entries and (players := _PLAYERS.fullmatch(line.strip())):
        match.players = players[1].strip(), players[3].strip()
        game.score = int(players[2]), int(players[4])
        return

    margin = numbered.end() if numbered else 0
    starts = list(_ENTRY.finditer(line, margin))
    if len(starts) > 2 or line[margin : starts[0].start() if starts else None].strip():
        # Sites add their own words after a game's result.
        if numbered or not game.entries or game.entries[-1].kind not in ("win", "loss"):
            raise MatError(number, f"{quote(line.strip())} is not a line of a match")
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


# Replaying through the rules

_RESULTS = ("win", "loss", "resign")
_NO_PLAY = re.compile(r"(can ?not move|can['’]?t move|no (move|play))\.?", re.I)


class GameResult(NamedTuple):
    """How a replayed game ended, and the `differences` from what the file says.

    `winner` and `how` are None if it is unfinished.
    """

    number: int
    winner: int | None
    how: rules.Ending | None
    points: int
    score: tuple[int, int]
    differences: list[str]


def options_of(match: MatchRecord) -> Options:
    # A money session is a match that nobody can win.
    return Options(cube=match.tags.get("cubelimit") != "1", match=match.length or sys.maxsize)


def replay(match: MatchRecord, told: list[Event] | None = None) -> list[GameResult]:
    """Plays a match through the rules, adding its events to `told`. Raises `MatError`."""
    variation = match.tags.get("variation", "backgammon")
    if variation.lower() not in ("backgammon", "standard"):
        raise MatError(match.line, f"only backgammon can be replayed, not {quote(variation)}")
    options = options_of(match)
    results: list[GameResult] = []
    crawford = False
    for record, following in zip_longest(match.games, match.games[1:]):
        reached = results[-1].score if results else record.score or (0, 0)
        score = record.score or reached
        if max(score) >= options.match:
            raise MatError(record.line, f"game {record.number} begins after the match is won")
        crawford &= options.match - 1 in score and match.tags.get("crawford", "").lower() != "off"
        game = _GameReplay(match, *rules.new_game(options, record.number, score, crawford))
        if score != reached:
            game.differences.append(
                f"begins at {score[0]}-{score[1]} in the file, not {reached[0]}-{reached[1]}"
            )
        results.append(game.play(record, following))
        crawford = game.state.crawford
        if told is not None:
            told += game.told
    return results


class _GameReplay:
    """One recorded game on its way through the rules."""

    def __init__(self, match: MatchRecord, state: State, told: list[rules.BackgammonEvent]) -> None:
        self.told = told
        self.match, self.state, self.start = match, state, state.score
        self.number = state.game
        self.differences: list[str] = []
        self.won: rules.GameWon | None = None
        self.final_cube = 1
        self.beaverer: int | None = None

    def play(self, record: GameRecord, following: GameRecord | None) -> GameResult:
        last_action = next((e for e in reversed(record.entries) if e.kind not in _RESULTS), None)
        next_score = following.score if following else None
        gains = [new - old for new, old in zip(next_score or self.start, self.start, strict=True)]
        gainer = gains.index(max(gains)) if min(gains) == 0 < max(gains) else None
        claimed = None
        try:
            for entry in record.entries:
                if entry.kind in ("win", "loss"):
                    claimed = self._claim(entry, gainer)
                elif entry.kind != "resign":
                    self._act(entry, entry is last_action)
        except RefusalError as error:
            player = "" if entry.seat is None else f" by {self.match.players[entry.seat][:40]}"
            reason = f"in game {record.number}, '{entry.text[:80]}'{player} is illegal. {error}"
            raise MatError(entry.line, reason) from None
        if following and claimed is None and gainer is not None:
            # Some sites record a result only in the next game's score.
            claimed = gainer, gains[gainer]
            if not self.won and (size := self._resigned_size(*claimed)):
                self._resign(gainer, size)
        if self.won:
            return self._result(self.won, claimed)
        if following:
            raise MatError(following.line, f"a game begins before game {record.number} has ended")
        return GameResult(record.number, None, None, 0, self.start, self.differences)

    def _act(self, entry: Entry, last: bool) -> None:
        seat = entry.seat
        if self.won:
            raise RefusalError("The game is over.")
        if seat is None:
            raise RefusalError("It stands in neither player's column.")
        if entry.kind == "roll":
            self._roll(seat, entry.text, last)
        elif entry.kind == "take":
            self._answer(seat, TAKE)
        elif entry.kind == "drop":
            self._answer(seat, DROP)
        else:
            self._double(seat, entry)

    def _roll(self, seat: int, text: str, last: bool) -> None:
        dice = int(text[0]), int(text[1])
        # Some programs write 0/0 for a die that moves nothing.
        play = " ".join(word for word in text.partition(":")[2].split() if word != "0/0")
        if not all(1 <= die <= 6 for die in dice):
            raise RefusalError("A die shows 1 to 6.")
        if self.beaverer is not None:
            self._answer(1 - self.beaverer, TAKE)
        if self.state.phase is Phase.OPENING:
            if dice[0] == dice[1]:
                raise RefusalError("A game cannot open with a double: a tie is rolled again.")
            self._apply(seat, ROLL, max(dice))
            self._apply(1 - seat, ROLL, min(dice))
        else:
            self._apply(seat, ROLL, *dice)
        turn = Turn.begin(seat, Position.from_id(self.state.position), dice)
        if not play.strip("? "):
            # The player may have resigned on seeing the roll, or the record may stop here.
            if not (last and turn.choices()):
                self._apply(seat, SKIP)
        elif _NO_PLAY.fullmatch(play):
            self._apply(seat, SKIP)
        else:
            self._apply(seat, Play(read_play(turn, play, recorded=True).steps))

    def _double(self, seat: int, entry: Entry) -> None:
        if self.state.phase is Phase.DOUBLED and seat == self._answering():
            # A beaver or a raccoon: the stakes double again, and the taker will hold the cube.
            if self.match.length or self.match.tags.get("beaver", "").lower() == "off":
                raise RefusalError("Beavers are not allowed here: take or drop.")
            self.state, self.beaverer = replace(self.state, cube=2 * self.state.cube), seat
        elif entry.kind == "beaver":
            raise RefusalError("There is no double to answer.")
        else:
            self._apply(seat, DOUBLE)
        if _number(entry) not in (None, 2 * self.state.cube):
            raise RefusalError(f"The cube goes to {2 * self.state.cube}.")

    def _answering(self) -> int:
        return 1 - (self.state.on_roll if self.beaverer is None else self.beaverer)

    def _answer(self, seat: int, answer: BackgammonAction) -> None:
        if self.state.phase is not Phase.DOUBLED or seat != self._answering():
            raise RefusalError("There is no double to answer.")
        self.beaverer = None
        if answer == DROP:
            self._record(rules.win(self.state, 1 - seat, "dropped", 1, rules.Dropped(seat)))
        else:
            self._apply(1 - self.state.on_roll, TAKE)

    def _claim(self, entry: Entry, gainer: int | None) -> tuple[int, int]:
        """Who the entry says won, and how many points. In a running game it is a resignation."""
        points = _number(entry)
        if points is None:
            raise RefusalError("It does not say how many points.")
        if entry.seat is not None:
            winner = entry.seat if entry.kind == "win" else 1 - entry.seat
        elif self.won:
            winner = self.won.seat
        elif gainer is not None:
            winner = gainer
        else:
            raise RefusalError("It stands in neither player's column.")
        if not self.won:
            cube, size = self.state.cube, self._resigned_size(winner, points)
            if size is None:
                raise RefusalError(f"A resignation gives {cube}, {2 * cube} or {3 * cube} points.")
            self._resign(winner, size)
        return winner, points

    def _resigned_size(self, winner: int, points: int) -> int | None:
        """The size that those points imply. Giving up the whole match loses all that it takes."""
        cube, needed = self.state.cube, self.match.length - self.start[winner]
        whole_match = math.ceil(needed / cube) if 0 < needed <= points else None
        sizes = (size for size in (1, 2, 3) if self._fits(winner, points, size * cube))
        return next(sizes, whole_match)

    def _resign(self, winner: int, size: int) -> None:
        self._record(rules.win(self.state, winner, "resigned", size, rules.Resigned(1 - winner)))

    def _fits(self, winner: int, recorded: int, points: int) -> bool:
        """Whether the recorded points are right. Some programs leave out those beyond the match."""
        needed = self.match.length - self.start[winner]
        return recorded == points or 0 < needed <= recorded <= points

    def _result(self, won: rules.GameWon, claimed: tuple[int, int] | None) -> GameResult:
        points = won.points
        if not self.match.length and self.final_cube == 1 and won.how == "borne_off":
            # Where no header says whether the Jacoby rule holds, the recorded points do.
            jacoby = self.match.tags.get("jacoby", "").lower()
            if jacoby == "on" or (not jacoby and claimed == (won.seat, 1)):
                points = 1
        if claimed and claimed != (won.seat, points):
            winner, recorded = claimed
            in_full = recorded if won.how == "resigned" else won.size * self.final_cube
            if winner != won.seat or not (
                self.match.length and self._fits(winner, recorded, in_full)
            ):
                name = self.match.players[winner][:40]
                self.differences.append(f"is recorded as {recorded} for {name}")
        black, white = self.start
        score = (black, white + points) if won.seat else (black + points, white)
        return GameResult(self.number, won.seat, won.how, points, score, self.differences)

    def _apply(self, seat: int, action: BackgammonAction, *dice: int) -> None:
        if seat not in rules.deciding(self.state):
            raise RefusalError("It is the other player's turn.")
        self._record(rules.apply(self.state, seat, action, iter(dice).__next__))

    def _record(self, outcome: rules.Outcome) -> None:
        self.final_cube = self.state.cube
        self.state, told = outcome
        # The next game starts from the file's score, which may differ.
        self.told += [event for event in told if not isinstance(event, rules.GameStarted)]
        self.won = next((event for event in told if isinstance(event, rules.GameWon)), None)


def _number(entry: Entry) -> int | None:
    found = re.search("[0-9]+", entry.text)
    return int(found[0]) if found else None


# Writing

_COLUMN = 27


def write_mat(names: Sequence[str], options: Options, told: Sequence[Event]) -> str:
    """A match as a .mat file, with Black in the left column and White in the right.

    An unplayed roll and an unanswered double are left out, since gnubg would act on them.
    """
    if options.position:
        raise RefusalError("A .mat file cannot hold a game that began from a set position.")
    lines = [
        '; [Site "cardd"]',
        '; [Variation "Backgammon"]',
        '; [Crawford "On"]',
        f'; [CubeLimit "{HIGHEST_CUBE if options.cube else 1}"]',
        "",
        f" {options.match} point match",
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
        case rules.Doubled(seat, to) if isinstance(following, rules.Took | rules.Dropped):
            return seat, f" Doubles => {to}"
        case rules.Took(seat):
            return seat, " Takes"
        case rules.Dropped(seat):
            return seat, " Drops"
    return None


def _safe_name(name: str) -> str:
    """A name without what would end it (:), begin a rating (,) or begin a comment (; or #)."""
    return re.sub("[:,]|^[;#]", "_", clean(name).strip()) or "_"
