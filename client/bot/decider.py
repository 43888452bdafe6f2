"""Finds the decisions in a table's updates, and asks the author's function for each."""

import copy
import logging
import re
import reprlib
import threading
import warnings
from collections.abc import Awaitable, Callable, Mapping
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from cardd.client.bot.tracebacks import authors_traceback, raise_at
from cardd.protocol.errors import Code

if TYPE_CHECKING:
    import asyncio

Update = dict[str, Any]
Action = dict[str, Any]
Decide = Callable[[Update], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]

_READY = {"do": "ready"}


class Decider:
    """Calls the author's function, plain or async, and checks that its answer can be sent.

    `ask` blocks, in any thread. Async functions share one asyncio loop in its own thread.
    """

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._starting = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._warned = False

    def ask_leniently(self, update: Update) -> Action:
        """As `ask`, but a formality is played for a function that has no fit answer to it.

        That is the only legal action, or `ready`. The arena never asks for these, so a bot may
        know nothing of them.
        """
        legal = update["legal"]
        if update.get("ranges") or not (len(legal) == 1 or legal[0] == _READY):
            return self.ask(update)
        legal = copy.deepcopy(legal)
        formality: Action = legal[0]
        try:
            if (action := self.ask(update)) in legal:
                return action
        except Exception as error:
            if not self._warned:
                self._warned = True
                logging.getLogger("cardd.client.bot").warning(
                    "The bot failed at a formality, so %r was played for it. "
                    "This is said once.\n%s",
                    formality,
                    authors_traceback(error).rstrip(),
                )
        return formality

    def ask(self, update: Update) -> Action:
        try:
            answer: object = self._decide(update)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            # The call itself failed, so no line of the author's has run.
            raise_at(self._decide, error.with_traceback(None))
        if type(answer) is not dict and isinstance(answer, Awaitable):
            answer = self._wait_for(answer)
        if not isinstance(answer, Mapping):
            self._reject(answer, 'A bot must return an action, such as update["legal"][0].')
        try:
            action: Action = msgspec.to_builtins(dict(answer), str_keys=True, enc_hook=_plain)
            msgspec.msgpack.encode(action)
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            self._reject(answer, f"That cannot be sent: {error}.")
        return action

    def close(self) -> None:
        """Cancels whatever is still running in the loop."""
        if self._loop:
            # Another table's thread may be asking just now, and its question will never run.
            own = re.escape(getattr(self._decide, "__qualname__", "decide"))
            unrun = rf"coroutine '({own}|Mind\..*)' was never awaited"
            warnings.filterwarnings("ignore", unrun, RuntimeWarning)
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _wait_for(self, awaitable: Awaitable[object]) -> object:
        import asyncio

        outcome: SimpleQueue[tuple[object, BaseException | None]] = SimpleQueue()

        async def settle() -> None:
            try:
                outcome.put((await awaitable, None))
            except BaseException as error:
                outcome.put((None, error))

        with self._starting:
            if self._loop is None:
                runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
                self._loop = runner.get_loop()
                threading.Thread(target=_run_loop, args=[runner], daemon=True).start()
        # The future keeps its task from the garbage collector.
        _running = asyncio.run_coroutine_threadsafe(settle(), self._loop)
        answer, error = outcome.get()
        if isinstance(error, RuntimeError) and "async context" in str(error):
            error.add_note("An async bot runs under asyncio, so it cannot await trio's functions.")
        if error is not None:
            raise error
        return answer

    def _reject(self, answer: object, advice: str) -> NoReturn:
        name = getattr(self._decide, "__name__", "The bot")
        error = TypeError(f"{name} returned {reprlib.repr(answer)}. {advice}")
        error.__suppress_context__ = True
        raise_at(self._decide, error)


def _run_loop(runner: "asyncio.Runner") -> None:
    with runner:
        runner.get_loop().run_forever()


def _plain(value: Any) -> object:
    """Converts the numbers and arrays of numpy and its like."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a value of the type {type(value).__name__}")


OVERTAKEN = (Code.STALE, Code.NOT_YOUR_TURN)
"""The game went on without the move, which is no fault of the bot's."""


class Decisions:
    """Finds the new decisions in one table's updates, and gathers the events between them."""

    def __init__(self) -> None:
        self._turn: int | None = None
        self._events: list[Any] = []

    def take(self, update: Update) -> bool:
        """Whether it holds a new decision. If so, its `events` become all since the last one."""
        self._events += update["events"]
        if update["status"] == "over" or not update["legal"] or update["turn"] == self._turn:
            return False
        self._turn = update["turn"]
        update["events"], self._events = self._events, []
        return True
