"""The result of a contest as one HTML page with plots."""

from collections import defaultdict
from collections.abc import Callable
from operator import itemgetter

from cardd.core.options import show_value
from cardd.server import html
from cardd.server.arena import plots, report
from cardd.server.arena.standings import Estimate, Standings
from cardd.server.html import tag


def html_report(title: str, standings: Standings) -> str:
    parts = [
        tag("h1", title),
        tag("p", report.scope(standings), "note"),
        tag("h2", "Ranking"),
        _ranking(standings),
        *(tag("p", line) for line in report.verdicts(standings)),
        _intervals_plot(standings),
        tag("h2", "Cross table"),
        tag("p", "Each row's score against each column, with its 95% interval.", "note"),
        _cross_table(standings),
        *_history(standings),
        *_faults(standings),
        tag("h2", "Conditions"),
        *(tag("p", line) for line in _conditions(standings)),
    ]
    return html.page(f"{title}: a contest", parts, plots.STYLE)


def _ranking(standings: Standings) -> str:
    rows = []
    for entrant in standings.ranking():
        score, stats = standings.score(entrant), standings.stats[entrant]
        figures = report.figure(standings, score.mean), report.interval(standings, score)
        cells = *figures, f"{stats.faults.total():,}", *report.move_times(stats)
        name, rank = standings.contest.entrants[entrant].name, standings.rank(entrant)
        label = f"{rank}. {name}" if rank else f"{name} (retired)"
        rows.append((label, [tag("td", cell) for cell in cells]))
    score_heading = report.score_heading(standings)
    return html.table(
        ("bot", score_heading, "95% interval", "faults", "mean move", "slowest"), rows
    )


def _cross_table(standings: Standings) -> str:
    names = {each: standings.contest.entrants[each].name for each in standings.ranking()}
    rows = [(name, [_cell(standings, row, each) for each in names]) for row, name in names.items()]
    return html.table(("", *names.values()), rows)


def _cell(standings: Standings, entrant: int, other: int) -> str:
    if entrant == other:
        return "<td></td>"
    score, verdict = standings.against(entrant, other), standings.beats(entrant, other)
    notes = [report.interval(standings, score), *[report.TOO_CLOSE] * (not verdict)]
    return html.verdict_cell(verdict, report.figure(standings, score.mean), *notes)


def _history(standings: Standings) -> list[str]:
    if standings.contest.deals < 4:
        return []
    keys = (
        f'<span class="key">{tag("span", "●", f"c{row}")} '
        f"{tag('span', standings.contest.entrants[entrant].name)}</span>"
        for row, entrant in enumerate(_plotted(standings)[: plots.COLOURS])
    )
    heading = tag("h2", "As the deals went by")
    return [heading, f"<p>{' '.join(keys)}</p>", _history_plot(standings)]


def _faults(standings: Standings) -> list[str]:
    parts = []
    for entrant, stats in enumerate(standings.stats):
        if stats.faults:
            name = standings.contest.entrants[entrant].name
            parts += [tag("h3", name), tag("p", report.faults_note(standings, entrant))]
        alike = defaultdict(list)
        for number, fault in sorted(stats.first_faults, key=itemgetter(0)):
            alike[fault.reason].append((number, fault.output))
        for reason, [(number, output), *others] in alike.items():
            also = f"Likewise in {', '.join(str(other) for other, _ in others)}." if others else ""
            body = tag("pre", output or "It printed nothing.") + tag("p", also, "note")
            parts.append(f"<details>{tag('summary', f'Game {number}: {reason}')}{body}</details>")
    return [tag("h2", "Faults"), *parts] if parts else []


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


def _intervals_plot(standings: Standings) -> str:
    entrants = standings.contest.entrants
    rows = [(entrants[each].name, standings.score(each)) for each in _plotted(standings)]
    return plots.intervals_plot(rows, _par(standings), report.score_heading(standings))


def _history_plot(standings: Standings) -> str:
    """How the means and intervals of the first few bots settled as the deals went by."""
    ranking, deals = _plotted(standings)[: plots.COLOURS], standings.contest.deals
    # The first few deals swing so widely that they would flatten the rest.
    history = [point for point in standings.history if point[0] > deals // 10]
    settled = [scores[each] for count, scores in history for each in ranking if count > deals // 4]
    ticks = plots.ticks(*plots.extent(_par(standings), settled))
    left, top, bottom = 56, 10, 290
    x = plots.scale(0, deals, left, plots.WIDTH - plots.MARGIN)
    unclipped = plots.scale(ticks[0], ticks[-1], bottom, top)

    def y(value: float) -> float:
        return min(bottom, max(top, unclipped(value)))

    parts = []
    for tick in ticks:
        parts.append(plots.line(left, y(tick), x(deals), y(tick), "grid"))
        parts.append(plots.label(left - 8, y(tick) + 4, f"{tick:g}", "end"))
    for tick in plots.ticks(0, deals):
        if tick <= deals and tick % 1 == 0:
            parts.append(plots.label(x(tick), bottom + 18, f"{tick:,.0f}", "middle"))
    parts.append(plots.line(left, y(_par(standings)), x(deals), y(_par(standings)), "par"))
    for row, entrant in enumerate(ranking):
        means, lows, highs = (
            [f"{x(count):.1f},{y(pick(scores[entrant])):.1f}" for count, scores in history]
            for pick in _PICKS
        )
        parts += [
            f'<g class="c{row}"><polygon points="{" ".join(lows + highs[::-1])}"/>',
            f'<polyline points="{" ".join(means)}"/></g>',
        ]
    parts.append(plots.label((left + plots.WIDTH) / 2, bottom + 38, "deals", "middle"))
    return plots.svg(bottom + 46, "The means and intervals as the deals went by", parts)


_PICKS: tuple[Callable[[Estimate], float], ...] = (
    lambda score: score.mean,
    lambda score: plots.ends(score)[0],
    lambda score: plots.ends(score)[1],
)


def _plotted(standings: Standings) -> list[int]:
    """The bots with a rank, if any. A retired one's forfeits would flatten the scale."""
    ranking = standings.ranking()
    return [each for each in ranking if each not in standings.retired] or ranking


def _par(standings: Standings) -> float:
    """The score of a bot that is as good as its opponents."""
    return 0 if standings.unit else 0.5
