"""`cardd verify`: checks a game's dice and deals against what was promised before play."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from cardd.core.chance import commitment_to
from cardd.core.export.check import read_hex
from cardd.core.export.jsonl import Header, RecordError
from cardd.protocol.text import clean, quote
from cardd.server.files import read_parts
from cardd.server.tools._record_file import (
    HISTORY_LIMIT,
    open_record,
    secret_of,
    start_check,
    taken_on_trust,
)


@click.command("verify")
@click.argument("file", type=Path)
@click.option("--commitment", metavar="HEX", help="The hash of the secret, as shown before play.")
@click.option("--entropy", "entropies", metavar="TEXT", multiple=True,
              help="Your number, which must have been mixed in. May be repeated.")  # fmt: skip
def command(file: Path, commitment: str | None, entropies: tuple[str, ...]) -> None:
    """Recompute every roll and deal of an exported game.

    FILE is a finished game in JSON Lines. The first thing that differs is named, with exit status
    1. The table's About page shows the values for both flags: note them before play.
    """
    if commitment is not None and read_hex(commitment) is None:
        raise click.UsageError("--commitment takes the whole hash: 64 hexadecimal digits.")
    with open_record(file, read_parts(file, HISTORY_LIMIT)) as (hosted, reader):
        header = reader.header
        secret = _promised_secret(header, commitment)
        _check_entropies(header, entropies)
        check = start_check(hosted, reader, secret)
        if difference := next(check.differences(), None):
            raise RecordError(difference)
    moves = check.match.tally.moves - 1
    for line in _report(header, moves, commitment is not None, bool(entropies)):
        click.echo(clean(line))


def _promised_secret(header: Header, noted: str | None) -> bytes:
    secret = secret_of(header)
    if secret is None:
        why = "Its table did not publish it" if header.finished else "The game was not finished"
        raise RecordError(f"it does not hold the secret, so nothing can be checked. {why}.")
    actual = commitment_to(secret)
    for whose, promised in (("the file's", header.commitment), ("your", noted)):
        if promised is not None and read_hex(promised) != actual:
            raise RecordError(f"the secret's hash is {actual}, which is not {whose} commitment")
    return secret


def _check_entropies(header: Header, noted: Sequence[str]) -> None:
    for name, bot, entropy in zip(header.names, header.bots, header.entropies, strict=False):
        if bot and entropy:
            raise RecordError(f"the house bot {quote(name)} has entropy, which no bot may add")
    mixed = {entropy.strip() for entropy in header.entropies if entropy}
    for entropy in noted:
        if entropy.strip() not in mixed:
            raise RecordError(
                f"your entropy {quote(entropy)} was not mixed in. "
                "Only that of the players who began the game counts."
            )


def _report(header: Header, moves: int, commitment: bool, entropy: bool) -> Iterator[str]:
    state = "" if header.finished else " of this unfinished game"
    source = "the secret and its renewals" if header.reseeds else "the secret"
    yield f"Verified: every roll and deal in the {moves:,} moves{state} follows from {source}."
    yield f"  Commitment: {read_hex(header.commitment)}"
    for name, given in zip(header.names, header.entropies, strict=False):
        yield f"  Entropy of {name}: {given or '(none)'}"
    yield from taken_on_trust(header)
    if not commitment:
        yield "Without --commitment, this does not show that the secret was fixed before play."
    if not entropy:
        yield "Without --entropy, this does not show that your own number was mixed in."
