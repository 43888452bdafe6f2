"""The course of a game, with one function for each phase.

Each does what its phase does without a player's decision, and says whether the table moved on.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.core.game import EVERYONE, Chance, Lineup, Step, Told, only
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.betting import Hand, Payout
from cardd.core.games.poker.rules.state import (
    Deal,
    Missed,
    Options,
    Phase,
    Player,
    State,
    pots_of,
)
from cardd.core.games.poker.rules.strength import best_five, strength
from cardd.core.handeval import describe


def start(options: Options, seats: int, version: int, chance: Chance) -> Step[State]:
    """The state with the first hand dealt."""
    told: list[Told] = []
    players = (Player(options.stack, options.stack),) * seats
    order = _clockwise_after(chance.below(seats), range(seats))
    deal, hand = _deal(options, players, order, 1, chance, told)
    return advance(State(options, players, deal, hand, version=version), chance, told)


def deal_lineup(
    options: Options, last: State | None, lineup: Lineup, version: int, chance: Chance
) -> Step[State]:
    """The state with a freezeout's next hand dealt. Nobody has bought in, so a net is a stack."""
    options = Options(
        blinds=lineup.blinds,
        ante=lineup.ante,
        big_blind_ante=options.big_blind_ante,
        verifiable=options.verifiable,
    )
    players = [Player(0, 0, "left")] * max(max(lineup.seats) + 1, len(last.players) if last else 0)
    for seat, stack in zip(lineup.seats, lineup.stacks, strict=True):
        players[seat] = Player(stack, 0)
    told: list[Told] = []
    number = last.hand_number + 1 if last else 1
    dead = lineup.dead_small_blind and len(lineup.seats) > 2
    deal, hand = _deal(options, players, lineup.seats, number, chance, told, dead)
    state = State(
        options, tuple(players), deal, hand, hand_number=number, version=version, freezeout=True
    )
    return advance(state, chance, told)


def advance(state: State, chance: Chance, told: list[Told]) -> Step[State]:
    """Plays on in place, until someone has to decide or the game is over."""
    while _PHASES[state.phase](state, chance, told):
        pass
    return state, told


def end_game(state: State, told: list[Told]) -> None:
    state.phase = Phase.OVER
    told.append(Told(events.GameEnded(), EVERYONE))


def _waiting(state: State, chance: Chance, told: list[Told]) -> bool:
    if state.freezeout:
        return False
    options, players = state.options, state.players
    with_chips = [seat for seat, p in enumerate(players) if p.stack and p.presence != "left"]
    if state.hand_number == options.hands or (len(with_chips) < 2 and not options.rebuy):
        end_game(state, told)
        return False
    seats = [seat for seat in with_chips if players[seat].presence == "sitting_in"]
    if len(seats) < 2 or state.awaited():
        return False

    order, passed = _next_order(state, seats)
    state.hand_number += 1
    state.deal, state.hand = _deal(options, players, order, state.hand_number, chance, told)
    if state.version > 1:
        _note_missed(state, passed)
    state.phase, state.turned, state.hands_up = Phase.PREFLOP, 0, False
    state.shown = state.wins = ()
    return True


def _preflop(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "flop", 3, told)


def _flop(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "turn", 4, told)


def _turn(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "river", 5, told)


def _river(state: State, chance: Chance, told: list[Told]) -> bool:
    if state.hand.actor is not None:
        return False
    _close_round(state, told)
    state.phase = Phase.SHOWDOWN
    return True


def _showdown(state: State, chance: Chance, told: list[Told]) -> bool:
    """Settles the hand. A player who is left alone in it shows nothing."""
    deal, hand = state.deal, state.hand
    strengths = dict.fromkeys(hand.live, 0)
    names: dict[int, str] = {}
    if len(hand.live) > 1:
        state.hands_up = True
        for position in hand.live:
            hole = deal.holes[position]
            strengths[position] = strength(hole + deal.board)
            names[position] = name = describe(strengths[position])
            showed = events.Showed(deal.seats[position], hole, name, best_five(hole + deal.board))
            state.shown += (showed,)
            told.append(Told(showed, EVERYONE))

    # With a dead small blind and no caller there is no pot, but the hand still has its winner.
    payouts = hand.settle(strengths) or [Payout(list(hand.live), [0])]
    for pot, (winners, shares) in enumerate(payouts):
        seats = tuple([deal.seats[position] for position in winners])
        won = events.Won(pot, len(payouts), seats, tuple(shares), names.get(winners[0]))
        state.wins += (won,)
        told.append(Told(won, EVERYONE))

    stacks = dict(zip(deal.seats, hand.stacks, strict=True))
    players = []
    for seat, player in enumerate(state.players):
        stack = stacks.get(seat, player.stack)
        busted = (state.hand_number, player.stack) if player.stack and not stack else player.busted
        players.append(replace(player, stack=stack, ready=False, posts=False, busted=busted))
    state.players = tuple(players)
    state.phase = Phase.WAITING
    return True


def _over(state: State, chance: Chance, told: list[Told]) -> bool:
    return False


_PHASES: dict[Phase, Callable[[State, Chance, list[Told]], bool]] = {
    Phase.WAITING: _waiting,
    Phase.PREFLOP: _preflop,
    Phase.FLOP: _flop,
    Phase.TURN: _turn,
    Phase.RIVER: _river,
    Phase.SHOWDOWN: _showdown,
    Phase.OVER: _over,
}


def _clockwise_after(seat: int, seats: Sequence[int]) -> list[int]:
    return [other for other in seats if other > seat] + [other for other in seats if other <= seat]


def _between(start: int, end: int, seats: int) -> list[int]:
    """The seats that lie clockwise after `start` and before `end`."""
    return [(start + step) % seats for step in range(1, (end - start) % seats)]


def _next_order(state: State, ready: list[int]) -> tuple[list[int], list[int]]:
    """The next hand's seats from the button's left, and the seats that the big blind passes."""
    players, last, size = state.players, state.deal, len(state.players)
    waiting = [seat for seat in ready if players[seat].owes_blind and not players[seat].posts]
    playing = [seat for seat in ready if seat not in waiting]
    if len(playing) < 2:
        # The big blind goes straight to those who wait. If nobody else plays, the second of them
        # takes the small blind, and still owes the big one.
        big, *others = _clockwise_after(last.big_blind, waiting)
        playing = playing or others[:1]
    else:
        order = _clockwise_after(_clockwise_after(last.button, playing)[0], playing)
        if len(order) == 2 and order[0] == last.big_blind:
            order.reverse()
        big = order[events.blind_positions(len(order))[1]]
        if len(order) > 2 and big in _between(last.button, last.big_blind, size):
            return order, []  # Players who came in behind the big blind have set it back.
        passed = _between(last.big_blind, big, size)
        returning = [s for s in passed if s in ready and players[s].missed != "nothing"]
        if not returning:
            return order, passed
        big = returning[0]
    *before, _ = _clockwise_after(big, sorted({*playing, big}))
    order = [big, *before] if len(before) == 1 else [before[-1], big, *before[:-1]]
    return order, _between(last.big_blind, big, size)


def _note_missed(state: State, passed: list[int]) -> None:
    """Once a hand is dealt, notes who is missing it, and who has paid what they owed."""
    deal = state.deal
    for seat, player in enumerate(state.players):
        missed: Missed
        if seat not in deal.seats:
            owes = player.owes_blind or seat in passed
            missed = "big_blind" if owes else "hands"
        else:
            owes = player.owes_blind and not player.posts and seat != deal.big_blind
            missed = "big_blind" if owes else "nothing"
        if missed != player.missed and (player.stack or state.options.rebuy):
            state.set_player(seat, replace(player, missed=missed))


def _deal(
    options: Options,
    players: Sequence[Player],
    order: Sequence[int],
    number: int,
    chance: Chance,
    told: list[Told],
    dead_small_blind: bool = False,
) -> tuple[Deal, Hand]:
    """Posts the forced bets, and deals to the seats in `order`, from the button's left."""
    seats, size = tuple(order), len(order)
    stacks = tuple([players[seat].stack for seat in seats])
    small, big = events.blind_positions(size, dead_small_blind)
    stakes = options.blinds_in(number)
    blinds = [0] * size
    blinds[big] = stakes[1]
    if small is not None:
        blinds[small] = stakes[0]
    antes = [0 if options.big_blind_ante else options.ante] * size
    if options.big_blind_ante:
        # A stack too short for both pays the blind first, since a dead ante can win nothing.
        antes[big] = min(options.ante, max(0, stacks[big] - stakes[1]))
    posts = [(position, stakes[1]) for position, seat in enumerate(seats) if players[seat].posts]
    hand = Hand.begin(stacks, antes, blinds, stakes[1], options.big_blind_ante, posts)
    cards = tuple(chance.sample(DECK, 2 * size + 5))
    holes = tuple([cards[at : at + 2] for at in range(0, 2 * size, 2)])
    deal = Deal(seats, holes, cards[-5:], dead_small_blind)

    terms = stakes, options.ante, options.big_blind_ante, dead_small_blind
    happened: list[events.PokerEvent] = [
        events.HandStarted(number, deal.button, seats, stacks, *terms)
    ]
    for seat, stack, ante in zip(seats, stacks, antes, strict=True):
        if ante:
            happened.append(events.Posted(seat, "ante", min(ante, stack), ante >= stack))
    for position in (small, big):
        if position is not None and (amount := min(hand.bets[position], blinds[position])):
            all_in = not hand.stacks[position] and amount == hand.bets[position]
            kind: events.ForcedBet = "big_blind" if position == big else "small_blind"
            happened.append(events.Posted(seats[position], kind, amount, all_in))
    for position, _ in posts:
        if (amount := hand.bets[position] - blinds[position]) > 0:
            all_in = not hand.stacks[position]
            happened.append(events.Posted(seats[position], "missed_blind", amount, all_in))
    told += [Told(event, EVERYONE) for event in happened]
    for seat, hole in zip(seats, deal.holes, strict=True):
        told.append(Told(events.Dealt(seat, hole), only(seat)))
    return deal, hand


def _close_round(state: State, told: list[Told]) -> None:
    for position, amount in state.hand.close_round():
        told.append(Told(events.Returned(state.deal.seats[position], amount), EVERYONE))


def _run_out(state: State, told: list[Told]) -> None:
    """Turns the hands up, if they are not yet, and tells that a street comes with no betting."""
    deal = state.deal
    if state.hands_up:
        # Nobody decides between the streets, so the last one was told just now.
        last = next(one.event for one in reversed(told) if isinstance(one.event, events.RunOut))
        hands, pots = last.hands, last.pots
    else:
        state.hands_up = True
        hands = tuple([events.TurnedUp(deal.seats[p], deal.holes[p]) for p in state.hand.live])
        pots = pots_of(state)
        told += [Told(turned_up, EVERYONE) for turned_up in hands]
    told.append(Told(events.RunOut(hands, deal.board[: state.turned], pots), EVERYONE))


def _next_street(state: State, street: events.Street, turned: int, told: list[Told]) -> bool:
    deal, hand = state.deal, state.hand
    _close_round(state, told)
    if len(hand.live) == 1:
        state.phase = Phase.SHOWDOWN
        return True
    if hand.can_bet_on():
        hand.open_round()
    else:
        _run_out(state, told)
    told.append(Told(events.BoardDealt(street, deal.board[state.turned : turned]), EVERYONE))
    state.phase, state.turned = Phase(street), turned
    return True
