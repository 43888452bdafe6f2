"""What every page has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol
from urllib.parse import urlencode

from msgspec import Struct

from cardd.core.game import Picked
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Bring, File, SeatRequest
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Field,
    Grid,
    Pickable,
    Scene,
    Text,
    Tone,
    pickables,
)
from cardd.protocol.text import quote
from cardd.server.catalog import HostedGame
from cardd.server.rooms.client import RoomClient
from cardd.server.tournaments.client import TournamentClient


class Shown(Struct, gc=False):
    """A scene, and the body of its frame."""

    scene: Scene
    body: bytes


class Navigator(Protocol):
    """The screen, as its pages know it."""

    client: RoomClient
    tournaments: TournamentClient
    bot_level: str
    """The one last chosen in a form."""
    entropy: str | int | None
    """That of the input in hand."""
    in_request: bool
    """A request gets one scene, at its end, however much changes on the way."""

    @property
    def scene(self) -> Scene:
        """The one that was last sent."""

    @property
    def site_url(self) -> str:
        """What links begin with: in a browser, the address that it came by. Empty with no page."""

    def show(self) -> Shown | None:
        """Draws the page anew and sends it, unless `in_request`."""

    def send(self, shown: Shown) -> None: ...

    def send_next_whole(self) -> None:
        """Keeps the next scene from going as a delta."""

    def send_file(self, file: File) -> None:
        """For their client to save."""

    def brought(self, hosted: HostedGame) -> Bring:
        """What the player's files hold for that game."""

    def kept(self, hosted: HostedGame) -> bytes:
        """What the player had made in that game's editor when this page was opened."""

    async def open(self, address: str) -> None: ...

    async def enter(self, code: str, request: SeatRequest) -> None:
        """Sits down at a table, or watches it, and shows it."""


class Page(ABC):
    """One place that a screen can be at: it draws scenes, and takes the input on them.

    `pick` and `typed` say whether they made a move, and raise `RefusalError` for an alert.
    """

    tournament = ""
    """The code of the tournament that it is a page of, if any."""

    def __init__(self, screen: Navigator) -> None:
        self.screen = screen
        self.lobby, self.player = screen.client.lobby, screen.client.player

    @abstractmethod
    def draw(self) -> Scene: ...

    @abstractmethod
    async def pick(self, picked: Picked, stamp: int) -> bool:
        """`picked` is a widget of the scene that was last drawn."""

    async def typed(self, text: str) -> bool:
        scene = self.screen.scene
        picked = find_widget(text, pickables(scene))
        if picked:
            return await self.pick(picked, scene.stamp)
        if text.strip().lower() != "lobby":
            raise not_understood(text)
        await self.screen.open("lobby")
        return False

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:  # noqa: B027
        """Goes back to what `address_of` was given, when a client reopens the page."""

    def close(self) -> None:  # noqa: B027
        """The screen has gone on to another page."""


def address_of(path: str, overlay: str = "", state: Mapping[str, str] | None = None) -> str:
    """`PATH/OVERLAY?STATE`, which holds all that a page needs to come back after a lost link."""
    query = urlencode(state or {}, safe=":,")
    return path + f"/{overlay}" * bool(overlay) + f"?{query}" * bool(query)


def button(name: str, label: str, key: str = "", hint: str = "", tone: Tone = "normal") -> Button:
    return Button(label, tone, id=name, pick=Pickable(key, hint))


QUIT = button("quit", "Quit", "q", "Close cardc. Your seats are kept.")
HELP = button("help", "Help", "?")
BACK = button("back", "Back", "esc")


def table_of(
    rows: Sequence[Sequence[str | Button]], name_column: int, tones: Sequence[Tone] = ()
) -> Grid:
    """A table with a heading. All its columns but one hold numbers."""
    row_tones: list[Tone] = ["quiet", *(tones or ["normal"] * (len(rows) - 1))]
    cells = [
        Text(cell, tone, wrap=False, numeric=column != name_column)
        if isinstance(cell, str)
        else cell
        for row, tone in zip(rows, row_tones, strict=True)
        for column, cell in enumerate(row)
    ]
    return Grid(cells, len(rows[0]), headed=True)


def not_understood(text: str) -> RefusalError:
    return RefusalError(f"{quote(text)} is none of the choices here.", Code.UNREADABLE)


def find_widget(text: str, widgets: Iterable[AnyWidget]) -> Picked | None:
    """The widget that typed words name: by its key or its label, and for a field then a value.

    The first words of a button's label will do, where no other label begins with them. A field's
    key that is a sign needs no space after it, and "help" is whatever `?` shows.
    """
    typed = " ".join(re.sub(r"^\s*([!/])", r"\1 ", text).split())
    plain = typed.lower().replace("_", " ").replace("=", " ")
    plain = "?" if plain == "help" else plain
    named: list[tuple[int, Picked]] = []
    begun: list[Picked] = []
    for widget in widgets:
        assert widget.pick
        label = widget.label.lower() if isinstance(widget, Button | Field) else ""
        for name in filter(None, (widget.pick.key.lower(), label)):
            if name == (plain or "enter"):
                named.append((len(name), Picked(widget.id)))
            elif isinstance(widget, Field) and plain.startswith(name + " "):
                named.append((len(name), Picked(widget.id, typed[len(name) + 1 :].strip())))
        if plain and label.startswith(plain + " "):
            begun.append(Picked(widget.id))
    if named:
        return max(named, key=lambda found: found[0])[1]
    return begun[0] if len(begun) == 1 else None
