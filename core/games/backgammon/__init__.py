"""Backgammon, with the cube and match play."""

from collections.abc import Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Self, get_args

from cardd.core.game import (
    EVERYONE,
    Chance,
    Game,
    RoomRequest,
    Sight,
    Standing,
    Step,
    Told,
    rank_by_score,
)
from cardd.core.games.backgammon import hints, rules, ui
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.encoding import BackgammonEncoding
from cardd.core.games.backgammon.formats.mat import write_mat
from cardd.core.games.backgammon.rules import (
    BackgammonAction,
    BackgammonEvent,
    Options,
    State,
    View,
    view_of,
)
from cardd.protocol.scene import Line

__all__ = ["Backgammon"]


class Backgammon(Game[Options, State, View, BackgammonAction]):
    name = "backgammon"
    title = "Backgammon"
    summary = "Race your fifteen checkers home and off, for 2."
    deal_name = "game"
    version = rules.VERSION

    options_type = Options
    state_type = State
    encoding = BackgammonEncoding
    view_type = View
    action_types = get_args(BackgammonAction)
    event_types = get_args(BackgammonEvent)

    room_requests = frozenset({"resign"})
    bots = LEVELS
    quick_bots = frozenset({"easy"})
    formats = MappingProxyType({"mat": write_mat})
    cost_unit = "Costs are in equity: winning the game is 1, and losing it is -1."

    def at_version(self, version: int) -> Self:
        if version != 1:
            return self
        earlier = type(self)()
        earlier.version = 1
        return earlier

    def check_options(self, options: Options, seats: int) -> None:
        options.start_position()

    def start(self, options: Options, setups: Sequence[Any], chance: Chance) -> Step[State]:
        return _to_everyone(rules.new_game(options))

    deciding = staticmethod(rules.deciding)

    def legal(self, state: State, seat: int) -> Sequence[BackgammonAction]:
        return rules.legal(state)

    def apply(
        self, state: State, seat: int, action: BackgammonAction, chance: Chance
    ) -> Step[State]:
        return _to_everyone(rules.apply(state, seat, action, partial(chance.between, 1, 6)))

    def request(self, state: State, seat: int, request: RoomRequest, chance: Chance) -> Step[State]:
        return _to_everyone(rules.resign(state, seat, self.version))

    is_over = staticmethod(rules.is_over)

    def result(self, state: State) -> Standing:
        return rank_by_score(state.score)

    view = staticmethod(view_of)
    scene = staticmethod(ui.scene)
    motions = staticmethod(ui.motions)
    narrate = staticmethod(ui.narrate)
    parse = staticmethod(ui.parse)

    def resign_warning(self, stage: ui.BackgammonStage) -> str:
        return ui.resign_warning(stage, self.version)

    def hint(self, sight: Sight[View, BackgammonAction]) -> Sequence[Line]:
        return hints.hint(sight.view)

    review = staticmethod(hints.review)

    def is_rated(self, options: Options, setups: Sequence[Any]) -> bool:
        return not (options.hints or options.position)


def _to_everyone(outcome: rules.Outcome) -> Step[State]:
    state, events = outcome
    if len(events) == 1:
        return state, [Told(events[0], EVERYONE)]
    return state, [Told(event, EVERYONE) for event in events]
