"""The house bots. `easy` and `medium` see one move, and `hard` as many as its steps allow."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from cardd.core.game import Bot, Chance, Sight
from cardd.core.games.triad.rules import ELEMENTS, Card, Place, View, draw_card
from cardd.core.kernels.triad._triad_search import lib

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


# The compiled search

Hands = Sequence[Sequence[Card]]

_ELEMENT_CODES = {element: code for code, element in enumerate((None, *ELEMENTS))}
_NO_CARD = Card(0, (0, 0, 0, 0))


def guess_hands(view: View, chance: Chance) -> Hands:
    """All hands, with the hidden ones dealt anew: the cards played say nothing of those held."""
    return [
        hand or [draw_card(number, view.options, difficulty, chance) for number in held]
        for hand, held, difficulty in zip(view.hands, view.held, view.difficulties, strict=True)
    ]


def best_move(
    view: View, deals: Sequence[Hands], moves: Sequence[Place], plies: int, steps: int
) -> Place:
    """The first of the best moves, by the compiled search: `plies` deep, or as `steps` allow."""
    held = view.held[view.to_move]
    choices = [(held.index(move.card), move.cell - 1) for move in moves]
    hands = [_kernel_hands(deal) for deal in deals]
    index = lib.triad_choose(
        [_kernel_board(view)], hands, len(hands), choices, len(choices), plies, steps
    )
    if index < 0:
        raise MemoryError
    return moves[index]


def _kernel_board(view: View) -> dict[str, object]:
    options, seats = view.options, len(view.held)
    return {
        "size": options.size,
        "seats": seats,
        "to_move": view.to_move,
        "classic": options.rules == "classic",
        "same": options.same,
        "same_wall": options.same_wall,
        "plus": options.plus,
        "elements": [_ELEMENT_CODES[cell.element] for cell in view.board],
        "board": [_kernel_card(cell.card or _NO_CARD) for cell in view.board],
        "owned": [
            sum(1 << index for index, cell in enumerate(view.board) if cell.owner == seat)
            for seat in range(seats)
        ],
    }


def _kernel_hands(hands: Hands) -> dict[str, object]:
    cards = [[_kernel_card(card) for card in hand] for hand in hands]
    return {"counts": [len(hand) for hand in hands], "cards": cards}


def _kernel_card(card: Card) -> tuple[Sequence[int], int]:
    return card.edges, _ELEMENT_CODES[card.element]
