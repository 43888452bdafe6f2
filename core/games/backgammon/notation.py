"""Plays in standard notation."""

from collections import Counter
from collections.abc import Sequence

from cardd.core.games.backgammon.board import BAR, OFF

_NAMES = {BAR: "bar", OFF: "off"}


def write_play(steps: Sequence[tuple[int, int]], hits: Sequence[bool]) -> str:
    """One entry for each die, with repeats counted: `bar/22* 13/11(2)`."""
    hitting = {step for step, hit in zip(steps, hits, strict=True) if hit}
    words = []
    for (start, end), count in sorted(Counter(steps).items(), reverse=True):
        star, times = "*" * ((start, end) in hitting), f"({count})" * (count > 1)
        words.append(f"{_NAMES.get(start, start)}/{_NAMES.get(end, end)}{star}{times}")
    return " ".join(words)
