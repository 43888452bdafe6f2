"""The hard bot where nothing is solved: it reads ranges from the bets, and plays against them."""

from array import array
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple, Self

from cardd.core.game import Chance
from cardd.core.games.poker.bots.analysis import (
    ALL_IN,
    HOLDINGS,
    History,
    PastAction,
    PokerSight,
    call_if,
    pot_odds,
    raise_by,
    rivals_of,
)
from cardd.core.games.poker.rules.moves import CHECK, PokerAction
from cardd.core.games.poker.rules.strength import card_numbers
from cardd.core.kernels.poker import holdem_kernel

# By the cards on the board, the ways to complete it over which holdings are ranked.
_SAMPLES = {0: 3000, 3: 60, 4: 30, 5: 1}
# How many players bet with no regard to their cards, and how often they make any one kind of move.
_CARELESS, _CARELESS_ODDS = 0.03, 0.45
# A bet under this share of the pot is a token, and rare from those who mind their cards.
_TOKEN, _TOKEN_ODDS = 0.3, 0.15


class Likelihood(NamedTuple):
    """A move's chance: `best` from the best `share` of a range, and `rest` from the others."""

    share: float
    best: float
    rest: float


class Read(NamedTuple):
    """The range of a player who minds their cards, and the chance that this one does not."""

    weights: "array[float]"
    careless: float

    def after(self, board: bytes, likelihood: Likelihood) -> Self:
        """The read after a move, by Bayes' rule. Moves that few hands make suggest carelessness."""
        weights, odds = holdem_kernel.narrow(self.weights, best_first(board), *likelihood)
        careless = self.careless * _CARELESS_ODDS
        return type(self)(weights, careless / (careless + (1 - self.careless) * odds))

    def blended(self) -> "array[float]":
        """One range for both kinds of player."""
        scale, rest = (1 - self.careless) / sum(self.weights), self.careless / HOLDINGS
        return array("f", [scale * weight + rest for weight in self.weights])


ANY_CARDS = array("f", [1]) * HOLDINGS
UNKNOWN = Read(ANY_CARDS, _CARELESS)


def best_first(board: bytes) -> "array[int]":
    """The holdings that the board allows, the most promising first."""
    return _order(board) if board else _starting_order()


@lru_cache(maxsize=256)
def _order(board: bytes) -> "array[int]":
    return holdem_kernel.best_first(board, _SAMPLES[len(board)])


@lru_cache(maxsize=1)
def _starting_order() -> "array[int]":
    """The order before the flop, cached apart since it is too dear to be pushed out by boards."""
    return _order(b"")


def opening_share(history: History, seat: int) -> float:
    """The best hands, as a share of all, that are worth the first raise from a seat."""
    behind = history.behind(seat)
    if len(history.start.seats) == 2:
        return 0.75 if behind else 0.3
    return 0.85 / max(behind, 1.7) if behind else 0.25


def calling(size: float) -> Likelihood:
    """Who calls a bet of that share of the pot: enough hands that a bluff gains nothing."""
    return Likelihood(0.85 / (1 + size), 1, 0.04 / (1 + size))


def read_players(history: History, seats: Collection[int]) -> dict[int, Read]:
    """What the betting so far says of each of these seats' cards."""
    reads = dict.fromkeys(seats, UNKNOWN)
    entered: set[int] = set()
    # `level` is the share of all hands that the latest raise before the flop stands for.
    street, raises, level = 0, 0, 1.0
    for action in history.actions:
        if action.street != street:
            street, raises = action.street, 0
        if action.size and not street:
            level = 0.3 * level if raises else opening_share(history, action.seat)
            level = max(0.015, level / max(1, action.size / 4))
        if action.seat in reads:
            if street or action.seat in entered:
                likelihood = _of_later_move(action, raises)
            else:
                likelihood = _of_first_move(action, raises, level, history.behind(action.seat))
            reads[action.seat] = reads[action.seat].after(action.board, likelihood)
        entered.add(action.seat)
        raises += action.size > 0
    return reads


def tokens_look_careless(history: History, seat: int | None) -> bool:
    """Whether a rival has made token bets, and more likely than not ignores their cards."""
    rivals = {
        action.seat for action in history.actions if action.seat != seat and _is_token(action)
    }
    return any(read.careless > 0.5 for read in read_players(history, rivals).values())


def _of_first_move(action: PastAction, raises: int, level: float, behind: int) -> Likelihood:
    if action.size:
        return Likelihood(level, 1, 0.15 * level)
    if not action.faced:
        return Likelihood(0.2, 0.2, 1)
    if not raises:
        return Likelihood(0.6, 0.6, 0.3 if behind < 2 else 0.05)
    return Likelihood(max(0.05, level * (1 if behind else 1.6)), 0.7, 0.1 * level)


def _of_later_move(action: PastAction, raises: int) -> Likelihood:
    if not action.size:
        size = action.faced / max(1 - 2 * action.faced, 0.1)
        return calling(size) if action.faced else Likelihood(0.3, 0.45, 1)
    share = (
        (0.22 if raises else 0.5) / (1 + min(action.size, 3) * 0.7) / (0.75 + 0.25 * action.rivals)
    )
    odds = _TOKEN_ODDS if _is_token(action) else 1
    return Likelihood(share, odds, odds * share * (0.2 if raises else 0.45) / action.rivals)


def _is_token(action: PastAction) -> bool:
    return 0 < action.size < _TOKEN and not action.all_in


_TRIALS = 1500
# With so few big blinds, the first raise is all in.
_SHORT = 13
# A raise that takes more of the stack than this might as well take it all.
_COMMITTED = 0.45
# The largest first: a bet as a share of the pot, and the share needed against one who calls it.
_VALUE_BETS = ((1.25, 0.74), (0.75, 0.6), (0.5, 0.52))
_VALUE_RAISES = ((1.0, 0.6),)
_VALUE_RERAISES = ((1.0, 0.52),)


def decide(sight: PokerSight, history: History, chance: Chance) -> PokerAction:
    """The move, by position, the rivals' likely ranges, and its equity against them."""
    spot = _Spot(sight, history, chance)
    if not sight.view.board and not sight.view.is_raised:
        return spot.open()
    return spot.raise_for_value() or (spot.answer() if sight.view.to_call else spot.bluff())


class _Spot:
    """One decision. `_stack` is what the bot can still lose, and `_reads` are by seat."""

    def __init__(self, sight: PokerSight, history: History, chance: Chance) -> None:
        view = sight.view
        self._sight, self._view, self._history, self._chance = sight, view, history, chance
        self._hole, self._board = card_numbers(view.cards), card_numbers(view.board)
        self._me, self._rivals = view.me, rivals_of(view)
        deepest = max(rival.stack + rival.bet for rival in self._rivals)
        self._stack = min(self._me.stack, deepest - self._me.bet)
        # Before the flop, most of those who have yet to speak will fold.
        spoken = {action.seat for action in history.actions}
        inside = [r.seat for r in self._rivals if view.board or r.seat in spoken or not r.stack]
        self._reads = read_players(history, inside or [self._rivals[0].seat])
        self._waiting = len(self._rivals) - len(self._reads)
        seats = history.start.seats
        self._is_last = all(seats.index(seat) < seats.index(self._me.seat) for seat in self._reads)

    def open(self) -> PokerAction:
        """The move before the flop, when nobody has raised."""
        view, limpers = self._view, len(self._history.actions)
        place = best_first(b"").index(holdem_kernel.holding(self._hole)) / HOLDINGS
        worthy = opening_share(self._history, self._me.seat) * (1.2 if view.ante else 1)
        if limpers and len(self._history.start.seats) > 2:
            worthy = min(worthy, 0.3) / (1 + 0.3 * limpers)
        if place < worthy and self._stack > view.to_call:
            short = self._stack <= _SHORT * view.blinds[1]
            return raise_by(self._sight, ALL_IN) if short else self._raise(1.0 if limpers else 0.6)
        if self._stack <= view.to_call:
            return self.answer()
        half_in = 2 * view.to_call <= view.blinds[1]
        return call_if(self._sight, place < (0.65 if half_in else 2 * worthy if limpers else 0))

    def raise_for_value(self) -> PokerAction | None:
        """A bet or raise, if the hand is ahead even of those that would call."""
        view = self._view
        if not self._sight.ranges or self._stack <= view.to_call:
            return None
        raises = _VALUE_RAISES if view.board else _VALUE_RERAISES
        for size, needed in raises if view.price else _VALUE_BETS:
            real_size = self._real_size(size)
            # Several rivals seldom all call, but the one who does is the best of them.
            needed = needed ** (0.4 + 0.6 * len(self._reads)) + 0.01 * self._waiting
            if self._share_if_called(real_size) > needed:
                return self._raise(size)
        return None

    def answer(self) -> PokerAction:
        """Calls or folds. A weak hand will often be bet off its share, most of all if first."""
        view, share = self._view, self._share(self._reads.values())
        if len(view.board) < 5 and any(rival.stack for rival in self._rivals):
            room = min(1, (self._stack - view.to_call) / (view.pot + view.to_call))
            share *= 1 - max(0, room) * (1 - share) * (0.2 if self._is_last else 0.38)
        return call_if(self._sight, share > pot_odds(view) + 0.012 * self._waiting)

    def bluff(self) -> PokerAction:
        """A check, or a bluff at few rivals: most often with a draw or after its own raise."""
        reads = self._reads.values()
        if len(reads) > 2 or not all(rival.stack for rival in self._rivals):
            return CHECK
        if self._share(reads) > 0.48 / len(reads) ** 0.5:
            return CHECK
        raisers = [action.seat for action in self._history.actions if action.size]
        has_led = raisers[-1:] == [self._me.seat]
        if raisers and not has_led and not self._is_last:
            odds = 0.1
        else:
            odds = 0.5 if has_led or self._is_last else 0.3
        if len(self._board) < 5 and self._share_if_called(0.6) > 0.28:
            odds *= 1.6
        for read in reads:
            odds *= (1 - read.careless) / len(reads) ** 0.5
        return self._raise(0.6) if self._chance.fraction() < odds else CHECK

    def _real_size(self, size: float) -> float:
        """A raise's share of the pot, once the stacks have had their say."""
        view = self._view
        pot = view.pot + view.to_call
        is_all = view.to_call + size * pot > _COMMITTED * self._stack
        return (self._stack - view.to_call) / pot if is_all else size

    def _raise(self, size: float) -> PokerAction:
        return raise_by(self._sight, size if self._real_size(size) == size else ALL_IN)

    def _share_if_called(self, size: float) -> float:
        reads = self._reads.values()
        return self._share(read.after(self._board, calling(size)) for read in reads)

    def _share(self, reads: Iterable[Read]) -> float:
        seed = self._chance.below(1 << 32)
        return holdem_kernel.share(self._hole, self._board, list(reads), _TRIALS, seed)
