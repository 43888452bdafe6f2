"""The interface of a game: a pure state machine, its views, its scenes and its bots."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from importlib import resources
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from msgspec import Struct

from cardd.core.chance import Chance
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, LocalFile, Range
from cardd.protocol.scene import AnyWidget, Button, Field, Line, Motion

if TYPE_CHECKING:
    from cardd.core.editor import Editor
    from cardd.core.encoding import Encoding

__all__ = [
    "EVERYONE",
    "Action",
    "Bot",
    "Chance",
    "Clock",
    "Code",
    "Draft",
    "Event",
    "Extra",
    "Game",
    "Interval",
    "Lineup",
    "LocalFile",
    "Picked",
    "Picture",
    "Plan",
    "Range",
    "Record",
    "Recorded",
    "RefusalError",
    "Reload",
    "RoomRequest",
    "Sight",
    "Stage",
    "Standing",
    "Step",
    "Told",
    "Verdict",
    "all_but",
    "only",
    "rank_by_score",
]

OptionsT = TypeVar("OptionsT")
StateT = TypeVar("StateT")
ViewT = TypeVar("ViewT")
ActionT = TypeVar("ActionT", bound="Action")


def _snake_case(class_name: str) -> str:
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in class_name).lstrip("_")


class Record(Struct, frozen=True):
    """A base for options, setups and views. As it stands: no options, or no setup."""


class Action(Struct, frozen=True, tag_field="do", tag=_snake_case):
    """A move. `class Raise(Action, frozen=True): to: int` travels as `{do: raise, to: 60}`."""

    needs_consent: ClassVar[bool] = False
    """If it is the default move, a person whose time runs out sits out instead, where they can."""

    keeps_clock: ClassVar[bool] = False
    """It only begins a move, as a roll does, so a match clock gives no new delay for the rest."""

    is_offer: ClassVar[bool] = False
    """It asks another seat a question. A bot client is never asked, and refuses."""

    any_time: ClassVar[bool] = False
    """It needs no turn and uses none, and is never in `legal`. Sent twice, it must count once."""


class Lineup(Action, frozen=True):
    """One hand at a freezeout's table, as the tournament sets it. No player can send it.

    `seats` are dealt in, clockwise from the small blind, and bring their `stacks`. They begin with
    the big blind instead if the small blind is dead, or if there are two of them.
    """

    seats: tuple[int, ...]
    stacks: tuple[int, ...]
    blinds: tuple[int, int]
    ante: int = 0
    dead_small_blind: bool = False


class Event(Struct, frozen=True, tag_field="type", tag=_snake_case):
    """Something that happened. `class Folded(Event, frozen=True)` travels as `{type: folded}`."""

    opens_deal: ClassVar[bool] = False
    """Bots, and those who join, are given the events from the latest of these on."""

    reveals: ClassVar[bool] = False
    """It shows, by the rules, a secret that the view does not keep, such as a card turned back."""


# An audience is a set of bits: the lowest for spectators, then one for each seat.
EVERYONE = -1


def only(seat: int) -> int:
    return 2 << seat


def all_but(seat: int) -> int:
    """The other seats, and spectators."""
    return ~only(seat)


class Told(Struct, frozen=True, array_like=True, gc=False):
    """An event and its audience: `EVERYONE`, `only(seat)` or `all_but(seat)`."""

    event: Event
    to: int

    def __iter__(self) -> Iterator[Any]:
        return iter((self.event, self.to))

    def reaches(self, seat: int | None) -> bool:
        return bool(self.to & (1 if seat is None else 2 << seat))


Step = tuple[StateT, Sequence[Told]]
"""The next state and the events on the way. A seat whose view changes must be told an event."""

RoomRequest = Literal["join", "leave", "sit_out", "sit_in", "resign", "end", "resume"]


class Standing(NamedTuple):
    """Each seat's rank (1 is best) and score."""

    ranks: list[int]
    scores: list[int]


def share_beaten(rank: int, ranks: Sequence[int]) -> float:
    """The share of the others in `ranks`, which holds this one too, that it beat. A tie is ½."""
    beaten = sum((rank < other) + (rank == other) / 2 for other in ranks)
    return (beaten - 0.5) / max(len(ranks) - 1, 1)


def rank_by_score(scores: Sequence[int]) -> Standing:
    """The highest score first; equal scores share a rank."""
    return Standing([1 + sum(other > score for other in scores) for score in scores], list(scores))


class Sight(Struct, Generic[ViewT, ActionT], frozen=True):
    """All that bots and scenes are given. `seat` is None for a spectator.

    `events` are those of the current deal that the seat was told, oldest first.
    """

    seat: int | None
    view: ViewT
    legal: Sequence[ActionT]
    ranges: Sequence[Range]
    events: Sequence[Event]


class Stage(Sight[ViewT, ActionT], frozen=True):
    """A sight, with what a person's screen needs besides.

    `draft` is their unfinished move, if any. `fresh` are the events since their last scene, and
    `before` the view in that scene, if there was one.
    """

    names: Sequence[str]
    over: bool = False
    draft: Any = None
    fresh: Sequence[Event] = ()
    before: ViewT | None = None


class Picture(NamedTuple):
    """A game's part of a scene, and a sentence on what to do now."""

    body: AnyWidget
    prompt: str = ""


class Picked(NamedTuple):
    """A person picked the widget with this id. `text` is what they entered in a field."""

    widget: str
    text: str = ""


class Plan(NamedTuple):
    """A move that can be chosen before one's turn. It is dropped as soon as it is not on offer
    exactly as it was, so `terms` holds whatever else it depends on, such as a price."""

    name: str
    label: str
    key: str
    action: Action
    terms: Any = None


class Extra(NamedTuple):
    """A game's own choice in the table's menu, or if `at_hand` on the screen too.

    It opens a page, which `sheet` draws in a thread from the stage and all the events that the
    viewer was told, and which may offer a `file` in one of `formats_in_play`. With no `sheet`,
    `parse` reads its pick as an `any_time` action.
    """

    control: Button | Field
    at_hand: bool = False
    sheet: Callable[[Stage[Any, Any], Sequence[Event]], AnyWidget] | None = None
    file: str = ""


class Interval(NamedTuple):
    """The time between two deals, in which no decision draws on a time bank.

    Once most of the people are `ready`, a clock leaves the others only a few seconds. The `unasked`
    seats' default moves are made after `seconds`, with a clock or without.
    """

    ready: Sequence[int]
    unasked: Sequence[int] = ()
    seconds: float = 0


class Draft(NamedTuple):
    """An unfinished move, kept for that person until they act. `Draft(None)` drops it."""

    value: Any


class Reload(NamedTuple):
    """A move that is made from the host's files as they are now.

    The server reads them again, and calls `action` in a thread with the game that they give.
    """

    action: Callable[[Any], Action]


class Verdict(NamedTuple):
    """A decision, judged after the game. `event` is the index of the event that told of it.

    `made` and `best` are a few words each, and `cost` is what lay between them: 0 for a good
    choice. With no `best`, it is not pointed out as a mistake. `position` names the moment for
    other programs, if the game has a notation for that.

    A performance rating counts the verdicts that have a `kind`, such as "cube", and gives each
    kind apart too. A verdict with `luck` and nothing `made` is on what chance gave the seat, in the
    unit of costs. `outlook` is seat 0's chance of winning by then, or its lead, for a graph.
    """

    event: int
    seat: int
    made: str
    best: str
    cost: float
    position: str = ""
    kind: str = ""
    luck: float = 0
    outlook: float | None = None


class Recorded(NamedTuple, Generic[OptionsT, StateT]):
    """A match from a file: its players, and each step's events with the state after them."""

    names: Sequence[str]
    options: OptionsT
    steps: Sequence[tuple[StateT, Sequence[Event]]]


Bot = Callable[[Sight[ViewT, ActionT], Chance], ActionT]


def random_bot(sight: Sight[Any, ActionT], chance: Chance) -> ActionT:
    return chance.choice(sight.legal)


class Game(ABC, Generic[OptionsT, StateT, ViewT, ActionT]):
    """The rules of one game. An instance keeps nothing between calls.

    No method may change the state that it is given, and only `chance` may be random.
    """

    name: str
    title: str
    summary: str
    cover: Sequence[AnyWidget] = ()
    """Two to four cards, tiles, figures, dice or counters: its picture in the lobby."""
    deal_name: str = "deal"
    """What the replay viewer calls the stretch from one `opens_deal` event to the next."""
    version: int = 1
    """Raised whenever the same actions would give other events."""

    min_seats: int = 2
    max_seats: int = 2
    default_seats: int = 2
    teams: Sequence[Sequence[int]] = ()
    """The seats of each partnership, in a game with one seat count. Partners share a rank."""

    options_type: Any = Record
    """Its fields have defaults, and `msgspec.Meta` with a description and a range. A `title`
    there is the field's label in forms."""
    setup_type: Any = Record
    """A player's own choices on sitting down, declared as options are."""
    preferences_type: Any = Record
    """How a person likes to see and play it, declared as options are. They are kept for them."""
    preferences: Any = None
    """Those of the person whom this instance draws for, if it came from `with_preferences`."""
    state_type: type[StateT]
    """Anything that msgspec can store."""
    view_type: type[ViewT]
    action_types: Sequence[type[Action]]
    event_types: Sequence[type[Event]]

    hidden_information: bool = False
    """Whether a seat knows something that another must not see."""
    room_requests: frozenset[RoomRequest] = frozenset()
    """Those that `request` handles.

    Without `leave`, a bot plays on for whoever leaves. Without `resign`, who resigns ranks last.
    """
    bots: Mapping[str, Bot[ViewT, ActionT]] = {}
    """By level: `easy`, `medium` and `hard`. Every game has `random` for free."""
    quick_bots: frozenset[str] = frozenset()
    """The levels that answer within a millisecond. The others think beside the server."""
    formats: Mapping[str, Callable[[Sequence[str], OptionsT, Iterable[Event]], Iterable[str]]] = {}
    """By file extension, what writes a game in parts, from its names, its options and the events
    that the reader may know. It raises `RefusalError` for a game that the format cannot hold."""
    formats_in_play: frozenset[str] = frozenset()
    """Those of `formats` that can be had before the game is over."""

    local_files: Sequence[LocalFile] = ()
    """The files that a player may bring. Their client reads them, and sends what it read."""
    host_files: Mapping[str, str] = {}
    """The flags of `cardd` that give this game JSON files, each with its line of help."""
    editor: "Editor | None" = None
    """A page on which a player makes things for their setup, such as decks."""

    # What the rules run on

    def with_host_file(self, flag: str, value: Any) -> Self:
        """This game with one more of the host's files. Raises `RefusalError` for a faulty one."""
        raise NotImplementedError

    def material(self) -> bytes:
        """The definitions, such as cards, that the rules read. They are stored with each table."""
        return b""

    def with_material(self, material: bytes) -> Self:
        """This game as it was when it gave that material."""
        return self

    def at_version(self, version: int) -> Self:
        """This game under an earlier `version` of its rules, if it still has them, or else itself.

        A stored game is replayed, verified and played to its end with what this returns.
        """
        return self

    # The rules

    def sides(self, seats: int) -> Sequence[Sequence[int]]:
        """The seats that win or lose together: the `teams`, or else each seat alone."""
        return self.teams or [(seat,) for seat in range(seats)]

    def side_of(self, seat: int) -> Sequence[int]:
        return next((team for team in self.teams if seat in team), (seat,))

    def check_options(self, options: OptionsT, seats: int) -> None:
        """Raises `RefusalError` if these options cannot work together or with so many seats."""

    def check_setup(self, options: OptionsT, setup: Any) -> None:
        """Raises `RefusalError` if a player may not sit down with this setup."""

    def trim_setup(self, setup: Any) -> Any:
        """A checked setup without what the game will not use. No more is stored."""
        return setup

    def trim_start(
        self, options: OptionsT, setups: Sequence[Any], chance: Chance
    ) -> tuple[OptionsT, Sequence[Any]]:
        """Options and setups that `start` the same game with this chance, without what it leaves
        unused. No more is exported."""
        return options, [self.trim_setup(setup) for setup in setups]

    @abstractmethod
    def start(self, options: OptionsT, setups: Sequence[Any], chance: Chance) -> Step[StateT]:
        """The first state, for as many seats as there are setups."""

    @abstractmethod
    def deciding(self, state: StateT) -> Sequence[int]:
        """The seats that have a decision now."""

    @abstractmethod
    def legal(self, state: StateT, seat: int) -> Sequence[ActionT]:
        """What a deciding seat may do. An amount is listed at its least and at its most."""

    def ranges(self, state: StateT, seat: int) -> Sequence[Range]:
        """The amounts that a deciding seat may choose freely."""
        return ()

    @abstractmethod
    def apply(self, state: StateT, seat: int, action: ActionT, chance: Chance) -> Step[StateT]:
        """A deciding seat's move, or any seat's `any_time` one. Raises `RefusalError`, saying why,
        if it is not legal."""

    def interval(self, state: StateT) -> Interval | None:
        """None unless the open decisions are only about going on to the next deal."""
        return None

    def request(
        self, state: StateT, seat: int, request: RoomRequest, chance: Chance
    ) -> Step[StateT]:
        """One of `room_requests`, at any moment. A newcomer joins with the next unused seat."""
        raise NotImplementedError

    @abstractmethod
    def is_over(self, state: StateT) -> bool: ...

    @abstractmethod
    def result(self, state: StateT) -> Standing:
        """The final standing, or that of the moment for a game that is ended early."""

    # What a seat may know

    @abstractmethod
    def view(self, state: StateT, seat: int | None) -> ViewT:
        """What that seat, or a spectator, may know."""

    def is_private(self, view: ViewT) -> bool:
        """Whether a seat's view must be kept from the others who share its keyboard."""
        return self.hidden_information

    def disguise(self, state: StateT, seat: int | None, chance: Chance) -> StateT:
        """For the conformance suite: the state with all that the seat may not know drawn anew."""
        return state

    # For people

    def with_preferences(self, preferences: Any) -> Self:
        """This game for one person's screen. The rules must not depend on it."""
        personal = copy(self)
        personal.preferences = preferences
        return personal

    def automatic_action(self, sight: Sight[ViewT, ActionT]) -> ActionT | None:
        """The move that a deciding person's `preferences` make for them, if any."""
        return None

    @abstractmethod
    def scene(self, stage: Stage[ViewT, ActionT]) -> Picture:
        """The table. Only what belongs to a legal move may be pickable, unless `futile`."""

    def motions(self, stage: Stage[ViewT, ActionT], index: int) -> Sequence[Motion]:
        """How `stage.fresh[index]` is replayed on the way to the scene."""
        return ()

    def plans(self, view: ViewT) -> Sequence[Plan]:
        """What a seat could choose in advance, or could have, if it is now their turn."""
        return ()

    def extras(self, view: ViewT) -> Sequence[Extra]:
        """What a seat or a spectator could do or look at now, whoever's turn it is."""
        return ()

    def setup_choices(self, setup: Mapping[str, Any]) -> Mapping[str, Iterable[str]]:
        """What a form offers for those fields of a setup whose choices are not in their type.

        A field's choices may be a mapping, from each to a sentence that describes it.
        """
        return {}

    def shown_names(self, options: OptionsT, names: Sequence[str]) -> Sequence[str]:
        """The names that scenes and the log use for the seats."""
        return names

    @abstractmethod
    def narrate(self, event: Any, names: Sequence[str], seat: int | None) -> Sequence[Line]:
        """The lines of the log, often one, that tell an event to that seat."""

    @abstractmethod
    def parse(
        self, stage: Stage[ViewT, ActionT], entry: Picked | str
    ) -> ActionT | Draft | Reload | None:
        """A deciding seat's pick or typed words, as an action or as a step towards one.

        None means that the words are no move, so that they may be some widget's key or label.
        `RefusalError` says what is wrong with something that was meant as a move.
        """

    def look_up(self, stage: Stage[ViewT, ActionT], text: str) -> Sequence[Line]:
        """The answer to a typed question that needs no turn, such as a card's name, or nothing."""
        return ()

    def resign_warning(self, stage: Stage[ViewT, ActionT]) -> str:
        """A sentence on what resigning now would cost the seat."""
        return f"This counts as a loss{' for your whole team' * bool(self.teams)}."

    def offers_to_resign(self, stage: Stage[ViewT, ActionT]) -> Mapping[str, ActionT]:
        """By label, what a deciding seat may offer instead of resigning outright."""
        return {}

    def rules(self) -> str:
        """The page that `?` shows: `rules.md` in the game's package, or else the summary."""
        try:
            return (resources.files(type(self).__module__) / "rules.md").read_text("utf-8")
        except (OSError, TypeError):
            return self.summary

    # For learning agents

    encoding: "type[Encoding[ViewT]] | None" = None
    """The game as numbers, which makes it a PettingZoo environment."""

    # For people who study. Both run in a thread, and a game that leaves one out does not offer it.

    cost_unit: str = ""
    """A sentence on what a `Verdict`'s cost measures."""

    def hint(self, sight: Sight[ViewT, ActionT]) -> Sequence[Line]:
        """Advice for a seat with several legal actions. It is given only in unrated games."""
        raise NotImplementedError

    def review(self, options: OptionsT, events: Sequence[Event]) -> Iterable[Verdict]:
        """Judges the decisions in the events that one reader may know, in their order.

        Yield each verdict as it is reached, the good ones too: the caller stops only between them.
        """
        raise NotImplementedError

    # With the next three, mistakes are shown on the board, and are asked again as a quiz.

    def state_at(self, position: str) -> StateT:
        """The state that a verdict's `position` names."""
        raise NotImplementedError

    def judge(self, state: StateT, action: ActionT) -> Verdict:
        """The verdict on an action in such a state. Raises `RefusalError` if it is illegal."""
        raise NotImplementedError

    def show_choice(self, stage: Stage[ViewT, ActionT], words: str) -> AnyWidget:
        """The table with a verdict's `made` or `best` marked on it."""
        raise NotImplementedError

    def read_match(self, text: str) -> "Recorded[OptionsT, StateT] | None":
        """The first match in another program's file, or None if the file is not of this game.

        Raises `RefusalError` for a faulty one.
        """
        return None

    # For contests

    score_unit: str = ""
    """What `contest_scores` counts, such as "big blinds", if not a win as 1 and a draw as ½."""
    contest_options: Mapping[str, Any] = {}
    """The options that a contest fixes, such as those that make each game a single deal."""

    def contest_stake(self, options: OptionsT) -> float:
        """With a `score_unit`, the most that a seat can lose in one game."""
        return 1

    def contest_scores(
        self, options: OptionsT, standing: Standing, events: Sequence[Event]
    ) -> Sequence[float]:
        """Each seat's score for a finished game, from all of its events, the hidden ones too.

        As it stands, the share of the other sides that it beat, with a tie as ½.
        """
        ranks = standing.ranks
        sides = [ranks[side[0]] for side in self.sides(len(ranks))]
        return [share_beaten(rank, sides) for rank in ranks]

    # For tournaments and seasons. Any game for two can be played in all formats but the freezeout.

    freezeout_options: Sequence[str] = ()
    """The options that count in a freezeout. A game that has any has the next two methods."""
    fold: ActionT | None = None
    """What an absent player does in a freezeout, whenever it is legal."""

    def starting_stack(self, options: OptionsT) -> int:
        """The chips of one entry."""
        raise NotImplementedError

    def deal(
        self, options: OptionsT, state: StateT | None, lineup: Lineup, chance: Chance
    ) -> Step[StateT]:
        """Begins a hand of a freezeout: with no `state`, its table's first.

        A seat may be new, and one that is not in the lineup has left. When the hand is over nobody
        is `deciding`, and the scores of `result` are the stacks. Such a table never ends by itself,
        and grants no request but `end`.
        """
        raise NotImplementedError

    def ends_by_itself(self, options: OptionsT) -> bool:
        """False for a game that goes on until its host ends it, which no tournament can use."""
        return True

    def nets(self, options: OptionsT, scores: Sequence[int]) -> Sequence[float] | None:
        """What each seat has won or lost, for a season's table, if this is a cash game."""
        return None

    # For the house

    def is_verifiable(self, options: OptionsT) -> bool:
        """Whether the game's secret is published at its end, which shows all that was hidden."""
        return True

    def is_rated(self, options: OptionsT, setups: Sequence[Any]) -> bool:
        """False for a game that was set up or eased, which counts towards no rating."""
        return True

    def starts_slowly(self, options: OptionsT) -> bool:
        """Whether `start` may take over 10 ms. A server then calls it in a thread."""
        return False

    def match_clock(self, options: OptionsT) -> Clock | None:
        """The clock that these options call for, if any. Whoever runs out on it forfeits."""
        return None

    def bot_levels(self) -> dict[str, Bot[ViewT, ActionT]]:
        return {"random": random_bot, **self.bots}

    def default_action(self, sight: Sight[ViewT, ActionT], chance: Chance) -> ActionT:
        """The move made for a seat whose time ran out."""
        return self.bots.get("easy", random_bot)(sight, chance)
