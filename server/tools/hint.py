"""`cardd hint`: draws a backgammon position, and judges its plays or its cube decision."""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from cardd.core.cores import usable_cores
from cardd.core.games.backgammon import analysis
from cardd.core.games.backgammon.analysis import CubeDecision, RolledOut, Rollout, Trial
from cardd.core.games.backgammon.board import SIDE_NAMES, numbered_board_text
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.formats.ids import Situation
from cardd.core.games.backgammon.formats.notation import write_play
from cardd.core.games.backgammon.rules import Turn
from cardd.core.kernels.backgammon.bgeval_kernel import MAX_PLIES, Endings
from cardd.protocol.text import clean, quote

_MOST_GAMES = 200_000
_GAMES_IN_ONE_GO = 16
_INTERRUPTED = 130
_HEADINGS = "  win%   gam    bg lose%   gam    bg"


class _Hint(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Without its label, an XGID begins with a dash and would be taken for a flag.
        labelled = [f"XGID={arg}" if re.match("-[-a-zA-Z]+:", arg) else arg for arg in args]
        return super().parse_args(ctx, labelled)


@click.command("hint", cls=_Hint)
@click.argument("position")
@click.argument("dice", metavar="[DICE]", nargs=-1)
@click.option("--plies", type=click.IntRange(0, MAX_PLIES), default=analysis.USUAL_PLIES,
              metavar="N", help="How many rolls to look ahead.")  # fmt: skip
@click.option("--rollout", "games", type=click.IntRange(2, _MOST_GAMES), metavar="N",
              help="Play each candidate out N times. Ctrl-C gives the result so far.")  # fmt: skip
@click.option("--candidates", type=click.IntRange(1, 20), default=5, metavar="N",
              help="How many of the best plays to roll out.")  # fmt: skip
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N",
              help="Decides a rollout's dice.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    position: str,
    dice: tuple[str, ...],
    plies: int,
    games: int | None,
    candidates: int,
    seed: int,
    as_json: bool,
) -> None:
    """Draw a backgammon position, and rank its plays or give its cube decision.

    POSITION is a Position ID, PositionID:MatchID or an XGID. DICE are written 31, 3-1 or 3 1, and
    may be left out if the ID holds them. With no dice it is a cube decision. Equities count the
    cube and the score, and a Position ID alone is money play with the cube in the middle.
    """
    at = _read_position(position)
    at = at._replace(dice=_read_dice(" ".join(dice)) if dice else at.dice)
    if at.doubled and at.dice:
        at = at._replace(doubled=False, cube=2 * at.cube, cube_owner=1 - at.on_roll)
    seeds = range(seed << 32, (seed << 32) + (games or 0))
    fields = {
        "position_id": at.position.id,
        "match_id": ids.write_match_id(at),
        "xgid": ids.write_xgid(at),
        "on_roll": at.on_roll,
        "dice": at.dice,
        "plies": plies,
    } | (_plays(at, plies, seeds, candidates) if at.dice else _cube(at, plies, seeds))
    click.echo(json.dumps(fields) if as_json else "\n".join(_tell(at, fields)))
    if fields.get("games", games) != games:
        raise click.exceptions.Exit(_INTERRUPTED)


def _read_position(text: str) -> Situation:
    try:
        situation = ids.read_situation(text)
    except ValueError as error:
        raise click.UsageError(clean(f"Bad POSITION: {error}.")) from None
    if not (any(situation.position.mover) and any(situation.position.opponent)):
        raise click.ClickException("In that position the game is already over.")
    return situation


def _read_dice(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([1-6])[-–,/\s]*([1-6])\s*", text)
    if not found:
        raise click.UsageError(f"DICE are two numbers from 1 to 6, such as 31, not {quote(text)}.")
    return int(found[1]), int(found[2])


def _plays(at: Situation, plies: int, seeds: range, candidates: int) -> dict[str, Any]:
    assert at.dice
    turn = Turn.begin(at.on_roll, at.position, at.dice)
    ranking = analysis.rank(at, plies, candidates if seeds else None)
    plays: list[dict[str, Any]] = [
        {
            "play": write_play(play.steps, turn.take(play.steps).hits),
            "steps": play.steps,
            "equity": equity,
            "chances": _chances(chances),
            "plies": depth,
            "result": play.result.id,
        }
        for play, equity, chances, depth in ranking
    ]
    if not (seeds and plays):
        return {"plays": plays}
    results, games = roll_out([Rollout.of_play(at, one.play.result) for one in ranking], seeds)
    for play, (equity, stderr, chances) in zip(plays, results, strict=True):
        play |= {"equity": equity, "stderr": stderr, "chances": _chances(chances)}
    return {"games": games, "plays": sorted(plays, key=lambda play: -play["equity"])}


def _cube(at: Situation, plies: int, seeds: range) -> dict[str, Any]:
    cube, rolled = analysis.judge_cube(at, plies), {}
    if seeds:
        rollouts = [Rollout.of_cube(at, taken) for taken in (False, True)[: 1 + cube.is_open]]
        results, games = roll_out(rollouts, seeds)
        kept, taken = results[0], results[-1]
        cube = CubeDecision(at, kept.chances, kept.equity, taken.equity)
        errors = {"no_double": kept.stderr, "double_take": taken.stderr if cube.is_open else None}
        rolled = {"games": games, "stderr": errors}
    return {
        "cube": {
            "no_double": cube.no_double,
            "double_take": cube.double_take if cube.is_open else None,
            "double_pass": 1.0 if cube.is_open else None,
        },
        "action": _action(cube),
        "chances": _chances(cube.chances),
    } | rolled


def _action(cube: CubeDecision) -> str:
    if not cube.is_open:
        return "no double"
    answer = next(iter(cube.answers)).replace("drop", "pass")
    if cube.should_double:
        return f"double, {answer}"
    return f"{'too good to double' if cube.no_double > 1 else 'no double'}, {answer}"


def _chances(endings: Endings) -> dict[str, float]:
    """As other programs give them: a win includes the gammons, and those the backgammons."""
    return {
        f"{side}{suffix}": sum(shares[size:])
        for side, shares in (("win", endings.wins), ("lose", endings.losses))
        for size, suffix in enumerate(("", "_gammon", "_backgammon"))
    }


def roll_out(rollouts: Sequence[Rollout], seeds: range) -> tuple[list[RolledOut], int]:
    """Each rollout's result, and the games that each had: one a seed, or fewer after Ctrl-C."""
    done: list[list[Trial]] = [[] for _ in rollouts]
    batches = [seeds[n : n + _GAMES_IN_ONE_GO] for n in range(0, len(seeds), _GAMES_IN_ONE_GO)]
    console, pool = Console(stderr=True), ThreadPoolExecutor(usable_cores())
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Rolling out", total=len(seeds) * len(rollouts))
            work = [
                (trials, pool.submit(rollout.play, batch))
                for batch in batches
                for trials, rollout in zip(done, rollouts, strict=True)
            ]
            for trials, future in work:
                trials += future.result()
                progress.advance(task, len(future.result()))
    except KeyboardInterrupt:
        if not done[-1]:
            raise
    finally:
        pool.shutdown(cancel_futures=True)
    games = len(done[-1])
    return [RolledOut.of(trials[:games]) for trials in done], games


def _tell(at: Situation, fields: dict[str, Any]) -> Iterator[str]:
    mover = SIDE_NAMES[at.on_roll]
    yield numbered_board_text(at.position, at.on_roll)
    yield from ("", f"Position ID  {fields['position_id']}", f"Match ID     {fields['match_id']}")
    yield from (fields["xgid"], _circumstances(at), "")
    method = f"{fields['games']:,} games" if "games" in fields else f"{fields['plies']}-ply"
    if not at.dice:
        yield f"{mover} on roll. Cubeful equities, {method}:"
        yield from _tell_cube(fields)
    elif fields["plays"]:
        yield f"{mover} to play {at.dice[0]}-{at.dice[1]}. Cubeful equities, {method}:"
        yield from _tell_plays(fields["plays"])
    else:
        yield f"{mover} cannot move with {at.dice[0]}-{at.dice[1]}."


def _circumstances(at: Situation) -> str:
    stakes = "Money play" + ", Jacoby rule" * at.jacoby + ", beavers" * at.beavers
    if at.match:
        stakes = f"Black {at.score[0]}, White {at.score[1]}, playing to {at.match}"
    owner = "in the middle" if at.cube_owner is None else f"{SIDE_NAMES[at.cube_owner]}'s"
    cube = f"The cube is {owner}, at {at.cube}" if at.cube_limit > 1 else "No cube"
    return f"{stakes}. {'Crawford game' if analysis.stakes_of(at).crawford else cube}."


def _tell_plays(plays: list[dict[str, Any]]) -> Iterator[str]:
    width = max(len(play["play"]) for play in plays)
    for rank, play in enumerate(plays, 1):
        loss = f"({play['equity'] - plays[0]['equity']:+.3f})" if rank > 1 else ""
        equity = _equity(play["equity"], play.get("stderr"))
        line = f"{rank:4}. {play['play']:<{width}}  {equity}  {loss:8}"
        if rank == 1:
            yield " " * len(line) + _HEADINGS
        yield line + _percents(play["chances"])


def _tell_cube(fields: dict[str, Any]) -> Iterator[str]:
    yield from (_HEADINGS, _percents(fields["chances"]))
    for name, equity in fields["cube"].items():
        if equity is not None:
            label = name.replace("double_", "double, ").replace("_", " ").capitalize()
            yield f"  {label:<13} {_equity(equity, fields.get('stderr', {}).get(name))}"
    is_open = fields["cube"]["double_take"] is not None
    yield f"Best: {fields['action']}." + " The cube cannot be turned to any use." * (not is_open)


def _equity(equity: float, stderr: float | None) -> str:
    return f"{equity:+.3f}" + ("" if stderr is None else f" ±{stderr:.3f}")


def _percents(chances: dict[str, float]) -> str:
    return "".join(f"{100 * chance:6.1f}" for chance in chances.values())
