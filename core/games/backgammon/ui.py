"""What a person sees and enters: picks and typed plays, the scene, its motions, and the log."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import Draft, Event, Picked, Picture, RefusalError, Stage
from cardd.core.games.backgammon import board, rules
from cardd.core.games.backgammon.board import (
    BAR,
    BLACK,
    CHECKERS,
    HOME,
    LETTERS,
    OFF,
    SIDE_NAMES,
    WHITE,
    Checkers,
    by_seat,
    letter,
    pips,
    point_at,
)
from cardd.core.games.backgammon.formats.notation import (
    destinations,
    in_letters,
    read_play,
    take_legs,
    why_stuck,
    write_play,
)
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    ROLL,
    SKIP,
    STILL_A_MOVE,
    TAKE,
    BackgammonAction,
    Phase,
    Play,
    Steps,
    Turn,
    View,
)
from cardd.core.movegen import Position
from cardd.protocol.scene import (
    AnyWidget,
    Board,
    Button,
    Column,
    Die,
    Line,
    Mark,
    Motion,
    Pickable,
    Row,
    Seat,
    Shade,
    Stack,
    Text,
)

BackgammonStage = Stage[View, BackgammonAction]

BAR_KEY, OFF_KEY = "=", "0"

# The buttons have these words as their ids.
_ACTIONS: dict[str, BackgammonAction] = {
    "roll": ROLL,
    "double": DOUBLE,
    "take": TAKE,
    "drop": DROP,
}
_SYNONYMS = {BAR_KEY: "bar", OFF_KEY: "off", "done": "confirm", "ok": "confirm"}
_PLACES = frozenset({*LETTERS, "bar", "off"})
_COMPLETE = "Your play is complete: confirm it, or undo a step."
_NO_MOVE = "You have no legal move with this roll, so skip."


# Picks and typed words


class PartialPlay(NamedTuple):
    """A draft: the steps so far, and the point picked for the next."""

    steps: Steps = ()
    chosen: int | None = None


def progress(stage: BackgammonStage) -> tuple[Turn, int | None]:
    """The turn so far and the point picked. A checker on the bar needs no picking."""
    steps, chosen = stage.draft or PartialPlay()
    turn = begin(stage.view).take(steps)
    return turn, BAR if turn.position.mover[BAR - 1] and turn.choices() else chosen


def begin(view: View) -> Turn:
    return Turn.begin(view.on_roll, Position.from_id(view.position), view.dice)


def parse(stage: BackgammonStage, entry: Picked | str) -> BackgammonAction | Draft | None:
    # The id of a bar or a tray ends in its seat.
    words = entry.widget.partition("-")[0] if isinstance(entry, Picked) else entry.strip().lower()
    words = _SYNONYMS.get(words, words)
    if words in _ACTIONS:
        return _ACTIONS[words]
    if stage.view.phase is not Phase.PLAY:
        if words in _PLACES or "/" in words:
            doubled = stage.view.phase is Phase.DOUBLED
            raise RefusalError("Take or drop the double." if doubled else "Roll the dice first.")
        return None
    turn, chosen = progress(stage)
    match words:
        case "back":
            return Draft(PartialPlay(turn.steps))
        case "undo":
            if not turn.steps:
                raise RefusalError("You have no step to undo.")
            return Draft(PartialPlay(turn.steps[:-1]))
        case "skip":
            if turn.choices() or turn.steps:
                raise RefusalError(STILL_A_MOVE if turn.choices() else _COMPLETE)
            return SKIP
        case "confirm" | "enter" | "":
            turn.check_complete()
            return Play(turn.steps) if turn.steps else SKIP
    if not turn.choices() and not turn.steps:
        raise RefusalError(_NO_MOVE)
    if words in _PLACES:
        return Draft(_pick(turn, chosen, point_at(turn.seat, words)))
    return _typed(begin(stage.view), turn, words)


def _pick(turn: Turn, chosen: int | None, point: int) -> PartialPlay:
    if not turn.choices():
        raise RefusalError(_COMPLETE)
    if point == chosen:
        return PartialPlay(turn.steps)
    if chosen is None:
        return PartialPlay(turn.steps, _start(turn, point))
    try:
        return PartialPlay(take_legs(turn, [(chosen, point)]).steps)
    except RefusalError:
        meant_as_start = OFF < point < BAR - HOME and turn.position.mover[point - 1]
        if chosen == BAR and meant_as_start:
            raise RefusalError(turn.why_not_from(point) or "") from None
        raise


def _start(turn: Turn, point: int) -> int:
    if point == OFF:
        raise RefusalError("First pick the checker to bear off.")
    if cause := turn.why_not_from(point):
        raise RefusalError(cause)
    if all(step.start != point for step in turn.choices()):
        raise RefusalError(f"No step from {turn.name(point)}. {why_stuck(turn, point)}")
    return point


def _typed(fresh: Turn, turn: Turn, words: str) -> Play | Draft:
    """Reads a typed play. A whole one replaces any draft, and a part of one is added to it."""
    try:
        after = read_play(turn, words)
    except RefusalError as refusal:
        try:
            whole = read_play(fresh, words)
            whole.check_complete()
        except RefusalError:
            raise refusal from None
        return Play(whole.steps)
    if turn.steps or after.choices():
        return Draft(PartialPlay(after.steps))
    return Play(after.steps)


# The scene

SHADES: tuple[Shade, Shade] = ("dark", "light")

_ROLL = Button("Roll", "strong", id="roll", pick=Pickable("enter"))
_DOUBLE = Button("Double", id="double", pick=Pickable("+", "Offer to play for twice as much."))
_TAKE = Button("Take", "good", id="take", pick=Pickable("y", "Play on, and own the cube."))
_DROP = Button("Drop", "bad", id="drop", pick=Pickable("-", "Give up this game."))
_SKIP = Button("Skip", "strong", id="skip", pick=Pickable("enter"))
_CONFIRM = Button("Confirm", "strong", id="confirm", pick=Pickable("enter"))
_BACK = Button("Back", id="back", pick=Pickable("backspace", "Pick another checker."))
_UNDO = Button("Undo", id="undo", pick=Pickable("backspace", "Take back the last step."))


class _Shown(NamedTuple):
    """What a scene draws: a view, the dice `left` to play, and the mover's `marks` by point."""

    view: View
    left: tuple[int, ...]
    marks: Mapping[int, Mark] | None = None


def scene(stage: BackgammonStage) -> Picture:
    view = stage.view
    if not stage.legal:
        return Picture(_still_table(stage, view), "" if stage.over else _waiting(stage))
    if view.phase is not Phase.PLAY:
        buttons, prompt = _before_the_play(stage)
        return Picture(_table(stage, _Shown(view, ()), buttons), prompt)
    turn, chosen = progress(stage)
    marks: dict[int, Mark] = {step.start: "highlight" for step in turn.choices()}
    if chosen is not None:
        marks = dict.fromkeys(destinations(turn, chosen), "target")
        marks[chosen] = "chosen"
    shown = _Shown(with_checkers(view, by_seat(turn.position, turn.seat)), turn.left, marks)
    buttons, prompt = _during_the_play(turn, chosen)
    return Picture(_table(stage, shown, buttons), prompt)


def _still_table(
    stage: BackgammonStage, view: View, left: tuple[int, ...] | None = None
) -> AnyWidget:
    """The table with nothing to pick."""
    if left is None:
        left = begin(view).left if view.phase is Phase.PLAY else ()
    return _table(stage, _Shown(view, left), [])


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


def _table(stage: BackgammonStage, shown: _Shown, buttons: list[Button]) -> AnyWidget:
    view = shown.view
    middle = [_dice(shown), *_cube(view), *[Text("Crawford game", "notice")] * view.crawford]
    beside = [_player(stage, view, BLACK), *middle, _player(stage, view, WHITE)]
    stacks = [stack for seat in (BLACK, WHITE) for stack in _board_edge(shown, seat)]
    board = Board([*stacks, *beside], id="board", words=_board_words(stage, shown))
    return Column([board, Row(buttons)], id="table")


def _board_edge(shown: _Shown, seat: int) -> list[Stack]:
    """The stacks from left to right, along the edge where that seat bears off."""
    view = shown.view
    left, right = ([_point(shown, name) for name in half] for half in board.EDGES[seat])
    bar = Stack(view.checkers[seat][BAR - 1], SHADES[seat], "bar", label="bar")
    tray = Stack(view.off[seat], SHADES[seat], "tray", label="off")
    bar.id, tray.id = place_id(seat, BAR), place_id(seat, OFF)
    if seat == view.seat:
        _make_pickable(bar, shown, BAR, BAR_KEY)
        _make_pickable(tray, shown, OFF, OFF_KEY)
    stacks = [*left, bar, *right, tray]
    return [replace(stack, grows="down") for stack in stacks] if seat == BLACK else stacks


def _point(shown: _Shown, name: str) -> Stack:
    view = shown.view
    seat, count = board.holder(view.checkers, name)
    stack = Stack(count, SHADES[seat], "point", label=name, id=name)
    if view.seat is not None:
        stack.number = point_at(view.seat, name)
        _make_pickable(stack, shown, stack.number, name)
    return stack


def _make_pickable(stack: Stack, shown: _Shown, point: int, key: str) -> None:
    """Lets the mover pick a place, even a wrong one, so that they can be told why it is wrong."""
    if shown.marks is not None:
        stack.mark = shown.marks.get(point)
        stack.pick = Pickable(key, futile=stack.mark in (None, "chosen"))
        if stack.mark:
            stack.words = stack.label if point in (BAR, OFF) else f"point {point}"


def _player(stage: BackgammonStage, view: View, seat: int) -> Seat:
    if view.phase is Phase.OPENING:
        active = not view.dice[seat]
    else:
        active = (seat == view.on_roll) != (view.phase is Phase.DOUBLED)
    side = Text(f"{board.SIGNS[seat]} {SIDE_NAMES[seat]}, {view.pips[seat]} pips", wrap=False)
    return Seat(
        [side],
        stage.names[seat],
        badges=[f"{view.score[seat]}/{view.match}"] * (view.match > 1),
        active=active and not stage.over,
        own=seat == view.seat,
    )


def _dice(shown: _Shown) -> Row:
    view, left = shown.view, shown.left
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
    value, place = _cube_value_and_place(view)
    return [Die(value, numeral=True), Text(place, "quiet", wrap=False)]


def _cube_value_and_place(view: View) -> tuple[int, str]:
    assert view.cube
    if view.phase is Phase.DOUBLED:
        return 2 * view.cube, "Cube on offer"
    if view.cube_owner is None:
        return view.cube, "Cube in the middle"
    return view.cube, f"{SIDE_NAMES[view.cube_owner]}'s cube"


def _board_words(stage: BackgammonStage, shown: _Shown) -> str:
    view = shown.view
    lines = [board.draw(view.checkers)]
    for seat, name in enumerate(stage.names):
        who = f"{name} ({'you, ' * (seat == view.seat)}{board.SIGNS[seat]})"
        score = f" Score {view.score[seat]} of {view.match}." * (view.match > 1)
        lines.append(
            f"{who}: {board.describe_side(view.checkers, seat)} {view.pips[seat]} pips.{score}"
        )
    if view.crawford:
        lines.append("Crawford game: no doubling.")
    elif view.cube is not None:
        lines.append("{1}: {0}.".format(*_cube_value_and_place(view)))
    if view.phase is Phase.PLAY:
        lines.append("{}'s dice: {} and {}.".format(SIDE_NAMES[view.on_roll], *view.dice))
    return "\n".join(lines)


# Motions. Each shows the table as it then stood.

_DIE_SECONDS = 0.15
_STEP_SECONDS = 0.4
_READING_SECONDS = 1.0
_GAME_END_SECONDS = 2.5
_UNROLLED = (0, 0)


def motions(stage: BackgammonStage, index: int) -> list[Motion]:
    if stage.before is None:
        return []
    event = stage.fresh[index]
    before = reduce(_view_after, stage.fresh[:index], stage.before)
    after = _view_after(before, event)
    match event:
        case rules.OpeningRolled(seat):
            return _roll_motions(stage, before, after, [seat])
        case rules.Rolled(opening=False):
            return _roll_motions(stage, before, after, [0, 1])
        case rules.Tied() | rules.Rolled():
            return [_hold(stage, before, _READING_SECONDS)]
        case rules.Skipped() if event.seat != stage.seat:
            return [_hold(stage, before, _READING_SECONDS)]
        case rules.Played() if event.seat != stage.seat:
            return list(_play_motions(stage, before, event))
        case rules.GameWon() if not stage.over:
            return [_hold(stage, after, _GAME_END_SECONDS)]
    return []


def _view_after(view: View, event: Event) -> View:
    match event:
        case rules.GameStarted(score=score, crawford=crawford):
            view = replace(view, cube=view.cube and 1, cube_owner=None, dice=_UNROLLED)
            view = replace(view, phase=Phase.OPENING, score=score, crawford=crawford)
            return _with_position(view, Position.from_id(event.position), BLACK)
        case rules.OpeningRolled(seat, die):
            return replace(view, dice=(die, view.dice[1]) if seat == BLACK else (view.dice[0], die))
        case rules.Tied():
            return replace(view, dice=_UNROLLED)
        case rules.Rolled(seat, dice):
            position = Position.from_id(view.position)
            view = _with_position(
                view, position if seat == view.on_roll else position.flipped(), seat
            )
            return replace(view, phase=Phase.PLAY, dice=dice)
        case rules.Played() | rules.Skipped():
            steps = event.steps if isinstance(event, rules.Played) else ()
            view = _with_position(view, begin(view).take(steps).position.flipped(), 1 - event.seat)
            return replace(view, phase=Phase.ROLL, dice=_UNROLLED)
        case rules.Doubled():
            return replace(view, phase=Phase.DOUBLED)
        case rules.Took(seat, cube):
            return replace(view, phase=Phase.ROLL, cube=cube, cube_owner=seat)
        case rules.GameWon(score=score):
            return replace(view, phase=Phase.OVER, dice=_UNROLLED, score=score)
    return view


def _with_position(view: View, position: Position, on_roll: int) -> View:
    view = replace(view, position=position.id, on_roll=on_roll)
    return with_checkers(view, by_seat(position, on_roll))


def _hold(stage: BackgammonStage, view: View, seconds: float) -> Motion:
    return Motion("hold", seconds=seconds, stand_ins=[_still_table(stage, view)])


def _roll_motions(
    stage: BackgammonStage, before: View, after: View, dice: list[int]
) -> list[Motion]:
    """The motions of a roll: the dice turn over one by one."""
    steps, shown = [], list(before.dice)
    for index in dice:
        table = _still_table(
            stage, replace(after, dice=(shown[0], shown[1])), left=(*after.dice, 0) * 2
        )
        steps.append(Motion("flip", target=f"die-{index}", seconds=_DIE_SECONDS, stand_ins=[table]))
        shown[index] = after.dice[index]
    return steps


def _play_motions(stage: BackgammonStage, view: View, played: rules.Played) -> Iterator[Motion]:
    """The motions of a play, checker by checker. One that is in the air stands on no point."""
    seat, turn = played.seat, begin(view)

    def flight(mover: int, start: int, end: int, lifted: int) -> Motion:
        sides = [list(side) for side in by_seat(turn.position, seat)]
        sides[mover][lifted - 1] -= 1
        checkers = tuple(sides[0]), tuple(sides[1])
        standing = with_checkers(view, by_seat(turn.position, seat))
        table = _still_table(stage, replace(standing, checkers=checkers), turn.left)
        source, target = place_id(mover, start), place_id(mover, end)
        return Motion("move", source, target, Stack(1, SHADES[mover]), _STEP_SECONDS, [table])

    for (start, end), hit in zip(played.steps, played.hits, strict=True):
        yield flight(seat, start, end, lifted=start)
        turn = turn.step(start, end)
        if hit:
            yield flight(1 - seat, BAR - end, BAR, lifted=BAR)


# The log

_LEGEND = "A play is told in its player's own numbers, and then in letters."
_SIZES = {1: "the game", 2: "a gammon", 3: "a backgammon"}


def narrate(event: rules.BackgammonEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    match event:
        case rules.GameStarted():
            legend = [Line(_LEGEND, "quiet")] * (event.number == 1)
            return [Line(_tell_start(event, names), "strong"), *legend]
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
            return [
                Line(f"{names[player]} {_tell_play(event)}.", "notice" if was_hit else "normal")
            ]
        case rules.Skipped(player):
            return [Line(f"{names[player]} has no legal move, and skips.")]
        case rules.Doubled(player, to):
            return [Line(f"{names[player]} doubles to {to}.", "notice")]
        case rules.Took(player, cube):
            return [Line(f"{names[player]} takes, and owns the cube at {cube}.")]
        case rules.Dropped(player):
            return [Line(f"{names[player]} drops.")]
        case rules.Resigned(player):
            return [Line(f"{names[player]} resigns the game.")]
        case rules.GameWon(player, size=size, points=points):
            # In a match to one point, a gammon counts for no more than a game.
            won = _SIZES[1 if points % size else size]
            text = f"{names[player]} wins {won}: {points} point{'s' * (points != 1)}."
            return [Line(text, "good" if seat == player else "strong")]
    return []  # The room gives the final standings.


def _tell_start(event: rules.GameStarted, names: Sequence[str]) -> str:
    sides = f"{names[0]} is Black (o), and {names[1]} is White (●)."
    if event.number == 1:
        return f"A match to {event.match} points. {sides}" if event.match > 1 else sides
    score = ", ".join(f"{name} {points}" for name, points in zip(names, event.score, strict=True))
    crawford = " Crawford game: no doubling." * event.crawford
    return f"Game {event.number}. {score}, playing to {event.match}.{crawford}"


def _tell_play(event: rules.Played) -> str:
    letters, hits = in_letters(event.seat, event.steps), sum(event.hits)
    hitting = "" if not hits else " and hits" if hits == 1 else f" and hits {hits} checkers"
    return f"plays {write_play(event.steps, event.hits)} ({letters}){hitting}"


def resign_warning(stage: BackgammonStage, version: int) -> str:
    view = stage.view
    assert view.seat is not None
    winner, size = 1 - view.seat, rules.resigned_size(view, version)
    points = rules.points_for(size, view.cube or 1, view.match)
    cost = f"{points} point{'s' * (points != 1)}"
    if view.score[winner] + points >= view.match:
        cost = f"{cost} and the match" if view.match > 1 else "the game"
    return f"This gives {stage.names[winner]} {cost}."
