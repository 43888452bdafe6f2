"""What a replay reports of one game, and its review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import Progress

from cardd.core.game import Event, Verdict
from cardd.core.match import AnyGame
from cardd.protocol.text import clean, shorten
from cardd.server.history.review import (
    PR_MEANS,
    Graph,
    Performance,
    performance_table,
    tell,
    worst,
)

_BARS = "▁▂▃▄▅▆▇█"
_GRAPH_CELLS = 72
_NAME_CELLS = 24
_SLIP_FIELDS = ("seat", "made", "best", "cost", "position")


class Reviewed(NamedTuple):
    """A game's verdicts. `deals` holds, for each event, the number of the deal that it is in."""

    game: AnyGame
    verdicts: list[Verdict]
    deals: list[int]


@dataclass
class Replayed:
    """One match or hand: for programs, for people, and whether the file records another result."""

    fields: dict[str, Any]
    lines: list[str]
    differs: bool
    checked: bool = True
    reviewed: Reviewed | None = None


def add_review(replayed: Replayed, game: AnyGame, options: Any, events: list[Event]) -> None:
    verdicts, console = [], Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reviewing", total=len(events))
        for verdict in game.review(options, events):
            verdicts.append(verdict)
            progress.update(task, completed=verdict.event)
    deals = list(accumulate(int(event.opens_deal) for event in events))
    replayed.reviewed = reviewed = Reviewed(game, verdicts, deals)
    replayed.fields |= _fields(replayed.fields["players"], reviewed)
    replayed.lines += [f"  {line}" for line in _lines(replayed.fields["players"], reviewed)]


def _fields(names: Sequence[str], reviewed: Reviewed) -> dict[str, Any]:
    _, verdicts, deals = reviewed
    players = [Performance.of(verdicts, seat) for seat in range(len(names))]
    return {
        "worst": [
            {"game": deals[slip.event]} | {name: getattr(slip, name) for name in _SLIP_FIELDS}
            for slip in worst(verdicts)
        ],
        "pr": [player.rating() or 0.0 for player in players],
        "pr_by_kind": [{kind: one.rating(kind) for kind in one.decisions} for one in players],
        "decisions": [player.decisions for player in players],
        "luck": [player.luck for player in players],
        "graph": [verdict.outlook for verdict in verdicts if verdict.outlook is not None],
    }


def _lines(names: Sequence[str], reviewed: Reviewed) -> Iterator[str]:
    game, verdicts, deals = reviewed
    rows = performance_table([shorten(clean(name), _NAME_CELLS) for name in names], verdicts)
    for name, *numbers in rows:
        yield "".join(f"{number:>10}" for number in numbers) + f"  {name}"
    if (graph := Graph.of(names, verdicts)).values:
        low, high = (0, 100) if graph.is_chance else (min(graph.values), max(graph.values))
        shares = ((value - low) / (high - low or 1) for value in graph.thinned(_GRAPH_CELLS))
        yield f"{graph.title}, from {low:g} to {high:g}:"
        yield "  " + "".join(_BARS[round(share * (len(_BARS) - 1))] for share in shares)
    slips = worst(verdicts)
    for seat, name in enumerate(names):
        own = [slip for slip in slips if slip.seat == seat]
        yield f"Worst plays of {name}:" + " none was found." * (not own)
        for slip in own:
            yield f"  Game {deals[slip.event]}, {tell(slip)} {slip.position}".rstrip()
    yield game.cost_unit
    yield from [PR_MEANS] * bool(rows)
