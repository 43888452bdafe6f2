"""The house bots. They share the nets: `hard` looks ahead, and the others settle for less."""

from collections.abc import Mapping
from types import MappingProxyType

from msgspec import Struct

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.backgammon import cube
from cardd.core.games.backgammon.board import CHECKERS, HOME, in_contact, rearmost
from cardd.core.games.backgammon.rules import (
    DOUBLE,
    DROP,
    ROLL,
    TAKE,
    BackgammonAction,
    Phase,
    Play,
    View,
)
from cardd.core.kernels.backgammon.bgeval_kernel import chances, rank
from cardd.core.movegen import Position


class _Level(Struct, frozen=True):
    """A bot that picks among its best `choices` plays, but none that costs over `worst_slip`."""

    plies: int
    cube_plies: int
    choices: int = 1
    worst_slip: float = 0

    def __call__(self, sight: Sight[View, BackgammonAction], chance: Chance) -> BackgammonAction:
        if len(sight.legal) == 1:
            return sight.legal[0]
        view = sight.view
        ours, theirs = view.score[view.on_roll], view.score[1 - view.on_roll]
        stakes = cube.Stakes(view.match - ours, view.match - theirs, view.cube)
        if view.phase is Phase.PLAY:
            return self._play(view, stakes, chance)
        return self._cube_action(view, stakes)

    def _play(self, view: View, stakes: cube.Stakes, chance: Chance) -> Play:
        # In a race the right play is plain to see, and any other looks silly.
        choices = self.choices if in_contact(*view.checkers) else 1
        position = Position.from_id(view.position)
        ranking = rank(position, *view.dice, self.plies, cube.worth(stakes), choices)
        fair = [play for play, equity in ranking if equity >= ranking[0][1] - self.worst_slip]
        return Play(chance.choice(fair).steps)

    def _cube_action(self, view: View, stakes: cube.Stakes) -> BackgammonAction:
        """Roll or double, or take or drop. `stakes` are the doubler's, who is on roll."""
        last_roll = is_last_roll(view)
        # Two plies count a last roll exactly, at little cost, and nobody will use the cube again.
        plies = 2 if last_roll else self.cube_plies
        liveliness = 0 if last_roll else cube.LIVELINESS
        odds = chances(Position.from_id(view.position), plies, cube.worth(stakes))
        if view.phase is Phase.DOUBLED:
            takes = cube.should_take(stakes.flipped(), odds.flipped(), liveliness=liveliness)
            return TAKE if takes else DROP
        centred = view.cube_owner is None
        doubles = cube.should_double(stakes, odds, centred=centred, liveliness=liveliness)
        return DOUBLE if doubles else ROLL


def is_last_roll(view: View) -> bool:
    return min(view.off) >= CHECKERS - 2 and max(map(rearmost, view.checkers)) <= HOME


LEVELS: Mapping[str, Bot[View, BackgammonAction]] = MappingProxyType(
    {
        "easy": _Level(plies=0, cube_plies=0, choices=7, worst_slip=0.3),
        "medium": _Level(plies=0, cube_plies=1, choices=3, worst_slip=0.08),
        "hard": _Level(plies=2, cube_plies=2),
    }
)
