"""A bot's connection to a live server, and the games that it plays over it."""

import itertools
import logging
import math
import secrets
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import aclosing, closing, suppress
from queue import SimpleQueue
from typing import Any, Self

import trio
from msgspec.structs import replace

from cardd.client.bot.decider import OVERTAKEN, Decider, Decisions, Update
from cardd.client.errors import ClientError, LinkError, RefusedError, first_leaf
from cardd.client.net.address import Address
from cardd.client.net.identities import Identity, identity_for
from cardd.client.net.link import TEMPORARY_ERRORS, Link, Message, connect, refusal, retry_pauses
from cardd.protocol.errors import Code
from cardd.protocol.messages import (
    Act,
    Create,
    GameInfo,
    Join,
    Leave,
    Register,
    Request,
    SitIn,
    Standings,
)
from cardd.protocol.text import room_code


class Seat:
    """A bot's seat at one table, kept over as many links as it takes.

    The link's thread keeps it up to date, and the table's thread reads `inbox`.
    """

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
        self.given = False
        """Whether a tournament gave it, and so gives it again on each new link."""

    def requests(self) -> list[Request]:
        """What a new connection must send. The server counts neither twice."""
        return [*[self.entry] * (not self.given), *([self.move] if self.move else [])]

    def sit(self, room: str) -> None:
        entry, self.room = self.entry, room
        self.entry = Join(id=entry.id, room=room, setup=entry.setup, password=entry.password)

    def take_update(self, update: dict[str, Any]) -> None:
        if self.given and isinstance(self.entry, Join) and self.entry.since is not None:
            # A seat that is given again is told its whole deal again.
            heard = len(update["events"]) - (update["seq"] - self.entry.since)
            update["events"] = update["events"][max(0, heard) :]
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


_log = logging.getLogger("cardd.client.bot")

_CLOSING_SECONDS = 2


class _MovedError(Exception):
    """A tournament has no more for the bot at this table."""


class _TableLimitError(LinkError):
    """The player has as many open tables as the server allows."""


class Connection:
    """One connection for all of a bot's tables, in a thread that no decision holds up.

    The public methods are for any thread but its own. A failure goes to every seat's inbox. Closing
    it leaves the unfinished tables that it made and shares with house bots alone.
    """

    def __init__(self, address: Address, name: str, password: str | None) -> None:
        self.name = name
        self.games: Sequence[GameInfo] = ()
        self._address, self._password = address, password
        self._ids = itertools.count(1)
        self._seats: list[Seat] = []
        self._early: list[Message] = []
        self._entry: Register | Standings | None = None
        self._register: Register | None = None
        self.tournament: SimpleQueue[Seat | Message | BaseException] = SimpleQueue()
        """Each seat that a tournament gives, then its final standings, or a failure."""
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

    def register(self, request: Register) -> None:
        """Enters a tournament, whose seats then come through `tournament`."""

        def enter() -> None:
            self._entry = self._register = replace(request, id=next(self._ids))
            self._post(self._entry)

        if not self._soon(enter):
            self._thread.join()
            raise self._failure

    def act(self, seat: Seat, turn: int, action: dict[str, Any]) -> None:
        def move() -> None:
            seat.move = Act(id=next(self._ids), room=seat.room, turn=turn, action=action)
            self._post(seat.move)

        self._soon(move)

    def _soon(self, job: Callable[[], None]) -> bool:
        """Runs the job in the link's thread, and tells whether that is still there."""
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
            trio.run(self._stay_connected)
        except BaseException as error:
            self._failure = first_leaf(error)
        if not self._opened.done():
            self._opened.set_exception(self._failure)
        for seat in self._seats:
            seat.inbox.put(self._failure)
        self.tournament.put(self._failure)

    async def _stay_connected(self) -> None:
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
        """Exchanges messages until the link is lost, and gives the reason."""
        self._outbox, outgoing = trio.open_memory_channel[Request](math.inf)
        self._early.clear()
        if self._entry:
            self._post(self._entry)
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
            with trio.move_on_after(_CLOSING_SECONDS, shield=True):
                if self._running.cancel_called:
                    await self._leave_house_tables(link)
            await link.aclose()

    async def _leave_house_tables(self, link: Link) -> None:
        """Leaves the tables that this run made, if only house bots share them."""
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
            case "tournament":
                self._take_standings(message)
            case "joined" if self._register and message.get("id") is None:
                if message.get("tournament") == room_code(self._register.tournament):
                    self._take_given_seat(message["room"])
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
                self._handle_error(message)

    def _take_standings(self, message: Message) -> None:
        register = self._register
        if register is None or message["code"] != room_code(register.tournament):
            return
        # From now on a new link only asks, since entering again could mean buying in again.
        self._entry = Standings(id=register.id, tournament=register.tournament)
        out = any(row["out"] for row in message["standings"] if row["name"] == self.name)
        if message["status"] == "over":
            self._drop_seats()
            self.tournament.put(message)
        elif out and message["format"] == "ladder":
            self._post(register)

    def _take_given_seat(self, room: str) -> None:
        if all(seat.room != room for seat in self._seats):
            self._drop_seats()
            seat = Seat(Join(room=room), next(self._ids))
            seat.room, seat.given = room, True
            self._seats.append(seat)
            self.tournament.put(seat)

    def _drop_seats(self) -> None:
        """Ends the wait at a tournament's table that the bot has been taken from."""
        for seat in self._seats:
            seat.inbox.put(_MovedError())
        self._seats.clear()

    def _deliver(self, update: Message) -> None:
        seat = next((seat for seat in self._seats if seat.room == update["room"]), None)
        if seat is None:
            # A table's first update may come before the `joined` that tells whose it is.
            if not all(seat.room for seat in self._seats):
                self._early.append(update)
            return
        before = seat.away, seat.turn, seat.status
        seat.take_update(update)
        if update["status"] == "over":
            self._seats.remove(seat)
        elif seat.away and (seat.away, seat.turn, seat.status) != before:
            # More than once, since a pause refuses it and no game goes on with nobody present.
            self._post(SitIn(id=next(self._ids), room=seat.room))

    def _moved(self, answer: Message) -> Seat | None:
        return next((s for s in self._seats if s.move and s.move.id == answer.get("id")), None)

    def _handle_error(self, message: Message) -> None:
        error, answered = refusal(message), message.get("id")
        if error.code == Code.STORAGE and answered is None:
            # News for everyone, and no answer to anything of ours.
            _log.warning("%s: %s", self.name, error)
        elif error.code in TEMPORARY_ERRORS:
            # Coming back after a pause repeats whatever is still unanswered.
            raise LinkError(str(error))
        elif error.code == Code.LIMIT and "open tables" in str(error):
            raise _TableLimitError(str(error))
        elif (moved := self._moved(message)) and moved.move:
            if error.code not in OVERTAKEN and not (moved.given and error.code != Code.ILLEGAL):
                refused = f"{moved.move.action!r} was refused: {error}"
                moved.inbox.put(RefusedError(refused, error.code))
            moved.move = None
        elif self._entry and answered == self._entry.id:
            self._drop_seats()
            self.tournament.put(error)
        elif self._entry:
            _log.warning("%s: %s", self.name, error)
        else:
            for seat in self._seats:
                unasked = answered is None and message.get("room") in (None, seat.room)
                if unasked or answered == seat.entry.id:
                    seat.inbox.put(error)


Watcher = Callable[[Update], None]


def play_tables(
    connection: Connection,
    decider: Decider,
    requests: Iterable[Create | Join],
    at_once: int,
    on_seat: Watcher,
    on_end: Callable[[int, Update], None],
) -> None:
    """Plays a game for each request, at so many tables at once.

    `on_seat` gets each game's first update, and `on_end` its number and its last one. They are
    called one at a time. The first failure at any table is raised.
    """
    waiting, lock, stopped = enumerate(requests), threading.Lock(), threading.Event()

    def play_in_a_row() -> None:
        while True:
            with lock:
                number, request = next(waiting, (0, None))
            if request is None or stopped.is_set():
                return
            seat = connection.sit(request)
            update = seat.next_update()
            with lock:
                on_seat(update)
            update = _play_at(connection, decider, seat, update, stopped)
            if stopped.is_set():
                return
            with lock:
                on_end(number, update)

    try:
        _in_threads(play_in_a_row, at_once) if at_once > 1 else play_in_a_row()
    finally:
        stopped.set()
        decider.close()


def play_in_tournament(
    connection: Connection, decider: Decider, request: Register, on_seat: Watcher, on_end: Watcher
) -> Message:
    """Enters a tournament, plays at each table that it gives, and returns its final standings."""
    connection.register(request)
    with closing(decider):
        while isinstance(given := connection.tournament.get(), Seat):
            with suppress(_MovedError):
                on_seat(update := given.next_update())
                on_end(_play_at(connection, decider, given, update, threading.Event()))
    if isinstance(given, BaseException):
        raise given
    return given


def _play_at(
    connection: Connection, decider: Decider, seat: Seat, update: Update, stopped: threading.Event
) -> Update:
    """Plays from that update on, and returns the last one."""
    decisions = Decisions()
    while update["status"] != "over" and not stopped.is_set():
        if decisions.take(update):
            connection.act(seat, update["turn"], decider.ask_leniently(update))
        update = seat.next_update()
    return update


def _in_threads(work: Callable[[], None], count: int) -> None:
    """Runs the work in so many threads, and raises the first failure.

    They are daemons, since an author's function cannot be stopped and may never return.
    """
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            endings.put(error)
        else:
            endings.put(None)

    for _ in range(count):
        threading.Thread(target=run, daemon=True).start()
    for _ in range(count):
        if (error := endings.get()) is not None:
            raise error
