"""Replays a game that cardd exported as JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cardd.protocol.messages import Result
from cardd.server.files import failure
from cardd.server.history.review import can_review
from cardd.server.tools._record_file import open_record, secret_of, start_check, taken_on_trust
from cardd.server.tools.replay.report import Replayed, add_review


def replay_jsonl(path: Path, parts: Iterable[str], review: bool = False) -> Iterator[Replayed]:
    if review:
        parts = list(parts)  # It is read twice.
    with open_record(path, parts) as (hosted, reader):
        game, header, secret = hosted.game, reader.header, secret_of(reader.header)
        names, log, difference = header.names, [], None
        if secret is None:
            how = "it has no secret, so it is told as recorded and not played through the rules"
            told = (told for entry in reader.entries(game) for told in entry.told)
            log = [
                line.text
                for each in told
                if each.reaches(header.seat)
                for line in game.narrate(each.event, names, header.seat)
            ]
            result = reader.result
        else:
            check = start_check(hosted, reader, secret)
            for found in check.differences():
                difference = difference or found
            how, standing = f"{check.match.tally.moves - 1:,} moves, all legal", check.standing()
            result = Result(names, *standing) if standing else None
    fields = {
        "file": str(path),
        "game": game.name,
        "players": names,
        "checked": secret is not None,
        "ranks": result and result.ranks,
        "scores": result and result.scores,
        "reseeds": [move for move, _ in header.reseeds],
        "log": log,
        "difference": difference,
        "differs": difference is not None,
    }
    lines = [*log, *taken_on_trust(header), _tell_result(result)]
    if difference:
        lines.append(f"It differs: {difference}")
    heading = f"{path}: {game.title}; {how}"
    lines = [heading, *(f"  {line}" for line in lines)]
    replayed = Replayed(fields, lines, difference is not None, secret is not None)
    if review:
        with open_record(path, parts) as (hosted, reader):
            if not can_review(game):
                raise failure(path, f"a game of {game.title} cannot be reviewed")
            known = (each for entry in reader.entries(game) for each in entry.told)
            events = [each.event for each in known if each.reaches(header.seat)]
            options = hosted.read_options(header.options, len(header.setups))
            add_review(replayed, game, options, events)
    yield replayed


def _tell_result(result: Result | None) -> str:
    if result is None:
        return "The game is unfinished."
    places = sorted(zip(result.ranks, result.players, result.scores, strict=False))
    return "Result: " + "; ".join(f"{rank}. {name} {score:,}" for rank, name, score in places)
