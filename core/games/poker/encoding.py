"""Poker for learning agents. A raise is the least, the most, or one of a few shares of the pot."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType

from cardd.core.cards import DECK
from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Action, Event, Sight, Standing
from cardd.core.games.poker.rules.events import BoardDealt, Called, Checked, Raised
from cardd.core.games.poker.rules.moves import (
    CALL,
    CHECK,
    FOLD,
    PokerAction,
    Post,
    Raise,
    Ready,
    Rebuy,
)
from cardd.core.games.poker.rules.state import Phase, View

_SHARES = tuple(map(Fraction, ("1/3", "1/2", "3/4", "1", "3/2", "2")))
_STREETS = (Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER)
_STATUSES = ("playing", "all_in", "folded")
_RAISES_COUNTED = 4


class PokerEncoding(Encoding[View]):
    actions = (
        *("fold", "check or call", "least raise"),
        *(f"raise by {share} pot" for share in _SHARES),
        "all in",
    )
    usual_options = MappingProxyType({"hands": 1})
    formalities = (Ready, Post, Rebuy)

    def choices(self, sight: Sight[View, PokerAction], begun: Begun) -> Mapping[int, Action]:
        view = sight.view
        if view.to_move is None:  # Running it once, or the usual buy-in.
            return {1: sight.legal[0]}
        choices: dict[int, Action] = {0: FOLD, 1: CHECK if CHECK in sight.legal else CALL}
        for limits in sight.ranges:
            amounts = [view.price + int(share * (view.pot + view.to_call)) for share in _SHARES]
            choices[len(self.actions) - 1] = Raise(limits.max)
            for number, to in enumerate((limits.min, *amounts), 2):
                if limits.min <= to < limits.max and Raise(to) not in choices.values():
                    choices[number] = Raise(to)
        return choices

    def features(self, sight: Sight[View, PokerAction], begun: Begun) -> Features:
        view, seats, chips = sight.view, self.around(sight), self.options.stack * self.seats
        players = [view.players[seat] for seat in seats]
        yield "cards", many_hot(view.cards, DECK)
        yield "flop", many_hot(view.board[:3], DECK)
        yield "turn", many_hot(view.board[3:4], DECK)
        yield "river", many_hot(view.board[4:], DECK)
        yield "street", one_hot(view.phase, _STREETS)
        yield "button", one_hot(view.button, seats)
        yield "to_move", one_hot(view.to_move, seats)
        yield "status", [x for player in players for x in one_hot(player.status, _STATUSES)]
        yield "stacks", [player.stack / chips for player in players]
        yield "bets", [player.bet / chips for player in players]
        yield "paid", [player.paid / chips for player in players]
        yield "pot", [view.pot / chips]
        yield "to_call", [view.to_call / chips]
        yield "pot_odds", [view.to_call / max(view.pot + view.to_call, 1)]
        yield "least_raise", [view.least_raise / chips]
        yield "big_blind", [view.blinds[1] / chips]
        yield "hand_number", [view.hand_number / view.last_hand if view.last_hand else 0]
        yield "betting", _betting(sight.events, seats, chips)

    def rewards(self, standing: Standing) -> Sequence[float]:
        return [score / self.options.blinds[1] for score in standing.scores]


def _betting(events: Sequence[Event], seats: Sequence[int], chips: int) -> list[float]:
    """By street and seat: whether it checked, whether it called, its raises, and the chips."""
    rows = {(street, seat): [0.0] * 4 for street in range(len(_STREETS)) for seat in seats}
    street = 0
    for event in events:
        if isinstance(event, BoardDealt):
            street += 1
        elif isinstance(event, Checked):
            rows[street, event.seat][0] = 1
        elif isinstance(event, Called | Raised):
            row = rows[street, event.seat]
            if isinstance(event, Called):
                row[1] = 1
            else:
                row[2] += 1 / _RAISES_COUNTED
            row[3] += event.amount / chips
    return [number for row in rows.values() for number in row]
