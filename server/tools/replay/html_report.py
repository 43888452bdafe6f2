"""Reviewed backgammon matches as one HTML page, with a pair of boards for each mistake."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cardd.core.game import Verdict
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.backgammon.board import BAR, CHECKERS, HOME, OFF, pips
from cardd.core.games.backgammon.formats.ids import Situation, read_situation
from cardd.core.games.backgammon.formats.notation import read_play
from cardd.core.games.backgammon.rules import Steps, Turn
from cardd.server import html
from cardd.server.files import failure
from cardd.server.history.review import BLUNDER, PR_MEANS, Graph, is_mistake, performance_table
from cardd.server.html import tag
from cardd.server.tools.replay.report import Replayed

_STYLE = """
body { max-width: 56rem }
section { break-inside: avoid } section div { display: flex; flex-wrap: wrap; gap: 1rem }
figure { margin: 0; flex: 1 1 18rem; max-width: 27rem } svg { width: 100% }
svg text { font-size: 10px; text-anchor: middle; dominant-baseline: central; fill: #fff }
.s0 { fill: #222; stroke: #999 } .s1 { fill: #f6f1e4; stroke: #777 } text.on1 { fill: #000 }
.made { stroke: #f4511e } .best { stroke: #29d1ff }
line.made, line.best { stroke-width: 3; marker-end: url(#tip) }
"""
_ARROW_TIP = (
    '<svg style="height:0;position:absolute"><marker id="tip" orient="auto" refX="3" refY="2">'
    '<path d="M0 0L3 2L0 4z" fill="context-stroke"/></marker></svg>'
)
_MOST_SHOWN = 5
# A board's sizes: a checker, the frame, and the whole.
_UNIT, _FRAME = 20, 16
_WIDTH, _HEIGHT = 14 * _UNIT + 2 * _FRAME, 11 * _UNIT + 2 * _FRAME
_GRAPH_WIDTH, _GRAPH_HEIGHT = 600, 120
_THEIR_BAR, _THEIR_TRAY = -1, -2
# Each with its column, and whether it is on the far side.
_BESIDE_THE_POINTS = {
    BAR: (6, True),
    OFF: (13, False),
    _THEIR_BAR: (6, False),
    _THEIR_TRAY: (13, True),
}


def write_report(path: Path, matches: Sequence[Replayed]) -> None:
    parts = [_ARROW_TIP, *(part for match in matches for part in _match(match))]
    page = html.page(" and ".join(matches[0].fields["players"]), parts, _STYLE)
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise failure(path, f"cannot be written: {error.strerror}") from None


def _match(match: Replayed) -> Iterator[str]:
    if not (match.reviewed and isinstance(match.reviewed.game, Backgammon)):
        raise failure(match.fields["file"], "only backgammon can be written as a page")
    (game, verdicts, deals), names = match.reviewed, match.fields["players"]
    yield tag("h1", " and ".join(names)) + tag("p", match.lines[0])
    if rows := performance_table(names, verdicts):
        yield html.text_table(rows[0], rows[1:])
    yield tag("p", f"{PR_MEANS} {game.cost_unit}")
    yield from _graph(Graph.of(names, verdicts))
    deal = 0
    for verdict in filter(is_mistake, verdicts):
        if deals[verdict.event] != deal:
            deal = deals[verdict.event]
            yield f"<h2>Mistakes in game {deal}</h2>"
        yield from _mistake(names, verdict)


def _graph(graph: Graph) -> Iterator[str]:
    if len(graph.values) < 2:
        return
    reach = max(map(abs, graph.values))
    low, high = (0, 100) if graph.is_chance else (-reach, reach)
    step, scale = _GRAPH_WIDTH / (len(graph.values) - 1), _GRAPH_HEIGHT / (high - low)
    points = (
        f"{n * step:.1f},{(high - value) * scale:.1f}" for n, value in enumerate(graph.values)
    )
    yield tag("h2", graph.title) + tag("p", f"From {low:g} at the bottom to {high:g} at the top.")
    yield f'<svg viewBox="0 0 {_GRAPH_WIDTH} {_GRAPH_HEIGHT}" style="background:#f3f3f3">'
    yield f'<path d="M0 {_GRAPH_HEIGHT / 2}h{_GRAPH_WIDTH}" stroke="#bbb"/>'
    yield f'<polyline points="{" ".join(points)}" fill="none" stroke="#1565c0"/></svg>'


def _mistake(names: Sequence[str], verdict: Verdict) -> Iterator[str]:
    at, seat = read_situation(verdict.position), verdict.seat
    roll, _, made = verdict.made.rpartition(": ")
    task = f"to play {roll}" if roll else "is doubled" if at.doubled else "on roll"
    grade = "a blunder" if verdict.cost >= BLUNDER else "an error"
    yield "<section>" + tag("h3", f"{names[seat]} {task}: {grade} of {verdict.cost:.3f}")
    yield tag("p", _circumstances(names, at, seat)) + "<div>"
    if at.dice:
        for kind, label, words in (("made", "Played", made), ("best", "Better", verdict.best)):
            steps = read_play(Turn.begin(seat, at.position, at.dice), words, recorded=True).steps
            yield _figure(at, seat, f"{label}: {words}", steps, kind)
    else:
        yield _figure(at, seat, f"Chose: {made}. Better: {verdict.best}.")
    yield f"</div><p>{tag('code', verdict.position)}</p></section>"


def _sides(at: Situation, seat: int) -> tuple[Sequence[int], Sequence[int]]:
    """That seat's checkers, and the other's."""
    position = at.position if seat == at.on_roll else at.position.flipped()
    return position.mover, position.opponent


def _circumstances(names: Sequence[str], at: Situation, seat: int) -> str:
    own, other = map(pips, _sides(at, seat))
    score = f"{at.score[seat]}–{at.score[1 - seat]} to {at.match}" if at.match else "Money"
    owner = "in the middle" if at.cube_owner is None else f"with {names[at.cube_owner]}"
    cube = "Crawford game. " if at.crawford else f"Cube {at.cube}, {owner}. " * (at.cube_limit > 1)
    return f"{score}. {cube}Pips {own}–{other}."


def _figure(at: Situation, seat: int, caption: str, steps: Steps = (), kind: str = "") -> str:
    """The board from that seat's side, in its numbers, with an arrow for each step."""
    own, other = (list(side) for side in _sides(at, seat))
    parts = list(_empty_board())
    for point in range(1, BAR + 1):
        parts += _stack(point, own[point - 1], seat)
        parts += _stack(BAR - point or _THEIR_BAR, other[point - 1], 1 - seat)
    parts += _stack(OFF, CHECKERS - sum(own), seat)
    parts += _stack(_THEIR_TRAY, CHECKERS - sum(other), 1 - seat)
    heights = [CHECKERS - sum(own), *own]
    for start, end in steps:
        heights[start] -= 1
        (x1, y1), (x2, y2) = _centre(start, heights[start]), _centre(end, heights[end])
        heights[end] += 1
        parts.append(f'<line class="{kind}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>')
    return (
        f'<figure><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="The board">'
        f"{''.join(parts)}</svg>{tag('figcaption', caption)}</figure>"
    )


def _centre(place: int, height: int) -> tuple[int, int]:
    """The middle of a checker that stands on a place with so many below it."""
    if place in _BESIDE_THE_POINTS:
        column, is_far = _BESIDE_THE_POINTS[place]
    else:
        is_far = place > 2 * HOME
        column = place - 2 * HOME - 1 if is_far else 2 * HOME - place
        column += column >= HOME
    depth = _FRAME + min(height, _MOST_SHOWN - 1) * _UNIT + _UNIT // 2
    return _FRAME + column * _UNIT + _UNIT // 2, depth if is_far else _HEIGHT - depth


def _empty_board() -> Iterator[str]:
    yield f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="6" fill="#5d3a1a"/>'
    for column in (0, HOME + 1):
        half = f"M{_FRAME + column * _UNIT} {_FRAME}h{HOME * _UNIT}V{_HEIGHT - _FRAME}"
        yield f'<path d="{half}h-{HOME * _UNIT}z" fill="#1f5c3a"/>'
    for point in range(1, BAR):
        (x, y), inwards = _centre(point, 0), 1 if point > 2 * HOME else -1
        base, colour = y - inwards * _UNIT // 2, ("#c9a66b", "#8a3b2e")[point % 2]
        tip = f"l-{_UNIT // 2} {inwards * _MOST_SHOWN * _UNIT}"
        yield f'<path d="M{x - _UNIT // 2} {base}h{_UNIT}{tip}z" fill="{colour}"/>'
        yield f'<text x="{x}" y="{base - inwards * _FRAME // 2}">{point}</text>'


def _stack(place: int, count: int, seat: int) -> Iterator[str]:
    for height in range(min(count, _MOST_SHOWN)):
        x, y = _centre(place, height)
        yield f'<circle class="s{seat}" cx="{x}" cy="{y}" r="{_UNIT // 2 - 1}"/>'
        if count > _MOST_SHOWN == height + 1:
            yield f'<text class="on{seat}" x="{x}" y="{y}">{count}</text>'
