"""Plays in standard notation and in the board's letters: written, and read into steps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

from cardd.core.game import Code, RefusalError
from cardd.core.games.backgammon.board import BAR, OFF, letter, point_at
from cardd.core.games.backgammon.rules import Turn
from cardd.protocol.text import quote

_NAMES = {BAR: "bar", OFF: "off"}


def write_play(steps: Sequence[tuple[int, int]], hits: Sequence[bool]) -> str:
    """A play in standard notation, with an entry for each die: `bar/22* 13/11(2)`."""
    hitting = {step for step, hit in zip(steps, hits, strict=True) if hit}
    words = []
    for (start, end), count in sorted(Counter(steps).items(), reverse=True):
        star, times = "*" * ((start, end) in hitting), f"({count})" * (count > 1)
        words.append(f"{_NAMES.get(start, start)}/{_NAMES.get(end, end)}{star}{times}")
    return " ".join(words)


def in_letters(seat: int, steps: Sequence[tuple[int, int]]) -> str:
    """A play by the board's letters: `m to q, s to t`."""
    ordered = sorted(steps, reverse=True)
    return ", ".join(f"{letter(seat, start)} to {letter(seat, end)}" for start, end in ordered)


Leg = tuple[int, int]
"""One checker's way from a start to an end, by one die or by several."""

_MOST_STEPS = 4
_LONGEST_PLAY = 200
_POINT = r"(?:bar|off|[a-x]|[0-9]{1,2})\*?"
_PATH = re.compile(rf"({_POINT}(?:/{_POINT})+)(?:\(([1-9])\)\*?)?")
_NAME = re.compile(r"(?:bar|off|[a-x])\*?")


def read_play(turn: Turn, text: str, recorded: bool = False) -> Turn:
    """The turn after the steps in `text`, which may be only a part of the play.

    A `recorded` play has nobody to ask what was meant. It is taken to be whole if it can be, and
    to hit on the way only where it says so.
    """
    return take_legs(turn, _legs(turn.seat, text), recorded)


def take_legs(turn: Turn, legs: Sequence[Leg], recorded: bool = False) -> Turn:
    """Takes the legs in any legal order, by as few dice as will do. Raises `RefusalError`."""
    if len(legs) > _MOST_STEPS:
        raise RefusalError("That is more steps than any roll gives.")
    attempts = list(_attempts(turn, tuple(legs)))
    ways = [way for way, untaken in attempts if not untaken]
    if not ways:
        furthest, untaken = max(attempts, key=lambda attempt: len(attempt[0].steps))
        raise RefusalError(_why_not(furthest, *untaken[0]))

    def cost(way: Turn) -> tuple[int, ...]:
        return (bool(way.choices()), sum(way.hits)) if recorded else (len(way.steps),)

    least = min(map(cost, ways))
    results = {way.position.id: way for way in reversed(ways) if cost(way) == least}
    if len(results) > 1:
        done = len(turn.steps)
        routes = sorted(_route(way, done) for way in results.values())
        raise RefusalError(f"Which way: {' or '.join(routes)}? Give one step at a time.")
    return results.popitem()[1]


def why_stuck(turn: Turn, start: int) -> str:
    """What stops each die from moving a checker that has no legal step."""
    causes = (_why_not_step(turn, start, max(OFF, start - die)) for die in turn.left)
    return " ".join(dict.fromkeys(causes))


def not_a_point(word: str) -> RefusalError:
    return RefusalError(f"{quote(word)} is not a letter from a to x.", Code.UNREADABLE)


def _legs(seat: int, text: str) -> list[Leg]:
    if len(text) > _LONGEST_PLAY:
        raise RefusalError(f"A play has at most {_LONGEST_PLAY} characters.", Code.UNREADABLE)
    words = re.sub(r"\s*(/)\s*|\s+(?=[(*])", r"\1", text.lower()).replace(",", " ").split()
    legs: list[Leg] = []
    start: int | None = None
    for word in words:
        if _NAME.fullmatch(word):
            if start is None:
                start = _point(seat, word)
            else:
                legs.append((start, _point(seat, word)))
                start = None
        elif path := _PATH.fullmatch(word):
            points = [_point(seat, name) for name in path[1].split("/")]
            legs += list(pairwise(points)) * int(path[2] or 1)
        elif "/" in word:
            hint = "Write it like 8/4, bar/22*, 13/11(2) or 6/off."
            raise RefusalError(f"{quote(word)} is not a move. {hint}", Code.UNREADABLE)
        else:
            raise not_a_point(word)
    if start is not None:
        raise RefusalError(f"Say where to go from {letter(seat, start)}.", Code.UNREADABLE)
    return legs


def _point(seat: int, name: str) -> int:
    name = name.rstrip("*")
    return int(name) if name.isdigit() else point_at(seat, name)


def _attempts(turn: Turn, legs: tuple[Leg, ...]) -> Iterator[tuple[Turn, tuple[Leg, ...]]]:
    """Every turn that can be reached along the legs, with what is left of them."""
    yield turn, legs
    steps = dict.fromkeys((step.start, step.end) for step in turn.choices()) if legs else {}
    for leg in dict.fromkeys(legs):
        (start, end), index = leg, legs.index(leg)
        for source, stop in steps:
            if source == start and (stop == end or (stop > end and _needs_dice(turn, start, end))):
                rest = ((stop, end),) * (stop != end)
                yield from _attempts(
                    turn.step(start, stop), legs[:index] + rest + legs[index + 1 :]
                )


def _needs_dice(turn: Turn, start: int, end: int) -> bool:
    """Whether two or more of the dice together go that far."""
    reaches = list(accumulate(turn.left))[1:]
    return any(start <= reach if end == OFF else start - end == reach for reach in reaches)


def _why_not(turn: Turn, start: int, end: int) -> str:
    if not turn.left:
        return "That is more steps than your rolls give."
    beyond_one_die = start - end > max(turn.left)
    if beyond_one_die and _needs_dice(turn, start, end):
        return why_stuck(turn, start)
    return _why_not_step(turn, start, end)


def _why_not_step(turn: Turn, start: int, end: int) -> str:
    try:
        turn.step(start, end)
    except RefusalError as refusal:
        return refusal.message
    return ""


def _route(way: Turn, done: int) -> str:
    steps = way.steps[done:]
    stops = " ".join(letter(way.seat, end) for _, end in steps[:-1])
    return f"{write_play(steps, way.hits[done:])} (by {stops})"


def destinations(turn: Turn, start: int) -> set[int]:
    """Where a checker can be sent with no question of the route."""
    ends = set()
    for distance in {*turn.left, *accumulate(turn.left)}:
        end = max(OFF, start - distance)
        with suppress(RefusalError):
            take_legs(turn, [(start, end)])
            ends.add(end)
    return ends
