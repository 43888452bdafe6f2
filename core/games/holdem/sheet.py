"""The closing sheet: what each player bought in for, and what they won or lost."""

from collections.abc import Sequence

from cardd.core.games.holdem.narration import labels
from cardd.core.games.holdem.view import PlayerView, View
from cardd.protocol.scene import AnyWidget, Column, Grid, Text, Tone
from cardd.protocol.text import shorten

_HEADINGS = ("Player", "Bought in", "Chips", "Net")
_MOST_ROWS = 14
_MOST_LINES_WITH_A_SHOWDOWN = 12
_NAME_CELLS = 24


def closing_sheet(view: View, names: Sequence[str]) -> Column:
    """The best first, with those who left. Its words also hold those who do not fit."""
    ranked = sorted(view.players, key=lambda player: -player.net)
    listed = [p for place, p in enumerate(ranked) if place < _MOST_ROWS - 1 or p.seat == view.seat]
    if len(ranked) <= _MOST_ROWS:
        listed = ranked
    rows = [_HEADINGS, *(_row(view, player, names[player.seat]) for player in listed)]
    tones: list[Tone] = ["quiet", *(_tone(player.net) for player in listed)]
    cells = [max(len(row[column]) for row in rows) for column in range(len(_HEADINGS))]
    grid: list[AnyWidget] = [
        Text(text.rjust(cells[column]) if column else text, tone, wrap=False)
        for row, tone in zip(rows, tones, strict=True)
        for column, text in enumerate(row)
    ]
    parts: list[AnyWidget] = [Text("Closing sheet", "strong"), Grid(grid, len(_HEADINGS))]
    if more := len(ranked) - len(listed):
        parts.append(Text(f"The other {more} are in the final standings.", "quiet"))
    if view.shown and len(ranked) + len(view.shown) <= _MOST_LINES_WITH_A_SHOWDOWN:
        parts += [Text(""), _showdown(view, names)]
    spoken = [_words(player, names[player.seat]) for player in ranked]
    return Column(parts, id="sheet", words="\n".join(["Closing sheet:", *spoken]))


def _showdown(view: View, names: Sequence[str]) -> Column:
    """The sheet takes the table's place at once, and people want to see how it ended."""
    hands = [f"{shorten(names[s.seat], _NAME_CELLS)}: {labels(s.cards)}" for s in view.shown]
    return Column([Text(f"Last board: {labels(view.board)}"), *map(Text, hands)])


def _row(view: View, player: PlayerView, name: str) -> tuple[str, str, str, str]:
    note = " (left)" if player.presence == "left" else " (you)" * (player.seat == view.seat)
    who = shorten(name, _NAME_CELLS) + note
    return who, f"{player.bought:,}", f"{player.stack:,}", _signed(player.net)


def _words(player: PlayerView, name: str) -> str:
    ending = "left" if player.presence == "left" else "ended"
    return (
        f"{name} bought in for {player.bought:,} and {ending} with {player.stack:,}: "
        f"net {_signed(player.net)}."
    )


def _signed(net: int) -> str:
    return f"{net:+,}" if net else "0"


def _tone(net: int) -> Tone:
    return "good" if net > 0 else "bad" if net < 0 else "normal"
