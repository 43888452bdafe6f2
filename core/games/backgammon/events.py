"""What happens in a match. Everyone is told all of it."""

from typing import ClassVar, Literal

from cardd.core.game import Event
from cardd.core.games.backgammon.actions import Steps

Ending = Literal["borne_off", "dropped", "resigned"]


class GameStarted(Event, frozen=True):
    """Game `number` of a match to `match` points begins, from `position` with Black on roll."""

    opens_deal: ClassVar[bool] = True

    number: int
    match: int
    score: tuple[int, int]
    crawford: bool
    position: str


class OpeningRolled(Event, frozen=True):
    """A player rolled their one die, to see who starts."""

    # A tie clears the dice from the view at once.
    reveals: ClassVar[bool] = True

    seat: int
    die: int


class Tied(Event, frozen=True):
    """Both opening dice showed `die`, and are rolled again."""

    reveals: ClassVar[bool] = True

    die: int


class Rolled(Event, frozen=True):
    """A player has these dice to play. With `opening` they are the opening dice, theirs first."""

    seat: int
    dice: tuple[int, int]
    opening: bool


class Played(Event, frozen=True):
    """A play from the position `before`. `hits` says of each step whether it hit a lone checker."""

    seat: int
    dice: tuple[int, int]
    steps: Steps
    hits: tuple[bool, ...]
    before: str


class Skipped(Event, frozen=True):
    """A player could not move."""

    seat: int
    dice: tuple[int, int]


class Doubled(Event, frozen=True):
    """A player offered to turn the cube `to` this value."""

    seat: int
    to: int


class Took(Event, frozen=True):
    """A player took the double, and owns the cube."""

    seat: int
    cube: int


class Dropped(Event, frozen=True):
    """A player refused the double."""

    seat: int


class Resigned(Event, frozen=True):
    """A player gave up this game."""

    seat: int


class GameWon(Event, frozen=True):
    """A game ended. `size` is 1, 2 for a gammon or 3 for a backgammon, and `score` the new score.

    `position` is the last one, with Black on roll.
    """

    seat: int
    how: Ending
    size: int
    points: int
    score: tuple[int, int]
    position: str


class MatchWon(Event, frozen=True):
    """A player has the points to win."""

    seat: int


BackgammonEvent = (
    GameStarted
    | OpeningRolled
    | Tied
    | Rolled
    | Played
    | Skipped
    | Doubled
    | Took
    | Dropped
    | Resigned
    | GameWon
    | MatchWon
)
