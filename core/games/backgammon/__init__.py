"""Backgammon, with the cube and match play."""

from collections.abc import Iterable, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Self, get_args

from cardd.core.game import (
    EVERYONE,
    Chance,
    Draft,
    Event,
    Game,
    Picked,
    Picture,
    RoomRequest,
    Sight,
    Stage,
    Standing,
    Step,
    Told,
    Verdict,
    rank_by_score,
)
from cardd.core.games.backgammon import advice, motions, narration, phases, scene
from cardd.core.games.backgammon.actions import BackgammonAction
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.encoding import BackgammonEncoding
from cardd.core.games.backgammon.entry import parse
from cardd.core.games.backgammon.events import BackgammonEvent
from cardd.core.games.backgammon.mat_writer import write_mat
from cardd.core.games.backgammon.options import Options
from cardd.core.games.backgammon.state import State, View, view_of
from cardd.protocol.scene import Line, Motion

__all__ = ["Backgammon"]

_Stage = Stage[View, BackgammonAction]


class Backgammon(Game[Options, State, View, BackgammonAction]):
    name = "backgammon"
    title = "Backgammon"
    summary = "Race your fifteen checkers home and off, for 2."
    deal_name = "game"
    version = phases.VERSION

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
        return _public(phases.new_game(options))

    deciding = staticmethod(phases.deciding)

    def legal(self, state: State, seat: int) -> Sequence[BackgammonAction]:
        return phases.legal(state)

    def apply(
        self, state: State, seat: int, action: BackgammonAction, chance: Chance
    ) -> Step[State]:
        return _public(phases.apply(state, seat, action, partial(chance.between, 1, 6)))

    def request(self, state: State, seat: int, request: RoomRequest, chance: Chance) -> Step[State]:
        return _public(phases.resign(state, seat, self.version))

    is_over = staticmethod(phases.is_over)

    def result(self, state: State) -> Standing:
        return rank_by_score(state.score)

    def view(self, state: State, seat: int | None) -> View:
        return view_of(state, seat)

    def scene(self, stage: _Stage) -> Picture:
        return scene.picture(stage)

    def motions(self, stage: _Stage, index: int) -> Sequence[Motion]:
        return motions.motions(stage, index)

    def narrate(
        self, event: BackgammonEvent, names: Sequence[str], seat: int | None
    ) -> Sequence[Line]:
        return narration.narrate(event, names, seat)

    def parse(self, stage: _Stage, entry: Picked | str) -> BackgammonAction | Draft | None:
        return parse(stage, entry)

    def resign_warning(self, stage: _Stage) -> str:
        view = stage.view
        assert view.seat is not None
        winner, size = 1 - view.seat, phases.resigned_size(view, self.version)
        points = phases.points_for(size, view.cube or 1, view.match)
        cost = f"{points} point{'s' * (points != 1)}"
        if view.score[winner] + points >= view.match:
            cost = f"{cost} and the match" if view.match > 1 else "the game"
        return f"This gives {stage.names[winner]} {cost}."

    def hint(self, sight: Sight[View, BackgammonAction]) -> Sequence[Line]:
        return advice.hint(sight.view)

    def review(self, options: Options, events: Sequence[Event]) -> Iterable[Verdict]:
        return advice.review(options, events)

    def is_rated(self, options: Options, setups: Sequence[Any]) -> bool:
        return not (options.hints or options.position)


def _public(outcome: phases.Outcome) -> Step[State]:
    state, events = outcome
    if len(events) == 1:
        return state, [Told(events[0], EVERYONE)]
    return state, [Told(event, EVERYONE) for event in events]
