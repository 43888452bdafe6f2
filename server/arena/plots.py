"""Plots of estimates, as SVG that takes its colours from the page."""

import math
from collections.abc import Callable, Sequence
from html import escape

from cardd.server.arena.standings import Estimate

STYLE = """
svg { min-width: 34rem; margin-top: 1rem }
text { font-size: 13px; fill: CanvasText } .grid { stroke: var(--faint) }
.par { stroke: var(--soft); stroke-dasharray: 4 3 } .bar { stroke: currentColor; stroke-width: 3 }
circle { fill: currentColor } polygon { fill: currentColor; opacity: .15 }
polyline { fill: none; stroke: currentColor; stroke-width: 2 }
.c0 { color: #2a7fc9 } .c1 { color: #e07b00 } .c2 { color: #12a07a } .c3 { color: #cc62a0 }
.c4 { color: #8a6fdf } .c5 { color: #a89400 } .c6 { color: #d84a3f } .c7 { color: #808a94 }
"""
COLOURS = 8
WIDTH, MARGIN, _ROW = 720, 24, 30
_LETTER = 8

_Scale = Callable[[float], float]


def intervals_plot(
    rows: Sequence[tuple[str, Estimate]], par: float, axis: str, colours: Sequence[int] = ()
) -> str:
    """Each named mean as a dot on its interval, beside a dashed line at `par`."""
    left = MARGIN + _LETTER * max(len(name) for name, _ in rows)
    bottom = _ROW * len(rows) + 8
    marks = ticks(*extent(par, [score for _, score in rows]))
    x = scale(marks[0], marks[-1], left, WIDTH - MARGIN)
    parts = []
    for tick in marks:
        parts.append(line(x(tick), 0, x(tick), bottom, "grid"))
        parts.append(label(x(tick), bottom + 18, f"{tick:g}", "middle"))
    parts.append(line(x(par), 0, x(par), bottom, "par"))
    for row, (name, score) in enumerate(rows):
        y, (low, high) = _ROW * row + 19, ends(score)
        parts += [
            label(left - 12, y + 4, name, "end"),
            f'<g class="c{colours[row] if colours else row % COLOURS}">',
            line(x(low), y, x(high), y, "bar"),
            f'<circle cx="{x(score.mean):.1f}" cy="{y}" r="5"/></g>',
        ]
    parts.append(label((left + WIDTH) / 2, bottom + 38, axis, "middle"))
    return svg(bottom + 46, f"Means and 95% intervals: {axis}", parts)


def ends(score: Estimate) -> tuple[float, float]:
    return score.ci95 or (score.mean, score.mean)


def extent(par: float, scores: Sequence[Estimate]) -> tuple[float, float]:
    values = [par, *(end for score in scores for end in ends(score))]
    return min(values), max(values)


def ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the two."""
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * times for times in (1, 2, 5, 10) if (high - low) / (power * times) <= 6)
    return [round(n * step, 12) for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def scale(low: float, high: float, start: float, end: float) -> _Scale:
    return lambda value: start + (value - low) / (high - low) * (end - start)


def line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def svg(height: int, title: str, parts: list[str]) -> str:
    opening = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(title)}">'
    return f'<div class="wide">{opening}{"".join(parts)}</svg></div>'
