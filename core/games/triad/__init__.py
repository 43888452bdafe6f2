"""Triad, under its poker and its classic rules."""

from collections.abc import Sequence
from typing import get_args

from cardd.core.game import Chance, Game, Standing, Step, rank_by_score
from cardd.core.games.triad import rules, ui
from cardd.core.games.triad.bots import LEVELS
from cardd.core.games.triad.encoding import TriadEncoding
from cardd.core.games.triad.rules import Options, Phase, Place, Setup, State, TriadEvent, View

__all__ = ["Triad"]


class Triad(Game[Options, State, View, Place]):
    name = "triad"
    title = "Triad"
    summary = "Capture a grid with four-edged cards, for 2 to 4."
    cover = ui.COVER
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
        return rules.run_automatic_phases((state, ()), chance)

    def deciding(self, state: State) -> Sequence[int]:
        return (state.to_move,) if state.phase is Phase.PLACE else ()

    def legal(self, state: State, seat: int) -> Sequence[Place]:
        return rules.legal(state)

    def apply(self, state: State, seat: int, action: Place, chance: Chance) -> Step[State]:
        return rules.run_automatic_phases(rules.place(state, action), chance)

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.OVER

    def result(self, state: State) -> Standing:
        return rank_by_score(state.scores())

    view = staticmethod(rules.view_of)

    def is_private(self, view: View) -> bool:
        return not view.options.open

    disguise = staticmethod(rules.disguised)

    def is_rated(self, options: Options, setups: Sequence[Setup]) -> bool:
        return all(setup.difficulty == "medium" for setup in setups)

    scene = staticmethod(ui.scene)
    motions = staticmethod(ui.motions)
    narrate = staticmethod(ui.narrate)
    parse = staticmethod(ui.parse)
