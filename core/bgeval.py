"""Ranks backgammon plays with the neural nets."""

from cardd.core.kernels.backgammon import bgeval_kernel as _kernel
from cardd.core.movegen import Play, Position

__all__ = ["rank_plays"]


def rank_plays(
    position: Position, die1: int, die2: int, plies: int = 0
) -> list[tuple[Play, float]]:
    """Each legal play with its cubeless equity, best first; none if no step is legal.

    Equity is the points that the mover can expect, from -3 to 3, and is exact for a play that ends
    the game. The search looks `plies` rolls ahead, 0 to 3, but only for the promising plays: the
    others keep their shallower distance from the best, and rank below those.
    """
    ranking = _kernel.rank(position, (die1, die2), plies, _kernel.CUBELESS)
    return [(candidate.play, candidate.equity) for candidate in ranking]
