"""Pikcards, a lane battler whose cards are data."""

from collections.abc import Sequence
from typing import get_args

from cardd.core.game import Chance, Draft, Picked, Picture, Stage, Standing, Step, rank_by_score
from cardd.core.games.pikcards import engine, knowledge, legality
from cardd.core.games.pikcards.actions import PikcardsAction
from cardd.core.games.pikcards.bots.levels import levels
from cardd.core.games.pikcards.cards import Library
from cardd.core.games.pikcards.encoding import PikcardsEncoding
from cardd.core.games.pikcards.events import PikcardsEvent
from cardd.core.games.pikcards.files.intake import PikcardsFiles
from cardd.core.games.pikcards.options import Options, Setup
from cardd.core.games.pikcards.screen import motions, narration, scene
from cardd.core.games.pikcards.screen.entry import look_up, parse
from cardd.core.games.pikcards.state import State
from cardd.core.games.pikcards.view import View
from cardd.protocol.scene import Line, Motion

__all__ = ["Pikcards"]

_Stage = Stage[View, PikcardsAction]


class Pikcards(PikcardsFiles):
    name = "pikcards"
    title = "Pikcards"
    summary = "Play minions into lanes by day, and see them fight by night, for 2."
    deal_name = "part"

    state_type = State
    encoding = PikcardsEncoding
    view_type = View
    action_types = get_args(PikcardsAction)
    event_types = get_args(PikcardsEvent)

    hidden_information = True
    quick_bots = frozenset({"easy"})

    def __init__(self, library: Library | None = None) -> None:
        super().__init__(library)
        self.bots = levels(self.library)

    def start(self, options: Options, setups: Sequence[Setup], chance: Chance) -> Step[State]:
        opening = self.opening(options, setups, chance)
        return engine.start(opening, self.library, chance, self.bots["easy"])

    def deciding(self, state: State) -> Sequence[int]:
        return legality.deciding(state)

    def legal(self, state: State, seat: int) -> Sequence[PikcardsAction]:
        return legality.legal(state, seat, self.library)

    def apply(self, state: State, seat: int, action: PikcardsAction, chance: Chance) -> Step[State]:
        return engine.apply(state, seat, action, self.library, chance)

    def is_over(self, state: State) -> bool:
        return state.phase == "over"

    def result(self, state: State) -> Standing:
        return rank_by_score([player.health for player in state.players])

    def view(self, state: State, seat: int | None) -> View:
        return knowledge.view_of(state, seat, self.library)

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        return knowledge.disguise(state, seat, self.library, chance)

    def scene(self, stage: _Stage) -> Picture:
        return scene.picture(stage, self.library)

    def motions(self, stage: _Stage, index: int) -> Sequence[Motion]:
        return motions.motions(stage, index, self.library)

    def narrate(
        self, event: PikcardsEvent, names: Sequence[str], seat: int | None
    ) -> Sequence[Line]:
        return narration.narrate(event, names, seat)

    def parse(self, stage: _Stage, entry: Picked | str) -> PikcardsAction | Draft | None:
        return parse(stage, entry, self.library)

    def look_up(self, stage: _Stage, text: str) -> Sequence[Line]:
        return look_up(stage, text, self.library)
