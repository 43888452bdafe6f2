"""What the host of a table may choose, and what each player may."""

from typing import Annotated, Literal

from msgspec import Meta

from cardd.core.game import Code, Record, RefusalError

Rules = Literal["poker", "classic"]
Difficulty = Literal["easy", "medium", "hard"]

# The most that an 80×24 screen can show beside the largest grid.
MOST_IN_A_HAND = 20
MOST_IN_ALL_HANDS = 48

_CLASSIC_ONLY = ("same", "same_wall", "plus", "elemental", "sudden_death")


class Options(Record, frozen=True):
    """The grid, the hands, the rule set, and the extras of the classic rules."""

    size: Annotated[int, Meta(description="Cells along each side of the grid.", ge=3, le=6)] = 3
    hand: Annotated[
        Annotated[int, Meta(ge=3, le=MOST_IN_A_HAND)] | None,
        Meta(description="Cards for each player. Left out, the fewest that will do."),
    ] = None
    rules: Annotated[
        Rules, Meta(description="Poker adds up all touching edges; classic compares each.")
    ] = "poker"
    open: Annotated[bool, Meta(description="Everyone sees every hand.")] = False
    same: Annotated[bool, Meta(description="Classic: two equal edges capture.")] = False
    same_wall: Annotated[bool, Meta(description="Classic: the border is a 10 for Same.")] = False
    plus: Annotated[bool, Meta(description="Classic: two equal sums capture.")] = False
    elemental: Annotated[
        bool, Meta(description="Classic: marked cells add or take 1 on each edge.")
    ] = False
    sudden_death: Annotated[bool, Meta(description="Classic, for two: a draw is played again.")] = (
        False
    )

    def hand_size(self, seats: int) -> int:
        return self.hand or self._fewest_cards(seats)

    def extras(self) -> list[str]:
        """The names of the classic extras that are on."""
        return [name for name in _CLASSIC_ONLY if getattr(self, name)]

    def check(self, seats: int) -> None:
        """Raises `RefusalError` if no game can be played so."""
        hand, fewest = self.hand_size(seats), self._fewest_cards(seats)
        if hand < fewest:
            reason = (
                f"A hand of {hand} is too small: {seats} players on a {self.size}×{self.size} grid"
                f" need at least {fewest} cards each."
            )
        elif hand * seats > MOST_IN_ALL_HANDS:
            most = MOST_IN_ALL_HANDS // seats
            reason = f"A hand of {hand} is too large: {seats} players hold at most {most} each."
        elif self.rules != "classic" and self.extras():
            reason = f"The option {self.extras()[0]} works only with rules set to classic."
        elif self.same_wall and not self.same:
            reason = "The option same_wall works only with same turned on."
        elif self.sudden_death and seats != 2:
            reason = f"The option sudden_death is for 2 players, not {seats}."
        else:
            return
        raise RefusalError(reason, Code.BAD_OPTIONS)

    def _fewest_cards(self, seats: int) -> int:
        return self.size**2 // seats + 1


class Setup(Record, frozen=True):
    """A player's handicap, which everyone can see."""

    difficulty: Annotated[
        Difficulty, Meta(description="Easy deals you higher cards, and hard lower ones.")
    ] = "medium"
