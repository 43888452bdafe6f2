"""What a seat can work out about the cards that it does not see, and deals that agree with it."""

from collections.abc import Sequence

from cardd.core.game import Chance, Event
from cardd.core.games.tricks import events
from cardd.core.games.tricks.state import View


class Knowledge:
    """Worked out from a seat's view and the events of the hand."""

    def __init__(self, view: View, told: Sequence[Event]) -> None:
        self._deck: list[str | None] = []  # Top first, with None for an unknown card.
        self._known: list[str] = []  # In the opponent's hand.
        # For each of the opponent's other cards, oldest first, the suits that it cannot be. A suit
        # that was not followed says nothing of the cards drawn since.
        self._barred: list[set[str]] = []
        seen, led = set(view.cards), ""
        for event in told:
            match event:
                case events.HandStarted():
                    self._deck = [None] * event.deck
                    if event.trump:
                        self._deck[-1] = event.trump
                    self._barred = [set() for _ in range(view.hand_size)]
                case events.Exchanged(seat, card):
                    self._deck.insert(len(self._deck) - bool(view.trump), card)
                    if seat != view.seat:
                        self._barred.pop()
                case events.Drew(seat):
                    drawn = self._deck.pop(0)
                    if seat != view.seat and drawn:
                        self._known.append(drawn)
                    elif seat != view.seat:
                        self._barred.append(set())
                case events.Played(seat, card, lead):
                    seen.add(card)
                    led = card if lead else led
                    if seat != view.seat:
                        self._see_played(card, led)
        self.unseen = [card for card in view.pack.cards if card not in seen]
        self._unplaced = [card for card in self.unseen if card not in (*self._deck, *self._known)]

    def _see_played(self, card: str, led: str) -> None:
        if card in self._known:
            self._known.remove(card)
        else:
            # Of the cards that it could have been, the oldest rules out the fewest deals.
            self._barred.remove(next(suits for suits in self._barred if card[1] not in suits))
        if card[1] != led[1]:
            for suits in self._barred:
                suits.add(led[1])

    def sample(self, chance: Chance) -> tuple[list[str], list[str]]:
        """A possible hand for the opponent, and the deck from its top."""
        pool, hand = list(self._unplaced), list(self._known)
        # An older card is barred from all that a newer one is, so the choices never run out.
        for suits in self._barred:
            hand.append(chance.choice([card for card in pool if card[1] not in suits]))
            pool.remove(hand[-1])
        chance.shuffle(pool)
        return hand, [card or pool.pop() for card in self._deck]
