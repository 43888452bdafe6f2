"""Making a move: by picks, by typed words, or by a player's preferences."""

from typing import Annotated, NamedTuple

from msgspec import Meta

from cardd.core.game import Draft, Picked, Record, RefusalError, Sight, Stage
from cardd.core.games.backgammon.analysis import has_cube_decision, situation_of
from cardd.core.games.backgammon.board import (
    BAR,
    HOME,
    LETTERS,
    OFF,
    in_contact,
    point_at,
)
from cardd.core.games.backgammon.formats.notation import (
    read_play,
    take_legs,
    why_stuck,
)
from cardd.core.games.backgammon.retrace import begin
from cardd.core.games.backgammon.rules import (
    ACCEPT,
    BEAVER,
    DOUBLE,
    DROP,
    REFUSE,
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
from cardd.core.movegen import Position, legal_plays

BackgammonStage = Stage[View, BackgammonAction]

BAR_KEY, OFF_KEY = "=", "0"

# The buttons have these words as their ids.
_ACTIONS: dict[str, BackgammonAction] = {
    "roll": ROLL,
    "double": DOUBLE,
    "take": TAKE,
    "drop": DROP,
    "beaver": BEAVER,
    "accept": ACCEPT,
    "refuse": REFUSE,
}
_SYNONYMS = {BAR_KEY: "bar", OFF_KEY: "off", "done": "confirm", "ok": "confirm"}
_PLACES = frozenset({*LETTERS, "bar", "off"})
_NUMBERS = frozenset(map(str, range(1, BAR)))
_COMPLETE = "Your play is complete: confirm it, or undo a step."
_NO_MOVE = "You have no legal move with this roll, so skip."


class Preferences(Record, frozen=True):
    """What is done for a player, and how they like the board."""

    roll: Annotated[
        bool, Meta(title="Roll for me", description="Whenever there is no cube decision.")
    ] = False
    forced: Annotated[
        bool, Meta(title="Forced plays", description="Make my only legal play, or skip, for me.")
    ] = False
    bear_off: Annotated[
        bool,
        Meta(title="Plain bear-offs", description="Bear off for me in a race, if every die can."),
    ] = False
    turned: Annotated[bool, Meta(title="Turn the board", description="Put my home at the top.")] = (
        False
    )
    mirrored: Annotated[
        bool, Meta(title="Mirror the board", description="Put the homes on the left.")
    ] = False
    letters: Annotated[
        bool, Meta(description="Tell plays in letters too, and not in standard notation alone.")
    ] = True


def automatic_action(
    sight: Sight[View, BackgammonAction], liked: Preferences
) -> BackgammonAction | None:
    view = sight.view
    if view.offer or view.phase is Phase.DOUBLED:
        return None
    if view.phase is Phase.PLAY:
        return automatic_play(view, liked)
    may_double = DOUBLE in sight.legal and has_cube_decision(situation_of(view))
    return ROLL if liked.roll and not may_double else None


def automatic_play(view: View, liked: Preferences) -> BackgammonAction | None:
    plays = legal_plays(Position.from_id(view.position), *view.dice)
    if liked.forced and len(plays) < 2:
        return Play(plays[0].steps) if plays else SKIP
    if liked.bear_off and not in_contact(*view.checkers):
        plain = (play for play in plays if all(end == OFF for _, end in play.steps))
        return next((Play(play.steps) for play in plain), None)
    return None


class PartialPlay(NamedTuple):
    """A draft: the steps so far, and the point picked for the next."""

    steps: Steps = ()
    chosen: int | None = None


def progress(stage: BackgammonStage) -> tuple[Turn, int | None]:
    """The turn so far and the point picked. A checker on the bar needs no picking."""
    steps, chosen = stage.draft or PartialPlay()
    turn = begin(stage.view).take(steps)
    return turn, BAR if turn.position.mover[BAR - 1] and turn.choices() else chosen


def parse(stage: BackgammonStage, entry: Picked | str) -> BackgammonAction | Draft | None:
    # The id of a bar or a tray ends in its seat.
    words = entry.widget.partition("-")[0] if isinstance(entry, Picked) else entry.strip().lower()
    words = _SYNONYMS.get(words, words)
    if words in _ACTIONS:
        return _ACTIONS[words]
    if stage.view.offer:
        return None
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
    if words in _PLACES or words in _NUMBERS:
        point = int(words) if words in _NUMBERS else point_at(turn.seat, words)
        return Draft(_pick(turn, chosen, point))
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
        if chosen != BAR and any(step.start == point for step in turn.choices()):
            return PartialPlay(turn.steps, point)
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
