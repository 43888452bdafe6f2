"""The parts of a report page with plots, which runs no script and loads nothing."""

import math
from collections.abc import Callable, Iterable, Sequence
from html import escape

from cardd.protocol.text import clean
from cardd.server.arena.standings import Estimate

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --faint: #8884;
  --soft: color-mix(in srgb, CanvasText 68%, Canvas) }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin: 2.2rem 0 .4rem; font-size: 1.2rem } h3 { margin-bottom: 0 }
p { margin: .4rem 0 } small, .note { color: var(--soft) } small { display: block }
.wide { overflow-x: auto } svg { min-width: 34rem; margin-top: 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--faint); text-align: right;
  white-space: nowrap }
th:first-child { text-align: left }
.better { background: #1b9e7730 } .worse { background: #d95f0230 }
pre { background: #8882; padding: .6rem; overflow-x: auto; font-size: .8rem }
summary { cursor: pointer } .key { margin-right: 1rem; white-space: nowrap }
text { font-size: 13px; fill: CanvasText } .grid { stroke: var(--faint) }
.par { stroke: var(--soft); stroke-dasharray: 4 3 } .bar { stroke: currentColor; stroke-width: 3 }
circle { fill: currentColor } polygon { fill: currentColor; opacity: .15 }
polyline { fill: none; stroke: currentColor; stroke-width: 2 }
.c0 { color: #2a7fc9 } .c1 { color: #e07b00 } .c2 { color: #12a07a } .c3 { color: #cc62a0 }
.c4 { color: #8a6fdf } .c5 { color: #a89400 } .c6 { color: #d84a3f } .c7 { color: #808a94 }
"""
_CLASSES = {1: "better", 0: "close", -1: "worse"}


def page(title: str, parts: Iterable[str]) -> str:
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{tag('title', title)}<style>{_STYLE}</style>",
    ]
    return "\n".join([*head, *parts]) + "\n</html>\n"


def tag(name: str, text: str, kind: str = "") -> str:
    """An element with its text escaped. All text goes through here."""
    lines = "\n".join(map(clean, text.splitlines()))
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(lines)}</{name}>"


def table(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    head = "".join(tag("th", heading) for heading in headings)
    body = "".join(f"<tr>{tag('th', name)}{''.join(cells)}</tr>" for name, cells in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def verdict_cell(verdict: int, figure: str, *notes: str) -> str:
    """A cell that is tinted as better for 1, and as worse for −1."""
    small = "".join(tag("small", note) for note in notes)
    return f'<td class="{_CLASSES[verdict]}">{escape(figure)}{small}</td>'


# Plots, as SVG that takes its colours from the page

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
