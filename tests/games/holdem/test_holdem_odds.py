import pytest

from cardd.core.chance import Chance, derive_key
from cardd.core.games.holdem.odds import equity


def estimate(cards, board, rivals):
    return equity(cards.split(), board.split(), rivals, 3000, Chance(derive_key(cards)))


@pytest.mark.parametrize(
    ("cards", "rivals", "known"), [("As Ah", 1, 0.852), ("As Ah", 5, 0.492), ("7c 2d", 1, 0.346)]
)
def test_estimates_are_near_the_known_equities(cards, rivals, known):
    assert estimate(cards, "", [1] * rivals) == pytest.approx(known, abs=0.025)


def test_a_board_that_plays_is_shared():
    assert estimate("2c 3d", "As Ks Qs Js Ts", [1, 1, 1]) == 0.25


def test_a_rival_who_has_shown_strength_is_harder_to_beat():
    assert estimate("8c 7d", "Ks 8h 2d", [6]) < estimate("8c 7d", "Ks 8h 2d", [1]) - 0.2
