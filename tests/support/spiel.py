"""A deal of hearts or spades in OpenSpiel, kept in step with one of ours."""

import pyspiel

from cardd.core.cards import RANKS, SUITS

_FIRST_BID = 52


class Mirror:
    """OpenSpiel's copy of the deal that `table` has just dealt. Its player 0 is our `first`."""

    def __init__(self, name, table):
        self.name, self.first = name, table.turn if name == "spades" else 0
        self.state = pyspiel.load_game(name).new_initial_state()
        if name == "hearts":
            self.state.apply_action(table.passing[0])
        hands = table.hand[self.first :] + table.hand[: self.first]
        for cards in zip(*hands, strict=True):
            self.apply(cards)

    @property
    def seat(self):
        return (self.state.current_player() + self.first) % 4

    def legal(self):
        return {self.choice(number) for number in self.state.legal_actions()}

    def choice(self, number):
        if number >= _FIRST_BID:
            return number - _FIRST_BID
        rank, suit = divmod(number, 4) if self.name == "hearts" else divmod(number, 13)[::-1]
        return RANKS[rank] + SUITS[suit]

    def apply(self, choice):
        for one in choice if isinstance(choice, tuple) else [choice]:
            numbers = {self.choice(number): number for number in self.state.legal_actions()}
            self.state.apply_action(numbers[one])
