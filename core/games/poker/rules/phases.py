"""The course of a game, with one function for each phase.

Each does what its phase does without a player's decision, and says whether the table moved on.
"""

from collections.abc import Callable, Sequence
from itertools import product

from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.core.game import EVERYONE, Chance, Lineup, Step, Told, only
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.betting import Hand, Payout
from cardd.core.games.poker.rules.options import Options, Variant
from cardd.core.games.poker.rules.state import (
    Deal,
    Missed,
    Phase,
    Player,
    State,
    pots_of,
)
from cardd.core.games.poker.rules.strength import best_five, strength
from cardd.core.handeval import describe

_STREETS: dict[events.Street, slice] = {
    "flop": slice(0, 3),
    "turn": slice(3, 4),
    "river": slice(4, 5),
}


def empty_table(
    variant: Variant, version: int, options: Options, players: Sequence[Player]
) -> State:
    """The state before any hand, with the button on the last seat."""
    size = len(players)
    deal = Deal(tuple(range(size)), ((),) * size, ())
    hand = Hand([0] * size, [0] * size, [0] * size, [0] * size, (), 0, 0)
    return State(
        options, tuple(players), deal, hand, Phase.WAITING, 0, version=version, variant=variant
    )


def start(
    variant: Variant, version: int, options: Options, seats: int, chance: Chance
) -> Step[State]:
    """The state with the first hand dealt, unless the players have to buy in first."""
    told: list[Told] = []
    state = empty_table(variant, version, options, [new_player(options)] * seats)
    order = _clockwise_after(chance.below(seats), range(seats))
    if options.buy_in:
        state.deal = replace(state.deal, seats=tuple(order))
    else:
        deal_hand(state, order, chance, told)
    return advance(state, chance, told)


def new_player(options: Options) -> Player:
    stack = 0 if options.buy_in else options.stack
    return Player(stack, stack)


def deal_lineup(
    variant: Variant,
    version: int,
    options: Options,
    last: State | None,
    lineup: Lineup,
    chance: Chance,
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
    state = empty_table(variant, version, options, players)
    state.freezeout, state.hand_number = True, last.hand_number if last else 0
    deal_hand(state, lineup.seats, chance, told, lineup.dead_small_blind and len(lineup.seats) > 2)
    return advance(state, chance, told)


def advance(state: State, chance: Chance, told: list[Told]) -> Step[State]:
    """Plays on in place, until someone has to decide or the game is over."""
    while not state.asked and _PHASES[state.phase](state, chance, told):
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
    if 0 < options.hands == state.hand_number or (len(with_chips) < 2 and not options.is_cash_game):
        end_game(state, told)
        return False
    seats = [seat for seat in with_chips if players[seat].presence == "sitting_in"]
    if len(seats) < 2 or state.awaited():
        return False

    order, passed = _next_order(state, seats)
    deal_hand(state, order, chance, told)
    if state.version > 1:
        _note_missed(state, passed)
    return True


def _preflop(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "flop", told)


def _flop(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "turn", told)


def _turn(state: State, chance: Chance, told: list[Told]) -> bool:
    return state.hand.actor is None and _next_street(state, "river", told)


def _river(state: State, chance: Chance, told: list[Told]) -> bool:
    if state.hand.actor is not None:
        return False
    _close_round(state, told)
    state.phase = Phase.SHOWDOWN
    return True


def _showdown(state: State, chance: Chance, told: list[Told]) -> bool:
    """Settles the hand. A player who is left alone in it shows nothing."""
    deal, hand = state.deal, state.hand
    boards = {0: deal.board}
    if state.twice_from is not None:
        boards = {1: deal.board, 2: state.second_board}
        for street, places in _STREETS.items():
            if places.start >= state.twice_from:
                told.append(Told(events.BoardDealt(street, boards[2][places], 2), EVERYONE))
    runs = {run: _show_hands(state, board, run, told) for run, board in boards.items()}

    # With a dead small blind and no caller there is no pot, but the hand still has its winner.
    payouts = hand.settle(*runs.values()) or [Payout(list(hand.live), [0])]
    pots = len(payouts) // len(runs)
    for (run, pot), (winners, shares) in zip(product(runs, range(pots)), payouts, strict=True):
        seats, best = tuple([deal.seats[position] for position in winners]), runs[run][winners[0]]
        won = events.Won(pot, pots, seats, tuple(shares), describe(best) if best else None, run)
        state.wins += (won,)
        told.append(Told(won, EVERYONE))

    stacks = dict(zip(deal.seats, hand.stacks, strict=True))
    players = []
    for seat, player in enumerate(state.players):
        stack, busted = stacks.get(seat, player.stack), player.busted
        # One who would have been blinded away by now takes their place as if they had been.
        if player.stack and stack <= player.dodged and not busted[0]:
            busted = state.hand_number, player.stack - player.dodged
        players.append(replace(player, stack=stack, ready=False, posts=False, busted=busted))
    state.players = tuple(players)
    state.phase = Phase.WAITING
    for seat, player in enumerate(players):
        if player.top_up_to:
            told += [Told(event, EVERYONE) for event in top_up(state, seat, player.top_up_to)]
    return True


def top_up(state: State, seat: int, to: int) -> list[events.PokerEvent]:
    """Fills the stack of a seat that is in no hand, unless it has that much."""
    player = state.players[seat]
    amount = max(0, to - player.stack)
    stack, bought = player.stack + amount, player.bought + amount
    state.set_player(seat, replace(player, stack=stack, bought=bought, top_up_to=0))
    return [events.ToppedUp(seat, amount)] if amount else []


def _show_hands(state: State, board: events.Cards, run: int, told: list[Told]) -> dict[int, int]:
    """Shows or mucks each live hand, and gives their strengths on one board."""
    deal, hand = state.deal, state.hand
    if len(hand.live) == 1:
        return {hand.live[0]: 0}
    strengths = {position: strength(deal.holes[position], board) for position in hand.live}
    state.hands_up = not (state.options.muck and hand.can_bet_on())
    order = hand.live if state.hands_up else _clockwise_after(state.raiser - 1, hand.live)
    # Whoever has chips left plays for every pot, so only a hand that does too can beat them out.
    last_pot, to_beat = () if state.hands_up else hand.pots()[-1].contenders, 0
    for position in order:
        seat, hole = deal.seats[position], deal.holes[position]
        if hand.stacks[position] and strengths[position] < to_beat:
            told.append(Told(events.Mucked(seat), EVERYONE))
            continue
        if position in last_pot:
            to_beat = max(to_beat, strengths[position])
        showed = events.Showed(
            seat, hole, describe(strengths[position]), best_five(hole, board), run
        )
        state.shown += (showed,)
        told.append(Told(showed, EVERYONE))
    return strengths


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
    deal, options = state.deal, state.options
    for seat, player in enumerate(state.players):
        missed: Missed
        dodged = player.dodged
        if seat not in deal.seats:
            owes = player.owes_blind or seat in passed
            missed = "big_blind" if owes else "hands"
            if player.presence != "sitting_in" and not options.is_cash_game:
                dodged += sum(options.blinds_in(state.hand_number)) * (seat in passed)
                dodged += options.ante * (seat in passed or not options.big_blind_ante)
        else:
            owes = player.owes_blind and not player.posts and seat != deal.big_blind
            missed = "big_blind" if owes else "nothing"
        may_play = player.stack or (options.is_cash_game and player.bought)
        if may_play and (missed != player.missed or dodged != player.dodged):
            state.set_player(seat, replace(player, missed=missed, dodged=dodged))


def deal_hand(
    state: State,
    order: Sequence[int],
    chance: Chance,
    told: list[Told],
    dead_small_blind: bool = False,
) -> None:
    """Posts the forced bets, and deals to the seats in `order`, from the button's left."""
    state.hand_number += 1
    options, seats, each = state.options, tuple(order), state.variant.hole_cards
    stacks = tuple([state.players[seat].stack for seat in seats])
    terms = options.blinds_in(state.hand_number), options.ante, options.big_blind_ante
    start = events.HandStarted(
        state.hand_number, seats[-1], seats, stacks, *terms, dead_small_blind
    )
    posted = _post(state, start)
    told += [Told(event, EVERYONE) for event in (start, *posted)]

    held = each * len(seats)
    cards = tuple(chance.sample(DECK, held + 5 + 5 * options.run_twice))
    holes = tuple([cards[at : at + each] for at in range(0, held, each)])
    straddler = posted[-1].seat if posted[-1].kind == "straddle" else None
    state.deal = Deal(
        seats, holes, cards[held : held + 5], dead_small_blind, straddler, cards[held + 5 :]
    )
    for seat, hole in zip(seats, holes, strict=True):
        told.append(Told(events.Dealt(seat, hole), only(seat)))
    state.phase, state.turned, state.hands_up = Phase.PREFLOP, 0, False
    state.raiser, state.run_out, state.twice_from = 0, 0, None
    state.shown = state.wins = state.revealed = ()


def _post(state: State, start: events.HandStarted) -> list[events.Posted]:
    """Begins the betting with the antes, the blinds, any that were missed, and last a straddle."""
    players, seats, stacks, size = state.players, start.seats, start.stacks, len(start.seats)
    (small, big), stake = start.blind_positions, start.blinds[1]
    blinds = [0] * size
    blinds[big] = stake
    if small is not None:
        blinds[small] = start.blinds[0]
    antes = [0 if start.big_blind_ante else start.ante] * size
    if start.big_blind_ante:
        # A stack too short for both pays the blind first, since a dead ante can win nothing.
        antes[big] = min(start.ante, max(0, stacks[big] - stake))
    third = big + 1
    straddles = (
        size > 2 and players[seats[third]].straddles and stacks[third] - antes[third] > 2 * stake
    )
    if straddles:
        blinds[third] = 2 * stake
        state.set_player(seats[third], replace(players[seats[third]], straddles=False))
    posts = [
        (p, stake) for p, seat in enumerate(seats) if players[seat].posts and blinds[p] < stake
    ]
    state.hand = hand = Hand.begin(
        stacks, antes, blinds, stake, start.big_blind_ante, posts, state.variant.pot_limit
    )

    posted = []
    for seat, stack, ante in zip(seats, stacks, antes, strict=True):
        if ante:
            posted.append(events.Posted(seat, "ante", min(ante, stack), ante >= stack))
    for position in (small, big):
        if position is not None and (amount := min(hand.bets[position], blinds[position])):
            all_in = not hand.stacks[position] and amount == hand.bets[position]
            kind: events.ForcedBet = "big_blind" if position == big else "small_blind"
            posted.append(events.Posted(seats[position], kind, amount, all_in))
    for position, _ in posts:
        if (amount := hand.bets[position] - blinds[position]) > 0:
            all_in = not hand.stacks[position]
            posted.append(events.Posted(seats[position], "missed_blind", amount, all_in))
    if straddles:
        posted.append(events.Posted(seats[third], "straddle", 2 * stake, False))
    return posted


def _close_round(state: State, told: list[Told]) -> None:
    for position, amount in state.hand.close_round():
        told.append(Told(events.Returned(state.deal.seats[position], amount), EVERYONE))


def _run_out(state: State, told: list[Told]) -> bool:
    """Tells that a street comes with no betting, or stops at the question of running it twice."""
    deal = state.deal
    if state.run_out:
        # Nobody decides between the streets, so the last one was told just now.
        last = next(one.event for one in reversed(told) if isinstance(one.event, events.RunOut))
        hands, pots = last.hands, last.pots
    else:
        hands = tuple([events.TurnedUp(deal.seats[p], deal.holes[p]) for p in state.hand.live])
        pots = pots_of(state)
    if not state.hands_up:
        state.hands_up = True
        told += [Told(turned_up, EVERYONE) for turned_up in hands]
        if state.options.run_twice:
            state.asked = tuple([turned_up.seat for turned_up in hands])
            return False
    state.run_out += 1
    told.append(Told(events.RunOut(hands, deal.board[: state.turned], pots), EVERYONE))
    return True


def _next_street(state: State, street: events.Street, told: list[Told]) -> bool:
    deal, hand = state.deal, state.hand
    _close_round(state, told)
    if len(hand.live) == 1:
        state.phase = Phase.SHOWDOWN
        return True
    if hand.can_bet_on():
        hand.open_round()
    elif not _run_out(state, told):
        return False
    places, run = _STREETS[street], int(state.twice_from is not None)
    told.append(Told(events.BoardDealt(street, deal.board[places], run), EVERYONE))
    state.phase, state.turned = Phase(street), places.stop
    return True
