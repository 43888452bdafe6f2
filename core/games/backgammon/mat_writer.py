"""A match as a .mat file: Black in the left column, White in the right."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cardd.core.game import Event, RefusalError
from cardd.core.games.backgammon import events
from cardd.core.games.backgammon.board import BLACK
from cardd.core.games.backgammon.options import Options
from cardd.core.games.backgammon.state import HIGHEST_CUBE
from cardd.protocol.text import clean

_COLUMN = 27


def write_mat(names: Sequence[str], options: Options, told: Sequence[Event]) -> str:
    """An unplayed roll and an unanswered double are left out, since gnubg would act on them."""
    if options.position:
        raise RefusalError("A .mat file cannot hold a game that began from a set position.")
    lines = [
        '; [Site "cardd"]',
        '; [Variation "Backgammon"]',
        '; [Crawford "On"]',
        f'; [CubeLimit "{HIGHEST_CUBE if options.cube else 1}"]',
        "",
        f" {options.match} point match",
    ]
    starts = [index for index, event in enumerate(told) if isinstance(event, events.GameStarted)]
    for start, stop in zip_longest(starts, starts[1:]):
        lines += _game(names, told[start:stop])
    return "".join(f"{line}\n" for line in lines)


def _game(names: Sequence[str], told: Sequence[Event]) -> Iterator[str]:
    rows: list[list[str]] = []
    result = []
    for event, following in zip_longest(told, told[1:]):
        if isinstance(event, events.GameStarted):
            black, white = (f"{_name(names[seat])} : {event.score[seat]}" for seat in (0, 1))
            yield from ("", f" Game {event.number}", f" {black:<30} {white}")
        elif isinstance(event, events.GameWon):
            wins = f" Wins {event.points} point{'s' * (event.points > 1)}"
            if event.seat != BLACK and rows and not rows[-1][1]:
                rows[-1][1] = wins
            else:
                result.append(" " * (5 + event.seat * (_COLUMN + 1)) + wins)
        elif entry := _entry(event, following):
            seat, text = entry
            if seat == BLACK or not rows:
                rows.append(["", ""])
            rows[-1][seat] = text
    for number, (left, right) in enumerate(rows, 1):
        # Padded even before an empty column: after a short line, gnubg repeats the last right one.
        yield f"{number:3}) {left:<{_COLUMN}} {right}"
    yield from result


def _entry(event: Event, following: Event | None) -> tuple[int, str] | None:
    match event:
        case events.Played(seat, dice, steps, hits):
            play = (f"{a}/{b}{'*' * hit}" for (a, b), hit in zip(steps, hits, strict=True))
            return seat, f"{max(dice)}{min(dice)}: {' '.join(play)}"
        case events.Skipped(seat, dice):
            return seat, f"{max(dice)}{min(dice)}:"
        case events.Doubled(seat, to) if isinstance(following, events.Took | events.Dropped):
            return seat, f" Doubles => {to}"
        case events.Took(seat):
            return seat, " Takes"
        case events.Dropped(seat):
            return seat, " Drops"
    return None


def _name(name: str) -> str:
    """A colon would end the name, a comma begin a rating, and `;` or `#` begin a comment."""
    return re.sub("[:,]|^[;#]", "_", clean(name).strip()) or "_"
