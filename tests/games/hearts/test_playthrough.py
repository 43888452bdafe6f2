from pathlib import Path

from cardd.core.games.hearts import Hearts, Options
from support.playthrough import check_playthrough, playthrough


def test_the_playthrough_is_unchanged():
    text = playthrough(Hearts(), Options(goal=1), 4)
    check_playthrough(Path(__file__).with_name("playthrough.txt"), text)
