"""What the host of a table may choose, and the pack of cards that follows from it."""

import functools
from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple

from msgspec import Meta

from cardd.core.game import Code, Record, RefusalError
from cardd.core.games.tricks.spelling import RANK_SPELLINGS, SUIT_SPELLINGS, read_run
from cardd.protocol.text import quote

_Spelt = Annotated[str, Meta(max_length=40)]


class Pack(NamedTuple):
    """The letters of the suits, and of the ranks from low to high."""

    suits: str
    ranks: str

    @property
    def cards(self) -> list[str]:
        return [rank + suit for suit in self.suits for rank in self.ranks]

    def arranged(self, cards: Iterable[str]) -> list[str]:
        """As a hand is held: suit by suit, each from low to high."""
        return sorted(cards, key=lambda card: (self.suits.index(card[1]), self.height(card)))

    def height(self, card: str) -> int:
        return self.ranks.index(card[0])

    def beats(self, card: str, led: str, trump: str | None) -> bool:
        """Whether the answer `card` takes the trick, where the card `trump` was shown."""
        if card[1] == led[1]:
            return self.height(card) > self.height(led)
        return trump is not None and card[1] == trump[1]


class Options(Record, frozen=True):
    """The deck, the size and number of hands, and two extra rules."""

    suits: Annotated[
        tuple[_Spelt, ...],
        Meta(description="2 to 4 of ♠ ♥ ♦ ♣, as symbols, letters or names.", max_length=13),
    ] = ("♠", "♥", "♦", "♣")
    ranks: Annotated[
        tuple[_Spelt, ...],
        Meta(description="Any of 2 to 10, J, Q, K and A, from low to high.", max_length=26),
    ] = ("7", "8", "9", "T", "J", "Q", "K", "A")
    hand_size: Annotated[
        int, Meta(description="Cards in a full hand, up to half the deck.", ge=1, le=26)
    ] = 5
    hands: Annotated[
        int, Meta(description="Hands in a game. Whoever wins more of them wins.", ge=1, le=99)
    ] = 1
    trumps: Annotated[
        bool, Meta(description="The deck's bottom card is shown, and its suit is trumps.")
    ] = False
    exchange: Annotated[
        bool, Meta(description="Before the first lead, each player may swap one card.")
    ] = False

    @property
    def pack(self) -> Pack:
        return _read_pack(self.suits, self.ranks)

    def check(self) -> None:
        """Raises `RefusalError` if no game can be played with these."""
        suits, ranks = map(len, self.pack)
        size = suits * ranks
        if suits < 2:
            raise _refusal(f"The deck needs 2 to 4 suits, not {suits}.")
        if not ranks:
            raise _refusal("The deck needs at least one rank.")
        if size % 2:
            raise _refusal(
                f"The deck must be even, but {suits} suits of {ranks} make {size} cards. "
                "Add or drop a rank or a suit."
            )
        if 2 * self.hand_size > size:
            raise _refusal(
                f"A hand of {self.hand_size} is more than half the deck of {size} cards. "
                f"The most is {size // 2}."
            )
        if 2 * self.hand_size == size and (self.trumps or self.exchange):
            raise _refusal(
                f"{'Trumps need' if self.trumps else 'The exchange needs'} cards left after "
                f"the deal, but two hands of {self.hand_size} take all {size}."
            )


@functools.lru_cache(maxsize=256)
def _read_pack(suits: tuple[str, ...], ranks: tuple[str, ...]) -> Pack:
    return Pack(
        _letters(suits, SUIT_SPELLINGS, "suit", "♠ ♥ ♦ ♣ or s, h, d and c"),
        _letters(ranks, RANK_SPELLINGS, "rank", "2 to 10, J, Q, K and A"),
    )


def _letters(written: Iterable[str], spellings: Mapping[str, str], what: str, known: str) -> str:
    letters = ""
    for text in written:
        run = read_run(text, spellings)
        if run is None:
            raise _refusal(f"{quote(text)} is not a {what}. Use {known}.")
        for letter in run:
            if letter in letters:
                raise _refusal(f"The {what} {quote(letter)} is listed twice.")
            letters += letter
    return letters


def _refusal(reason: str) -> RefusalError:
    return RefusalError(reason, Code.BAD_OPTIONS)
