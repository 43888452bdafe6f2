"""The side of Pikcards that takes players' and hosts' files, up to the opening of a game."""

import functools
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from cardd.core.game import Chance, Code, Game, LocalFile, RefusalError
from cardd.core.games.pikcards.actions import PikcardsAction
from cardd.core.games.pikcards.cards import CardSet, Deck, Library, Opening
from cardd.core.games.pikcards.files.faults import FaultsError, unknown
from cardd.core.games.pikcards.files.file_reader import FileReader
from cardd.core.games.pikcards.files.lenient import name_of, peek, title_key
from cardd.core.games.pikcards.files.scenario import Scenario
from cardd.core.games.pikcards.options import RANDOM_DECK, Options, Setup
from cardd.core.games.pikcards.state import State
from cardd.core.games.pikcards.view import View
from cardd.protocol.text import MAX_NAME

DECKS_FILE = "decks.json"


@functools.cache
def shipped_library() -> Library:
    return _decode((resources.files(__package__) / "shipped.json").read_bytes())


def _decode(checked_set: bytes) -> Library:
    return Library(msgspec.json.decode(checked_set, type=CardSet))


class PikcardsFiles(Game[Options, State, View, PikcardsAction]):
    options_type = Options
    setup_type = Setup
    local_files = (
        LocalFile(
            flag="decks",
            file_name=DECKS_FILE,
            into="setup",
            field="decks",
            help="Bring your own decks.",
            automatic=True,
            chosen_by="deck",
        ),
        LocalFile(
            flag="debug",
            file_name="debug.json",
            into="options",
            field="scenario",
            help="Start from a scenario, unrated.",
            player_name="debug",
        ),
        LocalFile(
            flag="decks",
            file_name=DECKS_FILE,
            into="options",
            field="scenario_decks",
            help="Bring your own decks.",
            automatic=True,
            only_with="debug",
            indexed_by="deck_index",
            overridden_by="deck_override",
        ),
    )
    host_files: Mapping[str, str] = {"cards": "Add a set of cards and decks to Pikcards."}

    def __init__(self, library: Library | None = None) -> None:
        self.library = library or shipped_library()

    @functools.cached_property
    def _reader(self) -> FileReader:
        return FileReader(self.library)

    def with_host_file(self, flag: str, value: Any) -> Self:
        return type(self)(self._reader.with_set(value))

    def material(self) -> bytes:
        return msgspec.json.encode(self.library.as_set())

    def with_material(self, material: bytes) -> Self:
        return type(self)(_decode(material))

    def check_options(self, options: Options, seats: int) -> None:
        self._scenario(options)

    def check_setup(self, options: Options, setup: Setup) -> None:
        self._possible_decks(setup)

    def setup_choices(self, setup: Mapping[str, Any]) -> Mapping[str, Sequence[str]]:
        try:
            own = [name_of(entry) for _, entry in self._reader.deck_entries(setup.get("decks"))]
        except FaultsError:
            own = []  # Sitting down is refused, with the reason.
        return {"deck": list(self._deck_names(own).values())}

    def shown_names(self, options: Options, names: Sequence[str]) -> Sequence[str]:
        given = [name_of(peek(options.scenario, side)) for side in Scenario().sides]
        return [new[:MAX_NAME].rstrip() or old for new, old in zip(given, names, strict=False)]

    def is_rated(self, options: Options, setups: Sequence[Setup]) -> bool:
        return options.scenario is None

    def trim_setup(self, setup: Setup) -> Setup:
        wanted = title_key(setup.deck)
        if wanted in (RANDOM_DECK, ""):
            return setup
        entries = self._reader.deck_entries(setup.decks)
        own = [entry for _, entry in entries if title_key(name_of(entry)) == wanted]
        return Setup(setup.deck, own or None)

    def trim_start(
        self, options: Options, setups: Sequence[Setup], chance: Chance
    ) -> tuple[Options, list[Setup]]:
        """Keeps only the decks that `chance` draws. A draw from one deck uses as much of it."""
        scenario, listed = self._scenario(options)
        has_list = any(listed) and bool(self._reader.deck_entries(options.scenario_decks))
        sides, trimmed, kept = scenario.sides, [], list[Deck]()
        for (key, side), setup, decks in zip(scenario.sides.items(), setups, listed, strict=True):
            deck = side.draw(decks, self._possible_decks(setup), chance)
            if deck is None or decks:
                setup = Setup()
            elif self._reader.deck_entries(setup.decks):
                setup = self.trim_setup(Setup(deck.name, setup.decks))
            trimmed.append(setup)
            if deck and decks and has_list:
                sides[key] = replace(side, deck_index=len(kept))
                kept.append(deck)
        if not kept:
            return replace(options, scenario_decks=None), trimmed
        values = msgspec.to_builtins((replace(scenario, **sides), kept))
        return Options(options.num_lanes, *values), trimmed

    def opening(self, options: Options, setups: Sequence[Setup], chance: Chance) -> Opening:
        """What the game starts from, with any random decks drawn."""
        scenario, listed = self._scenario(options)
        first, second = (
            side.opening(side.draw(decks, self._possible_decks(setup), chance))
            for side, setup, decks in zip(scenario.sides.values(), setups, listed, strict=True)
        )
        if options.scenario is None:
            return Opening((first, second), options.num_lanes)
        return scenario.opening((first, second), options.num_lanes)

    def _scenario(self, options: Options) -> tuple[Scenario, list[Sequence[Deck]]]:
        """With the listed decks that each side may be dealt. Only those are checked."""
        if options.scenario is None:
            return Scenario(), [(), ()]
        entries = self._reader.deck_entries(options.scenario_decks)
        scenario = self._reader.scenario(options.scenario, len(entries))
        shipped = self.library.decks
        return scenario, [
            self._reader.decks([entries[index] for index in side.indexes(len(entries))])
            if entries
            else [shipped[index] for index in side.indexes(len(shipped))]
            for side in scenario.sides.values()
        ]

    def _possible_decks(self, setup: Setup) -> Sequence[Deck]:
        """Only these are checked: another of the player's may be meant for another host's cards."""
        entries, wanted = self._reader.deck_entries(setup.decks), title_key(setup.deck)
        if wanted in (RANDOM_DECK, ""):
            return self._reader.decks(entries) or self.library.decks
        own = [(place, entry) for place, entry in entries if title_key(name_of(entry)) == wanted]
        shipped = [deck for deck in self.library.decks if title_key(deck.name) == wanted]
        if own or shipped:
            return self._reader.decks(own) or shipped
        known = self._deck_names([name_of(entry) for _, entry in entries])
        reason = unknown("deck", setup.deck, wanted, known)
        raise RefusalError(
            f"Bad setup: {reason}{'' if reason[-1] == '?' else '.'}", Code.BAD_OPTIONS
        )

    def _deck_names(self, own: Sequence[str]) -> dict[str, str]:
        """By `title_key`, in the order of the form."""
        names: dict[str, str] = {}
        for name in (RANDOM_DECK, *filter(None, own), *(deck.name for deck in self.library.decks)):
            names.setdefault(title_key(name), name)
        return names
