"""Replays backgammon matches from a `.mat` or an `.sgf` file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cardd.core.game import Event
from cardd.core.games.backgammon import Backgammon, read_matches
from cardd.core.games.backgammon.formats import mat, recorded, sgf
from cardd.core.games.backgammon.formats.recorded import GameResult, MatchRecord
from cardd.core.games.backgammon.rules import Outcome
from cardd.server.files import failure
from cardd.server.tools.replay.report import Replayed, add_review


def has_match(text: str) -> bool:
    return sgf.is_sgf(text) or mat.has_match(text)


def replay_matches(path: Path, parts: Iterable[str], review: bool = False) -> Iterator[Replayed]:
    try:
        for match in read_matches("".join(parts)):
            steps: list[Outcome] = []
            if games := recorded.replay(match, steps):
                replayed = _tell_match(path, match, games)
                if review:
                    events: list[Event] = [event for _, told in steps for event in told]
                    add_review(replayed, Backgammon(), recorded.options_of(match), events)
                yield replayed
    except recorded.RecordError as error:
        raise failure(path, str(error)) from None


def _tell_match(path: Path, match: MatchRecord, games: list[GameResult]) -> Replayed:
    names, score = match.players, games[-1].score
    winner = score.index(max(score)) if 0 < match.length <= max(score) else None
    differs = any(game.differences for game in games)
    fields = {
        "file": str(path),
        "players": names,
        "match": match.length,
        "score": score,
        "winner": winner,
        "games": [game._asdict() for game in games],
        "differs": differs,
    }
    kind = f"a match to {match.length}" if match.length else "a money session"
    note = ", unfinished" if match.length and winner is None else ""
    lines = [f"{path}: {names[0]} {score[0]}, {names[1]} {score[1]} in {kind}{note}"]
    for game in games:
        result = "legal so far, but unfinished"
        if game.winner is not None and game.how:
            result = f"{names[game.winner]} wins {game.points} ({game.how.replace('_', ' ')})"
        notes = "".join(f"; it {difference}" for difference in game.differences)
        lines.append(f"  Game {game.number}: {result}{notes}")
    return Replayed(fields, lines, differs)
