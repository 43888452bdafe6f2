"""A freezeout's levels: the one at a given time, and a structure that fits an evening."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cardd.protocol.messages import Level

_ROUND_NUMBERS = (10, 12, 16, 20, 24, 30, 40, 50, 60, 80, 100)
_BIG_BLINDS_AT_THE_START, _BIG_BLINDS_AT_THE_END = 100, 20
_LEVELS_IN_AN_EVENING = 12
_SECONDS_BETWEEN_BREAKS, _SECONDS_A_BREAK = 3600, 300
# Far past any tournament's chips, and still a number that can be stored.
_HIGHEST_BLIND = 1 << 50


class Current(NamedTuple):
    """The level at one time. `number` is from 1, and in a break that of the level before."""

    number: int
    level: Level
    ends_at: float


def level_at(levels: Sequence[Level], now: float) -> Current:
    """Past the last level, its stakes double again and again."""
    number, ends_at = 0, 0.0
    for level in levels:
        number, ends_at = number + bool(level.blinds), ends_at + level.seconds
        if now < ends_at:
            return Current(number, level, ends_at)
    last = levels[-1]
    assert last.blinds
    extra = int((now - ends_at) // last.seconds) + 1
    ends_at += extra * last.seconds
    # Rounding can put the very end of a level inside it.
    if now >= ends_at:
        extra, ends_at = extra + 1, ends_at + last.seconds
    factor = 1 << min(extra, (_HIGHEST_BLIND // max(*last.blinds, last.ante)).bit_length() - 1)
    blinds = last.blinds[0] * factor, last.blinds[1] * factor
    return Current(number + extra, Level(last.seconds, blinds, last.ante * factor), ends_at)


def fitting_levels(stack: int, entries: int, minutes: float) -> tuple[Level, ...]:
    """Levels that begin deep, and leave about 20 big blinds in play when the time is up."""
    level_minutes = min(30, max(1, round(minutes / _LEVELS_IN_AN_EVENING)))
    count = max(2, round(minutes / level_minutes))
    first = max(2, stack / _BIG_BLINDS_AT_THE_START)
    last = max(2 * first, stack * entries / _BIG_BLINDS_AT_THE_END)
    levels: list[Level] = []
    since_break, big = 0.0, 0
    for index in range(count):
        wanted = first * (last / first) ** (index / (count - 1))
        big = max(big, _round_blind(wanted))
        if since_break >= _SECONDS_BETWEEN_BREAKS and count - index > 2:
            levels.append(Level(_SECONDS_A_BREAK))
            since_break = 0
        blinds = big // 2, big
        # Where no round number lies between, one long level stands for two.
        seconds = levels.pop().seconds if levels and levels[-1].blinds == blinds else 0
        levels.append(Level(seconds + 60 * level_minutes, blinds))
        since_break += 60 * level_minutes
    return tuple(levels)


def _round_blind(wanted: float) -> int:
    """The nearest even number that people would choose."""
    if wanted < 10:
        return 2 * round(wanted / 2)
    unit: int = 10 ** (int(math.log10(wanted)) - 1)
    return unit * min(_ROUND_NUMBERS, key=lambda number: abs(number * unit - wanted))
