"""How events are replayed on the way to a scene. Each motion shows the table as it then stood."""

from collections.abc import Iterator
from functools import reduce

from msgspec.structs import replace

from cardd.core.game import Event
from cardd.core.games.backgammon import events
from cardd.core.games.backgammon.board import BAR, BLACK, by_seat
from cardd.core.games.backgammon.entry import BackgammonStage, begin
from cardd.core.games.backgammon.scene import SHADES, place_id, still, with_checkers
from cardd.core.games.backgammon.state import Phase, View
from cardd.core.movegen import Position
from cardd.protocol.scene import Motion, Stack

_TUMBLE_SECONDS = 0.15
_STEP_SECONDS = 0.4
_READING_SECONDS = 1.0
_GAME_END_SECONDS = 2.5
_UNROLLED = (0, 0)


def motions(stage: BackgammonStage, index: int) -> list[Motion]:
    if stage.before is None:
        return []
    event = stage.fresh[index]
    before = reduce(_after, stage.fresh[:index], stage.before)
    after = _after(before, event)
    match event:
        case events.OpeningRolled(seat):
            return _tumble(stage, before, after, [seat])
        case events.Rolled(opening=False):
            return _tumble(stage, before, after, [0, 1])
        case events.Tied() | events.Rolled():
            return [_hold(stage, before, _READING_SECONDS)]
        case events.Skipped() if event.seat != stage.seat:
            return [_hold(stage, before, _READING_SECONDS)]
        case events.Played() if event.seat != stage.seat:
            return list(_play(stage, before, event))
        case events.GameWon() if not stage.over:
            return [_hold(stage, after, _GAME_END_SECONDS)]
    return []


def _after(view: View, event: Event) -> View:
    match event:
        case events.GameStarted(score=score, crawford=crawford):
            view = replace(view, cube=view.cube and 1, cube_owner=None, dice=_UNROLLED)
            view = replace(view, phase=Phase.OPENING, score=score, crawford=crawford)
            return _placed(view, Position.from_id(event.position), BLACK)
        case events.OpeningRolled(seat, die):
            return replace(view, dice=(die, view.dice[1]) if seat == BLACK else (view.dice[0], die))
        case events.Tied():
            return replace(view, dice=_UNROLLED)
        case events.Rolled(seat, dice):
            position = Position.from_id(view.position)
            view = _placed(view, position if seat == view.on_roll else position.flipped(), seat)
            return replace(view, phase=Phase.PLAY, dice=dice)
        case events.Played() | events.Skipped():
            steps = event.steps if isinstance(event, events.Played) else ()
            view = _placed(view, begin(view).take(steps).position.flipped(), 1 - event.seat)
            return replace(view, phase=Phase.ROLL, dice=_UNROLLED)
        case events.Doubled():
            return replace(view, phase=Phase.DOUBLED)
        case events.Took(seat, cube):
            return replace(view, phase=Phase.ROLL, cube=cube, cube_owner=seat)
        case events.GameWon(score=score):
            return replace(view, phase=Phase.OVER, dice=_UNROLLED, score=score)
    return view


def _placed(view: View, position: Position, on_roll: int) -> View:
    view = replace(view, position=position.id, on_roll=on_roll)
    return with_checkers(view, by_seat(position, on_roll))


def _hold(stage: BackgammonStage, view: View, seconds: float) -> Motion:
    return Motion("hold", seconds=seconds, stand_ins=[still(stage, view)])


def _tumble(stage: BackgammonStage, before: View, after: View, dice: list[int]) -> list[Motion]:
    """The dice turn over one by one."""
    steps, shown = [], list(before.dice)
    for index in dice:
        table = still(stage, replace(after, dice=(shown[0], shown[1])), left=(*after.dice, 0) * 2)
        steps.append(
            Motion("flip", target=f"die-{index}", seconds=_TUMBLE_SECONDS, stand_ins=[table])
        )
        shown[index] = after.dice[index]
    return steps


def _play(stage: BackgammonStage, view: View, played: events.Played) -> Iterator[Motion]:
    """Checker by checker. One that is in the air stands on no point."""
    seat, turn = played.seat, begin(view)

    def flight(mover: int, start: int, end: int, lifted: int) -> Motion:
        sides = [list(side) for side in by_seat(turn.position, seat)]
        sides[mover][lifted - 1] -= 1
        checkers = tuple(sides[0]), tuple(sides[1])
        standing = with_checkers(view, by_seat(turn.position, seat))
        table = still(stage, replace(standing, checkers=checkers), turn.left)
        source, target = place_id(mover, start), place_id(mover, end)
        return Motion("move", source, target, Stack(1, SHADES[mover]), _STEP_SECONDS, [table])

    for (start, end), hit in zip(played.steps, played.hits, strict=True):
        yield flight(seat, start, end, lifted=start)
        turn = turn.step(start, end)
        if hit:
            yield flight(1 - seat, BAR - end, BAR, lifted=BAR)
