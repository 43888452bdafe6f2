"""Any `CardGame` as numbers: a mark for each card in each place, and the table's other fields."""

from typing import Any

from cardd.core.cards import SUITS
from cardd.core.encoding import Begun, Encoding, Features, many_hot, one_hot
from cardd.core.game import Sight
from cardd.core.kit.table import CardTable, Choose, cards_in, declared


class CardEncoding(Encoding[CardTable]):
    """A choice of several cards is made one card at a time, and then `done`."""

    def __init__(self, game: Any, options: Any, seats: int) -> None:
        super().__init__(game, options, seats)
        self._deck, self.actions = game.deck, [*game.deck, *map(str, game.calls), "done"]
        phases = [name.removeprefix("on_") for name in dir(game) if name.startswith("on_")]
        self._words = [*phases, *SUITS, *self.actions]

    def features(self, sight: Sight[CardTable, Any], begun: Begun) -> Features:
        seats = self.around(sight)
        for name, kind in declared(type(sight.view)).items():
            value = getattr(sight.view, name)
            if kind.visible:
                piles = [value[seat] for seat in seats] if kind.per_seat else [value]
                yield name, [mark for pile in piles for mark in many_hot(pile, self._deck)]
                yield f"{name}_top", [m for pile in piles for m in many_hot(pile[-1:], self._deck)]
                yield f"{name}_count", [len(pile) / len(self._deck) for pile in piles]
            elif name in ("dealer", "turn", "taker", "waiting"):
                yield name, many_hot(value if name == "waiting" else [value], seats)
            elif kind.per_seat:
                yield name, [_scaled(value[seat]) for seat in seats]
            elif isinstance(getattr(type(sight.view)(), name), str):
                yield name, one_hot(value, self._words)
            else:
                yield name, [_scaled(value)]
        yield "begun", many_hot(begun, range(len(self.actions)))

    def steps(self, view: CardTable, action: Choose) -> Begun:
        words = [*cards_in(action.choice), *["done"] * isinstance(action.choice, tuple)]
        if words[0] not in self.actions:
            raise ValueError(f"The choice {action.choice!r} is missing from the game's `calls`.")
        return tuple(map(self.actions.index, words))


def _scaled(value: object) -> float:
    """Any number between 0 and 1, with 0 at ½. What is no number, such as None, is 0."""
    return 0.5 + value / (2 * abs(value) + 20) if isinstance(value, int | float) else 0
