"""A scene as styled terminal cells. Pure, so that a game's tests can see what a player would."""

from cardd.protocol.cells.layout import fits
from cardd.protocol.cells.screen import to_text

__all__ = ["fits", "to_text"]
