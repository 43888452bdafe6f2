"""What a seat may do, what its actions and requests do to the state, and the final standing."""

from typing import ClassVar

from msgspec.structs import replace

from cardd.core.game import (
    EVERYONE,
    Action,
    Chance,
    Code,
    Interval,
    Range,
    RefusalError,
    RoomRequest,
    Standing,
    Step,
    Told,
    rank_by_score,
)
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.phases import advance, end_game, new_player, top_up
from cardd.core.games.poker.rules.state import BETTING, Phase, Player, State

# How long the table shows a hand that is over, if it deals by itself.
_PAUSE_SECONDS, _SHOWDOWN_SECONDS, _STREET_SECONDS = 4, 3, 2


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


class Rebuy(Action, frozen=True, omit_defaults=True):
    """Between hands, with no chips and the option `rebuy` or `buy_in`: buy in, and be ready.

    Without an `amount` it takes the option `stack`, or as near to that as `buy_in` allows.
    """

    needs_consent = True

    amount: int = 0


class RunOnce(Action, frozen=True):
    """All in, with the option `run_twice`: have the rest of the board dealt once, as usual."""


class RunTwice(Action, frozen=True):
    """All in, with the option `run_twice`: have it dealt twice, if all the others agree."""


class TopUp(Action, frozen=True):
    """At any time, with the option `buy_in`: fill the stack up `to` so much, after any hand."""

    any_time: ClassVar[bool] = True

    to: int


class Straddle(Action, frozen=True):
    """At any time, with the option `straddle`: do so at the next chance, or take that back."""

    any_time: ClassVar[bool] = True

    on: bool = True


class Show(Action, frozen=True):
    """At any time between hands: show these of one's `cards`, or without any, all of them."""

    any_time: ClassVar[bool] = True

    cards: events.Cards = ()


PokerAction = (
    Fold
    | Check
    | Call
    | Raise
    | Ready
    | Post
    | Rebuy
    | RunOnce
    | RunTwice
    | TopUp
    | Straddle
    | Show
)

FOLD, CHECK, CALL, READY, POST, REBUY = Fold(), Check(), Call(), Ready(), Post(), Rebuy()
RUN_ONCE, RUN_TWICE = RunOnce(), RunTwice()


def deciding(state: State) -> list[int]:
    if state.hand.actor is not None:
        return [state.deal.seats[state.hand.actor]]
    return state.awaited() if state.phase is Phase.WAITING else list(state.asked)


def _decides(state: State, seat: int) -> bool:
    if state.hand.actor is not None:
        return state.deal.seats[state.hand.actor] == seat
    if state.phase is Phase.WAITING:
        return 0 <= seat < len(state.players) and state.awaits(seat)
    return seat in state.asked


def interval(state: State) -> Interval | None:
    if state.phase is not Phase.WAITING:
        return None
    players = list(enumerate(state.players))
    # Nobody is hurried over their first buy-in.
    ready = [seat for seat, player in players if player.ready and state.hand_number]
    unasked = [seat for seat, player in players if player.stack and state.options.auto_deal]
    streets = state.run_out * (2 if state.second_board else 1)
    seconds = _PAUSE_SECONDS + _SHOWDOWN_SECONDS * bool(state.shown) + _STREET_SECONDS * streets
    return Interval(ready, unasked, seconds)


def legal(state: State, seat: int) -> list[PokerAction]:
    hand, options = state.hand, state.options
    if not _decides(state, seat):
        return []
    if state.asked:
        return [RUN_ONCE, RUN_TWICE]
    if hand.actor is None:
        player = state.players[seat]
        if player.stack:
            return [READY, POST] if player.owes_blind else [READY]
        if options.buy_in:
            return list(map(Rebuy, dict.fromkeys((options.usual_buy_in, *options.buy_in))))
        return [REBUY]
    actions: list[PokerAction] = [FOLD, CALL if hand.bets[hand.actor] < hand.price else CHECK]
    if limits := hand.raise_limits(hand.actor):
        least, most = limits
        actions += (Raise(least), Raise(most)) if least < most else (Raise(most),)
    return actions


def ranges(state: State, seat: int) -> list[Range]:
    actor = state.hand.actor
    if not _decides(state, seat) or state.asked:
        return []
    if actor is None:
        amounts = None if state.players[seat].stack else state.options.buy_in
        return [Range("rebuy", "amount", *amounts)] if amounts else []
    limits = state.hand.raise_limits(actor)
    return [Range("raise", "to", *limits)] if limits else []


def apply(state: State, seat: int, action: PokerAction, chance: Chance) -> Step[State]:
    if not (action.any_time or _decides(state, seat)):
        raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
    state = state.copy()
    if action.any_time:
        event = _out_of_turn(state, seat, action)
    elif state.hand.actor is not None:
        event = _bet(state, state.hand.actor, action)
    elif state.asked:
        event = _choose_runs(state, seat, action)
    else:
        event = _get_ready(state, seat, action)
    return advance(state, chance, [Told(event, EVERYONE)])


def _bet(state: State, position: int, action: PokerAction) -> events.PokerEvent:
    hand, seat = state.hand, state.deal.seats[position]
    # A `match` on classes takes several times as long, on every move.
    if type(action) is Raise:
        by = action.to - hand.price
        amount = hand.raise_to(position, action.to)
        state.raiser = position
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
    if isinstance(action, RunOnce | RunTwice):
        raise RefusalError("Nobody has been asked whether to run it twice.")
    raise RefusalError("That has to wait until this hand is over.")


def _choose_runs(state: State, seat: int, action: PokerAction) -> events.PokerEvent:
    if action == RUN_ONCE:
        state.asked = ()
    elif action == RUN_TWICE:
        state.asked = tuple([other for other in state.asked if other != seat])
        state.twice_from = None if state.asked else state.turned
    else:
        raise RefusalError("The betting is over. Run it once, or twice.")
    return events.ChoseRuns(seat, action == RUN_TWICE)


def _get_ready(state: State, seat: int, action: PokerAction) -> events.PokerEvent:
    player, new_stack = state.players[seat], state.options.usual_buy_in
    match action:
        case Post() if not player.owes_blind:
            raise RefusalError("You owe no blind, so there is none to post.")
        case Ready() | Post() if player.stack:
            state.set_player(seat, replace(player, ready=True, posts=action == POST))
            return events.Readied(seat)
        case Ready() | Post():
            raise RefusalError(f"You have no chips. Rebuy for {new_stack:,}, or sit out.")
        case Rebuy() if not state.options.is_cash_game:
            raise RefusalError("This table has no rebuys.")
        case Rebuy() if player.stack:
            raise RefusalError(
                f"A rebuy is for those with no chips, and you have {player.stack:,}."
            )
        case Rebuy(amount):
            new_stack = _checked_buy_in(state, amount or new_stack)
            # One who owes a blind has yet to choose between waiting and posting.
            bought, ready = player.bought + new_stack, not player.owes_blind
            state.set_player(seat, replace(player, stack=new_stack, bought=bought, ready=ready))
            return events.Rebought(seat, new_stack)
    raise RefusalError("There is no betting between hands.")


def _checked_buy_in(state: State, chips: int) -> int:
    least, most = state.options.buy_in_limits
    if not least <= chips <= most:
        sizes = f"{least:,} to {most:,}" if least < most else f"{most:,}"
        raise RefusalError(f"A stack here is bought at {sizes} chips, not {chips:,}.")
    return chips


def _out_of_turn(state: State, seat: int, action: PokerAction) -> events.PokerEvent:
    player, options = _present(state, seat), state.options
    match action:
        case Show(cards):
            return _reveal(state, seat, cards)
        case Straddle(on) if options.straddle:
            if on == player.straddles:
                raise RefusalError(f"You have {'already' if on else 'not'} asked to straddle.")
            state.set_player(seat, replace(player, straddles=on))
            return events.ChoseStraddle(seat, on)
        case TopUp(to) if options.buy_in:
            _checked_buy_in(state, to)
            if state.phase in BETTING and seat in state.deal.seats:
                state.set_player(seat, replace(player, top_up_to=to))
                return events.AskedTopUp(seat, to)
            if to <= player.stack:
                raise RefusalError(
                    f"You have {player.stack:,} already, and no chips can be taken off."
                )
            return top_up(state, seat, to)[0]
    raise RefusalError(f"This table has no {'top-ups' if type(action) is TopUp else 'straddles'}.")


def _reveal(state: State, seat: int, cards: events.Cards) -> events.PokerEvent:
    deal = state.deal
    if state.phase is not Phase.WAITING or seat not in deal.seats or not state.hand_number:
        raise RefusalError("Cards can be shown only after a hand that you were dealt.")
    position = deal.seats.index(seat)
    hole, seen = deal.holes[position], state.open_cards(position)
    if not set(cards) <= set(hole):
        raise RefusalError(f"Your cards were {' '.join(hole)}.")
    new = tuple([card for card in hole if card in (cards or hole) and card not in seen])
    if not new:
        raise RefusalError("Everyone has seen that already.")
    state.revealed += (events.Revealed(seat, new),)
    return state.revealed[-1]


def standing(state: State) -> Standing:
    """The ranks, and net chips as scores. In a cash game, ranks are by score.

    Otherwise those who have chips come first, then those who lost them all, then those who left
    with some. In the last two groups, the later to go is ahead. What a player dodged by being away
    counts as lost, unless they have won all that the others had.
    """
    players = state.players
    nets = [player.stack - player.bought for player in players]
    if state.options.is_cash_game or state.freezeout or state.version == 1:
        return rank_by_score(nets)
    last_one = sum(player.stack > 0 and not player.left_in for player in players) == 1

    def merit(player: Player, net: int) -> tuple[int, int, int]:
        if player.left_in:
            return 0, player.left_in, net
        if player.busted[0] and not (last_one and player.stack):
            return 1, *player.busted
        return 2, 0, net - player.dodged

    merits = list(map(merit, players, nets))
    return Standing([1 + sum(other > merit for other in merits) for merit in merits], nets)


def request(state: State, seat: int, request: RoomRequest, chance: Chance) -> Step[State]:
    state, told = state.copy(), list[Told]()
    if state.freezeout and request != "end":
        raise RefusalError(
            "In a tournament everyone is dealt in until they are out.", Code.NOT_ALLOWED
        )
    if state.asked and (
        request == "end" or (request == "leave" and state.live_position(seat) is not None)
    ):
        # The hands lie open, so it is too late to fold one or to call them off.
        state.asked = ()
        advance(state, chance, told)
        if state.phase is Phase.OVER:
            return state, told
    if request == "end":
        return _end(state, told)
    happened = _join(state, seat) if request == "join" else _change_presence(state, seat, request)
    return advance(state, chance, told + [Told(event, EVERYONE) for event in happened])


def _end(state: State, told: list[Told]) -> Step[State]:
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
        player = new_player(state.options)
    elif 0 <= seat < len(state.players) and state.players[seat].presence == "left":
        player = replace(state.players[seat], presence="sitting_in", left_in=0)
    else:
        raise RefusalError("That seat is not free.", Code.NOT_ALLOWED)
    state.set_player(seat, player)
    return [events.Joined(seat, state.stack(seat))]


def _present(state: State, seat: int) -> Player:
    if not 0 <= seat < len(state.players) or state.players[seat].presence == "left":
        raise RefusalError("You are not at this table.", Code.NOT_ALLOWED)
    return state.players[seat]


def _change_presence(state: State, seat: int, request: RoomRequest) -> list[events.PokerEvent]:
    player = _present(state, seat)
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
    state.set_player(
        seat, replace(player, presence="left", ready=False, left_in=left_in, top_up_to=0)
    )
    position = state.live_position(seat)
    if position is None:
        return [events.Left(seat)]
    state.hand.fold(position)
    return [events.Folded(seat), events.Left(seat)]
