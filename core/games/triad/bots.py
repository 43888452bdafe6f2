"""The house bots. `easy` and `medium` see one move, and `hard` as many as its steps allow."""

from collections.abc import Mapping
from types import MappingProxyType

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.triad.actions import Place
from cardd.core.games.triad.search import best_move, guess_hands
from cardd.core.games.triad.state import View

_GUESSES = 40
_STEPS = 4_000_000
_NO_LIMIT = 1 << 62
# With open hands, a game for two that is no larger than this is always searched to its end.
_SOLVED_CELLS, _SOLVED_HAND = 9, 5


def easy(sight: Sight[View, Place], chance: Chance) -> Place:
    """Any card, on the cell where it gains most."""
    card = chance.choice(sight.legal).card
    moves = [move for move in sight.legal if move.card == card]
    chance.shuffle(moves)
    return best_move(sight.view, [guess_hands(sight.view, chance)], moves, 1, _NO_LIMIT)


def medium(sight: Sight[View, Place], chance: Chance) -> Place:
    """The move that gains most, with the weakest card that will do."""
    moves = _weakest_first(sight, chance)
    return best_move(sight.view, [guess_hands(sight.view, chance)], moves, 1, _NO_LIMIT)


def hard(sight: Sight[View, Place], chance: Chance) -> Place:
    view = sight.view
    hidden = any(hand is None for hand in view.hands)
    deals = [guess_hands(view, chance) for _ in range(_GUESSES if hidden else 1)]
    steps = _STEPS if hidden or not _is_small(view) else _NO_LIMIT
    return best_move(view, deals, _weakest_first(sight, chance), len(view.board), steps)


def _is_small(view: View) -> bool:
    cells = sum(cell.card is None for cell in view.board)
    hand = max(map(len, view.held))
    return len(view.held) == 2 and cells <= _SOLVED_CELLS and hand <= _SOLVED_HAND


def _weakest_first(sight: Sight[View, Place], chance: Chance) -> list[Place]:
    hand = sight.view.hands[sight.view.to_move]
    assert hand
    strength = {card.number: sum(card.edges) for card in hand}
    moves = chance.sample(sight.legal, len(sight.legal))
    return sorted(moves, key=lambda move: strength[move.card])


LEVELS: Mapping[str, Bot[View, Place]] = MappingProxyType(
    {"easy": easy, "medium": medium, "hard": hard}
)
