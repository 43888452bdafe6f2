"""A match as another program recorded it, and its replay through the rules."""

import math
import re
import sys
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import RefusalError
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.board import BLACK
from cardd.core.games.backgammon.formats.notation import read_play
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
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
from cardd.protocol.text import quote


class RecordError(Exception):
    """A file that cannot be read, or an illegal action in it. A `line` of 0 is unknown."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)


class Entry(NamedTuple):
    """A player's action or a result, as a .mat file words it. `seat` is None if it is unclear."""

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


def name_players(first: str, second: str) -> tuple[str, str]:
    return first.strip() or "Player 1", second.strip() or "Player 2"


# Replaying through the rules

_RESULTS = ("win", "loss", "resign")
_NO_ROLL = "00"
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
    return Options(
        cube=match.tags.get("cubelimit") != "1",
        match=match.length or 1,
        money=0 if match.length else sys.maxsize,  # A file does not say where a session ends.
        jacoby=match.tags.get("jacoby", "").lower() == "on",
        beavers=match.tags.get("beaver", "").lower() == "on",
    )


def replay(match: MatchRecord, steps: list[rules.Outcome] | None = None) -> list[GameResult]:
    """Plays a match through the rules, adding each move to `steps`. Raises `RecordError`."""
    variation = match.tags.get("variation", "backgammon")
    if variation.lower() not in ("backgammon", "standard"):
        raise RecordError(match.line, f"only backgammon can be replayed, not {quote(variation)}")
    options = options_of(match)
    results: list[GameResult] = []
    crawford = False
    for record, following in zip_longest(match.games, match.games[1:]):
        reached = results[-1].score if results else record.score or (0, 0)
        score = record.score or reached
        if 0 < match.length <= max(score):
            raise RecordError(record.line, f"game {record.number} begins after the match is won")
        crawford &= match.length - 1 in score and match.tags.get("crawford", "").lower() != "off"
        game = _GameReplay(match, *rules.new_game(options, record.number, score, crawford))
        if score != reached:
            game.differences.append(
                f"begins at {score[0]}-{score[1]} in the file, not {reached[0]}-{reached[1]}"
            )
        results.append(game.play(record, following))
        crawford = game.state.crawford
        if steps is not None:
            steps += game.steps
    return results


class _GameReplay:
    """One recorded game on its way through the rules."""

    def __init__(self, match: MatchRecord, state: State, told: list[rules.BackgammonEvent]) -> None:
        self.steps = [(state, told)]
        self.match, self.state, self.start = match, state, state.score
        self.number = state.game
        self.differences: list[str] = []
        self.won: rules.GameWon | None = None
        self.final_cube = 1
        self.odd_points = False

    def play(self, record: GameRecord, following: GameRecord | None) -> GameResult:
        last_action = next((e for e in reversed(record.entries) if e.kind not in _RESULTS), None)
        next_score = following.score if following else None
        gains = [new - old for new, old in zip(next_score or self.start, self.start, strict=True)]
        gainer = gains.index(max(gains)) if min(gains) == 0 < max(gains) else None
        # Where a file names both the winner and the loser, the winner's column is the surer.
        has_winner = any(entry.kind == "win" for entry in record.entries)
        ends = bool(following) or any(entry.kind in _RESULTS for entry in record.entries)
        claimed = None
        try:
            for entry in record.entries:
                if entry.kind == ("win" if has_winner else "loss"):
                    claimed = self._claim(entry, gainer)
                elif entry.kind not in _RESULTS and not entry.text.startswith(_NO_ROLL):
                    self._act(entry, entry is last_action, ends)
        except RefusalError as error:
            player = "" if entry.seat is None else f" by {self.match.players[entry.seat][:40]}"
            reason = f"in game {record.number}, '{entry.text[:80]}'{player} is illegal. {error}"
            raise RecordError(entry.line, reason) from None
        if following and claimed is None and gainer is not None:
            # Some sites record a result only in the next game's score.
            claimed = gainer, gains[gainer]
            if not self.won and (size := self._resigned_size(*claimed)):
                self._resign(gainer, size)
        if self.won:
            return self._result(self.won, claimed)
        if following:
            raise RecordError(
                following.line, f"a game begins before game {record.number} has ended"
            )
        return GameResult(record.number, None, None, 0, self.start, self.differences)

    def _act(self, entry: Entry, last: bool, ends: bool) -> None:
        seat = entry.seat
        if self.won:
            raise RefusalError("The game is over.")
        if seat is None:
            raise RefusalError("It stands in neither player's column.")
        if entry.kind == "roll":
            self._roll(seat, entry.text, last, ends)
        elif entry.kind == "take":
            self._answer(seat, TAKE)
        elif entry.kind == "drop":
            self._answer(seat, DROP)
        else:
            self._double(seat, entry)

    def _roll(self, seat: int, text: str, last: bool, ends: bool) -> None:
        """Makes a roll and its play, which may be the `last` of a game that `ends`."""
        dice = int(text[0]), int(text[1])
        # Some programs write 0/0 for a die that moves nothing.
        play = " ".join(word for word in text.partition(":")[2].split() if word != "0/0")
        if not all(1 <= die <= 6 for die in dice):
            raise RefusalError("A die shows 1 to 6.")
        if self.state.phase is Phase.DOUBLED and isinstance(self.steps[-1][1][-1], rules.Beavered):
            self._answer(rules.decider(self.state), TAKE)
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
            turn = read_play(turn, play, recorded=True)
            # A resignation can cut the last play short.
            if not (last and ends and turn.choices()):
                self._apply(seat, Play(turn.steps))

    def _double(self, seat: int, entry: Entry) -> None:
        if self.state.phase is Phase.DOUBLED and seat == rules.decider(self.state):
            # A beaver or a raccoon: the stakes double again, and the taker will hold the cube.
            if self.match.length or self.match.tags.get("beaver", "").lower() == "off":
                raise RefusalError("Beavers are not allowed here: take or drop.")
            self._record(rules.beaver(self.state, seat))
        elif entry.kind == "beaver":
            raise RefusalError("There is no double to answer.")
        else:
            self._apply(seat, DOUBLE)
        if _number(entry) not in (None, 2 * self.state.cube):
            raise RefusalError(f"The cube goes to {2 * self.state.cube}.")

    def _answer(self, seat: int, answer: BackgammonAction) -> None:
        if self.state.phase is not Phase.DOUBLED or seat != rules.decider(self.state):
            raise RefusalError("There is no double to answer.")
        self._apply(seat, answer)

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
            size = self._resigned_size(winner, points)
            self.odd_points = size is None
            self._resign(winner, size or min(max(math.ceil(points / self.state.cube), 1), 3))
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
        # Where no header says whether the Jacoby rule holds, the recorded points do.
        unknown = not self.match.length and "jacoby" not in self.match.tags
        if unknown and self.final_cube == 1 and claimed == (won.seat, 1):
            points = 1
        if claimed and claimed != (won.seat, points):
            winner, recorded = claimed
            in_full = recorded if won.how == "resigned" else won.size * self.final_cube
            fits = self.match.length and self._fits(winner, recorded, in_full)
            if winner != won.seat or self.odd_points or not fits:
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
        told = [event for event in told if not isinstance(event, rules.GameStarted)]
        self.won = next((event for event in told if isinstance(event, rules.GameWon)), None)
        shown = self.state
        if self.won and not rules.is_over(shown):
            last = self.steps[-1][0]
            shown = replace(last, phase=Phase.OVER, position=self.won.position, on_roll=BLACK)
            shown = replace(shown, dice=(0, 0), score=self.won.score)
        self.steps.append((shown, told))


def _number(entry: Entry) -> int | None:
    found = re.search("[0-9]+", entry.text)
    return int(found[0]) if found else None
