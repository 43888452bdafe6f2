"""Exported games in JSON Lines, through `cardd replay` and `cardd verify`."""

import contextlib
import io
import tempfile
from unittest import mock

import click
import msgspec

from cardd.core.chance import commitment_to
from cardd.core.export.jsonl import Header, write_record
from cardd.protocol.messages import Result
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.tools import replay, verify
from fuzz.play import NAMES, SECRET, random_play
from fuzz.targets import Target


def records() -> Target:
    catalog = Catalog.installed()

    def run(data: bytes) -> None:
        for command in (replay.command, verify.command):
            with (
                tempfile.NamedTemporaryFile(suffix=".jsonl", buffering=0) as file,
                # Finding the installed games would take most of each run.
                mock.patch.object(Catalog, "installed", return_value=catalog),
                contextlib.suppress(click.ClickException),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                file.write(data)
                command.main([file.name], standalone_mode=False)

    seeds = [_record(hosted, whole) for hosted in catalog for whole in (True, False)]
    hints = {"request": {"join", "leave", "sit_out", "sit_in", "resign", "end", "resume"}}
    return Target(run, seeds, "jsonl", hints, most_bytes=max(map(len, seeds)) + 6000)


def _record(hosted: HostedGame, whole: bool) -> bytes:
    game, seats = hosted.game, hosted.game.default_seats
    options, setups, names = game.options_type(), [game.setup_type()] * seats, list(NAMES[:seats])
    steps = list(random_play(game, options, setups, 10))
    match, _ = steps[-1]
    if not match.over:
        steps.append(match.play(0, "end"))
    header = Header(
        game=game.name,
        rules_version=game.version,
        room="KQ7F",
        finished=True,
        names=names,
        bots=[False] * seats,
        options=msgspec.to_builtins(options),
        setups=msgspec.to_builtins(setups),
        commitment=commitment_to(SECRET),
        entropies=["0"] * seats,
        secret=SECRET.hex() if whole else None,
        reseeds=[(1000, SECRET.hex())] if whole else [],
        material=hosted.material,
    )
    result = Result(names, *steps[-1][0].standing())
    return "".join(write_record(header, [move for _, move in steps], result)).encode()
