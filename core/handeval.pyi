from array import array
from collections.abc import Sequence

from typing_extensions import Buffer

__all__ = [
    "describe",
    "evaluate",
    "evaluate_many",
    "evaluate_omaha",
    "evaluate_omaha_many",
    "parse_cards",
]

_TABLE_BYTES: int
_OMAHA_TABLE_BYTES: int
_VECTORS: bool

def parse_cards(text: str) -> bytes: ...
def evaluate(cards: Sequence[int], /) -> int: ...
def evaluate_many(rows: Buffer) -> array[int]: ...
def evaluate_omaha(hole: Sequence[int], board: Sequence[int], /) -> int: ...
def evaluate_omaha_many(rows: Buffer) -> array[int]: ...
def describe(rank: int) -> str: ...
