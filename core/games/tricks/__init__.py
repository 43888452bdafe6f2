"""Tricks: follow suit, and take more tricks than the other player."""

from collections.abc import Sequence
from typing import Any, get_args

from cardd.core.game import Chance, Game, Picked, Picture, Standing, Step, rank_by_score
from cardd.core.games.tricks import motions, narration, phases, scene
from cardd.core.games.tricks.actions import TricksAction
from cardd.core.games.tricks.bots import LEVELS
from cardd.core.games.tricks.encoding import TricksEncoding
from cardd.core.games.tricks.entry import parse
from cardd.core.games.tricks.events import TricksEvent
from cardd.core.games.tricks.options import Options
from cardd.core.games.tricks.scene import TricksStage
from cardd.core.games.tricks.state import Phase, State, View, disguised, view_of
from cardd.protocol.scene import Line, Motion

__all__ = ["Tricks"]


class Tricks(Game[Options, State, View, TricksAction]):
    name = "tricks"
    title = "Tricks"
    summary = "Follow suit and take the most tricks, for 2."
    deal_name = "hand"

    options_type = Options
    state_type = State
    encoding = TricksEncoding
    view_type = View
    action_types = get_args(TricksAction)
    event_types = get_args(TricksEvent)

    hidden_information = True
    bots = LEVELS
    quick_bots = frozenset({"easy", "medium"})

    def check_options(self, options: Options, seats: int) -> None:
        options.check()

    def start(self, options: Options, setups: Sequence[Any], chance: Chance) -> Step[State]:
        return phases.start(options, chance)

    def deciding(self, state: State) -> Sequence[int]:
        return () if state.to_move is None else (state.to_move,)

    def legal(self, state: State, seat: int) -> Sequence[TricksAction]:
        return phases.legal(state, seat)

    def apply(self, state: State, seat: int, action: TricksAction, chance: Chance) -> Step[State]:
        return phases.apply(state, action, chance)

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.GAME_OVER

    def result(self, state: State) -> Standing:
        return rank_by_score(state.tricks if state.options.hands == 1 else state.hands_won)

    def view(self, state: State, seat: int | None) -> View:
        return view_of(state, seat)

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        return disguised(state, seat, chance)

    def scene(self, stage: TricksStage) -> Picture:
        return scene.picture(stage)

    def motions(self, stage: TricksStage, index: int) -> Sequence[Motion]:
        return motions.motions(stage, index)

    def narrate(self, event: TricksEvent, names: Sequence[str], seat: int | None) -> Sequence[Line]:
        return narration.narrate(event, names, seat)

    def parse(self, stage: TricksStage, entry: Picked | str) -> TricksAction | None:
        return parse(stage, entry)
