"""`cardd replay`: plays recorded games through the rules."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import click

from cardd.protocol.text import clean
from cardd.server.files import failure, read_parts
from cardd.server.tools._record_file import HISTORY_LIMIT
from cardd.server.tools.replay.backgammon import has_match, replay_matches
from cardd.server.tools.replay.html_report import write_report
from cardd.server.tools.replay.poker import has_poker, replay_phh
from cardd.server.tools.replay.record import replay_jsonl
from cardd.server.tools.replay.report import Replayed

_REPLAYERS: dict[str, Callable[..., Iterator[Replayed]]] = {
    ".phh": replay_phh,
    ".phhs": replay_phh,
    ".mat": replay_matches,
    ".sgf": replay_matches,
    ".jsonl": replay_jsonl,
}


def replayer_for(path: Path, text: str) -> Callable[..., Iterator[Replayed]]:
    """By the file's ending, or else by the text that it begins with."""
    if replayer := _REPLAYERS.get(path.suffix.lower()):
        return replayer
    if re.match(r"\s*\{", text):
        return replay_jsonl
    if has_poker(text):
        return replay_phh
    if has_match(text):
        return replay_matches
    raise failure(
        path, "it is neither a PHH hand, a backgammon match nor a game that cardd exported"
    )


def _replay_file(path: Path, review: bool) -> Iterator[Replayed]:
    parts = read_parts(path, HISTORY_LIMIT)
    start = next(parts, "")
    games = replayer_for(path, start)(path, chain([start], parts), review)
    first = next(games, None)
    if first is None:
        raise failure(path, "there is nothing in it to replay")
    yield first
    yield from games


@click.command("replay")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each hand or game.")
@click.option("--review", is_flag=True, help="Rate backgammon players, and list mistakes.")
@click.option("--html", type=Path, metavar="FILE", help="Write that review as a page, with boards.")
def command(files: tuple[Path, ...], as_json: bool, review: bool, html: Path | None) -> None:
    """Play recorded games through the rules.

    Reads hold'em and Omaha hands in the PHH format (.phh, .phhs) and prints the stacks that each
    ends with, backgammon matches (.mat, .sgf) and prints their scores, or any game that cardd
    exported (.jsonl). A file with another ending is known by what it holds. It stops at the first
    illegal action, with the reason and exit status 1.
    """
    count = differing = unchecked = 0
    reported = []
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--html takes the page to write, such as report.html.")
    for path in files:
        for game in _replay_file(path, review or bool(html)):
            reported += [game] * bool(html)
            count += 1
            differing += game.differs
            unchecked += not game.checked
            click.echo(json.dumps(game.fields) if as_json else "\n".join(map(clean, game.lines)))
    if html:
        write_report(html, reported)
    if not as_json and count > unchecked:
        note = f" The file's own result differs in {differing:,}." if differing else ""
        click.echo(f"Replayed {count - unchecked:,}, with no illegal action.{note}")
