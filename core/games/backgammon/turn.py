"""A roll being played, step by step. The move generator judges; this module says why not."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from cardd.core.game import RefusalError
from cardd.core.games.backgammon.actions import Steps
from cardd.core.games.backgammon.board import BAR, HOME, OFF, letter, rearmost
from cardd.core.movegen import Position, Step, legal_plays, legal_steps

STILL_A_MOVE = "You still have a legal move."
_BOTH_DICE = "You must play both dice."


class Turn(NamedTuple):
    """The position after `steps`, with the same seat on roll, and the dice that are `left`."""

    seat: int
    position: Position
    left: tuple[int, ...]
    steps: Steps = ()
    hits: tuple[bool, ...] = ()

    @classmethod
    def begin(cls, seat: int, position: Position, dice: Sequence[int]) -> Self:
        return cls(seat, position, tuple(dice) * (2 if dice[0] == dice[1] else 1))

    def choices(self) -> Sequence[Step]:
        """The steps that may be taken now. There are none once the play is complete."""
        return legal_steps(self.position, self.left) if self.left else ()

    def step(self, start: int, end: int) -> Self:
        """Raises `RefusalError` with the cause."""
        for choice in self.choices():
            # Where either die bears this checker off, the other will do as well for the next.
            if choice.start == start and choice.end == end:
                left = list(self.left)
                left.remove(choice.die)
                hit = end != OFF and self.position.opponent[24 - end] == 1
                steps, hits = (*self.steps, (start, end)), (*self.hits, hit)
                return type(self)(self.seat, choice.result, tuple(left), steps, hits)
        raise RefusalError(self.why_not_from(start) or self._why_not(start, end))

    def take(self, steps: Iterable[tuple[int, int]]) -> Self:
        turn = self
        for start, end in steps:
            turn = turn.step(start, end)
        return turn

    def check_complete(self) -> None:
        if self.choices():
            raise RefusalError(
                _BOTH_DICE if len(self.steps) == len(self.left) == 1 else STILL_A_MOVE
            )

    def why_not_from(self, start: int) -> str | None:
        """What is wrong with a start, wherever the checker is to go."""
        mover = self.position.mover
        if not OFF < start <= BAR:
            return f"There is no point {start}: points run from 1 to 24, and the bar is 25."
        if not mover[start - 1]:
            return f"You have no checker on {self.name(start)}."
        if mover[BAR - 1] and start != BAR:
            return "You must enter from the bar first."
        return None

    def name(self, point: int) -> str:
        return "the bar" if point == BAR else f"{letter(self.seat, point)} ({point})"

    def _why_not(self, start: int, end: int) -> str:
        position, left = self.position, self.left
        if not left:
            return "You have played all your rolls."
        mismatch = f"That does not match your rolls: {', '.join(map(str, left))}."
        if end == OFF:
            highest = rearmost(position.mover)
            if highest > HOME:
                return "Not all your checkers are home, so you cannot bear off yet."
            if start > max(left):
                return mismatch
            if start not in left and start < highest:
                return f"A checker stands on a higher point, {self.name(highest)}."
        elif end < OFF or start - end not in left:
            return mismatch
        elif position.opponent[24 - end] > 1:
            return f"The point {self.name(end)} is closed."
        # The step could be made, but would leave a die unplayed that need not be.
        if any(len(play.steps) > 1 for play in legal_plays(position, left[0], left[-1])):
            return _BOTH_DICE
        return f"You must play the larger die, the {max(left)}."
