"""The chips of one hand: betting, pots and settlement. It knows nothing of cards or seats.

Players are numbered by position, from the button's left round to the button.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from msgspec import Struct

from cardd.core.game import RefusalError

_NOT_ACTED = -1


class PotStake(NamedTuple):
    """A pot, and the positions that can win it."""

    amount: int
    contenders: list[int]


class Payout(NamedTuple):
    """The winners of one pot, and what each of them gets."""

    winners: list[int]
    shares: list[int]


class Hand(Struct, gc=False):
    """The stacks, bets and turn of one hand, changed in place. A refusal changes nothing.

    `bets` are those of this round and `paid` those of the whole hand. `dead` chips are in the main
    pot but count as nobody's bet. `price` is the bet to match, and `acted_at` what the price was
    after each player's last action. `live` are those who have not folded. `actor` is None once the
    round's betting is done.
    """

    stacks: list[int]
    bets: list[int]
    paid: list[int]
    acted_at: list[int]
    live: tuple[int, ...]
    min_bet: int
    least_raise: int
    price: int = 0
    dead: int = 0
    actor: int | None = None
    pot_limit: bool = False

    @classmethod
    def begin(
        cls,
        stacks: Sequence[int],
        antes: Sequence[int],
        blinds: Sequence[int],
        min_bet: int,
        dead_antes: bool,
        posts: Sequence[tuple[int, int]] = (),
        pot_limit: bool = False,
    ) -> Self:
        """The hand with its antes and then its blinds posted, all given by position.

        Each of `posts` is a position and the bet that it makes up for a missed blind. Unlike a
        straddle, that has no bearing on who acts first.
        """
        size, price = len(stacks), max(blinds)
        hand = cls(
            stacks=list(stacks),
            bets=[0] * size,
            paid=[0] * size,
            acted_at=[_NOT_ACTED] * size,
            live=tuple(range(size)),
            min_bet=min_bet,
            least_raise=max(min_bet, price),
            price=price,
            pot_limit=pot_limit,
        )
        last_blind = size - 1
        for player in hand.live:
            if antes[player]:
                ante = min(antes[player], stacks[player])
                hand.stacks[player] -= ante
                if dead_antes:
                    hand.dead += ante
                else:
                    hand.paid[player] = ante
            if blinds[player]:
                hand._put_in(player, min(blinds[player], hand.stacks[player]))
                if blinds[player] == price:
                    last_blind = player
        for player, bet in posts:
            hand._put_in(player, min(bet - hand.bets[player], hand.stacks[player]))
        # Of two players the button acts first, even when the blinds are equal.
        hand._pass_turn(0 if size == 2 and blinds[0] == price > 0 else last_blind)
        return hand

    def copy(self) -> "Hand":
        return Hand(
            self.stacks[:],
            self.bets[:],
            self.paid[:],
            self.acted_at[:],
            self.live,
            self.min_bet,
            self.least_raise,
            self.price,
            self.dead,
            self.actor,
            self.pot_limit,
        )

    # What a player may do

    def to_call(self, player: int) -> int:
        return min(self.price - self.bets[player], self.stacks[player])

    def raise_limits(self, player: int) -> tuple[int, int] | None:
        """The least and the most that the player may raise to, if they may raise."""
        most = self.bets[player] + self.stacks[player]
        if most <= self.price or not self._is_open_to(player) or not self._has_rival(player):
            return None
        if self.pot_limit:
            pot = self.dead + sum(self.paid) + self.price - self.bets[player]
            most = min(most, self.price + max(pot, self.least_raise))
        return min(self.price + self.least_raise, most), most

    def why_no_raise(self, player: int) -> str:
        """The reason to give a player who has no `raise_limits`."""
        choice = f"Call {self.to_call(player):,} or fold."
        if self.bets[player] + self.stacks[player] <= self.price:
            return f"Calling already takes the whole stack, so there can be no raise. {choice}"
        if not self._has_rival(player):
            return f"Nobody may raise when all the others are all in. {choice}"
        return (
            f"The betting is not reopened: the bet has risen by only "
            f"{self.price - self.acted_at[player]:,}, and a full raise is {self.least_raise:,}. "
            + choice
        )

    def has_acted(self, player: int) -> bool:
        return self.acted_at[player] != _NOT_ACTED

    def can_bet_on(self) -> bool:
        """Whether two players still have chips to bet."""
        stacks = self.stacks
        return len([player for player in self.live if stacks[player]]) > 1

    def _is_open_to(self, player: int) -> bool:
        acted_at = self.acted_at[player]
        return acted_at == _NOT_ACTED or self.price - acted_at >= self.least_raise

    def _has_rival(self, player: int) -> bool:
        stacks = self.stacks
        for other in self.live:  # noqa: SIM110 (any() is several times slower, on every move)
            if stacks[other] and other != player:
                return True
        return False

    # Betting. Only a fold may come out of turn.

    def fold(self, player: int) -> None:
        place = self.live.index(player)
        self.live = self.live[:place] + self.live[place + 1 :]
        if self.actor is not None:
            self._pass_turn(self.actor - 1)

    def check(self, player: int) -> None:
        if self.bets[player] < self.price:
            raise RefusalError(
                f"There is a bet to answer, so no check: call {self.to_call(player):,} or fold."
            )
        self._end_turn(player)

    def call(self, player: int) -> int:
        """Matches the bet, and returns the chips that it took."""
        amount = self.to_call(player)
        if not amount:
            raise RefusalError("There is nothing to call. Check instead.")
        self._put_in(player, amount)
        self._end_turn(player)
        return amount

    def raise_to(self, player: int, to: int) -> int:
        """Raises the bet, and returns the chips that it took."""
        limits = self.raise_limits(player)
        if limits is None:
            raise RefusalError(self.why_no_raise(player))
        least, most = limits
        if not least <= to <= most:
            raise RefusalError(self._why_out_of_range(player, to, least, most))
        amount = to - self.bets[player]
        self._put_in(player, amount)
        self.least_raise = max(self.least_raise, to - self.price)
        self.price = to
        self._end_turn(player)
        return amount

    def _why_out_of_range(self, player: int, to: int, least: int, most: int) -> str:
        word, limit = ("least", least) if to < least else ("most", most)
        why = ", which is the pot" if to > most else ""
        if limit == self.bets[player] + self.stacks[player]:
            why = ", which is all in"
        if self.price:
            return f"The {word} raise is by {limit - self.price:,}, to {limit:,}{why}."
        return f"The {word} bet is {limit:,}{why}."

    def _put_in(self, player: int, amount: int) -> None:
        self.stacks[player] -= amount
        self.bets[player] += amount
        self.paid[player] += amount

    def _end_turn(self, player: int) -> None:
        self.acted_at[player] = self.price
        self._pass_turn(player)

    def _pass_turn(self, after: int) -> None:
        stacks, acted_at, price, live = self.stacks, self.acted_at, self.price, self.live
        actor = None
        for player in live:
            if stacks[player] and acted_at[player] < price:
                if player > after:
                    actor = player
                    break
                if actor is None:
                    actor = player
        if actor is not None and not self._has_rival(actor):
            # The last player with chips decides only if someone has bet more.
            bets = self.bets
            if all(bets[other] <= bets[actor] for other in live):
                actor = None
        self.actor = actor

    # Between rounds

    def close_round(self) -> list[tuple[int, int]]:
        """Clears the bets, and gives back what nobody called, as (position, amount) pairs."""
        paid = self.paid
        # Chips stay in only as far as a second player matched them and a live one can win them.
        called = min(sorted(paid)[-2], max([paid[player] for player in self.live]))
        returned = [(player, put - called) for player, put in enumerate(paid) if put > called]
        for player, amount in returned:
            paid[player] = called
            self.stacks[player] += amount
        self.bets = [0] * len(paid)
        self.price = 0
        return returned

    def open_round(self) -> None:
        self.acted_at = [_NOT_ACTED] * len(self.stacks)
        self.least_raise = self.min_bet
        self._pass_turn(-1)

    # The pots

    def pots(self) -> list[PotStake]:
        """The main pot and then the side pots, with this round's bets in them."""
        paid, stacks, live = self.paid, self.stacks, self.live
        caps = {paid[player] for player in live if not stacks[player]}
        caps.add(max(paid))
        pots, taken = [], 0
        for cap in sorted(caps):
            up_to_cap = self.dead + sum([put if put < cap else cap for put in paid])
            if up_to_cap > taken:
                contenders = [player for player in live if stacks[player] or paid[player] >= cap]
                pots.append(PotStake(up_to_cap - taken, contenders))
                taken = up_to_cap
        return pots

    def settle(self, *runs: dict[int, int]) -> list[Payout]:
        """Pays each pot to its strongest contenders, once the last round is closed.

        Each of `runs` has the strengths on one board, which is played for its part of every pot.
        """
        payouts, pots = [], self.pots()
        for run, strengths in enumerate(runs):
            for amount, contenders in pots:
                best = max([strengths[player] for player in contenders])
                winners = [player for player in contenders if strengths[player] == best]
                part = (amount + len(runs) - 1 - run) // len(runs)  # Odd chips go to the first.
                share, odd_chips = divmod(part, len(winners))
                shares = [share + 1] * odd_chips + [share] * (len(winners) - odd_chips)
                payouts.append(Payout(winners, shares))
        for winners, shares in payouts:
            for player, share in zip(winners, shares, strict=True):
                self.stacks[player] += share
        self.paid = [0] * len(self.paid)
        self.dead = 0
        return payouts
