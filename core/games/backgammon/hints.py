"""Hints during a game, and the review after it. Both weigh every choice for the match score.

A choice's equity is on a scale where winning the game at the cube's present value is 1, and losing
it is -1, so that costs compare between scores.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.game import Event, Verdict
from cardd.core.games.backgammon import cube, rules
from cardd.core.games.backgammon.bots import is_last_roll
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.formats.notation import in_letters, write_play
from cardd.core.games.backgammon.rules import (
    LONGEST_MATCH,
    Options,
    Phase,
    State,
    Steps,
    Turn,
    View,
    view_of,
)
from cardd.core.kernels.backgammon.bgeval_kernel import chances, rank
from cardd.core.movegen import Position
from cardd.protocol.scene import Line

_DEEPEST = 2
_CHOICES_IN_A_HINT = 3
# A smaller loss is within the evaluator's own error, and not worth a deeper search.
_LEAST_COST = 0.02
_DOUBLE, _NO_DOUBLE, _TAKE, _DROP = "double", "no double", "take", "drop"


class _Choice(NamedTuple):
    """A play or a cube action. `outcome` is the position after it, or the action's words."""

    outcome: Position | str
    equity: float
    steps: Steps = ()


def hint(view: View) -> list[Line]:
    """The best choice and the cost of the next, for a seat with several legal actions."""
    best, *others = _choices(view, _DEEPEST)[:_CHOICES_IN_A_HINT]
    letters = f" ({in_letters(view.on_roll, best.steps)})" if best.steps else ""
    lines = [Line(f"Hint: {_words(view, best)}{letters}.", "good")]
    costs = []
    for other in others:
        cost = round(best.equity - other.equity, 3)
        costs.append(_words(view, other) + (f" costs {cost:.3f}" if cost else " is as good"))
    return [*lines, Line(f"Instead, {'; '.join(costs)}.", "quiet")]


def review(options: Options, events: Iterable[Event]) -> Iterator[Verdict]:
    """A verdict on each decision that had a choice. A costly one is searched more deeply."""
    for index, state, seat, made in _decisions(options, events):
        view = view_of(state, seat)
        for plies in range(_DEEPEST + 1):
            choices = _choices(view, plies)
            own = next((c for c in choices if c.outcome == made.outcome), None)
            cost = choices[0].equity - own.equity if own else 0.0
            if plies == _DEEPEST and cost and made.steps:
                # A ranking searches only the promising plays deeply.
                cost = _equity_after(view, choices[0]) - _equity_after(view, made)
            if cost < _LEAST_COST:
                cost = 0.0
                break
        if len(choices) > 1:
            roll = "{}-{}: ".format(*sorted(view.dice, reverse=True)) if made.steps else ""
            words, better = _words(view, made), _words(view, choices[0] if cost else made)
            yield Verdict(index, seat, roll + words, better, cost, _identify(state))


def _decisions(
    options: Options, told: Iterable[Event]
) -> Iterator[tuple[int, State, int, _Choice]]:
    """Each choice that was made: its event's index, the state that it was made in, and by whom."""
    state = State(options, Phase.OVER, "")
    for index, event in enumerate(told):
        match event:
            case rules.GameStarted(number, length, score, crawford, position):
                state = State(replace(options, match=length), Phase.ROLL, position, game=number)
                state = replace(state, score=score, crawford=crawford)
            case rules.Rolled(seat, dice, opening):
                if state.may_double and not opening:
                    yield index, state, seat, _Choice(_NO_DOUBLE, 0)
                state = replace(state, phase=Phase.PLAY, on_roll=seat, dice=dice)
            case rules.Played(seat) | rules.Skipped(seat):
                position_after = Position.from_id(state.position)
                if isinstance(event, rules.Played):
                    turn = Turn.begin(seat, position_after, state.dice)
                    position_after = turn.take(event.steps).position
                    yield index, state, seat, _Choice(position_after, 0, event.steps)
                state = replace(state, phase=Phase.ROLL, on_roll=1 - seat, dice=(0, 0))
                state = replace(state, position=position_after.flipped().id)
            case rules.Doubled(seat):
                yield index, state, seat, _Choice(_DOUBLE, 0)
                state = replace(state, phase=Phase.DOUBLED)
            case rules.Took(seat, value):
                yield index, state, seat, _Choice(_TAKE, 0)
                state = replace(state, phase=Phase.ROLL, cube=value, cube_owner=seat)
            # The doubler drops only after a beaver, which is not judged.
            case rules.Dropped(seat) if seat != state.on_roll:
                yield index, state, seat, _Choice(_DROP, 0)


def _choices(view: View, plies: int) -> list[_Choice]:
    """The choices in a view with their equities, the best first."""
    position, stakes = Position.from_id(view.position), _stakes(view)
    if view.phase is Phase.PLAY:
        ranking = rank(position, *view.dice, plies, cube.worth(stakes))
        return [_Choice(play.result, equity, play.steps) for play, equity in ranking]
    # After a last roll nobody uses the cube again, and the deepest search counts it exactly.
    last_roll = is_last_roll(view)
    liveliness = 0 if last_roll else cube.LIVELINESS
    odds = chances(position, _DEEPEST if last_roll else plies, cube.worth(stakes))
    lost, cashed = stakes.after(-1), stakes.after(1)
    kept, taken = cube.kept_and_taken(stakes, odds, view.cube_owner is None, liveliness)
    if view.phase is Phase.DOUBLED:
        values, sign = {_TAKE: taken, _DROP: cashed}, -1
    else:
        values, sign = {_NO_DOUBLE: kept, _DOUBLE: min(taken, cashed)}, 1
    choices = [
        _Choice(words, sign * (2 * (value - lost) / (cashed - lost) - 1))
        for words, value in values.items()
    ]
    return sorted(choices, key=lambda choice: -choice.equity)


def _equity_after(view: View, play: _Choice) -> float:
    assert isinstance(play.outcome, Position)
    theirs = cube.worth(_stakes(view).flipped())
    odds = chances(play.outcome.flipped(), _DEEPEST, theirs)
    return -sum(chance * worth for chance, worth in zip(odds, theirs, strict=True))


def _stakes(view: View) -> cube.Stakes:
    """The stakes of the side on roll. A money session counts as a long match's first game."""
    needs = [view.match - view.score[seat] for seat in (view.on_roll, 1 - view.on_roll)]
    value = 1 if view.cube and min(needs) > LONGEST_MATCH else view.cube
    return cube.Stakes(min(needs[0], LONGEST_MATCH), min(needs[1], LONGEST_MATCH), value)


def _words(view: View, choice: _Choice) -> str:
    if isinstance(choice.outcome, str):
        return choice.outcome
    turn = Turn.begin(view.on_roll, Position.from_id(view.position), view.dice)
    return write_play(choice.steps, turn.take(choice.steps).hits)


def _identify(state: State) -> str:
    """The Position ID and Match ID, as `cardd hint` and GNU Backgammon read them."""
    is_money = state.options.match > ids.LARGEST_COUNT
    situation = ids.Situation(
        Position.from_id(state.position),
        state.on_roll,
        state.dice if state.phase is Phase.PLAY else None,
        state.cube,
        state.cube_owner,
        doubled=state.phase is Phase.DOUBLED,
        match=0 if is_money else state.options.match,
        score=(0, 0) if is_money else state.score,
        crawford=state.crawford,
    )
    return f"{state.position}:{ids.write_match_id(situation)}"
