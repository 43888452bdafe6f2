"""Pikcards, a lane battler whose cards are data."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self, get_args

import msgspec
from msgspec.structs import replace

from cardd.core.game import (
    Chance,
    Code,
    Draft,
    Game,
    LocalFile,
    Picked,
    Picture,
    RefusalError,
    Reload,
    Stage,
    Standing,
    Step,
    rank_by_score,
)
from cardd.core.games.pikcards.bots import levels
from cardd.core.games.pikcards.cards.library import (
    Deck,
    Library,
    Opening,
    decode_library,
    shipped_library,
)
from cardd.core.games.pikcards.encoding import PikcardsEncoding
from cardd.core.games.pikcards.formats.lenient_json import (
    FaultsError,
    name_of,
    peek,
    title_key,
    unknown,
)
from cardd.core.games.pikcards.formats.reader import FileReader, Scenario
from cardd.core.games.pikcards.rules import debugger, engine
from cardd.core.games.pikcards.rules.actions import PikcardsAction
from cardd.core.games.pikcards.rules.events import PikcardsEvent
from cardd.core.games.pikcards.rules.options import RANDOM_DECK, Options, Setup
from cardd.core.games.pikcards.rules.state import State
from cardd.core.games.pikcards.rules.view import View, disguise, view_of
from cardd.core.games.pikcards.ui import motions, narration, scene
from cardd.core.games.pikcards.ui.deck_builder import DeckBuilder, describe
from cardd.core.games.pikcards.ui.parsing import look_up, parse
from cardd.protocol.scene import Line, Motion
from cardd.protocol.text import MAX_NAME

__all__ = ["Pikcards"]

DECKS_FILE = "decks.json"

_Stage = Stage[View, PikcardsAction]


class Pikcards(Game[Options, State, View, PikcardsAction]):
    """The game, played with one library of cards."""

    name = "pikcards"
    title = "Pikcards"
    summary = "Play minions into lanes by day, and see them fight by night, for 2."
    deal_name = "part"
    cover = tuple(
        replace(scene.printed(shipped_library()[name]), detail=(), text=())
        for name in ("Blue Pikmin", "Red Pikmin", "Fiery Blowhog")
    )

    state_type = State
    encoding = PikcardsEncoding
    view_type = View
    action_types = get_args(PikcardsAction)
    event_types = get_args(PikcardsEvent)

    hidden_information = True
    quick_bots = frozenset({"easy"})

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
        self.bots = levels(self.library)
        self.editor = DeckBuilder(self.library)

    # The rules

    def start(self, options: Options, setups: Sequence[Setup], chance: Chance) -> Step[State]:
        opening = self.opening(options, setups, chance)
        return engine.start(opening, self.library, chance, self.bots["easy"])

    def deciding(self, state: State) -> Sequence[int]:
        return debugger.deciding(state)

    def legal(self, state: State, seat: int) -> Sequence[PikcardsAction]:
        return debugger.legal(state, seat, self._library_of(state))

    def apply(self, state: State, seat: int, action: PikcardsAction, chance: Chance) -> Step[State]:
        apply = debugger.apply if state.scenario else engine.apply
        return apply(state, seat, action, self._library_of(state), chance)

    def is_over(self, state: State) -> bool:
        return state.phase == "over"

    def result(self, state: State) -> Standing:
        return rank_by_score([player.health for player in state.players])

    def view(self, state: State, seat: int | None) -> View:
        return view_of(state, seat, self._library_of(state))

    def disguise(self, state: State, seat: int | None, chance: Chance) -> State:
        return disguise(state, seat, self._library_of(state), chance)

    def _library_of(self, source: State | _Stage) -> Library:
        """The cards, with those that a debug game has reloaded."""
        cards = source.debugger.cards if isinstance(source, State) else source.view.reloaded
        return self.library.with_cards(cards)

    # For people

    def scene(self, stage: _Stage) -> Picture:
        return scene.picture(stage, self._library_of(stage))

    def motions(self, stage: _Stage, index: int) -> Sequence[Motion]:
        return motions.motions(stage, index, self._library_of(stage))

    def narrate(
        self, event: PikcardsEvent, names: Sequence[str], seat: int | None
    ) -> Sequence[Line]:
        return narration.narrate(event, names, seat)

    def parse(self, stage: _Stage, entry: Picked | str) -> PikcardsAction | Draft | Reload | None:
        return parse(stage, entry, self._library_of(stage))

    def look_up(self, stage: _Stage, text: str) -> Sequence[Line]:
        return look_up(stage, text, self._library_of(stage))

    # Hosts' and players' files

    @functools.cached_property
    def _reader(self) -> FileReader:
        return FileReader(self.library)

    def with_host_file(self, flag: str, value: Any) -> Self:
        return type(self)(self._reader.with_set(value))

    def material(self) -> bytes:
        return msgspec.json.encode(self.library.as_set())

    def with_material(self, material: bytes) -> Self:
        return type(self)(decode_library(material))

    def check_options(self, options: Options, seats: int) -> None:
        self._scenario(options)

    def check_setup(self, options: Options, setup: Setup) -> None:
        self._possible_decks(setup)

    def setup_choices(self, setup: Mapping[str, Any]) -> Mapping[str, Mapping[str, str]]:
        try:
            own = [name_of(entry) for _, entry in self._reader.deck_entries(setup.get("decks"))]
        except FaultsError:
            own = []  # Sitting down is refused, with the reason.
        about = {deck.name: describe(deck, self.library) for deck in self.library.decks}
        about |= dict.fromkeys(own, "From your file.") | {RANDOM_DECK: "Leave it to chance."}
        return {"deck": {name: about[name] for name in self._deck_names(own).values()}}

    def shown_names(self, options: Options, names: Sequence[str]) -> Sequence[str]:
        given = [name_of(peek(options.scenario, side)) for side in Scenario().sides]
        return [new[:MAX_NAME].rstrip() or old for new, old in zip(given, names, strict=False)]

    def is_rated(self, options: Options, setups: Sequence[Setup]) -> bool:
        return options.scenario is None

    def starts_slowly(self, options: Options) -> bool:
        return options.scenario is not None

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
        """The scenario, and the listed decks that each side may be dealt, which alone are read."""
        if options.scenario is None:
            return Scenario(), [(), ()]
        entries = self._reader.deck_entries(options.scenario_decks)
        scenario = self._reader.scenario(options.scenario, len(entries), options.num_lanes)
        shipped = self.library.decks
        return scenario, [
            self._reader.decks([entries[index] for index in side.indexes(len(entries))])
            if entries
            else [shipped[index] for index in side.indexes(len(shipped))]
            for side in scenario.sides.values()
        ]

    def _possible_decks(self, setup: Setup) -> Sequence[Deck]:
        """The decks that a setup may be dealt. Its others may be for another host: not checked."""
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
