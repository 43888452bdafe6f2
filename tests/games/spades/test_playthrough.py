from pathlib import Path

from cardd.core.games.spades import Options, Spades
from support.playthrough import check_playthrough, playthrough


def test_the_playthrough_is_unchanged():
    text = playthrough(Spades(), Options(goal=1), 4)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)
