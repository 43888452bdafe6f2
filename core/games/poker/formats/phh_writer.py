"""Writes a game's finished hands in the PHH format, from the events that the reader may know."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from cardd.core.game import Event, RefusalError
from cardd.core.games.poker.formats.phh_reader import begin_recorded
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.ledger import PlayedHand, played_hands
from cardd.core.games.poker.rules.options import Options, Variant
from cardd.protocol.text import clean


def write_phhs(
    variant: Variant, names: Sequence[str], options: Options, told: Iterable[Event]
) -> Iterator[str]:
    """The text of a `.phhs` file, with each hand that was played to its end."""
    gap = ""
    for hand in played_hands(told):
        yield gap + _write_hand(variant, names, hand)
        gap = "\n"
    if not gap:
        raise RefusalError("No hand has been played to its end yet.")


def _write_hand(variant: Variant, names: Sequence[str], hand: PlayedHand) -> str:
    start, finishing = hand.start, list(hand.finishing_stacks.values())
    kept = [stack - hand.won[seat] for seat, stack in hand.finishing_stacks.items()]
    players = [clean(names[seat]) for seat in start.seats]

    transcript = _transcribe(variant, start, hand.told, kept)
    if transcript is None:
        return (
            f"# Hand {start.number} is left out: players left it in a way that PHH cannot hold.\n"
            f"# It left {_toml(players)} with {finishing}.\n"
        )
    way = -1 if len(players) == 2 else 1  # The format reverses the forced bets of two players.
    fields = {
        "variant": variant.code,
        "ante_trimming_status": not start.big_blind_ante,
        "antes": transcript.antes[::way],
        "blinds_or_straddles": transcript.blinds[::way],
        "min_bet": start.blinds[1],
        "starting_stacks": start.stacks,
        "actions": transcript.actions,
        "hand": start.number,
        "seats": [seat + 1 for seat in start.seats],
        "players": players,
        "finishing_stacks": finishing,
    }
    lines = [f"[{start.number}]", *(f"{key} = {_toml(value)}" for key, value in fields.items())]
    dealt = [
        event for event in hand.told if isinstance(event, events.BoardDealt) and event.run != 1
    ]
    if any(event.run for event in dealt):
        lines.insert(
            1, "# It was run twice. PHH has one board, so other programs pay all on the first."
        )
        lines.append(
            f'_second_board = "{"".join(card for event in dealt for card in event.cards)}"'
        )
    if transcript.trimmed:
        lines.insert(1, "# A player left. Bets are written without the part that went back.")
    return "\n".join(lines) + "\n"


def _transcribe(
    variant: Variant, start: events.HandStarted, rest: Sequence[Event], kept: list[int]
) -> "Transcript | None":
    """The most faithful transcript that takes the same chips from each player."""
    for trimmed in (False, True):
        with suppress(RefusalError):
            transcript = Transcript(variant, start, rest, kept, trimmed)
            if transcript.hand.stacks == kept:
                return transcript
    return None


def _toml(value: object) -> str:
    """For numbers, lists and clean text, JSON is TOML."""
    return json.dumps(value, ensure_ascii=False)


class Transcript:
    """One hand's events as PHH actions, in which nobody can act out of turn.

    A player who left folds at their next turn, or mucks if none comes.

    `kept` are the stacks before the pots were paid. If `trimmed`, no bet goes past the most that
    anyone lost, as is needed when a player left with a bet that nobody then had to answer.
    `hand` follows the actions as a reader will. `RefusalError` means that they cannot be written.
    """

    def __init__(
        self,
        variant: Variant,
        start: events.HandStarted,
        rest: Sequence[Event],
        kept: Sequence[int],
        trimmed: bool,
    ) -> None:
        self.trimmed = trimmed
        self._positions = {seat: position for position, seat in enumerate(start.seats)}
        self._gone: set[int] = set()
        self._to_show: dict[int, str] = {}
        self._done: set[int] = set()
        self._board = 0

        size, holes = len(start.seats), ["??" * variant.hole_cards] * len(start.seats)
        self.antes = [0 if start.big_blind_ante else start.ante] * size
        for event in rest:
            if isinstance(event, events.Dealt):
                holes[self._positions[event.seat]] = "".join(event.cards)
            elif isinstance(event, events.Posted) and event.kind == "ante" and start.big_blind_ante:
                self.antes[self._positions[event.seat]] = event.amount
        self.actions = [f"d dh p{number} {hole}" for number, hole in enumerate(holes, 1)]

        # The most that anyone bet and did not get back, antes aside.
        staked = zip(start.stacks, kept, self.antes, strict=True)
        self._most = max(0, *(stack - left - ante for stack, left, ante in staked))
        self._called = 0
        self.blinds = [0] * size
        small, big = start.blind_positions
        self.blinds[big] = start.blinds[1]
        if small is not None:
            self.blinds[small] = start.blinds[0]
        for event in rest:
            if isinstance(event, events.Posted) and event.kind == "missed_blind":
                self.blinds[self._positions[event.seat]] = -start.blinds[1]
            elif isinstance(event, events.Posted) and event.kind == "straddle":
                self.blinds[self._positions[event.seat]] = event.amount
        if trimmed and self._most < max(self.blinds):
            self.blinds = [max(-self._most, min(blind, self._most)) for blind in self.blinds]
            if size == 2 and self.blinds[0] == self.blinds[1]:
                self.blinds[1] = 0  # Readers disagree on who opens after equal blinds.
        self.hand = begin_recorded(
            variant, start.stacks, self.antes, self.blinds, start.blinds[1], start.big_blind_ante
        )
        for event in rest:
            self._follow(event)
        self._finish()

    def _follow(self, event: Event) -> None:
        match event:
            case events.Folded():
                self._gone.add(self._positions[event.seat])
                while self.hand.actor in self._gone:
                    self._pass()
            case events.Checked() | events.Called():
                if self._reach(self._positions[event.seat]):
                    self._pass()
            case events.Raised():
                if self._reach(player := self._positions[event.seat]):
                    self._raise(player, event.to)
            case events.TurnedUp() | events.Showed():
                self._to_show[self._positions[event.seat]] = "".join(event.cards)
            case events.Mucked():
                self._to_show[self._positions[event.seat]] = ""
            case events.BoardDealt() if event.run < 2:
                self._end_round()
                self._deal(event.cards)

    def _reach(self, player: int) -> bool:
        """Plays on to the player's turn. False if a bet that was not written left them none."""
        while self.hand.actor in self._gone:
            self._pass()
        return self.hand.actor == player

    def _pass(self) -> None:
        """The actor folds if they have gone, and otherwise checks or calls."""
        hand, player = self.hand, self.hand.actor
        assert player is not None
        if player in self._gone:
            hand.fold(player)
        elif hand.to_call(player):
            hand.call(player)
        else:
            hand.check(player)
        self.actions.append(f"p{player + 1} {'f' if player in self._gone else 'cc'}")

    def _raise(self, player: int, to: int) -> None:
        hand = self.hand
        if self.trimmed:
            to = min(to, self._most - self._called)
        cover = max(hand.bets[other] + hand.stacks[other] for other in hand.live if other != player)
        if min(to, cover) <= hand.price:
            self._pass()  # PokerKit refuses a raise that no rival can cover. A call is the same.
        else:
            hand.raise_to(player, to)
            self.actions.append(f"p{player + 1} cbr {to}")

    def _end_round(self) -> None:
        hand = self.hand
        while hand.actor is not None:
            self._pass()
        self._called += hand.price
        hand.close_round()
        if len(hand.live) > 1 and (self._board == 5 or not hand.can_bet_on()):
            for player in hand.live:
                if player not in self._done and (player in self._to_show or player in self._gone):
                    self._done.add(player)
                    cards = "" if player in self._gone else self._to_show[player]
                    self.actions.append(f"p{player + 1} sm {cards}".rstrip())

    def _deal(self, cards: Sequence[str]) -> None:
        self._board += len(cards)
        self.actions.append(f"d db {''.join(cards)}")
        if self.hand.can_bet_on():
            self.hand.open_round()

    def _finish(self) -> None:
        hand = self.hand
        self._end_round()
        while len(hand.live) > 1 and not self._done:
            # Someone left who had no turn to fold at, so the hand goes on with unknown cards.
            self._deal_unknown()
            self._end_round()
        claimants = [player for player in hand.live if player not in self._gone]
        if len(hand.live) > 1 and self._board < 5 and not hand.stacks[claimants[0]]:
            self._deal_unknown()  # After a muck, PokerKit deals once more before it pays.

    def _deal_unknown(self) -> None:
        self._deal(["??"] * (1 if self._board else 3))
