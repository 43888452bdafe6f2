"""Backgammon for learning agents. A play is chosen one checker and one die at a time."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from cardd.core.encoding import Begun, Encoding, Features, one_hot
from cardd.core.game import Action, Sight
from cardd.core.games.backgammon.board import BAR, CHECKERS, OFF, pips
from cardd.core.games.backgammon.cube import HIGHEST_CUBE
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    ROLL,
    TAKE,
    BackgammonAction,
    Phase,
    Play,
    Roll,
    Skip,
    Turn,
    View,
)
from cardd.core.movegen import Position

_FACES = range(1, 7)
_STEPS = [(start, die) for start in range(1, BAR + 1) for die in _FACES]
_OTHER_MOVES = (ROLL, DOUBLE, TAKE, DROP)


class BackgammonEncoding(Encoding[View]):
    actions = (
        *(f"from {'the bar' if start == BAR else start} by {die}" for start, die in _STEPS),
        *("roll", "double", "take", "drop"),
    )
    formalities = (Roll, Skip)

    def steps(self, view: View, action: BackgammonAction) -> Begun:
        return (len(_STEPS) + _OTHER_MOVES.index(action),)

    def choices(
        self, sight: Sight[View, BackgammonAction], begun: Begun
    ) -> Mapping[int, Action | None]:
        if sight.view.phase is not Phase.PLAY:
            legal = [action for action in sight.legal if action in _OTHER_MOVES]  # No beavers.
            return super().choices(replace(sight, legal=legal), begun)
        turn = _turn(sight.view, begun)
        # Where either die bears a checker off, the rules take the first that is listed.
        dice = {(step.start, step.end): step.die for step in reversed(turn.choices())}
        choices = {}
        for (start, end), die in dice.items():
            after = turn.step(start, end)
            number = (start - 1) * len(_FACES) + die - 1
            choices[number] = None if after.choices() else Play(after.steps)
        return choices

    def features(self, sight: Sight[View, BackgammonAction], begun: Begun) -> Features:
        view, seats = sight.view, self.around(sight)
        sides = [view.checkers[seat] for seat in seats]
        left: Sequence[int] = ()
        if view.phase is Phase.PLAY:
            turn = _turn(view, begun)
            left = turn.left
            if begun:
                sides = [turn.position.mover, turn.position.opponent]
        for name, side in zip(("own_points", "other_points"), sides, strict=True):
            yield name, [unit for count in side for unit in _units(count)]
        yield "off", [1 - sum(side) / CHECKERS for side in sides]
        yield "pips", [pips(side) / (BAR * CHECKERS) for side in sides]
        yield "dice", [left.count(face) / 4 for face in _FACES]
        yield "phase", one_hot(view.phase, (Phase.ROLL, Phase.PLAY, Phase.DOUBLED))
        yield "on_roll", one_hot(view.on_roll, seats)
        yield "cube", [(view.cube or 0).bit_length() / HIGHEST_CUBE.bit_length()]
        yield "cube_owner", one_hot(view.cube_owner, seats)
        yield "score", [view.score[seat] / view.match if view.match else 0 for seat in seats]
        yield "crawford", [view.crawford]


def _turn(view: View, begun: Begun) -> Turn:
    turn = Turn.begin(view.on_roll, Position.from_id(view.position), view.dice)
    steps = (_STEPS[number] for number in begun)
    return turn.take((start, max(start - die, OFF)) for start, die in steps)


def _units(count: int) -> tuple[float, ...]:
    return count >= 1, count >= 2, count >= 3, max(count - 3, 0) / (CHECKERS - 3)
