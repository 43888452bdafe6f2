"""Backgammon, with the cube and match play."""

from collections.abc import Iterator, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Self, get_args

from cardd.core.game import (
    EVERYONE,
    Chance,
    Clock,
    Code,
    Game,
    Picture,
    Recorded,
    RefusalError,
    RoomRequest,
    Sight,
    Standing,
    Step,
    Told,
    rank_by_score,
)
from cardd.core.games.backgammon import analysis, rules, study
from cardd.core.games.backgammon.bots import LEVELS
from cardd.core.games.backgammon.encoding import BackgammonEncoding
from cardd.core.games.backgammon.formats import ids, mat, recorded, sgf
from cardd.core.games.backgammon.rules import (
    BackgammonAction,
    BackgammonEvent,
    Options,
    State,
    View,
    view_of,
)
from cardd.core.games.backgammon.ui import entry, log, motions, scene
from cardd.core.games.backgammon.ui.entry import BackgammonStage, Preferences
from cardd.protocol.scene import AnyWidget, Die, Line, Motion, Stack

__all__ = ["Backgammon", "read_matches"]

_LARGEST_BANK = 86_400
_USUAL = Preferences()


class Backgammon(Game[Options, State, View, BackgammonAction]):
    name = "backgammon"
    title = "Backgammon"
    summary = "Race your fifteen checkers home and off, for 2."
    cover = (Stack(1, "dark"), Die(6), Die(5), Stack(1, "light"))
    deal_name = "game"
    version = rules.VERSION

    options_type = Options
    preferences_type = Preferences
    state_type = State
    encoding = BackgammonEncoding
    view_type = View
    action_types = get_args(BackgammonAction)
    event_types = get_args(BackgammonEvent)

    room_requests = frozenset({"resign"})
    bots = LEVELS
    quick_bots = frozenset({"easy"})
    formats = MappingProxyType(
        {"mat": lambda names, options, told: [mat.write_mat(names, options, list(told))]}
    )
    cost_unit = "Costs are in equity: winning the game is 1, and losing it is -1."

    def at_version(self, version: int) -> Self:
        if version != 1:
            return self
        earlier = type(self)()
        earlier.version = 1
        return earlier

    def check_options(self, options: Options, seats: int) -> None:
        options.start_position()
        if options.money and options.match > 1:
            raise RefusalError("Choose a match or money games, not both.", Code.BAD_OPTIONS)

    def match_clock(self, options: Options) -> Clock | None:
        bank = options.bank * (options.money or options.match)
        return Clock(options.delay, min(bank, _LARGEST_BANK)) if options.clock else None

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
    parse = staticmethod(entry.parse)
    offers_to_resign = staticmethod(log.offers_to_resign)

    @property
    def _liked(self) -> Preferences:
        return self.preferences or _USUAL

    def automatic_action(self, sight: Sight[View, BackgammonAction]) -> BackgammonAction | None:
        return entry.automatic_action(sight, self._liked)

    def scene(self, stage: BackgammonStage) -> Picture:
        return scene.scene(stage, self._liked)

    def motions(self, stage: BackgammonStage, index: int) -> Sequence[Motion]:
        return motions.motions(stage, self._liked, index)

    def narrate(self, event: Any, names: Sequence[str], seat: int | None) -> Sequence[Line]:
        return log.narrate(event, names, seat, self._liked.letters)

    def resign_warning(self, stage: BackgammonStage) -> str:
        return log.resign_warning(stage, self.version)

    def hint(self, sight: Sight[View, BackgammonAction]) -> Sequence[Line]:
        return study.hint(sight.view, self._liked.letters)

    review = staticmethod(study.review)
    judge = staticmethod(study.judge)

    def state_at(self, position: str) -> State:
        return analysis.state_of(ids.read_situation(position))

    def show_choice(self, stage: BackgammonStage, words: str) -> AnyWidget:
        return scene.show_choice(stage, self._liked, words)

    def read_match(self, text: str) -> Recorded[Options, State] | None:
        if not (sgf.is_sgf(text) or mat.has_match(text)):
            return None
        steps: list[rules.Outcome] = []
        try:
            match = next((one for one in read_matches(text) if one.games), None)
            if match is None:
                raise RefusalError("There is no game in it.", Code.UNREADABLE)
            recorded.replay(match, steps)
        except recorded.RecordError as error:
            raise RefusalError(str(error), Code.UNREADABLE) from None
        return Recorded(match.players, recorded.options_of(match), steps)

    def nets(self, options: Options, scores: Sequence[int]) -> Sequence[float] | None:
        return (scores[0] - scores[1], scores[1] - scores[0]) if options.money else None

    def is_rated(self, options: Options, setups: Sequence[Any]) -> bool:
        return not (options.hints or options.position)


def read_matches(text: str) -> Iterator[recorded.MatchRecord]:
    """The matches in a .mat or an .sgf file. Raises `RecordError`."""
    return sgf.read_matches(text) if sgf.is_sgf(text) else mat.read_matches(text)


def _to_everyone(outcome: rules.Outcome) -> Step[State]:
    state, events = outcome
    if len(events) == 1:
        return state, [Told(events[0], EVERYONE)]
    return state, [Told(event, EVERYONE) for event in events]
