"""The rules of tricks: options, actions, events, the state, and a function for each phase."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from enum import StrEnum
from typing import Annotated, ClassVar, NamedTuple, Self

from msgspec import Meta, Struct, field

from cardd.core.cards import (
    DECK,
    RANK_SPELLINGS,
    SUIT_NAMES,
    SUIT_SPELLINGS,
    card_name,
    read_run,
)
from cardd.core.game import (
    EVERYONE,
    Action,
    Chance,
    Code,
    Event,
    Record,
    RefusalError,
    Step,
    Told,
    all_but,
    only,
)
from cardd.protocol.text import quote

# Options

_Spelt = Annotated[str, Meta(max_length=40)]


class Pack(NamedTuple):
    """A deck, as the letters of its suits and of its ranks from low to high."""

    suits: str
    ranks: str

    @property
    def cards(self) -> list[str]:
        return [rank + suit for suit in self.suits for rank in self.ranks]

    def arranged(self, cards: Iterable[str]) -> list[str]:
        """The cards as a hand is held: suit by suit, each from low to high."""
        return sorted(cards, key=lambda card: (self.suits.index(card[1]), self.height(card)))

    def height(self, card: str) -> int:
        return self.ranks.index(card[0])

    def beats(self, card: str, led: str, trump: str | None) -> bool:
        """Whether the answer `card` takes the trick, where the card `trump` was shown."""
        if card[1] == led[1]:
            return self.height(card) > self.height(led)
        return trump is not None and card[1] == trump[1]


class Options(Record, frozen=True):
    """The deck, the size and number of hands, and two extra rules."""

    suits: Annotated[
        tuple[_Spelt, ...],
        Meta(description="2 to 4 of ♠ ♥ ♦ ♣, as symbols, letters or names.", max_length=13),
    ] = ("♠", "♥", "♦", "♣")
    ranks: Annotated[
        tuple[_Spelt, ...],
        Meta(description="Any of 2 to 10, J, Q, K and A, from low to high.", max_length=26),
    ] = ("7", "8", "9", "T", "J", "Q", "K", "A")
    hand_size: Annotated[
        int, Meta(description="Cards in a full hand, up to half the deck.", ge=1, le=26)
    ] = 5
    hands: Annotated[
        int, Meta(description="Hands in a game. Whoever wins more of them wins.", ge=1, le=99)
    ] = 1
    trumps: Annotated[
        bool, Meta(description="The deck's bottom card is shown, and its suit is trumps.")
    ] = False
    exchange: Annotated[
        bool, Meta(description="Before the first lead, each player may swap one card.")
    ] = False

    @property
    def pack(self) -> Pack:
        return _read_pack(self.suits, self.ranks)

    def check(self) -> None:
        """Raises `RefusalError` if no game can be played with these."""
        suits, ranks = map(len, self.pack)
        size = suits * ranks
        if suits < 2:
            raise _refusal(f"The deck needs 2 to 4 suits, not {suits}.")
        if not ranks:
            raise _refusal("The deck needs at least one rank.")
        if size % 2:
            raise _refusal(
                f"The deck must be even, but {suits} suits of {ranks} make {size} cards. "
                "Add or drop a rank or a suit."
            )
        if 2 * self.hand_size > size:
            raise _refusal(
                f"A hand of {self.hand_size} is more than half the deck of {size} cards. "
                f"The most is {size // 2}."
            )
        if 2 * self.hand_size == size and (self.trumps or self.exchange):
            raise _refusal(
                f"{'Trumps need' if self.trumps else 'The exchange needs'} cards left after "
                f"the deal, but two hands of {self.hand_size} take all {size}."
            )


@functools.lru_cache(maxsize=256)
def _read_pack(suits: tuple[str, ...], ranks: tuple[str, ...]) -> Pack:
    return Pack(
        _letters(suits, SUIT_SPELLINGS, "suit", "♠ ♥ ♦ ♣ or s, h, d and c"),
        _letters(ranks, RANK_SPELLINGS, "rank", "2 to 10, J, Q, K and A"),
    )


def _letters(written: Iterable[str], spellings: Mapping[str, str], what: str, known: str) -> str:
    letters = ""
    for text in written:
        run = read_run(text, spellings)
        if run is None:
            raise _refusal(f"{quote(text)} is not a {what}. Use {known}.")
        for letter in run:
            if letter in letters:
                raise _refusal(f"The {what} {quote(letter)} is listed twice.")
            letters += letter
    return letters


def _refusal(reason: str) -> RefusalError:
    return RefusalError(reason, Code.BAD_OPTIONS)


# Actions and events


class Play(Action, frozen=True):
    """Lead a card, or answer the lead with one."""

    card: str


class Exchange(Action, frozen=True):
    """Put a card under the deck, and draw the top one."""

    card: str


class Pass(Action, frozen=True):
    """In the exchange: keep the hand as it is."""


TricksAction = Play | Exchange | Pass
PASS = Pass()


class HandStarted(Event, frozen=True):
    """Hand `number` of `hands` is dealt. `deck` counts the cards left, the shown `trump` too."""

    opens_deal: ClassVar[bool] = True

    number: int
    hands: int
    leader: int
    deck: int
    trump: str | None


class Dealt(Event, frozen=True):
    """A seat's cards, told to that seat alone."""

    seat: int
    cards: tuple[str, ...]


class Passed(Event, frozen=True):
    """A seat keeps its hand in the exchange."""

    seat: int


class Exchanged(Event, frozen=True):
    """A seat puts a card under the deck, above any shown trump. Only that seat is told `card`."""

    seat: int
    card: str | None


class Drew(Event, frozen=True):
    """A seat draws the top card. Only that seat is told `card`, unless it is the shown trump."""

    seat: int
    card: str | None


class Played(Event, frozen=True):
    """A seat plays a card: the `lead` of a trick, or the answer."""

    seat: int
    card: str
    lead: bool


class TrickWon(Event, frozen=True):
    """A seat takes these `cards`, given by seat, and now has so many `tricks`."""

    pause: ClassVar[float] = 1
    seat: int
    cards: tuple[str, str]
    tricks: int


class HandScored(Event, frozen=True):
    """A hand is over, with these `tricks` by seat. A draw has no `winner`."""

    pause: ClassVar[float] = 2
    winner: int | None
    tricks: tuple[int, int]

    @classmethod
    def of(cls, tricks: Sequence[int]) -> Self:
        first, second = tricks
        return cls(None if first == second else int(second > first), (first, second))


TricksEvent = HandStarted | Dealt | Passed | Exchanged | Drew | Played | TrickWon | HandScored


# The state and the view

SEATS = (0, 1)


class Phase(StrEnum):
    DEAL = "deal"
    EXCHANGE = "exchange"
    LEAD = "lead"
    RESPOND = "respond"
    RESOLVE = "resolve"
    REFILL = "refill"
    SCORE = "score"
    GAME_OVER = "game_over"


class State(Struct):
    """A game at one moment. Pairs are by seat. `deck` is top first, with `face_up` beneath it."""

    options: Options
    phase: Phase = Phase.DEAL
    hand_number: int = 0
    first_leader: int = 0
    leader: int = 0
    to_move: int | None = None
    hands: list[list[str]] = field(default_factory=list)
    deck: list[str] = field(default_factory=list)
    face_up: list[str] = field(default_factory=list)
    trump: str | None = None
    trick: list[str] = field(default_factory=list)
    last_trick: TrickWon | None = None
    tricks: list[int] = field(default_factory=lambda: [0, 0])
    hands_won: list[int] = field(default_factory=lambda: [0, 0])

    def draft(self) -> "State":
        """A copy that may be changed."""
        state = copy(self)
        state.hands = [list(hand) for hand in self.hands]
        for name in ("deck", "face_up", "trick", "tricks", "hands_won"):
            setattr(state, name, list(getattr(self, name)))
        return state


class View(Record, frozen=True):
    """The table as `seat` sees it. Pairs are by seat.

    `suits` and `ranks` are the deck's letters, with ranks from low to high. `cards` is one's own
    hand, and `held` counts each hand. `deck` counts the cards left to draw. The last of them is
    `trump`, whose suit stays trumps once it is drawn. `led` waits for an answer. `last_trick` is
    kept until the next is taken, even into a new hand.
    """

    seat: int | None
    phase: Phase
    suits: str
    ranks: str
    hand_size: int
    hand_number: int
    hands: int
    leader: int
    to_move: int | None
    cards: tuple[str, ...]
    held: tuple[int, ...]
    deck: int
    trump: str | None
    led: str | None
    last_trick: TrickWon | None
    tricks: tuple[int, ...]
    hands_won: tuple[int, ...]

    @property
    def pack(self) -> Pack:
        return Pack(self.suits, self.ranks)


def view_of(state: State, seat: int | None) -> View:
    options, pack = state.options, state.options.pack
    return View(
        seat=seat,
        phase=state.phase,
        suits=pack.suits,
        ranks=pack.ranks,
        hand_size=options.hand_size,
        hand_number=state.hand_number,
        hands=options.hands,
        leader=state.leader,
        to_move=state.to_move,
        cards=() if seat is None else tuple(pack.arranged(state.hands[seat])),
        held=tuple(map(len, state.hands)),
        deck=len(state.deck) + len(state.face_up),
        trump=state.trump,
        led=state.trick[0] if state.trick else None,
        last_trick=state.last_trick,
        tricks=tuple(state.tricks),
        hands_won=tuple(state.hands_won),
    )


def disguised(state: State, seat: int | None, chance: Chance) -> State:
    """The state with the cards that the seat cannot see shuffled among their places."""
    twin = state.draft()
    piles = [twin.deck, *(twin.hands[other] for other in SEATS if other != seat)]
    places = [(pile, at) for pile in piles for at, card in enumerate(pile) if card != state.trump]
    cards = chance.sample([pile[at] for pile, at in places], len(places))
    for (pile, at), card in zip(places, cards, strict=True):
        pile[at] = card
    return twin


# The phases. Each function is called once without an action as its phase is entered, and then with
# each action, if the phase takes any. It gives the next phase, or None to wait for `to_move`.


class _Transition:
    """A copy of the state on its way to the next decision, and the events so far."""

    def __init__(self, state: State, chance: Chance) -> None:
        self.state, self.chance = state.draft(), chance
        self.told: list[Told] = []

    def enter(self, phase: Phase | None) -> Step[State]:
        while phase:
            self.state.phase, self.state.to_move = phase, None
            phase = _PHASES[phase](self, None)
        return self.state, self.told

    def tell(self, event: TricksEvent, to: int = EVERYONE) -> None:
        self.told.append(Told(event, to))

    def tell_face_down(self, kind: type[Drew | Exchanged], seat: int, card: str) -> None:
        self.tell(kind(seat, card), only(seat))
        self.tell(kind(seat, None), all_but(seat))

    def draw(self, seat: int) -> None:
        state = self.state
        if state.deck:
            card = state.deck.pop(0)
            self.tell_face_down(Drew, seat, card)
        else:
            card = state.face_up.pop()
            self.tell(Drew(seat, card))
        state.hands[seat].append(card)

    def play(self, seat: int, action: TricksAction) -> None:
        state = self.state
        if not isinstance(action, Play):
            when = (
                "The exchange is over" if state.options.exchange else "This table has no exchange"
            )
            raise RefusalError(f"{when}: play a card.")
        _check_held(action.card, state.hands[seat])
        if action.card not in _playable(state, seat):
            raise RefusalError(must_follow(state.trick[0]))
        self.tell(Played(seat, action.card, lead=not state.trick))
        state.hands[seat].remove(action.card)
        state.trick.append(action.card)


def start(options: Options, chance: Chance) -> Step[State]:
    return _Transition(State(options), chance).enter(Phase.DEAL)


def legal(state: State, seat: int) -> Sequence[TricksAction]:
    cards = state.options.pack.arranged(_playable(state, seat))
    if state.phase is Phase.EXCHANGE:
        return [PASS, *map(Exchange, cards)]
    return [Play(card) for card in cards]


def apply(state: State, action: TricksAction, chance: Chance) -> Step[State]:
    """The state and the events after an action of the seat that is to move."""
    if state.phase not in (Phase.EXCHANGE, Phase.LEAD, Phase.RESPOND):
        raise RefusalError(f"The phase {state.phase.name} takes no move.")
    move = _Transition(state, chance)
    return move.enter(_PHASES[state.phase](move, action))


def must_follow(led: str) -> str:
    return f"You must follow suit: {SUIT_NAMES[led[1]]} were led, and you hold one."


def _playable(state: State, seat: int) -> list[str]:
    hand = state.hands[seat]
    return [card for card in hand if state.trick and card[1] == state.trick[0][1]] or hand


def _check_held(card: str, hand: Sequence[str]) -> None:
    if card not in DECK:
        raise RefusalError(f'{quote(card)} is not a card. Write one as "Ah" or "Td".')
    if card not in hand:
        raise RefusalError(f"You do not hold the {card_name(card)}.")


def _deal(move: _Transition, action: TricksAction | None) -> Phase:
    state, options = move.state, move.state.options
    cards, size = options.pack.cards, options.hand_size
    move.chance.shuffle(cards)
    state.hands, state.deck = [cards[:size], cards[size : 2 * size]], cards[2 * size :]
    left = len(state.deck)
    if options.trumps:
        state.trump = state.deck.pop()
        state.face_up = [state.trump]
    state.first_leader = 1 - state.first_leader if state.hand_number else move.chance.below(2)
    state.leader, state.tricks = state.first_leader, [0, 0]
    state.hand_number += 1
    move.tell(HandStarted(state.hand_number, options.hands, state.leader, left, state.trump))
    for seat in SEATS:
        move.tell(Dealt(seat, tuple(options.pack.arranged(state.hands[seat]))), only(seat))
    return Phase.EXCHANGE if options.exchange else Phase.LEAD


def _exchange(move: _Transition, action: TricksAction | None) -> Phase | None:
    state, seat = move.state, move.state.to_move
    if action is None or seat is None:
        state.to_move = state.leader
        return None
    if isinstance(action, Play):
        raise RefusalError("Play has not begun: exchange a card, or pass.")
    if isinstance(action, Exchange):
        _check_held(action.card, state.hands[seat])
        state.hands[seat].remove(action.card)
        state.deck.append(action.card)
        move.tell_face_down(Exchanged, seat, action.card)
        move.draw(seat)
    else:
        move.tell(Passed(seat))
    state.to_move = 1 - seat
    return None if seat == state.leader else Phase.LEAD


def _lead(move: _Transition, action: TricksAction | None) -> Phase | None:
    if action is None:
        move.state.to_move = move.state.leader
        return None
    move.play(move.state.leader, action)
    return Phase.RESPOND


def _respond(move: _Transition, action: TricksAction | None) -> Phase | None:
    if action is None:
        move.state.to_move = 1 - move.state.leader
        return None
    move.play(1 - move.state.leader, action)
    return Phase.RESOLVE


def _resolve(move: _Transition, action: TricksAction | None) -> Phase:
    state = move.state
    led, answer = state.trick
    by_seat = (answer, led) if state.leader else (led, answer)
    if state.options.pack.beats(answer, led, state.trump):
        state.leader = 1 - state.leader
    state.trick = []
    state.tricks[state.leader] += 1
    state.last_trick = TrickWon(state.leader, by_seat, state.tricks[state.leader])
    move.tell(state.last_trick)
    return Phase.REFILL


def _refill(move: _Transition, action: TricksAction | None) -> Phase:
    state = move.state
    for seat in (state.leader, 1 - state.leader):
        if state.deck or state.face_up:
            move.draw(seat)
    return Phase.LEAD if any(state.hands) else Phase.SCORE


def _score(move: _Transition, action: TricksAction | None) -> Phase:
    state = move.state
    scored = HandScored.of(state.tricks)
    if scored.winner is not None:
        state.hands_won[scored.winner] += 1
    move.tell(scored)
    return Phase.DEAL if state.hand_number < state.options.hands else Phase.GAME_OVER


def _game_over(move: _Transition, action: TricksAction | None) -> None:
    """Nothing follows."""


_PHASES: dict[Phase, Callable[[_Transition, TricksAction | None], Phase | None]] = {
    Phase.DEAL: _deal,
    Phase.EXCHANGE: _exchange,
    Phase.LEAD: _lead,
    Phase.RESPOND: _respond,
    Phase.RESOLVE: _resolve,
    Phase.REFILL: _refill,
    Phase.SCORE: _score,
    Phase.GAME_OVER: _game_over,
}
