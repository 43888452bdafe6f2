"""Each memory bot against the one below."""

from itertools import pairwise

from bench._duel import duel
from cardd.core.games.memory import Memory
from cardd.core.games.memory.rules import Options


def run() -> None:
    game = Memory()
    for options, seeds in ((Options(), 300), (Options(pairs=26), 100)):
        for lower, higher in pairwise(game.bot_levels()):
            duel(game, options, higher, lower, pairs=seeds, title=f"{options.pairs} pairs")
