"""How many are busy at once, which tells whether more work is worth waiting for."""

from collections.abc import Hashable

_SECONDS_IN_A_SPELL = 0.05


class Crowd:
    """Add each one who is heard from to `heard`. `size` is how many the last spell had."""

    def __init__(self) -> None:
        self.heard: set[Hashable] = set()
        self.size = 0
        self._spell_ends = 0.0

    def advance(self, now: float) -> None:
        if now >= self._spell_ends:
            fresh = now < self._spell_ends + _SECONDS_IN_A_SPELL
            self.size = len(self.heard) if fresh else 0
            self.heard.clear()
            self._spell_ends = now + _SECONDS_IN_A_SPELL
