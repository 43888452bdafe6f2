"""A game's own page, on which a player makes things, such as decks, that are kept for them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from cardd.core.game import Picked, Picture

__all__ = ["BACK", "Editor", "PageState"]

PageState = Mapping[str, str]
"""Where on the page a player is. It starts empty, and lives in the address, so it may be wrong."""

BACK = Picked("back")
"""What `pick` is given for the Back button, until the state is empty and Back leaves the page."""


class Editor(ABC):
    """The page, as pure functions of `kept`: one player's private bytes, which start empty."""

    title: str

    @abstractmethod
    def draw(self, kept: bytes, state: PageState) -> Picture: ...

    @abstractmethod
    def pick(self, kept: bytes, state: PageState, picked: Picked) -> tuple[bytes, PageState]:
        """What to keep and where to be after a pick. Raises `RefusalError` for an alert."""

    @abstractmethod
    def choices(self, kept: bytes) -> Mapping[str, Mapping[str, str]]:
        """By field of the setup, the things that a form offers, with a line on each."""

    @abstractmethod
    def complete(self, kept: bytes, setup: Mapping[str, Any]) -> Mapping[str, Any]:
        """A setup from a form, with the kept things that it chooses put into it."""
