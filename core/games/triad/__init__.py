"""Triad, under its poker and its classic rules."""

from collections.abc import Sequence
from typing import get_args

from cardd.core.game import (
    Chance,
    Draft,
    Game,
    Picked,
    Picture,
    Stage,
    Standing,
    Step,
    rank_by_score,
)
from cardd.core.games.triad import motions, narration, phases, scene
from cardd.core.games.triad.actions import Place
from cardd.core.games.triad.bots import LEVELS
from cardd.core.games.triad.encoding import TriadEncoding
from cardd.core.games.triad.entry import parse
from cardd.core.games.triad.events import TriadEvent
from cardd.core.games.triad.options import Options, Setup
from cardd.core.games.triad.state import Phase, State, View, disguised, view_of
from cardd.protocol.scene import Line, Motion

__all__ = ["Triad"]


class Triad(Game[Options, State, View, Place]):
    name = "triad"
    title = "Triad"
    summary = "Capture a grid with four-edged cards, for 2 to 4."
    deal_name = "round"

    max_seats = 4

    options_type = Options
    setup_type = Setup
    state_type = State
    encoding = TriadEncoding
    view_type = View
    action_types = (Place,)
    event_types = get_args(TriadEvent)

    hidden_information = True
    bots = LEVELS
    quick_bots = frozenset({"easy"})

    def check_options(self, options: Options, seats: int) -> None:
        options.check(seats)

    def start(self, options: Options, setups: Sequence[Setup], chance: Chance) -> Step[State]:
        state = State(options, tuple(setup.difficulty for setup in setups))
        return phases.run_on((state, ()), chance)

    def deciding(self, state: State) -> Sequence[int]:
        return (state.to_move,) if state.phase is Phase.PLACE else ()

    def legal(self, state: State, seat: int) -> Sequence[Place]:
        return phases.legal(state)

    def apply(self, state: State, seat: int, action: Place, chance: Chance) -> Step[State]:
        return phases.run_on(phases.place(state, action), chance)

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.OVER

    def result(self, state: State) -> Standing:
        return rank_by_score(state.scores())

    def view(self, state: State, seat: int | None) -> View:
        return view_of(state, seat)

    def is_private(self, view: View) -> bool:
        return not view.options.open

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        return disguised(state, seat, chance)

    def is_rated(self, options: Options, setups: Sequence[Setup]) -> bool:
        return all(setup.difficulty == "medium" for setup in setups)

    def scene(self, stage: Stage[View, Place]) -> Picture:
        return scene.picture(stage)

    def motions(self, stage: Stage[View, Place], index: int) -> Sequence[Motion]:
        return motions.motions(stage, index)

    def narrate(self, event: TriadEvent, names: Sequence[str], seat: int | None) -> Sequence[Line]:
        return narration.narrate(event, names, seat)

    def parse(self, stage: Stage[View, Place], entry: Picked | str) -> Place | Draft | None:
        return parse(stage, entry)
