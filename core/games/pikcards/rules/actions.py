"""A player's moves, which of them are legal, and why another is refused. Places count from 0."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cardd.core.game import Action
from cardd.core.games.pikcards.cards.language import Filter
from cardd.core.games.pikcards.cards.library import MAX_HAND, Card, Library
from cardd.core.games.pikcards.rules.state import NO_LANE, Held, Piece, State
from cardd.core.games.pikcards.rules.stats_and_targets import (
    Board,
    energy_cost,
    return_cost,
    time_cost,
)


class Swap(Action, frozen=True):
    """Before the first round: swap the cards at these places in the hand. None keeps them all."""

    cards: tuple[int, ...] = ()


class Play(Action, frozen=True):
    """Play the card at this place in the hand.

    `lane` is for a minion, an Area, or an Exploration that asks for one. `target` is the id of an
    Item's carrier, or of the card on the field that this one has its player choose.
    """

    card: int
    lane: int | None = None
    target: int | None = None


class Bury(Action, frozen=True):
    """Bury your Burrowing minion in this lane."""

    lane: int


class Return(Action, frozen=True):
    """Take your Pikmin in this lane back into your hand, for double its Time cost."""

    lane: int


class EndTurn(Action, frozen=True):
    """End your Morning, or end your Afternoon and let the night come."""


class Undo(Action, frozen=True):
    """In a debug game: go back to before your last move. `legal` lists no move of the debugger."""


class StepNights(Action, frozen=True):
    """In a debug game: have each night wait for you before every trigger and blow, or not."""

    on: bool


class NextStep(Action, frozen=True):
    """In a debug game: take one step of the night that waits. `end_turn` takes them all."""


class Conjure(Action, frozen=True):
    """In a debug game: conjure any card."""

    name: str


class Reload(Action, frozen=True):
    """In a debug game: add or replace cards. `cards` is a list of them, as JSON text."""

    cards: str


DebugAction = Undo | StepNights | NextStep | Conjure | Reload
PikcardsAction = Swap | Play | Bury | Return | EndTurn | DebugAction
END_TURN = EndTurn()


_FRIENDLY_MINION = Filter(side="friendly")


def deciding(state: State) -> Sequence[int]:
    if state.phase == "swap":
        return [seat for seat, player in enumerate(state.players) if not player.ready]
    return [] if state.to_move is None else [state.to_move]


def legal(state: State, seat: int, library: Library) -> list[PikcardsAction]:
    hand = state.players[seat].hand
    if state.phase == "swap":
        places = range(len(hand))
        return [
            Swap(cards) for size in range(len(hand) + 1) for cards in combinations(places, size)
        ]
    board = Board(state, library)
    actions: list[PikcardsAction] = [
        Play(place, lane, target)
        for place, held in enumerate(hand)
        for lane, target in _ways_to_play(board, seat, held)
    ]
    for minion in board.minions():
        if minion.seat == seat:
            if not _why_not_bury(board, minion):
                actions.append(Bury(minion.lane))
            if not _why_not_return(board, minion):
                actions.append(Return(minion.lane))
    return [*actions, END_TURN]


def why_not(board: Board, seat: int, action: PikcardsAction) -> str | None:
    state = board.state
    if seat not in deciding(state):
        return "It is not your turn."
    if isinstance(action, DebugAction):
        return "That can be done only in a debug game."
    if isinstance(action, Swap):
        return _why_not_swap(state, seat, action.cards)
    if state.phase == "swap":
        return "First choose which cards to swap, if any."
    if isinstance(action, EndTurn):
        return None
    if action.lane is not None and not 0 <= action.lane < state.lanes:
        return "There is no such lane."
    if isinstance(action, Play):
        return _why_not_play(board, seat, action)
    minion = board.occupant(seat, action.lane)
    if minion is None:
        return "You have no minion in that lane."
    if minion.paid:
        return "That minion is face down until the night."
    return (_why_not_bury if isinstance(action, Bury) else _why_not_return)(board, minion)


def _why_not_swap(state: State, seat: int, places: Sequence[int]) -> str | None:
    if state.phase != "swap":
        return "Cards are swapped only before the first round."
    if not all(0 <= place < len(state.players[seat].hand) for place in places):
        return "You hold no such card."
    return "Each card can be swapped only once." if len(set(places)) < len(places) else None


def _why_not_bury(board: Board, minion: Piece) -> str | None:
    if "burrowing" not in board.tags(minion):
        return f"{minion.name} is not Burrowing."
    if minion.buried:
        return f"{minion.name} is buried already."
    return f"{minion.name} surfaced in this round, and must stay up." if minion.surfaced else None


def _why_not_return(board: Board, minion: Piece) -> str | None:
    state = board.state
    if "pikmin" not in board.tags(minion):
        return f"{minion.name} is not a Pikmin."
    if (time := return_cost(minion)) > state.time:
        return f"Returning {minion.name} takes {time} Time, and the pool has {state.time}."
    return "Your hand is full." if len(state.players[minion.seat].hand) >= MAX_HAND else None


def _takes_lane(card: Card) -> bool:
    return card.kind in ("minion", "area") or card.choose_lane


def _ways_to_play(board: Board, seat: int, held: Held) -> Iterator[tuple[int | None, int | None]]:
    card, state = board.cards[held.name], board.state
    energy = state.players[seat].energy
    if card.energy > energy + ("explorer" in card.tags) or _lacks_time(board, seat, held):
        return
    for lane in range(state.lanes) if _takes_lane(card) else [None]:
        if not _is_taken(board, seat, card, lane) and energy_cost(board, card, lane) <= energy:
            yield from ((lane, target) for target in _targets(board, seat, card, lane))


def _lacks_time(board: Board, seat: int, held: Held) -> bool:
    return board.state.phase == "afternoon" and time_cost(board, seat, held) > board.state.time


def _is_taken(board: Board, seat: int, card: Card, lane: int | None) -> bool:
    return card.kind == "minion" and lane is not None and board.occupant(seat, lane) is not None


def _targets(board: Board, seat: int, card: Card, lane: int | None) -> Sequence[int | None]:
    wanted = card.choose or (_FRIENDLY_MINION if card.kind == "item" else None)
    if wanted is None:
        return [None]
    scope = board.scope(Piece(0, card.name, card.kind, seat, NO_LANE if lane is None else lane))
    found = [
        piece.id
        for piece in board.state.field.values()
        if board.matches(piece, wanted, scope)
        and not (card.kind == "item" and _why_not_carry(board, piece))
    ]
    return found if found or card.kind in ("item", "exploration") else [None]


def _why_not_carry(board: Board, minion: Piece) -> str | None:
    if "wall" in board.tags(minion):
        return f"{minion.name} is a Wall, which takes no Items."
    if len(board.items(minion)) >= board.cards[minion.name].carry:
        return f"{minion.name} has no room for an Item."
    return None


def _why_not_play(board: Board, seat: int, play: Play) -> str | None:
    state, player = board.state, board.state.players[seat]
    if not 0 <= play.card < len(player.hand):
        return "You hold no such card."
    held = player.hand[play.card]
    card, name = board.cards[held.name], held.name
    if (energy := energy_cost(board, card, play.lane)) > player.energy:
        return f"{name} costs {energy} Energy, and you have {player.energy}."
    if _lacks_time(board, seat, held):
        return f"{name} costs {time_cost(board, seat, held)} Time, and the pool has {state.time}."
    if _takes_lane(card) != (play.lane is not None):
        return f"{name} needs a lane." if _takes_lane(card) else f"{name} is not played on a lane."
    if _is_taken(board, seat, card, play.lane):
        return "You have a minion in that lane already."
    targets = _targets(board, seat, card, play.lane)
    if play.target in targets:
        return None
    if play.target is None:
        return f"{name} needs a target" + ("." if targets else ", and there is none.")
    piece = state.field.get(play.target)
    if piece is None:
        return "That target is not on the field."
    if piece.paid:
        return "A face-down minion cannot be targeted."
    unfit = card.kind == "item" and piece.kind == "minion" and _why_not_carry(board, piece)
    return unfit or f"{name} cannot target {piece.name}."
