"""The house bots. They share the nets: `hard` looks ahead, and the others settle for less."""

from collections.abc import Mapping
from types import MappingProxyType

from msgspec import Struct

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.backgammon import analysis
from cardd.core.games.backgammon.board import in_contact
from cardd.core.games.backgammon.rules import (
    ACCEPT,
    BEAVER,
    DOUBLE,
    DROP,
    REFUSE,
    ROLL,
    TAKE,
    BackgammonAction,
    Phase,
    Play,
    View,
)

_ANSWERS: Mapping[str, BackgammonAction] = {"take": TAKE, "drop": DROP, "beaver": BEAVER}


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
        at = analysis.situation_of(view)
        if view.offer:
            return ACCEPT if analysis.is_fair_offer(at, view.offer) else REFUSE
        if view.phase is Phase.PLAY:
            # In a race the right play is plain to see, and any other looks silly.
            choices = self.choices if in_contact(*view.checkers) else 1
            ranking = analysis.rank(at, self.plies, choices)
            least = ranking[0].equity - self.worst_slip
            return Play(chance.choice([one.play for one in ranking if one.equity >= least]).steps)
        cube = analysis.judge_cube(at, self.cube_plies)
        if view.phase is Phase.ROLL:
            return DOUBLE if cube.should_double else ROLL
        if view.beavered:
            return TAKE if cube.double_take >= -1 else DROP
        return next(_ANSWERS[word] for word in cube.answers if _ANSWERS[word] in sight.legal)


LEVELS: Mapping[str, Bot[View, BackgammonAction]] = MappingProxyType(
    {
        "easy": _Level(plies=0, cube_plies=0, choices=7, worst_slip=0.3),
        "medium": _Level(plies=0, cube_plies=1, choices=3, worst_slip=0.08),
        "hard": _Level(plies=2, cube_plies=2),
    }
)
