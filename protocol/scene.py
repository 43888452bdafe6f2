"""The scene vocabulary: what a person is shown, by meaning and not by pixels or cells."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from cardd.protocol.messages import ServerMessage

# What a game may draw with. The rest is between the server and its clients.
__all__ = [
    "AnyWidget",
    "Banner",
    "Board",
    "Button",
    "Card",
    "Chart",
    "Column",
    "Die",
    "Element",
    "Emblem",
    "Field",
    "Figure",
    "Grid",
    "Line",
    "Log",
    "Mark",
    "Motion",
    "Pickable",
    "Pile",
    "Ring",
    "Row",
    "Seat",
    "Series",
    "Shade",
    "Spread",
    "Stack",
    "Stat",
    "Text",
    "Tile",
    "Tone",
    "TouchLine",
]

Tone = Literal["normal", "quiet", "strong", "good", "bad", "notice"]
Mark = Literal["chosen", "target", "highlight", "dim"]
Shade = Literal["dark", "light"]
Element = Literal["fire", "water", "earth", "ice"]
Emblem = Literal[
    "fire", "water", "earth", "ice", "lightning", "rock", "blast", "poison", "moon", "mushroom",
    "arrow", "leaf", "wall", "wing", "spade", "swarm", "gem", "gear", "star", "flag",
]  # fmt: skip

OWNER_SYMBOLS = "●▲■◆"
"""What tells the owners of tiles apart where colour cannot, the first owner's first."""


class Pickable(Struct, frozen=True, omit_defaults=True):
    """How to pick a widget. `key` is one character, `enter`, `esc`, `backspace`, or empty.

    `enter` marks where the cursor starts. `hint` is shown while the cursor is on the widget.
    A `futile` pick takes a move no further, as a rule because it is refused with a reason: the
    cursor passes it by, and it is not listed as a choice. A field with `spare_keys` is sent any
    character that is no widget's key, so that a wrong key gets an answer.
    """

    key: str = ""
    hint: str = ""
    futile: bool = False
    spare_keys: bool = False


class Line(Struct, frozen=True, array_like=True):
    """A line of text, in a log or in a widget's detail."""

    text: str
    tone: Tone = "normal"


class TouchLine(Line, frozen=True):
    """A line with a third item: its `touch` wording, as in `Text`."""

    touch: str = ""


class Widget(Struct, tag_field="kind", tag=str.lower, kw_only=True, omit_defaults=True, gc=False):
    """What all widgets have.

    `id` is unique in the scene and stable between scenes; whatever is picked or moved needs one.
    `words` say what the widget is, in plain mode and where a client does not know its kind. A
    group's words stand for all that is in it. None leaves it to the widget's label or children.

    `detail` is all that there is to read about it, a heading first. A widget with an id and detail
    can be looked at by anyone at any time, with no word to the server. A client has one place
    where it shows the detail of what is looked at, or else of what is `chosen`.
    """

    id: str = ""
    words: str | None = None
    pick: Pickable | None = None
    mark: Mark | None = None
    detail: Sequence[Line] = ()


class Text(Widget):
    """A paragraph, wrapped to fit. With `wrap` off it is a label, which may be cut short.

    A `numeric` one is a number in a column of numbers, which line up at the right. `touch` is the
    wording for a browser, if `text` speaks of a terminal's keys or signs. Empty leaves it out.
    """

    text: str
    tone: Tone = "normal"
    wrap: bool = True
    numeric: bool = False
    touch: str | None = None


class Card(Widget):
    """A card, its back, or the empty place for one.

    `rank` is `2`…`9`, `T`, `J`, `Q`, `K` or `A`, and `suit` one of `c`, `d`, `h` and `s`. A `minor`
    card matters less than the others, and is the first to be drawn smaller.
    """

    face: Literal["up", "down", "empty"] = "up"
    rank: str = ""
    suit: str = ""
    minor: bool = False


class Tile(Widget):
    """A square card with a value on each edge, its back, the empty place for one, or a coin.

    `edges` are a character each, for the top, right, bottom and left. `owner` counts from 0, and
    gives a colour and one of `OWNER_SYMBOLS`. `shift` is what the tile's place adds to each edge.
    `label` is its short name, or its place's. Those `on_board` are the cells of a `Grid`, and
    are drawn largest, and a `minor` one is the first to be drawn smaller. It always has `words`.
    """

    face: Literal["up", "down", "empty", "coin"] = "up"
    edges: Sequence[str] = ()
    owner: int = 0
    element: Element | None = None
    shift: int = 0
    label: str = ""
    on_board: bool = False
    minor: bool = False


class Stat(Struct, frozen=True, array_like=True):
    """A number that describes a figure or a player. Its `tone` tells that it is not as usual."""

    kind: Literal["attack", "health", "defense", "energy", "time", "hand", "deck"]
    value: int
    tone: Tone = "normal"


class Figure(Widget):
    """A card with a name, its back, or the empty place for one. It always has `words`.

    It stands on the `field`, is held in a `hand`, or is the `ground` between two sides, with a
    `label` for that place. A `far` one is the other side's. `notes` are a word or two each on its
    present state, the weightiest first, and `text` is shown as far as there is room. Its picture
    is made from its `emblems`: the first gives the colour and the main shape.
    """

    name: str = ""
    face: Literal["up", "down", "empty"] = "up"
    place: Literal["field", "hand", "ground"] = "field"
    far: bool = False
    label: str = ""
    costs: Sequence[Stat] = ()
    stats: Sequence[Stat] = ()
    notes: Sequence[str] = ()
    text: Sequence[str] = ()
    emblems: Sequence[Emblem] = ()


class Banner(Widget):
    """A line across the table with a player's name and numbers. `active` while they are to act."""

    name: str
    note: str = ""
    stats: Sequence[Stat] = ()
    active: bool = False


class Pile(Widget):
    """A number of counters, such as chips.

    A `bet`, anywhere within a seat, lies on the table in front of it, and is blank while it is 0.
    """

    count: int
    label: str = ""
    icon: str = ""
    bet: bool = False


class Die(Widget):
    """A die in a side's `shade`, blank while its `value` is 0. A `numeral` one has no pips."""

    value: int = 0
    shade: Shade = "light"
    used: bool = False
    numeral: bool = False


class Stack(Widget):
    """One side's round counters. Off a board, it is only the counters.

    On a board it is a `place`, and `grows` down from the far edge or up from the near one. `label`
    is the place's name for everyone, and `number`, unless 0, the viewer's own for it. The mark
    `highlight` says that a counter can leave it, and `target` that the `chosen` one can come.
    """

    count: int
    shade: Shade
    place: Literal["point", "bar", "tray"] = "point"
    grows: Literal["up", "down"] = "up"
    label: str = ""
    number: int = 0


class Qr(Widget):
    """A QR code: a square of rows in which `1` is a dark module, without the quiet zone.

    `label` is the address that it holds.
    """

    rows: Sequence[str]
    label: str = ""


class Series(Struct, frozen=True):
    """One line of a chart. None is a gap."""

    name: str
    values: Sequence[float | None]


class Chart(Widget):
    """Lines over a common x axis, which counts `label`s from `first`. It always has `words`."""

    series: Sequence[Series]
    label: str = ""
    first: int = 0

    def bounds(self) -> tuple[float, float]:
        """The least value and the greatest."""
        values = [value for each in self.series for value in each.values if value is not None]
        return min(values, default=0), max(values, default=0)


class Button(Widget):
    """A choice with a label. Without a `pick` it is disabled.

    One with an `amount` is a quick way to enter that in the number field beside it, and may be
    shown as a preset of that field. A `picture` is a few pieces that show what is chosen.
    """

    label: str
    tone: Tone = "normal"
    amount: int | None = None
    picture: "Sequence[AnyWidget]" = ()


class Field(Widget):
    """A value to enter: one of `choices`, or else text, of which `note` gives the form or range.

    A `secret` one is masked while it is typed. One that takes a whole number has `limits`: the
    least and the most. `about` describes each of the choices, in their order.
    """

    label: str
    value: str = ""
    choices: Sequence[str] = ()
    note: str = ""
    secret: bool = False
    limits: tuple[int, int] | None = None
    about: Sequence[str] = ()


class Log(Widget):
    """The latest lines, oldest first. The last `fresh` of them are new in this scene.

    A line of chat begins with `» `, as no other does.
    """

    lines: Sequence[Line]
    fresh: int = 0


class Group(Widget):
    """A widget that holds others."""

    children: "Sequence[AnyWidget]"


class Row(Group):
    """Side by side. `tight` children belong together, as the cards of a hand do.

    The cards of a `fan` may overlap. A `facing` row runs across the table, from the viewer's side
    to the far one, so an upright screen may show it from the bottom to the top. A row of seats
    may wrap.
    """

    tight: bool = False
    fan: bool = False
    facing: bool = False


class Spread(Group):
    """Side by side in equal shares of the width, as lanes are."""


class Column(Group):
    """One below the other.

    A `steady` column holds short lines that change with every move, and keeps one width. The seats
    in a `shared` one share a side of the table, and an upright screen may put them side by side.
    A `folded` one is seldom needed, and a client may put it away behind those words.
    """

    align: Literal["start", "center"] = "center"
    steady: bool = False
    shared: bool = False
    folded: str = ""


class Grid(Group):
    """Filled row by row, with its columns in line.

    With `reflow` only the children's order has meaning, and a client may take the columns that fit.
    A `headed` one is a table of facts, such as standings, whose first row names the columns.
    """

    columns: int
    reflow: bool = False
    headed: bool = False


class Seat(Group):
    """A player's place: a name, short marks such as the dealer's, and their things side by side.

    `active` is set while they are to act, and `own` for the one who is looking. `shade` is that
    of their counters.
    """

    name: str
    badges: Sequence[str] = ()
    active: bool = False
    own: bool = False
    shade: Shade | None = None


class Ring(Group):
    """A table: `children` sit around `center`, clockwise from the one nearest the viewer."""

    center: "AnyWidget"


class Board(Group):
    """Felt in a frame, with points of alternating colours along its far and near edges.

    Its stacks lie along their edges, from left to right. Its other children stand beside it, from
    the far player's to the near player's.
    """


_Piece = Card | Tile | Figure | Pile | Die | Stack | Qr | Chart
_Group = Row | Spread | Column | Grid | Seat | Ring | Board
AnyWidget = Text | Banner | _Piece | Button | Field | Log | _Group


class Motion(Struct, omit_defaults=True, gc=False):
    """One step on the way to a scene that is already true.

    `move` flies `piece` from the widget `source` to the widget `target`, `flip` turns `target`
    over, and `hold` waits `seconds`. Until the motion ends, each of `stand_ins` is drawn in place
    of the widget with its id; where several waiting motions have one for an id, the first counts.
    The last `untold` lines of the log lie still ahead, and stay hidden during the motion.
    An `essential` hold shows what the scene does not, and is kept where animation is switched off.
    """

    kind: Literal["move", "flip", "hold"]
    source: str = ""
    target: str = ""
    piece: AnyWidget | None = None
    seconds: float = 0.0
    stand_ins: Sequence[AnyWidget] = ()
    untold: int = 0
    essential: bool = False


class Timer(Struct, frozen=True, omit_defaults=True):
    """A running clock, which the client counts down: first `move` seconds, then the `bank`.

    `allowed` is the whole time for a move. A client may show the clock on the `active` seat.
    """

    name: str
    move: float
    bank: float
    own: bool = False
    allowed: float = 0.0


class Scene(ServerMessage, kw_only=True):
    """A whole screen.

    `page` is its address, which `open` takes. The part before any `?` names the page, and the rest
    is its state. `stamp` changes when what can be picked comes to mean something else, and a pick
    repeats it. `prompt` says what to do now, and `alert` why the last input was refused. `menu`
    holds the keys that stay at hand on the bottom line. `your_turn` is set while a game waits for
    this person, and `over` once it has ended. A `private` scene shows what other players must not
    see. A page with `scrolls` may be taller than the window. `qr` is the big screen's
    invitation, which stands beside the body.
    """

    page: str
    stamp: int
    title: str
    body: AnyWidget
    log: Log | None = None
    prompt: str = ""
    alert: str = ""
    menu: Sequence[Button | Field] = ()
    motions: Sequence[Motion] = ()
    timers: Sequence[Timer] = ()
    your_turn: bool = False
    over: bool = False
    private: bool = False
    scrolls: bool = False
    qr: Qr | None = None


def walk(widget: AnyWidget) -> Iterator[AnyWidget]:
    """The widget and all within it, in reading order."""
    yield widget
    if isinstance(widget, Group):
        for child in widget.children:
            yield from walk(child)
    if isinstance(widget, Ring):
        yield from walk(widget.center)


def pickables(scene: Scene) -> list[AnyWidget]:
    """All that can be picked: the body's widgets, then the menu's."""
    return [widget for widget in (*walk(scene.body), *scene.menu) if widget.pick]


def can_pick(widget: AnyWidget, widget_id: str) -> bool:
    """Whether it, or something within it, has that id and can be picked."""
    # From the end, where the controls are.
    ahead = [widget]
    while ahead:
        widget = ahead.pop()
        if widget.id == widget_id and widget.pick:
            return True
        if isinstance(widget, Group):
            ahead += [widget.center, *widget.children] if type(widget) is Ring else widget.children
    return False


def readables(scene: Scene) -> list[AnyWidget]:
    """All that can be looked at."""
    return [widget for widget in walk(scene.body) if widget.id and widget.detail]


def read_scene(message: dict[str, Any]) -> Scene:
    """A received scene. What a newer server added is shown as its words, or left out."""
    try:
        return msgspec.convert(message, Scene)
    except msgspec.ValidationError:
        known = {
            "body": _known_widget(message.get("body")),
            "log": message.get("log") if _fits(message.get("log"), Log) else None,
            "menu": [item for item in message.get("menu", ()) if _fits(item, Button | Field)],
            "motions": [],
        }
        return msgspec.convert(message | known, Scene)


def _fits(value: object, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True


def _known_widget(widget: Any) -> Any:
    if not isinstance(widget, dict):
        return widget
    widget = dict(widget)
    if isinstance(widget.get("children"), list):
        widget["children"] = [_known_widget(child) for child in widget["children"]]
    if "center" in widget:
        widget["center"] = _known_widget(widget["center"])
    if _fits(widget, AnyWidget):
        return widget
    common = {key: widget[key] for key in ("id", "words", "pick", "detail") if key in widget}
    if "children" in widget:
        return common | {"kind": "column", "children": widget["children"]}
    words = widget.get("words") or widget.get("text") or widget.get("label") or ""
    return common | {"kind": "text", "text": words}
