"""An outside bot during a stint: its process, started as often as need be, and its clock."""

import re
import signal
from time import monotonic

from cardd.protocol.text import clean, shorten
from cardd.server.arena.entrants import Entrant
from cardd.server.arena.front import Front, Reply
from cardd.server.arena.port import HOST
from cardd.server.arena.processes import KEPT_AT_EACH_END, Child
from cardd.server.arena.results import Fault, FaultError
from cardd.server.arena.table import Table
from cardd.server.catalog import HostedGame

_GLANCE = 0.02
_TIME_TO_ASK = 0.5
_TIME_TO_EXIT = 1.0
_OUTPUT_WITH_A_FAULT = 2000
_OUTPUT_OF_A_STINT = 8 * KEPT_AT_EACH_END
_NAMES_AN_ERROR = re.compile(r"[\w.]*(Error|Exception)\b|panic:")


class _FinishedError(Exception):
    """The program ended cleanly after a game, as one that is written for a single game does."""


def _last_words(output: str) -> str:
    """Node, Java and Go go on after the line that names the error."""
    lines = [line[:1000] for line in output.splitlines()[-40:]]
    line = next(filter(_NAMES_AN_ERROR.match, reversed(lines)), lines[-1])
    return shorten(clean(line).strip(), 200)


class Guest:
    """`sit` and `decide` raise `FaultError`, after which the guest must be dismissed."""

    front: Front

    def __init__(self, entrant: Entrant, hosted: HostedGame) -> None:
        self.output = ""
        self._entrant, self._hosted = entrant, hosted
        self._child: Child | None = None
        self._waits_to_be_seated = entrant.kind == "python"

    def sit(self, table: Table, seat: int) -> None:
        self._table, self._seat, self._has_moved = table, seat, False
        if self._child:
            self.front.move_to(table, seat)
        else:
            self._start()
        self._arrive()

    def decide(self) -> tuple[Reply, float]:
        """Its answer to the present decision, and the seconds that it took."""
        table, move_time = self._table, self._table.contest.limits.move
        allowed = move_time + table.banks[self._seat]
        began, may_arrive = monotonic(), not self._has_moved
        while True:
            left = began + allowed - monotonic()
            if deed := self.front.listen(min(max(left, 0), _GLANCE)):
                break
            if may_arrive and not self.front.seated:
                # It hung up after its last game, and coming back is part of starting.
                self._arrive()
                began, may_arrive = monotonic(), False
            elif not self.front.seated and self.front.greeted and self._waits_to_be_seated:
                self.front.seat()
            self._check_alive(may_finish=False)
            if left <= 0:
                raise FaultError("timeout", self._hint("It did not move before its bank ran out."))
        spent = monotonic() - began
        table.banks[self._seat] = max(0, table.banks[self._seat] - max(0, spent - move_time))
        self._has_moved = True
        self._waits_to_be_seated |= not self.front.asked
        return deed, spent

    def dismiss(self, error: FaultError) -> Fault:
        """Ends the process, so that the next game has a fresh one."""
        stack = self._child.stack() if self._child and self._hangs(error) else []
        output = self.stop(_TIME_TO_EXIT if error.kind == "illegal" else 0).rstrip()
        reason = str(error)
        if stack:
            reason = f"{reason} It was at {stack[-1]}."
            where = "\n  ".join(["Stopped at (most recent call last):", *stack])
            output = f"{output}\n{where}".lstrip()
        elif error.kind == "crash" and output:
            reason = f"{reason.removesuffix('.')}: {_last_words(output)}"
        reason = clean(reason)
        self._log(f"--- game {self._table.number}: {reason}")
        return Fault(error.kind, reason, output[-_OUTPUT_WITH_A_FAULT:])

    def stop(self, patience: float = _TIME_TO_EXIT) -> str:
        """Gives what the process printed."""
        child, self._child = self._child, None
        if child is None:
            return ""
        self.front.close()
        child.status(patience)
        child.kill()
        output = child.output()
        if output:
            self._log(f"--- printed from game {self._first_game} to {self._table.number}")
            self._log(output.rstrip())
        return output

    def _log(self, text: str) -> None:
        if len(self.output) < _OUTPUT_OF_A_STINT:
            self.output += text + "\n"

    def _hangs(self, error: FaultError) -> bool:
        return error.kind in ("timeout", "no_start") and self._entrant.kind == "python"

    def _start(self) -> None:
        table = self._table
        self.front, self._first_game = Front(self._hosted, table, self._seat), table.number
        port, name = self.front.port.number, table.names[self._seat]
        command = self._entrant.command(HOST, port, name, table.contest.game)
        try:
            self._child = Child(command, {"CARDD_ARENA_ADDRESS": f"{HOST}:{port}"})
        except OSError as error:
            self.front.close()
            raise FaultError("crash", f"It could not be run: {error.strerror}.") from None

    def _arrive(self) -> None:
        try:
            self._await_seat()
        except _FinishedError:
            self.stop()
            self._start()
            self._await_seat()

    def _await_seat(self) -> None:
        """An ordinary bot asks for a table. One that does not is seated unasked."""
        front, startup = self.front, self._table.contest.limits.startup
        greeted_at = began = monotonic()
        while not front.seated:
            now = monotonic()
            if not front.greeted:
                greeted_at = now
            elif self._waits_to_be_seated or now - greeted_at > _TIME_TO_ASK:
                front.seat()
                break
            if now - began > startup and not front.greeted:
                raise FaultError("no_start", self._hint(f"It said no hello in {startup:g} s."))
            front.listen(_GLANCE if front.port.connected else _GLANCE / 4)
            self._check_alive(may_finish=front.games > 0)

    def _check_alive(self, may_finish: bool) -> None:
        assert self._child
        status = self._child.status()
        # A launcher may end and leave the link to its child.
        if status is None or (status == 0 and self.front.port.connected):
            return
        if status == 0 and may_finish:
            raise _FinishedError
        if status < 0:
            raise FaultError("crash", f"It was ended by a signal ({signal.strsignal(-status)}).")
        raise FaultError("crash", f"It exited with status {status}.")

    def _hint(self, reason: str) -> str:
        refusal = self.front.last_refusal
        return f"{reason} It was last told: {refusal}" if refusal else reason
