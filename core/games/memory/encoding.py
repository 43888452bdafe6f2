"""Memory for learning agents, with a perfect memory of the cards that were turned up."""

from cardd.core.cards import DECK
from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Sight, Standing
from cardd.core.games.memory.rules import MOST_IDLE_TURNS, Flip, Flipped, Options, View, kind
from cardd.core.match import AnyGame

_KINDS = tuple(dict.fromkeys(map(kind, DECK)))


class MemoryEncoding(Encoding[View]):
    def __init__(self, game: AnyGame, options: Options, seats: int) -> None:
        super().__init__(game, options, seats)
        self._pairs, self._places = options.pairs, range(1, 2 * options.pairs + 1)
        self.actions = [f"flip {place}" for place in self._places]

    def steps(self, view: View, action: Flip) -> Begun:
        return (action.card - 1,)

    def features(self, sight: Sight[View, Flip], begun: Begun) -> Features:
        view, places, seats = sight.view, self._places, self.around(sight)
        seen = {flip.card: kind(flip.face) for flip in sight.events if isinstance(flip, Flipped)}
        yield "face_down", many_hot(view.face_down, places)
        yield "up", one_hot(view.up and view.up.card, places)
        yield "seen", [bit for place in places for bit in one_hot(seen.get(place), _KINDS)]
        yield "to_move", one_hot(view.to_move, seats)
        yield "pairs", [view.pairs[seat] / self._pairs for seat in seats]
        yield "idle_turns", [view.idle_turns / MOST_IDLE_TURNS]

    def rewards(self, standing: Standing) -> list[float]:
        if self.seats == 1:
            return [self._pairs / standing.scores[0]]
        return list(super().rewards(standing))
