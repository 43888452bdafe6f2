"""A person's picks and typed words, as an action or as a play that is still being put together."""

from typing import NamedTuple

from cardd.core.game import Draft, Picked, RefusalError, Stage
from cardd.core.games.backgammon.actions import (
    DOUBLE,
    DROP,
    ROLL,
    SKIP,
    TAKE,
    BackgammonAction,
    Play,
    Steps,
)
from cardd.core.games.backgammon.board import BAR, HOME, LETTERS, OFF, point_at
from cardd.core.games.backgammon.reading import read_play, travel, why_stuck
from cardd.core.games.backgammon.state import Phase, View
from cardd.core.games.backgammon.turn import STILL_A_MOVE, Turn
from cardd.core.movegen import Position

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


class Unfinished(NamedTuple):
    """A draft: the steps so far, and the point picked for the next."""

    steps: Steps = ()
    chosen: int | None = None


def progress(stage: BackgammonStage) -> tuple[Turn, int | None]:
    """The turn so far and the point picked. A checker on the bar needs no picking."""
    steps, chosen = stage.draft or Unfinished()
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
            return Draft(Unfinished(turn.steps))
        case "undo":
            if not turn.steps:
                raise RefusalError("You have no step to undo.")
            return Draft(Unfinished(turn.steps[:-1]))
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


def _pick(turn: Turn, chosen: int | None, point: int) -> Unfinished:
    if not turn.choices():
        raise RefusalError(_COMPLETE)
    if point == chosen:
        return Unfinished(turn.steps)
    if chosen is None:
        return Unfinished(turn.steps, _start(turn, point))
    try:
        return Unfinished(travel(turn, [(chosen, point)]).steps)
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
    """A whole play is made at once, in place of any draft. A part of one is added to the draft."""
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
        return Draft(Unfinished(after.steps))
    return Play(after.steps)
