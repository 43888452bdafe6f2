"""A whole seeded game as readable text, checked in so that a change of rules shows in a diff.

`UPDATE_PLAYTHROUGHS=1 pytest` writes the files anew.
"""

import os

import msgspec

from cardd.core.chance import derive_key
from cardd.core.game import EVERYONE, random_bot
from cardd.core.match import Match

NAMES = ("Ana", "Ben", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy")


def playthrough(game, options, seats, seed=0, bot=random_bot):
    """Each decision with what was legal, then each event with its audience and its log lines."""
    names = NAMES[:seats]
    match, move = Match.start(game, options, [game.setup_type()] * seats, derive_key(seed))
    lines = [f"{game.name}, version {game.version}, seed {seed}: {_wire(options)}"]
    lines += _tell(game, move.told, names)
    while not match.over:
        seat = match.deciding[0]
        sight = match.sight(seat)
        action = bot(sight, match.bot_chance(seat))
        match, move = match.play(seat, action)
        lines += ["", f"{names[seat]}: {_wire(action)} out of {_wire(sight.legal)}"]
        lines += _tell(game, move.told, names)
    lines += ["", f"last view: {_wire(game.view(match.state, None))}"]
    lines.append(f"result: {_wire(game.result(match.state)._asdict())}")
    return "\n".join(lines) + "\n"


def check_playthrough(path, text):
    if os.environ.get("UPDATE_PLAYTHROUGHS"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8"), "if this is meant, run with UPDATE_PLAYTHROUGHS=1"


def _tell(game, told, names):
    for item in told:
        hearers = [seat for seat in (None, *range(len(names))) if item.reaches(seat)]
        who = ", ".join("spectators" if seat is None else names[seat] for seat in hearers)
        yield f"  {'' if item.to == EVERYONE else f'to {who}: '}{_wire(item.event)}"
        for seat in hearers[:1]:
            yield from (f"    {line.text}" for line in game.narrate(item.event, names, seat))


def _wire(value):
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
