"""Memory: find the pairs among cards that lie face down."""

from collections.abc import Sequence
from typing import Any, get_args

from msgspec.structs import replace

from cardd.core.cards import card_widget
from cardd.core.game import EVERYONE, Chance, Game, Standing, Step, Told, rank_by_score
from cardd.core.games.memory import rules, ui
from cardd.core.games.memory.bots import LEVELS
from cardd.core.games.memory.encoding import MemoryEncoding
from cardd.core.games.memory.rules import Flip, MemoryEvent, Options, Phase, State, View, view_of

__all__ = ["Memory"]


class Memory(Game[Options, State, View, Flip]):
    name = "memory"
    title = "Memory"
    summary = "Turn up two cards at a time to find the pairs, for 1 to 4."
    cover = tuple(map(card_widget, ("7h", None, "7d")))

    min_seats = 1
    max_seats = 4

    options_type = Options
    state_type = State
    encoding = MemoryEncoding
    view_type = View
    action_types = (Flip,)
    event_types = get_args(MemoryEvent)

    hidden_information = True
    bots = LEVELS
    quick_bots = frozenset(LEVELS)

    def start(self, options: Options, setups: Sequence[Any], chance: Chance) -> Step[State]:
        empty = State(Phase.DEAL, pairs=(0,) * len(setups))
        return _to_everyone(*rules.deal(empty, options.pairs, chance))

    def deciding(self, state: State) -> Sequence[int]:
        return () if self.is_over(state) else (state.to_move,)

    def legal(self, state: State, seat: int) -> Sequence[Flip]:
        return [Flip(place) for place in state.face_down]

    def apply(self, state: State, seat: int, action: Flip, chance: Chance) -> Step[State]:
        return _to_everyone(*rules.flip(state, action.card))

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.SCORE

    def result(self, state: State) -> Standing:
        return rank_by_score(state.pairs if len(state.pairs) > 1 else [state.turns])

    def view(self, state: State, seat: int | None) -> View:
        return view_of(state)

    def is_private(self, view: View) -> bool:
        return False

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        """Shuffles all face-down cards, even those once seen: no view or scene may keep them."""
        faces, places = list(state.faces), state.face_down
        for place, source in zip(places, chance.sample(places, len(places)), strict=True):
            faces[place - 1] = state.face(source)
        return replace(state, faces=tuple(faces))

    scene = staticmethod(ui.scene)
    motions = staticmethod(ui.motions)
    narrate = staticmethod(ui.narrate)
    parse = staticmethod(ui.parse)


def _to_everyone(state: State, events: Sequence[MemoryEvent]) -> Step[State]:
    return state, [Told(event, EVERYONE) for event in events]
