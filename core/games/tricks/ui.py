"""What a person sees and enters: the log, and the view as a table for the kit's screens."""

import re
from collections.abc import Iterable, Sequence
from typing import Self, cast

from msgspec.structs import replace

from cardd.core.cards import HIDDEN, SUIT_NAMES, SUIT_SYMBOLS, card_label
from cardd.core.game import Event, Picked, Picture, Stage
from cardd.core.games.tricks import rules
from cardd.core.games.tricks.rules import PASS, SEATS, Pack, Phase, TricksAction, View
from cardd.core.kit.table import Cards, Choose, Place, TrickTable, zone
from cardd.core.kit.ui import CardScreens, CardStage
from cardd.protocol.scene import Line, Motion
from cardd.protocol.text import counted

TricksStage = Stage[View, TricksAction]

# The log


def narrate(event: rules.TricksEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    match event:
        case rules.HandStarted():
            return _tell_start(event, names)
        case rules.Dealt(_, cards):
            return [Line(f"You are dealt {' '.join(map(card_label, cards))}.", "quiet")]
        case rules.Passed(player):
            return [Line(f"{names[player]} passes.")]
        case rules.Exchanged(player, card):
            return [
                Line(
                    f"{names[player]} puts {card_label(card) if card else 'a card'} under the deck."
                )
            ]
        case rules.Drew(player, str(card)):
            return [Line(f"{names[player]} draws {card_label(card)}.", "quiet")]
        case rules.Played(player, card, lead):
            return [Line(f"{names[player]} {'leads' if lead else 'plays'} {card_label(card)}.")]
        case rules.TrickWon(player, cards, tricks):
            high, low = card_label(cards[player]), card_label(cards[1 - player])
            text = f"{names[player]} takes {low} with {high}, and has {counted(tricks, 'trick')}."
            return [Line(text, "good" if player == seat else "normal")]
        case rules.HandScored(winner):
            won = winner is not None and winner == seat
            return [Line(tell_score(event, names), "good" if won else "strong")]
    return []  # Another's hidden draw follows every trick, and is no news.


def tell_score(event: rules.HandScored, names: Sequence[str]) -> str:
    low, high = sorted(event.tricks)
    if event.winner is None:
        return f"The hand is drawn, with {counted(high, 'trick')} each."
    return f"{names[event.winner]} wins the hand by {counted(high, 'trick')} to {low}."


def _tell_start(event: rules.HandStarted, names: Sequence[str]) -> list[Line]:
    hand = f"Hand {event.number} of {event.hands}. " if event.hands > 1 else ""
    toss = " wins the toss, and" if event.number == 1 else ""
    lines = [Line(f"{hand}{names[event.leader]}{toss} has the lead.", "strong")]
    if event.trump:
        suit = SUIT_NAMES[event.trump[1]]
        lines.append(Line(f"{card_label(event.trump)} is shown: {suit} are trumps.", "notice"))
    return lines


# The table


class Shown(TrickTable):
    """A view as zones. `deals` is the hand's number, and `best` the card that was led."""

    deck: Cards = zone("nobody", look="pile")
    shown_trump: Cards = zone("all", look="pile")
    last_trick: Cards = zone("all")
    pack: Pack = Pack("", "")
    hands: int = 0
    hand_size: int = 0

    @classmethod
    def of(cls, view: View) -> Self:
        table = cls(seats=2, pack=view.pack, hands=view.hands, hand_size=view.hand_size)
        table.begin(view.hand_number, view.deck, view.trump)
        table.phase = "exchange" if view.phase is Phase.EXCHANGE else "play"
        table.turn, table.tricks, table.best = view.to_move or 0, [*view.tricks], view.led or ""
        table.scores = list(view.hands_won if view.hands > 1 else view.tricks)
        table.hand = [[*view.cards] if s == view.seat else [HIDDEN] * view.held[s] for s in SEATS]
        table.trick[view.leader] = [view.led] if view.led else []
        table.last_trick = [*view.last_trick.cards] if view.last_trick and any(view.tricks) else []
        return table

    def begin(self, number: int, deck: int, trump: str | None) -> None:
        self.deals, self.trump, self.tricks, self.last_trick = number, trump or "", [0, 0], []
        self.dealer = -1  # Nobody deals.
        self.hand, self.trick, self.won = [[], []], [[], []], [[], []]
        self.shown_trump = [trump] if trump and deck else []
        self.deck = [HIDDEN] * (deck - len(self.shown_trump))

    def arranged(self, cards: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.pack.arranged(cards))

    def places(self) -> list[Place]:
        return [place for place in super().places() if self.trump or place.name != "shown_trump"]

    def after(self, event: Event, seat: int | None) -> Self:
        view, size = self.copy(), self.hand_size
        match event:
            case rules.HandStarted(number, deck=deck, trump=trump):
                view.begin(number, deck + 2 * size * (seat is not None), trump)
                view.hand = [[HIDDEN] * size * (seat is None) for _ in SEATS]
            case rules.Dealt(_, cards):
                del view.deck[: 2 * size]
                view.hand = [[*cards] if s == seat else [HIDDEN] * size for s in SEATS]
            case rules.Played(player, card) | rules.Exchanged(player, card):
                view.hand[player].remove(card if card and player == seat else HIDDEN)
                played = card and isinstance(event, rules.Played)
                (view.trick[player] if played else view.deck).append((played and card) or HIDDEN)
            case rules.Drew(player, card):
                (view.deck or view.shown_trump).pop()
                view.hand[player].append(card if card and player == seat else HIDDEN)
            case rules.TrickWon(player, cards, tricks):
                view.trick, view.won[player], view.last_trick = [[], []], [*cards], [*cards]
                view.tricks[player] = tricks
        return view


class _Screens(CardScreens[Shown]):
    def caption(self, view: Shown) -> str:
        total = len(view.pack.cards) // 2
        facts = [f"Hand {view.deals} of {view.hands}"] * (view.hands > 1)
        facts += [
            f"Trick {min(sum(view.tricks) + 1, total)} of {total}",
            f"{total // 2 + 1} to win",
        ]
        return " · ".join(facts + [f"Trumps {SUIT_SYMBOLS[suit]}" for suit in view.trump[1:]])

    def prompt(self, view: Shown, seat: int) -> str:
        if view.phase == "exchange":
            return "Pick a card to exchange for the top of the deck, or pass."
        if not view.best:
            return "Your lead: play any card."
        answer, suit = f"Answer {card_label(view.best)}", SUIT_NAMES[view.best[1]]
        if any(card[1] == view.best[1] for card in view.hand[seat]):
            return f"{answer}: you must play one of your {suit}."
        return f"{answer}: you have no {suit}, so play any card."

    def tip(self, view: Shown, card: str) -> str:
        if not view.best:
            return super().tip(view, card)
        outcome = "take" if view.pack.beats(card, view.best, view.trump or None) else "lose"
        return f"Play {card_label(card)}, and {outcome} the trick"


def _for_screens(stage: TricksStage) -> CardStage[Shown]:
    legal = [Choose(getattr(action, "card", "pass")) for action in stage.legal]
    view, before = Shown.of(stage.view), stage.before and Shown.of(stage.before)
    return cast(CardStage[Shown], replace(stage, view=view, before=before, legal=legal))


def scene(stage: TricksStage) -> Picture:
    return _Screens().scene(_for_screens(stage))


def motions(stage: TricksStage, index: int) -> list[Motion]:
    return _Screens().motions(_for_screens(stage), index)


def parse(stage: TricksStage, entry: Picked | str) -> TricksAction | None:
    if isinstance(entry, str):
        entry = re.sub(r"(?i)^\s*lead\b", "play", re.sub(r"(?i)^\s*swap\b", "exchange", entry))
    match _Screens().parse(_for_screens(stage), entry):
        case Choose("pass"):
            return PASS
        case Choose(str(card)):
            return rules.Exchange(card) if PASS in stage.legal else rules.Play(card)
    return None
