"""An outside bot during a stint: its process and clock, its protocol session, and its socket."""

import contextlib
import re
import select
import signal
import socket
from time import monotonic

from cardd.core.game import Event
from cardd.protocol import messages
from cardd.protocol.errors import ByeCode, Code, RefusalError
from cardd.protocol.frames import MAX_CLIENT_FRAME, FrameReader, FrameTooLargeError, pack
from cardd.protocol.messages import PROTOCOL, Act, Ok, Request, RequestId
from cardd.protocol.text import clean, shorten
from cardd.server.arena.contest import ContestGame
from cardd.server.arena.entrants import Entrant
from cardd.server.arena.processes import KEPT_AT_EACH_END, BotProcess
from cardd.server.arena.results import Fault, FaultError, FaultKind
from cardd.server.sessions.protocol import Responder

_HOST = "127.0.0.1"
_TOKEN = "arena".ljust(32, "-")
_POLL_SECONDS = 0.02
_LONGEST_CHARGED_STEP = 0.25
_TIME_TO_ASK = 0.5
_TIME_TO_EXIT = 1.0
_OUTPUT_WITH_A_FAULT = 2000
_OUTPUT_OF_A_STINT = 8 * KEPT_AT_EACH_END
_MAX_UNSENT = 8 * 1024 * 1024
_NAMES_AN_ERROR = re.compile(r"[\w.]*(Error|Exception)\b|panic:")

Reply = Act | messages.Resign | messages.Leave
"""A bot's answer to a decision."""


class _FinishedError(Exception):
    """The program ended cleanly after a game, as one that is written for a single game does."""


class _Stopwatch:
    """Times a wait that is polled often. A long gap is left out, since the machine was frozen."""

    def __init__(self) -> None:
        self._last, self._seconds = monotonic(), 0.0

    def read(self) -> float:
        now = monotonic()
        self._seconds += min(now - self._last, _LONGEST_CHARGED_STEP)
        self._last = now
        return self._seconds


class OutsideBot:
    """A Python bot or a program, whose process is started as often as need be.

    `sit` and `decide` raise `FaultError`, after which `dismiss` must be called.
    """

    session: "BotSession"

    def __init__(self, entrant: Entrant) -> None:
        self.output = ""
        self._entrant = entrant
        self._process: BotProcess | None = None
        self._waits_to_be_seated = entrant.kind == "python"

    def sit(self, game: ContestGame, seat: int) -> None:
        """Waits until the bot has been told of its seat in this game."""
        self._game, self._seat, self._has_moved = game, seat, False
        if self._process:
            self.session.move_to(game, seat)
        else:
            self._start()
        self._take_seat()

    def decide(self) -> tuple[Reply, float]:
        """Its answer to the present decision, and the seconds that it took."""
        banks, move_time = self._game.banks, self._game.contest.limits.move
        stopwatch, may_return = _Stopwatch(), not self._has_moved
        while True:
            left = move_time + banks[self._seat] - stopwatch.read()
            if reply := self.session.listen(min(max(left, 0), _POLL_SECONDS)):
                break
            if may_return and not self.session.seated:
                # It hung up after its last game, and coming back is part of starting.
                self._take_seat()
                stopwatch, may_return = _Stopwatch(), False
            elif not self.session.seated and self.session.greeted and self._waits_to_be_seated:
                self.session.seat()
            self._check_alive(may_finish=False)
            if left <= 0:
                raise self._timeout_error("timeout", "It did not move before its bank ran out.")
        spent = stopwatch.read()
        banks[self._seat] = max(0, banks[self._seat] - max(0, spent - move_time))
        self._has_moved = True
        self._waits_to_be_seated |= not self.session.asked_for_seat
        return reply, spent

    def dismiss(self, error: FaultError) -> Fault:
        """Ends the process, so that the next game has a fresh one, and describes the fault."""
        hangs = error.kind in ("timeout", "no_start") and self._entrant.kind == "python"
        stack = self._process.stack() if self._process and hangs else []
        output = self.stop(_TIME_TO_EXIT if error.kind == "illegal" else 0).rstrip()
        reason = str(error)
        if stack:
            reason = f"{reason} It was at {stack[-1]}."
            where = "\n  ".join(["Stopped at (most recent call last):", *stack])
            output = f"{output}\n{where}".lstrip()
        elif error.kind == "crash" and output:
            reason = f"{reason.removesuffix('.')}: {_error_line(output)}"
        reason = clean(reason)
        self._log(f"--- game {self._game.number}: {reason}")
        return Fault(error.kind, reason, output[-_OUTPUT_WITH_A_FAULT:])

    def stop(self, timeout: float = _TIME_TO_EXIT) -> str:
        """Says bye, kills the process after at most `timeout`, and returns what it printed."""
        process, self._process = self._process, None
        if process is None:
            return ""
        self.session.close()
        process.status(timeout)
        process.kill()
        output = process.output()
        if output:
            self._log(f"--- printed from game {self._first_game} to {self._game.number}")
            self._log(output.rstrip())
        return output

    def _log(self, text: str) -> None:
        if len(self.output) < _OUTPUT_OF_A_STINT:
            self.output += text + "\n"

    def _start(self) -> None:
        game = self._game
        is_python = self._entrant.kind == "python"
        self.session, self._first_game = BotSession(game, self._seat, is_python), game.number
        port = self.session.port
        command = self._entrant.command(_HOST, port, game.names[self._seat], game.contest.game)
        try:
            self._process = BotProcess(command, f"{_HOST}:{port}", is_python)
        except OSError as error:
            self.session.close()
            raise FaultError("crash", f"It could not be run: {error.strerror}.") from None

    def _take_seat(self) -> None:
        try:
            self._await_seat()
        except _FinishedError:
            self.stop()
            self._start()
            self._await_seat()

    def _await_seat(self) -> None:
        """An ordinary bot asks for a table. One that does not is seated unasked."""
        session, startup = self.session, self._game.contest.limits.startup
        stopwatch, greeted_at = _Stopwatch(), 0.0
        while not session.seated:
            now = stopwatch.read()
            if not session.greeted:
                greeted_at = now
            elif self._waits_to_be_seated or now - greeted_at > _TIME_TO_ASK:
                session.seat()
                break
            if now > startup and not session.greeted:
                raise self._timeout_error("no_start", f"It said no hello in {startup:g} s.")
            session.listen(_POLL_SECONDS if session.connected else _POLL_SECONDS / 4)
            self._check_alive(may_finish=session.games_finished > 0)

    def _check_alive(self, may_finish: bool) -> None:
        assert self._process
        status = self._process.status()
        # A launcher may end and leave the connection to its child.
        if status is None or (status == 0 and self.session.connected):
            return
        if status == 0 and may_finish:
            raise _FinishedError
        if status < 0:
            raise FaultError("crash", f"It was ended by a signal ({signal.strsignal(-status)}).")
        raise FaultError("crash", f"It exited with status {status}.")

    def _timeout_error(self, kind: FaultKind, reason: str) -> FaultError:
        refusal = self.session.last_refusal
        return FaultError(kind, f"{reason} It was last told: {refusal}" if refusal else reason)


def _error_line(output: str) -> str:
    """The last line that names an error, since Node, Java and Go print more after it."""
    lines = [line[:1000] for line in output.splitlines()[-40:]]
    line = next(filter(_NAMES_AN_ERROR.match, reversed(lines)), lines[-1])
    return shorten(clean(line).strip(), 200)


class BotSession:
    """The server as one bot process sees it: the ordinary protocol, with one table on offer.

    `seated` says whether the present connection has been told of the present game. The bot library
    uses nothing but decisions, so with `decisions_only` its process is woken for nothing else.
    """

    def __init__(self, game: ContestGame, seat: int, decisions_only: bool) -> None:
        self._decisions_only = decisions_only
        self._socket = _BotSocket()
        self._responder = Responder(self._socket.send)
        self.port = self._socket.port
        self.games_finished = 0
        self.move_to(game, seat)

    @property
    def connected(self) -> bool:
        return self._socket.connection is not None

    @property
    def greeted(self) -> bool:
        return self._responder.greeted

    def move_to(self, game: ContestGame, seat: int) -> None:
        self._game, self._seat = game, seat
        self.seated = self.asked_for_seat = False
        self.last_refusal = ""
        self._moves_told = 0
        self._decision_told: tuple[int, bool] | None = None

    def seat(self, id: RequestId = None, since: int | None = None) -> None:
        """Sends `joined`, and the first update."""
        game = self._game
        joined = messages.Joined(
            id=id,
            room=game.code,
            game=game.contest.game,
            seat=self._seat,
            next_commitment="",
            seed=game.contest.bot_seed(game.deal, self._seat),
        )
        self._socket.send(joined)
        self.seated = True
        if self._decisions_only:
            self.publish()
        else:
            self._send_update(game.events(self._seat)[since:])

    def publish(self) -> None:
        """Sends an update if the seat has been told something, or its decision has changed."""
        if not self.seated:
            return
        game, seat = self._game, self._seat
        self.games_finished += game.match.over
        if self._decisions_only:
            if seat in game.match.deciding and self._decision_told != self._decision():
                self._send_update(game.events(seat, self._moves_told))
            return
        events = game.events(seat, self._moves_told)
        if events or game.match.over or self._decision_told != self._decision():
            self._send_update(events)
        self._moves_told = len(game.moves)

    def listen(self, timeout: float) -> Reply | None:
        """Reads at most one request, and answers it unless it is the reply to a decision."""
        connection, kind = self._socket.connection, ""
        try:
            body = self._socket.receive(timeout)
            if self._socket.connection is not connection:
                self._responder.greeted = self.seated = False
            if body is not None:
                kind = self._responder.unpack(body)
                if request := self._responder.request():
                    return self._handle(request)
        except FrameTooLargeError as error:
            raise FaultError("illegal", f"It sent a bad frame. {error}") from None
        except RefusalError as refusal:
            self.refuse(refusal)
            if refusal.code == Code.BAD_FRAME:
                raise FaultError("illegal", f"It sent a bad frame. {refusal.message}") from None
            if kind == "act" and refusal.code == Code.BAD_REQUEST:
                raise FaultError("illegal", refusal.message) from None
        return None

    def accept(self, request: Request) -> None:
        if not self._decisions_only:
            self._socket.send(Ok(id=request.id))

    def refuse(self, refusal: RefusalError) -> None:
        """Answers the latest request with an error."""
        self.last_refusal = refusal.message
        self._responder.refuse(refusal)

    def close(self) -> None:
        self._socket.send(messages.Bye(code=ByeCode.SHUTDOWN, message="There are no more games."))
        self._socket.close()

    def _decision(self) -> tuple[int, bool]:
        match = self._game.match
        return match.turn(self._seat), self._seat in match.deciding

    def _send_update(self, events: list[Event]) -> None:
        self._moves_told, self._decision_told = len(self._game.moves), self._decision()
        self._socket.send(self._game.update(self._seat, events))
        self._socket.flush()

    def _handle(self, request: Request) -> Reply | None:
        code = self._game.code
        match request:
            case Act():
                return self._check_act(request)
            case messages.Hello():
                self._greet(request)
            case messages.Resign() | messages.Leave() if request.room == code:
                return request
            case messages.Create() | messages.Join() | messages.Rematch():
                self.asked_for_seat = True
                rejoins = isinstance(request, messages.Join) and request.room == code
                self.seat(request.id, getattr(request, "since", None) if rejoins else None)
            case messages.List():
                self._socket.send(messages.Rooms(id=request.id, rooms=[self._room_info()]))
            case messages.Chat() | messages.Leave() | messages.Start() | messages.AddBot():
                self.accept(request)
            case _:
                raise RefusalError("That cannot be done in the arena.", Code.NOT_ALLOWED)
        return None

    def _greet(self, hello: messages.Hello) -> None:
        if hello.scenes:
            raise RefusalError("The arena has no scenes.", Code.UNSUPPORTED)
        self._responder.greeted = True
        welcome = messages.Welcome(
            id=hello.id,
            protocol=PROTOCOL,
            name=self._game.names[self._seat],
            token=hello.token or _TOKEN,
            games=[self._game.hosted.info],
            rooms=[self._game.code],
            next_commitment="",
        )
        self._socket.send(welcome)

    def _check_act(self, act: Act) -> Act | None:
        """The act, if it answers the present decision. A repeat of the last one gets its `ok`."""
        game = self._game
        if act.room == game.code:
            if self._decision() == (act.turn, True):
                return act
            last = game.match.last_acts.get(self._seat)
            if last and last == (act.turn, game.hosted.codec.read_action(act.action)):
                self.accept(act)
                return None
        raise RefusalError(f"Turn {act.turn} is not the present decision.", Code.STALE)

    def _room_info(self) -> messages.RoomInfo:
        game = self._game
        return messages.RoomInfo(
            room=game.code,
            game=game.contest.game,
            status="playing" if self.seated else "waiting",
            host=game.table.host,
            players=[n for seat, n in enumerate(game.names) if self.seated or seat != self._seat],
            free_seats=int(not self.seated),
            locked=False,
            commitment=game.table.fairness.commitment,
        )


class _BotSocket:
    """A loopback port for one bot process. Sending never waits, and the newest connection wins."""

    def __init__(self) -> None:
        self._listener = socket.create_server((_HOST, 0))
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self.connection: socket.socket | None = None
        self._frames = FrameReader(MAX_CLIENT_FRAME)
        self._unsent = bytearray()

    def send(self, message: object) -> None:
        """Queues a message for the next `flush` or `receive`."""
        if self.connection and len(self._unsent) < _MAX_UNSENT:
            self._unsent += pack(message)

    def flush(self) -> None:
        if self.connection and self._unsent:
            try:
                del self._unsent[: self.connection.send(self._unsent)]
            except BlockingIOError:
                pass
            except OSError:
                # What it sent before it hung up is still to be read.
                self._unsent.clear()

    def receive(self, timeout: float) -> bytes | None:
        """The next frame's body, or None if anything else happens first."""
        if (body := self._frames.next_body()) is not None:
            return body
        self.flush()
        connections = [self.connection] if self.connection else []
        readable, _, _ = select.select(
            [*connections, self._listener], connections if self._unsent else [], [], timeout
        )
        if self._listener in readable:
            self._accept()
        elif readable:
            self._read()
        return self._frames.next_body()

    def close(self) -> None:
        self.flush()
        if self.connection:
            # Closing on unread bytes would reset the connection, and the bot would miss its `bye`.
            with contextlib.suppress(OSError):
                self.connection.recv(MAX_CLIENT_FRAME)
        self._hang_up()
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            connection, _ = self._listener.accept()
            self._hang_up()
            self.connection, self._frames = connection, FrameReader(MAX_CLIENT_FRAME)
            connection.setblocking(False)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _read(self) -> None:
        assert self.connection
        try:
            data = self.connection.recv(MAX_CLIENT_FRAME)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self._frames.feed(data)
        else:
            self._hang_up()

    def _hang_up(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None
        self._unsent.clear()
