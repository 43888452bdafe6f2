"""A room that another server owns: a copy that its bulletins keep up, and our players' deeds."""

import itertools
from typing import NoReturn

import trio

from cardd.protocol.errors import RefusalError
from cardd.server.rooms import mail
from cardd.server.rooms.audience import Presence
from cardd.server.rooms.deeds import Deed
from cardd.server.rooms.jobs import Jobs
from cardd.server.rooms.journal import replay_move
from cardd.server.rooms.mail import (
    Ask,
    Bulletin,
    Departed,
    Follow,
    NotMine,
    Present,
    RoomMail,
    Unfollow,
)
from cardd.server.rooms.room import Room
from cardd.server.store import LeaseLostError, Peers

# Only a net: a server that comes and goes between two looks at the others is never seen to depart.
_SECONDS_TO_ANSWER = 3.0
_SECONDS_OF_SILENCE = 30.0
_TICKETS = itertools.count(1)


class Follower:
    """Raises `LeaseLostError` when the room may have another owner."""

    def __init__(self, room: Room, jobs: Jobs, peers: Peers, owner: str) -> None:
        self._room, self._jobs, self._peers, self._owner = room, jobs, peers, owner
        self._code, self._ticket = room.table.code, next(_TICKETS)
        self._presence = room.audience.local_presence()

    async def run(self) -> None:
        """Until nobody here is interested."""
        room, jobs = self._room, self._jobs
        room.perform = self._forward
        self._send(Follow(self._code, self._ticket, self._presence))
        try:
            await self._take(await self._wait_for_bulletin())
            while room.audience.watchers or jobs.queue:
                self._publish()
                if bulletin := self._next_bulletin():
                    await self._take(bulletin)
                elif jobs.queue:
                    await jobs.work_on_first(room)
                    self._publish()
                    jobs.finish_first()
                else:
                    await self._rest(_SECONDS_OF_SILENCE)
        finally:
            del room.perform
            self._send(Unfollow(self._code, self._ticket))
            room.audience.note_presence(self._owner, None)

    async def _forward(self, player: str, deed: Deed) -> bool:
        """The deed's effect is taken on, but not yet published."""
        self._send(Ask(self._code, self._ticket, player, deed))
        while True:
            bulletin = await self._wait_for_bulletin()
            await self._take(bulletin)
            if ruling := bulletin.ruling:
                if ruling.refusal:
                    raise RefusalError(*ruling.refusal)
                return ruling.moved
            self._publish()

    async def _wait_for_bulletin(self) -> Bulletin:
        while not (bulletin := self._next_bulletin()):
            await self._rest(_SECONDS_TO_ANSWER)
        return bulletin

    async def _rest(self, seconds: float) -> None:
        deadline = trio.current_time() + seconds
        await self._jobs.rest(deadline)
        if trio.current_time() >= deadline and not self._jobs.mail:
            try:
                owner = (await self._peers.claim(self._code)).owner
            except RefusalError:
                owner = None
            if owner != self._owner:
                self._give_up()

    def _next_bulletin(self) -> Bulletin | None:
        while self._jobs.mail:
            sender, letter = self._jobs.mail.popleft()
            match letter:
                case Bulletin(ticket=self._ticket):
                    return letter
                case NotMine(ticket=self._ticket):
                    self._give_up()
                case Departed() if sender in ("", self._owner):
                    self._give_up()
                case Follow() | Ask():
                    self._peers.send(sender, mail.encode(NotMine(self._code, letter.ticket)))
        return None

    async def _take(self, bulletin: Bulletin) -> None:
        room = self._room
        table = bulletin.table or room.table
        if whole := bulletin.whole:
            match = None
            if whole.snapshot:
                match = room.hosted.codec.decode_match(whole.snapshot, table.chance_key())
            try:
                await room.adopt(table, match, whole.thought)
            except RefusalError:
                self._give_up()
            room.audience.remarks.clear()
            room.audience.remarks += bulletin.remarks
        else:
            match, moves = room.match, []
            for record in bulletin.moves:
                match, move = replay_move(room.hosted, table, match, record)
                moves.append(move)
            for remark in bulletin.remarks:
                room.audience.remark(remark)
            room.take_on(table, match, moves)
        room.audience.note_presence(self._owner, Presence(bulletin.present, paced=False))
        room.plans = {
            seat: plan
            for seat, name in bulletin.plans.items()
            for plan in (match.plans(seat) if match else ())
            if plan.name == name
        }

    def _publish(self) -> None:
        self._room.publish()
        presence = self._room.audience.local_presence()
        if presence != self._presence:
            self._presence = presence
            self._send(Present(self._code, self._ticket, presence))

    def _send(self, letter: RoomMail) -> None:
        self._peers.send(self._owner, mail.encode(letter))

    def _give_up(self) -> NoReturn:
        raise LeaseLostError(self._code)
