"""What a resignation concedes: the most that a player could still lose, for all their best play.

A size is 1, 2 for a gammon or 3 for a backgammon. The dice and the other side do their worst.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import ceil

from cardd.core.games.backgammon.board import BAR, CHECKERS, HOME, in_contact, loss_size
from cardd.core.kernels.backgammon.bgeval_kernel import saves_gammon
from cardd.core.movegen import Position, legal_plays

Side = tuple[int, ...]
Dice = tuple[int, int]

# The slowest first, since it most often settles the question.
_ROLLS = sorted(combinations_with_replacement(range(1, 7), 2), key=lambda r: (r[0] == r[1], sum(r)))
_LAST_POINT_OUTSIDE_THEIR_HOME = BAR - HOME - 1
# A race is settled exactly. While a hit is possible the search is bounded, since it runs within a
# move, and what it cannot rule out is conceded.
_MOST_PLAYS = 50_000
_TURNS_WITH_CONTACT = 2
_COMPILED_PLAYS_FOR_ONE = 50


@lru_cache(maxsize=64)
def worst_loss(loser: Side, winner: Side, loser_on_roll: bool, dice: Dice | None = None) -> int:
    """The size that the loser cannot be sure to avoid. `dice` have been rolled, but not played."""
    search, size = _Search(), 3
    for turns in range(1, _TURNS_WITH_CONTACT + 1):
        size = min(size, search.worst(loser, winner, loser_on_roll, turns, dice))
        if size == 1:
            break
    return size


def worst_loss_in_version_1(loser: Side, winner: Side) -> int:
    """The rule that older games are replayed by, which takes no account of the race."""
    return 3 if in_contact(loser, winner) and sum(loser) == CHECKERS else loss_size(loser)


class _Search:
    def __init__(self) -> None:
        self._plays_left = _MOST_PLAYS

    def worst(
        self, loser: Side, winner: Side, loser_on_roll: bool, turns: int, dice: Dice | None = None
    ) -> int:
        """The size of the loss. While a hit is possible, it looks `turns` of theirs ahead."""
        if sum(loser) < CHECKERS or not any(winner):
            return loss_size(loser)
        if dice is None and not in_contact(loser, winner):
            return self._race(loser, _fewest_turns_to_finish(winner) - (not loser_on_roll))
        if not turns or self._plays_left < 0:
            return 3
        size = 1
        for roll in [dice] if dice else _ROLLS:
            if loser_on_roll:
                results = self._results(loser, winner, roll)
                best = 3
                for ours, theirs in sorted(results, key=lambda result: sum(result[0])):
                    best = min(best, self.worst(ours, theirs, False, turns - 1))
                    if best <= size:
                        break
                size = max(size, best)
            else:
                for theirs, ours in self._results(winner, loser, roll):
                    size = max(size, self.worst(ours, theirs, True, turns))
                    if size == 3:
                        break
            if size == 3:
                break
        return size

    def _race(self, loser: Side, turns: int) -> int:
        if _turns_to_cover(_distances(loser, _LAST_POINT_OUTSIDE_THEIR_HOME)) > turns:
            return 3
        saved, plays = saves_gammon(loser, turns)
        self._plays_left -= plays // _COMPILED_PLAYS_FOR_ONE
        return 1 if saved else 2

    def _results(self, mover: Side, other: Side, roll: Dice) -> list[tuple[Side, Side]]:
        plays = legal_plays(Position(mover, other), *roll)
        self._plays_left -= len(plays) + 1
        return [(play.result.mover, play.result.opponent) for play in plays] or [(mover, other)]


def _fewest_turns_to_finish(side: Side) -> int:
    """The turns that 6-6 every time would need: each step crosses into the next quarter."""
    return ceil(sum(count * ceil(point / HOME) for point, count in enumerate(side, 1)) / 4)


def _distances(side: Side, point: int) -> list[int]:
    """How far each checker that is behind a point has to go to reach it."""
    return [far for far, count in enumerate(side[point:], 1) if count for _ in range(count)]


def _turns_to_cover(distances: Sequence[int]) -> int:
    """The turns that 2-1 every time would need. No roll covers distances more slowly."""
    steps = sum((distance + 1) // 2 for distance in distances)
    return max(ceil(sum(distances) / 3), ceil(steps / 2))
