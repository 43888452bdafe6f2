from cardd_eights import Eights

from cardd.core.conformance import check_game


def test_eights_conforms():
    check_game(Eights(), options={"goal": 50}, seats=5, bots=["easy", "random"], games=1)
