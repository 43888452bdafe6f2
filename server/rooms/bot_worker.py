"""What a worker process runs for a house bot. It imports little, so that a worker stays small."""

import os
import pkgutil
from functools import lru_cache
from typing import Any

from cardd.core.game import Action, Bot, Chance, Game, Sight

_NICENESS = 10


def lower_priority() -> None:
    """Lets people's moves come before a bot's thinking, where cores are few."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


def decide(
    entry: str, material: bytes, level: str, sight: Sight[Any, Any], chance: Chance
) -> Action:
    return _bots(entry, material)[level](sight, chance)


@lru_cache(maxsize=16)
def _bots(entry: str, material: bytes) -> dict[str, Bot[Any, Action]]:
    game: Game[Any, Any, Any, Action] = pkgutil.resolve_name(entry)()
    return (game if game.material() == material else game.with_material(material)).bot_levels()
