"""Clients of cardd that decode no more than they need, and fail at a refusal."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import choice
from typing import Any

from msgspec import Raw, Struct, msgpack

from bench._load import websocket
from bench._load.loop import Address, Link, LoadError, LoadTable, Loop
from cardd.protocol.deltas import apply_delta
from cardd.protocol.frames import HEADER_BYTES, pack

NOUGHTS = {"game": "noughts", "seats": 2}
HOLDEM = {"game": "holdem", "seats": 5, "options": {"rebuy": True}}
BACKGAMMON = {"game": "backgammon", "seats": 2, "options": {"match": 25}}


class Message(Struct, gc=False):
    """The fields that matter here, of all of the server's messages."""

    type: str
    id: int | None = None
    code: str = ""
    message: str = ""
    room: str | None = None
    status: str = ""
    seq: int = 0
    turn: int = 0
    legal: tuple[Raw, ...] = ()
    view: Raw = Raw()
    page: str = ""
    stamp: int = 0
    your_turn: bool = False
    over: bool = False
    body: Raw = Raw()
    parts: list[bytes | tuple[int, int]] = []


class _Pick(Struct):
    futile: bool = False


class _Widget(Struct):
    kind: str
    id: str = ""
    pick: _Pick | None = None
    children: "tuple[_Widget, ...]" = ()


_decode = msgpack.Decoder(Message).decode
_decode_widget = msgpack.Decoder(_Widget).decode


class Client(Link):
    """A connection that says hello, by default as someone new, and answers pings."""

    scenes = deltas = False
    path = ""
    """That of a WebSocket, if it uses one."""

    def __init__(self, loop: Loop, address: Address, **hello: Any) -> None:
        super().__init__(loop, address)
        self.loop = loop
        if self.path:
            self._upgrade(address)
        self.latest: dict[str, Message] = {}
        """The latest message of each type."""
        self._base = b""
        usual = {"name": _new_name(), "scenes": self.scenes, "deltas": self.deltas}
        self.request("hello", protocol=1, **usual | hello)

    def _upgrade(self, address: Address) -> None:
        self.send(websocket.upgrade_request(address, self.path))
        answer = b""
        while not answer.endswith(b"\r\n\r\n") and (more := self.socket.recv(1024)):
            answer += more
        write = self.send
        self.send = lambda frame: write(websocket.frame(websocket.BINARY, frame[HEADER_BYTES:]))

    def request(self, kind: str, **fields: Any) -> None:
        self.send(pack({"type": kind, **fields}))

    def ask(self, answer: str, kind: str, **fields: Any) -> Message:
        self.latest.pop(answer, None)
        self.request(kind, **fields)
        return self.wait_for(answer)

    def wait_for(self, kind: str) -> Message:
        self.loop.run_until(lambda: kind in self.latest, f"a message of the type {kind}")
        return self.latest[kind]

    def consume(self, data: bytes) -> int:
        start, next_frame = 0, websocket.next_frame if self.path else _next_frame
        while found := next_frame(data, start):
            body, end = found
            message, start = _decode(whole := data[body:end]), end
            if message.type == "delta":
                message = _decode(whole := apply_delta(self._base, message.parts))
            if message.type in ("update", "scene"):
                self._base = whole
            self.latest[message.type] = message
            if message.type in ("error", "bye") and not self.excuses(message):
                raise LoadError(f"cardd said: {message.message}")
            if message.type == "ping":
                self.request("pong")
            else:
                self.on_message(message)
        return start

    def on_message(self, message: Message) -> None:
        pass

    def excuses(self, refusal: Message) -> bool:
        return False


def _next_frame(data: bytes, start: int) -> tuple[int, int] | None:
    end = (body := start + HEADER_BYTES) + int.from_bytes(data[start:body])
    return (body, end) if end <= len(data) else None


def _new_name() -> str:
    return f"p{secrets.token_hex(6)}"


class Player(Client):
    """A bot that sends one of `legal` at random, and asks for a rematch at the end.

    Its table may stand idle for long enough that the server's clock moves for it.
    """

    def __init__(self, table: LoadTable, address: Address, on_joined: Callable[[], None]) -> None:
        super().__init__(table.load.loop, address)
        self.table, self._on_joined = table, on_joined
        table.players.append(self)
        self._room, self._finished = "", ""
        self._turn: int | None = None
        """That of the open decision, if there is one."""
        self._answered: int | None = None
        self._legal: Sequence[Raw] = ()

    def on_message(self, message: Message) -> None:
        if message.type == "update":
            self._enter(message.room or "")
            self._legal = message.legal
            self._follow(message.turn if message.legal else None)
            if message.status == "over":
                self._play_again()
        elif message.type in ("ok", "error"):
            self.table.accepted(moved=message.type == "ok")

    def excuses(self, refusal: Message) -> bool:
        """Whether the move crossed the clock's on the wire."""
        return refusal.code == "stale" and self._turn != self._answered

    def _follow(self, turn: int | None) -> None:
        if turn != self._turn:
            self._turn = turn
            self.table.withdraw(self._decide)
            if turn is not None:
                self.table.offer(self._decide)

    def _enter(self, room: str) -> None:
        if room not in (self._room, self._finished):
            is_first = not self._room
            self._room = self.table.room = room
            self._follow(None)
            if is_first:
                self.table.absent -= 1
                self._on_joined()

    def _play_again(self) -> None:
        if self._finished != self._room:
            self._finished = self._room
            self.request("rematch", room=self._room)

    def _decide(self) -> None:
        action, self._answered = choice(self._legal), self._turn
        self.send(pack({"type": "act", "room": self._room, "turn": self._turn, "action": action}))


class SceneClient(Player):
    """A player who is sent scenes, and picks at random among what takes a move further."""

    scenes = True

    def on_message(self, message: Message) -> None:
        if message.type == "scene" and message.page.startswith("table/"):
            self._enter(message.page.removeprefix("table/"))
            self._follow(message.stamp if message.your_turn else None)
            if message.over:
                self._play_again()
        elif message.type == "error":
            self.table.accepted(moved=False)
        elif message.type == "ok" and message.id is not None:
            # A pick is answered after its scene, which shows whether the decision is still open.
            scene = self.latest["scene"]
            unfinished = scene.your_turn and scene.stamp == message.id
            self.table.accepted(moved=not unfinished)
            if unfinished:
                self.table.offer(self._decide)

    def _decide(self) -> None:
        widget = choice(list(_onward(_decode_widget(self.latest["scene"].body))))
        self._answered = self._turn
        self.request("pick", id=self._turn, widget=widget, stamp=self._turn)


class DeltaClient(SceneClient):
    """A player who is sent scenes as deltas, as `cardc` and the page are."""

    deltas = True


class PageClient(DeltaClient):
    """The same on a WebSocket, as the page is."""

    path = "/ws"


def _onward(widget: _Widget) -> Iterator[str]:
    pick = widget.pick
    if pick and not pick.futile and widget.kind != "field" and widget.id not in ("undo", "back"):
        yield widget.id
    for child in widget.children:
        yield from _onward(child)


def seating(
    game: Mapping[str, Any], addresses: Sequence[Address], kind: type[Player] = Player
) -> Callable[[LoadTable], None]:
    """A function for `Load.add_tables`: one player creates the room, and the others join it."""

    def seat_players(table: LoadTable) -> None:
        def address(seat: int) -> Address:
            return addresses[(table.number + seat) % len(addresses)]

        def join_others() -> None:
            for seat in range(1, people):
                kind(table, address(seat), lambda: None).request("join", room=table.room)

        table.absent = people = game["seats"] - len(game.get("bots", ()))
        kind(table, address(0), join_others).request("create", **game)

    return seat_players
