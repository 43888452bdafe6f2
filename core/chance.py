"""Chance: a keyed cryptographic stream, the same on every Python version."""

import hashlib
from collections.abc import MutableSequence, Sequence
from typing import TypeVar

from cardd.core.kernels.chance_kernel import Stream

T = TypeVar("T")

_WORD_VALUES = 1 << 32


def derive_key(*parts: bytes | str | int) -> bytes:
    """A 256-bit key: the SHA-256 of the parts, each after its length so that none run together."""
    digest = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else str(part).encode()
        digest.update(len(data).to_bytes(4, "big") + data)
    return digest.digest()


def game_key(
    secret: bytes, entropies: Sequence[str], reseeds: Sequence[tuple[int, str]], move: int
) -> bytes:
    """The key for one move of a game. A reseed counts from the move whose number it has."""
    key = derive_key(secret, *entropies)
    for first_move, fresh in reseeds:
        if first_move <= move:
            key = derive_key(key, fresh)
    return key


def commitment_to(secret: bytes) -> str:
    """What is published before play, so that the secret cannot be changed: its SHA-256, in hex."""
    return hashlib.sha256(secret).hexdigest()


class Chance(Stream):
    """Unbiased draws from 32-bit words.

    Block n of the stream is the keyed BLAKE2b of n (8 bytes, little-endian), read as 16
    little-endian words. `position` counts the words used, so a key and a position resume a stream.
    """

    __slots__ = ()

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
