"""What one seat, or a spectator, may know."""

from typing import Literal

from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.core.game import Chance, Record
from cardd.core.games.holdem.events import Cards, Pot, Showed, Won
from cardd.core.games.holdem.strength import hand_name
from cardd.core.games.holdem.table import BETTING, Deal, Phase, Presence, Table

Status = Literal["playing", "all_in", "folded", "not_dealt"]


class PlayerView(Record, frozen=True, omit_defaults=True):
    """A player, as all can see them.

    `stack` is the chips that they have behind, `bet` what they have put in during this round, and
    `paid` during this hand (a big-blind ante aside). `bought` is all the chips that they were
    given, and `net` their score after the last finished hand. `status` is their part in this hand,
    or between hands in the last one. `cards` is nil unless they are your own or were shown.
    `owes_blind` is sent only when true: the big blind passed while they were away, so they are
    not dealt in until it reaches them or they `post`.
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


class View(Record, frozen=True):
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
    small_blind: int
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

    @property
    def me(self) -> PlayerView:
        """The viewer, who must have a seat."""
        assert self.seat is not None
        return self.players[self.seat]


# A move is shown to one seat after another, and nearly all of their views is the same.
_latest: tuple[Table, View] | None = None


def view_of(table: Table, viewer: int | None) -> View:
    global _latest
    latest = _latest
    if latest is None or latest[0] is not table:
        _latest = latest = table, _public_view(table)
    view, deal = latest[1], table.deal
    if viewer is None:
        return view
    if viewer not in deal.seats or not table.hand.live:
        return replace(view, seat=viewer)
    position, players = deal.seats.index(viewer), list(view.players)
    cards = deal.holes[position]
    players[viewer] = replace(players[viewer], cards=cards)
    return replace(
        view,
        seat=viewer,
        cards=cards,
        best_hand=hand_name(cards + view.board),
        to_call=0 if table.live_position(viewer) is None else table.hand.to_call(position),
        players=tuple(players),
    )


def _public_view(table: Table) -> View:
    deal, hand = table.deal, table.hand
    return View(
        phase=table.phase,
        hand_number=table.hand_number,
        last_hand=table.options.hands or None,
        seat=None,
        cards=(),
        best_hand=None,
        to_call=0,
        board=deal.board[: table.turned],
        players=tuple([_player(table, seat) for seat in range(len(table.players))]),
        blinds=table.options.blinds_in(table.hand_number),
        ante=table.options.ante,
        button=deal.button,
        small_blind=deal.small_blind,
        big_blind=deal.big_blind,
        price=hand.price,
        least_raise=hand.least_raise,
        pot=sum(hand.paid) + hand.dead,
        pots=pots_of(table),
        to_move=None if hand.actor is None else deal.seats[hand.actor],
        shown=table.shown,
        wins=table.wins,
        awaited=tuple(table.awaited()) if table.phase is Phase.WAITING else (),
        verifiable=table.options.verifiable,
    )


def pots_of(table: Table) -> tuple[Pot, ...]:
    seats, pots = table.deal.seats, table.hand.pots()
    return tuple([Pot(amount, tuple([seats[p] for p in among])) for amount, among in pots])


def _player(table: Table, seat: int) -> PlayerView:
    player, hand, stack = table.players[seat], table.hand, table.stack(seat)
    status: Status = "not_dealt"
    bet, paid, cards = 0, 0, None
    if seat in table.deal.seats and hand.live:
        position = table.deal.seats.index(seat)
        bet, paid = hand.bets[position], hand.paid[position]
        if position not in hand.live:
            status = "folded"
        else:
            status = "all_in" if table.phase in BETTING and not stack else "playing"
        if _may_see(table, None, position):
            cards = table.deal.holes[position]
    net = player.stack - player.bought
    return PlayerView(
        seat,
        stack,
        bet,
        paid,
        player.bought,
        net,
        player.presence,
        status,
        cards,
        player.owes_blind,
    )


def _may_see(table: Table, viewer: int | None, position: int) -> bool:
    return table.deal.seats[position] == viewer or (table.hands_up and position in table.hand.live)


def disguise(table: Table, viewer: int | None, chance: Chance) -> Table:
    """The table with every card that the viewer has not seen drawn anew."""
    deal = table.deal
    seen = set(deal.board[: table.turned])
    for position, hole in enumerate(deal.holes):
        if _may_see(table, viewer, position):
            seen.update(hole)
    unseen = [card for card in DECK if card not in seen]
    chance.shuffle(unseen)

    def redrawn(cards: Cards) -> Cards:
        return tuple(card if card in seen else unseen.pop() for card in cards)

    holes = tuple(map(redrawn, deal.holes))
    return replace(table, deal=Deal(deal.seats, holes, redrawn(deal.board)))
