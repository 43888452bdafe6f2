"""`cardd hint`: draws a backgammon position and ranks its plays."""

import json
import re
from typing import Any

import click

from cardd.core.bgeval import rank_plays
from cardd.core.games.backgammon.board import SIDE_NAMES, board_text
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.formats.notation import write_play
from cardd.core.games.backgammon.rules import Turn
from cardd.protocol.text import clean, quote


class _Hint(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Without its label, an XGID begins with a dash and would be taken for a flag.
        labelled = [f"XGID={arg}" if re.match("-[-a-zA-Z]+:", arg) else arg for arg in args]
        return super().parse_args(ctx, labelled)


@click.command("hint", cls=_Hint)
@click.argument("position")
@click.argument("dice", metavar="[DICE]", nargs=-1)
@click.option("--plies", type=click.IntRange(0, 2), default=1, metavar="N",
              help="How many rolls to look ahead.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(position: str, dice: tuple[str, ...], plies: int, as_json: bool) -> None:
    """Draw a backgammon position and rank its plays.

    POSITION is a Position ID, PositionID:MatchID or an XGID. DICE are written 31, 3-1 or 3 1, and
    may be left out if the ID holds them. Equities are cubeless, and ignore the match score.
    """
    situation = _read_position(position)
    roll = _read_dice(" ".join(dice)) if dice else situation.dice
    if roll is None:
        raise click.UsageError("That ID holds no dice, so give them after it, such as 31.")
    if situation.doubled:
        situation = situation._replace(
            doubled=False, cube=2 * situation.cube, cube_owner=1 - situation.on_roll
        )
    situation = situation._replace(dice=roll)
    turn = Turn.begin(situation.on_roll, situation.position, roll)
    fields = {
        "position_id": situation.position.id,
        "match_id": ids.write_match_id(situation),
        "xgid": ids.write_xgid(situation),
        "on_roll": situation.on_roll,
        "dice": roll,
        "plies": plies,
        "plays": [
            {
                "play": write_play(play.steps, turn.take(play.steps).hits),
                "steps": play.steps,
                "equity": equity,
                "result": play.result.id,
            }
            for play, equity in rank_plays(situation.position, *roll, plies=plies)
        ],
    }
    click.echo(json.dumps(fields) if as_json else "\n".join(_tell(situation, fields)))


def _read_position(text: str) -> ids.Situation:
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


def _tell(situation: ids.Situation, fields: dict[str, Any]) -> list[str]:
    plays, mover = fields["plays"], SIDE_NAMES[situation.on_roll]
    roll = "{}-{}".format(*fields["dice"])
    lines = [
        board_text(situation.position, situation.on_roll),
        "",
        f"Position ID  {fields['position_id']}",
        f"Match ID     {fields['match_id']}",
        fields["xgid"],
        "",
    ]
    if not plays:
        return [*lines, f"{mover} cannot move with {roll}."]
    lines.append(f"{mover} to play {roll}. Cubeless equities, {fields['plies']}-ply:")
    width = max(len(play["play"]) for play in plays)
    for rank, play in enumerate(plays, 1):
        loss = f"  ({play['equity'] - plays[0]['equity']:+.3f})" if rank > 1 else ""
        lines.append(f"{rank:4}. {play['play']:<{width}}  {play['equity']:+.3f}{loss}")
    return lines
