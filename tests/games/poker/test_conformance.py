"""Hold'em and Omaha under the suite that every game passes."""

import pytest

from cardd.core.conformance import ConformanceError, check_game
from cardd.core.game import EVERYONE, Told
from cardd.core.games.poker import Holdem, Omaha
from cardd.core.games.poker.rules import events


@pytest.mark.parametrize(
    ("seats", "options", "bots"),
    [
        (2, {}, ["random"]),
        (3, {"hands": 6, "rebuy": True, "ante": 10, "big_blind_ante": True}, ["random", "easy"]),
        pytest.param(
            6,
            {"hands": 3, "stack": 35, "ante": 2},
            ["medium", "hard", "random"],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            9,
            {"hands": 4, "blinds_double_every": 1},
            ["random", "easy", "easy"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_holdem_conforms(seats, options, bots):
    check_game(Holdem(), seats=seats, options=options, bots=bots, games=3)


HOME_GAME = dict.fromkeys(("auto_deal", "straddle", "run_twice", "muck"), True)
HOME_GAME |= {"buy_in": [40, 200], "chip_worth": "0.05", "hands": 4}


@pytest.mark.parametrize(
    ("game", "seats", "options", "bots"),
    [
        (Omaha(), 2, {"hands": 3}, ["random", "medium"]),
        (Holdem(), 3, HOME_GAME, ["random", "easy"]),
        pytest.param(Omaha(), 9, HOME_GAME, ["random", "easy", "hard"], marks=pytest.mark.slow),
    ],
)
def test_omaha_and_a_home_game_conform(game, seats, options, bots):
    check_game(game, seats=seats, options=options, bots=bots, games=2)


class ShowsHandsWithTheBoard(Holdem):
    def apply(self, state, seat, action, chance):
        after, told = super().apply(state, seat, action, chance)
        if any(isinstance(item.event, events.BoardDealt) for item in told):
            told = [*told, Told(events.Dealt(seat, self.view(after, seat).cards), EVERYONE)]
        return after, told


class DealsFaceUpToTheSeats(Holdem):
    def start(self, options, setups, chance):
        state, told = super().start(options, setups, chance)
        return state, [item if item.to == EVERYONE else Told(item.event, ~1) for item in told]


@pytest.mark.parametrize("game", [ShowsHandsWithTheBoard, DealsFaceUpToTheSeats])
@pytest.mark.parametrize("seed", range(3))
def test_the_suite_catches_hole_cards_in_an_event(game, seed):
    with pytest.raises(ConformanceError, match="is told"):
        check_game(game(), options={"hands": 5}, bots=["easy"], seed=seed)
