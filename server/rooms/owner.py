"""A room that this server owns: its jobs, its clocks, its house bots and its followers."""

import logging
import math
from contextlib import suppress
from functools import partial

import trio

from cardd.protocol.errors import Code, RefusalError
from cardd.server.rooms import mail, play
from cardd.server.rooms.house import PAUSE_AFTER_STORE_FAILURE, House
from cardd.server.rooms.jobs import Jobs
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.mail import Ask, Departed, Follow, NotMine, Present, Ruling, Unfollow
from cardd.server.rooms.obey import obey
from cardd.server.rooms.relay import Relay
from cardd.server.rooms.room import FAULT, Room
from cardd.server.rooms.shortcut import Shortcut
from cardd.server.rooms.thinkers import Thinkers
from cardd.server.store import LeaseLostError

log = logging.getLogger(__name__)


class Owner:
    """Raises `LeaseLostError` when the room may no longer be ours."""

    def __init__(self, room: Room, jobs: Jobs, lobby: Lobby, thinkers: Thinkers) -> None:
        self._room, self._jobs, self._lobby, self._thinkers = room, jobs, lobby, thinkers
        self._peers, self._settings = lobby.store.peers, lobby.settings
        self._relay = Relay(room, self._peers)
        # No method of ours, so that a room that is left goes at once, with no sweep of cycles.
        self._publish = partial(_publish, room, self._relay)
        self.shortcut = Shortcut(room, jobs, self._publish)

    async def run(self) -> None:
        """Until the room is idle."""
        room = self._room
        room.perform = partial(obey, self._lobby, room)
        try:
            await self._serve()
        except LeaseLostError:
            raise
        except Exception as error:
            if isinstance(error, RefusalError) and error.code == Code.STORAGE:
                raise
            log.exception("Room %s failed", room.table.code)
            room.abandon()
            if room.table.status != "over":
                with suppress(RefusalError):
                    await room.close()
            self._publish()
            raise RefusalError(FAULT, Code.FAULT) from None
        finally:
            del room.perform
            self._relay.dismiss_all()

    async def _serve(self) -> None:
        room, jobs = self._room, self._jobs
        if room.table.status == "waiting" and not room.table.free_seats:
            await room.begin(room.table)
        while True:
            lost = None
            try:
                async with trio.open_nursery() as nursery:
                    try:
                        await self._work_until_idle(nursery)
                    except LeaseLostError as error:
                        lost = error
                    nursery.cancel_scope.cancel()
            finally:
                # The store serves a cancelled task too, so this also runs at a shutdown.
                if room.match and not lost:
                    with suppress(RefusalError, LeaseLostError):
                        await room.journal.put_away(room.match)
            if lost:
                raise lost
            if room.table.status == "waiting" and not jobs.queue and not jobs.mail:
                await room.close()
            if not jobs.queue and not jobs.mail:
                return

    async def _work_until_idle(self, nursery: trio.Nursery) -> None:
        room, jobs, idle_at = self._room, self._jobs, math.inf
        house = House(nursery, jobs.add, self._thinkers, self._settings.bot_pause)
        while True:
            self._read_mail()
            if jobs.queue:
                await jobs.work_on_first(room)
                try:
                    await play.follow_plans(room)
                    self._publish()
                finally:
                    # It has been answered, so the next owner must not do it again.
                    jobs.finish_first()
            else:
                self._publish()
            house.prompt(room)

            busy = jobs.queue or jobs.mail
            if room.audience.watchers or self._relay.tickets:
                idle_at = math.inf
            elif room.table.status == "over" and not busy:
                return
            elif idle_at == math.inf:
                idle_at = trio.current_time() + self._settings.idle_timeout
            if not busy:
                await self.shortcut.rest(min(idle_at, room.clocks.due))
                if trio.current_time() >= idle_at and not jobs.queue and not jobs.mail:
                    return
            # Checked on every round, so that a stream of jobs cannot hold a timeout off.
            if trio.current_time() >= room.clocks.due:
                jobs.add(_time_out)

    def _read_mail(self) -> None:
        code, relay = self._room.table.code, self._relay
        if not self._peers.holds(self._room.journal.lease):
            raise LeaseLostError(code)
        while self._jobs.mail:
            sender, letter = self._jobs.mail.popleft()
            current = relay.tickets.get(sender) == letter.ticket
            match letter:
                case Follow():
                    relay.add(sender, letter)
                case Ask() if current:
                    self._jobs.add(partial(self._answer, sender, letter))
                case Ask():
                    self._peers.send(sender, mail.encode(NotMine(code, letter.ticket)))
                case Present() if current:
                    relay.note_presence(sender, letter.presence)
                case Unfollow() if current:
                    relay.remove(sender)
                case Departed():
                    relay.remove(sender)

    async def _answer(self, sender: str, ask: Ask, room: Room) -> None:
        if self._relay.tickets.get(sender) == ask.ticket:
            try:
                ruling = Ruling(await room.perform(ask.player, ask.deed))
            except RefusalError as refusal:
                ruling = Ruling(refusal=(refusal.message, refusal.code))
            self._relay.rulings[sender] = ruling


def _publish(room: Room, relay: Relay) -> None:
    room.publish()
    if relay.tickets:
        relay.send()


async def _time_out(room: Room) -> None:
    """Unless a move that was already waiting came in time."""
    try:
        if trio.current_time() >= room.clocks.due:
            await play.time_out(room, room.clocks.due_seat)
    except RefusalError as refusal:
        if refusal.code != Code.STORAGE:
            raise RuntimeError(f"the default action was refused: {refusal}") from None
        await trio.sleep(PAUSE_AFTER_STORE_FAILURE)
