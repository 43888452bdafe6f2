"""What playing and returning cards cost."""

from cardd.core.games.pikcards.board import Board, clamp
from cardd.core.games.pikcards.cards import Card
from cardd.core.games.pikcards.state import Held, Piece


def energy_cost(board: Board, card: Card, lane: int | None) -> int:
    explores = card.kind == "minion" and "explorer" in card.tags
    return max(0, card.energy - (explores and lane is not None and board.area(lane) is not None))


def time_cost(board: Board, seat: int, held: Held) -> int:
    if board.cards[held.name].kind != "item":
        return held.time
    helpers = sum(m.seat == seat and "pikmin" in board.tags(m) for m in board.minions())
    return max(0, held.time - helpers)


def return_cost(pikmin: Piece) -> int:
    return clamp(2 * pikmin.time)
