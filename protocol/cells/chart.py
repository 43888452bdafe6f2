"""Draws a chart: its lines as symbols, its axes, and a legend."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil, floor

from cardd.protocol.cells.canvas import Box, Canvas, Ink, Space, Style, spans_width
from cardd.protocol.scene import Chart
from cardd.protocol.text import clean, shorten, width

_SYMBOLS = "●▲■◆x+o=#~"
_INKS: tuple[Ink, ...] = ("notice", "water", "bad", "good", "strong", "fire", "ice", "earth")
_MOST_COLUMNS = 72
_LEAST_COLUMNS = 12
_NAME_CELLS = 12


def measure_chart(chart: Chart, space: Space) -> Box:
    low, high = chart.bounds()
    top, bottom = (f"{round(value, 2):,.10g}" for value in (high, low))
    left = max(len(top), len(bottom)) + 1
    columns = max(_LEAST_COLUMNS, min(space.width, _MOST_COLUMNS) - left)
    rows = 2 * space.scale.card[1] + 1
    steps = max([1, *(len(series.values) for series in chart.series)]) - 1
    pens = list(zip(chart.series, cycle(_SYMBOLS), cycle(map(Style, _INKS))))
    legend: list[list[tuple[str, Style]]] = []
    for series, symbol, style in pens:
        entry = f"{symbol} {shorten(clean(series.name), _NAME_CELLS)} "
        if not legend or spans_width(legend[-1]) + width(entry) > left + columns:
            legend.append([])
        legend[-1].append((entry, style))

    def paint(canvas: Canvas, x: int, y: int) -> None:
        quiet = Style("quiet")
        for down in range(rows):
            value = top if down == 0 else bottom if down == rows - 1 else ""
            canvas.put(x, y + down, f"{value}│".rjust(left), quiet)
        # The first series lies on top.
        for series, symbol, style in reversed(pens):
            for across in range(columns):
                height = _at(series.values, across * steps / (columns - 1))
                if height is not None:
                    down = round((high - height) / (high - low or 1) * (rows - 1))
                    canvas.put(x + left + across, y + down, symbol, style)
        first, last = f"{clean(chart.label)} {chart.first:,}".strip(), f"{chart.first + steps:,}"
        axis = f"{first} ".ljust(columns - len(last) - 1, "─") + f" {last}"
        canvas.put(x + left, y + rows, shorten(axis, columns), quiet)
        for down, spans in enumerate(legend, rows + 1):
            canvas.put_spans(x, y + down, spans)

    return Box(left + columns, rows + 1 + len(legend), paint)


def _at(values: Sequence[float | None], place: float) -> float | None:
    """The height of a line between two of its points."""
    around = values[floor(place) : ceil(place) + 1]
    if ceil(place) >= len(values) or around[0] is None or around[-1] is None:
        return None
    return around[0] + (around[-1] - around[0]) * (place % 1)
