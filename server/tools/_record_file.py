"""Opens an exported game, for `cardd replay` and `cardd verify`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cardd.core.export.check import RecordCheck, read_hex
from cardd.core.export.jsonl import Header, Reader, RecordError
from cardd.protocol.errors import RefusalError
from cardd.protocol.file_decoding import MIB
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.files import failure

HISTORY_LIMIT = 256 * MIB


@contextmanager
def open_record(path: Path, parts: Iterable[str]) -> Iterator[tuple[HostedGame, Reader]]:
    """The record and its game. A fault in the block becomes one line that names the file."""
    note = ""
    try:
        reader = Reader(parts)
        header = reader.header
        hosted = Catalog.installed()[header.game].with_material(header.material)
        hosted = hosted.at_version(header.rules_version)
        if header.rules_version != hosted.game.version:
            note = (
                f" (It was played under version {header.rules_version} of the rules, "
                f"and these are version {hosted.game.version}.)"
            )
        yield hosted, reader
    except (RecordError, RefusalError) as error:
        raise failure(path, f"{error}{note}") from None
    except (LookupError, ValueError, TypeError, ArithmeticError) as error:
        # A game trusts its own events and material, which in a file may be anything.
        raise failure(path, f"its events or material do not fit the game: {error}{note}") from None


def secret_of(header: Header) -> bytes | None:
    if header.secret is None:
        return None
    if digits := read_hex(header.secret):
        return bytes.fromhex(digits)
    raise RecordError("its secret is not 64 hexadecimal digits")


def taken_on_trust(header: Header) -> Iterator[str]:
    """A sentence for each thing that shaped the game, and that its moves cannot confirm."""
    for move, _ in header.reseeds:
        when = f"move {move:,}" if move else "the start"
        yield (
            f"Chance was renewed before {when}, as after a restore from a backup. "
            "The commitment does not cover the new secret."
        )
    for seat in header.stand_ins:
        yield f"The file says that a bot finished for {header.names[seat]}."
    for seat in header.forfeits:
        yield f"The file says that {header.names[seat]} forfeited, and so ranks last."


def start_check(hosted: HostedGame, reader: Reader, secret: bytes) -> RecordCheck:
    header = reader.header
    options = hosted.read_options(header.options, len(header.setups))
    setups = [hosted.read_setup(options, setup) for setup in header.setups]
    return RecordCheck(hosted.game, reader, secret, options, setups)
