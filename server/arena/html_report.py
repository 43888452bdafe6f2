"""The result of a contest as one HTML page with plots, which runs no script and loads nothing."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from html import escape
from operator import itemgetter

from cardd.core.options import show_value
from cardd.protocol.text import clean
from cardd.server.arena import report
from cardd.server.arena.standings import Estimate, Standings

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


def html_report(title: str, standings: Standings) -> str:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{_tag('title', f'{title}: a contest')}<style>{_STYLE}</style>",
        _tag("h1", title),
        _tag("p", report.scope(standings), "note"),
        _tag("h2", "Ranking"),
        _ranking(standings),
        *(_tag("p", line) for line in report.verdicts(standings)),
        _intervals_plot(standings),
        _tag("h2", "Cross table"),
        _tag("p", "Each row's score against each column, with its 95% interval.", "note"),
        _cross_table(standings),
        *_history(standings),
        *_faults(standings),
        _tag("h2", "Conditions"),
        *(_tag("p", line) for line in _conditions(standings)),
    ]
    return "\n".join(parts) + "\n</html>\n"


def _tag(name: str, text: str, kind: str = "") -> str:
    """An element with its text escaped. All text goes through here."""
    lines = "\n".join(map(clean, text.splitlines()))
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(lines)}</{name}>"


def _html_table(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    head = "".join(_tag("th", heading) for heading in headings)
    body = "".join(f"<tr>{_tag('th', name)}{''.join(cells)}</tr>" for name, cells in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def _ranking(standings: Standings) -> str:
    rows = []
    for entrant in standings.ranking():
        score, stats = standings.score(entrant), standings.stats[entrant]
        figures = report.figure(standings, score.mean), report.interval(standings, score)
        cells = *figures, f"{stats.faults.total():,}", *report.move_times(stats)
        name, rank = standings.contest.entrants[entrant].name, standings.rank(entrant)
        label = f"{rank}. {name}" if rank else f"{name} (retired)"
        rows.append((label, [_tag("td", cell) for cell in cells]))
    score_heading = report.score_heading(standings)
    return _html_table(
        ("bot", score_heading, "95% interval", "faults", "mean move", "slowest"), rows
    )


def _cross_table(standings: Standings) -> str:
    names = {each: standings.contest.entrants[each].name for each in standings.ranking()}
    rows = [(name, [_cell(standings, row, each) for each in names]) for row, name in names.items()]
    return _html_table(("", *names.values()), rows)


def _cell(standings: Standings, entrant: int, other: int) -> str:
    if entrant == other:
        return "<td></td>"
    score, verdict = standings.against(entrant, other), standings.beats(entrant, other)
    return (
        f'<td class="{_CLASSES[verdict]}">{report.figure(standings, score.mean)}'
        + _tag("small", report.interval(standings, score))
        + ("" if verdict else _tag("small", report.TOO_CLOSE))
        + "</td>"
    )


def _history(standings: Standings) -> list[str]:
    if standings.contest.deals < 4:
        return []
    keys = (
        f'<span class="key">{_tag("span", "●", f"c{row}")} '
        f"{_tag('span', standings.contest.entrants[entrant].name)}</span>"
        for row, entrant in enumerate(_plotted(standings)[:_COLOURS])
    )
    heading = _tag("h2", "As the deals went by")
    return [heading, f"<p>{' '.join(keys)}</p>", _history_plot(standings)]


def _faults(standings: Standings) -> list[str]:
    parts = []
    for entrant, stats in enumerate(standings.stats):
        if stats.faults:
            name = standings.contest.entrants[entrant].name
            parts += [_tag("h3", name), _tag("p", report.faults_note(standings, entrant))]
        alike = defaultdict(list)
        for number, fault in sorted(stats.first_faults, key=itemgetter(0)):
            alike[fault.reason].append((number, fault.output))
        for reason, [(number, output), *others] in alike.items():
            also = f"Likewise in {', '.join(str(other) for other, _ in others)}." if others else ""
            body = _tag("pre", output or "It printed nothing.") + _tag("p", also, "note")
            parts.append(f"<details>{_tag('summary', f'Game {number}: {reason}')}{body}</details>")
    return [_tag("h2", "Faults"), *parts] if parts else []


def _conditions(standings: Standings) -> list[str]:
    contest, limits = standings.contest, standings.contest.limits
    options = "; ".join(
        f"{name.replace('_', ' ')} {show_value(value)}"
        for name, value in contest.options.items()
        if value is not None
    )
    return [
        f"Options: {options or 'none'}.",
        f"Outside bots had {limits.startup:g} s to start, {limits.move:g} s a move and a bank of "
        f"{limits.bank:g} s a game, and were started afresh every {contest.stint:,} games.",
        *([report.cut_short_note(standings)] if standings.cut_short else []),
        "Each deal, with all its duplicates, is one sample. An interval holds the true mean about "
        "19 times in 20, so among many comparisons some will be wrong.",
        f"Played by cardd {contest.version}.",
    ]


# The plots, as SVG that takes its colours from the page

_COLOURS = 8
_WIDTH, _MARGIN, _ROW = 720, 24, 30
_LETTER = 8

_Scale = Callable[[float], float]


def _intervals_plot(standings: Standings) -> str:
    """Each bot's mean as a dot on its interval."""
    ranking, entrants = _plotted(standings), standings.contest.entrants
    scores = [standings.score(entrant) for entrant in ranking]
    left = _MARGIN + _LETTER * max(len(entrant.name) for entrant in entrants)
    bottom = _ROW * len(ranking) + 8
    ticks = _ticks(*_extent(standings, scores))
    x = _scale(ticks[0], ticks[-1], left, _WIDTH - _MARGIN)
    parts = []
    for tick in ticks:
        parts.append(_line(x(tick), 0, x(tick), bottom, "grid"))
        parts.append(_text(x(tick), bottom + 18, f"{tick:g}", "middle"))
    parts.append(_line(x(_par(standings)), 0, x(_par(standings)), bottom, "par"))
    for row, (entrant, score) in enumerate(zip(ranking, scores, strict=True)):
        y, (low, high) = _ROW * row + 19, _ends(score)
        parts += [
            _text(left - 12, y + 4, entrants[entrant].name, "end"),
            f'<g class="c{row % _COLOURS}">{_line(x(low), y, x(high), y, "bar")}',
            f'<circle cx="{x(score.mean):.1f}" cy="{y}" r="5"/></g>',
        ]
    parts.append(_text((left + _WIDTH) / 2, bottom + 38, report.score_heading(standings), "middle"))
    return _svg(bottom + 46, "Each bot's mean and 95% interval", parts)


def _history_plot(standings: Standings) -> str:
    """How the means and intervals of the first few bots settled as the deals went by."""
    ranking, deals = _plotted(standings)[:_COLOURS], standings.contest.deals
    # The first few deals swing so widely that they would flatten the rest.
    history = [point for point in standings.history if point[0] > deals // 10]
    settled = [scores[each] for count, scores in history for each in ranking if count > deals // 4]
    ticks = _ticks(*_extent(standings, settled))
    left, top, bottom = 56, 10, 290
    x = _scale(0, deals, left, _WIDTH - _MARGIN)
    unclipped = _scale(ticks[0], ticks[-1], bottom, top)

    def y(value: float) -> float:
        return min(bottom, max(top, unclipped(value)))

    parts = []
    for tick in ticks:
        parts.append(_line(left, y(tick), x(deals), y(tick), "grid"))
        parts.append(_text(left - 8, y(tick) + 4, f"{tick:g}", "end"))
    for tick in _ticks(0, deals):
        if tick <= deals and tick % 1 == 0:
            parts.append(_text(x(tick), bottom + 18, f"{tick:,.0f}", "middle"))
    parts.append(_line(left, y(_par(standings)), x(deals), y(_par(standings)), "par"))
    for row, entrant in enumerate(ranking):
        means, lows, highs = (
            [f"{x(count):.1f},{y(pick(scores[entrant])):.1f}" for count, scores in history]
            for pick in _PICKS
        )
        parts += [
            f'<g class="c{row}"><polygon points="{" ".join(lows + highs[::-1])}"/>',
            f'<polyline points="{" ".join(means)}"/></g>',
        ]
    parts.append(_text((left + _WIDTH) / 2, bottom + 38, "deals", "middle"))
    return _svg(bottom + 46, "The means and intervals as the deals went by", parts)


_PICKS: tuple[Callable[[Estimate], float], ...] = (
    lambda score: score.mean,
    lambda score: _ends(score)[0],
    lambda score: _ends(score)[1],
)


def _plotted(standings: Standings) -> list[int]:
    """The bots with a rank, if any. A retired one's forfeits would flatten the scale."""
    ranking = standings.ranking()
    return [each for each in ranking if each not in standings.retired] or ranking


def _par(standings: Standings) -> float:
    """The score of a bot that is as good as its opponents."""
    return 0 if standings.unit else 0.5


def _ends(score: Estimate) -> tuple[float, float]:
    return score.ci95 or (score.mean, score.mean)


def _extent(standings: Standings, scores: Sequence[Estimate]) -> tuple[float, float]:
    ends = [_par(standings), *(end for score in scores for end in _ends(score))]
    return min(ends), max(ends)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the two."""
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * times for times in (1, 2, 5, 10) if (high - low) / (power * times) <= 6)
    return [round(n * step, 12) for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> _Scale:
    return lambda value: start + (value - low) / (high - low) * (end - start)


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(height: int, label: str, parts: list[str]) -> str:
    opening = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(label)}">'
    return f'<div class="wide">{opening}{"".join(parts)}</svg></div>'
