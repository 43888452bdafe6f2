"""Players of noughts and crosses for boardgame.io and Colyseus, on a bare WebSocket."""

import http.client
from functools import cache
from random import choice
from typing import Any

from msgspec import Raw, Struct, json

from bench._load import websocket
from bench._load.loop import PATIENCE, Address, Link, LoadError, LoadTable
from bench._load.noughts import EMPTY, Board, marked


@cache
def _free_cells(board: Board) -> list[int]:
    return [cell for cell, owner in enumerate(board) if not owner]


class _Player(Link):
    """A player on a WebSocket."""

    def __init__(self, table: LoadTable, seat: int, address: Address, path: str) -> None:
        super().__init__(table.load.loop, address)
        self.table, self.seat = table, seat
        self._moves = -1
        self._upgraded = False
        table.absent += 1
        self.send(websocket.upgrade_request(address, path))

    def send_frame(self, opcode: int, body: bytes) -> None:
        self.send(websocket.frame(opcode, body))

    def consume(self, data: bytes) -> int:
        start = 0
        if not self._upgraded:
            if b"\r\n\r\n" not in data:
                return 0
            if not data.startswith(b"HTTP/1.1 101"):
                raise LoadError(f"The peer refused a WebSocket: {data[:200]!r}")
            self._upgraded, start = True, data.index(b"\r\n\r\n") + 4
        while found := websocket.next_frame(data, start):
            opcode, (body, start) = data[start] & 15, found
            if opcode == websocket.PING:
                self.send_frame(websocket.PONG, data[body:start])
            elif opcode != websocket.CLOSE:
                self.on_message(data[body:start])
        return start

    def told(self, moves: int) -> None:
        """The state after so many moves has come. Each must come once, and to both players."""
        if moves != self._moves + 1:
            raise LoadError(f"The peer sent the state after move {moves}, not {self._moves + 1}.")
        self._moves = moves
        if not moves:
            self.table.absent -= 1
        if moves % 2 == self.seat:
            self.table.offer(self.decide)
        elif moves:
            self.table.accepted()

    def on_message(self, message: bytes) -> None:
        raise NotImplementedError

    def decide(self) -> None:
        raise NotImplementedError


class _Game(Struct):
    board: Board


class _State(Struct, rename={"game": "G", "moves": "_stateID"}):
    game: _Game
    moves: int


_decode_update = json.Decoder(tuple[str, str, _State, Raw]).decode


class _BoardgamePlayer(_Player):
    """Socket.IO 4. `sync` makes the match, which then asks for no credentials."""

    _EVENT = b"42/noughts,"
    _board = EMPTY

    def on_message(self, message: bytes) -> None:
        event = message.removeprefix(self._EVENT)
        if event.startswith(b'["update"'):
            state = _decode_update(event)[2]
            self._board = state.game.board
            self.told(state.moves)
        elif event.startswith(b'["sync"'):
            self.told(0)
        elif message == b"2":
            self.send_frame(websocket.TEXT, b"3")
        elif message.startswith(b"0"):
            self.send_frame(websocket.TEXT, b"40/noughts,")
        elif message.startswith(b"40"):
            self._emit("sync", self.table.room, str(self.seat), None, 2)

    def decide(self) -> None:
        player = str(self.seat)
        move = {"type": "mark", "args": [choice(_free_cells(self._board))], "playerID": player}
        action = {"type": "MAKE_MOVE", "payload": move}
        self._emit("update", action, self._moves, self.table.room, player)

    def _emit(self, *event: object) -> None:
        self.send_frame(websocket.TEXT, self._EVENT + json.encode(event))


def seat_at_boardgame(address: Address, table: LoadTable) -> None:
    table.room = f"m{table.number}"
    for seat in (0, 1):
        _BoardgamePlayer(table, seat, address, "/socket.io/?EIO=4&transport=websocket")


class _ColyseusPlayer(_Player):
    """Reads only the count of moves, with which a patch begins. The two players keep one board
    between them, and if the server's differed it would refuse a move."""

    _JOIN, _STATE, _PATCH = 10, 14, 15
    board: list[Board]

    def on_message(self, message: bytes) -> None:
        if message[0] == self._PATCH:
            self.told(int.from_bytes(message[2:6], "little"))
        elif message[0] == self._STATE:
            self.told(0)
        elif message[0] == self._JOIN:
            self.send_frame(websocket.BINARY, message[:1])
        else:
            raise LoadError(f"Colyseus said: {message!r}")

    def decide(self) -> None:
        cell = choice(_free_cells(self.board[0]))
        self.board[0], _ = marked(self.board[0], self.seat, cell)
        self.send_frame(websocket.BINARY, b"\x0d\xa4mark%c" % cell)


def seat_at_colyseus(address: Address, table: LoadTable) -> None:
    board = [EMPTY]
    for seat in (0, 1):
        place = _reserve(address, f"joinById/{table.room}" if seat else "create/noughts", seat)
        table.room = place["room"]["roomId"]
        path = f"/{place['room']['processId']}/{table.room}?sessionId={place['sessionId']}"
        _ColyseusPlayer(table, seat, address, path).board = board


def _reserve(address: Address, how: str, seat: int) -> Any:
    web = http.client.HTTPConnection(*address, timeout=PATIENCE)
    try:
        web.request("POST", f"/matchmake/{how}", json.encode({"seat": seat}))
        place = json.decode(web.getresponse().read())
    finally:
        web.close()
    if "error" in place:
        raise LoadError(f"Colyseus said: {place['error']}")
    return place
