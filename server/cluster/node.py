"""This server among the others: which rooms it owns or follows, and where their messages go."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import trio

from cardd.protocol import messages
from cardd.server.cluster.follower import Follower
from cardd.server.cluster.messages import (
    Follow,
    Inbox,
    NotOwner,
    PlayerConnected,
    RoomMessage,
    RunCommand,
    ServerLeft,
    TablesChanged,
    TournamentNews,
    decode,
    encode,
)
from cardd.server.cluster.owner import RelayingRunner
from cardd.server.net.connection import Connection
from cardd.server.rooms.audience import ChatLine
from cardd.server.rooms.bots import BotPool
from cardd.server.rooms.commands import Command
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.room import Room
from cardd.server.rooms.task import Registry, RoomTask, Runner
from cardd.server.sessions.online import Online
from cardd.server.store import LeaseLostError, Peers
from cardd.server.table import Table
from cardd.server.tournaments.coordinator import Coordinators

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_CLAIMS = 0.02
_SECONDS_BETWEEN_BROADCASTS = 0.25
_REQUESTS: dict[type, str] = {
    messages.Resign: "resign",
    messages.SitOut: "sit_out",
    messages.SitIn: "sit_in",
}


class _InFlight(NamedTuple):
    """A command that is under way, and its room as it was before.

    If the room changes hands meanwhile, the command may have been stored or not.
    """

    player: str
    command: Command
    table: Table
    moves: int
    chat: tuple[ChatLine, ...]

    async def was_stored(self, room: Room) -> bool:
        """False too for the commands that do no harm twice: a move, for one, has its turn."""
        command, before, now = self.command, self.table, room.table
        if request := _REQUESTS.get(type(command)):
            since = await room.journal.moves(self.moves, room.move_count)
            return (before.seated.get(self.player), request) in [move[:2] for move in since]
        match command:
            case messages.Start():
                return before.status == "waiting" != now.status
            case messages.Pause():
                return (before.status, now.status) == ("playing", "paused")
            case messages.Resume():
                return before.status == "paused" != now.status
            case messages.End() | messages.ClaimWin():
                return before.status != "over" == now.status
            case messages.AddBot():
                return now.house_bots > before.house_bots
            case messages.Remove():
                unseated = before.find_seat(command.name) != now.find_seat(command.name)
                return unseated or (before.barred, before.invited) != (now.barred, now.invited)
            case messages.Chat():
                return self._own_lines(room.audience.chat) not in _suffixes(
                    self._own_lines(self.chat)
                )
        return False

    def _own_lines(self, chat: Sequence[ChatLine]) -> list[ChatLine]:
        return [line for line in chat if line.speaker == self.player]


def _suffixes(lines: list[ChatLine]) -> list[list[ChatLine]]:
    return [lines[start:] for start in range(len(lines) + 1)]


class SharedRoomTask(RoomTask):
    """A room's task that claims its lease, and then owns the room or follows its owner."""

    def __init__(self, code: str, lobby: Lobby, pool: BotPool) -> None:
        super().__init__(code, lobby, pool)
        self._inbox: Inbox = deque()
        self._peers = lobby.store.peers
        self._in_flight: _InFlight | None = None

    def post(self, sender: str, message: RoomMessage) -> None:
        self._inbox.append((sender, message))
        self.queue.wake()

    async def run(self, on_exit: Callable[[], object]) -> None:
        try:
            await super().run(on_exit)
        finally:
            for sender, message in self._inbox:
                if isinstance(message, Follow | RunCommand):
                    self._peers.send(sender, encode(NotOwner(self._code, message.subscription)))

    async def _serve(self, room: Room) -> bool:
        queue, inbox = self.queue, self._inbox
        try:
            lease = await self._peers.claim(self._code)
            if lease.owner is None:
                room.journal.lease = lease
                try:
                    await self._run_local(
                        RelayingRunner(room, queue, inbox, self._lobby, self._pool)
                    )
                except Exception:
                    await self._peers.release(lease)
                    raise
                # At a shutdown the lease is kept, so that the others see which rooms to take up.
                await self._peers.release(lease)
            elif room.audience.watchers or queue.jobs:
                await Follower(room, queue, inbox, self._peers, lease.owner).run()
        except LeaseLostError:
            await trio.sleep(_SECONDS_BETWEEN_CLAIMS)
            return False
        return True

    async def _execute(self, runner: Runner, player: str, command: Command) -> bool:
        room, sent = runner.room, self._in_flight
        if sent is None or sent.command is not command:
            sent = _InFlight(
                player, command, room.table, room.move_count, tuple(room.audience.chat)
            )
        elif await sent.was_stored(room):
            return False
        try:
            return await runner.execute(player, command)
        except LeaseLostError:
            self._in_flight = sent
            raise


class SharedOnline(Online):
    """Who is connected, where a player's newest connection wins through whichever server."""

    def __init__(self, peers: Peers) -> None:
        super().__init__()
        self._peers = peers
        self._numbers: dict[str, int] = {}
        peers.on_return = self._announce_all

    async def add(self, player: str, connection: Connection) -> None:
        number = await self._peers.next_number()
        await super().add(player, connection)
        if self._connections.get(player) is connection:
            self._numbers[player] = number
            self._announce(player)

    def remove(self, player: str, connection: Connection) -> None:
        super().remove(player, connection)
        if player not in self._connections:
            self._numbers.pop(player, None)

    def note_elsewhere(self, other: PlayerConnected) -> None:
        ours = self._numbers.get(other.player, other.number)
        if ours < other.number:
            self._replace(other.player)
        elif ours > other.number:
            # That server missed ours, or heard of it before it knew the player.
            self._announce(other.player)

    def _announce(self, player: str) -> None:
        self._peers.broadcast(encode(PlayerConnected(player, self._numbers[player])))

    def _announce_all(self) -> None:
        for player in self._numbers:
            self._announce(player)


class Node(Registry):
    """The registry of a server with peers, which also takes in all their messages."""

    def __init__(self, nursery: trio.Nursery, lobby: Lobby, pool: BotPool) -> None:
        super().__init__(nursery, lobby, pool)
        self._peers = peers = lobby.store.peers
        self.online = SharedOnline(peers)
        self._changed_for: set[str] = set()
        self._changed = trio.Event()
        lobby.on_local_change = self._note_local_change
        peers.on_message, peers.on_departure = self._deliver, self._note_departure
        peers.on_reset = lambda: self._note_departure("", ())
        nursery.start_soon(self._broadcast_changes)

    def share(self, tournaments: Coordinators) -> None:
        """Keeps these coordinators and those of the other servers told of each other's changes."""
        self._tournaments = tournaments
        tournaments.announce = lambda *news: self._peers.broadcast(encode(TournamentNews(*news)))

    def _new_task(self, code: str) -> RoomTask:
        return SharedRoomTask(code, self._lobby, self._pool)

    def _post(self, sender: str, message: RoomMessage) -> None:
        task = self.task(message.code)
        assert isinstance(task, SharedRoomTask)
        task.post(sender, message)

    def _deliver(self, sender: str, body: bytes) -> None:
        try:
            message = decode(body)
        except (msgspec.DecodeError, UnicodeError) as error:
            log.error("Another server's message cannot be read. Is it another version? %s", error)
            return
        if isinstance(message, PlayerConnected):
            self.online.note_elsewhere(message)
        elif isinstance(message, TablesChanged):
            self._lobby.note_change_for(message.players)
        elif isinstance(message, TournamentNews):
            if not self.closed:
                self._tournaments[message.code].note_news(sender, message.version, message.online)
        elif message.code in self.tasks or (isinstance(message, Follow) and not self.closed):
            self._post(sender, message)
        elif isinstance(message, RunCommand):
            self._peers.send(sender, encode(NotOwner(message.code, message.subscription)))

    def _note_departure(self, server: str, codes: Sequence[str]) -> None:
        """Tries for the rooms that a server has left. The store gives each to one who does."""
        # Its last word on the lobby may be lost.
        self._lobby.note_change_for(set())
        for code in self.tasks:
            self._post(server, ServerLeft(code, 0))
        for code in () if self.closed else codes:
            self.task(code)

    def _note_local_change(self, players: set[str]) -> None:
        self._changed_for |= players
        self._changed.set()

    async def _broadcast_changes(self) -> None:
        while True:
            await self._changed.wait()
            self._peers.broadcast(encode(TablesChanged(self._changed_for)))
            self._changed_for, self._changed = set(), trio.Event()
            await trio.sleep(_SECONDS_BETWEEN_BROADCASTS)
