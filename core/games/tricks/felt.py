"""Where the cards lie at one moment: what a scene draws, and what motions change step by step."""

from dataclasses import dataclass, field
from typing import Self

from cardd.core.games.tricks.events import HandScored, TrickWon
from cardd.core.games.tricks.state import SEATS, Phase, View

BACK = "back"
GAP = ""


@dataclass
class Felt:
    """Pairs are by seat. A place holds a card, a `BACK` or a `GAP`."""

    hand_number: int
    hands: list[list[str]]
    deck: int
    trump: str | None
    hands_won: list[int]
    trick: list[str] = field(default_factory=lambda: [GAP, GAP])
    tricks: list[int] = field(default_factory=lambda: [0, 0])
    last_trick: TrickWon | None = None
    taker: int | None = None
    score: HandScored | None = None

    @classmethod
    def of(cls, view: View) -> Self:
        hands = [list(view.cards) if s == view.seat else [BACK] * view.held[s] for s in SEATS]
        felt = cls(view.hand_number, hands, view.deck, view.trump, list(view.hands_won))
        felt.tricks = list(view.tricks)
        felt.trick[view.leader] = view.led or GAP
        felt.last_trick = view.last_trick if any(view.tricks) else None
        if view.phase is Phase.GAME_OVER:
            felt.score = HandScored.of(view.tricks)
        return felt
