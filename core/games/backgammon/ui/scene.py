"""The table as it is drawn, and its prompt."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import Picture
from cardd.core.games.backgammon import board, rules
from cardd.core.games.backgammon.board import (
    BAR,
    BLACK,
    OFF,
    SIDE_NAMES,
    WHITE,
    Checkers,
    by_seat,
    letter,
    point_at,
)
from cardd.core.games.backgammon.formats.notation import (
    destinations,
    read_play,
    write_play,
)
from cardd.core.games.backgammon.retrace import begin, with_checkers
from cardd.core.games.backgammon.rules import (
    BEAVER,
    DOUBLE,
    Phase,
    Turn,
    View,
)
from cardd.core.games.backgammon.ui.entry import (
    BAR_KEY,
    OFF_KEY,
    BackgammonStage,
    Preferences,
    progress,
)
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
from cardd.protocol.text import counted

SHADES: tuple[Shade, Shade] = ("dark", "light")

_POSITIONS_KEPT = 1024

OFFERS = {1: "a single game", 2: "a gammon"}

_ROLL = Button("Roll", "strong", id="roll", pick=Pickable("enter"))
_DOUBLE = Button("Double", id="double", pick=Pickable("+", "Offer to play for twice as much."))
_TAKE = Button("Take", "good", id="take", pick=Pickable("y", "Play on, and own the cube."))
_DROP = Button("Drop", "bad", id="drop", pick=Pickable("-", "Give up this game."))
_BEAVER = Button("Beaver", id="beaver", pick=Pickable("+", "Double again, and own the cube."))
_ACCEPT = Button("Accept", "good", id="accept", pick=Pickable("y", "Win the game for that."))
_REFUSE = Button("Refuse", id="refuse", pick=Pickable("-", "Play on."))
_SKIP = Button("Skip", "strong", id="skip", pick=Pickable("enter"))
_CONFIRM = Button("Confirm", "strong", id="confirm", pick=Pickable("enter"))
_BACK = Button("Back", id="back", pick=Pickable("backspace", "Pick another checker."))
_UNDO = Button("Undo", id="undo", pick=Pickable("backspace", "Take back the last step."))


class _Shown(NamedTuple):
    """What a scene draws: a view, with the dice `left` to play.

    The points have the numbers of the seat `numbered`, and so do `marks`.
    """

    view: View
    liked: Preferences
    left: tuple[int, ...]
    numbered: int
    marks: Mapping[int, Mark]
    is_moving: bool = False


def scene(stage: BackgammonStage, liked: Preferences) -> Picture:
    view = stage.view
    if not stage.legal:
        return Picture(still_table(stage, liked, view), "" if stage.over else _waiting(stage))
    if view.phase is not Phase.PLAY or view.offer:
        buttons, prompt = _question(stage)
        return Picture(_table(stage, _at_rest(view, liked), buttons), prompt)
    turn, chosen = progress(stage)
    # Once a checker is chosen, the others can still be picked, but the cursor passes them by.
    movable: Mark = "highlight" if chosen is None else "dim"
    marks = {step.start: movable for step in turn.choices()}
    if chosen is not None:
        marks |= dict.fromkeys(destinations(turn, chosen), "target")
        marks[chosen] = "chosen"
    moved = with_checkers(view, by_seat(turn.position, turn.seat))
    buttons, prompt = _during_the_play(turn, chosen)
    shown = _Shown(moved, liked, turn.left, turn.seat, marks, is_moving=True)
    return Picture(_table(stage, shown, buttons), prompt)


def still_table(
    stage: BackgammonStage, liked: Preferences, view: View, left: tuple[int, ...] | None = None
) -> AnyWidget:
    """The table with nothing to pick."""
    shown = _at_rest(view, liked)
    return _table(stage, shown if left is None else shown._replace(left=left), [])


def show_choice(stage: BackgammonStage, liked: Preferences, words: str) -> AnyWidget:
    """The board in the deciding player's numbers, marked where a play would start and end."""
    view, marks = stage.view, dict[int, Mark]()
    if view.phase is Phase.PLAY:
        steps = read_play(begin(view), words.rpartition(":")[2], recorded=True).steps
        marks = {start: "chosen" for start, _ in steps}
        for _, end in steps:
            marks[end] = "target"
    shown = _at_rest(view, liked)._replace(numbered=rules.decider(view), marks=marks)
    return _board(stage, shown)


def _at_rest(view: View, liked: Preferences) -> _Shown:
    left = begin(view).left if view.phase is Phase.PLAY else ()
    return _Shown(view, liked, left, _own_seat(view), {})


def _own_seat(view: View) -> int:
    """The viewer's seat. Spectators look over White's shoulder."""
    return WHITE if view.seat is None else view.seat


def place_id(seat: int, point: int) -> str:
    return f"{letter(seat, point)}-{seat}" if point in (BAR, OFF) else letter(seat, point)


def _waiting(stage: BackgammonStage) -> str:
    view, names = stage.view, stage.names
    if view.phase is Phase.OPENING:
        late = [name for name, die in zip(names, view.dice, strict=True) if not die]
        return f"Waiting for {' and '.join(late)} to roll."
    if view.offer or view.phase is Phase.DOUBLED:
        answers = "accept or refuse" if view.offer else "take or drop"
        return f"Waiting for {names[rules.decider(view)]} to {answers}."
    return f"Waiting for {names[view.on_roll]} to {view.phase}."


def _question(stage: BackgammonStage) -> tuple[list[Button], str]:
    """The buttons and the prompt for any decision but a play."""
    view, stake = stage.view, stage.view.cube or 1
    if view.phase is Phase.OPENING:
        return [_ROLL], "Roll one die. The higher starts."
    other = stage.names[1 - rules.decider(view)]
    if view.offer:
        points = counted(rules.points_for(view.offer, view), "point")
        return [_ACCEPT, _REFUSE], f"{other} offers to resign {OFFERS[view.offer]}: {points}."
    if view.phase is Phase.DOUBLED:
        offer = f"{other} {'beavers' if view.beavered else 'doubles'}."
        answers = [_TAKE, _DROP, *[_BEAVER] * (BEAVER in stage.legal)]
        return answers, f"{offer} Take and play for {2 * stake}, or drop and lose {stake}."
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
    names = ", ".join(str(end or "off") for end in ends)
    if chosen == BAR:
        return undo, f"{rolls} Enter from the bar: {names}."
    return [_BACK], f"{rolls} Move from {chosen} to: {names}."


def _table(stage: BackgammonStage, shown: _Shown, buttons: list[Button]) -> AnyWidget:
    return Column([_board(stage, shown), Row(buttons)], id="table")


def _board(stage: BackgammonStage, shown: _Shown) -> Board:
    view, near = shown.view, _own_seat(shown.view) ^ shown.liked.turned
    middle = [_dice(shown), *_cube(view), *[Text("Crawford game", "notice")] * view.crawford]
    beside = [_player(stage, view, 1 - near), *middle, _player(stage, view, near)]
    numbered, mirrored, marks = shown.numbered, shown.liked.mirrored, shown.marks
    stacks = list(_stacks(view.checkers, view.off, near, numbered, mirrored, shown.is_moving))
    for point, mark in marks.items():
        at = _places(near, numbered, mirrored)[point]
        stacks[at] = _marked(stacks[at], point, mark)
    return Board([*stacks, *beside], id="board", words=_board_words(stage, view))


# A position is drawn for each seat, pick and motion, and shares most stacks with the next one. So
# they are cached, and must not be changed.


@lru_cache(_POSITIONS_KEPT)
def _stacks(
    checkers: Checkers,
    off: tuple[int, int],
    near: int,
    numbered: int,
    mirrored: bool,
    is_moving: bool,
) -> list[Stack]:
    stacks, (black, white) = [], checkers
    for seat, point, far in _layout(near, mirrored):
        if point in (OFF, BAR):
            holder, count = seat, checkers[seat][BAR - 1] if point else off[seat]
        elif count := white[24 - point]:
            holder = WHITE
        else:
            holder, count = BLACK, black[point - 1]
        stacks.append(_stack(seat, point, far, holder, count, numbered, is_moving))
    return stacks


@cache
def _layout(near: int, mirrored: bool) -> list[tuple[int, int, bool]]:
    """The places along the far edge and then the near one, from left to right.

    Each is a seat, its point, and whether it is far. The lettered points count as Black's.
    """
    layout = []
    for seat in (1 - near, near):
        outer, home = ([(BLACK, point_at(BLACK, n)) for n in half] for half in board.EDGES[seat])
        edge = [(*place, seat != near) for place in (*outer, (seat, BAR), *home, (seat, OFF))]
        layout += edge[::-1] if mirrored else edge
    return layout


@cache
def _places(near: int, numbered: int, mirrored: bool) -> dict[int, int]:
    """Where in the layout each of that seat's points is."""
    ids = [place_id(seat, point) for seat, point, _ in _layout(near, mirrored)]
    return {point: ids.index(place_id(numbered, point)) for point in range(BAR + 1)}


@cache
def _stack(
    seat: int, point: int, far: bool, holder: int, count: int, numbered: int, is_moving: bool
) -> Stack:
    """An unmarked place. The mover can pick even a wrong one, and is then told why it is wrong."""
    name, key = letter(seat, point), {BAR: BAR_KEY, OFF: OFF_KEY}.get(point)
    stack = Stack(count, SHADES[holder], grows="down" if far else "up", label=name)
    stack.id = place_id(seat, point)
    if key:
        stack.place = "bar" if point == BAR else "tray"
    else:
        stack.number = point_at(numbered, name)
    if is_moving and (seat == numbered or not key):
        stack.pick = Pickable(key or name, futile=True)
    return stack


def _marked(stack: Stack, point: int, mark: Mark) -> Stack:
    if not stack.pick:
        return replace(stack, mark=mark)
    pick = Pickable(stack.pick.key, futile=mark not in ("highlight", "target"))
    words = stack.label if point in (BAR, OFF) else f"point {point}"
    return replace(stack, mark=mark, pick=pick, words=words)


def _player(stage: BackgammonStage, view: View, seat: int) -> Seat:
    opening = view.phase is Phase.OPENING
    active = not view.dice[seat] if opening else seat == rules.decider(view)
    count = counted(view.pips[seat], "pip")
    side = Text(f"{board.SIGNS[seat]} {SIDE_NAMES[seat]}, {count}", wrap=False, touch=count)
    score = f"{view.score[seat]}/{view.match}" if view.match else str(view.score[seat])
    return Seat(
        [side],
        stage.names[seat],
        badges=[score] * (view.match != 1),
        active=active and not stage.over,
        own=seat == view.seat,
        shade=SHADES[seat],
    )


def _dice(shown: _Shown) -> Row:
    view = shown.view
    return _dice_row(view.dice, view.on_roll if view.phase is Phase.PLAY else None, shown.left)


@lru_cache(_POSITIONS_KEPT)
def _dice_row(values: tuple[int, int], mover: int | None, left: tuple[int, ...]) -> Row:
    first, second = values
    if mover is None:
        dice = [Die(value, shade) for value, shade in zip(values, SHADES, strict=True)]
    else:
        # Of a double, each die stands for two steps.
        unused = (len(left) > 2, bool(left)) if first == second else (first in left, second in left)
        shade = SHADES[mover]
        dice = [Die(value, shade, not free) for value, free in zip(values, unused, strict=True)]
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


def _board_words(stage: BackgammonStage, view: View) -> str:
    drawing, *sides = _position_words(view.checkers)
    lines = [drawing]
    for seat, name in enumerate(stage.names):
        who = f"{name} ({'you, ' * (seat == view.seat)}{board.SIGNS[seat]})"
        side = f"{sides[seat]} {counted(view.pips[seat], 'pip')}."
        score = f" Score {view.score[seat]}{f' of {view.match}' * (view.match > 1)}."
        lines.append(f"{who}: {side}{score * (view.match != 1)}")
    if view.crawford:
        lines.append("Crawford game: no doubling.")
    elif view.cube is not None:
        lines.append("{1}: {0}.".format(*_cube_value_and_place(view)))
    if view.phase is Phase.PLAY:
        lines.append("{}'s dice: {} and {}.".format(SIDE_NAMES[view.on_roll], *view.dice))
    return "\n".join(lines)


@lru_cache(_POSITIONS_KEPT)
def _position_words(checkers: Checkers) -> tuple[str, str, str]:
    black, white = (board.describe_side(checkers, seat) for seat in (BLACK, WHITE))
    return board.draw(checkers), black, white
