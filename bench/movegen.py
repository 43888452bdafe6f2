"""The legal plays of 24,000 positions and rolls, against GNU Backgammon's generator."""

from pathlib import Path

import click
from gnubg_nn import moves  # type: ignore[import-untyped]

from bench._compare import Work, compare
from cardd.core.movegen import Position, legal_plays, legal_plays_many

TABLE = Path(__file__).resolve().parents[2] / "shared" / "data" / "backgammon" / "legal_plays.tsv"


def run() -> None:
    if not TABLE.is_file():
        click.echo("movegen is skipped: it needs ../shared/data/backgammon/legal_plays.tsv")
        return
    lines = [line.split("\t") for line in TABLE.read_text().splitlines()[1:]]
    rows = [(Position.from_id(text), int(die1), int(die2)) for text, die1, die2, *_ in lines]
    columns = list(zip(*rows, strict=True))
    their_rows = [([list(p.opponent), list(p.mover)], die1, die2) for p, die1, die2 in rows]

    counts = [len(moves(*row)) for row in their_rows]
    for answers in ([legal_plays(*row) for row in rows], legal_plays_many(*columns)):
        if [len(plays) for plays in answers] != counts:
            raise click.ClickException("cardd and gnubg-nn count the plays differently")

    def one_by_one() -> None:
        for position, die1, die2 in rows:
            legal_plays(position, die1, die2)

    def reading_all() -> None:
        for position, die1, die2 in rows:
            for play in legal_plays(position, die1, die2):
                _ = play.steps, play.result

    def their_results() -> None:
        for board, die1, die2 in their_rows:
            moves(board, die1, die2)

    def their_steps_too() -> None:
        for board, die1, die2 in their_rows:
            moves(board, die1, die2, 1)

    def race(title: str, ours: Work, theirs: Work, target: float) -> None:
        compare(title, ours, theirs, peer="gnubg-nn", count=len(rows), target=target, rounds=15)

    race("One legal_plays call", one_by_one, their_results, 4)
    race("legal_plays_many, a row", lambda: legal_plays_many(*columns), their_results, 12)
    race("The same, with results()", lambda: legal_plays_many(*columns).results(), their_results, 1)
    race("legal_plays, every play's steps and result read", reading_all, their_steps_too, 1)
