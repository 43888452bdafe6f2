"""The log: each event in words."""

from collections.abc import Sequence

from cardd.core.games.backgammon import events
from cardd.core.games.backgammon.actions import Steps
from cardd.core.games.backgammon.board import letter
from cardd.core.games.backgammon.notation import write_play
from cardd.protocol.scene import Line

_LEGEND = "A play is told in its player's own numbers, and then in letters."
_SIZES = {1: "the game", 2: "a gammon", 3: "a backgammon"}


def narrate(event: events.BackgammonEvent, names: Sequence[str], viewer: int | None) -> list[Line]:
    match event:
        case events.GameStarted():
            legend = [Line(_LEGEND, "quiet")] * (event.number == 1)
            return [Line(_tell_start(event, names), "strong"), *legend]
        case events.OpeningRolled(seat, die):
            return [Line(f"{names[seat]} rolls a {die}.", "quiet")]
        case events.Tied(die):
            return [Line(f"A tie: both rolled a {die}. Roll again.", "notice")]
        case events.Rolled(seat, (first, second), opening=True):
            return [Line(f"{names[seat]} starts, with {first}-{second}.")]
        case events.Rolled(seat, (first, second)):
            return [Line(f"{names[seat]} rolls {first}-{second}.", "quiet")]
        case events.Played(seat):
            was_hit = any(event.hits) and viewer == 1 - seat
            return [Line(f"{names[seat]} {_tell_play(event)}.", "notice" if was_hit else "normal")]
        case events.Skipped(seat):
            return [Line(f"{names[seat]} has no legal move, and skips.")]
        case events.Doubled(seat, to):
            return [Line(f"{names[seat]} doubles to {to}.", "notice")]
        case events.Took(seat, cube):
            return [Line(f"{names[seat]} takes, and owns the cube at {cube}.")]
        case events.Dropped(seat):
            return [Line(f"{names[seat]} drops.")]
        case events.Resigned(seat):
            return [Line(f"{names[seat]} resigns the game.")]
        case events.GameWon(seat, size=size, points=points):
            # In a match to one point, a gammon counts for no more than a game.
            won = _SIZES[1 if points % size else size]
            text = f"{names[seat]} wins {won}: {points} point{'s' * (points != 1)}."
            return [Line(text, "good" if viewer == seat else "strong")]
    return []  # The room gives the final standings.


def _tell_start(event: events.GameStarted, names: Sequence[str]) -> str:
    sides = f"{names[0]} is Black (o), and {names[1]} is White (●)."
    if event.number == 1:
        return f"A match to {event.match} points. {sides}" if event.match > 1 else sides
    score = ", ".join(f"{name} {points}" for name, points in zip(names, event.score, strict=True))
    crawford = " Crawford game: no doubling." * event.crawford
    return f"Game {event.number}. {score}, playing to {event.match}.{crawford}"


def in_letters(seat: int, steps: Steps) -> str:
    ordered = sorted(steps, reverse=True)
    return ", ".join(f"{letter(seat, start)} to {letter(seat, end)}" for start, end in ordered)


def _tell_play(event: events.Played) -> str:
    letters, hits = in_letters(event.seat, event.steps), sum(event.hits)
    hitting = "" if not hits else " and hits" if hits == 1 else f" and hits {hits} checkers"
    return f"plays {write_play(event.steps, event.hits)} ({letters}){hitting}"
