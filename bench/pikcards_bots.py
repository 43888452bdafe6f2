"""Each pikcards bot against the one below, with random shipped decks."""

from bench._duel import duel
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules.options import Options


def run() -> None:
    game, title = Pikcards(), "Pikcards, 5 lanes"
    duel(game, Options(), "easy", "random", pairs=300, title=title)
    duel(game, Options(), "medium", "easy", pairs=300, title=title)
    duel(game, Options(), "hard", "medium", pairs=100, title=title)
