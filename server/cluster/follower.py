"""Runs a room that another server owns: it keeps a copy up to date, and forwards commands."""

import itertools
from typing import NoReturn

import trio

from cardd.protocol.errors import RefusalError
from cardd.server.cluster.messages import (
    Follow,
    Inbox,
    NotOwner,
    RoomMessage,
    RoomUpdate,
    RunCommand,
    ServerLeft,
    Unfollow,
    WatchersChanged,
    encode,
)
from cardd.server.rooms.audience import Connected
from cardd.server.rooms.commands import Command
from cardd.server.rooms.journal import replay_move
from cardd.server.rooms.room import Change, Room
from cardd.server.rooms.task import JobQueue, Runner
from cardd.server.store import LeaseLostError, Peers

# A server that comes and goes between two looks at the others is never seen to leave.
_SECONDS_TO_ANSWER = 3.0
_SECONDS_OF_SILENCE = 30.0
_SUBSCRIPTIONS = itertools.count(1)


class Follower(Runner):
    """The runner of a remote room. Raises `LeaseLostError` when it may have another owner."""

    def __init__(self, room: Room, queue: JobQueue, inbox: Inbox, peers: Peers, owner: str) -> None:
        super().__init__(room, queue)
        self._inbox, self._peers, self._owner = inbox, peers, owner
        self._code, self._subscription = room.table.code, next(_SUBSCRIPTIONS)
        self._connected = room.audience.connected_here

    async def run(self) -> None:
        room, queue = self.room, self.queue
        self._send(Follow(self._code, self._subscription, self._connected))
        try:
            await self._apply(await self._wait_for_update())
            while room.audience.watchers or queue.jobs:
                self._publish()
                if update := self._next_update():
                    await self._apply(update)
                elif queue.jobs:
                    await self._work_on_first()
                    self._publish()
                    queue.finish_first()
                else:
                    await self._rest(_SECONDS_OF_SILENCE)
        finally:
            self._send(Unfollow(self._code, self._subscription))
            room.audience.set_connected(self._owner, None)

    async def execute(self, player: str, command: Command) -> bool:
        self._send(RunCommand(self._code, self._subscription, player, command))
        while True:
            update = await self._wait_for_update()
            await self._apply(update)
            if reply := update.reply:
                if reply.refusal:
                    raise RefusalError(*reply.refusal)
                return reply.moved
            self._publish()

    async def _wait_for_update(self) -> RoomUpdate:
        while not (update := self._next_update()):
            await self._rest(_SECONDS_TO_ANSWER)
        return update

    async def _rest(self, seconds: float) -> None:
        """Waits for a job or a message. After a silence, checks that the owner is the same."""
        deadline = trio.current_time() + seconds
        await self.queue.rest(deadline)
        if trio.current_time() >= deadline and not self._inbox:
            try:
                owner = (await self._peers.claim(self._code)).owner
            except RefusalError:
                owner = None
            if owner != self._owner:
                self._give_up()

    def _next_update(self) -> RoomUpdate | None:
        while self._inbox:
            sender, message = self._inbox.popleft()
            match message:
                case RoomUpdate(subscription=self._subscription):
                    return message
                case NotOwner(subscription=self._subscription):
                    self._give_up()
                case ServerLeft() if sender in ("", self._owner):
                    self._give_up()
                case Follow() | RunCommand():
                    self._peers.send(sender, encode(NotOwner(self._code, message.subscription)))
        return None

    async def _apply(self, update: RoomUpdate) -> None:
        room, unstored = self.room, update.unstored
        table = update.table or room.table
        if snapshot := update.snapshot:
            try:
                match = (
                    await room.journal.restore(table, snapshot.match) if snapshot.match else None
                )
                await room.catch_up(table, match, update.chat, snapshot.thought)
            except RefusalError:
                self._give_up()
        else:
            match, moves = room.match, []
            for record in update.moves:
                match, move = replay_move(room.hosted, table, match, record)
                moves.append(move)
            room.apply(Change(table, match, moves, update.chat, False))
        room.audience.set_connected(self._owner, Connected(unstored.connected))
        room.set_attendance(unstored.attendance)
        room.plans = {
            seat: plan
            for seat, name in unstored.plans.items()
            for plan in (match.plans(seat) if match else ())
            if plan.name == name
        }

    def _publish(self) -> None:
        self.room.publish()
        connected = self.room.audience.connected_here
        if connected != self._connected:
            self._connected = connected
            self._send(WatchersChanged(self._code, self._subscription, connected))

    def _send(self, message: RoomMessage) -> None:
        self._peers.send(self._owner, encode(message))

    def _give_up(self) -> NoReturn:
        raise LeaseLostError(self._code)
