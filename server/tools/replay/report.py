"""What a replay reports of one game, and its review."""

from itertools import accumulate
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import Progress

from cardd.core.game import Event
from cardd.core.match import AnyGame
from cardd.server.history.review import tell, worst


class Replayed(NamedTuple):
    """One match or hand: for programs, for people, and whether the file records another result."""

    fields: dict[str, Any]
    lines: list[str]
    differs: bool
    checked: bool = True


def add_review(replayed: Replayed, game: AnyGame, options: Any, events: list[Event]) -> None:
    verdicts, console = [], Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Looking for the worst plays", total=len(events))
        for verdict in game.review(options, events):
            verdicts.append(verdict)
            progress.update(task, completed=verdict.event)
    deals = list(accumulate(event.opens_deal for event in events))
    slips = worst(verdicts)
    replayed.fields["worst"] = [
        {"game": deals[slip.event]} | {k: v for k, v in slip._asdict().items() if k != "event"}
        for slip in slips
    ]
    for seat, name in enumerate(replayed.fields["players"]):
        own = [slip for slip in slips if slip.seat == seat]
        replayed.lines.append(f"  Worst plays of {name}:" + " none was found." * (not own))
        replayed.lines.extend(
            f"    Game {deals[slip.event]}, {tell(slip)} {slip.position}".rstrip() for slip in own
        )
    replayed.lines.append(f"  {game.cost_unit}")
