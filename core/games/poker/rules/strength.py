"""What hands are worth: strength and name, chances when all in, and a contest's score."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations

from cardd.core.cards import DECK
from cardd.core.equity import equity
from cardd.core.game import Event
from cardd.core.games.poker.rules import events
from cardd.core.handeval import describe, evaluate, evaluate_omaha
from cardd.core.kernels.poker.equity_kernel import HoldemDealer, OmahaDealer

CARD_NUMBERS = {card: number for number, card in enumerate(DECK)}

_RANK_WORDS = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)
_ACE, _FIVE = 12, 3
_describe = cache(describe)


def card_numbers(cards: Sequence[str]) -> bytes:
    """Cards as the compiled evaluator takes them."""
    return bytes(map(CARD_NUMBERS.__getitem__, cards))


def strength(hole: events.Cards, board: events.Cards) -> int:
    """The value of the best hand with a board of three to five cards. Higher wins."""
    if len(hole) == 4:
        return evaluate_omaha(card_numbers(hole), card_numbers(board))
    return evaluate(card_numbers(hole + board))


def hand_name(hole: events.Cards, board: events.Cards) -> str:
    """The name of the best hand so far."""
    if board:
        return _describe(strength(hole, board))
    if len(hole) == 4:
        ranks = [card[0] for card in hole]
        best = sorted(hole, key=lambda card: (ranks.count(card[0]) > 1, CARD_NUMBERS[card]))
        hole = tuple(best[-2:])
    return _name_of_two(hole[0][0] + hole[1][0])


@cache
def _name_of_two(ranks: str) -> str:
    low, high = sorted(CARD_NUMBERS[rank + "c"] // 4 for rank in ranks)
    word = _RANK_WORDS[high]
    if low < high:
        return f"High card, {word}"
    return f"One pair, {word}{'es' if word == 'six' else 's'}"


def best_five(hole: events.Cards, board: events.Cards) -> events.Cards:
    """The five that make the hand, in the order that they count: sets first, then high to low."""
    own, shared, best = card_numbers(hole), card_numbers(board), strength(hole, board)
    fives: Iterator[tuple[int, ...]] = combinations(own + shared, 5)
    if len(hole) == 4:
        fives = (two + three for two in combinations(own, 2) for three in combinations(shared, 3))
    five = next(five for five in fives if evaluate(five) == best)
    ranks = [number // 4 for number in five]
    ordered = sorted(five, key=lambda number: (ranks.count(number // 4), number), reverse=True)
    if len(set(ranks)) == 5 and (ordered[0] // 4, ordered[1] // 4) == (_ACE, _FIVE):
        ordered.append(ordered.pop(0))
    return tuple([DECK[number] for number in ordered])


@lru_cache(maxsize=4096)
def pot_chances(run_out: events.RunOut) -> tuple[Mapping[int, float], ...]:
    """For each pot, the exact share that each of its seats can expect, by the cards shown."""
    pots = run_out.pots
    # Each pot's seats are among those of the one before. So in this order they lead the list.
    hands = sorted(run_out.hands, key=lambda hand: -sum([hand.seat in pot.seats for pot in pots]))
    place = {hand.seat: index for index, hand in enumerate(hands)}
    kind = OmahaDealer if len(hands[0].cards) == 4 else HoldemDealer
    dealer = kind([card_numbers(hand.cards) for hand in hands], card_numbers(run_out.board), b"")
    by_pot = zip(pots, dealer.pot_shares([len(pot.seats) for pot in pots]), strict=True)
    return tuple([{seat: shares[place[seat]] for seat in pot.seats} for pot, shares in by_pot])


def side_chance(run_out: events.RunOut, seat: int) -> float | None:
    """A seat's share of the chips in the side pots that it plays for, if there are any."""
    sides = list(zip(run_out.pots, pot_chances(run_out), strict=True))[1:]
    own = [(pot.amount, shares[seat]) for pot, shares in sides if seat in shares]
    chips = sum(amount for amount, _ in own)
    return sum(amount * share for amount, share in own) / chips if chips else None


def percent(share: float) -> str:
    """A share as text. Only what is certain reads 0% or 100%."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def big_blinds_won(big_blind: int, net_chips: Sequence[int], told: Sequence[Event]) -> list[float]:
    """A hand's scores in a contest, with the luck of an all-in's last cards taken out.

    Once no more betting is possible, each pot counts by its contenders' chances of it.
    """
    chips: list[float] = list(net_chips)
    if any(isinstance(event, events.TurnedUp) for event in told):
        for seat, luck in _luck(told).items():
            chips[seat] -= luck
    return [amount / big_blind for amount in chips]


def _luck(told: Sequence[Event]) -> dict[int, float]:
    """The chips that each open hand won, less those that it could expect."""
    holes: dict[int, str] = {}
    paid: Counter[int] = Counter()
    luck: dict[int, float] = {}
    board, dead_antes = "", False
    for event in told:
        match event:
            case events.HandStarted():
                dead_antes = event.big_blind_ante
            case events.Dealt():
                holes[event.seat] = "".join(event.cards)
            case events.Posted(kind="ante") if dead_antes:
                pass
            case events.Posted() | events.Called() | events.Raised():
                paid[event.seat] += event.amount
            case events.Returned():
                paid[event.seat] -= event.amount
            case events.TurnedUp():
                luck[event.seat] = 0
            case events.BoardDealt() if not luck:
                board += "".join(event.cards)
            case events.Won():
                # Each amount at which a hand is all in closes one pot.
                level = sorted({paid[seat] for seat in luck})[event.pot]
                contenders = [seat for seat in luck if paid[seat] >= level]
                for seat, share in zip(contenders, _shares(contenders, holes, board), strict=True):
                    luck[seat] -= share * sum(event.shares)
                for seat, amount in zip(event.seats, event.shares, strict=True):
                    luck[seat] += amount
    return luck


def _shares(contenders: list[int], holes: dict[int, str], board: str) -> Sequence[float]:
    """Each contender's equity. The others' cards, folded or not, cannot come on the board."""
    if len(contenders) == 1:
        return [1]
    dead = "".join(cards for seat, cards in holes.items() if seat not in contenders)
    return _equity(tuple(holes[seat] for seat in contenders), board, dead)


@lru_cache(maxsize=4096)
def _equity(hands: tuple[str, ...], board: str, dead: str) -> Sequence[float]:
    """Cached, since every table of a contest plays the same deals."""
    return equity(hands, board, dead, threads=1).equity
