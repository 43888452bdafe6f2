"""The lines of the log, and the words on what resigning costs."""

from collections.abc import Sequence

from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.formats.notation import (
    in_letters,
    write_play,
)
from cardd.core.games.backgammon.rules import (
    BackgammonAction,
    OfferResignation,
)
from cardd.core.games.backgammon.ui.entry import BackgammonStage
from cardd.core.games.backgammon.ui.scene import OFFERS
from cardd.protocol.scene import (
    Line,
    Tone,
    TouchLine,
)
from cardd.protocol.text import counted

_LEGEND = "A play is told in its player's own numbers, and then in letters."
_SIZES = {1: "the game", 2: "a gammon", 3: "a backgammon"}


def narrate(
    event: rules.BackgammonEvent, names: Sequence[str], seat: int | None, letters: bool
) -> list[Line]:
    match event:
        case rules.GameStarted(number=1, match=length):
            kind = {0: "A money session. ", 1: ""}.get(length, f"A match to {length} points. ")
            black, white = f"{kind}{names[0]} is Black", f"and {names[1]} is White"
            signed = TouchLine(f"{black} (o), {white} (●).", "strong", f"{black}, {white}.")
            return [signed, *[TouchLine(_LEGEND, "quiet", "")] * letters]
        case rules.GameStarted():
            return [Line(_tell_score(event, names), "strong")]
        case rules.OpeningRolled(player, die):
            return [Line(f"{names[player]} rolls a {die}.", "quiet")]
        case rules.Tied(die):
            return [Line(f"A tie: both rolled a {die}. Roll again.", "notice")]
        case rules.Rolled(player, (first, second), opening=True):
            return [Line(f"{names[player]} starts, with {first}-{second}.")]
        case rules.Rolled(player, (first, second)):
            return [Line(f"{names[player]} rolls {first}-{second}.", "quiet")]
        case rules.Played(player):
            was_hit = any(event.hits) and seat == 1 - player
            tone: Tone = "notice" if was_hit else "normal"
            told, plain = (f"{names[player]} {_tell_play(event, way)}." for way in (letters, False))
            return [TouchLine(told, tone, plain)]
        case rules.Skipped(player):
            return [Line(f"{names[player]} has no legal move, and skips.")]
        case rules.Doubled(player, to):
            return [Line(f"{names[player]} doubles to {to}.", "notice")]
        case rules.Took(player, cube):
            return [Line(f"{names[player]} takes, and owns the cube at {cube}.")]
        case rules.Dropped(player):
            return [Line(f"{names[player]} drops.")]
        case rules.Beavered(player, to):
            return [Line(f"{names[player]} beavers to {to}.", "notice")]
        case rules.BeaverTaken(player, cube):
            return [Line(f"{names[player]} takes. The cube is at {cube}.")]
        case rules.ResignationOffered(player, size):
            return [Line(f"{names[player]} offers to resign {OFFERS[size]}.", "notice")]
        case rules.ResignationRefused(player):
            return [Line(f"{names[player]} refuses, and play goes on.")]
        case rules.Resigned(player):
            return [Line(f"{names[player]} resigns the game.")]
        case rules.GameWon(player, size=size, points=points):
            # A gammon that counts for no more than a game is not announced.
            won = _SIZES[1 if points % size else size]
            text = f"{names[player]} wins {won}: {counted(points, 'point')}."
            return [Line(text, "good" if seat == player else "strong")]
    return []  # The room gives the final standings.


def _tell_score(event: rules.GameStarted, names: Sequence[str]) -> str:
    score = ", ".join(f"{name} {points}" for name, points in zip(names, event.score, strict=True))
    length = f", playing to {event.match}" * (event.match > 0)
    return f"Game {event.number}. {score}{length}.{' Crawford game: no doubling.' * event.crawford}"


def _tell_play(event: rules.Played, letters: bool) -> str:
    lettered, hits = f" ({in_letters(event.seat, event.steps)})" * letters, sum(event.hits)
    hitting = "" if not hits else " and hits" if hits == 1 else f" and hits {hits} checkers"
    return f"plays {write_play(event.steps, event.hits)}{lettered}{hitting}"


def resign_warning(stage: BackgammonStage, version: int) -> str:
    view = stage.view
    assert view.seat is not None
    winner, points = 1 - view.seat, rules.points_for(rules.resigned_size(view, version), view)
    cost = counted(points, "point")
    if 0 < view.match <= view.score[winner] + points:
        cost = f"{cost} and the match" if view.match > 1 else "the game"
    may_wait = view.seat != view.on_roll and view.match != 1 and points > (view.cube or 1)
    return (
        f"This gives {stage.names[winner]} {cost}.{' On your turn you can offer less.' * may_wait}"
    )


def offers_to_resign(stage: BackgammonStage) -> dict[str, BackgammonAction]:
    sizes = rules.sizes_to_offer(stage.view)
    return {f"Offer {OFFERS[size]}": OfferResignation(size) for size in sizes}
