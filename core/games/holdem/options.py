"""What the host of a table may choose."""

from typing import Annotated

from msgspec import Meta

from cardd.core.game import Record

MOST_CHIPS = 1_000_000_000
_MOST_HANDS = 1_000_000
_HIGHEST_DOUBLED_BLIND = 1_000_000_000_000

_Blind = Annotated[int, Meta(ge=1, le=MOST_CHIPS)]


class Options(Record, frozen=True):
    """The stakes, and when the game ends."""

    stack: Annotated[
        int, Meta(description="The chips that each player starts with.", ge=1, le=MOST_CHIPS)
    ] = 1000
    blinds: Annotated[
        tuple[_Blind, _Blind], Meta(description="The small blind and the big blind.")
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

    def blinds_in(self, hand_number: int) -> tuple[int, int]:
        """The blinds of a hand, the first being number 1."""
        if not self.blinds_double_every:
            return self.blinds
        small, big = self.blinds
        most = (_HIGHEST_DOUBLED_BLIND // big).bit_length() - 1
        doublings = min((hand_number - 1) // self.blinds_double_every, most)
        return small << doublings, big << doublings
