"""Tricks: follow suit, and take more tricks than the other player."""

from collections.abc import Sequence
from typing import Any, get_args

from cardd.core.cards import card_widget
from cardd.core.game import Chance, Game, Standing, Step, rank_by_score
from cardd.core.games.tricks import rules, ui
from cardd.core.games.tricks.bots import LEVELS
from cardd.core.games.tricks.encoding import TricksEncoding
from cardd.core.games.tricks.rules import Options, Phase, State, TricksAction, TricksEvent, View

__all__ = ["Tricks"]


class Tricks(Game[Options, State, View, TricksAction]):
    name = "tricks"
    title = "Tricks"
    summary = "Follow suit and take the most tricks, for 2."
    cover = (card_widget("9d"), card_widget("Kd"))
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
        return rules.start(options, chance)

    def deciding(self, state: State) -> Sequence[int]:
        return () if state.to_move is None else (state.to_move,)

    legal = staticmethod(rules.legal)

    def apply(self, state: State, seat: int, action: TricksAction, chance: Chance) -> Step[State]:
        return rules.apply(state, action, chance)

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.GAME_OVER

    def result(self, state: State) -> Standing:
        return rank_by_score(state.tricks if state.options.hands == 1 else state.hands_won)

    view = staticmethod(rules.view_of)
    disguise = staticmethod(rules.disguised)
    scene = staticmethod(ui.scene)
    motions = staticmethod(ui.motions)
    narrate = staticmethod(ui.narrate)
    parse = staticmethod(ui.parse)
