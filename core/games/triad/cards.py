"""Cards and cells, and how they are drawn by chance."""

from typing import get_args

from cardd.core.game import Chance, Record
from cardd.core.games.triad.options import Difficulty, Options, Rules
from cardd.protocol.scene import Element

ELEMENTS: tuple[Element, ...] = get_args(Element)

# The lowest and the highest value of an edge.
RANGES: dict[Rules, dict[Difficulty, tuple[int, int]]] = {
    "poker": {"easy": (7, 14), "medium": (4, 11), "hard": (2, 9)},
    "classic": {"easy": (4, 10), "medium": (2, 9), "hard": (1, 7)},
}
_SIGNS: dict[Rules, str] = {"poker": "123456789TJQKA", "classic": "123456789A"}
_CELLS_FOR_AN_ELEMENT = 3


class Card(Record, frozen=True):
    """`number` is its place in the hand as dealt, from 1. `edges` run top, right, bottom, left."""

    number: int
    edges: tuple[int, int, int, int]
    element: Element | None = None


class Cell(Record, frozen=True):
    """A place on the grid. While it is empty, `card` and its `owner`, a seat, are nil."""

    card: Card | None = None
    owner: int | None = None
    element: Element | None = None


Board = tuple[Cell, ...]


def signs(card: Card, rules: Rules) -> tuple[str, str, str, str]:
    """The edges as they are printed."""
    top, right, bottom, left = (_SIGNS[rules][value - 1] for value in card.edges)
    return top, right, bottom, left


def letter(number: int) -> str:
    """What people call a card of their hand, since numbers name the cells."""
    return chr(ord("a") + number - 1)


def draw_card(number: int, options: Options, difficulty: Difficulty, chance: Chance) -> Card:
    """Under `elemental`, one card in two has an element."""
    low, high = RANGES[options.rules][difficulty]
    top, right, bottom, left = (chance.between(low, high) for _ in range(4))
    element = chance.choice(ELEMENTS) if options.elemental and chance.below(2) else None
    return Card(number, (top, right, bottom, left), element)


def draw_board(options: Options, chance: Chance) -> Board:
    """An empty grid. Under `elemental`, a third of its cells have an element."""
    count = options.size**2
    marked = chance.sample(range(count), count // _CELLS_FOR_AN_ELEMENT * options.elemental)
    return tuple(
        Cell(element=chance.choice(ELEMENTS) if index in marked else None) for index in range(count)
    )
