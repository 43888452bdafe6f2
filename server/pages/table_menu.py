"""The parts of a table's page that are the room's and not the game's."""

from collections.abc import Sequence

from cardd.core.game import RoomRequest
from cardd.core.options import form_options, show_value
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import Result
from cardd.protocol.scene import AnyWidget, Button, Column, Field, Grid, Line, Pickable, Row, Text
from cardd.server.catalog import Offer
from cardd.server.pages.page import QUIT, button
from cardd.server.rooms.audience import News

RULES = button("room:rules", "Rules", "?")
CHAT = Field("Chat", id="room:chat", pick=Pickable("!", "Say something to the table."))
TYPE = Field(
    "Type a move", id="room:type", pick=Pickable("/", "As the rules write it.", spare_keys=True)
)
MENU = button("room:menu", "Menu", "esc")
LOBBY = button("room:lobby", "Lobby", "l", "Look at the lobby. Your seat is kept.")
LEAVE = button("room:leave", "Leave table", "x", "Give up your seat.", "bad")
RESIGN = button("room:resign", "Resign", "r", "Give up this game as lost.", "bad")
END = button("room:end", "End game", "e", "End it for everyone, as it stands.", "bad")
SIT = button("room:sit", "Take a seat", "t", tone="good")
SIT_OUT = button("room:sit_out", "Sit out", "o", "Keep your seat, but miss the next deals.")
SIT_IN = button("room:sit_in", "Sit in", "i", "Play again from the next deal.", "good")
ADD_BOT = button("room:add_bot", "Add a bot", "a")
FILL = button("room:fill", "Fill with bots", "f", "Bots take all the free seats, and play begins.")
START = button("room:start", "Start", "s", "Begin with those who are here.", "good")
AGAIN = button("room:again", "New table", "n", "Make another table of this game.")
LEVEL_ID = "room:level"


def menu_choices(offer: Offer, news: News, player: str) -> list[Button]:
    table = news.table
    running, hosting = table.status != "over", player == table.host
    free = offer.free_seats(table) > 0
    offered = [
        (SIT, news.seat is None and free),
        (SIT_OUT, _is_granted(news, "sit_out")),
        (SIT_IN, _is_granted(news, "sit_in")),
        (ADD_BOT, hosting and free),
        (AGAIN, not running),
        (LOBBY, True),
        (RESIGN, _is_granted(news, "resign")),
        (LEAVE, running and player in table.members),
        (END, running and hosting),
        (QUIT, True),
    ]
    return [choice for choice, applies in offered if applies]


def _is_granted(news: News, request: RoomRequest) -> bool:
    if news.match is None or news.seat is None:
        return False
    try:
        news.match.play(news.seat, request)
    except RefusalError:
        return False
    return True


def waiting_room(offer: Offer, news: News, player: str, level: str) -> tuple[AnyWidget, str]:
    """The body and the prompt before play begins."""
    table, game = news.table, offer.game
    seats: list[AnyWidget] = []
    for number, seat in enumerate(news.seats, 1):
        notes = {"you": seat.name == player, "host": seat.name == table.host}
        notes["not connected"] = bool(seat.name) and not seat.connected
        note = ", ".join(word for word, holds in notes.items() if holds)
        name = f"{seat.name} ({note})" if note else seat.name or "free"
        seats += [Text(f"Seat {number}", "quiet"), Text(name, "normal" if seat.name else "quiet")]
    changed = [
        f"{option.label.lower()} {show_value(table.options[name])}"
        for name, option in form_options(game.options_type).items()
        if name in table.options and show_value(table.options[name]) != show_value(option.default)
    ]
    parts: list[AnyWidget] = [
        Text(f"Table {table.code}", "strong"),
        Text(f"With {'; '.join(changed)}." if changed else "With the usual options.", "quiet"),
        Text(""),
        Grid(seats, 2),
        Text(""),
    ]
    if player != table.host:
        parts += [SIT] if news.seat is None else []
        return Column(parts), f"Waiting for the seats to fill, or for {table.host} to start."
    levels = Field("Bot level", level, list(offer.bots), id=LEVEL_ID, pick=Pickable("b"))
    can_start = len(table.sitters) >= game.min_seats
    parts += [levels, Row([ADD_BOT, FILL, START] if can_start else [ADD_BOT, FILL])]
    return Column(parts), "Friends see this table in their lobby. Wait for them, or add bots."


def verdict(result: Result, seat: int | None) -> str:
    winners = [name for name, rank in zip(result.players, result.ranks, strict=True) if rank == 1]
    if len(result.players) == 1:
        return "Game over."
    if len(winners) == len(result.players):
        return "Game over: a draw."
    if len(winners) > 1:
        return f"Game over: {' and '.join(winners)} share first place."
    if seat is not None and result.ranks[seat] == 1:
        return "Game over: you win!"
    return f"Game over: {winners[0]} wins."


def standings(result: Result) -> Sequence[Line]:
    rows = sorted(zip(result.ranks, result.players, result.scores, strict=True))
    places = ", ".join(f"{rank}. {name} ({score:,})" for rank, name, score in rows)
    return [Line(f"Final standings: {places}", "strong")]
