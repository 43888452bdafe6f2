"""What a seat may do, what its actions and requests do to the state, and the final standing."""

from msgspec.structs import replace

from cardd.core.game import (
    EVERYONE,
    Action,
    Chance,
    Code,
    Range,
    RefusalError,
    RoomRequest,
    Standing,
    Step,
    Told,
    rank_by_score,
)
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.phases import advance, end_game
from cardd.core.games.poker.rules.state import BETTING, Phase, Player, State


class Fold(Action, frozen=True):
    """Give up the hand."""


class Check(Action, frozen=True):
    """Stay in without betting. Legal only when there is nothing to call."""


class Call(Action, frozen=True):
    """Match the highest bet, or go all in if the stack is too short for that."""


class Raise(Action, frozen=True):
    """Bet or raise. `to` is the player's whole bet for this round, not the chips added."""

    to: int


class Ready(Action, frozen=True):
    """Between hands: agree to deal the next one. One who owes a blind waits for the big blind."""


class Post(Action, frozen=True):
    """Between hands, for one who owes a blind: be ready, and post a big blind to play at once."""


class Rebuy(Action, frozen=True):
    """Between hands, with no chips and the option `rebuy`: take a new stack, and be ready."""

    needs_consent = True


PokerAction = Fold | Check | Call | Raise | Ready | Post | Rebuy

FOLD, CHECK, CALL, READY, POST, REBUY = Fold(), Check(), Call(), Ready(), Post(), Rebuy()


def deciding(state: State) -> list[int]:
    if state.hand.actor is not None:
        return [state.deal.seats[state.hand.actor]]
    return state.awaited() if state.phase is Phase.WAITING else []


def _decides(state: State, seat: int) -> bool:
    if state.hand.actor is not None:
        return state.deal.seats[state.hand.actor] == seat
    return state.phase is Phase.WAITING and 0 <= seat < len(state.players) and state.awaits(seat)


def legal(state: State, seat: int) -> list[PokerAction]:
    hand = state.hand
    if not _decides(state, seat):
        return []
    if hand.actor is None:
        player = state.players[seat]
        return [REBUY] if not player.stack else [READY, POST] if player.owes_blind else [READY]
    actions: list[PokerAction] = [FOLD, CALL if hand.bets[hand.actor] < hand.price else CHECK]
    if limits := hand.raise_limits(hand.actor):
        least, most = limits
        actions += (Raise(least), Raise(most)) if least < most else (Raise(most),)
    return actions


def ranges(state: State, seat: int) -> list[Range]:
    actor = state.hand.actor
    if actor is None or state.deal.seats[actor] != seat:
        return []
    limits = state.hand.raise_limits(actor)
    return [Range("raise", "to", *limits)] if limits else []


def apply(state: State, seat: int, action: PokerAction, chance: Chance) -> Step[State]:
    if not _decides(state, seat):
        raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
    state = state.copy()
    actor = state.hand.actor
    event = _get_ready(state, seat, action) if actor is None else _bet(state, actor, action)
    return advance(state, chance, [Told(event, EVERYONE)])


def _bet(state: State, position: int, action: PokerAction) -> events.PokerEvent:
    hand, seat = state.hand, state.deal.seats[position]
    # A `match` on classes takes several times as long, on every move.
    if type(action) is Raise:
        by = action.to - hand.price
        amount = hand.raise_to(position, action.to)
        return events.Raised(seat, by, action.to, amount, not hand.stacks[position])
    if type(action) is Call:
        amount = hand.call(position)
        return events.Called(seat, amount, not hand.stacks[position])
    if type(action) is Fold:
        hand.fold(position)
        return events.Folded(seat)
    if type(action) is Check:
        hand.check(position)
        return events.Checked(seat)
    raise RefusalError("That has to wait until this hand is over.")


def _get_ready(state: State, seat: int, action: PokerAction) -> events.PokerEvent:
    player, new_stack = state.players[seat], state.options.stack
    match action:
        case Post() if not player.owes_blind:
            raise RefusalError("You owe no blind, so there is none to post.")
        case Ready() | Post() if player.stack:
            state.set_player(seat, replace(player, ready=True, posts=action == POST))
            return events.Readied(seat)
        case Ready() | Post():
            raise RefusalError(f"You have no chips. Rebuy for {new_stack:,}, or sit out.")
        case Rebuy() if not state.options.rebuy:
            raise RefusalError("This table has no rebuys.")
        case Rebuy() if player.stack:
            raise RefusalError(
                f"A rebuy is for those with no chips, and you have {player.stack:,}."
            )
        case Rebuy():
            # One who owes a blind has yet to choose between waiting and posting.
            bought, ready = player.bought + new_stack, not player.owes_blind
            state.set_player(seat, replace(player, stack=new_stack, bought=bought, ready=ready))
            return events.Rebought(seat, new_stack)
    raise RefusalError("There is no betting between hands.")


def standing(state: State) -> Standing:
    """The ranks, and net chips as scores. With rebuys, ranks are by score.

    Otherwise those who have chips come first, then those who lost them all, then those who left
    with some. In the last two groups, the later to go is ahead.
    """
    nets = [player.stack - player.bought for player in state.players]
    if state.options.rebuy or state.freezeout or state.version == 1:
        return rank_by_score(nets)
    merits = [
        (0, player.left_in, net)
        if player.left_in
        else (2, 0, net)
        if player.stack
        else (1, *player.busted)
        for player, net in zip(state.players, nets, strict=True)
    ]
    return Standing([1 + sum(other > merit for other in merits) for merit in merits], nets)


def request(state: State, seat: int, request: RoomRequest, chance: Chance) -> Step[State]:
    state = state.copy()
    if request == "end":
        return _end(state)
    if state.freezeout:
        raise RefusalError(
            "In a tournament everyone is dealt in until they are out.", Code.NOT_ALLOWED
        )
    happened = _join(state, seat) if request == "join" else _change_presence(state, seat, request)
    return advance(state, chance, [Told(event, EVERYONE) for event in happened])


def _end(state: State) -> Step[State]:
    told = []
    if state.phase in BETTING:
        # The players' stacks are still those from before the hand, so only it has to go.
        nothing = [0] * len(state.deal.seats)
        state.hand = replace(
            state.hand, bets=nothing, paid=nothing, live=(), price=0, dead=0, actor=None
        )
        told.append(Told(events.CalledOff(), EVERYONE))
    end_game(state, told)
    return state, told


def _join(state: State, seat: int) -> list[events.PokerEvent]:
    if seat == len(state.players):
        player = Player(state.options.stack, state.options.stack)
    elif 0 <= seat < len(state.players) and state.players[seat].presence == "left":
        player = replace(state.players[seat], presence="sitting_in", left_in=0)
    else:
        raise RefusalError("That seat is not free.", Code.NOT_ALLOWED)
    state.set_player(seat, player)
    return [events.Joined(seat, state.stack(seat))]


def _change_presence(state: State, seat: int, request: RoomRequest) -> list[events.PokerEvent]:
    if not 0 <= seat < len(state.players) or state.players[seat].presence == "left":
        raise RefusalError("You are not at this table.", Code.NOT_ALLOWED)
    player = state.players[seat]
    if request == "sit_in":
        if player.presence == "sitting_in":
            raise RefusalError("You are already sitting in.", Code.NOT_ALLOWED)
        state.set_player(seat, replace(player, presence="sitting_in"))
        return [events.SatIn(seat)]
    if request == "sit_out":
        if player.presence == "sitting_out":
            raise RefusalError("You are already sitting out.", Code.NOT_ALLOWED)
        state.set_player(seat, replace(player, presence="sitting_out", ready=False))
        return [events.SatOut(seat)]
    left_in = state.hand_number if player.stack else 0
    state.set_player(seat, replace(player, presence="left", ready=False, left_in=left_in))
    position = state.live_position(seat)
    if position is None:
        return [events.Left(seat)]
    state.hand.fold(position)
    return [events.Folded(seat), events.Left(seat)]
