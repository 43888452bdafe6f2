"""Runs a room that this server owns, and relays its changes to the servers that follow it."""

from functools import partial

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote
from cardd.server.cluster.messages import (
    Follow,
    Inbox,
    NotOwner,
    Reply,
    RoomUpdate,
    RunCommand,
    ServerLeft,
    Snapshot,
    Unfollow,
    Unstored,
    WatchersChanged,
    encode,
)
from cardd.server.rooms.bots import BotPool
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.room import Change, Room
from cardd.server.rooms.task import JobQueue, LocalRunner, Runner
from cardd.server.store import LeaseLostError
from cardd.server.table import Table


class RelayingRunner(LocalRunner):
    """A local runner with followers. Raises `LeaseLostError` when the room may not be ours."""

    def __init__(
        self, room: Room, queue: JobQueue, inbox: Inbox, lobby: Lobby, pool: BotPool
    ) -> None:
        super().__init__(room, queue, lobby, pool)
        self._inbox, self._peers, self._code = inbox, lobby.store.peers, room.table.code
        self._subscriptions: dict[str, int] = {}
        self._replies: dict[str, Reply] = {}
        self._unsent: list[Change] = []
        self._sent_table, self._sent_unstored = room.table, self._unstored()

    async def run(self) -> None:
        self.room.on_finish = self._unsent.append
        try:
            await super().run()
        finally:
            self.room.on_finish = None
            for server, subscription in list(self._subscriptions.items()):
                self._peers.send(server, encode(NotOwner(self._code, subscription)))
                self._remove(server)

    async def _current_table(self) -> Table:
        table = await self._lobby.store.table(self._code)
        if table is None:
            raise RefusalError(f"There is no table {quote(self._code)}.", Code.NO_ROOM)
        return table

    def _is_busy(self) -> bool:
        return super()._is_busy() or bool(self._inbox)

    def _is_watched(self) -> bool:
        return super()._is_watched() or bool(self._subscriptions)

    def _before_job(self) -> None:
        if not self._peers.holds(self.room.journal.lease):
            raise LeaseLostError(self._code)
        while self._inbox:
            sender, message = self._inbox.popleft()
            current = self._subscriptions.get(sender) == message.subscription
            match message:
                case Follow():
                    self._add(sender, message)
                case RunCommand() if current:
                    self.queue.add(partial(self._reply_to, sender, message))
                case RunCommand():
                    self._peers.send(sender, encode(NotOwner(self._code, message.subscription)))
                case WatchersChanged() if current:
                    self.room.audience.set_connected(sender, message.connected)
                case Unfollow() if current:
                    self._remove(sender)
                case ServerLeft():
                    self._remove(sender)
        super()._before_job()

    def _publish(self) -> None:
        super()._publish()
        if self._subscriptions:
            self._relay()
        self._unsent.clear()

    async def _reply_to(self, sender: str, request: RunCommand, runner: Runner) -> None:
        if self._subscriptions.get(sender) == request.subscription:
            try:
                reply = Reply(await runner.execute(request.player, request.command))
            except RefusalError as refusal:
                reply = Reply(refusal=(refusal.message, refusal.code))
            self._replies[sender] = reply

    def _add(self, server: str, follow: Follow) -> None:
        """Sends a new follower the whole room, once the others have all that there is."""
        self._publish()
        room, match = self.room, self.room.match
        self._subscriptions[server], self._sent_table = follow.subscription, room.table
        room.audience.set_connected(server, follow.connected)
        room.take_attendance()
        thought = {seat: room.clocks.thought(seat) for seat in (match.deciding if match else ())}
        update = RoomUpdate(
            *(self._code, follow.subscription, self._unstored(), room.table),
            chat=list(room.audience.chat),
            snapshot=Snapshot(room.hosted.codec.encode_snapshot(match) if match else None, thought),
        )
        self._peers.send(server, encode(update))

    def _remove(self, server: str) -> None:
        self._subscriptions.pop(server, None)
        self.room.audience.set_connected(server, None)

    def _relay(self) -> None:
        room, unstored, encode_move = (
            self.room,
            self._unstored(),
            self.room.hosted.codec.encode_move,
        )
        table = None if room.table is self._sent_table else room.table
        moves = [encode_move(move) for change in self._unsent for move in change.moves]
        chat = [line for change in self._unsent for line in change.chat]
        for_all = self._unsent or unstored != self._sent_unstored
        self._sent_table, self._sent_unstored = room.table, unstored
        for server, subscription in self._subscriptions.items():
            reply = self._replies.pop(server, None)
            if for_all or reply:
                update = RoomUpdate(
                    self._code, subscription, unstored, table, moves, chat, reply=reply
                )
                self._peers.send(server, encode(update))

    def _unstored(self) -> Unstored:
        room = self.room
        connected = room.audience.connected.players & room.table.members
        return Unstored(connected, room.plan_names(), room.attendance)
