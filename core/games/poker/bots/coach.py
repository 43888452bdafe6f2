"""Hold'em's hints and reviews: `hard`'s view of a decision, from only what that seat knew."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from cardd.core.cards import DECK, card_label
from cardd.core.chance import derive_key
from cardd.core.game import Chance, Event, Verdict
from cardd.core.games.poker.bots import policy, ranges
from cardd.core.games.poker.bots.analysis import (
    History,
    Option,
    PokerSight,
    effective_bet,
    history_of,
    pot_odds,
    pot_of,
)
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, PokerAction, Raise
from cardd.core.games.poker.rules.strength import card_numbers, percent
from cardd.core.kernels.poker import holdem_kernel
from cardd.protocol.scene import Line

_TRIALS, _DRAWS = 20_000, 10
# A move that `hard` makes more rarely is not advised. One made more often is no mistake.
_RARE, _OFTEN = 0.05, 0.2
# Raises that differ by no more than this share of the pot are judged as one.
_SAME_RAISE = 0.08
# A cost is within the judge's own error if under this share of the pot, solved and unsolved.
_SOLVED_ERROR, _ROUGH_ERROR = 0.02, 0.05
# With more betting to come: how much of its equity a weak hand may lose to each player yet to
# speak, and twice over to later rounds, and the most that those rounds may multiply it by.
_LOST_TO_A_PLAYER, _IMPLIED_ODDS = 0.25, 1.25

_Decision = events.Folded | events.Checked | events.Called | events.Raised


def hint(sight: PokerSight) -> list[Line]:
    view = sight.view
    if view.to_move is None:
        return [Line("Hint: this choice is no bet, so take whichever you like.", "good")]
    history, seat, hole = history_of(sight.events), view.me.seat, card_numbers(view.cards)
    mix: Mapping[PokerAction, float] = policy.mix(policy.options(history, seat), hole)
    if not mix:
        chances = (Chance(derive_key("hint", draw)) for draw in range(_DRAWS))
        mix = Counter(ranges.decide(sight, history, chance) for chance in chances)
    mix = {move: odds for move, odds in mix.items() if odds >= _RARE * sum(mix.values())}
    advice = [
        _words(history, seat, move) + f" {odds / sum(mix.values()):.0%}" * (len(mix) > 1)
        for move, odds in sorted(mix.items(), key=lambda item: -item[1])
    ]
    facts = f"Your equity is {percent(_equity(history, seat, hole))} against their likely hands."
    if view.to_call:
        facts += f" Pot odds: a call needs {percent(pot_odds(view))}."
    return [Line(f"Hint: {', '.join(advice)}.", "good"), Line(facts, "quiet")]


def review(told: Sequence[Event]) -> Iterator[Verdict]:
    """A verdict on each decision of a seat whose cards the reader has seen."""
    starts = [index for index, event in enumerate(told) if event.opens_deal]
    for first, end in pairwise([*starts, len(told)]):
        holes = {
            event.seat: card_numbers(event.cards)
            for event in told[first:end]
            if isinstance(event, events.Dealt | events.TurnedUp | events.Showed)
        }
        for index, event in enumerate(told[first:end], first):
            if not isinstance(event, _Decision) or event.seat not in holes:
                continue
            # The fold of one who leaves is no decision.
            if events.Left(event.seat) not in told[index + 1 : index + 2]:
                yield _judge(index, told[first:index], event, holes[event.seat])


def _judge(index: int, before: Sequence[Event], event: _Decision, hole: bytes) -> Verdict:
    history, seat = history_of(before), event.seat
    made = FOLD if isinstance(event, events.Folded) else history.call(seat)
    bet = None
    if isinstance(event, events.Raised):
        made, bet = Raise(event.to), history_of([*before, event]).actions[-1]
    options = policy.options(history, seat, bet)
    solved = _solved_cost(history, seat, hole, made, options)
    best, cost = solved or _rough_cost(history, seat, hole, made)
    cards = " ".join(card_label(DECK[card]) for card in sorted(hole, reverse=True))
    words = f"{_words(history, seat, made)} with {cards}"
    if cost <= 0 or policy.mix(options, hole).get(made, 0) > _OFTEN:
        return Verdict(index, seat, words, "", 0)
    return Verdict(index, seat, words, best, cost / history.start.blinds[1])


def _solved_cost(
    history: History, seat: int, hole: bytes, made: PokerAction, options: Sequence[Option]
) -> tuple[str, float] | None:
    """The best move and the chips that `made` gave up, if a solver has valued it."""
    holding, pot = holdem_kernel.holding(hole), pot_of(history.hand)
    values = {option.action: option.values[holding] for option in options if option.values}
    if isinstance(made, Raise):
        most = effective_bet(history.hand, history.position(seat))
        to = min(made.to, most)
        gaps = {move: abs(min(move.to, most) - to) for move in values if isinstance(move, Raise)}
        if near := [move for move, gap in gaps.items() if gap <= _SAME_RAISE * (pot + 2 * to)]:
            made = min(near, key=gaps.__getitem__)
    if made not in values:
        return None
    best = max(values, key=values.__getitem__)
    cost = values[best] - values[made]
    return _words(history, seat, best), cost * (cost > _SOLVED_ERROR * pot)


def _rough_cost(history: History, seat: int, hole: bytes, made: PokerAction) -> tuple[str, float]:
    """The same for a fold or call, by equity and pot odds. The player has the benefit of doubt."""
    if made not in (FOLD, CALL):
        return "", 0
    hand, position = history.hand, history.position(seat)
    share, price = _equity(history, seat, hole), hand.to_call(position)
    is_final = len(history.board) == 5 or hand.price >= effective_bet(hand, position)
    if made == FOLD:
        waiting = len(hand.live) - 1 - len(_contenders(history, seat))
        share *= (1 - (1 - share) * _LOST_TO_A_PLAYER) ** (waiting + 2 * (not is_final))
    elif not is_final:
        share *= _IMPLIED_ODDS
    pot = hand.dead + price + sum(min(paid, hand.paid[position] + price) for paid in hand.paid)
    gain = share * pot - price
    best, cost = ("stay in", gain) if made == FOLD else ("fold", -gain)
    return best, cost * (cost > _ROUGH_ERROR * pot)


def _contenders(history: History, seat: int) -> list[int]:
    """The rivals to reckon with. Before the flop, most who have yet to speak will fold."""
    hand, seats = history.hand, history.start.seats
    rivals = [player for player in hand.live if seats[player] != seat]
    inside = [p for p in rivals if history.board or hand.has_acted(p) or not hand.stacks[p]]
    return [seats[player] for player in inside or [max(rivals, key=hand.bets.__getitem__)]]


def _equity(history: History, seat: int, hole: bytes) -> float:
    known = policy.rival_ranges(history, seat)
    rivals = [(known[rival], 0) for rival in _contenders(history, seat)]
    return holdem_kernel.share(hole, history.board, rivals, _TRIALS, 0)


def _words(history: History, seat: int, action: PokerAction) -> str:
    hand, position = history.hand, history.position(seat)
    if not isinstance(action, Raise):
        return {FOLD: "fold", CHECK: "check"}.get(action, f"call {hand.to_call(position):,}")
    if action.to == hand.bets[position] + hand.stacks[position]:
        return "all in"
    return f"raise to {action.to:,}" if hand.price else f"bet {action.to:,}"
