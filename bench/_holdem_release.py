"""The last release's `hard` as a bot. A process of that release runs this file."""

import subprocess
import sys
from functools import cache
from typing import Any

from msgspec import json

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Range, Sight


@cache
def _process() -> "subprocess.Popen[bytes]":
    from bench import _release

    command = [_release.programs() / "python", __file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def hard(sight: Sight[Any, Any], chance: Chance) -> Any:
    from cardd.core.games.poker.rules.moves import PokerAction

    process = _process()
    assert process.stdin
    assert process.stdout
    process.stdin.write(json.encode([chance.below(1 << 32), sight]) + b"\n")
    process.stdin.flush()
    return json.decode(process.stdout.readline(), type=PokerAction)


def _serve() -> None:
    from cardd.core.games import holdem

    fields = int, holdem.View, list[holdem.HoldemAction], list[Range], list[holdem.HoldemEvent]
    for line in sys.stdin.buffer:
        seed, sight = json.decode(line)
        parts = json.decode(json.encode(list(sight.values())), type=tuple[fields])
        action = holdem.hard(Sight(*parts), Chance(derive_key(seed)))
        print(json.encode(action).decode(), flush=True)


if __name__ == "__main__":
    _serve()
