import pytest

from cardd.core.conformance import check_game
from cardd.core.games.holdem import Holdem


@pytest.mark.parametrize(
    ("seats", "options", "bots"),
    [
        (2, {}, ["random"]),
        (3, {"hands": 6, "rebuy": True, "ante": 10, "big_blind_ante": True}, ["random", "easy"]),
        (6, {"hands": 3, "stack": 35, "ante": 2}, ["medium", "hard", "random"]),
        (9, {"hands": 4, "blinds_double_every": 1}, ["random", "easy", "easy"]),
    ],
)
def test_holdem_conforms(seats, options, bots):
    check_game(Holdem(), seats=seats, options=options, bots=bots, games=3)
