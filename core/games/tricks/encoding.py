"""Tricks for learning agents."""

from itertools import pairwise

from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Sight
from cardd.core.games.tricks.rules import (
    Drew,
    Exchanged,
    Options,
    Pass,
    Phase,
    Play,
    Played,
    TricksAction,
    View,
)
from cardd.core.match import AnyGame


class TricksEncoding(Encoding[View]):
    def __init__(self, game: AnyGame, options: Options, seats: int) -> None:
        super().__init__(game, options, seats)
        self._cards = options.pack.cards
        moves = [f"{verb} {card}" for verb in ("play", "exchange") for card in self._cards]
        self.actions = [*moves, "pass"]

    def steps(self, view: View, action: TricksAction) -> Begun:
        if isinstance(action, Pass):
            return (2 * len(self._cards),)
        first = 0 if isinstance(action, Play) else len(self._cards)
        return (first + self._cards.index(action.card),)

    def features(self, sight: Sight[View, TricksAction], begun: Begun) -> Features:
        view, cards, events = sight.view, self._cards, sight.events
        seats = _, other = self.around(sight)
        plays = [event for event in events if isinstance(event, Played)]
        drawn = [event.card for event in events if isinstance(event, Drew) and event.seat == other]
        lacked = [
            led.card[1]
            for led, answer in pairwise(plays)
            if answer.seat == other and not answer.lead and answer.card[1] != led.card[1]
        ]
        yield "hand", many_hot(view.cards, cards)
        yield "led", one_hot(view.led, cards)
        yield "trump", one_hot(view.trump, cards)
        yield "trump_suit", one_hot(view.trump and view.trump[1], view.suits)
        for name, seat in zip(("own_plays", "other_plays"), seats, strict=True):
            yield name, many_hot((play.card for play in plays if play.seat == seat), cards)
        yield "exchanged", many_hot((e.card for e in events if isinstance(e, Exchanged)), cards)
        yield "other_drew_trump", [view.trump is not None and view.trump in drawn]
        yield "other_lacked", many_hot(lacked, view.suits)
        yield "phase", one_hot(view.phase, (Phase.EXCHANGE, Phase.LEAD, Phase.RESPOND))
        yield "to_move", one_hot(view.to_move, seats)
        yield "deck", [view.deck / len(cards)]
        yield "tricks", [2 * view.tricks[seat] / len(cards) for seat in seats]
        yield "hand_number", [view.hand_number / view.hands]
        yield "hands_won", [view.hands_won[seat] / view.hands for seat in seats]
