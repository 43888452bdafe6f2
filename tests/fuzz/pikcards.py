"""Pikcards' card sets, deck lists and scenarios. Whatever loads is played for a few moves."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.formats.lenient_json import name_of, peek
from cardd.core.games.pikcards.formats.reader import schema_text
from cardd.core.games.pikcards.ui.scene import printed
from cardd.protocol.errors import RefusalError
from cardd.protocol.file_decoding import MAX_DATA_FILE, BadFileError, decode_json, decode_text
from cardd.server.catalog import HostedGame
from fuzz.games import sit_down
from fuzz.targets import Target

_EXAMPLES = Path(__file__).parents[2] / "examples" / "pikcards"


def sets() -> Target:
    shipped = Pikcards()

    def use(value: Any) -> None:
        try:
            game = shipped.with_host_file("cards", value)
        except RefusalError:
            return
        names = [name_of(entry) for entry in peek(value, "cards") or ()]
        for name in names:
            printed(game.library[name])
        side = {"hand": names[:3] * 2, "deck_override": names[:3]}
        scenario = {"player": side, "cpu": side, "current_day": 9, "simulate_days": False}
        sit_down(HostedGame(game.with_material(game.material())), 2, {"scenario": scenario}, {}, 14)

    cards = json.loads(shipped.material())["cards"]
    seeds = [{"cards": [card | {"name": f"New {card['name']}"}]} for card in cards]
    return _target(use, "cards", [_example("cards"), *seeds])


def decks() -> Target:
    hosted = HostedGame(Pikcards().with_host_file("cards", _example("cards")))
    seeds = [_example("decks"), json.loads(hosted.material)["decks"][:1]]
    return _target(lambda value: sit_down(hosted, 2, {}, {"decks": value}, 4), "decks", seeds)


def scenarios() -> Target:
    hosted = HostedGame(Pikcards().with_host_file("cards", _example("cards")))
    side = {"name": "ana", "hand": ["Red Pikmin"], "starting_hand_num": 3, "deck_index": 1}
    seeds = [_example("debug"), {"player": side, "cpu": side, "num_lanes": 2, "current_day": 2}]
    return _target(lambda value: sit_down(hosted, 2, {"scenario": value}, {}, 4), "scenario", seeds)


def _target(use: Callable[[Any], None], kind: Any, seeds: list[Any]) -> Target:
    def run(data: bytes) -> None:
        with contextlib.suppress(BadFileError):
            use(decode_json(decode_text(data, MAX_DATA_FILE)))

    return Target(run, [json.dumps(seed).encode() for seed in seeds], "json", _words(kind))


def _example(name: str) -> Any:
    return json.loads((_EXAMPLES / f"{name}.json").read_bytes())


def _words(kind: Any) -> dict[str, set[Any]]:
    """For each field in the file's schema, the words and bounds that it names."""
    words: dict[str, set[Any]] = defaultdict(set)

    def note(part: dict[str, Any]) -> dict[str, Any]:
        for name, field in part.get("properties", {}).items():
            for form in (field, field.get("items", {}), *field.get("anyOf", ())):
                bounds = (form[key] for key in ("const", "minimum", "maximum") if key in form)
                words[name] |= {True, *form.get("enum", ()), *bounds}
        return part

    json.loads(schema_text(kind), object_hook=note)
    return dict(words)
