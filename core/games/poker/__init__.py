"""Poker: no-limit Texas hold'em and pot-limit Omaha, which share all but their `Variant`."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial
from importlib import resources
from types import MappingProxyType
from typing import Any, Self, get_args

from cardd.core.game import (
    Chance,
    Event,
    Game,
    Lineup,
    RoomRequest,
    Standing,
    Step,
    Verdict,
)
from cardd.core.games.poker.bots import check_or_fold, coach, easy, hard, medium
from cardd.core.games.poker.bots.analysis import PokerSight
from cardd.core.games.poker.encoding import PokerEncoding
from cardd.core.games.poker.formats.ledger_csv import write_ledger
from cardd.core.games.poker.formats.phh_writer import write_phhs
from cardd.core.games.poker.rules import moves, phases
from cardd.core.games.poker.rules.events import PokerEvent
from cardd.core.games.poker.rules.moves import PokerAction
from cardd.core.games.poker.rules.options import HOLDEM, OMAHA, Options, Variant, read_worth
from cardd.core.games.poker.rules.state import Phase, State, View, disguise, view_of
from cardd.core.games.poker.rules.strength import big_blinds_won
from cardd.core.games.poker.ui.input import extras, parse, plans
from cardd.core.games.poker.ui.motions import motions
from cardd.core.games.poker.ui.narration import narrate
from cardd.core.games.poker.ui.scene import picture
from cardd.protocol.scene import Card, Line

__all__ = ["Holdem", "Omaha"]


class Poker(Game[Options, State, View, PokerAction]):
    """A game of poker, put together from its rules, screen, bots and formats."""

    variant: Variant
    deal_name = "hand"
    version = 2

    min_seats, max_seats, default_seats = 2, 9, 6

    options_type = Options
    state_type = State
    encoding = PokerEncoding
    view_type = View
    action_types = get_args(PokerAction)
    event_types = get_args(PokerEvent)

    hidden_information = True
    room_requests = frozenset({"join", "leave", "sit_out", "sit_in", "end"})
    bots = MappingProxyType({"easy": easy, "medium": medium, "hard": hard})
    quick_bots = frozenset({"easy"})
    formats_in_play = frozenset({"csv"})
    score_unit = "big blinds"
    contest_options = MappingProxyType(
        {"hands": 1, "blinds_double_every": 0, "rebuy": False, "verifiable": False}
    )
    freezeout_options = ("stack", "big_blind_ante", "verifiable")
    fold = moves.FOLD

    # These are asked for each seat at each move, so no method stands in between.
    deciding = staticmethod(moves.deciding)
    legal = staticmethod(moves.legal)
    ranges = staticmethod(moves.ranges)
    apply = staticmethod(moves.apply)
    interval = staticmethod(moves.interval)
    view = staticmethod(view_of)
    scene = staticmethod(picture)
    motions = staticmethod(motions)
    plans = staticmethod(plans)
    extras = staticmethod(extras)
    narrate = staticmethod(narrate)
    parse = staticmethod(parse)

    def check_options(self, options: Options, seats: int) -> None:
        options.check()

    def start(self, options: Options, setups: Sequence[Any], chance: Chance) -> Step[State]:
        return phases.start(self.variant, self.version, options, len(setups), chance)

    def request(self, state: State, seat: int, request: RoomRequest, chance: Chance) -> Step[State]:
        return moves.request(state, seat, request, chance)

    def is_over(self, state: State) -> bool:
        return state.phase is Phase.OVER

    def result(self, state: State) -> Standing:
        return moves.standing(state)

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        return disguise(state, seat, chance)

    def contest_stake(self, options: Options) -> float:
        return options.buy_in_limits[1] / options.blinds[1]

    def contest_scores(
        self, options: Options, standing: Standing, events: Sequence[Event]
    ) -> Sequence[float]:
        return big_blinds_won(options.blinds[1], standing.scores, events)

    def starting_stack(self, options: Options) -> int:
        return options.stack

    def deal(
        self, options: Options, state: State | None, lineup: Lineup, chance: Chance
    ) -> Step[State]:
        return phases.deal_lineup(self.variant, self.version, options, state, lineup, chance)

    def ends_by_itself(self, options: Options) -> bool:
        return bool(options.hands) or not options.is_cash_game

    def nets(self, options: Options, scores: Sequence[int]) -> Sequence[float] | None:
        worth = read_worth(options.chip_worth) or 1
        return [float(score * worth) for score in scores] if options.is_cash_game else None

    def is_verifiable(self, options: Options) -> bool:
        return options.verifiable

    def is_rated(self, options: Options, setups: Sequence[Any]) -> bool:
        return not (options.is_cash_game or options.hints)

    def default_action(self, sight: PokerSight, chance: Chance) -> PokerAction:
        return check_or_fold(sight)


class Holdem(Poker):
    """No-limit Texas hold'em."""

    name = "holdem"
    title = "Texas hold'em"
    summary = "No-limit poker for play money, for 2 to 9."
    cover = (Card("up", "A", "s"), Card("up", "K", "h"))
    variant = HOLDEM
    formats = MappingProxyType({"phhs": partial(write_phhs, HOLDEM), "csv": write_ledger})
    cost_unit = (
        "Costs are in big blinds, by what the player knew then."
        " Only hands that were dealt to you or shown are judged."
    )

    def hint(self, sight: PokerSight) -> Sequence[Line]:
        return coach.hint(sight)

    def review(self, options: Options, events: Sequence[Event]) -> Iterable[Verdict]:
        return coach.review(events)

    def at_version(self, version: int) -> Self:
        if version != 1:
            return self
        earlier = copy(self)
        earlier.version = version
        return earlier


class Omaha(Poker):
    """Pot-limit Omaha."""

    name = "omaha"
    title = "Omaha"
    summary = "Pot-limit poker with four cards each, for 2 to 9."
    cover = tuple(Card("up", rank, suit) for rank, suit in ("As", "Ah", "Js", "Th"))
    variant = OMAHA
    formats = MappingProxyType({"phhs": partial(write_phhs, OMAHA), "csv": write_ledger})

    def rules(self) -> str:
        """Omaha's own page, and then hold'em's from where the two are alike."""
        own = (resources.files(__name__) / "omaha.md").read_text("utf-8")
        return "".join([own, *super().rules().partition("\n## Your turn")[1:]])
