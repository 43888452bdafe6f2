"""One connection for all of a bot's tables. It has its own thread, so no decision holds it up."""

import itertools
import logging
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any, Self

import trio

from cardd.client.bot.decisions import OVERTAKEN
from cardd.client.bot.seat import Seat, other_people
from cardd.client.errors import ClientError, LinkError, RefusedError, first_leaf
from cardd.client.net.address import Address
from cardd.client.net.identities import Identity, identity_for
from cardd.client.net.link import PASSING_ERRORS, Link, Message, connect, refusal, retry_pauses
from cardd.protocol.errors import Code
from cardd.protocol.messages import Act, Create, GameInfo, Join, Leave, Request, SitIn
from cardd.protocol.text import room_code

_log = logging.getLogger("cardd.client.bot")

_FAREWELL_SECONDS = 2


class _TableLimitError(LinkError):
    """The player has as many open tables as the server allows."""


class Line:
    """The public methods are for any thread but its own. A failure goes to every seat's inbox.

    Closing it leaves the unfinished tables that it made and shares with house bots alone.
    """

    def __init__(self, address: Address, name: str, password: str | None) -> None:
        self.name = name
        self.games: Sequence[GameInfo] = ()
        self._address, self._password = address, password
        self._ids = itertools.count(1)
        self._seats: list[Seat] = []
        self._early: list[Message] = []
        self._pauses = retry_pauses()
        self._outbox: trio.MemorySendChannel[Request] | None = None
        self._failure: BaseException = ClientError("The bot has stopped.")
        self._opened: Future[trio.lowlevel.TrioToken] = Future()
        self._running = trio.CancelScope()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._opened.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._soon(self._running.cancel)
        self._thread.join()

    def sit(self, request: Create | Join) -> Seat:
        seat = Seat(request, next(self._ids))

        def enter() -> None:
            self._seats.append(seat)
            self._post(seat.entry)

        if not self._soon(enter):
            self._thread.join()
            raise self._failure
        return seat

    def act(self, seat: Seat, turn: int, action: dict[str, Any]) -> None:
        def move() -> None:
            seat.move = Act(id=next(self._ids), room=seat.room, turn=turn, action=action)
            self._post(seat.move)

        self._soon(move)

    def _soon(self, job: Callable[[], None]) -> bool:
        """Whether the link's thread is still there to do it."""
        with suppress(trio.RunFinishedError):
            self._opened.result().run_sync_soon(job)
            return True
        return False

    def _post(self, request: Request) -> None:
        # Between connections there is no outbox, and the next one asks each seat what to send.
        if self._outbox:
            self._outbox.send_nowait(request)

    def _run(self) -> None:
        try:
            trio.run(self._keep_up)
        except BaseException as error:
            self._failure = first_leaf(error)
        if not self._opened.done():
            self._opened.set_exception(self._failure)
        for seat in self._seats:
            seat.inbox.put(self._failure)

    async def _keep_up(self) -> None:
        identity = identity_for(self._address.key, self.name, self._password)
        link = await connect(self._address, identity, scenes=False)
        self.name, self.games = link.player, link.games
        self._opened.set_result(trio.lowlevel.current_trio_token())
        with self._running:
            while True:
                lost = await self._use(link)
                if isinstance(lost, _TableLimitError):
                    with suppress(LinkError):
                        await self._free_tables(identity, lost)
                else:
                    _log.warning("%s: %s Reconnecting.", self.name, lost)
                while True:
                    await trio.sleep(next(self._pauses))
                    with suppress(LinkError):
                        link = await connect(self._address, identity, scenes=False)
                        break

    async def _use(self, link: Link) -> LinkError:
        """Until it is lost."""
        self._outbox, outgoing = trio.open_memory_channel[Request](math.inf)
        self._early.clear()
        for seat in self._seats:
            for request in seat.requests():
                self._post(request)

        async def write() -> None:
            async for request in outgoing:
                await link.send(request)

        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write)
                while True:
                    self._handle(await link.receive())
        except BaseExceptionGroup as group:
            if isinstance(lost := first_leaf(group), LinkError):
                return lost
            raise
        finally:
            self._outbox = None
            with trio.move_on_after(_FAREWELL_SECONDS, shield=True):
                if self._running.cancel_called:
                    await self._leave_house_tables(link)
            await link.aclose()

    async def _leave_house_tables(self, link: Link) -> None:
        """Or each run of a bot that crashes would count towards the limit on open tables."""
        with suppress(ClientError):
            if any(seat.created for seat in self._seats):
                await self._catch_up(link)
                for seat in self._seats:
                    if seat.room and seat.created and seat.house_only:
                        await link.send(Leave(id=next(self._ids), room=seat.room))
                await self._catch_up(link)

    async def _free_tables(self, identity: Identity, limit: _TableLimitError) -> None:
        """Leaves what earlier runs left open, or raises the limit's refusal if none can go.

        Looking at a table makes the bot present there, so this has a connection of its own.
        """
        in_use = {seat.room for seat in self._seats}
        in_use |= {room_code(s.entry.room) for s in self._seats if isinstance(s.entry, Join)}
        async with aclosing(await connect(self._address, identity, scenes=False)) as link:
            with_house, deserted = [], []
            for room in link.rooms:
                if room in in_use:
                    continue
                await link.send(Join(id=next(self._ids), room=room, watch=True))
                heard = await link.catch_up()
                updates = [m for m in heard if m["type"] == "update" and m["room"] == room]
                if updates and not (others := other_people(updates[-1])):
                    with_house.append(room)
                elif updates and not any(other["connected"] for other in others):
                    deserted.append(room)
            # Somebody may come back to a deserted table, so no more of those go than must.
            leaving = with_house or deserted[:1]
            for room in leaving:
                await link.send(Leave(id=room, room=room))
            left = [str(m["id"]) for m in await link.catch_up() if m["type"] == "ok"]
        if not left:
            raise RefusedError(f"{limit} They are {', '.join(link.rooms)}.", Code.LIMIT)
        _log.warning("%s: Too many tables were open, so it left %s.", self.name, ", ".join(left))

    async def _catch_up(self, link: Link) -> None:
        for message in await link.catch_up():
            with suppress(LinkError):
                self._handle(message)

    def _handle(self, message: Message) -> None:
        match message["type"]:
            case "update":
                self._deliver(message)
            case "joined":
                for seat in self._seats:
                    if not seat.room and seat.entry.id == message.get("id"):
                        seat.sit(message["room"])
                early, self._early = self._early, []
                for update in early:
                    self._deliver(update)
            case "ok" if moved := self._moved(message):
                moved.move, self._pauses = None, retry_pauses()
            case "error":
                self._judge(message)

    def _deliver(self, update: Message) -> None:
        seat = next((seat for seat in self._seats if seat.room == update["room"]), None)
        if seat is None:
            # A table's first update may come before the `joined` that tells whose it is.
            if not all(seat.room for seat in self._seats):
                self._early.append(update)
            return
        before = seat.away, seat.turn, seat.status
        seat.hear(update)
        if update["status"] == "over":
            self._seats.remove(seat)
        elif seat.away and (seat.away, seat.turn, seat.status) != before:
            # More than once, since a pause refuses it and no game goes on with nobody present.
            self._post(SitIn(id=next(self._ids), room=seat.room))

    def _moved(self, answer: Message) -> Seat | None:
        return next((s for s in self._seats if s.move and s.move.id == answer.get("id")), None)

    def _judge(self, message: Message) -> None:
        error, answered = refusal(message), message.get("id")
        if error.code == Code.STORAGE and answered is None:
            # News for everyone, and no answer to anything of ours.
            _log.warning("%s: %s", self.name, error)
        elif error.code in PASSING_ERRORS:
            # Coming back after a pause repeats whatever is still unanswered.
            raise LinkError(str(error))
        elif error.code == Code.LIMIT and "open tables" in str(error):
            raise _TableLimitError(str(error))
        elif (moved := self._moved(message)) and moved.move:
            if error.code not in OVERTAKEN:
                refused = f"{moved.move.action!r} was refused: {error}"
                moved.inbox.put(RefusedError(refused, error.code))
            moved.move = None
        else:
            for seat in self._seats:
                unasked = answered is None and message.get("room") in (None, seat.room)
                if unasked or answered == seat.entry.id:
                    seat.inbox.put(error)
