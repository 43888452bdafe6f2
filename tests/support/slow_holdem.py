"""Poker's chips worked out from a hand's events, one chip at a time, without the engine."""

from collections import Counter
from itertools import combinations

from cardd.core.cards import DECK
from cardd.core.games.poker.rules import events
from support.slow_poker import strength_of_five


def finishing_stacks(hand_events):
    """By seat, from all the events of one finished hand, starting with `HandStarted`."""
    start = hand_events[0]
    stacks = dict(zip(start.seats, start.stacks, strict=True))
    paid, dead, holes, boards, live = Counter(), 0, {}, [[]], list(start.seats)
    for event in hand_events:
        match event:
            case events.Posted(kind="ante") if start.big_blind_ante:
                stacks[event.seat] -= event.amount
                dead += event.amount
            case events.Posted() | events.Called() | events.Raised():
                stacks[event.seat] -= event.amount
                paid[event.seat] += event.amount
            case events.Dealt():
                holes[event.seat] = list(event.cards)
            case events.BoardDealt():
                if event.run == 1 and len(boards) == 1:
                    boards.append(boards[0][:])
                boards[event.run == 2] += event.cards
            case events.Folded():
                live.remove(event.seat)

    # Everyone's first chip makes a layer, everyone's second the next, and so on.
    pots = Counter({tuple(live): dead})
    for layer in range(1, max(paid.values(), default=0) + 1):
        payers = [seat for seat in start.seats if paid[seat] >= layer]
        contenders = tuple(seat for seat in payers if seat in live)
        if len(payers) > 1 and contenders:
            pots[contenders] += len(payers)
        else:
            for seat in payers:
                stacks[seat] += 1

    for run, board in enumerate(boards):
        worth = {seat: len(live) > 1 and _strength(holes[seat], board) for seat in live}
        for contenders, amount in pots.items():
            best = max(worth[seat] for seat in contenders)
            winners = [seat for seat in contenders if worth[seat] == best]
            for chip, _ in enumerate(range(run, amount, len(boards))):
                stacks[winners[chip % len(winners)]] += 1
    return stacks


def _strength(hole, board):
    fives = combinations(hole + board, 5)
    allowed = (five for five in fives if len(hole) == 2 or len(set(five) & set(hole)) == 2)
    return max(strength_of_five([DECK.index(card) for card in five]) for five in allowed)


def unpaid_hands(history):
    """Each (hand, seat) dealt to one whom the big blind passed while away, and who has not paid.

    When all who are dealt in owe it, two cannot both be the big blind: one may be the small.
    """
    hands = []
    for event, _ in history:
        if isinstance(event, events.HandStarted):
            hands.append((event, Counter()))
        elif isinstance(event, events.Posted):
            hands[-1][1][event.seat, event.kind == "ante"] += event.amount
    size = 1 + max(seat for start, _ in hands for seat in start.seats)
    unpaid, owing, last = [], set(), None
    for start, paid in hands:
        everyone_owes = len(start.seats) == 2 and owing >= set(start.seats)
        for seat, stack in zip(start.seats, start.stacks, strict=True):
            if paid[seat, False] == min(start.blinds[1], stack - paid[seat, True]):
                owing.discard(seat)
            elif seat in owing and not everyone_owes:
                unpaid.append((start.number, seat))
        big = start.seats[len(start.seats) > 2]
        if last:
            lap = [(last[1] + step) % size for step in range(1, size + 1)]
            # Players who return behind the big blind can hold it back. It then passes nobody.
            held_back = len(start.seats) > 2 and lap.index(big) > lap.index(last[0])
            if not held_back:
                owing |= set(lap[: lap.index(big)]) - set(start.seats)
        last = start.button, big
    return unpaid
