"""Triad for learning agents."""

from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Sight
from cardd.core.games.triad.rules import ELEMENTS, RANGES, Card, Options, Place, View
from cardd.core.match import AnyGame

_NO_CARD = Card(0, (0, 0, 0, 0))


class TriadEncoding(Encoding[View]):
    def __init__(self, game: AnyGame, options: Options, seats: int) -> None:
        super().__init__(game, options, seats)
        self._cells, self._numbers = options.size**2, range(1, options.hand_size(seats) + 1)
        self._highest = RANGES[options.rules]["easy"][1]
        cells = range(1, self._cells + 1)
        self.actions = [f"card {card} on cell {cell}" for card in self._numbers for cell in cells]

    def steps(self, view: View, action: Place) -> Begun:
        return ((action.card - 1) * self._cells + action.cell - 1,)

    def features(self, sight: Sight[View, Place], begun: Begun) -> Features:
        view, seats, numbers = sight.view, self.around(sight), self._numbers
        hands = [{card.number: card for card in view.hands[seat] or ()} for seat in seats]
        levels = RANGES[view.options.rules]
        yield "owners", [x for cell in view.board for x in one_hot(cell.owner, seats)]
        yield "board", [x for cell in view.board for x in self._card(cell.card)]
        yield "elements", [x for cell in view.board for x in one_hot(cell.element, ELEMENTS)]
        yield "held", [x for seat in seats for x in many_hot(view.held[seat], numbers)]
        yield "hands", [x for hand in hands for n in numbers for x in self._card(hand.get(n))]
        yield "difficulties", [x for s in seats for x in one_hot(view.difficulties[s], levels)]
        yield "to_move", one_hot(view.to_move, seats)
        yield "scores", [view.scores[seat] / (len(numbers) * self.seats) for seat in seats]

    def _card(self, card: Card | None) -> list[float]:
        card = card or _NO_CARD
        return [*(edge / self._highest for edge in card.edges), *one_hot(card.element, ELEMENTS)]
