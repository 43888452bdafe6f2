"""Judges plays and cube decisions with the cube and the score: by search, and by rollout.

An equity is on a scale where winning the game at the cube's present value is 1, and losing it
is -1, so that costs compare between scores.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple, Self

from cardd.core.games.backgammon.board import HOME, rearmost
from cardd.core.games.backgammon.cube import HIGHEST_CUBE, LONGEST_MATCH, Stakes, payoffs
from cardd.core.games.backgammon.formats.ids import Situation
from cardd.core.games.backgammon.rules import Options, Phase, State, View
from cardd.core.kernels.backgammon import bgeval_kernel as kernel
from cardd.core.kernels.backgammon.bgeval_kernel import Candidate, Endings, Opening, Payoffs
from cardd.core.movegen import Position

USUAL_PLIES = 2
_QUICKLY_SOLVED = 4
_AS_GOOD = 1e-9
# The nets give even a hopeless gammon about this much.
_NOISE = 0.002


def situation_of(view: View) -> Situation:
    return Situation(
        Position.from_id(view.position),
        view.on_roll,
        view.dice if view.phase is Phase.PLAY else None,
        view.cube or 1,
        view.cube_owner,
        doubled=view.phase is Phase.DOUBLED,
        match=view.match,
        score=view.score if view.match else (0, 0),
        crawford=view.crawford,
        jacoby=view.jacoby,
        beavers=view.beavers,
        cube_limit=HIGHEST_CUBE if view.cube else 1,
    )


def state_of(at: Situation) -> State:
    """A game that stands so."""
    options = Options(
        cube=at.cube_limit > 1 and (at.match != 1 or at.doubled),
        match=at.match or 1,
        money=int(not at.match),
        jacoby=at.jacoby,
        beavers=at.beavers,
    )
    phase = Phase.DOUBLED if at.doubled else Phase.PLAY if at.dice else Phase.ROLL
    cube = at.cube, at.cube_owner
    dice = at.dice or (0, 0)
    return State(options, phase, at.position.id, at.on_roll, dice, *cube, 1, at.score, at.crawford)


def stakes_of(at: Situation) -> Stakes:
    """The stakes of the side on roll. Far from its end, a very long match counts as money."""
    ours, theirs = (at.match - at.score[seat] for seat in (at.on_roll, 1 - at.on_roll))
    owner = None if at.cube_owner is None else at.cube_owner ^ at.on_roll
    limit = min(at.cube_limit, HIGHEST_CUBE)
    if not at.match or min(ours, theirs) > LONGEST_MATCH:
        return Stakes(None, at.cube, owner, limit, jacoby=at.jacoby and not at.match and limit > 1)
    need = min(ours, LONGEST_MATCH), min(theirs, LONGEST_MATCH)
    crawford = at.crawford and min(need) == 1 and limit > 1
    return Stakes(need, at.cube, owner, 1 if crawford else limit, crawford)


def rank(
    at: Situation, plies: int, most: int | None = None, wanted: Position | None = None
) -> list[Candidate]:
    """The plays of the roll, best first. The one with the result `wanted` is searched in full."""
    assert at.dice
    return kernel.rank(at.position, at.dice, plies, payoffs(stakes_of(at)), most, wanted)


class CubeDecision(NamedTuple):
    """The chances of the side on roll, and its equities. That of a dropped double is 1."""

    at: Situation
    chances: Endings
    no_double: float
    double_take: float

    @property
    def is_open(self) -> bool:
        """Whether the side on roll may double, and has any use for the cube."""
        return has_cube_decision(self.at)

    @property
    def answers(self) -> dict[str, float]:
        """The other side's equity after each answer to a double, the best first."""
        answers = {"take": -self.double_take, "drop": -1.0}
        if self.at.beavers:
            answers["beaver"] = min(-2 * self.double_take, 2)
        return dict(sorted(answers.items(), key=lambda answer: -answer[1]))

    @property
    def double(self) -> float:
        """The equity of a double that is rightly answered."""
        return -max(self.answers.values())

    @property
    def should_double(self) -> bool:
        if not self.is_open:
            return False
        if not payoffs(stakes_of(self.at)).doublings[1]:
            # Any loss loses the match already, so only the hope of a gammon is a reason to wait.
            return self.no_double <= 1 + _AS_GOOD
        return self.double > self.no_double - _AS_GOOD

    @property
    def equity(self) -> float:
        return max(self.no_double, self.double) if self.is_open else self.no_double


def has_cube_decision(at: Situation) -> bool:
    stakes = stakes_of(at)
    return stakes.owner != 1 and payoffs(stakes).doublings[0] > 0


def _is_bear_off(at: Situation) -> bool:
    return max(rearmost(at.position.mover), rearmost(at.position.opponent)) <= HOME


def judge_cube(at: Situation, plies: int) -> CubeDecision:
    """The cube decision before the roll."""
    if _is_bear_off(at):
        plies = max(plies, USUAL_PLIES)  # It costs little, and counts the last rolls exactly.
    played_for = payoffs(stakes_of(at))
    chances, kept, taken = kernel.judge(at.position, plies, played_for)
    return CubeDecision(at, chances, kept, taken if any(played_for.doublings) else kept)


def is_fair_offer(at: Situation, size: int) -> bool:
    """Whether the other side could not expect more than a resignation of that size gives it."""
    if not at.dice:
        equity = judge_cube(at, USUAL_PLIES).equity
    elif best := rank(at, USUAL_PLIES, most=1):
        equity = best[0].equity
    else:
        passed = at._replace(position=at.position.flipped(), on_roll=1 - at.on_roll, dice=None)
        equity = -judge_cube(passed, USUAL_PLIES).equity
    return payoffs(stakes_of(at)).worth[0].losses[size - 1] <= equity + _NOISE


def luck(at: Situation, opening: bool) -> tuple[float, float]:
    """How much better the roll is than the mean of all rolls, and the equity that it leaves."""
    assert at.dice
    stakes = stakes_of(at)
    ours = kernel.judge_rolls(at.position, 1, payoffs(stakes))
    if opening:
        theirs = kernel.judge_rolls(at.position.flipped(), 1, payoffs(stakes.flipped()))
        mean = fmean((ours[roll] - theirs[roll]) / 2 for roll in ours if roll[0] != roll[1])
    else:
        mean = fmean(ours.values(), [1 + (high != low) for high, low in ours])
    equity = ours[max(at.dice), min(at.dice)]
    return equity - mean, equity


Trial = tuple[float, Endings]


class Rollout(NamedTuple):
    """Games to play out, after a play or a cube action. Results are those of the side that chose.

    Equal seeds give equal dice, so the rollouts of rival choices share what luck is left in them.
    """

    position: Position
    played_for: Payoffs
    opening: Opening
    solved: int

    @classmethod
    def of_play(cls, at: Situation, result: Position) -> Self:
        return cls(result.flipped(), payoffs(stakes_of(at).flipped()), "free_choice", _solved(at))

    @classmethod
    def of_cube(cls, at: Situation, taken: bool) -> Self:
        opening: Opening = "double_take" if taken else "no_double"
        return cls(at.position, payoffs(stakes_of(at)), opening, _solved(at))

    def play(self, seeds: range) -> list[Trial]:
        """A game for each seed. It releases the GIL."""
        trials = kernel.roll_out(*self, seeds)
        if self.opening == "free_choice":
            return [(-equity, ending.flipped()) for equity, ending in trials]
        return trials


def _solved(at: Situation) -> int:
    """The most checkers in the bear-offs that are solved first. Six take a second, which is worth
    it only if most games will pass through them."""
    sides = at.position.mover, at.position.opponent
    return min(max(map(sum, sides)), kernel.MOST_SOLVED if _is_bear_off(at) else _QUICKLY_SOLVED)


class RolledOut(NamedTuple):
    """The mean of two or more trials, with the equity's standard error."""

    equity: float
    stderr: float
    chances: Endings

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        equities, endings = zip(*trials, strict=True)
        # With the luck taken off, a rare ending's mean can fall a little below nothing.
        means = [max(fmean(each), 0) for each in zip(*endings, strict=True)]
        chances = Endings(*(mean / sum(means) for mean in means))
        return cls(fmean(equities), sqrt(variance(equities) / len(trials)), chances)
