"""Each player's share of a pot, for hold'em hands or ranges, or for Omaha hands."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil, comb, inf, prod, sqrt
from operator import index

from cardd.core.cards import DECK
from cardd.core.cores import usable_cores
from cardd.core.handeval import parse_cards
from cardd.core.kernels.poker.equity_kernel import HoldemDealer, OmahaDealer
from cardd.core.kernels.poker.ranges import parse_omaha, parse_range, without_brackets
from cardd.protocol.text import quote

NO_DEAL = "found no way to deal these ranges together: they need the same cards"

# By the number of board cards to come: the multisets of their ranks, and about how many boards
# one pattern of a suit corrects.
_RANK_BOARDS = (1, 13, 91, 455, 1820, 6175)
_FLUSH_BOARDS = (8, 20, 80, 400, 2000, 8000)
_SURELY_SMALL = 10**8
_RARE_FIT = 1e-3
_OMAHA_BOARD_SECONDS = (1e-7, 4e-7, 2e-6, 1e-5, 6e-5, 3e-4)


class Spot(ABC):
    """A question of equity, checked, with what it would cost to answer.

    `order` holds the players as the dealer has them, and `fit` how often free picks from their
    ranges share no card. Times are rough CPU seconds, from counts alone, so that they are the same
    everywhere.
    """

    dealer: HoldemDealer | OmahaDealer
    order: Sequence[int]
    fit = 1.0

    def __init__(self, hands: Sequence[bytes], size: int, board: str, dead: str) -> None:
        """Those of `hands` that have `size` cards are known."""
        self.board, self.dead = _read_cards(board, "board"), _read_cards(dead, "dead cards")
        self.players = len(hands)
        if len(self.board) > 5:
            raise ValueError(f"a board has at most 5 cards, not {len(self.board)}")
        if len(self.dead) > (spare := 47 - size * self.players):
            raise ValueError(f"{self.players} players leave {spare} cards that can be dead")
        known = b"".join([self.board, self.dead, *[cards for cards in hands if len(cards) == size]])
        if len(set(known)) < len(known):
            twice = next(card for card in known if known.count(card) > 1)
            raise ValueError(f"{DECK[twice]} cannot be in two places")
        self.unknown = 52 - len(known)

    @abstractmethod
    def exact_seconds(self) -> float: ...

    @abstractmethod
    def trial_seconds(self) -> float: ...

    def better_counted(self, trials: int) -> bool:
        """Whether so few picks fit that sampling is slow, and slower than counting them all."""
        return self.fit < _RARE_FIT and trials * self.trial_seconds() > max(1, self.exact_seconds())

    def advice(self, trials: int | None) -> str:
        """What to do about a job that is too long."""
        if self.fit < _RARE_FIT:
            return f"only 1 deal in about {1 / self.fit:,.0f} fits them all, so widen some"
        return "sample some trials" if trials is None else "ask for fewer"


def read_spot(ranges: Sequence[str], board: str, dead: str) -> Spot:
    """A question of Omaha if any hand has four cards, and otherwise of hold'em."""
    if isinstance(ranges, str):
        raise TypeError("ranges is a list with one text for each player, not one text")
    if not 2 <= len(ranges) <= 9:
        raise ValueError(f"give 2 to 9 ranges, one for each player, not {len(ranges)}")
    return (_OmahaSpot if any(map(parse_omaha, ranges)) else _HoldemSpot)(ranges, board, dead)


class _OmahaSpot(Spot):
    def __init__(self, ranges: Sequence[str], board: str, dead: str) -> None:
        hands = []
        for text in ranges:
            if (hand := parse_omaha(text)) is None:
                raise ValueError(f"{quote(text)} cannot meet an Omaha hand: give 4 cards or random")
            hands.append(hand)
        super().__init__(hands, 4, board, dead)
        self.order, self._random = range(self.players), hands.count(b"")
        self.dealer = OmahaDealer(hands, self.board, self.dead)

    def exact_seconds(self) -> float:
        deals = prod(comb(self.unknown - 4 * dealt, 4) for dealt in range(self._random))
        return deals * self.players * _OMAHA_BOARD_SECONDS[5 - len(self.board)]

    def trial_seconds(self) -> float:
        return 1.5e-8 * self.players


class _HoldemSpot(Spot):
    def __init__(self, ranges: Sequence[str], board: str, dead: str) -> None:
        holdings, weights = zip(*map(parse_range, ranges), strict=True)
        super().__init__(holdings, 2, board, dead)
        # The dealer takes the narrowest ranges first, so that its searches meet dead ends early.
        self.order = sorted(range(self.players), key=lambda player: len(holdings[player]))
        cards, shares = ([each[player] for player in self.order] for each in (holdings, weights))
        self.dealer = dealer = HoldemDealer(cards, self.board, self.dead, shares)
        self.sizes, self._classes, self._weighted = dealer.sizes, dealer.classes, any(weights)
        if 0 in self.sizes:
            raise ValueError(
                f"{quote(ranges[self.order[self.sizes.index(0)]])} cannot be dealt: each of its "
                "hands needs a card that is on the board, dead or in another hand"
            )
        self._picks = prod(self.sizes)
        self._random = self.sizes.count(comb(self.unknown, 2)) * (not self._weighted)
        self.fit = dealer.fit() if self._picks > 1 else 1.0
        # The search for a deal is bounded. Where it is cheap, the exact walk has the last word.
        if not self.fit and self._picks > _SURELY_SMALL:
            raise ValueError(NO_DEAL)

    def exact_seconds(self) -> float:
        # With weights, `fit` tells little of how many deals there are.
        missing, deals = 5 - len(self.board), self._picks * (1 if self._weighted else self.fit)
        choices = min(prod(self._classes), deals)
        ranged = self.players - self.sizes.count(1)
        patterns = min(4 * deals, choices * 4**ranged * (1 if ranged == self.players else 4))
        boards: float = choices * _RANK_BOARDS[missing] + patterns * _FLUSH_BOARDS[missing]
        # Where few picks fit, most of the work is in dead ends, which the deals do not show.
        dead_ends = min(self._picks, _SURELY_SMALL) if self.fit < _RARE_FIT else 0
        boards += self._weighted * choices * 3.0 ** (self.players - 2)
        return 1e-9 * (8 * deals + dead_ends + 1.5 * self.players * boards)

    def trial_seconds(self) -> float:
        if not self.fit:
            return inf
        ranged = self.players - self.sizes.count(1) - self._random
        return 1e-9 * (2.5 * self.players + (10 if self._weighted else 2) * ranged / self.fit)


def _read_cards(text: str, what: str) -> bytes:
    try:
        return parse_cards(without_brackets(text)) if text != "" else b""
    except ValueError as error:
        raise ValueError(f"in the {what}, {error}") from None


__all__ = ["Equity", "TooLongError", "equity"]

MOST_TRIALS = 10**12
_MOST_SECONDS = 3600
_PIECE_SECONDS = 0.02
_MOST_PIECES = 2000
_WHOLE_POT = 2520  # Any number of players can split it evenly.

Tally = dict[int, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Equity:
    """The players' chances, over the `count` deals that were counted or sampled.

    `equity` is the mean share of the pot, `wins` how often a player takes all of it, and `ties`
    how often they split it. `stderr` is the standard error of `equity`, and 0 if that is `exact`.
    """

    equity: list[float]
    wins: list[float]
    ties: list[float]
    stderr: list[float]
    count: int
    exact: bool


class TooLongError(ValueError):
    """The answer would take more than about an hour of processor time."""


def equity(
    ranges: Sequence[str],
    board: str = "",
    dead: str = "",
    trials: int | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Equity:
    """The chances of 2 to 9 ranges, such as `["AhKh", "QQ+, A2s+:0.5", "random"]`.

    Hands of four cards are Omaha's, and meet only other such hands and `random`.

    Without `trials` every deal is counted. With them, so many are sampled, and a `seed` gives the
    same answer on any number of `threads`. A long job uses all cores by default, and calls
    `progress` in the caller's thread with the fraction done; an exception from it ends the job.
    Ranges that hardly ever fit together are counted in spite of `trials`, if that is quicker.
    Bad input, and ranges that cannot be dealt together, are a `ValueError`.
    """
    if trials is not None and not 1 <= index(trials) <= MOST_TRIALS:
        raise ValueError(f"trials must be from 1 to {MOST_TRIALS:,}, not {trials:,}")
    if threads is not None and index(threads) < 1:
        raise ValueError(f"threads must be 1 or more, not {threads}")
    spot = read_spot(ranges, board, dead)
    if trials is not None and spot.better_counted(trials):
        trials = None
    seconds = spot.exact_seconds() if trials is None else trials * spot.trial_seconds()
    if seconds > _MOST_SECONDS:
        work = "an exact answer" if trials is None else f"{trials:,} trials of these ranges"
        raise TooLongError(f"{work} would take {_in_words(seconds)}: {spot.advice(trials)}")
    pieces = max(1, min(ceil(seconds / _PIECE_SECONDS), trials or _MOST_PIECES, _MOST_PIECES))

    def count(piece: int) -> Tally:
        if trials is None:
            return spot.dealer.walk(piece, pieces)
        return spot.dealer.sample(index(seed) % 2**64, piece, (trials + piece) // pieces)

    if seconds <= _PIECE_SECONDS:
        tally = count(0)
        if progress:
            progress(1.0)
    else:
        tally = defaultdict(int)
        with ThreadPoolExecutor(min(threads or usable_cores(), pieces), "equity") as pool:
            try:
                for done, part in enumerate(pool.map(count, range(pieces)), 1):
                    for winners, deals in part.items():
                        tally[winners] += deals
                    if progress:
                        progress(done / pieces)
            finally:
                spot.dealer.stop()
    if not tally:
        raise ValueError(NO_DEAL)
    return _sum_up(tally, spot.order, exact=trials is None)


def _in_words(seconds: float) -> str:
    hours = seconds / 3600
    return "hours" if hours < 48 else "days" if hours < 24 * 365 else "years"


def _sum_up(tally: Tally, order: Sequence[int], *, exact: bool) -> Equity:
    weighted_deals = tally.pop(0, 0)
    count, players = sum(tally.values()), len(order)
    nothing: list[float] = [0] * players
    wins, ties, shares, squares = nothing[:], nothing[:], nothing[:], nothing[:]
    for winners, deals in tally.items():
        share = _WHOLE_POT // winners.bit_count()
        for bit, player in enumerate(order):
            if winners >> bit & 1:
                (wins if share == _WHOLE_POT else ties)[player] += deals
                shares[player] += deals * share
                squares[player] += deals * share * share
    stderr = [
        0.0 if exact else sqrt((count * square - total**2) / max(1, count - 1)) / count / _WHOLE_POT
        for total, square in zip(shares, squares, strict=True)
    ]
    return Equity(
        equity=[total / (count * _WHOLE_POT) for total in shares],
        wins=[deals / count for deals in wins],
        ties=[deals / count for deals in ties],
        stderr=stderr,
        count=int(weighted_deals or count),
        exact=exact,
    )
