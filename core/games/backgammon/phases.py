"""The rules: one function for each phase. Dice come from a function, so records can be replayed."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardd.core.game import RefusalError
from cardd.core.games.backgammon import events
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
from cardd.core.games.backgammon.board import BLACK, loss_size
from cardd.core.games.backgammon.events import BackgammonEvent
from cardd.core.games.backgammon.options import Options
from cardd.core.games.backgammon.resignation import worst_loss, worst_loss_in_version_1
from cardd.core.games.backgammon.state import HIGHEST_CUBE, Phase, State, View, view_of
from cardd.core.games.backgammon.turn import STILL_A_MOVE, Turn
from cardd.core.kernels.backgammon.movegen_kernel import each_steps, find_steps
from cardd.core.movegen import Position, legal_plays

VERSION = 2

# Looking up an enum's member is slow, and these are asked for on every move.
_ROLL, _PLAY, _OVER = Phase.ROLL, Phase.PLAY, Phase.OVER
_FOR_THE_MOVER = frozenset({_ROLL, _PLAY})

Die = Callable[[], int]
Outcome = tuple[State, list[BackgammonEvent]]


def new_game(
    options: Options, number: int = 1, score: tuple[int, int] = (0, 0), crawford: bool = False
) -> Outcome:
    """A Position ID says who is on roll, so a game from one has no opening."""
    position = options.start_position().id
    phase = Phase.ROLL if options.position else Phase.OPENING
    state = State(options, phase, position, game=number, score=score, crawford=crawford)
    return state, [events.GameStarted(number, options.match, score, crawford, position)]


def deciding(state: State) -> Sequence[int]:
    if state.phase in _FOR_THE_MOVER:
        return (state.on_roll,)
    if state.phase is Phase.OPENING:
        return [seat for seat, die in enumerate(state.dice) if not die]
    return (1 - state.on_roll,) if state.phase is Phase.DOUBLED else ()


def legal(state: State) -> Sequence[BackgammonAction]:
    if state.phase is _PLAY:
        first, second = state.dice
        plays = legal_plays(Position.from_id(state.position), first, second)
        return each_steps(plays, Play) or [SKIP]
    if state.phase is _ROLL:
        return (ROLL, DOUBLE) if state.may_double else (ROLL,)
    return (TAKE, DROP) if state.phase is Phase.DOUBLED else (ROLL,)


def is_over(state: State) -> bool:
    return state.phase is _OVER


def apply(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    """A deciding seat's action."""
    return _PHASES[state.phase](state, seat, action, die)


def resign(state: State, seat: int, version: int = VERSION) -> Outcome:
    size = resigned_size(view_of(state, seat), version)
    return win(state, 1 - seat, "resigned", size, events.Resigned(seat))


def resigned_size(view: View, version: int) -> int:
    """What the viewer would concede by resigning: 1, 2 for a gammon or 3 for a backgammon."""
    assert view.seat is not None
    loser, winner = view.checkers[view.seat], view.checkers[1 - view.seat]
    if version == 1:
        return worst_loss_in_version_1(loser, winner)
    dice = view.dice if view.phase is _PLAY else None
    return worst_loss(loser, winner, view.seat == view.on_roll, dice)


def points_for(size: int, cube: int, match: int) -> int:
    """In a match to one point, a gammon counts for no more than a game."""
    return cube * (size if match > 1 else 1)


def win(state: State, seat: int, how: events.Ending, size: int, cause: BackgammonEvent) -> Outcome:
    """Scores a game, and begins the next unless the match is won."""
    length = state.options.match
    points = points_for(size, state.cube, length)
    black, white = state.score
    score = (black + points, white) if seat == BLACK else (black, white + points)
    last = Position.from_id(state.position)
    last_id = (last if state.on_roll == BLACK else last.flipped()).id
    told = [cause, events.GameWon(seat, how, size, points, score, last_id)]
    if score[seat] >= length:
        over = replace(state, phase=Phase.OVER, dice=(0, 0), score=score)
        return over, [*told, events.MatchWon(seat)]
    crawford = max(state.score) < length - 1 == score[seat]
    following, started = new_game(state.options, state.game + 1, score, crawford)
    return following, told + started


def _opening(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action != ROLL:
        raise RefusalError("Roll one die first, to see who starts.")
    own, other = die(), state.dice[1 - seat]
    dice = (own, other) if seat == BLACK else (other, own)
    told: list[BackgammonEvent] = [events.OpeningRolled(seat, own)]
    if not other:
        return replace(state, dice=dice), told
    if own == other:
        return replace(state, dice=(0, 0)), [*told, events.Tied(own)]
    starter, dice = dice.index(max(dice)), (max(dice), min(dice))
    told.append(events.Rolled(starter, dice, opening=True))
    return replace(state, phase=_PLAY, on_roll=starter, dice=dice), told


def _roll(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action == ROLL:
        dice = die(), die()
        return replace(state, phase=_PLAY, dice=dice), [events.Rolled(seat, dice, False)]
    if action != DOUBLE:
        raise RefusalError("Roll the dice first.")
    if not state.may_double:
        raise RefusalError(_why_no_double(state))
    return replace(state, phase=Phase.DOUBLED), [events.Doubled(seat, 2 * state.cube)]


def _why_no_double(state: State) -> str:
    if not state.options.cube:
        return "This table plays without the cube."
    if state.crawford:
        return "Nobody may double in the Crawford game."
    if state.cube >= HIGHEST_CUBE:
        return f"The cube goes no higher than {HIGHEST_CUBE:,}."
    return "Your opponent owns the cube."


def _play(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    position, dice = Position.from_id(state.position), state.dice
    plays = legal_plays(position, dice[0], dice[1])
    told: BackgammonEvent
    if isinstance(action, Play):
        steps = action.steps
        if listed := find_steps(plays, steps):
            position, hits = listed
        else:
            _, position, _, steps, hits = _step_by_step(Turn.begin(seat, position, dice), steps)
        told = events.Played(seat, dice, steps, hits, state.position)
    elif action == SKIP:
        if plays:
            raise RefusalError(STILL_A_MOVE)
        told = events.Skipped(seat, dice)
    elif action == DOUBLE:
        raise RefusalError("You can double only before you roll.")
    else:
        raise RefusalError("You have rolled: now play your dice.")

    if not any(position.mover):
        final = replace(state, position=position.id)
        return win(final, seat, "borne_off", loss_size(position.opponent), told)
    passed = position.flipped().id
    return replace(state, phase=_ROLL, position=passed, on_roll=1 - seat, dice=(0, 0)), [told]


def _step_by_step(turn: Turn, steps: Steps) -> Turn:
    """For a play in another order than `legal` lists, and to say what is wrong with a bad one."""
    if not turn.choices():
        raise RefusalError("You have no legal move with this roll, so skip.")
    turn = turn.take(steps)
    turn.check_complete()
    return turn


def _doubled(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action == DROP:
        return win(state, 1 - seat, "dropped", 1, events.Dropped(seat))
    if action != TAKE:
        raise RefusalError("You have been doubled: take or drop.")
    cube = 2 * state.cube
    return replace(state, phase=_ROLL, cube=cube, cube_owner=seat), [events.Took(seat, cube)]


_PHASES = {Phase.OPENING: _opening, Phase.ROLL: _roll, Phase.PLAY: _play, Phase.DOUBLED: _doubled}
