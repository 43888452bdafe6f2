"""Hints during a game, and the review after it: each decision's cost and each roll's luck."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardd.core.game import Event, Verdict
from cardd.core.games.backgammon import analysis, rules
from cardd.core.games.backgammon.analysis import USUAL_PLIES, situation_of, stakes_of
from cardd.core.games.backgammon.formats.ids import LARGEST_COUNT, Situation, write_situation
from cardd.core.games.backgammon.formats.notation import in_letters, write_play
from cardd.core.games.backgammon.retrace import begin, view_after
from cardd.core.games.backgammon.rules import BackgammonAction, Options, Phase, State, Steps, View
from cardd.core.movegen import legal_plays
from cardd.protocol.scene import Line, TouchLine

_CHOICES_IN_A_HINT = 3
# A smaller loss counts in a rating, but is too near the evaluator's own error to be pointed out.
_LEAST_MISTAKE = 0.02
# As in GNU Backgammon, rolling counts as a decision only if doubling would cost less than this.
_CLOSE_CUBE = 0.16
_DOUBLE, _NO_DOUBLE = "double", "no double"
_CUBE_WORDS = {
    rules.Rolled: _NO_DOUBLE,
    rules.Doubled: _DOUBLE,
    rules.Took: "take",
    rules.Dropped: "drop",
    rules.Beavered: "beaver",
}


class _Choice(NamedTuple):
    """A play or a cube action, with the equity that it leaves its player."""

    words: str
    equity: float
    steps: Steps = ()


def hint(view: View, letters: bool) -> list[Line]:
    """The best choice and the cost of the next, for a seat with several legal actions."""
    at = situation_of(view)
    if view.offer:
        answer = "accept" if analysis.is_fair_offer(at, view.offer) else "refuse"
        return [Line(f"Hint: {answer}.", "good")]
    if at.dice:
        ranking = analysis.rank(at, USUAL_PLIES, _CHOICES_IN_A_HINT)
        best, *others = (_play(view, one.play.steps, one.equity) for one in ranking)
    else:
        best, *others = _cube_choices(view, analysis.judge_cube(at, USUAL_PLIES))
    lettered = f" ({in_letters(view.on_roll, best.steps)})" if best.steps and letters else ""
    costs = []
    for other in others:
        cost = round(max(best.equity - other.equity, 0), 3)
        costs.append(other.words + (f" costs {cost:.3f}" if cost else " is as good"))
    return [
        TouchLine(f"Hint: {best.words}{lettered}.", "good", f"Hint: {best.words}."),
        Line(f"Instead, {'; '.join(costs)}.", "quiet"),
    ]


def review(options: Options, events: Iterable[Event]) -> Iterator[Verdict]:
    """The verdicts on a match, in its order."""
    view = rules.view_of(rules.new_game(options)[0], None)
    for index, event in enumerate(events):
        verdict = _verdict(view, event)
        if verdict and verdict.kind:
            yield verdict._replace(event=index)
        before, view = view, view_after(view, event)
        if isinstance(event, rules.Rolled):
            at = situation_of(view)
            luck, equity = analysis.luck(at, event.opening)
            yield Verdict(index, event.seat, "", "", 0, luck=luck, outlook=_lead(view, at, equity))
        elif isinstance(event, rules.GameWon):
            at = situation_of(before)
            points = event.points if event.seat == at.on_roll else -event.points
            lead = _for_black(before, at, stakes_of(at).after(points))
            yield Verdict(index, event.seat, "", "", 0, outlook=lead)


def judge(state: State, action: BackgammonAction) -> Verdict:
    """The verdict on an action in a state that a review has named."""
    seat = rules.decider(state)
    _, (event, *_) = rules.apply(state, seat, action, lambda: 1)
    return _verdict(rules.view_of(state, seat), event) or Verdict(0, seat, "", "", 0)


def _verdict(view: View, event: Event) -> Verdict | None:
    """The verdict on the choice that an event tells of. One that was no real choice has no kind."""
    at = situation_of(view)
    if isinstance(event, rules.Played):
        if len(legal_plays(at.position, *event.dice)) < 2:
            return None
        result = begin(view).take(event.steps).position
        ranking = analysis.rank(at, USUAL_PLIES, wanted=result)
        own = next(one for one in ranking if one.play.result == result)
        best = _play(view, ranking[0].play.steps, ranking[0].equity)
        roll = f"{max(event.dice)}-{min(event.dice)}: "
        return _compare(view, at, "checker", _play(view, event.steps, own.equity), best, roll)

    words = _CUBE_WORDS.get(type(event))
    # Nobody may double before the opening roll, and the answer to a beaver is not judged.
    if words is None or view.beavered or (isinstance(event, rules.Rolled) and event.opening):
        return None
    if words == _NO_DOUBLE and not analysis.has_cube_decision(at):
        return None
    cube = analysis.judge_cube(at._replace(beavers=at.beavers or words == "beaver"), USUAL_PLIES)
    choices = _cube_choices(view, cube)
    made = next(choice for choice in choices if choice.words == words)
    counts = words != _NO_DOUBLE or cube.no_double - cube.double < _CLOSE_CUBE
    return _compare(view, at, "cube" * counts, made, choices[0])


def _compare(
    view: View, at: Situation, kind: str, made: _Choice, best: _Choice, roll: str = ""
) -> Verdict:
    cost = max(best.equity - made.equity, 0)
    better = best.words if cost >= _LEAST_MISTAKE else ""
    if at.match > LARGEST_COUNT:
        at = at._replace(match=0, score=(0, 0))
    return Verdict(
        0, rules.decider(view), roll + made.words, better, cost, write_situation(at), kind
    )


def _play(view: View, steps: Steps, equity: float) -> _Choice:
    return _Choice(write_play(steps, begin(view).take(steps).hits), equity, steps)


def _cube_choices(view: View, cube: analysis.CubeDecision) -> list[_Choice]:
    """What the deciding seat can do about the cube, the best first."""
    if view.phase is not Phase.DOUBLED:
        choices = [_Choice(_NO_DOUBLE, cube.no_double), _Choice(_DOUBLE, cube.double)]
        return choices[::-1] if cube.should_double else choices
    if view.beavered:
        choices = [_Choice("take", cube.double_take), _Choice("drop", -1)]
        return sorted(choices, key=lambda choice: -choice.equity)
    return [_Choice(*answer) for answer in cube.answers.items()]


def _lead(view: View, at: Situation, equity: float) -> float:
    return _for_black(view, at, stakes_of(at).outcome(equity))


def _for_black(view: View, at: Situation, outcome: float) -> float:
    """Black's chance of winning the match or its lead in points, from the mover's `outcome`."""
    if stakes_of(at).need:
        return 1 - outcome if at.on_roll else outcome
    return view.score[0] - view.score[1] + (-outcome if at.on_roll else outcome)
