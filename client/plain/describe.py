"""Widgets as lines of words."""

from collections.abc import Iterable

from cardd.protocol.scene import (
    AnyWidget,
    Banner,
    Button,
    Card,
    Chart,
    Die,
    Field,
    Figure,
    Grid,
    Group,
    Log,
    Pile,
    Qr,
    Ring,
    Row,
    Seat,
    Stack,
    Text,
    Tile,
)

_RANKS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SUITS = {"c": "clubs", "d": "diamonds", "h": "hearts", "s": "spades"}


def describe(widget: AnyWidget) -> list[str]:
    """What there is to read. Buttons and empty fields are left to `choice`."""
    empty_field = isinstance(widget, Field) and not widget.value
    if widget.pick and (empty_field or isinstance(widget, Button)):
        return []
    return [line for line in _lines(widget) if line.strip()]


def choice(widget: AnyWidget) -> str:
    """A widget that can be picked, with what to type for it."""
    key = widget.pick.key if widget.pick else ""
    key = key.strip() if len(key) == 1 else ""
    if isinstance(widget, Field) and not widget.secret:
        form = "" if widget.value else _form(widget)
        name, key = widget.label, f"{key} and {form or 'a value'}" if key else form
    else:
        name = widget.label if isinstance(widget, Button | Field) else _phrase(_lines(widget))
    return f"{name} ({key})" if key else name


def _lines(widget: AnyWidget) -> list[str]:
    if widget.words is not None:
        return widget.words.split("\n")
    match widget:
        case Text():
            return widget.text.split("\n")
        case Card(face="up"):
            rank = _RANKS.get(widget.rank, widget.rank)
            return [f"{rank} of {_SUITS.get(widget.suit, widget.suit)}"]
        case Card():
            return ["a hidden card"] if widget.face == "down" else []
        case Tile():
            return [f"{widget.label} {'-'.join(widget.edges) or widget.face}".strip()]
        case Figure() | Banner():
            return [_phrase([widget.name, *(f"{stat.kind} {stat.value}" for stat in widget.stats)])]
        case Pile(bet=True, count=0):
            return []
        case Pile():
            return [f"{widget.label} {widget.count:,}".strip()]
        case Die():
            kind = "cube" if widget.numeral else "used die" if widget.used else "die"
            return [f"{kind} {widget.value or 'not rolled'}"]
        case Stack():
            where = f" on {widget.label}" if widget.label else ""
            return [f"{widget.count} {widget.shade}{where}"] if widget.count else []
        case Qr():
            return ["a QR code"]
        case Chart():
            return ["a chart"]
        case Button():
            return [widget.label]
        case Field():
            form = _form(widget)
            value = "set" if widget.secret and widget.value else widget.value
            return [f"{widget.label}: {value}" + (f" ({form})" if form else "")]
        case Log():
            return [line.text for line in widget.lines]
        case _:
            return _group_lines(widget)


def _form(field: Field) -> str:
    return field.note or ", ".join(field.choices)


def _group_lines(group: Group) -> list[str]:
    parts = [describe(child) for child in group.children]
    match group:
        case Seat():
            marks = [*["you"] * group.own, *group.badges, *["to act"] * group.active]
            name = f"{group.name} ({', '.join(marks)})" if marks else group.name
            return [": ".join(filter(None, [name, _phrase(_flat(parts))]))]
        case Ring():
            return describe(group.center) + _flat(parts)
        case Grid():
            # Here a button's label is kept, since it names its row.
            cells, across = [_lines(child) for child in group.children], max(1, group.columns)
            starts = range(0, len(cells), across)
            return [_phrase(_flat(cells[start : start + across])) for start in starts]
        case Row() if all(len(part) <= 1 for part in parts):
            return [_phrase(_flat(parts))]
        case _:
            return _flat(parts)


def _flat(parts: Iterable[list[str]]) -> list[str]:
    return [line for part in parts for line in part]


def _phrase(lines: list[str]) -> str:
    return ", ".join(line for line in lines if line)
