"""The seats of the table.

A move changes few of them, and most look the same to everyone. So each is drawn from its arguments
alone, and cached. No widget here may be changed afterwards.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter

from cardd.core.cards import card_name, card_widget
from cardd.core.game import Event, Stage
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import PokerAction
from cardd.core.games.poker.rules.state import BETTING, Phase, PlayerView, View
from cardd.core.games.poker.rules.strength import percent, pot_chances, side_chance
from cardd.core.games.poker.ui.narration import listed
from cardd.protocol.scene import AnyWidget, Card, Column, Pile, Row, Seat, Text, Tone

PokerStage = Stage[View, PokerAction]

DRAWINGS_KEPT = 1024

_ROLES = ("D", "button"), ("SB", "small blind"), ("BB", "big blind"), ("ST", "straddle")
_SHORT_NAMES = {
    "three of a kind": "trips",
    "four of a kind": "quads",
    "straight flush": "str. flush",
}


class Backdrop:
    """What all the seats are drawn against: the hand's roles and its outcome. All of it is public.

    Equal ones are as a rule one object, which makes it a cheap key.
    """

    __slots__ = (
        "best", "hands", "hole_cards", "is_betting", "is_over", "roles", "run_out", "shown", "wins",
        "won",
    )  # fmt: skip

    def __init__(
        self,
        holders: tuple[int | None, ...],
        hole_cards: int,
        is_betting: bool,
        is_over: bool,
        shown: tuple[events.Showed, ...],
        revealed: tuple[events.Revealed, ...],
        wins: tuple[events.Won, ...],
        run_out: events.RunOut | None,
    ) -> None:
        self.hole_cards, self.is_betting, self.is_over = hole_cards, is_betting, is_over
        self.wins, self.won, self.run_out = wins, winnings(wins), run_out
        self.roles: dict[int | None, list[tuple[str, str]]] = {}
        for holder, role in zip(holders, _ROLES, strict=False):
            self.roles.setdefault(holder, []).append(role)
        self.hands = {showed.seat: showed.hand.lower() for showed in reversed(shown)}
        self.shown: dict[int, events.Cards] = {}
        for one in shown + revealed:
            self.shown[one.seat] = self.shown.get(one.seat, ()) + one.cards
        winners = wins[0].seats if wins else ()
        self.best = {card for s in shown if s.run < 2 and s.seat in winners for card in s.best}
        """The five cards that won the main pot."""


_backdrop = lru_cache(DRAWINGS_KEPT)(Backdrop)
_OVER = Phase.OVER
_presence = attrgetter("presence")


def backdrop_of(stage: PokerStage) -> Backdrop:
    view, last = stage.view, stage.events[-1] if stage.events else None
    return _backdrop(
        (view.button, view.small_blind, view.big_blind, view.straddler) if view.hand_number else (),
        view.hole_cards,
        view.phase in BETTING,
        view.phase is _OVER,
        view.shown,
        view.revealed,
        view.wins,
        last if type(last) is events.RunOut else None,
    )


def winnings(wins: Sequence[events.Won]) -> dict[int, int]:
    """What each winner took from all the pots of a settled hand."""
    total: dict[int, int] = {}
    for won in wins:
        for seat, share in zip(won.seats, won.shares, strict=True):
            total[seat] = total.get(seat, 0) + share
    return total


def seated(view: View) -> Sequence[PlayerView]:
    """Those who are present, clockwise from the viewer."""
    players, first = view.players, view.seat or 0
    if view.ring or first >= len(players):
        players = tuple([players[seat] for seat in view.clockwise_from(first)])
    else:
        players = players[first:] + players[:first]
    if "left" in map(_presence, players):
        return [player for player in players if player.presence != "left"]
    return players


def draw_seats(stage: PokerStage, backdrop: Backdrop) -> list[Seat]:
    view, names, drawn = stage.view, stage.names, []
    did = last_actions(stage.events) if backdrop.is_betting else {}
    for player in seated(view):
        seat = player.seat
        own, active = seat == view.seat, seat == view.to_move
        drawn.append(_seat(backdrop, player, names[seat], own, active, did.get(seat, "")))
    return drawn


def last_actions(told: Sequence[Event]) -> dict[int, str]:
    """What each seat last did in this round."""
    did: dict[int, str] = {}
    for event in reversed(told):
        # A `match` on classes takes several times as long.
        if type(event) is events.Called:
            did.setdefault(event.seat, "called")
        elif type(event) is events.Raised:
            did.setdefault(event.seat, "raised" if event.by < event.to else "opened")
        elif type(event) is events.Checked:
            did.setdefault(event.seat, "checked")
        elif type(event) is events.BoardDealt:
            break
    return did


@lru_cache(DRAWINGS_KEPT)
def _seat(
    backdrop: Backdrop, player: PlayerView, name: str, own: bool, active: bool, did: str
) -> Seat:
    seat = player.seat
    roles = backdrop.roles.get(seat, ())
    marks = ", ".join(["you"] * own + [role for _, role in roles])
    facts = _facts(backdrop, player, did) + ", to act" * active
    return Seat(
        [hole_cards(backdrop, player, own), figures(backdrop, player, did)],
        name,
        [badge for badge, _ in roles],
        active,
        own,
        id=f"seat-{seat}",
        words=f"{name} ({marks}): {facts}." if marks else f"{name}: {facts}.",
    )


def hole_cards(backdrop: Backdrop, player: PlayerView, own: bool) -> Row:
    """A player's cards, each face up or down, or their empty places."""
    shown = backdrop.shown.get(player.seat, ())
    faces: tuple[str | None, ...]
    faces = player.cards or (*shown, *[None] * (backdrop.hole_cards - len(shown)))
    if player.status in ("folded", "not_dealt"):
        faces = tuple([card if card in shown else "" for card in faces])
    return _hole_cards(player.seat, own, faces, frozenset(backdrop.best.intersection(faces)))


@lru_cache(DRAWINGS_KEPT)
def _hole_cards(seat: int, own: bool, faces: tuple[str | None, ...], best: frozenset[str]) -> Row:
    cards = [
        Card("empty", minor=not own, id=f"hole-{seat}-{index}", words="no card")
        if card == ""
        else playing_card(card, f"hole-{seat}-{index}", not own, card in best)
        for index, card in enumerate(faces)
    ]
    return Row(cards, tight=True, fan=len(faces) > 2, id=f"hole-{seat}")


@cache
def playing_card(card: str | None, name: str, minor: bool, has_won: bool) -> Card:
    return card_widget(card, id=name, minor=minor, mark="highlight" if has_won else None)


@lru_cache(DRAWINGS_KEPT)
def figures(backdrop: Backdrop, player: PlayerView, did: str) -> Column:
    """A player's balance, their bet, chances or winnings, and what they last did."""
    seat = player.seat
    won = backdrop.won.get(seat)
    chips = f"won {won:,}" if won else ""
    note, tone = _note(backdrop, player, did)
    if run_out := backdrop.run_out:
        if (main := pot_chances(run_out)[0].get(seat)) is not None:
            chips = percent(main)
        if (side := side_chance(run_out, seat)) is not None:
            note, tone = f"side {percent(side)}", "notice"
    lines: list[AnyWidget] = [
        Text(f"{player.stack:,}", "strong", False),
        Text(chips, "good" if won else "notice", False)
        if chips
        else Pile(player.bet, "bet", bet=True, id=f"bet-{seat}"),
        Text(note, tone, False),
    ]
    return Column(lines, "start", steady=True, id=f"figures-{seat}")


def _note(backdrop: Backdrop, player: PlayerView, did: str) -> tuple[str, Tone]:
    if player.status == "all_in":
        return "all in", "notice"
    if player.status == "playing" and backdrop.is_betting:
        return did, "normal"
    if hand := backdrop.hands.get(player.seat):
        kind = hand.partition(",")[0]
        return _SHORT_NAMES.get(kind, kind), "normal"
    if backdrop.hands and player.status == "playing":
        return "mucked", "quiet"
    if player.presence == "sitting_out":
        return "sits out", "quiet"
    if player.status == "not_dealt" and not backdrop.is_over:
        if player.owes_blind:
            return "owes blind", "quiet"
        return "next hand" if player.stack else "no chips", "quiet"
    return "folded" if player.status == "folded" else "", "quiet"


def _facts(backdrop: Backdrop, player: PlayerView, did: str) -> str:
    """What a seat's words say after the name."""
    facts = f"{player.stack:,} chips"
    if player.bet:
        facts += f", bet {player.bet:,}"
    if player.cards and player.status != "folded":
        facts += f", holding {spoken(player.cards)}"
    elif shown := backdrop.shown.get(player.seat):
        facts += f", showing {spoken(shown)}"
    if note := backdrop.hands.get(player.seat) or _note(backdrop, player, did)[0]:
        facts += f", {note}"
    if won := backdrop.won.get(player.seat):
        facts += f", won {won:,}"
    return facts


@lru_cache(DRAWINGS_KEPT)
def spoken(cards: events.Cards) -> str:
    return listed([card_name(card) for card in cards])
