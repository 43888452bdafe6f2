"""Each backgammon bot against the one below."""

from bench._duel import duel
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.backgammon.rules import Options


def run() -> None:
    game = Backgammon()
    duel(game, Options(), "easy", "random", pairs=100, title="Single games")
    duel(game, Options(), "medium", "easy", pairs=250, title="Single games")
    duel(game, Options(), "hard", "medium", pairs=200, title="Single games")
