"""The old place of hold'em, until its entry point has moved."""

from cardd.core.games.poker import Holdem

__all__ = ["Holdem"]
