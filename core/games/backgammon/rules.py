"""The rules of backgammon: options, actions, events, the state, and a function for each phase.

Dice come from a function, so that a recorded match can be played through the same rules.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from msgspec import Meta
from msgspec.structs import replace

from cardd.core.game import Action, Code, Event, Record, RefusalError
from cardd.core.games.backgammon.board import (
    BAR,
    BLACK,
    CHECKERS,
    HOME,
    OFF,
    by_seat,
    loss_size,
    pips,
    rearmost,
)
from cardd.core.games.backgammon.cube import HIGHEST_CUBE, LONGEST_MATCH
from cardd.core.games.backgammon.resignation import worst_loss, worst_loss_in_version_1
from cardd.core.kernels.backgammon.movegen_kernel import each_steps, find_steps
from cardd.core.movegen import START, Position, Step, legal_plays, legal_steps

_LONGEST_SESSION = 100
_HOUR = 3600


class Options(Record, frozen=True):
    """The cube, the length of the match or session, where each game starts, and the clock."""

    cube: Annotated[bool, Meta(description="Play with the doubling cube.")] = False
    match: Annotated[
        int,
        Meta(
            description="Points to win. Above 1, gammons count and Crawford holds.",
            ge=1,
            le=LONGEST_MATCH,
        ),
    ] = 1
    position: Annotated[
        str | None, Meta(description="A Position ID to start from, with Black on roll. Unrated.")
    ] = None
    hints: Annotated[bool, Meta(description="Either player may ask for hints. Unrated.")] = False
    money: Annotated[
        int,
        Meta(
            title="Money games",
            description="Play so many games for points, with the cube, in place of a match.",
            ge=0,
            le=_LONGEST_SESSION,
        ),
    ] = 0
    jacoby: Annotated[
        bool, Meta(description="For money: gammons count only once the cube has been turned.")
    ] = True
    beavers: Annotated[
        bool, Meta(description="For money: who is doubled may redouble at once and keep the cube.")
    ] = True
    clock: Annotated[
        bool, Meta(title="Match clock", description="Whoever runs out of time loses the match.")
    ] = False
    delay: Annotated[
        int, Meta(description="On the match clock: free seconds for each move.", ge=1, le=_HOUR)
    ] = 12
    bank: Annotated[
        int,
        Meta(description="On the match clock: seconds for each point or game.", ge=0, le=_HOUR),
    ] = 120

    @property
    def length(self) -> int:
        """The points to win, or 0 for money."""
        return 0 if self.money else self.match

    def start_position(self) -> Position:
        """Where each game starts. Raises `RefusalError` if no game can be played from there."""
        if not self.position:
            return START
        try:
            position = Position.from_id(self.position)
        except ValueError as error:
            raise RefusalError(f"Bad position: {error}.", Code.BAD_OPTIONS) from None
        if not (any(position.mover) and any(position.opponent)):
            raise RefusalError("In that position the game is already over.", Code.BAD_OPTIONS)
        sides = (position, position.flipped())
        if not any(legal_steps(side, [die]) for side in sides for die in range(1, 7)):
            raise RefusalError("In that position neither side can ever move.", Code.BAD_OPTIONS)
        return position


# Actions

Steps = tuple[tuple[int, int], ...]


class Roll(Action, frozen=True):
    """Roll the dice, or in the opening one die."""

    keeps_clock: ClassVar[bool] = True


class Play(Action, frozen=True):
    """A whole play: `[start, end]` for each die, in the mover's numbering. 25 is the bar, 0 off.

    `legal` lists one way to each result, and any other legal order or route is accepted too.
    """

    steps: Steps


class Skip(Action, frozen=True):
    """Pass, when the roll allows no step."""


class Double(Action, frozen=True):
    """Before rolling: offer to play for twice as much."""


class Take(Action, frozen=True):
    """Accept a double, and own the cube."""


class Drop(Action, frozen=True):
    """Refuse a double, and lose the cube's former value."""


class Beaver(Action, frozen=True):
    """For money: answer a double by doubling again, and own the cube if that is taken."""


class OfferResignation(Action, frozen=True):
    """On one's turn: offer to lose a single game (`size` 1) or a gammon (2).

    It is never in `legal`. Only people and house bots are asked.
    """

    is_offer: ClassVar[bool] = True

    size: int


class Accept(Action, frozen=True):
    """Win the game for what the other has offered."""


class Refuse(Action, frozen=True):
    """Turn an offer to resign down, and play on."""


BackgammonAction = (
    Roll | Play | Skip | Double | Take | Drop | Beaver | OfferResignation | Accept | Refuse
)
ROLL, SKIP, DOUBLE, TAKE, DROP = Roll(), Skip(), Double(), Take(), Drop()
BEAVER, ACCEPT, REFUSE = Beaver(), Accept(), Refuse()


# Events. Everyone is told all of them.

Ending = Literal["borne_off", "dropped", "resigned"]


class GameStarted(Event, frozen=True):
    """Game `number` of a match to `match` points begins, from `position` with Black on roll.

    In a money session `match` is 0.
    """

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


class Beavered(Event, frozen=True):
    """A player answered a double by offering to turn the cube `to` this value."""

    seat: int
    to: int


class BeaverTaken(Event, frozen=True):
    """A player took a beaver. The side that was doubled first owns the cube."""

    seat: int
    cube: int


class ResignationOffered(Event, frozen=True):
    """A player offered to lose a single game (`size` 1) or a gammon (2)."""

    seat: int
    size: int


class ResignationRefused(Event, frozen=True):
    """A player turned that offer down."""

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
    """A player has the points to win, or is ahead at the end of a money session."""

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
    | Beavered
    | BeaverTaken
    | ResignationOffered
    | ResignationRefused
    | Resigned
    | GameWon
    | MatchWon
)


# The state and the view


class Phase(StrEnum):
    OPENING = "opening"
    ROLL = "roll"
    PLAY = "play"
    DOUBLED = "doubled"
    OVER = "over"


class State(Record, frozen=True):
    """A match at one moment. `position` is the Position ID with `on_roll` to move."""

    options: Options
    phase: Phase
    position: str
    on_roll: int = 0
    dice: tuple[int, int] = (0, 0)
    cube: int = 1
    cube_owner: int | None = None
    game: int = 1
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    beavered: bool = False
    offer: int = 0
    refused: int = 0

    @property
    def may_double(self) -> bool:
        if not (self.options.cube or self.options.money) or self.crawford:
            return False
        return self.cube_owner in (None, self.on_roll) and self.cube < HIGHEST_CUBE

    @property
    def may_beaver(self) -> bool:
        allowed = self.options.money and self.options.beavers
        return bool(allowed) and not self.beavered and 2 * self.cube < HIGHEST_CUBE


class View(Record, frozen=True, omit_defaults=True):
    """The whole match, since nothing is hidden. Pairs are by seat: 0 is Black and 1 is White.

    `position` is the Position ID with `on_roll` to move. `checkers` says the same as 25 counts
    for each seat, in its own numbering: its points 1 to 24, then the bar. `dice` are 0 until
    rolled; in the `opening` they are the seats' single dice. `cube` is nil when there is none,
    and in the phase `doubled` still has its former value. `cube_owner` is nil in the middle.

    The fields after `crawford` are left out while they are 0 or false. `money` is the number of
    games in a money session, whose `match` is 0. With `beavered`, the side on roll must answer a
    beaver. `offer` is the size that it has offered to resign, and `refused` the last that was
    refused in this turn.
    """

    seat: int | None
    phase: Phase
    on_roll: int
    position: str
    checkers: tuple[tuple[int, ...], tuple[int, ...]]
    off: tuple[int, int]
    pips: tuple[int, int]
    dice: tuple[int, int]
    cube: int | None
    cube_owner: int | None
    game: int
    match: int
    score: tuple[int, int]
    crawford: bool
    money: int = 0
    jacoby: bool = False
    beavers: bool = False
    beavered: bool = False
    offer: int = 0
    refused: int = 0


def decider(at: State | View) -> int:
    """The seat that has the decision, once the opening is past."""
    answers = at.offer or (at.phase is Phase.DOUBLED and not at.beavered)
    return 1 - at.on_roll if answers else at.on_roll


@lru_cache(maxsize=16)
def _checkers_off_and_pips(
    position: str, on_roll: int
) -> tuple[tuple[tuple[int, ...], tuple[int, ...]], tuple[int, int], tuple[int, int]]:
    """What a view shows of a position, cached since each seat's view holds the same."""
    black, white = by_seat(Position.from_id(position), on_roll)
    off = CHECKERS - sum(black), CHECKERS - sum(white)
    return (black, white), off, (pips(black), pips(white))


def view_of(state: State, seat: int | None) -> View:
    checkers, off, pip_counts = _checkers_off_and_pips(state.position, state.on_roll)
    options = state.options
    return View(
        seat=seat,
        phase=state.phase,
        on_roll=state.on_roll,
        position=state.position,
        checkers=checkers,
        off=off,
        pips=pip_counts,
        dice=state.dice,
        cube=state.cube if options.cube or options.money else None,
        cube_owner=state.cube_owner,
        game=state.game,
        match=options.length,
        score=state.score,
        crawford=state.crawford,
        money=options.money,
        jacoby=options.money > 0 and options.jacoby,
        beavers=options.money > 0 and options.beavers,
        beavered=state.beavered,
        offer=state.offer,
        refused=state.refused,
    )


# A roll, step by step

STILL_A_MOVE = "You still have a legal move."
_BOTH_DICE = "You must play both dice."


class Turn(NamedTuple):
    """A roll being played: the position after `steps`, and the dice that are `left`.

    The move generator judges each step, and this says why a step is refused.
    """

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
        """The turn after one more step. Raises `RefusalError` with the cause."""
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
        return "the bar" if point == BAR else f"the {point}-point"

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
                return f"A checker stands on a higher point, the {highest}."
        elif end < OFF or start - end not in left:
            return mismatch
        elif position.opponent[24 - end] > 1:
            return f"The {end}-point is closed."
        # The step could be made, but would leave a die unplayed that need not be.
        if any(len(play.steps) > 1 for play in legal_plays(position, left[0], left[-1])):
            return _BOTH_DICE
        return f"You must play the larger die, the {max(left)}."


# The phases

VERSION = 2

# Looking up an enum's member is slow, and these are asked for on every move.
_ROLL, _PLAY, _OVER = Phase.ROLL, Phase.PLAY, Phase.OVER
_FOR_THE_MOVER = frozenset({_ROLL, _PLAY})

Die = Callable[[], int]
Outcome = tuple[State, list[BackgammonEvent]]


def new_game(
    options: Options, number: int = 1, score: tuple[int, int] = (0, 0), crawford: bool = False
) -> Outcome:
    """A game's first state. One from a Position ID has no opening, since Black is on roll."""
    position = options.start_position().id
    phase = Phase.ROLL if options.position else Phase.OPENING
    state = State(options, phase, position, game=number, score=score, crawford=crawford)
    return state, [GameStarted(number, options.length, score, crawford, position)]


def deciding(state: State) -> Sequence[int]:
    if state.phase in _FOR_THE_MOVER and not state.offer:
        return (state.on_roll,)
    if state.phase is Phase.OPENING:
        return [seat for seat, die in enumerate(state.dice) if not die]
    return () if state.phase is _OVER else (decider(state),)


def legal(state: State) -> Sequence[BackgammonAction]:
    if state.offer:
        return ACCEPT, REFUSE
    if state.phase is _PLAY:
        first, second = state.dice
        plays = legal_plays(Position.from_id(state.position), first, second)
        return each_steps(plays, Play) or [SKIP]
    if state.phase is _ROLL:
        return (ROLL, DOUBLE) if state.may_double else (ROLL,)
    if state.phase is Phase.DOUBLED:
        return (TAKE, DROP, BEAVER) if state.may_beaver else (TAKE, DROP)
    return (ROLL,)


def is_over(state: State) -> bool:
    return state.phase is _OVER


def apply(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    """The state and the events after a deciding seat's action."""
    if state.offer:
        return _offered(state, seat, action)
    if type(action) is OfferResignation:
        return _offer(state, seat, action.size)
    return _PHASES[state.phase](state, seat, action, die)


def resign(state: State, seat: int, version: int = VERSION) -> Outcome:
    size = resigned_size(view_of(state, seat), version)
    return win(state, 1 - seat, "resigned", size, Resigned(seat))


def resigned_size(view: View, version: int) -> int:
    """What the viewer would concede by resigning: 1, 2 for a gammon or 3 for a backgammon."""
    assert view.seat is not None
    loser, winner = view.checkers[view.seat], view.checkers[1 - view.seat]
    if version == 1:
        return worst_loss_in_version_1(loser, winner)
    if view.phase is Phase.DOUBLED and view.seat == decider(view):
        return 1  # They could drop.
    dice = view.dice if view.phase is _PLAY else None
    return worst_loss(loser, winner, view.seat == view.on_roll, dice)


def points_for(size: int, view: View) -> int:
    """What a game is worth. A gammon counts for no more in a match to one point, or while the
    Jacoby rule holds."""
    turned = view.cube_owner is not None or view.beavered
    return (view.cube or 1) * (1 if view.match == 1 or (view.jacoby and not turned) else size)


def sizes_to_offer(view: View) -> list[int]:
    """The sizes that the side on roll could offer, and that would cost it less than resigning."""
    if view.phase not in _FOR_THE_MOVER or view.offer:
        return []
    outright = points_for(resigned_size(replace(view, seat=view.on_roll), VERSION), view)
    if view.match:
        outright = min(outright, view.match - view.score[1 - view.on_roll])
    return [size for size in range(view.refused + 1, 3) if points_for(size, view) < outright]


def win(state: State, seat: int, how: Ending, size: int, cause: BackgammonEvent) -> Outcome:
    """Scores a game, and begins the next unless the match or the session is over."""
    options, length = state.options, state.options.length
    points = points_for(size, view_of(state, None))
    black, white = state.score
    score = (black + points, white) if seat == BLACK else (black, white + points)
    last = Position.from_id(state.position)
    last_id = (last if state.on_roll == BLACK else last.flipped()).id
    told = [cause, GameWon(seat, how, size, points, score, last_id)]
    if score[seat] >= length if length else state.game == options.money:
        over = replace(state, phase=Phase.OVER, dice=(0, 0), score=score, offer=0)
        return over, told + [MatchWon(score.index(max(score)))] * (score[0] != score[1])
    crawford = max(state.score) < length - 1 == score[seat]
    following, started = new_game(options, state.game + 1, score, crawford)
    return following, told + started


def beaver(state: State, seat: int) -> Outcome:
    """Answers a double with another. Match files can have several in a row."""
    after = replace(state, cube=2 * state.cube, beavered=seat != state.on_roll)
    return after, [Beavered(seat, 2 * after.cube)]


def _opening(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action != ROLL:
        raise RefusalError("Roll one die first, to see who starts.")
    own, other = die(), state.dice[1 - seat]
    dice = (own, other) if seat == BLACK else (other, own)
    told: list[BackgammonEvent] = [OpeningRolled(seat, own)]
    if not other:
        return replace(state, dice=dice), told
    if own == other:
        return replace(state, dice=(0, 0)), [*told, Tied(own)]
    starter, dice = dice.index(max(dice)), (max(dice), min(dice))
    told.append(Rolled(starter, dice, opening=True))
    return replace(state, phase=_PLAY, on_roll=starter, dice=dice), told


def _roll(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action == ROLL:
        dice = die(), die()
        return replace(state, phase=_PLAY, dice=dice), [Rolled(seat, dice, False)]
    if action != DOUBLE:
        raise RefusalError("Roll the dice first.")
    if not state.may_double:
        raise RefusalError(_why_no_double(state))
    return replace(state, phase=Phase.DOUBLED), [Doubled(seat, 2 * state.cube)]


def _why_no_double(state: State) -> str:
    if not (state.options.cube or state.options.money):
        return "This table plays without the cube."
    if state.crawford:
        return "Nobody may double in the Crawford game."
    if state.cube >= HIGHEST_CUBE:
        return f"The cube goes no higher than {HIGHEST_CUBE:,}."
    return "Your opponent owns the cube."


def _play(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    position, dice = Position.from_id(state.position), state.dice
    plays = legal_plays(position, dice[0], dice[1])
    told: BackgammonEvent
    if isinstance(action, Play):
        steps = action.steps
        if listed := find_steps(plays, steps):
            position, hits = listed
        else:
            _, position, _, steps, hits = _step_by_step(Turn.begin(seat, position, dice), steps)
        told = Played(seat, dice, steps, hits, state.position)
    elif action == SKIP:
        if plays:
            raise RefusalError(STILL_A_MOVE)
        told = Skipped(seat, dice)
    elif action == DOUBLE:
        raise RefusalError("You can double only before you roll.")
    else:
        raise RefusalError("You have rolled: now play your dice.")

    if not any(position.mover):
        final = replace(state, position=position.id)
        return win(final, seat, "borne_off", loss_size(position.opponent), told)
    passed = position.flipped().id
    after = replace(state, phase=_ROLL, position=passed, on_roll=1 - seat, dice=(0, 0), refused=0)
    return after, [told]


def _step_by_step(turn: Turn, steps: Steps) -> Turn:
    """Plays steps in another order than `legal` lists, or says what is wrong with them."""
    if not turn.choices():
        raise RefusalError("You have no legal move with this roll, so skip.")
    turn = turn.take(steps)
    turn.check_complete()
    return turn


def _doubled(state: State, seat: int, action: BackgammonAction, die: Die) -> Outcome:
    if action == DROP:
        return win(state, 1 - seat, "dropped", 1, Dropped(seat))
    if action == BEAVER:
        if not state.may_beaver:
            raise RefusalError("No beaver is allowed here: take or drop.")
        return beaver(state, seat)
    if action != TAKE:
        raise RefusalError("You have been doubled: take or drop.")
    cube = 2 * state.cube
    after = replace(state, phase=_ROLL, cube=cube, cube_owner=1 - state.on_roll, beavered=False)
    return after, [BeaverTaken(seat, cube) if state.beavered else Took(seat, cube)]


def _offer(state: State, seat: int, size: int) -> Outcome:
    if size not in sizes_to_offer(view_of(state, seat)):
        raise RefusalError(
            "You can offer, on your own turn, only what costs less than resigning outright and"
            " has not just been refused."
        )
    return replace(state, offer=size), [ResignationOffered(seat, size)]


def _offered(state: State, seat: int, action: BackgammonAction) -> Outcome:
    if action == ACCEPT:
        return win(state, seat, "resigned", state.offer, Resigned(1 - seat))
    if action != REFUSE:
        raise RefusalError("Your opponent offers to resign: accept or refuse.")
    return replace(state, offer=0, refused=state.offer), [ResignationRefused(seat)]


_PHASES = {Phase.OPENING: _opening, Phase.ROLL: _roll, Phase.PLAY: _play, Phase.DOUBLED: _doubled}
