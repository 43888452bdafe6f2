"""What sets one table of poker apart from another: the variant, and the host's options."""

import re
from decimal import Decimal
from typing import Annotated

from msgspec import Meta

from cardd.core.game import Code, Record, RefusalError
from cardd.protocol.text import quote

MOST_CHIPS = 1_000_000_000
_MOST_HANDS = 1_000_000
_HIGHEST_DOUBLED_BLIND = 1_000_000_000_000

_Chips = Annotated[int, Meta(ge=1, le=MOST_CHIPS)]


class Variant(Record, frozen=True):
    """A game of the family, with its code in PHH. Of four hole cards, exactly two play."""

    code: str
    hole_cards: int
    pot_limit: bool


HOLDEM = Variant("NT", hole_cards=2, pot_limit=False)
OMAHA = Variant("PO", hole_cards=4, pot_limit=True)


class Options(Record, frozen=True):
    """The stakes, when the game ends, and the house rules."""

    stack: Annotated[
        int, Meta(description="The chips that each player starts with.", ge=1, le=MOST_CHIPS)
    ] = 1000
    blinds: Annotated[
        tuple[_Chips, _Chips], Meta(description="The small blind and the big blind.")
    ] = (5, 10)
    ante: Annotated[
        int, Meta(description="What each player pays before every hand.", ge=0, le=MOST_CHIPS)
    ] = 0
    big_blind_ante: Annotated[
        bool, Meta(description="Only the big blind pays the ante, once for the table.")
    ] = False
    blinds_double_every: Annotated[
        int,
        Meta(description="Hands until the blinds double; 0 is never.", ge=0, le=_MOST_HANDS),
    ] = 0
    hands: Annotated[
        int, Meta(description="Hands until the game ends; 0 is no limit.", ge=0, le=_MOST_HANDS)
    ] = 0
    rebuy: Annotated[bool, Meta(description="A player with no chips may take a new stack.")] = False
    verifiable: Annotated[
        bool, Meta(description="Deals can be checked afterwards, which shows folded hands too.")
    ] = False
    buy_in: Annotated[
        tuple[_Chips, _Chips] | None,
        Meta(
            title="Buy-in range",
            description="Such as 200-1000. Each chooses their own, and may rebuy or top up.",
        ),
    ] = None
    chip_worth: Annotated[
        str, Meta(title="A chip's worth", description="Such as 0.01. The ledger then shows money.")
    ] = ""
    auto_deal: Annotated[
        bool, Meta(description="Each hand comes after a short pause, with no Ready.")
    ] = False
    straddle: Annotated[
        bool, Meta(description="The player after the big blind may post twice that.")
    ] = False
    run_twice: Annotated[
        bool,
        Meta(title="Run it twice", description="Players who are all in may agree on two boards."),
    ] = False
    muck: Annotated[bool, Meta(description="A beaten hand stays hidden at the showdown.")] = False
    hints: Annotated[
        bool, Meta(description="Unrated, so that hold'em's coach may be asked for advice.")
    ] = False

    @property
    def is_cash_game(self) -> bool:
        """Whether a player with no chips may buy more."""
        return self.rebuy or self.buy_in is not None

    @property
    def buy_in_limits(self) -> tuple[int, int]:
        return self.buy_in or (self.stack, self.stack)

    @property
    def usual_buy_in(self) -> int:
        least, most = self.buy_in_limits
        return max(least, min(self.stack, most))

    def blinds_in(self, hand_number: int) -> tuple[int, int]:
        """The blinds of a hand, the first being number 1."""
        if not self.blinds_double_every:
            return self.blinds
        small, big = self.blinds
        most = (_HIGHEST_DOUBLED_BLIND // big).bit_length() - 1
        doublings = min((hand_number - 1) // self.blinds_double_every, most)
        return small << doublings, big << doublings

    def check(self) -> None:
        """Raises `RefusalError` for values that cannot work together."""
        (small, big), fault = self.blinds, ""
        least, most = self.buy_in or (big, big)
        if small > big:
            fault = f"The small blind ({small:,}) cannot be more than the big blind ({big:,})."
        elif least > most:
            fault = f"The least buy-in ({least:,}) cannot be more than the most ({most:,})."
        elif self.chip_worth and not read_worth(self.chip_worth):
            fault = (
                f"A chip's worth is a number above 0, such as 0.01, not {quote(self.chip_worth)}."
            )
        if fault:
            raise RefusalError(fault, Code.BAD_OPTIONS)


def read_worth(text: str) -> Decimal | None:
    """A chip's worth, if the text is one. A comma is a decimal point, unless it could be 1,000."""
    if not re.fullmatch(
        r"[0-9]{1,6}|[0-9]{0,6}\.[0-9]{1,6}|0,[0-9]{1,6}|[0-9]{1,6},[0-9]{1,2}", text
    ):
        return None
    return Decimal(text.replace(",", "."))
