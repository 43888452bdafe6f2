"""A hand's chances, estimated by dealing out the rest of the cards a set number of times."""

from collections.abc import Sequence

from cardd.core.game import Chance
from cardd.core.games.holdem.strength import CARD_NUMBERS
from cardd.core.handeval import evaluate


def equity(
    cards: Sequence[str], board: Sequence[str], rivals: Sequence[int], trials: int, chance: Chance
) -> float:
    """The share of the pot that `cards` win on average.

    Each rival is a number n, and holds the best looking of n random hands: 1 for anything at all,
    more for one whose bets show strength.
    """
    own = bytes([CARD_NUMBERS[card] for card in cards])
    known = bytes([CARD_NUMBERS[card] for card in board])
    unseen = [number for number in range(52) if number not in own + known]
    to_come = 5 - len(known)
    needed = to_come + 2 * sum(rivals)

    def looks(hole: bytes) -> int:
        return evaluate(hole + known) if known else _starting_value(hole)

    share = 0.0
    for _ in range(trials):
        drawn = bytes(chance.sample(unseen, needed))
        full_board, at = known + drawn[:to_come], to_come
        mine, sharing = evaluate(own + full_board), 1
        for choices in rivals:
            hole = drawn[at : at + 2]
            if choices > 1:
                hole = max([drawn[n : n + 2] for n in range(at, at + 2 * choices, 2)], key=looks)
            at += 2 * choices
            theirs = evaluate(hole + full_board)
            if theirs > mine:
                break
            sharing += theirs == mine
        else:
            share += 1 / sharing
    return share / trials


def _starting_value(hole: bytes) -> int:
    """A rough order of two-card hands: pairs, high cards, then suited and close ones."""
    low, high = min(hole) // 4, max(hole) // 4
    if low == high:
        return 28 + 2 * high
    return 2 * high + low + 3 * (hole[0] % 4 == hole[1] % 4) + (high - low < 3)
