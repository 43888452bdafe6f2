from cardd_pig import Pig

from cardd.core.conformance import check_game


def test_pig_conforms():
    check_game(Pig(), options={"goal": 30}, seats=4)
