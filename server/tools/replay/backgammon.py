"""Replays backgammon matches from a `.mat` file."""

from collections.abc import Iterator
from pathlib import Path

from cardd.core.game import Event
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.backgammon.formats import mat
from cardd.core.games.backgammon.formats.mat import has_match
from cardd.server.files import failure
from cardd.server.tools.replay.report import Replayed, add_review

__all__ = ["has_match", "replay_mat"]


def replay_mat(path: Path, text: str, review: bool = False) -> Iterator[Replayed]:
    try:
        for match in mat.read_matches(text):
            told: list[Event] = []
            if games := mat.replay(match, told):
                replayed = _tell_match(path, match, games)
                if review:
                    options = mat.options_of(match)
                    add_review(replayed, Backgammon(), options, told)
                yield replayed
    except mat.MatError as error:
        raise failure(path, str(error)) from None


def _tell_match(path: Path, match: mat.MatchRecord, games: list[mat.GameResult]) -> Replayed:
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
