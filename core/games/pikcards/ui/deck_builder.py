"""The deck builder: a player's kept decks, and the page on which one of them is put together.

What is kept is a deck list, as in decks.json, though its decks may be unfinished. The page's state
is the open `deck`, the filters, the `page` of cards, and `delete` while that is being asked.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from cardd.core.editor import BACK, Editor, PageState
from cardd.core.game import Code, Picked, Picture, RefusalError
from cardd.core.games.pikcards.cards.language import MAX_NAME, Kind
from cardd.core.games.pikcards.cards.library import DECK_SIZE, MAX_COPIES, Card, Deck, Library
from cardd.core.games.pikcards.cards.wording import listed, title
from cardd.core.games.pikcards.formats.lenient_json import name_of, tidy, title_key
from cardd.core.games.pikcards.rules.options import RANDOM_DECK
from cardd.core.games.pikcards.ui.scene import printed
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Chart,
    Column,
    Field,
    Grid,
    Pickable,
    Row,
    Series,
    Text,
)
from cardd.protocol.text import quote

MAX_KEPT = 30
_MAX_CARDS = 2 * DECK_SIZE
_CARDS_A_PAGE = 10
_DEAREST = 7
_COSTS = [*map(str, range(_DEAREST)), f"{_DEAREST}+"]
_COPIES = [str(count) for count in range(MAX_COPIES + 1)]
_IN_DECK = "in the deck"
# The first choice of each is no filter.
_FILTERS = {
    "show": ["all cards", _IN_DECK],
    "kind": ["any", *get_args(Kind)],
    "energy": ["any", *_COSTS],
}
_FILTER_KEYS = {"show": "v", "kind": "k", "energy": "e"}


def describe(deck: Deck, library: Library) -> str:
    """A sentence for choosing a deck: its own, or one on what is in it."""
    cards = _known_cards(deck, library)
    if deck.description or not cards:
        return deck.description
    minions = sum(card.kind == "minion" for card in cards)
    tags = Counter(tag for card in cards for tag in sorted(card.tags)).most_common(2)
    most = f", most often {listed(title(tag) for tag, _ in tags)}" if tags else ""
    energy = fmean(card.energy for card in cards)
    return f"{minions} of its cards are minions{most}. A card costs {energy:.1f} Energy on average."


class DeckBuilder(Editor):
    """Builds decks from a library's cards."""

    title = "Deck builder"

    def __init__(self, library: Library) -> None:
        self._library = library

    def choices(self, kept: bytes) -> Mapping[str, Mapping[str, str]]:
        ready = [deck for deck in _decks(kept) if not self._lack(deck)]
        return {"deck": {deck.name: f"Yours. {describe(deck, self._library)}" for deck in ready}}

    def complete(self, kept: bytes, setup: Mapping[str, Any]) -> Mapping[str, Any]:
        """A deck of that name from the player's own file comes first."""
        name, brought = str(setup.get("deck", "")), setup.get("decks")
        in_file = map(name_of, brought) if isinstance(brought, list) else ()
        deck = _find(_decks(kept), name)
        if deck is None or title_key(name) in map(title_key, in_file):
            return setup
        return {**setup, "decks": [{"name": deck.name, "cards": list(deck.cards)}]}

    def _lack(self, deck: Deck) -> str:
        """What keeps a deck from being played, or nothing."""
        if gone := sorted({name for name in deck.cards if name not in self._library.cards}):
            return f"take out {listed(gone)}, which this server no longer has"
        more = DECK_SIZE - len(deck.cards)
        return "" if not more else f"add {more}" if more > 0 else f"take out {-more}"

    def _progress(self, deck: Deck) -> Text:
        lack = self._lack(deck)
        words = f"{len(deck.cards)} of {DECK_SIZE} cards: {lack or 'ready to play'}."
        return Text(words, "notice" if lack else "good")

    # Drawing

    def draw(self, kept: bytes, state: PageState) -> Picture:
        decks = _decks(kept)
        deck = _find(decks, state.get("deck", ""))
        if deck is None:
            return self._draw_list(decks)
        if "delete" in state:
            keep = Button("Keep it", id="keep", pick=Pickable("enter"))
            delete = Button("Delete it", "bad", id="really_delete", pick=Pickable("y"))
            return Picture(Column([Text(f"Delete {deck.name} for good?"), Row([keep, delete])]))
        return self._draw_deck(deck, state)

    def _draw_list(self, decks: Sequence[Deck]) -> Picture:
        rows: list[AnyWidget] = []
        for number, deck in enumerate(decks, 1):
            pick = Pickable(str(number) if number < 10 else "", "Open this deck.")
            rows += [Button(deck.name, id=f"open:{deck.name}", pick=pick), self._progress(deck)]
        starts = [deck.name for deck in (*self._library.decks, *decks)]
        parts: list[AnyWidget] = [
            Text("Your decks", "strong"),
            Grid(rows, 2) if rows else Text("You have none yet.", "quiet"),
            Text(""),
            Text("New deck", "strong"),
            Button("Start empty", id="new", pick=Pickable("n", "Make a deck from nothing.")),
            *(
                Button(f"Copy {name}", id=f"copy:{name}", pick=Pickable(hint="Start from a copy."))
                for name in dict.fromkeys(starts)
            ),
        ]
        prompt = "Open a deck, or start one. They are kept under your name, for you alone."
        return Picture(Column(parts, "start"), prompt)

    def _draw_deck(self, deck: Deck, state: PageState) -> Picture:
        names = self._filtered(deck, state)
        page, pages = _page(state, len(names))
        table, chart = _curve(_known_cards(deck, self._library))
        search = Pickable("f", "In names, traits and texts.")
        parts: list[AnyWidget] = [
            Field("Name", deck.name, id="name", pick=Pickable("r")),
            table,
            Field("Find", state.get("find", ""), note="words", id="find", pick=search),
            *(_filter_field(state, name) for name in _FILTERS),
            Text(""),
        ]
        for name in names[page * _CARDS_A_PAGE :][:_CARDS_A_PAGE]:
            parts += self._card(name, deck.cards.count(name))
        turning: list[AnyWidget] = [
            Button("Previous", id="previous", pick=Pickable("p") if page else None),
            Text(f"Page {page + 1} of {pages}", "quiet", wrap=False),
            Button("Next", id="next", pick=Pickable("n") if page + 1 < pages else None),
        ]
        parts += [
            Row(turning) if names else Text("No card is like that.", "quiet"),
            Text(""),
            *[chart] * bool(deck.cards),
            Button("Delete", "bad", id="delete", pick=Pickable(hint="Delete this deck.")),
        ]
        return Picture(Column(parts, "start"), f"Saved. {self._progress(deck).text}")

    def _card(self, name: str, copies: int) -> list[AnyWidget]:
        field = Field(name, str(copies), _COPIES, id=f"card:{name}", pick=Pickable())
        return [field, Text(self._about(name), "quiet")]

    def _about(self, name: str) -> str:
        if name not in self._library.cards:
            return "This server no longer has this card."
        heading, *rules = (line.text for line in printed(self._library[name]).detail)
        return " · ".join([heading.removeprefix(f"{name} · "), *rules])

    def _filtered(self, deck: Deck, state: PageState) -> list[str]:
        """The names of the cards to show, the cheapest first."""
        show, kind, energy = (_filter(state, name) for name in _FILTERS)
        words = title_key(state.get("find", "")).split()
        own = {*deck.cards, *_taken_out(state)}
        cards = [
            card
            for card in self._library.cards.values()
            if (show != _IN_DECK or card.name in own)
            and kind in ("any", card.kind)
            and energy in ("any", _cost(card))
            and (not words or _has_all(f"{card.name} {self._about(card.name)}", words))
        ]
        gone = sorted({name for name in deck.cards if name not in self._library.cards})
        return [*gone, *(card.name for card in sorted(cards, key=lambda c: (c.energy, c.name)))]

    # Picks

    def pick(self, kept: bytes, state: PageState, picked: Picked) -> tuple[bytes, PageState]:
        decks = _decks(kept)
        deck = _find(decks, state.get("deck", ""))
        verb, _, name = picked.widget.partition(":")
        if verb == "open":
            return kept, {"deck": name}
        if verb in ("new", "copy"):
            new = self._new_deck(decks, name)
            shown = {"show": _IN_DECK} if new.cards else {}
            return _encode([*decks, new]), {"deck": new.name, **shown}
        if deck is None or (picked == BACK and "delete" not in state):
            return kept, {}
        if verb == "really_delete":
            return _encode([one for one in decks if one is not deck]), {}
        if verb in ("card", "name"):
            if verb == "card":
                changed = self._with_copies(deck, name, picked.text)
                if state.get("show") == _IN_DECK and name not in changed.cards:
                    state = {**state, "out": "\n".join([*_taken_out(state), name][-_CARDS_A_PAGE:])}
            else:
                changed = replace(deck, name=self._free_name(decks, deck, picked.text))
            decks = [changed if one is deck else one for one in decks]
            return _encode(decks), {**state, "deck": changed.name}
        return kept, self._browse(deck, state, picked)

    def _browse(self, deck: Deck, state: PageState, picked: Picked) -> PageState:
        widget, text = picked.widget, tidy(picked.text)[:MAX_NAME]
        after = {key: value for key, value in state.items() if key != "delete"}
        if widget in ("previous", "next"):
            page, _ = _page(state, len(self._filtered(deck, state)))
            after["page"] = str(page + (1 if widget == "next" else -1))
        elif widget == "delete":
            after["delete"] = ""
        elif widget == "find":
            after |= {"page": "0", widget: text, "show": ""}
        elif widget in _FILTERS:
            after |= {"page": "0", "out": "", widget: _chosen(text, _FILTERS[widget])}
        return after

    def _new_deck(self, decks: Sequence[Deck], copied: str) -> Deck:
        if len(decks) >= MAX_KEPT:
            raise RefusalError(f"You can keep {MAX_KEPT} decks. Delete one first.", Code.LIMIT)
        every = [*decks, *self._library.decks]
        source = _find(every, copied)
        stem = f"My {source.name.removeprefix('My ')}"[: MAX_NAME - 4] if source else "My deck"
        names = (f"{stem} {number}" if number > 1 else stem for number in range(1, len(every) + 2))
        name = next(tidy(name) for name in names if not _find(every, name))
        return Deck(name, tuple(map(self._printed_name, source.cards)) if source else ())

    def _printed_name(self, name: str) -> str:
        card = self._library.find(name)
        return card.name if card else name

    def _free_name(self, decks: Sequence[Deck], deck: Deck, text: str) -> str:
        name, others = tidy(text), [one for one in decks if one is not deck]
        if not title_key(name) or len(name) > MAX_NAME:
            raise RefusalError(f"A name has 1 to {MAX_NAME} characters.", Code.BAD_OPTIONS)
        if title_key(name) == RANDOM_DECK or _find([*others, *self._library.decks], name):
            raise RefusalError(f"The name {quote(name)} is taken.", Code.BAD_OPTIONS)
        return name

    def _with_copies(self, deck: Deck, name: str, text: str) -> Deck:
        copies = int(_chosen(text, _COPIES))
        cards = tuple(sorted([one for one in deck.cards if one != name] + [name] * copies))
        if len(cards) > _MAX_CARDS:
            raise RefusalError(f"A deck has {DECK_SIZE} cards. Take some out first.", Code.LIMIT)
        return replace(deck, cards=cards)


def _decks(kept: bytes) -> list[Deck]:
    return msgspec.json.decode(kept or b"[]", type=list[Deck])


def _encode(decks: Sequence[Deck]) -> bytes:
    return msgspec.json.encode(decks)


def _find(decks: Sequence[Deck], name: str) -> Deck | None:
    key = title_key(name)
    return next((deck for deck in decks if title_key(deck.name) == key), None)


def _known_cards(deck: Deck, library: Library) -> list[Card]:
    return [card for name in deck.cards if (card := library.find(name))]


def _chosen(text: str, choices: Sequence[str]) -> str:
    if (choice := text.strip().lower()) not in choices:
        raise RefusalError(f"Choose {listed(choices, 'or')}.", Code.BAD_OPTIONS)
    return choice


def _taken_out(state: PageState) -> list[str]:
    """The cards whose rows stay although they have just left the deck, so that none moves up."""
    return state.get("out", "").splitlines()


def _filter(state: PageState, name: str) -> str:
    return state[name] if state.get(name) in _FILTERS[name] else _FILTERS[name][0]


def _filter_field(state: PageState, name: str) -> Field:
    pick = Pickable(_FILTER_KEYS[name])
    return Field(name.title(), _filter(state, name), _FILTERS[name], id=name, pick=pick)


def _has_all(text: str, words: Sequence[str]) -> bool:
    key = text.casefold().replace("’", "'")
    return all(word in key for word in words)


def _page(state: PageState, cards: int) -> tuple[int, int]:
    """The page that is shown, from 0, and how many there are."""
    pages, asked = max(1, ceil(cards / _CARDS_A_PAGE)), state.get("page", "")[:4]
    return min(int(asked) if asked.isdecimal() else 0, pages - 1), pages


def _cost(card: Card) -> str:
    return _COSTS[min(card.energy, _DEAREST)]


def _curve(cards: Sequence[Card]) -> tuple[Grid, Chart]:
    """How many cards there are at each cost in Energy, as a table and as a line."""
    by_cost = Counter(map(_cost, cards))
    counts = [by_cost[cost] for cost in _COSTS]
    cells = ["Energy", *_COSTS, "Cards", *map(str, counts)]
    numbers = [Text(cell, wrap=False, numeric=cell[0].isdigit()) for cell in cells]
    spoken = ", ".join(f"{by_cost[cost]} at {cost}" for cost in _COSTS if by_cost[cost]) or "none"
    table = Grid(numbers, len(_COSTS) + 1, headed=True, words=f"Cards by Energy: {spoken}.")
    return table, Chart([Series("Cards", counts)], "Energy", words="")
