"""Chance: a keyed cryptographic stream, the same on every Python version."""

import hashlib
import struct
from collections.abc import MutableSequence, Sequence
from typing import TypeVar

T = TypeVar("T")

_BLOCK = struct.Struct("<16I")
_WORDS_PER_BLOCK = 16
_WORD_VALUES = 1 << 32


def derive_key(*parts: bytes | str | int) -> bytes:
    """A 256-bit key: the SHA-256 of the parts, each after its length so that none run together."""
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else str(part).encode()
        digest.update(len(data).to_bytes(4, "big") + data)
    return digest.digest()


def commitment_to(secret: bytes) -> str:
    """What is published before play, so that the secret cannot be changed: its SHA-256, in hex."""
    return hashlib.sha256(secret).hexdigest()


class Chance:
    """Unbiased draws from 32-bit words.

    Block n of the stream is the keyed BLAKE2b of n (8 bytes, little-endian), read as 16
    little-endian words. `position` counts the words used, so a key and a position resume a stream.
    """

    __slots__ = ("_block", "_key", "_words", "position")

    def __init__(self, key: bytes, position: int = 0) -> None:
        self._key = key
        self._block = -1
        self._words: tuple[int, ...] = ()
        self.position = position

    def below(self, bound: int) -> int:
        """A whole number from 0 to `bound` − 1, for a bound up to 2³²."""
        if not 0 < bound <= _WORD_VALUES:
            raise ValueError(f"the bound must be from 1 to 2**32, not {bound}")
        # Words past the last whole multiple of the bound would favour the small numbers.
        fair = _WORD_VALUES - _WORD_VALUES % bound
        while True:
            block, index = divmod(self.position, _WORDS_PER_BLOCK)
            if block != self._block:
                digest = hashlib.blake2b(block.to_bytes(8, "little"), key=self._key).digest()
                self._block, self._words = block, _BLOCK.unpack(digest)
            self.position += 1
            word = self._words[index]
            if word < fair:
                return word % bound

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def fraction(self) -> float:
        """From 0 up to, but not including, 1."""
        return self.below(_WORD_VALUES) / _WORD_VALUES

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[T]) -> None:
        """The Fisher–Yates shuffle, in place."""
        self._settle(items, len(items) - 1)

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """The first `count` items of a shuffle, drawing no more than those need."""
        pool = list(items)
        self._settle(pool, count)
        return pool[:count]

    def _settle(self, items: MutableSequence[T], count: int) -> None:
        size, below = len(items), self.below
        for place in range(count):
            other = place + below(size - place)
            items[place], items[other] = items[other], items[place]
