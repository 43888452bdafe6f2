"""What a seat or a spectator may know, and the states that it cannot tell apart.

Cards are given by name, and lanes count from 0.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import asdict

from cardd.core.chance import Chance
from cardd.core.game import Record
from cardd.core.games.pikcards.cards.language import ELEMENTS, TRAITS, Element, Phase, Tag, Trait
from cardd.core.games.pikcards.cards.library import Card, Library
from cardd.core.games.pikcards.rules.events import Paused
from cardd.core.games.pikcards.rules.state import Held, Piece, Player, State, Temporary
from cardd.core.games.pikcards.rules.stats_and_targets import Board, time_cost


class HandCard(Record, frozen=True):
    """A card in your hand, with what it costs now.

    `time` is after the discount that Pikmin give to Items, and `own_time` before it. An Explorer
    costs 1 less than `energy` in an Area.
    """

    name: str
    energy: int
    time: int
    own_time: int


class Placed(Record, frozen=True):
    """An Item or an Area that `seat` played. Ids rise in the order of entering the field."""

    id: int
    name: str
    seat: int


class Base(Record, frozen=True, omit_defaults=True):
    """A minion without auras: the printed card, and what effects have done to it."""

    attack: int
    max_health: int
    wounds: int
    defense: int
    given: tuple[Tag, ...]
    taken: tuple[Tag, ...]
    temporary: Temporary | None = None


class Minion(Record, frozen=True):
    """A face-up minion, with its present stats.

    `time` is its Time cost, half of what returning a Pikmin takes. It was played in the round
    `since`, and a Wall goes at the start of the third after it. One that has `surfaced` cannot be
    buried again in this round.
    """

    id: int
    name: str
    attack: int
    health: int
    max_health: int
    defense: int
    elements: tuple[Element, ...]
    traits: tuple[Trait, ...]
    items: tuple[Placed, ...]
    buried: bool
    surfaced: bool
    time: int
    since: int
    base: Base


class FaceDown(Record, frozen=True):
    """A Mystery minion, and the Energy and Time that it cost. Only its player has its `name`."""

    id: int
    energy: int
    time: int
    name: str | None


class Lane(Record, frozen=True):
    """By seat, a place holds one of `minions`, one of `face_down`, or neither."""

    minions: tuple[Minion | None, Minion | None]
    face_down: tuple[FaceDown | None, FaceDown | None]
    area: Placed | None


class Side(Record, frozen=True, omit_defaults=True):
    """What everyone knows of a player.

    `hand` and `deck` are numbers of cards. `discards` counts by name, and `shown` lists each name
    of theirs that has been seen. They are `ready` once they have decided on the opening swap.
    Only they are told their `deck_name`.
    """

    health: int
    max_health: int
    energy: int
    hand: int
    deck: int
    discards: dict[str, int]
    shown: tuple[str, ...]
    ready: bool
    deck_name: str = ""


class Debugging(Record, frozen=True):
    """A debug game: the seats that `may_undo`, and the `stepper`, for whom nights pause.

    `paused` is the step that comes next, in such a night. `cards` were reloaded, and are JSON.
    """

    may_undo: tuple[int, ...]
    stepper: int | None
    paused: Paused | None
    cards: str


class View(Record, frozen=True, omit_defaults=True):
    """The table as `seat` sees it. A spectator has no seat, `hand` or `deck`.

    `phase` is `swap`, `morning`, `afternoon` or `over`. `morning` is the seat that has this round's
    Morning, once the coin is tossed, and `to_move` the one whose turn it is, who has made `actions`
    moves in it. `deck` is what is left in your deck, sorted by name. `next_id` is the id that the
    next card to be played will get. Only a scenario has `debug`.
    """

    seat: int | None
    phase: Phase
    round: int
    morning: int | None
    to_move: int | None
    actions: int
    time: int
    sides: tuple[Side, Side]
    lanes: tuple[Lane, ...]
    hand: tuple[HandCard, ...]
    deck: tuple[str, ...]
    scenario: bool
    winner: int | None
    next_id: int
    debug: Debugging | None = None

    @property
    def reloaded(self) -> str:
        return self.debug.cards if self.debug else ""


def view_of(state: State, seat: int | None, library: Library) -> View:
    board = Board(state, library)
    minions: dict[tuple[int, int], Minion] = {}
    hidden: dict[tuple[int, int], FaceDown] = {}
    areas: dict[int, Placed] = {}
    for piece in state.field.values():
        if piece.paid:
            name = piece.name if piece.seat == seat else None
            hidden[piece.lane, piece.seat] = FaceDown(piece.id, *piece.paid, name)
        elif piece.kind == "minion":
            minions[piece.lane, piece.seat] = _minion(board, piece)
        elif piece.kind == "area":
            areas[piece.lane] = Placed(piece.id, piece.name, piece.seat)
    lanes = tuple(
        Lane(
            (minions.get((lane, 0)), minions.get((lane, 1))),
            (hidden.get((lane, 0)), hidden.get((lane, 1))),
            areas.get(lane),
        )
        for lane in range(state.lanes)
    )
    own = Player() if seat is None else state.players[seat]
    hand = tuple(
        HandCard(held.name, board.cards[held.name].energy, time_cost(board, seat, held), held.time)
        for held in own.hand
        if seat is not None
    )
    return View(
        seat=seat,
        phase=state.phase,
        round=state.round,
        morning=None if state.phase == "swap" else state.morning,
        to_move=state.to_move,
        actions=state.actions,
        time=state.time,
        sides=(_side(state.players[0], seat == 0), _side(state.players[1], seat == 1)),
        lanes=lanes,
        hand=hand,
        deck=tuple(sorted(own.deck)),
        scenario=state.scenario,
        winner=state.winner,
        next_id=state.next_id,
        debug=_debugging(state) if state.scenario else None,
    )


def _debugging(state: State) -> Debugging:
    debugger = state.debugger
    may_undo = tuple(sorted({seat for seat, _ in debugger.past}))
    paused = debugger.pause.upcoming if debugger.pause else None
    return Debugging(may_undo, debugger.stepper, paused, debugger.cards)


def _side(player: Player, own: bool) -> Side:
    numbers = player.health, player.max_health, player.energy, len(player.hand), len(player.deck)
    return Side(*numbers, player.discards, player.shown, player.ready, player.deck_name * own)


def _minion(board: Board, piece: Piece) -> Minion:
    tags = board.tags(piece)
    return Minion(
        id=piece.id,
        name=piece.name,
        attack=board.attack(piece),
        health=board.health(piece),
        max_health=board.max_health(piece),
        defense=board.defense(piece),
        elements=tuple(element for element in ELEMENTS if element in tags),
        traits=tuple(trait for trait in TRAITS if trait in tags),
        items=tuple(Placed(item.id, item.name, item.seat) for item in board.items(piece)),
        buried=piece.buried,
        surfaced=piece.surfaced,
        time=piece.time,
        since=piece.since,
        base=Base(
            piece.attack,
            piece.max_health,
            piece.wounds,
            piece.defense,
            piece.given,
            piece.taken,
            piece.temporary,
        ),
    )


def disguise(state: State, seat: int | None, library: Library, chance: Chance) -> State:
    """The state with its secrets drawn anew. It does not go by the view, which it is to check."""
    twin, cards = state.copy(), list(library.cards.values())
    for number, player in enumerate(twin.players):
        if number == seat:
            player.deck = tuple(chance.sample(player.deck, len(player.deck)))
        else:
            player.deck = tuple(chance.choice(cards).name for _ in player.deck)
            player.deck_name = ""
            drawn = [chance.choice(cards) for _ in player.hand]
            player.hand = tuple(Held(card.name, card.time) for card in drawn)
    for piece in state.field.values():
        if piece.paid and piece.seat != seat:
            card = chance.choice([card for card in cards if card.mystery])
            twin.field[piece.id] = Piece.printed(
                card, piece.id, piece.seat, piece.lane, piece.since
            )
            twin.field[piece.id].paid = piece.paid
    return twin


def sample_state(view: View, library: Library, chance: Chance) -> State:
    """A whole state that gives this view, with a likely guess for all that it hides."""
    pieces = sorted(_pieces(view, library, chance), key=lambda piece: piece.id)
    first, second = (_player(view, seat, pieces, library, chance) for seat in (0, 1))
    return State(
        lanes=len(view.lanes),
        players=(first, second),
        field={piece.id: piece for piece in pieces},
        phase=view.phase,
        round=view.round,
        morning=view.morning or 0,
        time=view.time,
        actions=view.actions,
        next_id=view.next_id,
        scenario=view.scenario,
    )


def _pieces(view: View, library: Library, chance: Chance) -> Iterator[Piece]:
    for number, lane in enumerate(view.lanes):
        if area := lane.area:
            yield Piece.printed(library[area.name], area.id, area.seat, number, view.round)
        for seat, hidden in enumerate(lane.face_down):
            if hidden:
                likely = _likely_deck(view.sides[seat], library, chance)
                card = _guess_mystery(hidden, lane, likely, library, chance)
                piece = Piece.printed(card, hidden.id, seat, number, view.round)
                piece.paid, piece.time = (hidden.energy, hidden.time), hidden.time
                yield piece
        for seat, minion in enumerate(lane.minions):
            if minion:
                piece = Piece(minion.id, minion.name, "minion", seat, number, **asdict(minion.base))
                piece.time, piece.since = minion.time, minion.since
                piece.buried, piece.surfaced = minion.buried, minion.surfaced
                yield piece
                for item in minion.items:
                    piece = Piece.printed(
                        library[item.name], item.id, item.seat, number, view.round
                    )
                    piece.carrier = minion.id
                    yield piece


def _guess_mystery(
    hidden: FaceDown, lane: Lane, likely: list[str], library: Library, chance: Chance
) -> Card:
    if hidden.name:
        return library[hidden.name]

    def fit(card: Card) -> tuple[bool, ...]:
        energy = max(0, card.energy - ("explorer" in card.tags and lane.area is not None))
        return energy == hidden.energy, card.time == hidden.time, card.name in likely

    mysteries = [card for card in library.cards.values() if card.mystery]
    return max(chance.sample(mysteries, len(mysteries)), key=fit)


def _likely_deck(side: Side, library: Library, chance: Chance) -> list[str]:
    """The library's deck that has most of the cards which a player has shown."""
    decks = chance.sample(library.decks, len(library.decks))
    best = max(decks, key=lambda deck: len({*deck.cards} & {*side.shown}), default=None)
    return [library[name].name for name in best.cards] if best else []


def _player(view: View, seat: int, pieces: list[Piece], library: Library, chance: Chance) -> Player:
    side = view.sides[seat]
    if seat == view.seat:
        hand = tuple(Held(card.name, card.own_time) for card in view.hand)
        deck = chance.sample(view.deck, side.deck)
    else:
        seen = Counter(side.discards) + Counter(p.name for p in pieces if p.seat == seat)
        unseen = list((Counter(_likely_deck(side, library, chance)) - seen).elements())
        any_card, size = list(library.cards), side.hand + side.deck
        unseen += [chance.choice(any_card) for _ in range(size - len(unseen))]
        drawn = chance.sample(unseen, size)
        hand = tuple(Held(name, library[name].time) for name in drawn[: side.hand])
        deck = drawn[side.hand :]
    numbers = side.health, side.max_health, side.energy
    return Player(
        hand, tuple(deck), *numbers, side.discards, side.shown, side.ready, side.deck_name
    )
