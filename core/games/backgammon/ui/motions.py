"""The motions that replay events. Each shows the table as it then stood."""

from collections.abc import Iterator
from functools import reduce

from msgspec.structs import replace

from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.board import (
    BAR,
    by_seat,
)
from cardd.core.games.backgammon.retrace import begin, view_after, with_checkers
from cardd.core.games.backgammon.rules import (
    View,
)
from cardd.core.games.backgammon.ui.entry import BackgammonStage, Preferences, automatic_play
from cardd.core.games.backgammon.ui.scene import SHADES, place_id, still_table
from cardd.protocol.scene import (
    Motion,
    Stack,
)

_DIE_SECONDS = 0.15
_STEP_SECONDS = 0.4
_READING_SECONDS = 1.0
_GAME_END_SECONDS = 2.5


def motions(stage: BackgammonStage, liked: Preferences, index: int) -> list[Motion]:
    if stage.before is None:
        return []
    event = stage.fresh[index]
    before = reduce(view_after, stage.fresh[:index], stage.before)
    after = view_after(before, event)
    match event:
        case rules.OpeningRolled(seat):
            return _roll_motions(stage, liked, before, after, [seat])
        case rules.Rolled(opening=False):
            return _roll_motions(stage, liked, before, after, [0, 1])
        case rules.Tied() | rules.Rolled():
            return [_hold(stage, liked, before, _READING_SECONDS)]
        case rules.Skipped() if _is_unseen(stage, liked, before):
            return [_hold(stage, liked, before, _READING_SECONDS)]
        case rules.Played() if _is_unseen(stage, liked, before):
            return list(_play_motions(stage, liked, before, event))
        case rules.GameWon() if not stage.over:
            return [_hold(stage, liked, after, _GAME_END_SECONDS)]
    return []


def _is_unseen(stage: BackgammonStage, liked: Preferences, view: View) -> bool:
    """Whether the roll in that view was played by someone else, or for the viewer."""
    return view.on_roll != stage.seat or automatic_play(view, liked) is not None


def _hold(stage: BackgammonStage, liked: Preferences, view: View, seconds: float) -> Motion:
    return Motion("hold", seconds=seconds, stand_ins=[still_table(stage, liked, view)])


def _roll_motions(
    stage: BackgammonStage, liked: Preferences, before: View, after: View, dice: list[int]
) -> list[Motion]:
    """The motions of a roll: the dice turn over one by one."""
    steps, shown = [], list(before.dice)
    for index in dice:
        table = still_table(
            stage, liked, replace(after, dice=(shown[0], shown[1])), left=(*after.dice, 0) * 2
        )
        steps.append(Motion("flip", target=f"die-{index}", seconds=_DIE_SECONDS, stand_ins=[table]))
        shown[index] = after.dice[index]
    return steps


def _play_motions(
    stage: BackgammonStage, liked: Preferences, view: View, played: rules.Played
) -> Iterator[Motion]:
    """The motions of a play, checker by checker. One that is in the air stands on no point."""
    seat, turn = played.seat, begin(view)

    def flight(mover: int, start: int, end: int, lifted: int) -> Motion:
        sides = [list(side) for side in by_seat(turn.position, seat)]
        sides[mover][lifted - 1] -= 1
        checkers = tuple(sides[0]), tuple(sides[1])
        standing = with_checkers(view, by_seat(turn.position, seat))
        table = still_table(stage, liked, replace(standing, checkers=checkers), turn.left)
        source, target = place_id(mover, start), place_id(mover, end)
        return Motion("move", source, target, Stack(1, SHADES[mover]), _STEP_SECONDS, [table])

    for (start, end), hit in zip(played.steps, played.hits, strict=True):
        yield flight(seat, start, end, lifted=start)
        turn = turn.step(start, end)
        if hit:
            yield flight(1 - seat, BAR - end, BAR, lifted=BAR)
