"""A game's state, and the view of it that one seat or a spectator may have."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.core.game import Chance, Record
from cardd.core.games.poker.rules.betting import Hand
from cardd.core.games.poker.rules.events import Cards, Pot, Revealed, Showed, Won, blind_positions
from cardd.core.games.poker.rules.options import HOLDEM, Options, Variant
from cardd.core.games.poker.rules.strength import hand_name

Presence = Literal["sitting_in", "sitting_out", "left"]
Missed = Literal["nothing", "hands", "big_blind"]


class Phase(StrEnum):
    """Where a hand or the game stands. `showdown` passes within one move, so no view has it."""

    WAITING = "waiting"
    PREFLOP = "preflop"
    FLOP = "flop"
    TURN = "turn"
    RIVER = "river"
    SHOWDOWN = "showdown"
    OVER = "over"


BETTING = frozenset({Phase.PREFLOP, Phase.FLOP, Phase.TURN, Phase.RIVER})


class Player(Struct, frozen=True, gc=False, omit_defaults=True):
    """One seat's chips and standing. During a hand `stack` stands still, and `Hand` counts.

    `bought` includes rebuys. `missed` is what went by since they were last dealt in, and `posts`
    says that they got ready by offering a missed big blind. `busted` is the number of the hand
    that took their last chip, and their stack at its start. `left_in` is the number of the hand
    in or after which they left with chips, or 0 once they are back. `dodged` is the blinds and
    antes that they were spared by being away, in a game without rebuys. `top_up_to` and `straddles`
    are what they have asked for in advance.
    """

    stack: int
    bought: int
    presence: Presence = "sitting_in"
    ready: bool = False
    missed: Missed = "nothing"
    posts: bool = False
    busted: tuple[int, int] = (0, 0)
    left_in: int = 0
    dodged: int = 0
    top_up_to: int = 0
    straddles: bool = False

    @property
    def owes_blind(self) -> bool:
        return self.missed == "big_blind"


class Deal(Struct, frozen=True, gc=False, omit_defaults=True):
    """The seats and their cards by position, and all five cards of the board.

    A second board takes the cards that are still to come from their places in `spare`.
    """

    seats: tuple[int, ...]
    holes: tuple[Cards, ...]
    board: Cards
    dead_small_blind: bool = False
    straddler: int | None = None
    spare: Cards = ()

    @property
    def button(self) -> int:
        return self.seats[-1]

    @property
    def small_blind(self) -> int | None:
        position = blind_positions(len(self.seats), self.dead_small_blind)[0]
        return None if position is None else self.seats[position]

    @property
    def big_blind(self) -> int:
        return self.seats[blind_positions(len(self.seats), self.dead_small_blind)[1]]


class State(Struct, omit_defaults=True):
    """A game's players and their current hand, or between hands their last one.

    A move works on a `copy`.
    `turned` counts the board's cards that lie face up, and with `hands_up` the live hands do too.
    `version` is that of the rules. Under version 1 no blind is ever owed, and ranks are by net.
    In a `freezeout` the tournament sets each hand, and `options` hold that hand's stakes.
    Until the first hand of a table with buy-ins, `hand_number` is 0 and nobody is live.

    `asked` are the seats that have yet to say whether to run it twice, and `twice_from` counts the
    cards that both boards share. `raiser` is the position that last bet or raised, and `run_out`
    counts the streets that came with no betting.
    """

    options: Options
    players: tuple[Player, ...]
    deal: Deal
    hand: Hand
    phase: Phase = Phase.PREFLOP
    hand_number: int = 1
    turned: int = 0
    hands_up: bool = False
    shown: tuple[Showed, ...] = ()
    wins: tuple[Won, ...] = ()
    version: int = 1
    freezeout: bool = False
    variant: Variant = HOLDEM
    raiser: int = 0
    run_out: int = 0
    asked: tuple[int, ...] = ()
    twice_from: int | None = None
    revealed: tuple[Revealed, ...] = ()

    @property
    def second_board(self) -> Cards:
        shared = self.twice_from
        return () if shared is None else self.deal.board[:shared] + self.deal.spare[shared:]

    def open_cards(self, position: int) -> Cards:
        """Those of a position's own cards that everyone can see."""
        seat, hole = self.deal.seats[position], self.deal.holes[position]
        if self.hands_up and position in self.hand.live:
            return hole
        shown = [one.cards for one in self.shown + self.revealed if one.seat == seat]
        if not shown:
            return ()
        return tuple([card for card in hole if any(card in cards for cards in shown)])

    def copy(self) -> "State":
        return replace(self, hand=self.hand.copy())

    def set_player(self, seat: int, player: Player) -> None:
        """Replaces a player, or adds one in the next unused seat."""
        self.players = (*self.players[:seat], player, *self.players[seat + 1 :])

    def awaited(self) -> list[int]:
        """Between hands, the seats that have yet to get ready or to rebuy."""
        return list(filter(self.awaits, range(len(self.players))))

    def awaits(self, seat: int) -> bool:
        player = self.players[seat]
        if self.freezeout or player.ready or player.presence != "sitting_in":
            return False
        return player.stack > 0 or self.options.is_cash_game

    def live_position(self, seat: int) -> int | None:
        """Where the seat sits in the running hand, unless it has no cards."""
        if self.phase in BETTING and seat in self.deal.seats:
            position = self.deal.seats.index(seat)
            if position in self.hand.live:
                return position
        return None

    def stack(self, seat: int) -> int:
        """The chips that the seat has behind at this moment."""
        if self.phase in BETTING and seat in self.deal.seats:
            return self.hand.stacks[self.deal.seats.index(seat)]
        return self.players[seat].stack


Status = Literal["playing", "all_in", "folded", "not_dealt"]


class PlayerView(Record, frozen=True, omit_defaults=True, gc=False):
    """A player, as all can see them.

    `stack` is the chips that they have behind, `bet` what they have put in during this round, and
    `paid` during this hand (a big-blind ante aside). `bought` is all the chips that they were
    given, and `net` their score after the last finished hand. `status` is their part in this hand,
    or between hands in the last one. `cards` is nil unless they are your own or were shown.
    `owes_blind` is sent only when true: the big blind passed while they were away, so they are
    not dealt in until it reaches them or they `post`. So is `straddles`, which they will at their
    next chance.
    """

    seat: int
    stack: int
    bet: int
    paid: int
    bought: int
    net: int
    presence: Presence
    status: Status
    cards: Cards | None
    owes_blind: bool = False
    straddles: bool = False


class View(Record, frozen=True, omit_defaults=True, gc=False):
    """The table. Between hands, and when the game is over, it still shows the last hand.

    `seat`, `cards`, `best_hand` (its name so far) and `to_call` (what a call would cost now) are
    your own. A spectator has nil, none, nil and 0. `players` is indexed by seat number, and holds
    everyone who ever sat down.

    `blinds` and `ante` are this hand's stakes, and `button`, `small_blind` and `big_blind` are
    seats. `price` is this round's bet to match, and `least_raise` what a full raise adds to it.
    `pot` is every chip put in so far, this round's bets included, and `pots` divides it into the
    main pot and the side pots.

    `to_move` is the seat whose turn it is to bet. Once a hand is settled, `shown` and `wins` hold
    its events of those kinds, and `awaited` the seats that have yet to get ready or to rebuy.
    `last_hand` is the number of the game's final hand, if it has one. At a `verifiable` table the
    secret behind the deals, and so every folded hand, is published at the end.

    `ring` is sent only at a tournament's table, where seat numbers are in no order: it holds the
    seats clockwise. There `small_blind` is nil if it is dead, nobody buys in, and `net` is a stack.

    The rest is also sent only where it applies. `hole_cards` and `pot_limit` are Omaha's. `buy_in`,
    `chip_worth`, `auto_deal` and `straddle` repeat those options; with `buy_in`, `hand_number` is 0
    until the first deal. `straddler` is the seat that straddled, and `asked` the seats that have
    yet to say whether to run it twice. `revealed` holds the last hand's events of that kind.
    """

    phase: Phase
    hand_number: int
    last_hand: int | None
    seat: int | None
    cards: Cards
    best_hand: str | None
    to_call: int
    board: Cards
    players: tuple[PlayerView, ...]
    blinds: tuple[int, int]
    ante: int
    button: int
    small_blind: int | None
    big_blind: int
    price: int
    least_raise: int
    pot: int
    pots: tuple[Pot, ...]
    to_move: int | None
    shown: tuple[Showed, ...]
    wins: tuple[Won, ...]
    awaited: tuple[int, ...]
    verifiable: bool
    ring: tuple[int, ...] = ()
    hole_cards: int = 2
    pot_limit: bool = False
    buy_in: tuple[int, int] | None = None
    chip_worth: str = ""
    auto_deal: bool = False
    straddle: bool = False
    straddler: int | None = None
    asked: tuple[int, ...] = ()
    second_board: Cards = ()
    revealed: tuple[Revealed, ...] = ()

    def clockwise_from(self, seat: int) -> list[int]:
        """The seats in their order round the table, from this one if it is among them."""
        seats = list(self.ring or range(len(self.players)))
        first = seats.index(seat if seat in seats else min(seats))
        return seats[first:] + seats[:first]

    @property
    def is_raised(self) -> bool:
        """Whether anyone has bet or raised by choice in this round."""
        blind = self.blinds[1] * (1 if self.straddler is None else 2)
        return self.price > (0 if self.board else blind)

    def cards_shown(self, seat: int) -> Cards:
        """Those of a seat's cards that it showed, at the showdown or after the hand."""
        return sum((one.cards for one in self.shown + self.revealed if one.seat == seat), ())

    @property
    def me(self) -> PlayerView:
        """The viewer, who must have a seat."""
        assert self.seat is not None
        return self.players[self.seat]


# A move is shown to one seat after another, and nearly all of their views is the same.
_latest: tuple[State, View] | None = None


def view_of(state: State, seat: int | None) -> View:
    """What that seat, or for None a spectator, may know."""
    global _latest
    latest = _latest
    if latest is None or latest[0] is not state:
        _latest = latest = state, _public_view(state)
    view, deal, hand = latest[1], state.deal, state.hand
    if seat is None:
        return view
    if seat not in deal.seats or not hand.live:
        return replace(view, seat=seat)
    position, players = deal.seats.index(seat), list(view.players)
    cards, is_live = deal.holes[position], state.phase in BETTING and position in hand.live
    players[seat] = replace(players[seat], cards=cards)
    return replace(
        view,
        seat=seat,
        cards=cards,
        best_hand=hand_name(cards, view.board),
        to_call=hand.to_call(position) if is_live else 0,
        players=tuple(players),
    )


def _public_view(state: State) -> View:
    deal, hand, options = state.deal, state.hand, state.options
    pot = sum(hand.paid) + hand.dead
    return View(
        phase=state.phase,
        hand_number=state.hand_number,
        last_hand=options.hands or None,
        seat=None,
        cards=(),
        best_hand=None,
        to_call=0,
        board=deal.board[: state.turned],
        players=_players(state),
        blinds=options.blinds_in(state.hand_number),
        ante=options.ante,
        button=deal.button,
        small_blind=deal.small_blind,
        big_blind=deal.big_blind,
        price=hand.price,
        least_raise=hand.least_raise,
        pot=pot,
        pots=pots_of(state) if pot else (),
        to_move=None if hand.actor is None else deal.seats[hand.actor],
        shown=state.shown,
        wins=state.wins,
        awaited=tuple(state.awaited()) if state.phase is Phase.WAITING else (),
        verifiable=options.verifiable,
        ring=deal.seats if state.freezeout else (),
        hole_cards=state.variant.hole_cards,
        pot_limit=state.variant.pot_limit,
        buy_in=options.buy_in,
        chip_worth=options.chip_worth,
        auto_deal=options.auto_deal,
        straddle=options.straddle,
        straddler=deal.straddler,
        asked=state.asked,
        second_board=state.second_board,
        revealed=state.revealed,
    )


def pots_of(state: State) -> tuple[Pot, ...]:
    seats, pots = state.deal.seats, state.hand.pots()
    return tuple([Pot(amount, tuple([seats[p] for p in among])) for amount, among in pots])


def _players(state: State) -> tuple[PlayerView, ...]:
    hand, deal, is_betting = state.hand, state.deal, state.phase in BETTING
    live, dealt, players = hand.live, deal.seats if hand.live else (), []
    for seat, player in enumerate(state.players):
        status: Status = "not_dealt"
        stack, bet, paid, cards = state.stack(seat), 0, 0, None
        if seat in dealt:
            position = dealt.index(seat)
            bet, paid = hand.bets[position], hand.paid[position]
            if position not in live:
                status = "folded"
            else:
                status = "all_in" if is_betting and not stack else "playing"
            if hand.actor is None and state.open_cards(position) == deal.holes[position]:
                cards = deal.holes[position]
        players.append(
            PlayerView(
                seat, stack, bet, paid, player.bought, player.stack - player.bought,
                player.presence, status, cards, player.owes_blind, player.straddles,
            )
        )  # fmt: skip
    return tuple(players)


def disguise(state: State, viewer: int | None, chance: Chance) -> State:
    """The state with every card that the viewer has not seen drawn anew."""
    deal = state.deal
    seen = {*deal.board[: state.turned], *state.second_board}
    for position, hole in enumerate(deal.holes):
        seen.update(hole if deal.seats[position] == viewer else state.open_cards(position))
    unseen = [card for card in DECK if card not in seen]
    chance.shuffle(unseen)

    def redrawn(cards: Cards) -> Cards:
        return tuple(card if card in seen else unseen.pop() for card in cards)

    holes, board = tuple(map(redrawn, deal.holes)), redrawn(deal.board)
    return replace(state, deal=replace(deal, holes=holes, board=board, spare=redrawn(deal.spare)))
