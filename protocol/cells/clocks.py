"""Running clocks, as the title line shows them."""

import math
from collections.abc import Sequence

from cardd.protocol.cells.canvas import Span, Style
from cardd.protocol.scene import Timer
from cardd.protocol.text import clean, shorten, width

WARNING_SECONDS = 10
"""With no more than this left, move time and bank together, a clock is urgent."""

_NAME_CELLS = 12
_LONGEST = 359_999


def clock_spans(timers: Sequence[Timer], cells: int) -> list[Span]:
    """As many as fit, from the first on."""
    spans: list[Span] = []
    for timer in timers:
        who = "You" if timer.own else shorten(clean(timer.name), _NAME_CELLS)
        left = _minutes(timer.move) if timer.move else f"bank {_minutes(timer.bank)}"
        reserve = f" +{_minutes(timer.bank)}" if timer.move and timer.bank else ""
        urgent = timer.move + timer.bank <= WARNING_SECONDS
        style = Style("bad" if urgent else "strong" if timer.move else "notice", bold=True)
        more = [(f"{who} {left}{'!' * urgent}", style), (reserve + "  ", Style("quiet"))]
        cells -= sum(width(text) for text, _ in more)
        if cells < 0:
            break
        spans += more
    return spans


def _minutes(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(min(_LONGEST, seconds)), 60)
    return f"{minutes}:{rest:02}"
