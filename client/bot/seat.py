"""A bot's seat at one table, kept over as many connections as it takes."""

import secrets
from queue import SimpleQueue
from typing import Any

from msgspec.structs import replace

from cardd.protocol.messages import Act, Create, Join, Request


class Seat:
    """The link's thread keeps it up to date, and the table's thread reads `inbox`."""

    def __init__(self, request: Create | Join, request_id: int) -> None:
        if isinstance(request, Create):
            request = replace(request, key=secrets.token_hex(16))
        self.entry = replace(request, id=request_id)
        self.room = ""
        self.move: Act | None = None
        self.turn = 0
        self.status = ""
        self.away = False
        self.created = isinstance(request, Create)
        self.house_only = self.created
        """Whether nobody else is there but house bots."""
        self.inbox: SimpleQueue[dict[str, Any] | BaseException] = SimpleQueue()

    def requests(self) -> list[Request]:
        """What a new connection must send. The server counts neither twice."""
        return [self.entry, self.move] if self.move else [self.entry]

    def sit(self, room: str) -> None:
        entry, self.room = self.entry, room
        self.entry = Join(id=entry.id, room=room, setup=entry.setup, password=entry.password)

    def hear(self, update: dict[str, Any]) -> None:
        self.entry, self.turn = replace(self.entry, since=update["seq"]), update["turn"]
        seats = dict(enumerate(update.get("seats", ())))
        self.away = seats.get(update.get("seat", -1), {}).get("away", False)
        self.status, self.house_only = update["status"], not other_people(update)
        self.inbox.put(update)

    def next_update(self) -> dict[str, Any]:
        update = self.inbox.get()
        if isinstance(update, BaseException):
            raise update
        if update["turn"] < self.turn:
            # Its time ran out while the bot was busy, and a later decision is waiting.
            update["legal"] = []
        return update


def other_people(update: dict[str, Any]) -> list[dict[str, Any]]:
    """The seats of the other people and bot clients who are still in the game."""
    return [
        seat
        for number, seat in enumerate(update.get("seats", ()))
        if number != update.get("seat") and seat["name"] and not seat.get("left")
        # A stand-in plays for one who is away.
        if seat.get("away") or not seat["bot"]
    ]
