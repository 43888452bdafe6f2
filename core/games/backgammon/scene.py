"""The table: the board with what stands beside it, the buttons, and what to do now."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import Picture
from cardd.core.games.backgammon import diagram
from cardd.core.games.backgammon.actions import DOUBLE
from cardd.core.games.backgammon.board import (
    BAR,
    BLACK,
    CHECKERS,
    OFF,
    SIDE_NAMES,
    WHITE,
    by_seat,
    letter,
    pips,
    point_at,
)
from cardd.core.games.backgammon.diagram import Checkers, board_text
from cardd.core.games.backgammon.entry import BAR_KEY, OFF_KEY, BackgammonStage, begin, progress
from cardd.core.games.backgammon.notation import write_play
from cardd.core.games.backgammon.reading import destinations
from cardd.core.games.backgammon.state import Phase, View
from cardd.core.games.backgammon.turn import Turn
from cardd.protocol.scene import (
    AnyWidget,
    Board,
    Button,
    Column,
    Die,
    Mark,
    Pickable,
    Row,
    Seat,
    Shade,
    Stack,
    Text,
)

__all__ = ["SHADES", "board_text", "picture", "place_id", "still", "with_checkers"]

SHADES: tuple[Shade, Shade] = ("dark", "light")

_ROLL = Button("Roll", "strong", id="roll", pick=Pickable("enter"))
_DOUBLE = Button("Double", id="double", pick=Pickable("+", "Offer to play for twice as much."))
_TAKE = Button("Take", "good", id="take", pick=Pickable("y", "Play on, and own the cube."))
_DROP = Button("Drop", "bad", id="drop", pick=Pickable("-", "Give up this game."))
_SKIP = Button("Skip", "strong", id="skip", pick=Pickable("enter"))
_CONFIRM = Button("Confirm", "strong", id="confirm", pick=Pickable("enter"))
_BACK = Button("Back", id="back", pick=Pickable("backspace", "Pick another checker."))
_UNDO = Button("Undo", id="undo", pick=Pickable("backspace", "Take back the last step."))


class _Moment(NamedTuple):
    """`left` is the dice still to play. `marks` are by the viewer's points, while they move."""

    view: View
    left: tuple[int, ...]
    marks: Mapping[int, Mark] | None = None


def picture(stage: BackgammonStage) -> Picture:
    view = stage.view
    if not stage.legal:
        return Picture(still(stage, view), "" if stage.over else _waiting(stage))
    if view.phase is not Phase.PLAY:
        buttons, prompt = _before_the_play(stage)
        return Picture(_table(stage, _Moment(view, ()), buttons), prompt)
    turn, chosen = progress(stage)
    marks: dict[int, Mark] = {step.start: "highlight" for step in turn.choices()}
    if chosen is not None:
        marks = dict.fromkeys(destinations(turn, chosen), "target")
        marks[chosen] = "chosen"
    moment = _Moment(with_checkers(view, by_seat(turn.position, turn.seat)), turn.left, marks)
    buttons, prompt = _during_the_play(turn, chosen)
    return Picture(_table(stage, moment, buttons), prompt)


def still(stage: BackgammonStage, view: View, left: tuple[int, ...] | None = None) -> AnyWidget:
    """The table with nothing to pick."""
    if left is None:
        left = begin(view).left if view.phase is Phase.PLAY else ()
    return _table(stage, _Moment(view, left), [])


def with_checkers(view: View, checkers: Checkers) -> View:
    black, white = checkers
    off = CHECKERS - sum(black), CHECKERS - sum(white)
    return replace(view, checkers=checkers, off=off, pips=(pips(black), pips(white)))


def place_id(seat: int, point: int) -> str:
    return f"{letter(seat, point)}-{seat}" if point in (BAR, OFF) else letter(seat, point)


def _waiting(stage: BackgammonStage) -> str:
    view, names = stage.view, stage.names
    if view.phase is Phase.OPENING:
        late = [name for name, die in zip(names, view.dice, strict=True) if not die]
        return f"Waiting for {' and '.join(late)} to roll."
    if view.phase is Phase.DOUBLED:
        return f"Waiting for {names[1 - view.on_roll]} to take or drop."
    return f"Waiting for {names[view.on_roll]} to {view.phase}."


def _before_the_play(stage: BackgammonStage) -> tuple[list[Button], str]:
    view, stake = stage.view, stage.view.cube or 1
    if view.phase is Phase.OPENING:
        return [_ROLL], "Roll one die. The higher starts."
    if view.phase is Phase.DOUBLED:
        offer = f"{stage.names[view.on_roll]} doubles."
        return [_TAKE, _DROP], f"{offer} Take and play for {2 * stake}, or drop and lose {stake}."
    if DOUBLE in stage.legal:
        return [_ROLL, _DOUBLE], f"Roll the dice, or double to {2 * stake}."
    return [_ROLL], "Roll the dice."


def _during_the_play(turn: Turn, chosen: int | None) -> tuple[list[Button], str]:
    undo = [_UNDO] if turn.steps else []
    if not turn.choices():
        if not turn.steps:
            return [_SKIP], "You have no legal move with this roll, so skip."
        unplayable = turn.left and any(turn.position.mover)
        play = write_play(turn.steps, turn.hits) + " (no more can be played)" * bool(unplayable)
        return [_CONFIRM, _UNDO], f"Confirm {play}, or undo."
    rolls = f"{'Rolls left' if turn.steps else 'Your rolls'}: {', '.join(map(str, turn.left))}."
    if chosen is None:
        return undo, f"{rolls} Pick a checker to move."
    ends = sorted(destinations(turn, chosen), reverse=True)
    names = ", ".join(letter(turn.seat, end) for end in ends)
    if chosen == BAR:
        return undo, f"{rolls} Enter from the bar: {names}."
    return [_BACK], f"{rolls} Move from {letter(turn.seat, chosen)} to: {names}."


def _table(stage: BackgammonStage, moment: _Moment, buttons: list[Button]) -> AnyWidget:
    view = moment.view
    middle = [_dice(moment), *_cube(view), *[Text("Crawford game", "notice")] * view.crawford]
    beside = [_player(stage, view, BLACK), *middle, _player(stage, view, WHITE)]
    stacks = [stack for seat in (BLACK, WHITE) for stack in _edge(moment, seat)]
    board = Board([*stacks, *beside], id="board", words=_words(stage, moment))
    return Column([board, Row(buttons)], id="table")


def _edge(moment: _Moment, seat: int) -> list[Stack]:
    """Left to right, along the edge where that seat bears off."""
    view = moment.view
    left, right = ([_point(moment, name) for name in half] for half in diagram.EDGES[seat])
    bar = Stack(view.checkers[seat][BAR - 1], SHADES[seat], "bar", label="bar")
    tray = Stack(view.off[seat], SHADES[seat], "tray", label="off")
    bar.id, tray.id = place_id(seat, BAR), place_id(seat, OFF)
    if seat == view.seat:
        _offer(bar, moment, BAR, BAR_KEY)
        _offer(tray, moment, OFF, OFF_KEY)
    stacks = [*left, bar, *right, tray]
    return [replace(stack, grows="down") for stack in stacks] if seat == BLACK else stacks


def _point(moment: _Moment, name: str) -> Stack:
    view = moment.view
    seat, count = diagram.holder(view.checkers, name)
    stack = Stack(count, SHADES[seat], "point", label=name, id=name)
    if view.seat is not None:
        stack.number = point_at(view.seat, name)
        _offer(stack, moment, stack.number, name)
    return stack


def _offer(stack: Stack, moment: _Moment, point: int, key: str) -> None:
    """Every place can be picked by the mover, so that a wrong one is told why."""
    if moment.marks is not None:
        stack.mark = moment.marks.get(point)
        stack.pick = Pickable(key, futile=stack.mark in (None, "chosen"))
        if stack.mark:
            stack.words = stack.label if point in (BAR, OFF) else f"point {point}"


def _player(stage: BackgammonStage, view: View, seat: int) -> Seat:
    if view.phase is Phase.OPENING:
        active = not view.dice[seat]
    else:
        active = (seat == view.on_roll) != (view.phase is Phase.DOUBLED)
    side = Text(f"{diagram.SIGNS[seat]} {SIDE_NAMES[seat]}, {view.pips[seat]} pips", wrap=False)
    return Seat(
        [side],
        stage.names[seat],
        badges=[f"{view.score[seat]}/{view.match}"] * (view.match > 1),
        active=active and not stage.over,
        own=seat == view.seat,
    )


def _dice(moment: _Moment) -> Row:
    view, left = moment.view, moment.left
    first, second = view.dice
    if view.phase is not Phase.PLAY:
        dice = [Die(value, shade) for value, shade in zip(view.dice, SHADES, strict=True)]
    else:
        # Of a double, each die stands for two steps.
        unused = (len(left) > 2, bool(left)) if first == second else (first in left, second in left)
        shade = SHADES[view.on_roll]
        dice = [Die(value, shade, not free) for value, free in zip(view.dice, unused, strict=True)]
    return Row([replace(die, id=f"die-{index}") for index, die in enumerate(dice)], tight=True)


def _cube(view: View) -> list[AnyWidget]:
    if view.cube is None or view.crawford:
        return []
    value, place = _cube_stands(view)
    return [Die(value, numeral=True), Text(place, "quiet", wrap=False)]


def _cube_stands(view: View) -> tuple[int, str]:
    assert view.cube
    if view.phase is Phase.DOUBLED:
        return 2 * view.cube, "Cube on offer"
    if view.cube_owner is None:
        return view.cube, "Cube in the middle"
    return view.cube, f"{SIDE_NAMES[view.cube_owner]}'s cube"


def _words(stage: BackgammonStage, moment: _Moment) -> str:
    view = moment.view
    lines = [diagram.draw(view.checkers)]
    for seat, name in enumerate(stage.names):
        who = f"{name} ({'you, ' * (seat == view.seat)}{diagram.SIGNS[seat]})"
        score = f" Score {view.score[seat]} of {view.match}." * (view.match > 1)
        lines.append(f"{who}: {diagram.say(view.checkers, seat)} {view.pips[seat]} pips.{score}")
    if view.crawford:
        lines.append("Crawford game: no doubling.")
    elif view.cube is not None:
        lines.append("{1}: {0}.".format(*_cube_stands(view)))
    if view.phase is Phase.PLAY:
        lines.append("{}'s dice: {} and {}.".format(SIDE_NAMES[view.on_roll], *view.dice))
    return "\n".join(lines)
