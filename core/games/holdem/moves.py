"""What a seat may do, and what its actions and its requests to the room do to the table."""

from msgspec.structs import replace

from cardd.core.game import (
    EVERYONE,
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
from cardd.core.games.holdem import events
from cardd.core.games.holdem.actions import (
    CALL,
    CHECK,
    FOLD,
    POST,
    READY,
    REBUY,
    Call,
    Check,
    Fold,
    HoldemAction,
    Post,
    Raise,
    Ready,
    Rebuy,
)
from cardd.core.games.holdem.phases import advance, end_game
from cardd.core.games.holdem.table import BETTING, Phase, Player, Table


def deciding(table: Table) -> list[int]:
    if table.hand.actor is not None:
        return [table.deal.seats[table.hand.actor]]
    return table.awaited() if table.phase is Phase.WAITING else []


def _decides(table: Table, seat: int) -> bool:
    if table.hand.actor is not None:
        return table.deal.seats[table.hand.actor] == seat
    return table.phase is Phase.WAITING and 0 <= seat < len(table.players) and table.awaits(seat)


def legal(table: Table, seat: int) -> list[HoldemAction]:
    hand = table.hand
    if not _decides(table, seat):
        return []
    if hand.actor is None:
        player = table.players[seat]
        return [REBUY] if not player.stack else [READY, POST] if player.owes_blind else [READY]
    actions: list[HoldemAction] = [FOLD, CALL if hand.bets[hand.actor] < hand.price else CHECK]
    if limits := hand.raise_limits(hand.actor):
        least, most = limits
        actions += (Raise(least), Raise(most)) if least < most else (Raise(most),)
    return actions


def ranges(table: Table, seat: int) -> list[Range]:
    actor = table.hand.actor
    if actor is None or table.deal.seats[actor] != seat:
        return []
    limits = table.hand.raise_limits(actor)
    return [Range("raise", "to", *limits)] if limits else []


def apply(table: Table, seat: int, action: HoldemAction, chance: Chance) -> Step[Table]:
    if not _decides(table, seat):
        raise RefusalError("It is not your turn.", Code.NOT_YOUR_TURN)
    table = table.copy()
    actor = table.hand.actor
    event = _get_ready(table, seat, action) if actor is None else _bet(table, actor, action)
    return advance(table, chance, [Told(event, EVERYONE)])


def _bet(table: Table, position: int, action: HoldemAction) -> events.HoldemEvent:
    hand, seat = table.hand, table.deal.seats[position]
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


def _get_ready(table: Table, seat: int, action: HoldemAction) -> events.HoldemEvent:
    player, new_stack = table.players[seat], table.options.stack
    match action:
        case Post() if not player.owes_blind:
            raise RefusalError("You owe no blind, so there is none to post.")
        case Ready() | Post() if player.stack:
            table.set_player(seat, replace(player, ready=True, posts=action == POST))
            return events.Readied(seat)
        case Ready() | Post():
            raise RefusalError(f"You have no chips. Rebuy for {new_stack:,}, or sit out.")
        case Rebuy() if not table.options.rebuy:
            raise RefusalError("This table has no rebuys.")
        case Rebuy() if player.stack:
            raise RefusalError(
                f"A rebuy is for those with no chips, and you have {player.stack:,}."
            )
        case Rebuy():
            # One who owes a blind has yet to choose between waiting and posting.
            bought, ready = player.bought + new_stack, not player.owes_blind
            table.set_player(seat, replace(player, stack=new_stack, bought=bought, ready=ready))
            return events.Rebought(seat, new_stack)
    raise RefusalError("There is no betting between hands.")


def standing(table: Table) -> Standing:
    """Scores are net chips. Without rebuys, those who have chips rank first, then those who
    lost them all, and last those who left with some. Within those two, the later the better."""
    nets = [player.stack - player.bought for player in table.players]
    if table.options.rebuy or table.version == 1:
        return rank_by_score(nets)
    merits = [
        (0, player.left_in, net)
        if player.left_in
        else (2, 0, net)
        if player.stack
        else (1, *player.busted)
        for player, net in zip(table.players, nets, strict=True)
    ]
    return Standing([1 + sum(other > merit for other in merits) for merit in merits], nets)


def request(table: Table, seat: int, wish: RoomRequest, chance: Chance) -> Step[Table]:
    table = table.copy()
    if wish == "end":
        return _end(table)
    news = _join(table, seat) if wish == "join" else _change_presence(table, seat, wish)
    return advance(table, chance, [Told(event, EVERYONE) for event in news])


def _end(table: Table) -> Step[Table]:
    told = []
    if table.phase in BETTING:
        # The players' stacks are still those from before the hand, so only it has to go.
        nothing = [0] * len(table.deal.seats)
        table.hand = replace(
            table.hand, bets=nothing, paid=nothing, live=(), price=0, dead=0, actor=None
        )
        told.append(Told(events.CalledOff(), EVERYONE))
    end_game(table, told)
    return table, told


def _join(table: Table, seat: int) -> list[events.HoldemEvent]:
    if seat == len(table.players):
        player = Player(table.options.stack, table.options.stack)
    elif 0 <= seat < len(table.players) and table.players[seat].presence == "left":
        player = replace(table.players[seat], presence="sitting_in", left_in=0)
    else:
        raise RefusalError("That seat is not free.", Code.NOT_ALLOWED)
    table.set_player(seat, player)
    return [events.Joined(seat, table.stack(seat))]


def _change_presence(table: Table, seat: int, wish: RoomRequest) -> list[events.HoldemEvent]:
    if not 0 <= seat < len(table.players) or table.players[seat].presence == "left":
        raise RefusalError("You are not at this table.", Code.NOT_ALLOWED)
    player = table.players[seat]
    if wish == "sit_in":
        if player.presence == "sitting_in":
            raise RefusalError("You are already sitting in.", Code.NOT_ALLOWED)
        table.set_player(seat, replace(player, presence="sitting_in"))
        return [events.SatIn(seat)]
    if wish == "sit_out":
        if player.presence == "sitting_out":
            raise RefusalError("You are already sitting out.", Code.NOT_ALLOWED)
        table.set_player(seat, replace(player, presence="sitting_out", ready=False))
        return [events.SatOut(seat)]
    left_in = table.hand_number if player.stack else 0
    table.set_player(seat, replace(player, presence="left", ready=False, left_in=left_in))
    position = table.live_position(seat)
    if position is None:
        return [events.Left(seat)]
    table.hand.fold(position)
    return [events.Folded(seat), events.Left(seat)]
